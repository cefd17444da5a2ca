"""Moments by seeded sampling, for the counts that no automaton or lattice is small enough to give.

A frequent pattern is counted in simulated sequences. A rare one would hardly show there, so the
letters before a match are drawn given that match, which tells how its matches clump. Either way
the error of the sampling is added to the variance, so that p-values allow for it.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from markovpat.arrays import Floats
from markovpat.errors import LimitError
from markovpat.markov.chain import Chain
from markovpat.significance.patterns.counting import Mode
from markovpat.significance.patterns.drawn_matches import DrawnMatches
from markovpat.significance.patterns.growth import Growth
from markovpat.significance.patterns.lattice import MAX_CELLS, Lattice
from markovpat.significance.patterns.layout import Layout
from markovpat.significance.patterns.moments import CountMoments, Occurrences
from markovpat.significance.patterns.pattern import Pattern
from markovpat.significance.patterns.simulated_counts import Simulation

# From this probability on, the smallest simulation holds thousands of matches.
_FREQUENT = 3e-4
# A lattice of this many nodes takes a fraction of a second to build.
_MOST_NODES = 50_000
# Clumps are followed back over this many lengths of a match.
_CLUMP_SPANS = 5


class Sampler:
    """The count of a pattern whose branches share their anchors, under one chain."""

    def __init__(self, pattern: Pattern, chain: Chain, layout: Layout, mode: Mode) -> None:
        self._pattern, self._chain, self._layout, self._mode = pattern, chain, layout, mode
        _, at_start, self._at_end = pattern.branches[0]
        limit = min(_MOST_NODES, MAX_CELLS // chain.states)
        whole = None if at_start else Lattice.build(pattern, limit)
        lattices = self._path_lattices() if whole is None else [whole]
        self._parts = [Occurrences(lattice, chain, mode.phase, at_start) for lattice in lattices]
        self._whole = None if whole is None else self._parts[0]

    def moments(self) -> CountMoments:
        """The count's moments. They are exact as far as the whole pattern's lattice gives them."""
        layout, mode, shortest = self._layout, self._mode, self._pattern.shortest
        if self._whole and self._at_end:
            return self._whole.closing_moments(layout)
        if not (self._paths.expected and layout.stretches.windows(shortest)):
            return CountMoments(0.0, 0.0, np.zeros_like(self._paths.gradient))
        growth, gradient = self._simulated() or self._drawn().growth(mode.counting)
        expected, variance, error, response = growth.totals(layout, mode, shortest)
        if self._whole and mode.counting == "overlapping":
            expected, gradient = self._whole.mean(layout)
            return CountMoments(expected, variance, gradient)
        return CountMoments(expected, variance + error, response * gradient)

    def clump_shares(self) -> Floats:
        """See `DrawnMatches.clump_shares`."""
        return self._drawn(_CLUMP_SPANS).clump_shares()

    @cached_property
    def _paths(self) -> CountMoments:
        """The number of paths of the lattices that end at one place, without its variance."""
        parts = (CountMoments(part.probability, 0, part.gradient()) for part in self._parts)
        return CountMoments.total(parts)

    def _drawn(self, spans: int = 2) -> DrawnMatches:
        return DrawnMatches(self._pattern, self._parts, self._paths.gradient, spans)

    def _simulated(self) -> tuple[Growth, Floats] | None:
        """As `DrawnMatches.growth`, unless a simulation would hold too few matches."""
        pattern, (probability, _, gradient) = self._pattern, self._paths
        if probability < _FREQUENT or pattern.anchored:
            return None
        simulation = Simulation(pattern, self._chain, self._layout, self._mode)
        if (growth := simulation.growth()) is None:
            return None
        if not self._whole:
            return growth, gradient * simulation.response(gradient, growth)
        if self._mode.counting == "non-overlapping":
            # Letters that a counted match has taken cannot start another, however likely it is.
            return growth, gradient * (1 - growth.rate * (pattern.shortest - 1))
        return growth, gradient

    def _path_lattices(self) -> list[Lattice]:
        text, branches, mismatches = (
            self._pattern.text,
            self._pattern.branches,
            self._pattern.mismatches,
        )
        nodes = (mismatches + 1) * sum(branch.longest for branch in branches)
        if nodes * self._chain.states > MAX_CELLS:
            raise LimitError(
                f"{text}: its letters, times one more than its mismatches, times the model's "
                f"states come to more than {MAX_CELLS:,} (MAX_CELLS); lower the order"
            )
        return [Lattice.of_paths(branch, self._chain.size, mismatches) for branch in branches]
