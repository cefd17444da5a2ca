"""The mean and variance of a pattern's overlapping count, from its lattice."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from markovpat.arrays import Floats
from markovpat.markov.chain import Chain
from markovpat.sequences.stretches import Stretches
from markovpat.significance.patterns import _lattice
from markovpat.significance.patterns.lattice import Lattice, Nodes


class CountMoments(NamedTuple):
    """A count's mean and variance, and ``gradient[state, letter]`` = d log mean / d log π."""

    expected: float
    variance: float
    gradient: Floats


class Windows:
    """How many windows of each length some stretches hold. Each stretch starts in phase 0."""

    def __init__(self, stretches: Stretches, period: int) -> None:
        self._stretches, self._period = stretches, period
        self._table = np.empty((0, period))

    def by_phase(self, longest: int) -> Floats:
        """``windows[length, phase of the first letter]``, for lengths up to ``longest``."""
        table = self._table
        if len(table) <= longest:
            self._table = table = np.array([self._row(length) for length in range(2 * longest + 1)])
        return table[: longest + 1]

    def _row(self, length: int) -> Floats:
        each = self._stretches.windows_each(length)
        later = np.arange(self._period - 1, -1, -1)[:, None]
        return ((each + later) // self._period @ self._stretches.counts).astype(float)


class Occurrences:
    """The matches of one lattice under one chain, in one phase or in all."""

    def __init__(self, lattice: Lattice, chain: Chain, phase: int | None = None) -> None:
        self.lattice, self.chain, self.phase = lattice, chain, phase
        # A pattern counted in one phase has one length, so its matches end in one phase too.
        counted = np.ones(chain.period)
        if phase is not None:
            counted = np.eye(chain.period)[(phase + lattice.lengths[0]) % chain.period]
        self._counted = np.repeat(counted, chain.contexts)

    @cached_property
    def completions(self) -> Floats:
        """See `Lattice.completions`."""
        return self.lattice.completions(self.chain)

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

    def mean(self, windows: Windows) -> tuple[float, Floats]:
        """The expected count in some stretches, and the gradient of its logarithm."""
        counts = windows.by_phase(self.lattice.lengths[-1])[self.lattice.lengths]
        # Near the start of a stretch only the shorter matches fit. Each length is all the room
        # there is at one place in each stretch, and the longest has room at the other places.
        places = np.zeros_like(counts)
        places[:-1, 0], places[-1] = -np.diff(counts.sum(axis=1)), counts[-1]
        return self.weighted_mean(places)

    def weighted_mean(self, places: Floats) -> tuple[float, Floats]:
        """The same, for ``places[length, phase]`` where a match has that much room to end."""
        chain, lattice = self.chain, self.lattice
        weights = chain.period * np.repeat(places, chain.contexts, axis=1)
        completions = lattice.completions(chain, weights * chain.stationary)
        expected = float(completions[0] @ self._counted)
        uses = np.zeros(chain.transitions.shape)
        if expected <= 0:
            return 0.0, uses
        _lattice.add_uses(lattice.children, chain.successors, completions, self.arrivals, uses)
        from_start = (weights * self.arrivals[lattice.matched]).sum(axis=0)
        gradient = uses * chain.transitions + chain.stationary_gradient(from_start)
        return expected, gradient / expected

    def moments(self, windows: Windows, paired: Nodes) -> CountMoments:
        """The moments of the overlapping count, given what `Lattice.paired` returns."""
        expected, gradient = self.mean(windows)
        if expected == 0:
            return CountMoments(0.0, 0.0, gradient)
        covariances = self._covariances(paired)
        # Two matches a lag apart need a window of that lag plus the earlier one's length.
        length = self._usual_length()
        room = windows.by_phase(length + len(covariances))[length:-1].sum(axis=1)
        alone = expected * covariances[0] / self.probability
        return CountMoments(expected, max(alone + 2 * room[1:] @ covariances[1:], 0.0), gradient)

    def _usual_length(self) -> int:
        within = self.arrivals[self.lattice.matched] @ self.chain.stationary
        return round(self.lattice.lengths @ np.diff(within, prepend=0) / within[-1])

    def _covariances(self, paired: Nodes) -> Floats:
        """Between matches at each lag from 0. The last entry sums all the lags from its own on."""
        chain, depths = self.chain, self.lattice.depths
        both = np.zeros((len(paired), chain.states))
        both[-1] = chain.stationary
        _lattice.add_completions(paired, chain.transitions, chain.successors, both)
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
