"""Encoded records as plain arrays, and the ways to select, cut and join them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from markovpat.sequences.alphabet import BREAK, Alphabet
from markovpat.sequences.packed import Names, gather, starts_of

PIECE_SIZE = 2**21
"""Letters handled at a time: a millisecond or so of work, which hides the cost of Python."""


class Origins(NamedTuple):
    """Where records were cut from. Letter ``i`` of a record lay at ``anchor + step * i``."""

    names: Names
    indices: NDArray[np.int64]
    anchors: NDArray[np.int64]
    steps: NDArray[np.int64]

    def take(self, records: NDArray[np.int64] | slice) -> Origins:
        return Origins(
            self.names, self.indices[records], self.anchors[records], self.steps[records]
        )


@dataclass(eq=False, repr=False)
class Records:
    """Records, or a piece of a stream of them whose first and last may be incomplete.

    Attributes
    ----------
    codes : ndarray of uint8
        Every record's letters, each record followed by one ``BREAK``.
    starts : ndarray of int64
        Record ``i`` is ``codes[starts[i] : starts[i + 1] - 1]``.
    origins : Origins or None
        Set when the records are regions of other sequences.
    resumed, continues : bool
        Whether the first record began in an earlier piece, and the last goes on in a later one.
    offset : int
        How many letters of the first record come before this piece.
    repeated : int
        How many letters at the start were in the piece before, too.
    """

    codes: NDArray[np.uint8]
    starts: NDArray[np.int64]
    names: Names
    alphabet: Alphabet
    origins: Origins | None = None
    resumed: bool = False
    continues: bool = False
    offset: int = 0
    repeated: int = 0

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> NDArray[np.int64]:
        """Each record's length, unknown letters included."""
        return np.diff(self.starts) - 1

    def records_at(self, positions: NDArray[np.int64]) -> NDArray[np.int64]:
        """The index of the record that holds each of these positions in ``codes``."""
        return np.searchsorted(self.starts, positions, side="right") - 1

    def offsets_at(
        self, positions: NDArray[np.int64], records: NDArray[np.int64]
    ) -> NDArray[np.int64]:
        """How far into their records these positions are, counting earlier pieces."""
        return positions - self.starts[records] + self.offset * (records == 0)


def take(records: Records, indices: NDArray[np.int64]) -> Records:
    """Copy out the records at these indices, which must be in range and not negative."""
    firsts = records.starts[indices]
    codes, starts = gather(records.codes, firsts, records.starts[indices + 1] - firsts)
    origins = records.origins and records.origins.take(indices)
    return Records(codes, starts, records.names.take(indices), records.alphabet, origins)


def between(records: Records, start: int, stop: int) -> Records:
    """The piece that holds ``codes[start:stop]``, which must not be empty."""
    first, last = records.records_at(np.array([start, stop - 1])).tolist()
    codes, cut_short = records.codes[start:stop], bool(stop < records.starts[last + 1])
    if cut_short:
        codes = np.append(codes, np.uint8(BREAK))
    starts = records.starts[first : last + 2] - start
    skipped = -int(starts[0])
    starts[0], starts[-1] = 0, len(codes)
    return Records(
        codes,
        starts,
        records.names.between(first, last + 1),
        records.alphabet,
        records.origins and records.origins.take(slice(first, last + 1)),
        resumed=skipped > 0 or (first == 0 and records.resumed),
        continues=cut_short or (stop == len(records.codes) and records.continues),
        offset=skipped + (records.offset if first == 0 else 0),
    )


def cut(records: Records) -> Iterator[Records]:
    """Cut whole records into pieces of about `PIECE_SIZE` codes, where possible between records."""
    records, size, start = standalone(records), len(records.codes), 0
    if size <= 2 * PIECE_SIZE:
        yield records
        return
    while start < size:
        stop = start + PIECE_SIZE
        boundary = int(records.starts[np.searchsorted(records.starts, min(stop, size))])
        if boundary - stop <= PIECE_SIZE // 2:
            stop = boundary
        yield between(records, start, stop)
        start = stop


def with_overlap(pieces: Iterable[Records], overlap: int) -> Iterator[Records]:
    """Make each piece that resumes a record begin with the ``overlap`` letters before it."""
    tail = np.empty(0, dtype=np.uint8)
    for piece in pieces:
        if piece.resumed and len(tail):
            starts = piece.starts + len(tail)
            starts[0] = 0
            piece = replace(
                piece,
                codes=np.concatenate([tail, piece.codes]),
                starts=starts,
                offset=piece.offset - len(tail),
                repeated=len(tail),
            )
        if piece.continues:
            tail = piece.codes[max(piece.starts[-2], len(piece.codes) - 1 - overlap) : -1].copy()
        yield piece


def join(pieces: Iterable[Records]) -> Records:
    """Put consecutive pieces, which do not overlap, back together. There must be at least one."""
    codes, starts, names, origins = bytearray(), [], [], []
    for piece in pieces:
        starts.append(piece.starts[int(piece.resumed) : -1] + len(codes))
        names.append(piece.names.lines.partition(b"\n")[2] if piece.resumed else piece.names.lines)
        if piece.origins:
            origins.append(piece.origins.take(slice(int(piece.resumed), None)))
        # A bytearray grows in place, so the letters are never held twice.
        codes += (piece.codes[:-1] if piece.continues else piece.codes).data
    return Records(
        np.frombuffer(codes, dtype=np.uint8),
        np.concatenate([*starts, [len(codes)]]),
        Names(b"".join(names)),
        piece.alphabet,
        _join_origins(origins) if origins else None,
    )


def _join_origins(parts: Sequence[Origins]) -> Origins:
    """Join the origins of pieces that were cut from one set of regions."""
    _, indices, anchors, steps = zip(*parts, strict=True)
    return Origins(parts[0].names, *map(np.concatenate, (indices, anchors, steps)))


def whole_records(pieces: Iterable[Records]) -> Iterator[Records]:
    """Regroup pieces, which do not overlap, so that no record is split between two."""
    held: list[Records] = []
    for piece in pieces:
        split = int(piece.starts[-2]) if piece.continues else len(piece.codes)
        if split:
            held.append(between(piece, 0, split) if piece.continues else piece)
            yield held.pop() if len(held) == 1 else join(held.pop(0) for _ in range(len(held)))
        if piece.continues:
            held.append(between(piece, split, len(piece.codes)))


def from_lengths(lengths: NDArray[np.int64], names: Names, alphabet: Alphabet) -> Records:
    """Records of these lengths that hold only breaks, for the caller to fill."""
    starts = starts_of(lengths + 1)
    return Records(np.full(starts[-1], BREAK, dtype=np.uint8), starts, names, alphabet)


def standalone(records: Records) -> Records:
    """The same arrays as plain `Records`, with no ties to any pieces before or after them."""
    return Records(records.codes, records.starts, records.names, records.alphabet, records.origins)


def state(records: Records) -> dict[str, Any]:
    """The fields of `Records`, without anything that a subclass has cached."""
    return {field.name: getattr(records, field.name) for field in fields(Records)}
