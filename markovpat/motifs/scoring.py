"""The score and p-value of a site, for discovery and scanning alike.

A site scores the sum over its positions of log2(motif probability / background frequency), each
term rounded to 0.01 bit. Its p-value is the exact probability that a word drawn from the
background, at its full Markov order, scores as much or more.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from markovpat.errors import LimitError, UsageError
from markovpat.markov.chain import Chain
from markovpat.motifs._scoring import add_loss_masses, read_sites
from markovpat.motifs.background import letter_frequencies
from markovpat.table import Labels, Log10, Table

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from markovpat.arrays import Flags, Floats, Integers
    from markovpat.markov.model import MarkovModel
    from markovpat.motifs.motif import Motif
    from markovpat.sequences.collection import Sequences

STEPS_PER_BIT = 100
DEFAULT_PVALUE = 1e-4
PSEUDOCOUNT = 0.1  # FIMO's, so that a matrix scores the same here as there.
MAX_CELLS = 1 << 23  # Background contexts times distinct scores, in one motif's p-value table.

# Tails are held multiplied by this, because the best site of a wide motif is rarer than 1e-308.
_LOG10_SCALE = 300
_SCALE = 10.0**_LOG10_SCALE
_FIRST_SLACK = 10 * STEPS_PER_BIT
_STRANDS = ["+", "-"]


class Scorer:
    """The score matrices of some motifs under one background.

    Attributes
    ----------
    losses : ndarray of int32, shape (positions of all motifs, letters)
        How many grid steps each letter scores below the best at its position.
    edges : ndarray of int64
        Motif i has the rows ``edges[i]`` to ``edges[i + 1]``.
    best : ndarray of int64
        Each motif's highest score, in grid steps.
    """

    def __init__(
        self, motifs: Sequence[Motif], background: MarkovModel, pseudocount: float = PSEUDOCOUNT
    ) -> None:
        self.names = [motif.name for motif in motifs]
        self.chain = background.smoothed.chain
        self.widths = np.array([motif.width for motif in motifs], dtype=np.int64)
        self.edges = np.concatenate([[0], np.cumsum(self.widths)])
        self._frequencies = letter_frequencies(background.smoothed)
        sites = np.repeat([motif.site_count for motif in motifs], self.widths)[:, None]
        counts = np.concatenate([motif.probabilities for motif in motifs]) * sites
        odds = (counts / self._frequencies + pseudocount) / (sites + pseudocount)
        scores = np.rint(np.log2(odds) * STEPS_PER_BIT).astype(np.int32)
        highest = scores.max(axis=1)
        self.losses = highest[:, None] - scores
        self.best = np.add.reduceat(highest, self.edges[:-1], dtype=np.int64)
        self._worst = np.add.reduceat(self.losses.max(axis=1), self.edges[:-1]).tolist()

    def matrix(self, motif: int) -> Integers:
        """One motif's losses."""
        return self.losses[self.edges[motif] : self.edges[motif + 1]]

    def log10_tail(self, motif: int, slack: int) -> Floats:
        """The log10 p-value of each loss from 0 to ``slack``."""
        return _logarithms(self._scaled_tail(motif, self.chain, slack))

    def log10_tail_within(self, motif: int, pvalue: float) -> Floats:
        """The log10 p-value of each loss from 0 that is within ``pvalue``, which may be none."""
        # The margin keeps a p-value that equals the threshold from being lost to rounding.
        limit, slack = pvalue * _SCALE * (1 + 1e-10), _FIRST_SLACK
        if self.chain.order > 1:
            # A table of order 0 costs next to nothing, and tells about how long this one must be.
            slack = len(self._scaled_tail_within(motif, self._independent, 1.5 * limit, slack))
        return _logarithms(self._scaled_tail_within(motif, self.chain, limit, slack))

    @cached_property
    def _independent(self) -> Chain:
        return Chain(self._frequencies[None], order=0)

    def _scaled_tail_within(self, motif: int, chain: Chain, limit: float, slack: int) -> Floats:
        """Lengthen a table, from a first guess at its slack, until its tail passes the limit."""
        worst, largest = self._worst[motif], MAX_CELLS // chain.states - 1
        slack = min(slack, worst, largest)
        while (tail := self._scaled_tail(motif, chain, slack))[-1] <= limit and slack < worst:
            # Try the largest table that is allowed before one that is not.
            slack = min(4 * slack // 3 + STEPS_PER_BIT, worst, max(largest, slack + 1))
        return tail[: tail.searchsorted(limit, "right")]

    def _scaled_tail(self, motif: int, chain: Chain, slack: int) -> Floats:
        states, cells = chain.states, slack + 1
        if states * cells > MAX_CELLS:
            raise LimitError(
                f"p-values for motif {self.names[motif]} at order {chain.order} need a table of "
                f"over {MAX_CELLS:,} cells (MAX_CELLS); use a lower order or a smaller p-value"
            )
        walk = self.matrix(motif), chain.transitions, chain.successors, chain.stationary * _SCALE
        work, spans = np.empty((2, states, cells)), np.empty((2, states, 2), dtype=np.int32)
        masses = np.zeros(cells)
        add_loss_masses(*walk, work, spans, masses)
        return masses.cumsum()

    def read(
        self,
        sequences: Sequences,
        positions: Integers,
        motifs: Integers,
        reverse: Flags,
    ) -> tuple[Integers, NDArray[np.bytes_]]:
        """The loss of each site, and its letters as read along the motif."""
        widest = int(self.widths.max())
        losses = np.empty(len(positions), dtype=np.int64)
        matches = np.zeros((len(positions), widest), dtype=np.uint8)
        letters = np.frombuffer(sequences.alphabet.letters.encode(), dtype=np.uint8)
        sites = sequences.codes, positions, motifs, reverse.view(np.uint8)
        read_sites(*sites, self.losses, self.edges, letters, losses, matches)
        if (losses < 0).any():
            raise UsageError("a site must lie within one record, on letters of the alphabet")
        return losses, matches.view(f"S{widest}")[:, 0]

    def table(
        self,
        sequences: Sequences,
        positions: Integers,
        motifs: Integers,
        reverse: Flags,
        log10_pvalues: Callable[[Integers], Floats],
    ) -> Table:
        """The table of some sites, given a way to turn their losses into p-values."""
        losses, matches = self.read(sequences, positions, motifs, reverse)
        names, starts, ends, reverse = sequences.locate_spans(
            positions, self.widths[motifs], reverse
        )
        return Table(
            {
                "motif": Labels(motifs, self.names),
                "sequence": names,
                "start": starts,
                "end": ends,
                "strand": Labels(reverse.view(np.uint8), _STRANDS),
                "score": (self.best[motifs] - losses) / STEPS_PER_BIT,
                "pvalue": Log10(log10_pvalues(losses)),
                "match": matches,
            }
        )


def site_table(
    motif: Motif,
    sequences: Sequences,
    positions: ArrayLike,
    reverse: ArrayLike,
    background: MarkovModel,
) -> Table:
    """Score given sites of a motif, as `scan` would.

    Parameters
    ----------
    motif : Motif
    sequences : Sequences
    positions : array_like of int
        The leftmost letter of each site, as an index into ``sequences.codes``.
    reverse : array_like of bool
        Whether each site is on the reverse strand.
    background : MarkovModel
        Used as it is. For sites on both strands, pass it through `background.symmetrised`.

    Returns
    -------
    Table
        ``motif``, ``sequence``, ``start``, ``end``, ``strand``, ``score``, ``pvalue``, ``match``.
    """
    scorer = Scorer([motif], background)
    positions = np.ascontiguousarray(positions, dtype=np.int64)
    reverse = np.ascontiguousarray(np.broadcast_to(reverse, positions.shape), dtype=bool)
    return scorer.table(
        sequences,
        positions,
        np.zeros_like(positions),
        reverse,
        lambda losses: scorer.log10_tail(0, int(losses.max(initial=0)))[losses],
    )


def _logarithms(scaled_tail: Floats) -> Floats:
    return np.minimum(np.log10(np.maximum(scaled_tail, math.ulp(0))) - _LOG10_SCALE, 0)
