"""Laying circular records out straight, so that linear code sees each of their windows once."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from markovpat.sequences import _codes, records
from markovpat.sequences.records import Records
from markovpat.sequences.stretches import find_stretches


def open_circles(circles: Records, extra: int) -> Iterator[tuple[Records, bool]]:
    """Yield the unbroken records and then the broken ones, each with whether they are unbroken.

    An unbroken record is extended by its first ``extra`` letters, going round more than once if it
    is that short. A broken one is rotated to start at its first break. Empty groups are left out.
    """
    starts, ends = find_stretches(circles.codes)
    owners = circles.records_at(starts)
    is_first = starts == circles.starts[owners]
    unbroken_letters = np.zeros(len(circles), dtype=np.int64)
    unbroken_letters[owners[is_first]] = (ends - starts)[is_first]
    lengths = circles.lengths
    closed = (unbroken_letters == lengths) & (lengths > 0)
    if closed.any():
        yield _read_round(circles, closed, np.zeros_like(lengths), lengths + extra), True
    if not closed.all():
        yield _read_round(circles, ~closed, unbroken_letters, lengths), False


def _read_round(
    circles: Records,
    chosen: NDArray[np.bool_],
    origins: NDArray[np.int64],
    lengths: NDArray[np.int64],
) -> Records:
    """Read the chosen circles from these origins, for these numbers of letters."""
    indices = np.flatnonzero(chosen)
    opened = records.from_lengths(lengths[indices], circles.names.take(indices), circles.alphabet)
    firsts, sizes = circles.starts[indices], circles.lengths[indices]
    origins, targets, left = origins[indices], opened.starts[:-1].copy(), lengths[indices]
    while left.any():
        runs = np.minimum(left, sizes - origins)
        _codes.copy_ranges(circles.codes, firsts + origins, runs, opened.codes, targets)
        origins, targets, left = np.zeros_like(origins), targets + runs, left - runs
    return opened
