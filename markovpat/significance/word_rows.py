"""The rows of a word table: which words are listed, and how often each occurs."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from markovpat.arrays import Integers
from markovpat.markov.word_counts import WordCounts, reverse_complements
from markovpat.parallel import blocks_of

_BLOCK = 2**18


class Rows(ABC):
    """Members of a family, in alphabetical order, with their counts.

    ``tests`` is the number of members that could have been listed.
    """

    tests: float

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def take(self, rows: Integers | slice) -> tuple[Integers, Integers]:
        """The members at these rows, and their counts."""


class AllRows(Rows):
    """Every entry of a table of counts."""

    def __init__(self, counts: Integers) -> None:
        self._counts, self.tests = counts, len(counts)

    def __len__(self) -> int:
        return len(self._counts)

    def take(self, rows: Integers | slice) -> tuple[Integers, Integers]:
        members = np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows
        return members, self._counts[rows]


class ListedRows(Rows):
    """Some members, each with its count."""

    def __init__(self, members: Integers, counts: Integers, tests: float) -> None:
        self._members, self._counts, self.tests = members, counts, tests

    def __len__(self) -> int:
        return len(self._members)

    def take(self, rows: Integers | slice) -> tuple[Integers, Integers]:
        return self._members[rows].astype(np.int64), self._counts[rows].astype(np.int64)


def possible_words(size: int, length: int, strands: str) -> int:
    """How many rows a whole table has: on both strands, a word shares its reverse complement's."""
    if strands != "both":
        return size**length
    return (size**length + (0 if length % 2 else size ** (length // 2))) // 2


def rows_of_counts(counts: WordCounts, phase: int | None, min_count: int) -> Rows:
    """The rows for a table of all words, in one phase or summed over the phases."""
    forward = counts.forward
    if counts.period > 1:
        forward = forward.sum(axis=0) if phase is None else forward[phase]
    return dense_rows(forward, len(counts.alphabet), counts.length, counts.strands, min_count)


def dense_rows(forward: Integers, size: int, length: int, strands: str, min_count: int) -> Rows:
    """The rows for forward-strand counts of all words, or of several such tables end to end."""
    if strands != "both" and min_count == 0:
        return AllRows(forward)
    words = size**length
    members, observed = [], []
    for block in blocks_of(len(forward), _BLOCK):
        indices, counts = np.arange(block.start, block.stop), forward[block]
        if strands == "both":
            partners = reverse_complements(indices % words, length) + indices // words * words
            first = indices <= partners
            indices, counts, partners = indices[first], counts[first], partners[first]
            counts = counts + forward[partners] * (partners != indices)
        members.append(indices[counts >= min_count].astype(np.int32))
        observed.append(counts[counts >= min_count])
    tests = len(forward) // words * possible_words(size, length, strands)
    return ListedRows(np.concatenate(members), np.concatenate(observed), tests)
