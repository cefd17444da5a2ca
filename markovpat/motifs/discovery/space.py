"""The sequences as the kernels see them: letters, their costs, and the slots that hold sites."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from markovpat.motifs.discovery import _repeats
from markovpat.motifs.discovery.costs import cost_sums
from markovpat.motifs.motif import MAX_WIDTH
from markovpat.sequences.alphabet import BREAK

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from markovpat.arrays import Flags, Integers
    from markovpat.markov.model import MarkovModel
    from markovpat.sequences.collection import Sequences


PADDING = MAX_WIDTH + 16  # The kernels read whole vectors of windows, past the last that fits.


class SearchSpace(NamedTuple):
    """Some text, and its division into slots: ranges of positions at which a site may start.

    Attributes
    ----------
    letters : ndarray of uint8
        The codes, with 0 in place of a break, so that any of them can index a table.
    room : ndarray of uint16
        How many letters from each position on are neither breaks nor masked.
    cost_sums : ndarray of uint32
        See `costs.cost_sums`.
    firsts, stops : ndarray of int64
        Each slot's range.
    usable : ndarray of int64
        Each slot's letters before any masking of ours. The prior spreads a site over them all, so
        that masking can only lower the evidence for a motif.
    strands : int
        1 or 2.
    """

    letters: NDArray[np.uint8]
    room: NDArray[np.uint16]
    cost_sums: NDArray[np.uint32]
    firsts: Integers
    stops: Integers
    usable: Integers
    strands: int

    @property
    def longest_slot(self) -> int:
        """The most positions in one slot."""
        return int((self.stops - self.firsts).max(initial=0))

    @property
    def size(self) -> int:
        """The letters in all slots."""
        return int(self.usable.sum())

    def codes(self) -> NDArray[np.uint8]:
        """The letters, with BREAK at each break and masked letter."""
        return self.letters | (self.room == 0) * np.uint8(BREAK)

    def site_letters(self, positions: Integers, reverse: Flags, width: int) -> Integers:
        """The codes of some sites, each read along its motif."""
        words = self.letters[positions[:, None] + np.arange(width)]
        return np.where(reverse[:, None], 3 - words[:, ::-1], words)

    def restricted(self, codes: NDArray[np.uint8]) -> SearchSpace:
        """The space with no room wherever ``codes`` has a break."""
        room = np.zeros_like(self.room)
        _repeats.measure_room(codes, room)
        return self._replace(room=np.minimum(room, self.room, out=room))

    def without(self, positions: Integers, width: int) -> SearchSpace:
        """The space with some sites masked."""
        codes = np.zeros_like(self.letters)
        for offset in range(width):
            codes[positions + offset] = BREAK
        return self.restricted(codes)

    def with_room_for(self, width: int) -> SearchSpace:
        """The space without the slots that cannot hold a site. Its slots must cover the text."""
        kept = np.maximum.reduceat(self.room, self.firsts) >= width if self.size else slice(0)
        return self._replace(
            firsts=self.firsts[kept], stops=self.stops[kept], usable=self.usable[kept]
        )

    def in_pieces(self, length: int) -> SearchSpace:
        """The space with each slot cut into near-equal slots of at most ``length`` positions."""
        lengths = self.stops - self.firsts
        pieces = -(-lengths // length)
        owners, ranks = _ranges(pieces)
        firsts, stops = (
            self.firsts[owners] + lengths[owners] * rank // pieces[owners]
            for rank in (ranks, ranks + 1)
        )
        usable = np.maximum(self.usable // np.maximum(pieces, 1), 1)[owners]
        return self._replace(firsts=firsts, stops=stops, usable=usable)

    def sample(self, slots: Integers) -> SearchSpace:
        """A compact copy of some slots, in which no site runs past the end of its slot."""
        lengths = (self.stops - self.firsts)[slots]
        owners, ranks = _ranges(lengths + 1)
        source = np.concatenate([self.firsts[slots][owners] + ranks, np.zeros(PADDING, np.int64)])
        room = np.zeros(len(source), dtype=np.uint16)
        room[: len(ranks)] = np.minimum(self.room[source[: len(ranks)]], lengths[owners] - ranks)
        firsts = np.flatnonzero(ranks == 0)
        text = self.letters[source], room, self.cost_sums[source]
        return SearchSpace(*text, firsts, firsts + lengths, self.usable[slots], self.strands)


def build_space(
    sequences: Sequences, masked: Sequences, background: MarkovModel, strands: str
) -> SearchSpace:
    """A slot for each record. ``masked`` is the sequences without what the background must skip."""
    present = sequences.codes != BREAK
    letters = np.zeros(len(present) + PADDING, dtype=np.uint8)
    np.multiply(sequences.codes, present, out=letters[: len(present)])
    room = np.zeros(len(letters), dtype=np.uint16)
    _repeats.measure_room(masked.codes, room)
    records, lengths = sequences.record_stretches()
    return SearchSpace(
        letters,
        room,
        cost_sums(masked, background, False, PADDING),
        sequences.starts[:-1],
        sequences.starts[1:] - 1,
        np.bincount(records, lengths, len(sequences)).astype(np.int64),
        2 if strands == "both" else 1,
    )


def _ranges(lengths: Integers) -> tuple[Integers, Integers]:
    """For ranges of these lengths laid end to end, each element's range and its place in it."""
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, np.arange(len(owners)) - (np.cumsum(lengths) - lengths)[owners]
