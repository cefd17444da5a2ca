"""The moments of the counts of spaced pairs, for a model no longer than one word.

Each word then settles the chain's state, so the chance of any row of words is a product of links:
the chance that one word starts a given number of letters after another.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from markovpat.arrays import Floats, Integers, share
from markovpat.markov.chain import Chain
from markovpat.parallel import blocks_of
from markovpat.sequences.stretches import Stretches
from markovpat.significance.null import Null

# Links further than this are taken as independence, as are those within the tolerance of it.
_FARTHEST_LINK = 200
_LINK_TOLERANCE = 1e-6
_LINK_ENTRIES = 2**24
_CACHED_ENTRIES = 2**16


class Pairs(NamedTuple):
    """Pairs of words, and how many letters after the first the second starts."""

    first: Integers
    second: Integers
    offset: Integers


class Covariances(NamedTuple):
    """Of one pair with the later ones: their surplus, those that overlap it, and their shifts."""

    surplus: Floats
    overlaps: Floats
    reach: Floats


class SpacedMoments:
    """The tables for pairs of words of one length, at some spacings, which are in order."""

    def __init__(
        self, null: Null, length: int, stretches: Stretches, spacings: Sequence[int]
    ) -> None:
        self._length, chain = length, null.model.chain
        words = np.arange(chain.size**length)
        self._starts = words // chain.size ** (length - chain.order)
        self._ends = words % chain.states
        self._probabilities, uses = self._paths(chain, words)
        self._links = self._link_words(chain, words)
        self._farthest = len(self._links) - 1
        self._tabulate_errors(null, uses, spacings)
        spans = np.arange(2 * (spacings[-1] + 2 * length) + self._farthest + 1)
        self._windows = np.array(
            [stretches.windows(span) for span in spans.tolist()], dtype=np.float64
        )
        self._cumulative = np.cumsum([self._windows, spans * self._windows], axis=1)

    def windows(self, pairs: Pairs) -> Floats:
        """The places where each pair could start."""
        return self._windows[pairs.offset + self._length]

    def probability(self, pairs: Pairs) -> Floats:
        """The chance of each pair at a given place."""
        return self._probabilities[pairs.first] * self._link(*pairs)

    def estimation(self, kinds: Sequence[tuple[Pairs, Floats]]) -> Floats:
        """v of rows that each count some kinds of pair, given with their shares of the count."""
        result = np.empty(len(kinds[0][1]))
        for rows in blocks_of(len(result), max(_CACHED_ENTRIES // len(self._first_errors[0]), 1)):
            total: Floats | int = 0
            for pairs, weights in kinds:
                first, second, offset = (column[rows] for column in pairs)
                gaps = np.searchsorted(self._gaps[:-1], offset - self._length)
                errors = self._bridge_errors[gaps, self._ends[first], self._starts[second]]
                errors += self._first_errors[first]
                errors += self._second_errors[second]
                errors *= weights[rows, None]
                total = np.add(errors, total, out=errors)
            result[rows] = np.einsum("re,re->r", total, total)
        return result

    def covariances(self, pairs: Pairs, later: Pairs) -> Covariances:
        """Sums over each shift of the later pairs, given the earlier, weighted by room for both."""
        offset, span = pairs.offset, pairs.offset + self._length
        chance, own, later_own = self.probability(later), self._link(*pairs), self._link(*later)
        surplus, overlaps, reach = sums = np.zeros((3, len(offset)))
        for shift, wanted in self._dependent_shifts(offset):
            before = self._link(pairs.first, later.first, shift) * self._link(
                later.first, pairs.second, np.maximum(offset - shift, 0)
            )
            interleaved = share(before * self._link(pairs.second, later.second, shift), own)
            following = self._link(pairs.second, later.first, np.maximum(shift - offset, 0))
            both = np.where(shift < offset, interleaved, following * later_own)
            excess = wanted * self._windows[span + shift] * (both - chance)
            surplus += excess
            overlaps += excess * (shift < span)
            reach += excess * (shift < span) * shift
        room, moment = self._cumulative[:, 2 * span - 1] - self._cumulative[:, span]
        overlaps += chance * room
        reach += chance * (moment - span * room)
        return Covariances(*share(sums, self.windows(pairs)))

    def _dependent_shifts(self, offset: Integers) -> Iterator[tuple[Integers, Floats]]:
        """The shifts at which a word of one pair is near a word of the other, each once."""
        farthest = self._farthest
        for near in range(1, farthest + 1):
            yield np.full(len(offset), near), np.ones(len(offset))
        for near in range(max(-farthest, farthest + 1 - int(offset.max(initial=0))), farthest + 1):
            yield np.maximum(offset + near, 1), (offset + near > farthest).astype(np.float64)

    def _link(self, first: Integers, second: Integers, shift: Integers) -> Floats:
        words = len(self._probabilities)
        return self._links.ravel()[
            (np.minimum(shift, self._farthest) * words + first) * words + second
        ]

    def _tabulate_errors(self, null: Null, uses: Floats, spacings: Sequence[int]) -> None:
        """A pair's error is that of its first word, of the way to the second, and of the rest."""
        chain = null.model.chain
        entries = chain.stationary_gradient(np.eye(chain.states))
        entries = share(entries, chain.stationary[:, None, None])
        self._first_errors = null.error_vectors(entries[self._starts] + uses)
        self._second_errors = null.error_vectors(uses)
        # Past twice the farthest link, a way only gains typical letters, which have no weight.
        most = min(2 * self._farthest, _LINK_ENTRIES // chain.states**2 // chain.transitions.size)
        self._gaps = np.unique(np.minimum(spacings, most))
        self._bridge_errors = np.empty((len(self._gaps), chain.states, chain.states, uses[0].size))
        for errors, bridge in zip(self._bridge_errors, _bridges(chain, self._gaps), strict=True):
            errors[:] = null.error_vectors(bridge)

    def _paths(self, chain: Chain, words: Integers) -> tuple[Floats, Floats]:
        """Each word's probability, and how often it uses each transition."""
        probabilities = chain.stationary[self._starts]
        uses = np.zeros((len(words), chain.transitions.size))
        for later in range(self._length - chain.order):
            moves = words // chain.size**later % chain.transitions.size
            probabilities = probabilities * chain.transitions.ravel()[moves]
            uses[words, moves] += 1
        return probabilities, uses.reshape(len(words), *chain.transitions.shape)

    def _link_words(self, chain: Chain, words: Integers) -> Floats:
        """``links[shift, first, second]``, up to a last shift at which words are independent."""
        transitions = chain.transitions[self._ends]
        successors = (words[:, None] * chain.size + np.arange(chain.size)) % len(words)
        links, possible = [np.eye(len(words))], self._probabilities > 0
        most = min(_FARTHEST_LINK, _LINK_ENTRIES // len(words) ** 2)
        while len(links) < most and not np.allclose(
            links[-1][possible], self._probabilities, rtol=_LINK_TOLERANCE, atol=0
        ):
            links.append(np.einsum("wa,wav->wv", transitions, links[-1][successors]))
        return np.array([*links, np.broadcast_to(self._probabilities, links[0].shape)])


def _bridges(chain: Chain, gaps: Integers) -> Iterator[Floats]:
    """For each gap, ``[from, to]``: the uses of each transition on the way between two states."""
    states, moves = np.arange(chain.states), np.arange(chain.transitions.size)
    reached: Floats = np.eye(chain.states)
    uses: Floats = np.zeros((chain.states, len(moves), chain.states))
    for steps in np.diff(gaps, prepend=-chain.order):
        for _ in range(steps):
            flows = (reached[:, :, None] * chain.transitions).reshape(chain.states, -1)
            uses, reached = chain.forward(uses), chain.forward(reached)
            uses[states[:, None], moves, chain.successors.ravel()] += flows
        bridge = share(uses, reached[:, None]).transpose(0, 2, 1)
        yield bridge.reshape(chain.states, chain.states, *chain.transitions.shape)
