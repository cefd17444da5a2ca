"""Reducing a word table of any size to the rows that a picture or a page can show."""

from __future__ import annotations

import numpy as np

from markovpat.arrays import Integers
from markovpat.report.words import exceptional_rows, significant
from markovpat.table import Table

LISTED_ROWS = 200
FEW_POINTS = 500

_GRID_CELLS = 400  # Along each axis: about half a marker wide.
_HELD_ROWS = 500_000  # More than the 3 × 400² that thinning can leave.


class WordDigest:
    """What a report needs of a word or pattern table that comes in blocks, in bounded memory.

    Attributes
    ----------
    listed, over, under : int
        The number of rows, and of those that are significant in each direction.
    """

    def __init__(self) -> None:
        self.listed = self.over = self.under = 0
        self._blocks: list[Table] = []
        self._held = 0

    def add(self, block: Table) -> Table:
        """Take in the next block, and hand it on."""
        over, under = significant(block)
        self.listed += len(block)
        self.over += int(over.sum())
        self.under += int(under.sum())
        self._blocks.append(block)
        self._held += len(block)
        if self._held > _HELD_ROWS:
            rows = self.rows()
            kept = np.union1d(exceptional_rows(rows, LISTED_ROWS), distinct_points(rows))
            self._blocks, self._held = [rows[kept]], len(kept)
        return block

    def rows(self) -> Table:
        """The most exceptional rows, and enough of the others to draw the same scatter."""
        return self._blocks[0] if len(self._blocks) == 1 else Table.concatenate(self._blocks)


def distinct_points(table: Table) -> Integers:
    """One row of each colour from each cell of a fine grid over the scatter of counts."""
    if len(table) <= FEW_POINTS:
        return np.arange(len(table))
    over, under = significant(table)
    cells = over + 2 * under.astype(np.int32)
    for name in ("expected", "observed"):
        place = np.log1p(table[name], dtype=np.float32)
        place -= place.min()
        place *= (_GRID_CELLS - 1) / (place.max() or 1)
        cells = cells * _GRID_CELLS + place.astype(np.int32)
    kept = np.full(3 * _GRID_CELLS**2, -1)
    kept[cells] = np.arange(len(cells))
    return kept[kept >= 0]
