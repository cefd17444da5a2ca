"""The laws of non-overlapping counts and of presence counts, from that of overlapping counts.

Both follow from renewal theory, to first order in the chance that an occurrence is under way.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from markovpat.arrays import Floats, Integers, share
from markovpat.significance import _presence
from markovpat.significance.scoring import Moments
from markovpat.significance.tails import Scores

if TYPE_CHECKING:
    from markovpat.significance.exact.presence import RecordKinds

# Records within this ratio of each other are one group, which moves a mean by under 1e-4.
_GROUP_RATIO = 1.07


def non_overlapping(overlapping: Moments) -> Moments:
    """The moments when counting restarts after each match. The clumps given must be plain."""
    assert overlapping.clumps is not None
    trace, determinant, skew, growth = overlapping.clumps
    overlap = trace + skew
    kept = (1 - skew) / (1 + trace + determinant)
    expected = overlapping.expected * kept
    # What is left of the covariance between occurrences once those that overlap are not counted.
    apart = overlapping.variance - overlapping.expected * (1 + 2 * overlap)
    variance = np.maximum(expected + kept**2 * apart, 0)
    estimation = overlapping.estimation * (1 - growth * (1 - kept)) ** 2
    return Moments(expected, variance, estimation)


class Presence:
    """The number of records that hold a pattern of one span."""

    def __init__(self, records: RecordKinds, span: int) -> None:
        windows = np.maximum(records.lengths - (span - 1) * ~records.closed, 0)
        sizes = np.bincount(records.kinds, windows, len(records.counts))
        sizes, counts = sizes[sizes > 0], records.counts[sizes > 0]
        groups = np.unique(np.log(sizes) // np.log(_GROUP_RATIO), return_inverse=True)[1]
        self._weights = np.bincount(groups, counts).astype(np.float64)
        self._sizes = np.bincount(groups, counts * sizes) / self._weights
        self._windows = max(float(self._sizes @ self._weights), 1)
        self.records = self._weights.sum()

    def moments(self, separate: Moments) -> Moments:
        """The moments, from those of the non-overlapping count."""
        expected, variance, slope = self._sums(separate)
        growth = share(slope, expected)
        return Moments(expected, variance, separate.estimation * growth**2, None, self.records)

    def scores(self, observed: Integers, separate: Moments) -> tuple[Floats, Floats]:
        """Scores, and their estimation variances."""
        scores = Scores(np.empty(len(observed)), np.empty(len(observed)))
        _presence.fill_scores(
            observed.astype(np.float64),
            self._sums(separate)[0],
            self._rates(separate),
            self._sizes,
            self._weights,
            np.empty_like(self._sizes),
            *scores,
        )
        return scores.score, scores.slope**2 * separate.estimation

    def _sums(self, separate: Moments) -> Floats:
        sums = np.zeros((3, len(separate.expected)))
        _presence.fill_moments(self._rates(separate), self._sizes, self._weights, sums)
        return sums

    def _rates(self, separate: Moments) -> Floats:
        """-log P(no match) for each window: the mean, corrected by the second cumulant."""
        rates = share(2 * separate.expected**2, separate.expected + separate.variance)
        return rates / self._windows
