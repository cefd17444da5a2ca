"""Scores of counts under laws that a few moments describe.

A score is the S of Nuel (2006): -log10 of the upper tail if observed >= expected, else +log10 of
the lower tail. Each function takes arrays of one length and gives the scores with their slopes,
|d score / d ln expected|, which turn the error of the expected count into that of the score.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from markovpat.arrays import Floats
from markovpat.significance import _matched, _variances

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

AUTOMATON_METHODS = ("large-deviations", "exact")
METHODS = ("auto", "binomial", "gaussian", "compound-poisson", *AUTOMATON_METHODS)

Clumps: TypeAlias = Floats
"""How occurrences overlap, as four rows with a column per pattern.

Let C[i, j] be the number of occurrences of kind j that overlap and follow one of kind i, for at
most two kinds. The rows are the trace of C; its determinant; the mean of its row sums, less the
trace; and d log C / d log expected.
"""

# Counts up to these are summed term by term. Past 2 the saddlepoint is within 0.02 of the sum.
_QUICK_SERIES = 2
_PRECISE_SERIES = 200


class Scores(NamedTuple):
    """Scores, and their slopes |d score / d ln expected|."""

    score: Floats
    slope: Floats


def _floats(*arrays: ArrayLike) -> list[Floats]:
    columns: list[Floats] = [np.ascontiguousarray(array, dtype=np.float64) for array in arrays]
    if len({column.shape for column in columns}) > 1:
        return [np.ascontiguousarray(column) for column in np.broadcast_arrays(*columns)]
    return columns


def _empty_like(column: Floats) -> Scores:
    return Scores(np.empty_like(column), np.empty_like(column))


def geometric_clumps(expected: Floats, variance: Floats) -> Clumps:
    """The geometric clumps that account for a variance above the mean."""
    clumps = np.zeros((4, len(expected)))
    np.divide(variance - expected, 2 * expected, out=clumps[0], where=variance > expected)
    return clumps


def bounded_variance(
    expected: Floats, variance: Floats, estimation: Floats | float = 0, weight: float = 0
) -> Floats:
    """variance + weight × expected² × estimation.

    It is kept at or above the rounding of a count, so that no z-score is infinite.
    """
    expected, variance, estimation = _floats(expected, variance, estimation if weight else expected)
    result = np.empty_like(expected)
    _variances.fill_variances(expected, variance, estimation, weight, result)
    return result


def binomial_scores(observed: ArrayLike, expected: ArrayLike, trials: ArrayLike) -> Scores:
    """Score counts as successes in independent trials, which ignores self-overlap."""
    from markovpat.significance import _binomial

    observed, expected, trials = _floats(observed, expected, trials)
    scores = _empty_like(observed)
    _binomial.fill_scores(observed, expected, trials, *scores)
    return scores


def gaussian_scores(
    observed: ArrayLike, expected: ArrayLike, variance: ArrayLike, clumps: Clumps | None = None
) -> Scores:
    """Score counts by the normal law of that mean and variance."""
    from markovpat.significance import _gaussian

    observed, expected, variance = _floats(observed, expected, variance)
    growth = np.ones_like(observed)
    if clumps is not None:
        overlap = clumps[0] + clumps[2]
        growth += clumps[3] * 2 * overlap / (1 + 2 * overlap)
    scores = _empty_like(observed)
    _gaussian.fill_scores(observed, expected, bounded_variance(expected, variance), growth, *scores)
    return scores


def compound_poisson_scores(observed: ArrayLike, expected: ArrayLike, clumps: Clumps) -> Scores:
    """Score counts as the total size of a Poisson number of clumps."""
    observed, expected = _floats(observed, expected)
    variance = expected * (1 + 2 * (clumps[0] + clumps[2]))
    scores = _empty_like(observed)
    _matched.fill_scores(observed, expected, variance, clumps, _PRECISE_SERIES, *scores)
    return scores


def matched_scores(
    observed: ArrayLike,
    expected: ArrayLike,
    variance: ArrayLike,
    clumps: Clumps | None = None,
    *,
    error: Floats | None = None,
    slopes: bool = True,
) -> Scores:
    """Score counts by a compound Poisson law, widened or narrowed to the given variance.

    Clumps are geometric unless given. With ``slopes=False`` the slopes are left unset.

    ``error`` is the relative variance of expected counts that were estimated from other sequences,
    and comes on top of ``variance``.
    """
    observed, expected, variance = _floats(observed, expected, variance)
    if clumps is None:
        clumps = geometric_clumps(expected, variance)
    score, slope = scores = _empty_like(observed)
    variance = bounded_variance(expected, variance)
    _matched.fill_scores(
        observed, expected, variance, clumps, _QUICK_SERIES, score, slope if slopes else None, error
    )
    return scores
