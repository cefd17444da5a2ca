"""Walking over every window of a source exactly once, in batches that kernels can take."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from markovpat.errors import UsageError, check_choice
from markovpat.parallel import Progress
from markovpat.sequences import records
from markovpat.sequences.alphabet import Alphabet
from markovpat.sequences.records import Records
from markovpat.sequences.sources import StartedSource
from markovpat.sequences.stretches import find_stretches

STRANDS = ("forward", "both")
COUNTINGS = ("overlapping", "non-overlapping", "presence")


def check_strands(strands: str, alphabet: Alphabet) -> None:
    """Refuse an unknown choice of strands, and two strands where there is only one."""
    check_choice("strands", strands, STRANDS)
    if strands == "both" and not alphabet.complementable:
        raise UsageError(f"strands='both' needs DNA or RNA, but the alphabet is {alphabet}")


class Batch(NamedTuple):
    """Stretches of a piece, given by their bounds in its codes.

    ``position`` and ``record`` count the codes and the records of the stream before the piece.
    ``closed`` says that the records are circles, each extended by its own first letters.
    """

    piece: Records
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    position: int
    record: int
    closed: bool

    @property
    def stretches(self) -> tuple[NDArray[np.uint8], NDArray[np.int64], NDArray[np.int64]]:
        """The first three arguments of the kernels."""
        return self.piece.codes, self.starts, self.ends

    def windows(self, span: int) -> NDArray[np.int64]:
        """How many windows each stretch holds."""
        return np.maximum(self.ends - self.starts - (span - 1), 0)

    def split(self, span: int, parts: int = 1) -> Iterator[Batch]:
        """Share out the windows that no earlier piece held, about ``parts`` batches to a piece."""
        size, step = len(self.piece.codes), -(-records.PIECE_SIZE // parts)
        first = max(0, self.piece.repeated - (span - 1))
        if first == 0 and size <= 2 * step:
            yield self
            return
        while first < size:
            stop = first + step if size - first > 2 * step else size
            within = slice(self.ends.searchsorted(first, "right"), self.starts.searchsorted(stop))
            yield self._replace(
                starts=np.maximum(self.starts[within], first),
                ends=np.minimum(self.ends[within], stop + span - 1),
            )
            first = stop


def stream_batches(
    source: StartedSource,
    span: int,
    circular: bool,
    progress: Progress | None = None,
    *,
    cut: bool = False,
) -> Iterator[Batch]:
    """Yield the stretches of each piece. Pieces overlap by ``span``; `Batch.split` undoes that.

    Loaded sequences are one piece, which saves copying them, unless ``cut`` is set.
    """
    loaded = source.origin if isinstance(source.origin, Records) and not cut else None
    pieces = source.pieces() if loaded is None else [records.standalone(loaded)]
    position = record = 0
    for piece, closed in _opened(pieces, span) if circular else _overlapped(pieces, span):
        if piece.resumed:
            position, record = position - piece.repeated - 1, record - 1
        yield Batch(piece, *find_stretches(piece.codes), position, record, closed)
        position, record = position + len(piece.codes), record + len(piece)
        if progress is not None:
            progress("counting letters", position, None)


def _overlapped(pieces: Iterable[Records], span: int) -> Iterator[tuple[Records, bool]]:
    return ((piece, False) for piece in records.with_overlap(pieces, span))


def _opened(pieces: Iterable[Records], span: int) -> Iterator[tuple[Records, bool]]:
    from markovpat.sequences.circles import open_circles

    for whole in records.whole_records(pieces):
        yield from open_circles(whole, span - 1)
