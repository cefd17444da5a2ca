"""The mean and variance of a pattern's overlapping count, from its lattice."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from markovpat.arrays import Floats, Integers
from markovpat.markov.chain import Chain
from markovpat.significance.patterns import _lattice
from markovpat.significance.patterns.lattice import Lattice
from markovpat.significance.patterns.layout import Layout

MEAN_ERROR = 0.02
"""The most standard deviations by which the mean of a non-overlapping count may be off."""

# The renewal formula holds up to this overlap, where its relative error is the second share of it.
_SLIGHT_OVERLAP, _RENEWAL_ERROR = 0.05, 0.03


class CountMoments(NamedTuple):
    """A count's mean and variance, and ``gradient[state, letter]`` = d log mean / d log π."""

    expected: float
    variance: float
    gradient: Floats

    @classmethod
    def total(cls, parts: Iterable[CountMoments]) -> CountMoments:
        """The moments of a sum of independent counts."""
        means, variances, gradients = zip(*parts, strict=True)
        shares = np.array(means) / (sum(means) or 1)
        return cls(sum(means), sum(variances), np.tensordot(shares, gradients, 1))


class Occurrences:
    """The matches of one lattice under one chain, in one phase or in all.

    With ``at_start``, the lattice is one of paths, and they start in phase 0 as a record does.
    """

    def __init__(
        self, lattice: Lattice, chain: Chain, phase: int | None = None, at_start: bool = False
    ) -> None:
        self.lattice, self.chain, self.phase = lattice, chain, phase
        # A pattern counted in one phase has one length, so its matches end in one phase too.
        counted = np.ones(chain.period)
        if phase is not None:
            counted = np.eye(chain.period)[(phase + lattice.lengths[0]) % chain.period]
        self._counted = np.repeat(counted, chain.contexts)
        self._one_place = np.zeros((len(lattice.lengths), chain.period))
        self._one_place[-1] = np.eye(chain.period)[0] if at_start else 1 / chain.period

    @cached_property
    def completions(self) -> Floats:
        """See `Lattice.completions`."""
        return self.lattice.completions(self.chain, self._weights(self._one_place))

    @cached_property
    def arrivals(self) -> Floats:
        """See `Lattice.arrivals`."""
        return self.lattice.arrivals(self.chain, self._counted)

    @cached_property
    def endings(self) -> Floats:
        """P(a match ends at a given place, and leaves the chain in a state)."""
        return self.completions[0] * self._counted

    @property
    def probability(self) -> float:
        """P(a match ends at a given place), far from the start of a stretch."""
        return float(self.endings.sum())

    def gradient(self) -> Floats:
        """The gradient of the logarithm of `probability`."""
        return self._mean_over(self._one_place)[1]

    def mean(self, layout: Layout) -> tuple[float, Floats]:
        """The expected count in some stretches, and the gradient of its logarithm."""
        lengths = self.lattice.lengths
        counts = layout.windows(lengths[-1], self.chain.period)[lengths]
        # Near the start of a stretch only the shorter matches fit. Each length is all the room
        # there is at one place in each stretch, and the longest has room at the other places.
        places = np.zeros_like(counts)
        places[:-1, 0], places[-1] = -np.diff(counts.sum(axis=1)), counts[-1]
        return self._mean_over(places)

    def closing_moments(self, layout: Layout) -> CountMoments:
        """The moments of the number of stretches whose last letter ends a match."""
        lengths, chain, stretches = self.lattice.lengths, self.chain, layout.stretches
        fits = stretches.lengths >= lengths[0]
        room = np.minimum(stretches.lengths[fits], lengths[-1])
        places = np.zeros((len(lengths), chain.period))
        phases = (stretches.lengths[fits] - room) % chain.period
        np.add.at(places, (room - lengths[0], phases), stretches.counts[fits])
        expected, gradient = self._mean_over(places)
        chances = self.arrivals[self.lattice.matched] * chain.stationary * chain.period
        chances = chances.reshape(*places.shape, -1).sum(axis=-1)
        return CountMoments(expected, float((places * chances * (1 - chances)).sum()), gradient)

    def _mean_over(self, places: Floats) -> tuple[float, Floats]:
        """``places[length, phase]`` may end a match, with so many letters from that phase on."""
        chain, lattice = self.chain, self.lattice
        weights = self._weights(places)
        completions = lattice.completions(chain, weights)
        expected = float(completions[0] @ self._counted)
        uses = np.zeros(chain.transitions.shape)
        if expected <= 0:
            return 0.0, uses
        _lattice.add_uses(lattice.children, chain.successors, completions, self.arrivals, uses)
        from_start = (weights * self.arrivals[lattice.matched]).sum(axis=0)
        gradient = uses * chain.transitions + chain.stationary_gradient(from_start)
        return expected, gradient / expected

    def _weights(self, places: Floats) -> Floats:
        return self.chain.period * np.repeat(places, self.chain.contexts, axis=1)

    def moments(self, layout: Layout, paired: Integers) -> CountMoments:
        """The moments of the overlapping count, given what `Lattice.paired` returns."""
        return self._moments(layout, self._covariances(paired))

    def separate_moments(self, layout: Layout, paired: Integers) -> CountMoments | None:
        """The moments of the non-overlapping count of one length, if matches overlap but slightly.

        As for a word, each match that counts hides as many as overlap any match from the right.
        """
        covariances, chance = self._covariances(paired), self.probability
        expected, variance, gradient = self._moments(layout, covariances)
        overlap = float(np.sum(covariances[1:-1] / chance + chance)) if chance else 0.0
        if overlap > _SLIGHT_OVERLAP or _RENEWAL_ERROR * overlap * expected**0.5 > MEAN_ERROR:
            return None
        kept = 1 / (1 + overlap)
        apart = variance - expected * (1 + 2 * overlap)
        return CountMoments(expected * kept, expected * kept + apart * kept**2, gradient * kept)

    def _moments(self, layout: Layout, covariances: Floats) -> CountMoments:
        expected, gradient = self.mean(layout)
        if expected == 0:
            return CountMoments(0.0, 0.0, gradient)
        # Two matches a lag apart need a window of that lag plus the earlier one's length.
        length = self.usual_length
        room = layout.windows(length + len(covariances), self.chain.period)[length:-1].sum(axis=1)
        alone = expected * covariances[0] / self.probability
        return CountMoments(expected, max(alone + 2 * room[1:] @ covariances[1:], 0.0), gradient)

    @property
    def usual_length(self) -> int:
        """The mean length of the shortest match at an end, rounded."""
        within = self.arrivals[self.lattice.matched] @ self.chain.stationary
        return round(self.lattice.lengths @ np.diff(within, prepend=0) / within[-1])

    def _covariances(self, paired: Integers) -> Floats:
        """Between matches at each lag from 0. The last entry sums all the lags from its own on."""
        chain, depths = self.chain, self.lattice.depths
        both = np.zeros((len(paired), chain.states))
        both[-1] = chain.stationary
        skips = np.full(len(paired), -1, np.int32)
        _lattice.add_completions(paired, skips, chain.transitions, chain.successors, both)
        together = np.einsum("ns,ns,s->n", self.arrivals, both[: len(depths)], self._counted)
        by_phase = self.endings.reshape(chain.period, -1).sum(axis=1)
        lags = np.arange(depths[-1] + 1)[:, None]
        apart = chain.period * by_phase[(np.arange(chain.period) + lags) % chain.period] @ by_phase
        covariances = np.bincount(depths, together) - apart
        surplus = (
            self.endings - chain.period * np.repeat(by_phase, chain.contexts) * chain.stationary
        )
        covariances[-1] = surplus @ chain.poisson(self.arrivals[-1])
        return covariances
