"""The delta method's answers on scores: their joint error, and the data that would shrink it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from markovpat.arrays import Floats
from markovpat.errors import DataError, UsageError
from markovpat.markov.model import MarkovModel
from markovpat.sensitivity.sampling import check_model
from markovpat.significance.null import Null
from markovpat.significance.pattern_table import pattern_statistic
from markovpat.significance.patterns.counting import Mode
from markovpat.significance.patterns.layout import Layout
from markovpat.significance.patterns.lists import PatternSource
from markovpat.significance.patterns.request import Request
from markovpat.significance.patterns.scorer import PatternScorer


def score_covariance(
    model: MarkovModel,
    patterns: PatternSource,
    *,
    observed: Iterable[int],
    sequence_length: int,
    training_length: int | None = None,
    method: str = "auto",
    strands: str = "forward",
    counting: str = "overlapping",
    mismatches: int = 0,
    circular: bool = False,
    phase: int | None = None,
) -> Floats:
    """The covariance of several patterns' scores that comes from estimating the model.

    This is equation 32 of Nuel (2006), for any method. Every score falls as its pattern's expected
    count rises, whether the pattern is over- or under-represented. So two patterns that rely on the
    same transitions have a positive covariance, whatever the signs of their scores.

    Parameters
    ----------
    model : MarkovModel
    patterns : list of str
        Or any other form that `pattern_table` takes.
    observed : list of int
        The count of each pattern.
    sequence_length, training_length, method, strands, counting, mismatches, circular, phase
        As in `pattern_statistic`.

    Returns
    -------
    ndarray of shape (patterns, patterns)
        Its diagonal holds the squares of the patterns' ``sigma``.
    """
    check_model(model)
    mode = Mode(counting, bool(circular), phase)
    request = Request.parse(patterns, model.alphabet, strands, mismatches, mode)
    counts = list(observed) if isinstance(observed, Iterable) else [observed]
    if len(counts) != len(request.given):
        raise UsageError(f"{len(request.given)} patterns need as many counts, got {len(counts)}")
    options = {"method": method, "strands": strands, "mismatches": mismatches, **mode._asdict()}
    options |= {"sequence_length": sequence_length, "training_length": training_length}
    sigmas = [
        _sigma(model, pattern.text, observed=count, **options)
        for pattern, count in zip(request.given, counts, strict=True)
    ]
    chain, layout = model.chain, Layout.single(sequence_length, mode.circular)
    directions = np.empty((len(counts), chain.transitions.size))
    for row, (pattern, count) in enumerate(zip(request.searched, counts, strict=True)):
        gradient = PatternScorer(pattern, layout, mode).tail(chain, int(count), method).gradient
        direction = chain.influence(Null(model).pooled(gradient)) * np.sqrt(chain.frequencies)
        directions[row] = direction.ravel() * (sigmas[row] / (np.linalg.norm(direction) or 1))
    return directions @ directions.T


def required_training_length(
    model: MarkovModel,
    pattern: str,
    *,
    observed: int,
    sequence_length: int,
    sigma: float,
    method: str = "auto",
    **options: Any,
) -> int:
    """The letters of training data that would bring a score's ``sigma`` down to a target.

    Sigma falls as one over the square root of the training length.

    Parameters
    ----------
    model, pattern, observed, sequence_length, method
        As in `pattern_statistic`.
    sigma : float
        The target, in units of the score.
    **options
        ``strands``, ``counting`` and the other options of `pattern_statistic`.
    """
    check_model(model)
    if not (isinstance(sigma, int | float | np.integer | np.floating) and 1e-100 < sigma < 1e100):
        raise UsageError(f"sigma must be a positive number, got {sigma!r}")
    options |= {"observed": observed, "sequence_length": sequence_length, "method": method}
    from_one_window = _sigma(model, pattern, training_length=model.order + 1, **options)
    return model.order + max(math.ceil((from_one_window / float(sigma)) ** 2), 1)


def _sigma(model: MarkovModel, pattern: str, **options: Any) -> float:
    row = pattern_statistic(model, pattern, **options)
    if math.isinf(row.score):
        raise DataError(
            f"{row.observed} occurrences of {pattern} are impossible under the model, so the score "
            "has no finite error; lower the order or fit with a pseudocount"
        )
    return float(row.sigma)
