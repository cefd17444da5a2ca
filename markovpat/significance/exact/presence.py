"""The law of the number of records that hold a match: one Bernoulli variable for each."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from markovpat.arrays import Complexes, Flags, Floats, Integers
from markovpat.significance.exact.circles import walks
from markovpat.significance.exact.krylov import complex_log1p
from markovpat.significance.exact.laws import CountLaw, check_underflow
from markovpat.significance.exact.product import Product


@dataclass(frozen=True, eq=False)
class RecordKinds:
    """Stretches grouped by record. Unbroken records of one length are one kind, stored once.

    Attributes
    ----------
    lengths, closed, kinds : ndarray
        For each stretch: its length, whether it is a circle, and the kind of record that it is in.
    counts : ndarray of int64
        How many records there are of each kind.
    """

    lengths: Integers
    closed: Flags
    kinds: Integers
    counts: Integers

    @classmethod
    def from_stretches(
        cls, lengths: ArrayLike, records: ArrayLike, circular: ArrayLike = False
    ) -> RecordKinds:
        """Group stretches, given each one's length, its record's number, and if it is a circle."""
        lengths = np.asarray(lengths, dtype=np.int64)
        shapes = (2 * lengths + np.asarray(circular, dtype=bool))[lengths > 0]
        records = np.asarray(records, dtype=np.int64)[lengths > 0]
        alone = np.bincount(records)[records] == 1
        unbroken, counts = np.unique(shapes[alone], return_counts=True)
        broken, broken_kinds = np.unique(records[~alone], return_inverse=True)
        shapes = np.concatenate([unbroken, shapes[~alone]])
        return cls(
            shapes // 2,
            shapes % 2 == 1,
            np.concatenate([np.arange(len(unbroken)), len(unbroken) + broken_kinds]),
            np.concatenate([counts, np.ones(len(broken), dtype=np.int64)]),
        )


class PresenceLaw(CountLaw):
    """The number of records in which a match ends."""

    def __init__(self, product: Product, records: RecordKinds) -> None:
        self._product, self._records = product, records
        shapes, self._places = np.unique(2 * records.lengths + records.closed, return_inverse=True)
        self._walks = walks(product, shapes // 2, shapes % 2 == 1, np.ones(len(shapes)))
        by_shape = np.zeros(len(shapes))
        for walk, chosen in self._walks:
            by_shape[chosen] = walk.log_absences()
        self._log_absent = np.zeros(len(records.counts))
        np.add.at(self._log_absent, records.kinds, by_shape[self._places])
        self._present = -np.expm1(self._log_absent)
        with np.errstate(divide="ignore"):
            self._log_present = np.log(self._present)
        self.expected = float(self._present @ records.counts)
        self.variance = float(self._present * np.exp(self._log_absent) @ records.counts)
        check_underflow(product, self.expected, records.lengths.max(initial=0))
        # It takes a tilt as strong as its log probability to make a long record lack the pattern.
        self.reach -= 2 * self._log_absent.min(where=np.isfinite(self._log_absent), initial=0)

    def log_generating(self, tilt: complex, tolerance: float) -> complex:
        logs = self._log_each(tilt)
        return complex(logs.real @ self._records.counts, logs.imag @ self._records.counts)

    def allows(self, observed: int) -> bool:
        counts = self._records.counts
        least, most = counts[np.isinf(self._log_absent)].sum(), counts[self._present > 0].sum()
        return int(least) <= observed <= int(most)

    def gradient(self, tilts: Complexes, weights: Complexes) -> Floats:
        by_log_absent = np.zeros(len(self._log_absent))
        for tilt, weight in zip(tilts, weights, strict=True):
            # The derivative is (1 - t) P(absent) / G; t is split off so that it cannot overflow.
            log_ratio = self._log_absent - self._log_each(tilt)
            if tilt.real > 0:
                slopes = np.expm1(-tilt) * np.exp(log_ratio + tilt)
            else:
                slopes = -np.expm1(tilt) * np.exp(log_ratio)
            by_log_absent += (weight * slopes).real * self._records.counts
        sums = np.zeros_like(self._product.probabilities), np.zeros(self._product.states)
        by_shape = np.bincount(self._places, by_log_absent[self._records.kinds]).astype(float)
        for walk, chosen in self._walks:
            walk.add_gradient(-np.inf, 0, by_shape[chosen], *sums)
        return self._product.chain_gradient(*sums)

    def _log_each(self, tilt: complex) -> Complexes:
        """log(P(absent) + P(present) t) for one record of each kind."""
        if np.isinf(tilt):
            return self._log_absent.astype(complex)
        if abs(tilt.real) < 1:
            return complex_log1p(self._present * np.expm1(complex(tilt)))
        log_present = self._log_present + tilt.real
        top = np.maximum(self._log_absent, log_present)
        turn = np.exp(1j * tilt.imag)
        # The larger of the two terms is 1 after scaling, and is kept out of the rounding.
        return top + np.where(
            self._log_absent == top,
            complex_log1p(np.exp(log_present - top) * turn),
            complex_log1p(np.exp(self._log_absent - top) / turn) + 1j * tilt.imag,
        )
