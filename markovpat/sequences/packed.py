"""Many strings of bytes in one array, each followed by a terminator.

Records' letters and their names are both kept this way, so that a million reads cost a few
arrays and no Python object each.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import overload

import numpy as np
from numpy.typing import NDArray

from markovpat.sequences import _codes

_NEWLINE = ord("\n")


def starts_of(sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where each of these ranges starts when they are laid end to end, and then the total."""
    starts = np.zeros(len(sizes) + 1, dtype=np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def gather(
    source: NDArray[np.uint8], firsts: NDArray[np.int64], sizes: NDArray[np.int64]
) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Copy ranges of the source end to end. Return the copy and `starts_of` the ranges."""
    starts = starts_of(sizes)
    target = np.empty(starts[-1], dtype=np.uint8)
    _codes.copy_ranges(source, firsts, sizes, target, starts)
    return target, starts


class Names(Sequence[str]):
    """The names of records, as lines of UTF-8 that are decoded only when asked for."""

    def __init__(self, lines: bytes) -> None:
        self.lines = lines

    @classmethod
    def of(cls, names: Iterable[object]) -> Names:
        """Pack any names, as text on one line."""
        if isinstance(names, Names):
            return names
        lines = [*map(str, names), ""]
        text = "\n".join(lines)
        if text.count("\n") >= len(lines):
            text = "\n".join(line.replace("\n", " ") for line in lines)
        return cls(text.encode(errors="replace"))

    @classmethod
    def numbered(cls, first: int, count: int) -> Names:
        """Names for records that have none: sequence1, sequence2 and so on."""
        return cls(b"sequence%d\n" * count % tuple(range(first, first + count)))

    @cached_property
    def _starts(self) -> NDArray[np.int64]:
        ends = np.flatnonzero(np.frombuffer(self.lines, dtype=np.uint8) == _NEWLINE)
        return np.concatenate([[0], ends + 1])

    def take(self, indices: NDArray[np.int64]) -> Names:
        """The names at these indices, which must be in range and not negative."""
        firsts = self._starts[indices]
        lines = np.frombuffer(self.lines, dtype=np.uint8)
        return Names(gather(lines, firsts, self._starts[indices + 1] - firsts)[0].tobytes())

    def between(self, first: int, stop: int) -> Names:
        """The names from one index up to another."""
        return Names(self.lines[self._starts[first] : self._starts[stop]])

    def __len__(self) -> int:
        return len(self._starts) - 1

    @overload
    def __getitem__(self, key: int) -> str: ...
    @overload
    def __getitem__(self, key: slice) -> Names: ...
    def __getitem__(self, key: int | slice) -> str | Names:
        if isinstance(key, slice):
            return self.take(np.arange(*key.indices(len(self)), dtype=np.int64))
        index = range(len(self))[key]
        line = self.lines[self._starts[index] : self._starts[index + 1] - 1]
        return line.decode(errors="replace")

    def __iter__(self) -> Iterator[str]:
        return iter(self.lines.decode(errors="replace").split("\n")[:-1])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Names | list | tuple) and list(self) == list(other)

    def __reduce__(self) -> tuple[type[Names], tuple[bytes]]:
        return Names, (self.lines,)

    def __repr__(self) -> str:
        return repr(list(self)) if len(self) <= 6 else f"{repr(list(self[:5]))[:-1]}, ...]"
