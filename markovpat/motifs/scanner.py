"""The machinery of a scan: thresholds from p-values, and a stream of hits from sequences."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from markovpat.motifs.scoring import Scorer
from markovpat.motifs.search import Search, unpack
from markovpat.parallel import Progress, map_in_order
from markovpat.sequences.collection import Sequences, as_sequences, stream_sequences
from markovpat.sequences.records import PIECE_SIZE, Records
from markovpat.table import Table
from markovpat.table.table import BLOCK_ROWS

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from markovpat.arrays import Integers
    from markovpat.markov.model import MarkovModel
    from markovpat.motifs.motif import Motif
    from markovpat.sequences.sources import StartedSource

# A task for an executor carries the matrices with it, so it has to be worth the trip.
_EXECUTOR_BLOCKS = 16
# Threads work on no more letters than this at once, so that memory does not grow with the CPUs.
_LETTERS_IN_HAND = 1 << 24


class Hits(NamedTuple):
    """Some hits in a piece: where each starts in its codes, and the index of its matrix."""

    piece: Sequences
    positions: Integers
    matrices: Integers


class Scanner:
    """Motifs with their thresholds under one background.

    Attributes
    ----------
    slacks : list of int
        The most that a hit of each motif may lose, or -1 if no site reaches the p-value.
    matrices : list of list of ndarray
        Each motif's losses along the forward strand: for none, one or both of its strands.
    """

    def __init__(
        self,
        motifs: Sequence[Motif],
        background: MarkovModel,
        pvalue: float,
        strands: str,
        pseudocount: float,
    ) -> None:
        self.motifs, self.scorer = motifs, Scorer(motifs, background, pseudocount)
        tails = [self.scorer.log10_tail_within(index, pvalue) for index in range(len(motifs))]
        self.slacks = [len(tail) - 1 for tail in tails]
        self._tails, self._tail_starts = np.concatenate(tails), np.cumsum([0, *map(len, tails)])
        self.matrices = [self._oriented(index, strands) for index in range(len(motifs))]
        sides = [len(matrices) for matrices in self.matrices]
        self._motif_of = np.repeat(np.arange(len(motifs)), sides)
        self._reverse = np.array([side == 1 for count in sides for side in range(count)], bool)
        self._hit_rate = pvalue * sum(sides)
        if 0 in sides:
            self._warn_of_short_motifs(pvalue)

    def _oriented(self, motif: int, strands: str) -> list[Integers]:
        if self.slacks[motif] < 0:
            return []
        forward = self.scorer.matrix(motif)
        if strands == "forward" or self.motifs[motif].palindromic:
            return [forward]
        reverse = forward[::-1, ::-1]
        return [forward] if forward.tobytes() == reverse.tobytes() else [forward, reverse]

    def _warn_of_short_motifs(self, pvalue: float) -> None:
        import logging

        short = [
            f"{self.scorer.names[index]} ({10 ** self.scorer.log10_tail(index, 0)[0]:.2g})"
            for index, slack in enumerate(self.slacks)
            if slack < 0
        ]
        logging.getLogger(__name__).warning(
            "%s too short to reach a p-value of %g and can have no hits; the best p-value %s: %s",
            "1 motif is" if len(short) == 1 else f"{len(short)} motifs are",
            pvalue,
            "that it reaches" if len(short) == 1 else "that each reaches",
            ", ".join(short),
        )

    def hits(
        self,
        source: StartedSource,
        threads: int,
        progress: Progress | None,
        executor: Executor | None,
    ) -> Iterator[Hits]:
        """Yield the hits by position, then motif, then strand, in groups of a bounded size."""
        if not len(self._motif_of):
            deque(source.pieces(), maxlen=0)  # A damaged input is an error all the same.
            return
        matrices = [matrix for sides in self.matrices for matrix in sides]
        search = Search(matrices, np.take(self.slacks, self._motif_of), self._hit_rate)
        block = search.block * (1 if executor is None else _EXECUTOR_BLOCKS)
        threads = min(threads, _LETTERS_IN_HAND // min(block, PIECE_SIZE))
        overlap = int(self.scorer.widths.max()) - 1
        places: deque[tuple[Sequences, int, int]] = deque()

        def tasks() -> Iterator[tuple[Integers, int]]:
            for piece, windows in _pieces(source, overlap):
                for start in range(0, windows, block):
                    stop = min(start + block, windows)
                    places.append((piece, start, stop))
                    yield piece.codes[start : stop + overlap], stop - start

        done = 0
        for found in map_in_order(search, tasks(), threads=threads, executor=executor):
            piece, start, stop = places.popleft()
            for first in range(0, len(found), BLOCK_ROWS):
                positions, indices = unpack(found[first : first + BLOCK_ROWS])
                yield Hits(piece, positions + start, indices)
            done += stop - start
            if progress is not None:
                progress("scanning letters", done, None)

    def motif_counts(self, hits: Hits) -> Integers:
        """How many of these hits each motif has."""
        return np.bincount(self._motif_of[hits.matrices], minlength=len(self.motifs))

    def table(self, hits: Hits) -> Table:
        """The rows of some hits."""
        motifs = self._motif_of[hits.matrices]
        return self.scorer.table(
            hits.piece,
            hits.positions,
            motifs,
            self._reverse[hits.matrices],
            lambda losses: self._tails[self._tail_starts[motifs] + losses],
        )


def _pieces(source: StartedSource, overlap: int) -> Iterator[tuple[Sequences, int]]:
    """Each piece, and how many of its windows do not come again at the start of the next."""
    if isinstance(source.origin, Records):
        whole = as_sequences(source.origin)
        yield whole, len(whole.codes)
        return
    for piece in stream_sequences(source, overlap):
        size = len(piece.codes)
        yield piece, max(int(piece.starts[-2]), size - 1 - overlap) if piece.continues else size
