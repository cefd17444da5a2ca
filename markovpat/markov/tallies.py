"""What one pass over the batches adds up: words, and how long stretches are and how they end."""

from __future__ import annotations

from collections import defaultdict
from threading import Lock, get_ident
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from markovpat.markov import _counting
from markovpat.markov.windows import Batch
from markovpat.markov.word_counts import Endings
from markovpat.parallel import map_in_order
from markovpat.sequences.stretches import Stretches, merge_counts

# Up to this many words, each thread counts into a table of its own, which the caches can hold.
_CACHED_WORDS = 2**20
_MAX_PARTS = 4


def word_tally(size: int, length: int, period: int, threads: int) -> WordTally:
    """Empty counts of overlapping words, which several threads may add to at once."""
    if period > 1:
        return _PhaseTally(size, length, period)
    if size**length > _CACHED_WORDS:
        return _LargeTally(size, length, min(threads, _MAX_PARTS))
    return _SmallTally(size, length)


class WordTally(Protocol):
    """Each batch must be added once for each of the ``parts``."""

    parts: int

    def add(self, batch: Batch, part: int) -> None: ...
    def total(self) -> NDArray[np.int64]: ...


class _SmallTally:
    """A table for each thread."""

    parts = 1

    def __init__(self, size: int, length: int) -> None:
        self._shape = length, size
        self._tables = defaultdict[int, NDArray[np.int64]](lambda: np.zeros(size**length, np.int64))

    def add(self, batch: Batch, part: int) -> None:
        _counting.add_words(*batch.stretches, *self._shape, self._tables[get_ident()])

    def total(self) -> NDArray[np.int64]:
        total, *others = self._tables.values()
        return sum(others, total)


class _LargeTally:
    """One table in parts, so that threads wait for memory side by side but share no counter."""

    def __init__(self, size: int, length: int, parts: int) -> None:
        self.parts, self._shape, words = parts, (length, size), size**length
        self._counts, self._low = np.zeros(words, dtype=np.int64), np.zeros(words, dtype=np.uint8)
        self._spans = [slice(words * n // parts, words * (n + 1) // parts) for n in range(parts)]
        self._locks = [Lock() for _ in range(parts)]

    def add(self, batch: Batch, part: int) -> None:
        span = self._spans[part]
        tables = self._low[span], self._counts[span]
        with self._locks[part]:
            _counting.add_words_to_part(*batch.stretches, *self._shape, span.start, *tables)

    def total(self) -> NDArray[np.int64]:
        def finish(span: slice) -> None:
            _counting.add_low_counts(self._low[span], self._counts[span])

        list(map_in_order(finish, self._spans, threads=self.parts))
        return self._counts


class _PhaseTally:
    """One table with a row for each phase."""

    parts = 1

    def __init__(self, size: int, length: int, period: int) -> None:
        self._shape, self._lock = (length, size), Lock()
        self._counts = np.zeros((period, size**length), dtype=np.int64)

    def add(self, batch: Batch, part: int) -> None:
        phases = _phases(batch, batch.starts, len(self._counts))
        with self._lock:
            _counting.add_words_by_phase(*batch.stretches, phases, *self._shape, self._counts)

    def total(self) -> NDArray[np.int64]:
        return self._counts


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
