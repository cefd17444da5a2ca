"""A sorted table that is computed block by block, so that it never has to be held whole."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from markovpat.arrays import Floats, Integers
from markovpat.parallel import blocks_of, map_in_order, with_progress
from markovpat.significance.ranking import Ranking, rank_keys
from markovpat.table import Table

if TYPE_CHECKING:
    from markovpat.parallel import Progress

Result = TypeVar("Result")


class RowScorer(Protocol):
    """Rows in alphabetical order, of which any can be scored on demand.

    ``block_size`` rows take a fraction of a second, and ``tests`` is as in `Ranking`.
    """

    block_size: int
    tests: float
    settings: dict[str, Any]

    def __len__(self) -> int: ...

    def adjusted(self, rows: slice) -> Floats: ...

    def columns(self, rows: Integers, adjusted: Floats, qvalues: Floats) -> Mapping[str, Any]: ...


class RankedTable:
    """Ranks the rows by their adjusted scores at once, and computes the other columns later.

    Scoring a row twice is quicker than storing it and fetching it again in sorted order, and needs
    16 bytes a row, not 100.
    """

    def __init__(
        self,
        scorer: RowScorer,
        top: int | None = None,
        direction: str = "over",
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._scorer, self._threads, self._progress = scorer, threads, progress
        keys = rank_keys(
            scorer.adjusted, len(scorer), scorer.block_size, threads=threads, progress=progress
        )
        self._ranking = Ranking(keys, scorer.tests, top, direction)
        self.settings = scorer.settings | {"tests": scorer.tests}
        if top is not None:
            self.settings |= {"top": top, "direction": direction}

    def __len__(self) -> int:
        return len(self._ranking)

    def __getitem__(self, ranks: slice) -> Table:
        ranking = self._ranking
        columns = self._scorer.columns(
            ranking.rows(ranks), ranking.scores(ranks), ranking.log10_qvalues[ranks]
        )
        return Table(columns, self.settings)

    def map_blocks(self, function: Callable[[Table], Result]) -> Iterator[Result]:
        """Apply a function to each block of rows in worker threads; yield the results in order."""
        blocks = blocks_of(len(self), self._scorer.block_size)
        results = map_in_order(lambda ranks: function(self[ranks]), blocks, threads=self._threads)
        return with_progress(results, self._progress, "scoring", len(blocks))

    def blocks(self) -> Iterator[Table]:
        """The table in one or more blocks."""
        return self.map_blocks(lambda block: block)
