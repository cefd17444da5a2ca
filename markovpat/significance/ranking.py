"""Ranking rows by their adjusted scores, with p-values and Benjamini-Hochberg q-values."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from markovpat.arrays import Floats, Integers
from markovpat.errors import LimitError, check_choice, check_integer
from markovpat.parallel import blocks_of, map_in_order, with_progress
from markovpat.significance import _ranking
from markovpat.sorting import sort_in_place

if TYPE_CHECKING:
    from markovpat.parallel import Progress, blocks_of

DIRECTIONS = ("over", "under", "both")
MAX_ROWS = 2**32

_ROW_MASK = np.uint64(MAX_ROWS - 1)


class Ranking:
    """The rows to keep, from the highest adjusted score to the lowest, with ties by row.

    Parameters
    ----------
    keys : ndarray of uint64
        One for each row tested, from `rank_keys`.
    tests : float, optional
        The number of hypotheses, if there are more than rows. The others count as p = 1.
    top : int, optional
        Keep this many rows at each end that ``direction`` names, not all.
    direction : {"over", "under", "both"}
    """

    def __init__(
        self,
        keys: Integers,
        tests: float | None = None,
        top: int | None = None,
        direction: str = "over",
    ) -> None:
        rows = len(keys)
        head, foot = rows, 0
        if top is not None:
            head = 0 if direction == "under" else min(top, rows)
            foot = 0 if direction == "over" else min(top, rows - head)
        self.log10_qvalues = np.zeros(head + foot)
        _ranking.fill_qvalues(
            keys, tests or rows, self.log10_qvalues[:head], self.log10_qvalues[head:]
        )
        self._keys = keys if top is None else np.concatenate([keys[:head], keys[rows - foot :]])

    def __len__(self) -> int:
        return len(self._keys)

    def rows(self, ranks: slice = slice(None)) -> Integers:
        """Which rows stand at these ranks."""
        return (self._keys[ranks] & _ROW_MASK).view(np.int64)

    def scores(self, ranks: slice = slice(None)) -> Floats:
        """The adjusted scores at these ranks."""
        keys = self._keys[ranks]
        scores = np.empty(len(keys))
        _ranking.fill_scores(keys, scores)
        return scores


def check_selection(top: int | None, direction: str) -> None:
    """Refuse a malformed choice of rows, before any work is done."""
    check_choice("direction", direction, DIRECTIONS)
    if top is not None:
        check_integer("top", top, 1)


def rank_keys(
    score_block: Callable[[slice], Floats],
    rows: int,
    block_size: int,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Integers:
    """The sorted keys of all rows, from a function that gives the adjusted scores of a block."""
    if rows > MAX_ROWS:
        raise LimitError(f"a table has at most {MAX_ROWS:,} rows (MAX_ROWS), not {rows:,}")
    keys = np.empty(rows, dtype=np.uint64)
    blocks = blocks_of(rows, block_size)

    def fill(block: slice) -> None:
        _ranking.fill_keys(score_block(block), block.start, keys[block])

    for _ in with_progress(
        map_in_order(fill, blocks, threads=threads), progress, "ranking", len(blocks)
    ):
        pass
    sort_in_place(keys, threads, progress)
    return keys


def log10_pvalues(adjusted: Floats) -> Floats:
    """Two-sided p-values: twice the tail that a signed score stands for."""
    return np.minimum(math.log10(2) - np.abs(adjusted), 0)


def log10_qvalues(adjusted: Floats) -> Floats:
    """Benjamini-Hochberg q-values of the two-sided p-values, in the order given."""
    if len(adjusted) < 2:
        return log10_pvalues(adjusted)
    ranking = Ranking(rank_keys(adjusted.__getitem__, len(adjusted), len(adjusted), threads=1))
    qvalues = np.empty(len(adjusted))
    qvalues[ranking.rows()] = ranking.log10_qvalues
    return qvalues
