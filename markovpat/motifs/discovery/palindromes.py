"""Deciding whether a motif is a palindrome."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from markovpat.motifs.discovery._profile import Profile

if TYPE_CHECKING:
    from markovpat.motifs.discovery.chains import Candidate
    from markovpat.motifs.discovery.settings import Settings

NORMAL_QUANTILE = 2.33  # The test rejects a true palindrome about once in 100.
# A free matrix may turn each site either way, so on hundreds of real sites it always finds some
# asymmetry. A loss within both of these is too small to matter, however significant.
SLACK_PER_SITE, SLACK_SHARE = 0.2, 0.1


def accepts_tying(free: Candidate, tied: Candidate, settings: Settings) -> bool:
    """Whether the palindrome has more evidence, and a likelihood-ratio test does not reject it.

    Tying halves the parameters, and the test has a degree of freedom for each one saved. Evidence
    alone credits them so well that it would take CAGATG for CAGCTG.
    """
    likelihood = _log_likelihood(free, settings)
    loss = likelihood - _log_likelihood(tied, settings)
    if loss < min(SLACK_PER_SITE * free.site_count, SLACK_SHARE * likelihood):
        return True
    saved = max(3 * free.width - 1.5 * tied.width, 1.5 * free.width)
    return tied.evidence > free.evidence and 2 * loss < _chi_square_quantile(saved)


def _log_likelihood(candidate: Candidate, settings: Settings) -> float:
    """The evidence with the best matrix in place of the average over all matrices."""
    profile = Profile(settings.prior, candidate.width)
    profile.load(candidate.counts, candidate.tied)
    fitted = float((candidate.counts * np.log(candidate.frequencies())).sum())
    averaged = profile.log_marginal + settings.log_shape_prior(candidate.tied)
    return candidate.evidence - averaged + fitted


def _chi_square_quantile(freedom: float) -> float:
    """By Wilson and Hilferty's cube."""
    variance = 2 / (9 * freedom)
    return freedom * (1 - variance + NORMAL_QUANTILE * math.sqrt(variance)) ** 3
