"""Stretches: the unbroken runs of letters, which are all that a word can lie in."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from markovpat.sequences import _codes


class Stretches:
    """A histogram of the lengths of stretches.

    Attributes
    ----------
    lengths, counts : ndarray of int64
        Each length, and how many stretches have it.
    closed : ndarray of bool
        Which entries are circles. A circular record that holds a break is not one: its stretches
        are linear, and one of them may pass through the origin.
    """

    def __init__(self, lengths: ArrayLike, counts: ArrayLike, circular: ArrayLike = False) -> None:
        self.lengths = np.asarray(lengths, dtype=np.int64)
        self.counts = np.asarray(counts, dtype=np.int64)
        self.closed = np.full(self.lengths.shape, circular, dtype=bool)

    @classmethod
    def single(cls, length: int, circular: bool = False) -> Stretches:
        """One stretch of this many letters."""
        return cls([length], [1], circular)

    @classmethod
    def from_lengths(cls, lengths: ArrayLike, circular: bool = False) -> Stretches:
        """The histogram of a list of lengths."""
        values, counts = np.unique(np.asarray(lengths), return_counts=True)
        return cls(values[values > 0], counts[values > 0], circular)

    @property
    def circular(self) -> bool:
        """Whether any stretch is a circle."""
        return bool(self.closed.any())

    @property
    def letters(self) -> int:
        """The number of letters in all."""
        return int(self.lengths @ self.counts)

    def windows_each(self, length: int) -> NDArray[np.int64]:
        """How many windows of this length lie in one stretch of each entry."""
        return np.where(self.closed, self.lengths, np.maximum(self.lengths - (length - 1), 0))

    def windows(self, length: int) -> int:
        """How many windows of this length there are in all, on one strand."""
        return int(self.windows_each(length) @ self.counts)

    def __add__(self, other: Stretches) -> Stretches:
        kinds = np.concatenate([2 * part.lengths + part.closed for part in (self, other)])
        kinds, counts = merge_counts(kinds, np.concatenate([self.counts, other.counts]))
        return Stretches(kinds // 2, counts, kinds % 2)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stretches) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[bytes, ...]:
        return self.lengths.tobytes(), self.counts.tobytes(), self.closed.tobytes()

    def __repr__(self) -> str:
        return f"<Stretches: {int(self.counts.sum()):,} holding {self.letters:,} letters>"


def merge_counts(
    values: NDArray[np.int64], counts: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The distinct values in order, each with the sum of its counts."""
    order = np.argsort(values, kind="stable")  # Linear time on a few sorted runs.
    values = values[order]
    firsts = np.flatnonzero(np.diff(values, prepend=values[:1] - 1))
    return values[firsts], np.add.reduceat(counts[order], firsts)


def find_stretches(codes: NDArray[np.uint8]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Where each stretch starts and ends, in codes that end with a break."""
    parts, position, room = [], 0, 1024
    while True:
        bounds = np.empty((2, room), dtype=np.int64)
        found = _codes.find_stretches(codes, position, bounds[0], bounds[1])
        parts.append(bounds[:, :found])
        if found < room:
            starts, ends = np.concatenate(parts, axis=1)
            return starts, ends
        position, room = int(bounds[1, -1]), 4 * room
