"""Counting and listing the matches that each counting mode keeps."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from markovpat.arrays import Flags, Integers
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
    """Matches that count, by record and offset. One through the origin ends past its record."""

    records: Integers
    starts: Integers
    ends: Integers
    branches: Integers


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
        self._codes: Integers = self.sequences.codes
        self._starts: Integers = self.sequences.starts
        self._lead = self._trail = 0
        if self.mode.circular:
            # A search for disjoint matches sets out from the origin, as it does for word tables.
            extra = max(pattern.longest for pattern in self.patterns) - 1
            disjoint = self.mode.counting == "non-overlapping"
            self._lead, self._trail = (0, extra) if disjoint else (extra, 0)
            self._codes, self._starts = _unrolled(self.sequences, self._lead, self._trail)

    def totals(self) -> Integers:
        """Each pattern's count."""
        totals = np.zeros(len(self.patterns), np.int64)
        if self.mode == Mode():
            for batch, counts in self._map(Matcher.count):
                totals[batch] += counts
        else:
            for index, sites in self.sites(measured=False):
                totals[index] += len(sites.records)
        return totals

    def by_record(self) -> Integers:
        """``counts[record, pattern]``."""
        counts = np.zeros((len(self.sequences), len(self.patterns)), np.int64)
        for index, sites in self.sites(measured=False):
            np.add.at(counts[:, index], sites.records, 1)
        return counts

    def sites(self, measured: bool = True) -> Iterator[tuple[int, Sites]]:
        """Each pattern's index with its sites in one piece, for one piece after another.

        Unless they are ``measured``, only the sites' records and ends can be relied on.
        """
        measured |= self.mode.counting == "non-overlapping"
        free = [0] * len(self.patterns)
        for batch, found in self._map(partial(Matcher.find, measured=measured)):
            for index, matches in enumerate(found, batch.start):
                sites, free[index] = self._select(matches, free[index])
                yield index, sites

    def _select(self, matches: Matches, free: int) -> tuple[Sites, int]:
        """The matches that count if none may start before ``free``, and its next value."""
        (starts, ends, branches), (counting, _, phase) = matches, self.mode
        records = np.searchsorted(self._starts, starts, side="right") - 1
        origins, stops = self._starts[records] + self._lead, self._starts[records + 1] - 1
        lengths = stops - self._trail - origins
        kept = ends > origins
        if counting == "non-overlapping":
            kept[kept], free = _disjoint(starts[kept], ends[kept], free)
        kept &= starts < origins + lengths
        offsets = (starts - origins) % lengths
        if phase is not None:
            kept &= offsets % 3 == phase
        if counting == "presence":  # As if a match took up the rest of its record.
            kept[kept], free = _disjoint(starts[kept], stops[kept], free)
        offsets, spans = offsets[kept], (ends - starts)[kept]
        return Sites(records[kept], offsets, offsets + spans, branches[kept]), free

    def _map(self, search: Callable[[Matcher, Piece], Result]) -> Iterator[tuple[slice, Result]]:
        matchers = [(batch, Matcher(self.patterns[batch])) for batch in batches(self.patterns)]
        pieces, count = cut_pieces(self._codes, self._starts, self.patterns)
        tasks = ((batch, matcher, piece) for piece in pieces for batch, matcher in matchers)
        results = map_in_order(
            partial(_run, search), tasks, threads=self.threads, executor=self.executor
        )
        return with_progress(results, self.progress, "matching", count * len(matchers))


def all_sites(sequences: Sequences, pattern: Pattern, mode: Mode, measured: bool) -> Sites:
    """One pattern's sites in a few million letters; see `Search.sites`."""
    search = Search(sequences, [pattern], mode, threads=1)
    pieces = (sites for _, sites in search.sites(measured))
    return Sites(*map(np.concatenate, zip(*pieces, strict=True)))


def _run(
    search: Callable[[Matcher, Piece], Any], task: tuple[slice, Matcher, Piece]
) -> tuple[slice, Any]:
    batch, matcher, piece = task
    return batch, search(matcher, piece)


def _disjoint(starts: Integers, ends: Integers, free: int) -> tuple[Flags, int]:
    kept = np.empty(len(starts), np.bool_)
    _matching.keep_disjoint(starts, ends, free, kept.view(np.uint8))
    return kept, int(ends[kept].max(initial=free))


def _unrolled(sequences: Sequences, lead: int, trail: int) -> tuple[Integers, Integers]:
    """Codes and starts, with each circle read on for so many letters before it and after it."""
    firsts, lengths = sequences.starts[:-1, None], sequences.lengths[:, None]
    offsets = np.arange(-lead, trail)
    letters = sequences.codes[firsts + offsets % np.maximum(lengths, 1)]
    codes = np.insert(sequences.codes, (firsts + lengths * (offsets >= 0)).ravel(), letters.ravel())
    return codes, sequences.starts + len(offsets) * np.arange(len(sequences.starts))
