"""Counting words too long for a table of them all, by sorting the index of every window."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from markovpat.errors import LimitError, check_choice, check_integer
from markovpat.markov import _separate
from markovpat.markov.windows import COUNTINGS, Batch, check_strands, stream_batches
from markovpat.parallel import Progress, map_in_order, thread_count
from markovpat.sequences import records, sources
from markovpat.sequences.alphabet import Alphabet
from markovpat.sequences.collection import as_sequences
from markovpat.sequences.packed import starts_of
from markovpat.sequences.sources import SequenceSource
from markovpat.sorting import sort_in_place

MAX_LONG_LENGTH = 31
"""The longest word in any alphabet. Larger alphabets have less: see `max_long_length`."""

_MAX_INDEX = 2**62
# Records with up to this many windows have their repeats found by hashing, longer ones by sorting.
_HASHED_WINDOWS = 2**14

_Indices = NDArray[np.uint64]


def max_long_length(alphabet: Alphabet) -> int:
    """The length of the longest words that can be counted: 31 bases, or 14 amino acids."""
    return max(n for n in range(MAX_LONG_LENGTH + 1) if len(alphabet) ** n <= _MAX_INDEX)


def count_long_words(
    sequences: SequenceSource,
    length: int,
    *,
    strands: str = "forward",
    counting: str = "overlapping",
    circular: bool = False,
    min_count: int = 1,
    threads: int | None = None,
    progress: Progress | None = None,
) -> tuple[_Indices, NDArray[Any]]:
    """Count the words that occur at least ``min_count`` times, in about 13 bytes per letter.

    The other parameters are those of `count_words`.

    Returns
    -------
    indices : ndarray of uint64
        The words' indices, in order. On both strands, the lower of a word's and its reverse
        complement's.
    counts : ndarray of uint32, or of int64 if there are 2**32 windows or more
    """
    length, min_count = check_integer("length", length, 1), check_integer("min_count", min_count, 1)
    check_choice("counting", counting, COUNTINGS)
    source = sources.start(sequences)
    check_strands(strands, source.alphabet)
    if length > (limit := max_long_length(source.alphabet)):
        raise LimitError(
            f"length {length} is past the limit of {limit} for the alphabet {source.alphabet}"
        )
    batches = list(stream_batches(sources.start(as_sequences(source)), length, bool(circular)))
    bounds = starts_of(np.array([batch.windows(length).sum() for batch in batches], np.int64))
    indices = np.empty(bounds[-1], dtype=np.uint64)
    threads = thread_count(threads) if len(indices) > records.PIECE_SIZE // 4 else 1
    for batch, first, stop in zip(batches, bounds, bounds[1:], strict=False):
        _list_windows(batch, length, strands == "both", indices[first:stop], threads)
        if counting == "non-overlapping":
            _drop_overlaps(indices[first:stop], starts_of(batch.windows(length)), length)
        elif counting == "presence":
            _drop_repeats(indices[first:stop], _record_bounds(batch, length), threads)
    del batches
    sort_in_place(indices, threads, progress)
    counts = _count_runs(indices, min(min_count, len(indices) + 1))
    # No view of either array is left, and shrinking in place gives the memory back with no copy.
    indices.resize(len(counts), refcheck=False)
    return indices, counts


def _list_windows(
    whole: Batch, length: int, canonical: bool, indices: _Indices, threads: int
) -> None:
    def tasks() -> Iterator[tuple[Batch, _Indices]]:
        first = 0
        for batch in whole.split(length, 4):
            stop = first + int(batch.windows(length).sum())
            yield batch, indices[first:stop]
            first = stop

    def fill(task: tuple[Batch, _Indices]) -> None:
        batch, part = task
        size = len(batch.piece.alphabet)
        _separate.list_windows(*batch.stretches, length, 0, size, canonical, part)

    for _ in map_in_order(fill, tasks(), threads=threads):
        pass


def _drop_overlaps(indices: _Indices, bounds: NDArray[np.int64], length: int) -> None:
    """Work through the windows in parts, each beginning with those that its first may overlap."""
    for start in range(0, len(indices), records.PIECE_SIZE):
        first, stop = max(start - length, 0), min(start + records.PIECE_SIZE, len(indices))
        inner = bounds[bounds.searchsorted(first) : bounds.searchsorted(stop)]
        _separate.drop_overlaps(indices, np.concatenate([[first], inner, [stop]]), length)


def _record_bounds(batch: Batch, length: int) -> NDArray[np.int64]:
    """Where each record's windows start in the list of all windows, and then their total."""
    return starts_of(batch.windows(length))[batch.starts.searchsorted(batch.piece.starts)]


def _drop_repeats(indices: _Indices, bounds: NDArray[np.int64], threads: int) -> None:
    is_long = np.diff(bounds) > _HASHED_WINDOWS
    for start, end in zip(bounds[:-1][is_long], bounds[1:][is_long], strict=True):
        sort_in_place(indices[start:end], threads, None)
        _separate.drop_sorted_repeats(indices[start:end])
    starts, ends = bounds[:-1][~is_long], bounds[1:][~is_long]
    seen, step = np.empty(4 * _HASHED_WINDOWS + 2, dtype=np.uint64), 1024
    for first in range(0, len(starts), step):
        some = slice(first, first + step)
        _separate.drop_repeats(indices, starts[some], ends[some], seen)


def _count_runs(indices: _Indices, min_count: int) -> NDArray[Any]:
    """Move the distinct indices that are frequent enough to the front, and return their counts."""
    size = int(indices.searchsorted(np.uint64(_separate.DROPPED)))
    counts = np.empty(size // min_count, dtype=np.uint32 if size < 2**32 else np.int64)
    start = kept = 0
    while start < size:
        last = indices[min(start + 4 * records.PIECE_SIZE, size) - 1]
        stop = int(indices.searchsorted(last, side="right"))
        kept += _separate.count_runs(indices[start:stop], min_count, indices[kept:], counts[kept:])
        start = stop
    counts.resize(kept, refcheck=False)
    return counts
