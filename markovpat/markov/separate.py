"""Counting words or spaced pairs window by window, where an occurrence may exclude later ones."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from markovpat.markov import _separate
from markovpat.markov.windows import Batch

# A window's index takes eight bytes, so a piece is listed in parts that stay in the cache.
_PARTS = 32


class WindowTally:
    """Counts in any mode, from unsplit batches taken in order.

    A window holds a word, or if ``shift`` is not 0, a pair of words that start so far apart.
    """

    def __init__(
        self,
        size: int,
        length: int,
        shift: int,
        strands: str,
        counting: str,
        counts: NDArray[np.int64],
    ) -> None:
        self.counts, self._counting, self._span = counts, counting, length + shift
        # Overlapping counts of the two strands can be added up afterwards; the others cannot.
        self._shape = length, shift, size, strands == "both" and counting != "overlapping"
        self._free_from = np.zeros(0 if counting == "overlapping" else len(counts), dtype=np.int64)

    def add(self, whole: Batch) -> None:
        for batch in whole.split(self._span, _PARTS):
            windows = batch.windows(self._span)
            indices = np.empty(windows.sum(), dtype=np.uint64)
            codes, starts, ends = batch.stretches
            _separate.list_windows(codes, starts, ends, *self._shape, indices)
            if self._counting == "overlapping":
                _separate.add_indices(indices, self.counts)
                continue
            if self._counting == "presence":
                clock = batch.record + batch.piece.records_at(batch.starts), 0, 1
            else:
                clock = batch.position + batch.starts, 1, self._span
            _separate.add_separate(indices, windows, *clock, self._free_from, self.counts)
