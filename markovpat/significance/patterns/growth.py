"""How a count grows with the length of a stretch, as far as a sample shows it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from markovpat.arrays import Floats
from markovpat.significance.patterns.counting import Mode
from markovpat.significance.patterns.layout import Layout


class Growth(NamedTuple):
    """A count's moments in stretches of each length from 0, and their rise a letter after that.

    Attributes
    ----------
    mean, variance : ndarray
    rate, spread : float
        The later rise of each. For presence, ``rate`` is the hazard of the first match.
    error : float
        The standard error of the mean, relative to it.
    """

    mean: Floats
    variance: Floats
    rate: float
    spread: float
    error: float

    def totals(self, layout: Layout, mode: Mode, span: int) -> tuple[float, float, float, float]:
        """The mean, the variance, the mean's squared error, and d log mean / d log rate."""
        lengths = layout.lengths + layout.closed * (span - 1)
        within = np.minimum(lengths, len(self.mean) - 1)
        beyond = lengths - within
        if mode.counting != "presence":
            expected = self.mean[within].sum() + self.rate * beyond.sum()
            variance = self.variance[within].sum() + self.spread * beyond.sum()
            return expected, variance, (expected * self.error) ** 2, 1.0
        exposure = np.bincount(layout.owners, self.rate * beyond - np.log1p(-self.mean[within]))
        present, absent = -np.expm1(-exposure), np.exp(-exposure)
        expected, slope = present.sum(), float(exposure @ absent)
        return expected, float(present @ absent), (slope * self.error) ** 2, slope / (expected or 1)
