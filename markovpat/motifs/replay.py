"""Reading sequences twice, once for the background and once for the hits, even from a pipe."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO

from markovpat.sequences.records import Records
from markovpat.sequences.sources import StartedSource, can_reread

KEPT_BYTES = 1 << 25


class Replay(StartedSource):
    """A source that can be passed over again, once its first pass has ended.

    A small input is kept in memory. Of a larger one, files are read again, and anything else is
    copied to a temporary file that lasts until ``cleanup`` is closed.
    """

    def __init__(self, source: StartedSource, cleanup: ExitStack) -> None:
        self.origin, self.alphabet = source.origin, source.alphabet
        self._source, self._cleanup = source, cleanup
        self._kept: list[Records] = []
        self._spool: IO[bytes] | None = None
        self._size = self._spooled = 0

    def pieces(self) -> Iterator[Records]:
        """Make a pass."""
        if not self._size:
            return self._first_pass()
        if self._size > KEPT_BYTES and self._spool is None:
            return self._source.pieces()
        return self._later_pass()

    def _first_pass(self) -> Iterator[Records]:
        rereadable = can_reread(self._source)
        for piece in self._source.pieces():
            self._size += piece.codes.nbytes + piece.starts.nbytes + len(piece.names.lines)
            if self._size <= KEPT_BYTES:
                self._kept.append(piece)
            elif rereadable:
                self._kept.clear()
            else:
                self._save(piece)
            yield piece

    def _save(self, piece: Records) -> None:
        if self._spool is None:
            from tempfile import TemporaryFile

            self._spool = self._cleanup.enter_context(TemporaryFile())  # noqa: SIM115
        pickle.dump(piece, self._spool, pickle.HIGHEST_PROTOCOL)
        self._spooled += 1

    def _later_pass(self) -> Iterator[Records]:
        yield from self._kept
        if self._spool is not None:
            self._spool.seek(0)
            yield from (pickle.load(self._spool) for _ in range(self._spooled))
