"""What one pass over the batches adds up: words, and how long stretches are and how they end."""

from __future__ import annotations

from collections.abc import Iterator
from threading import Lock, get_ident

import numpy as np
from numpy.typing import NDArray

from markovpat.markov import _counting
from markovpat.markov.windows import Batch
from markovpat.markov.word_counts import Endings
from markovpat.sequences.stretches import Stretches, merge_counts

# Up to this many words, each thread counts into a table of its own, which its cache can hold.
_CACHED_WORDS = 2**18
_MAX_PARTS = 4


class WordTally:
    """Counts of overlapping words, which several threads may add to at once.

    A large table exists only once. It is divided into parts, and every batch is a task for each
    part, so that threads wait for memory side by side but never share a counter.
    """

    def __init__(self, size: int, length: int, period: int, threads: int) -> None:
        self._size, self._length, self._period = size, length, period
        self._tables: dict[int, NDArray[np.int64]] = {}
        self.is_shared = size**length > _CACHED_WORDS
        parts = min(threads, _MAX_PARTS) if self.is_shared and period == 1 else 1
        self._locks = [Lock() for _ in range(parts)]
        if self.is_shared:
            self._table(0)

    def _table(self, owner: int) -> NDArray[np.int64]:
        if owner not in self._tables:
            self._tables[owner] = np.zeros((self._period, self._size**self._length), np.int64)
        return self._tables[owner]

    def tasks(self, batch: Batch) -> Iterator[tuple[Batch, int]]:
        return ((batch, part) for part in range(len(self._locks)))

    def add(self, task: tuple[Batch, int]) -> None:
        batch, part = task
        if self.is_shared:
            with self._locks[part]:
                self._add(batch, part, self._table(0))
        else:
            self._add(batch, part, self._table(get_ident()))

    def _add(self, batch: Batch, part: int, table: NDArray[np.int64]) -> None:
        stretches, shape = (batch.piece.codes, batch.starts, batch.ends), (self._length, self._size)
        if self._period > 1:
            phases = _phases(batch, batch.starts, self._period)
            _counting.add_words_by_phase(*stretches, phases, *shape, table)
        elif self.is_shared:
            first, stop = (table.size * edge // len(self._locks) for edge in (part, part + 1))
            _counting.add_words_to_part(*stretches, *shape, first, table[0, first:stop])
        else:
            _counting.add_words(*stretches, *shape, table[0])

    def total(self) -> NDArray[np.int64]:
        total, *others = self._tables.values()
        for table in others:
            total += table
        return total if self._period > 1 else total[0]


def _phases(batch: Batch, positions: NDArray[np.int64], period: int) -> NDArray[np.int64]:
    return batch.piece.offsets_at(positions, batch.piece.records_at(positions)) % period


class _Histogram:
    """Counts of integers that arrive in many arrays, merged only when enough have gathered."""

    def __init__(self) -> None:
        self._values = self._counts = np.empty(0, dtype=np.int64)
        self._pending: list[NDArray[np.int64]] = []
        self._held = 0

    def add(self, values: NDArray[np.int64]) -> None:
        self._pending.append(values)
        self._held += len(values) + 32  # An array costs memory even when it is empty.
        if self._held > max(2**17, len(self._values)):
            self.total()

    def total(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        if self._pending:
            values, counts = np.unique(np.concatenate(self._pending), return_counts=True)
            if len(self._values):
                values, counts = merge_counts(
                    np.concatenate([self._values, values]), np.concatenate([self._counts, counts])
                )
            self._values, self._counts, self._pending, self._held = values, counts, [], 0
        return self._values, self._counts


class StretchTally:
    """The lengths and the endings of stretches, from unsplit batches taken in order."""

    def __init__(self, size: int, length: int, period: int) -> None:
        self._size, self._length, self._period = size, length, period
        self._lines, self._circles, self._endings = _Histogram(), _Histogram(), _Histogram()
        self._open = 0  # The letters so far of a stretch that ran into the end of its piece.

    def add(self, batch: Batch) -> None:
        piece = batch.piece
        if batch.closed:
            self._circles.add(piece.lengths - (self._length - 1))
            return
        new = slice(batch.ends.searchsorted(piece.repeated), None)
        starts, ends = batch.starts[new], batch.ends[new]
        lengths = ends - starts
        if self._open:
            lengths[0], self._open = self._open + ends[0] - piece.repeated, 0
        if piece.continues and len(ends) and ends[-1] == len(piece.codes) - 1:
            self._open, lengths, ends = int(lengths[-1]), lengths[:-1], ends[:-1]
        self._lines.add(lengths)
        if self._length > 1:
            self._add_endings(batch, ends, np.minimum(lengths, self._length - 1))

    def _add_endings(
        self, batch: Batch, ends: NDArray[np.int64], lengths: NDArray[np.int64]
    ) -> None:
        words = np.empty_like(ends)
        _counting.index_words(batch.piece.codes, ends - lengths, ends, self._size, words)
        phases = _phases(batch, ends, self._period) if self._period > 1 else 0
        self._endings.add(Endings.pack(words, lengths, phases))

    def total(self) -> tuple[Stretches, Endings]:
        stretches, circles = Stretches(*self._lines.total()), self._circles.total()
        if len(circles[0]):
            stretches += Stretches(*circles, circular=True)
        return stretches, Endings(*self._endings.total())
