"""From the moments of counts to the columns of a table, allowing for the model's estimation.

Every kind of count goes through here. It brings its mean and variance under a known model, and
the estimation variance v of its log mean, which follows from the mean's gradient.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from markovpat.arrays import Flags, Floats, Integers, quotient
from markovpat.significance.ranking import log10_pvalues, log10_qvalues
from markovpat.significance.tails import (
    Clumps,
    bounded_variance,
    geometric_clumps,
    matched_scores,
)
from markovpat.table import Log10

if TYPE_CHECKING:
    from markovpat.significance.null import Null


class Moments(NamedTuple):
    """What is known of some counts before they are seen, as arrays of one length.

    Attributes
    ----------
    expected, variance : ndarray
        The mean and the variance, if the model is true.
    estimation : ndarray
        v: the variance of the logarithm of the estimated mean, times the training windows.
    clumps : Clumps, optional
        How occurrences overlap, if more is known than the variance tells.
    ceiling : ndarray or float, optional
        For counts of records: how many could hold the pattern.
    """

    expected: Floats
    variance: Floats
    estimation: Floats
    clumps: Clumps | None = None
    ceiling: Floats | float | None = None

    def take(self, rows: Flags | Integers) -> Moments:
        """The moments of some of the counts."""
        expected, variance, estimation, clumps, ceiling = self
        return Moments(
            expected[rows],
            variance[rows],
            estimation[rows],
            None if clumps is None else np.ascontiguousarray(clumps[:, rows]),
            ceiling[rows] if isinstance(ceiling, np.ndarray) else ceiling,
        )


def adjusted_variance(moments: Moments, null: Null) -> Floats:
    """The variance of observed - expected, when the expected count is itself an estimate.

    An estimate from the scored sequences follows the count and takes its variance away. One from
    other sequences is independent, and adds it.
    """
    weight = (-1 if null.self_fitted else 1) / null.training_windows
    return bounded_variance(moments.expected, moments.variance, moments.estimation, weight)


def z_scores(observed: Integers, moments: Moments, null: Null) -> Floats:
    """The surplus of each count, in standard deviations that allow for estimation."""
    spread = np.sqrt(adjusted_variance(moments, null))
    return quotient(observed - moments.expected, spread, 0.0)


def adjusted_scores(
    observed: Integers,
    moments: Moments,
    null: Null,
    smoothed: Moments | None = None,
    exact: Floats | None = None,
) -> Floats:
    """Signed scores that allow for estimation.

    ``smoothed`` are the moments under ``null.smoothed``, if that exists.

    ``exact`` holds better plug-in scores than the matched law's, where there are any, and NaN
    elsewhere. The adjusted score is then scaled as the plug-in one was, so that the two meet as the
    training data grow.
    """
    adjusted = _matched(observed, smoothed or moments, null)
    if exact is None:
        return adjusted
    rows = np.flatnonzero(np.isfinite(exact))
    if smoothed is not None:  # A correction under one model says nothing of another far from it.
        rows = rows[np.isclose(smoothed.variance[rows], moments.variance[rows], rtol=0.05)]
    plug_in = _matched(observed[rows], moments.take(rows))
    usable = np.isfinite(plug_in) & (plug_in != 0)
    adjusted[rows[usable]] *= np.abs(exact[rows[usable]] / plug_in[usable])
    return adjusted


def _matched(observed: Integers, moments: Moments, null: Null | None = None) -> Floats:
    """Scores by the matched law, allowing for the estimation of the null's model if it is given."""
    count, expected, clumps = observed.astype(np.float64), moments.expected, moments.clumps
    sign = None
    if moments.ceiling is not None:
        # When most records hold the pattern, it is the others that are rare events.
        common = expected > moments.ceiling / 2
        absent = np.maximum(moments.ceiling - expected, 1e-100)
        sign = np.where(common, -1.0, 1.0)
        count = np.where(common, moments.ceiling - count, count)
        expected = np.where(common, np.maximum(absent, moments.variance), expected)
    if clumps is None:
        clumps = geometric_clumps(expected, moments.variance)
    variance, error = moments.variance, None
    if null is not None and null.self_fitted:
        variance = adjusted_variance(moments, null)
    elif null is not None:
        error = moments.estimation / null.training_windows
        if sign is not None:
            error = error * quotient(moments.expected, expected, 1.0) ** 2
    scores = matched_scores(count, expected, variance, clumps, error=error, slopes=False).score
    return scores if sign is None else sign * scores


def rounded(adjusted: Floats) -> Floats:
    """Adjusted scores to seven digits, so that rows that differ only by rounding error tie."""
    return adjusted.astype(np.float32).astype(np.float64)


def statistic_columns(
    observed: Integers,
    moments: Moments,
    null: Null,
    *,
    score: Floats,
    sigma: Floats,
    smoothed: Moments | None = None,
    exact: Floats | None = None,
    adjusted: Floats | None = None,
    qvalues: Floats | None = None,
) -> dict[str, Floats | Integers | Log10]:
    """The columns from ``observed`` to ``qvalue``.

    Parameters
    ----------
    observed, moments, null
    score, sigma : ndarray
        By the user's method.
    smoothed, exact : optional
        As in `adjusted_scores`.
    adjusted, qvalues : ndarray, optional
        Adjusted scores and log10 q-values, if a ranking has them already. Otherwise these rows are
        taken to be all that were tested.
    """
    if adjusted is None:
        adjusted = rounded(
            score if null.known else adjusted_scores(observed, moments, null, smoothed, exact)
        )
    return {
        "observed": observed.astype(np.int64, copy=False),
        "expected": moments.expected,
        "ratio": quotient(observed, moments.expected, 1.0),
        "score": score,
        "sigma": sigma if null.known else np.where(np.isinf(score), np.inf, sigma),
        "z": z_scores(observed, smoothed or moments, null),
        "adjusted_score": adjusted,
        "pvalue": Log10(log10_pvalues(adjusted)),
        "qvalue": Log10(log10_qvalues(adjusted) if qvalues is None else qvalues),
    }
