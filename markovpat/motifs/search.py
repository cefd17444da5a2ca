"""Finding where score matrices reach their thresholds in encoded letters."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from markovpat.arrays import Integers
from markovpat.motifs import _search

# A block takes at most this many look-ups, which is a fraction of a second without vectors too.
_BLOCK_LOOKUPS = 1 << 28
_BLOCK_HITS = 1 << 16
_BLOCK_LETTERS = 1 << 23


class Search:
    """Matrices of losses, ready to be matched on one strand. It is all that a worker needs.

    Parameters
    ----------
    matrices : sequence of ndarray of int32, shape (width, letters)
    slacks : array_like of int
        The most that a hit of each matrix may lose.
    hit_rate : float
        The hits to expect for each letter, which sizes blocks and buffers.

    Attributes
    ----------
    block : int
        How many windows make a good task.
    """

    def __init__(self, matrices: Sequence[Integers], slacks: ArrayLike, hit_rate: float) -> None:
        widths = np.array([len(matrix) for matrix in matrices], dtype=np.int64)
        losses, edges = np.concatenate(matrices), np.concatenate([[0], np.cumsum(widths)])
        stride = 2 if losses.shape[1] <= 4 else 1
        self._matrices = np.ascontiguousarray(losses), edges, np.array(slacks, np.int64), stride
        self._tables = np.empty((int((-(-widths // stride)).sum()), 16), dtype=np.uint8)
        _search.fill_tables(*self._matrices, self._tables)
        self._hit_rate = hit_rate
        bounds = _BLOCK_LOOKUPS / len(self._tables), _BLOCK_HITS / max(hit_rate, 1e-9)
        self.block = max(int(min(_BLOCK_LETTERS, *bounds)), 128)

    def __call__(self, task: tuple[Integers, int]) -> Integers:
        """The hits in the first windows of some codes, in order of position and then of matrix."""
        codes, windows = task[0], min(task[1], len(task[0]))
        arguments = codes, windows, *self._matrices, self._tables, _search.HAS_VECTORS
        hits = np.empty(int(4 * self._hit_rate * windows) + 4096, dtype=np.int64)
        if (count := _search.find_hits(*arguments, hits)) > len(hits):
            hits = np.empty(count, dtype=np.int64)
            _search.find_hits(*arguments, hits)
        return np.sort(hits[:count])


def unpack(hits: Integers) -> tuple[Integers, Integers]:
    """The position and the matrix of each hit."""
    return hits >> 32, hits & 0xFFFFFFFF
