"""Finding the matches of many patterns in encoded sequences, a piece at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from markovpat.arrays import Flags, Integers
from markovpat.sequences.alphabet import BREAK
from markovpat.significance.patterns import _matching
from markovpat.significance.patterns.pattern import Pattern

# A piece's planes and partial matches should stay in the second-level cache.
_PIECE_LETTERS = 1 << 19
# Passes over a piece's planes in one task: this many take a few tens of milliseconds.
_BATCH_PASSES = 2_000

# The planes that come before those of the letter classes; the kernel expects _KNOWN first.
_FIXED_PLANES = 5
_KNOWN, _ANYWHERE, _OWN, _BEFORE_RECORD, _RECORD_END = range(_FIXED_PLANES)


class Matches(NamedTuple):
    """The shortest match at each position where one ends, in order, as half-open intervals."""

    starts: Integers
    ends: Integers
    branches: Integers


@dataclass(frozen=True)
class Piece:
    """Codes in which to find the matches whose last letter is in ``codes[lead:stop]``.

    ``origin`` is the position of the first code among all the codes, and ``boundaries`` are the
    positions in the piece of the breaks that separate records.
    """

    codes: Integers
    origin: int
    lead: int
    stop: int
    boundaries: Integers


def cut_pieces(
    codes: Integers, starts: Integers, patterns: Sequence[Pattern]
) -> tuple[Iterator[Piece], int]:
    """Cut the codes of records that begin at ``starts`` into pieces, and say how many."""
    lead = 64 * (2 + max(pattern.longest for pattern in patterns) // 64)
    heaviest = max(_BATCH_PASSES, *map(_passes, patterns))
    step = max(lead, _PIECE_LETTERS * _BATCH_PASSES // heaviest)

    def piece(first: int) -> Piece:
        origin, stop = first - lead, min(first + step, len(codes))
        # Two more codes show whether a record ends with the piece.
        letters = codes[max(origin, 0) : stop + 2]
        padded = np.full(-((origin - stop - 2) // 64) * 64, BREAK, dtype=np.uint8)
        padded[max(-origin, 0) :][: len(letters)] = letters
        low, high = np.searchsorted(starts, [origin + 1, stop + 3])
        boundaries = starts[low:high] - 1 - origin
        return Piece(padded, origin, lead, stop - origin, boundaries)

    firsts = range(0, max(len(codes), 1), step)
    return map(piece, firsts), len(firsts)


def batches(patterns: Sequence[Pattern]) -> Iterator[slice]:
    """Group the patterns so that searching a piece for one group is a short task."""
    first = passes = 0
    for index, pattern in enumerate(patterns, 1):
        passes += _passes(pattern)
        if passes >= _BATCH_PASSES or index == len(patterns):
            yield slice(first, index)
            first, passes = index, 0


def _passes(pattern: Pattern) -> int:
    return (pattern.mismatches + 1) * sum(branch.longest + 3 for branch in pattern.branches)


class _Program(NamedTuple):
    positions: Integers
    branches: Integers
    mismatches: int
    shortest: int
    longest: int


class Matcher:
    """Patterns compiled for the kernel. They share the planes of their letter classes."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self._size = len(patterns[0].alphabet)
        self._anchored = any(pattern.anchored for pattern in patterns)
        self._planes_by_class: dict[int, int] = {}
        self._programs = [self._compile(pattern) for pattern in patterns]

    def count(self, piece: Piece) -> list[int]:
        """How many positions of the piece end a match, for each pattern."""
        return [count for count, _ in self._mark(self._planes(piece))]

    def find(self, piece: Piece, measured: bool) -> list[Matches]:
        """The matches that end in the piece, for each pattern.

        Unless they are ``measured``, all are given the shortest length and the first branch.
        """
        planes = self._planes(piece)
        found = []
        for program, (count, marks) in zip(self._programs, self._mark(planes), strict=True):
            lasts, branches = np.empty(count, np.int64), np.zeros(count, np.int32)
            lengths = np.full(count, program.shortest, np.int64)
            _matching.list_marks(marks, lasts)
            if measured and (len(program.branches) > 1 or program.shortest < program.longest):
                work = np.empty((2, program.longest + 1), np.int32)
                _matching.measure_matches(planes, *program[:3], lasts, work, lengths, branches)
            ends = lasts + (piece.origin + 1)
            found.append(Matches(ends - lengths, ends, branches))
        return found

    def _compile(self, pattern: Pattern) -> _Program:
        planes = self._planes_by_class
        positions: list[tuple[int, int]] = []
        branches = []
        for branch in pattern.branches:
            first = len(positions)
            for letters, optional in branch.positions():
                positions.append(
                    (planes.setdefault(letters, _FIXED_PLANES + len(planes)), optional)
                )
            follows = _BEFORE_RECORD if branch.at_start else _ANYWHERE
            branches.append(
                (first, len(positions), follows, _RECORD_END if branch.at_end else _OWN)
            )
        arrays = np.array(positions, np.int32), np.array(branches, np.int32)
        return _Program(*arrays, pattern.mismatches, pattern.shortest, pattern.longest)

    def _mark(self, planes: Integers) -> Iterator[tuple[int, Integers]]:
        marks = np.empty(planes.shape[1], np.uint64)
        work = np.zeros((2, 0, len(marks)), np.uint64)
        for positions, branches, mismatches, *_ in self._programs:
            if work.shape[1] != mismatches + 1:
                work = np.zeros((2, mismatches + 1, len(marks)), np.uint64)
            yield _matching.mark_ends(planes, positions, branches, work, marks), marks

    def _planes(self, piece: Piece) -> Integers:
        known, letters = _letter_planes(piece.codes, self._size)
        planes = np.zeros((_FIXED_PLANES + len(self._planes_by_class), len(known)), np.uint64)
        planes[_KNOWN], planes[_ANYWHERE] = known, ~np.uint64(0)
        own = np.zeros(len(piece.codes), np.bool_)
        own[piece.lead : piece.stop] = True
        planes[_OWN] = _pack(own)
        if self._anchored:
            planes[_BEFORE_RECORD], planes[_RECORD_END] = _anchor_planes(piece)
            planes[_RECORD_END] &= planes[_OWN]
        for members, plane in self._planes_by_class.items():
            for code in range(self._size):
                if members >> code & 1:
                    planes[plane] |= letters[code]
        return planes


def _letter_planes(codes: Integers, size: int) -> tuple[Integers, list[Integers]]:
    """The plane of all letters, and that of each one, from the planes of the codes' bits."""
    bits = np.array([7, *range((size - 1).bit_length())], np.uint8)  # Only a break has bit 7.
    sliced = np.empty((len(bits), len(codes) // 64), np.uint64)
    _matching.slice_bits(codes, bits, sliced)
    letters = [known := ~sliced[0]]
    for ones in sliced[1:]:
        letters = [plane & side for side in (~ones, ones) for plane in letters]
    return known, letters


def _anchor_planes(piece: Piece) -> tuple[Integers, Integers]:
    """Where records are about to start, and where they end; a final ``*`` is not their end."""
    boundaries = np.zeros(len(piece.codes) + 2, np.bool_)
    boundaries[piece.boundaries] = True
    before_stop = boundaries[2:] & np.roll(piece.codes == BREAK, -1)
    return _pack(boundaries[:-2]), _pack(boundaries[1:-1] | before_stop)


def _pack(flags: Flags) -> Integers:
    return np.packbits(flags, bitorder="little").view("<u8")
