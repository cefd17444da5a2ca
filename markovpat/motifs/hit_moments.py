"""The mean and variance of a motif's number of hits, and the gradient of the mean.

The mean and its gradient are exact. The variance needs the chance that two hits overlap, at each
shift and on each pair of strands, and a wide motif has too many hit words to list. So words are
drawn from among the hits, with a fixed seed, and the chance of a second hit after each is exact.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from markovpat.errors import LimitError
from markovpat.motifs._hit_moments import add_overlaps, add_transitions, draw_hits, fill_chances
from markovpat.seeds import seed_words

if TYPE_CHECKING:
    from markovpat.arrays import Floats, Integers
    from markovpat.markov.chain import Chain
    from markovpat.sequences.stretches import Stretches
    from markovpat.significance.null import Null

MAX_ENRICHMENT_CELLS = 1 << 25  # Positions times contexts times distinct scores, for one strand.
_DRAWS = 4096


class HitMoments(NamedTuple):
    """As in ``significance.scoring.Moments``. ``growth`` is the last row of its clumps."""

    expected: float
    variance: float
    estimation: float
    growth: float


class _Strand:
    """The hits of one matrix in a single window of the background."""

    def __init__(self, losses: Integers, slack: int, chain: Chain) -> None:
        self.losses, self._chain = np.ascontiguousarray(losses), chain
        self._walk = self.losses, chain.transitions, chain.successors
        self.chances = np.zeros((len(losses) + 1, chain.states, slack + 1))
        fill_chances(*self._walk, self.chances)
        self.after_state = self.chances[0, :, slack]
        self.probability = float(chain.stationary @ self.after_state)

    def gradient_and_ends(self) -> tuple[Floats, Floats]:
        """The probability's gradient with respect to log π, and its share in each last state."""
        chain = self._chain
        gradient = chain.stationary_gradient(self.after_state)
        mass = np.zeros(self.chances.shape[1:])
        mass[:, -1] = chain.stationary
        for losses, chances in zip(self.losses, self.chances[1:], strict=True):
            before, mass = mass, np.zeros_like(mass)
            add_transitions(
                losses, chain.transitions, chain.successors, chances, before, mass, gradient
            )
        return gradient, mass.sum(axis=1)

    def overlaps(self, strands: Sequence[_Strand]) -> Floats:
        """For each shift below the width, the mean of a hit here times the hits that far on."""
        shares = np.cumsum(self._chain.stationary * self.after_state)
        quantiles = (np.arange(_DRAWS) + 0.5) / _DRAWS * shares[-1]
        states = shares.searchsorted(quantiles).astype(np.int32)
        words = np.empty((_DRAWS, len(self.losses)), dtype=np.uint8)
        draw_hits(*self._walk, self.chances, seed_words(0), states, words)
        sums = np.zeros(len(self.losses))
        for strand in strands:
            add_overlaps(words, states, strand.losses, strand.chances, sums)
        return sums * (self.probability / _DRAWS)


def check_size(name: str, width: int, slack: int, chain: Chain) -> None:
    """Refuse a motif whose table of chances would be too large."""
    if (cells := (width + 1) * chain.states * (slack + 1)) > MAX_ENRICHMENT_CELLS:
        raise LimitError(
            f"enrichment of motif {name} at order {chain.order} needs a table of {cells:,} cells "
            f"and the limit is {MAX_ENRICHMENT_CELLS:,} (MAX_ENRICHMENT_CELLS); use a lower order"
        )


def hit_moments(
    matrices: Sequence[Integers], slack: int, null: Null, stretches: Stretches
) -> HitMoments:
    """The moments of the total hits of some matrices of one width."""
    chain = null.model.chain
    strands = [_Strand(matrix, slack, chain) for matrix in matrices]
    rate, width = sum(strand.probability for strand in strands), len(matrices[0]) if strands else 0
    if not rate:
        return HitMoments(0, 0, 0, 0)
    gradients, ends = zip(*(strand.gradient_and_ends() for strand in strands), strict=True)
    overlaps = np.sum([strand.overlaps(strands) for strand in strands], axis=0)
    covariances = overlaps - rate**2
    # Windows that share no letter still covary, through the chain's memory.
    distant = sum(ends) @ chain.poisson(sum(strand.after_state for strand in strands))
    pairs = np.array([stretches.windows(width + shift) for shift in range(width + 1)], dtype=float)
    variance = pairs[0] * covariances[0] + 2 * pairs[1:] @ np.append(covariances[1:], distant)
    estimation = null.estimation_variance(np.sum(gradients, axis=0) / rate)
    # A second hit that takes `shift` more letters is as likely as that share of a whole site.
    overlaps[0] = max(overlaps[0] - rate, 0) / 2
    growth = overlaps @ np.arange(width) / (width * overlaps.sum()) if overlaps.any() else 0
    return HitMoments(pairs[0] * rate, max(variance, 0), float(estimation), growth)
