"""Counting and listing the matches that each counting mode keeps."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from markovpat.parallel import Progress, map_in_order, with_progress
from markovpat.sequences.collection import Sequences
from markovpat.significance.patterns import _matching
from markovpat.significance.patterns.matching import Matcher, Matches, Piece, batches, cut_pieces
from markovpat.significance.patterns.pattern import Pattern

if TYPE_CHECKING:
    from concurrent.futures import Executor

Result = TypeVar("Result")


class Mode(NamedTuple):
    """Which matches count. ``phase`` keeps those that start at one position of the codon."""

    counting: str = "overlapping"
    circular: bool = False
    phase: int | None = None


class Sites(NamedTuple):
    """Matches that count, by record and place in it. One through the origin starts below 0."""

    records: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    branches: NDArray[np.int32]


@dataclass
class Search:
    """A search of some sequences for some patterns, on the forward strand."""

    sequences: Sequences
    patterns: Sequence[Pattern]
    mode: Mode
    threads: int | None = None
    progress: Progress | None = None
    executor: Executor | None = None

    def __post_init__(self) -> None:
        self._codes, self._starts = self.sequences.codes, self.sequences.starts
        self._lead = 0
        if self.mode.circular:
            self._lead = max(pattern.longest for pattern in self.patterns) - 1
            self._codes, self._starts = _unrolled(self.sequences, self._lead)

    def totals(self) -> NDArray[np.int64]:
        """Each pattern's count."""
        totals = np.zeros(len(self.patterns), np.int64)
        if self.mode == Mode():
            for batch, counts in self._map(Matcher.count):
                totals[batch] += counts
        else:
            for index, sites in self.sites():
                totals[index] += len(sites.records)
        return totals

    def by_record(self) -> NDArray[np.int64]:
        """``counts[record, pattern]``."""
        counts = np.zeros((len(self.sequences), len(self.patterns)), np.int64)
        for index, sites in self.sites():
            np.add.at(counts[:, index], sites.records, 1)
        return counts

    def sites(self) -> Iterator[tuple[int, Sites]]:
        """A pattern's index with some of its sites, which come in order for each pattern."""
        selectors = [_Selector(self._starts, self._lead, self.mode) for _ in self.patterns]
        for batch, found in self._map(Matcher.find):
            for index, matches in enumerate(found, batch.start):
                yield index, selectors[index].select(matches)

    def _map(self, search: Callable[[Matcher, Piece], Result]) -> Iterator[tuple[slice, Result]]:
        matchers = [(batch, Matcher(self.patterns[batch])) for batch in batches(self.patterns)]
        pieces, count = cut_pieces(self._codes, self._starts, self.patterns)
        tasks = ((batch, matcher, piece) for piece in pieces for batch, matcher in matchers)
        results = map_in_order(
            partial(_run, search), tasks, threads=self.threads, executor=self.executor
        )
        return with_progress(results, self.progress, "matching", count * len(matchers))


def _run(
    search: Callable[[Matcher, Piece], Any], task: tuple[slice, Matcher, Piece]
) -> tuple[slice, Any]:
    batch, matcher, piece = task
    return batch, search(matcher, piece)


def _unrolled(sequences: Sequences, lead: int) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Codes and starts with each circle preceded by the letters that lead up to its origin."""
    firsts, lengths = sequences.starts[:-1, None], sequences.lengths[:, None]
    leads = sequences.codes[firsts + np.arange(-lead, 0) % np.maximum(lengths, 1)]
    codes = np.insert(sequences.codes, np.repeat(firsts, lead), leads.ravel())
    return codes, sequences.starts + lead * np.arange(len(sequences.starts))


class _Selector:
    """Applies a mode to one pattern's matches, which it is given in order, a piece at a time."""

    def __init__(self, starts: NDArray[np.int64], lead: int, mode: Mode) -> None:
        self._starts, self._lead, self._mode = starts, lead, mode
        self._free = 0
        # The last record in which a match through the origin was kept, and where that starts.
        self._wrapped = np.array([[-1], [0]])

    def select(self, matches: Matches) -> Sites:
        starts, ends, branches = matches
        records = np.searchsorted(self._starts, starts, side="right") - 1
        origins = self._starts[records] + self._lead
        stops = self._starts[records + 1] - 1
        kept = ends > origins
        counting, circular, phase = self._mode
        if counting == "non-overlapping":
            kept[kept] = self._disjoint(starts[kept], ends[kept])
            if circular:
                wraps = kept & (starts < origins)
                kept &= self._before_wrap(records, ends, wraps, starts + stops - origins)
        if phase is not None:
            kept &= (starts - origins) % (stops - origins) % 3 == phase
        if counting == "presence":  # As if a match took up the rest of its record.
            kept[kept] = self._disjoint(starts[kept], stops[kept])
        origins = origins[kept]
        return Sites(records[kept], starts[kept] - origins, ends[kept] - origins, branches[kept])

    def _disjoint(self, starts: NDArray[np.int64], ends: NDArray[np.int64]) -> NDArray[np.bool_]:
        kept = np.empty(len(starts), np.bool_)
        _matching.keep_disjoint(starts, ends, self._free, kept.view(np.uint8))
        self._free = ends[kept].max(initial=self._free)
        return kept

    def _before_wrap(
        self,
        records: NDArray[np.int64],
        ends: NDArray[np.int64],
        wraps: NDArray[np.bool_],
        starts_a_turn_later: NDArray[np.int64],
    ) -> NDArray[np.bool_]:
        """Which matches leave alone the letters of their circle's match through the origin."""
        wrapped = np.hstack([self._wrapped, [records[wraps], starts_a_turn_later[wraps]]])
        self._wrapped = wrapped[:, -1:]
        record, limit = wrapped[:, np.searchsorted(wrapped[0], records, side="right") - 1]
        return (record != records) | (ends <= limit)
