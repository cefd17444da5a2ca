"""Deciding whether a motif is a palindrome."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from markovpat.motifs.discovery._profile import Profile

if TYPE_CHECKING:
    from markovpat.motifs.discovery.chains import Candidate
    from markovpat.motifs.priors import DirichletMixture

NORMAL_QUANTILE = 2.33  # The test rejects a true palindrome about once in 100.


def accepts_tying(free: Candidate, tied: Candidate, prior: DirichletMixture) -> bool:
    """Whether the palindrome has more evidence, and a likelihood-ratio test does not reject it.

    Tying halves the parameters, and the test has a degree of freedom for each one saved. Evidence
    alone credits them so well that it would take CAGATG for CAGCTG.
    """
    if tied.evidence <= free.evidence:
        return False
    statistic = 2 * (_log_likelihood(free, prior) - _log_likelihood(tied, prior))
    saved = max(3 * len(free.counts) - 1.5 * len(tied.counts), 1.5 * len(free.counts))
    return statistic < _chi_square_quantile(saved)


def _log_likelihood(candidate: Candidate, prior: DirichletMixture) -> float:
    """The evidence with the best matrix in place of the average over all matrices."""
    counts = candidate.counts
    profile = Profile(prior, len(counts))
    profile.load(counts, candidate.tied)
    pooled = (counts + counts[::-1, ::-1] if candidate.tied else counts) + 1e-12
    fitted = float((counts * np.log(pooled / pooled.sum(axis=1, keepdims=True))).sum())
    return candidate.evidence - profile.log_marginal + fitted


def _chi_square_quantile(freedom: float) -> float:
    """By Wilson and Hilferty's cube."""
    variance = 2 / (9 * freedom)
    return freedom * (1 - variance + NORMAL_QUANTILE * math.sqrt(variance)) ** 3
