"""Sorting large arrays of integers in threads, in steps short enough to interrupt."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from markovpat.parallel import Progress, map_in_order, thread_count, with_progress

if TYPE_CHECKING:
    from markovpat.arrays import Integers

_WORTH_THREADS = 2**19
_LARGEST_PART = 2**24


def sort_in_place(values: Integers, threads: int | None, progress: Progress | None) -> None:
    """Halve at medians until each thread has a part and all are small, then sort the parts."""
    parts, threads = [values], thread_count(threads) if len(values) > _WORTH_THREADS else 1
    while len(parts[0]) > _LARGEST_PART or len(parts) < threads:
        parts = [half for pair in map_in_order(_halve, parts, threads=threads) for half in pair]
    done = map_in_order(np.ndarray.sort, parts, threads=threads)
    for _ in with_progress(done, progress, "sorting", len(parts)):
        pass


def _halve(part: Integers) -> tuple[Integers, Integers]:
    middle = len(part) // 2
    if middle:
        part.partition(middle)
    return part[:middle], part[middle:]
