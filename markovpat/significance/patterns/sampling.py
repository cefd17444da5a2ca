"""Moments by seeded sampling, for the counts that no automaton or lattice is small enough to give.

A frequent pattern is counted in simulated sequences. A rare one would hardly show there, so the
letters before a match are drawn given that match, which tells how its matches clump. Either way
the error of the sampling is added to the variance, so that p-values allow for it.
"""

from __future__ import annotations

from markovpat.markov.chain import Chain
from markovpat.significance.patterns.counting import Mode
from markovpat.significance.patterns.drawn_matches import drawn_growth
from markovpat.significance.patterns.lattice import split_into_lattices, too_many_states
from markovpat.significance.patterns.layout import Layout
from markovpat.significance.patterns.moments import CountMoments, Occurrences
from markovpat.significance.patterns.pattern import Branch, Element, Pattern
from markovpat.significance.patterns.simulated_counts import Simulation

# From this probability on, the smallest simulation holds thousands of matches.
_FREQUENT = 3e-4
_FORGOTTEN_GAP = 8


def sampled_moments(pattern: Pattern, chain: Chain, layout: Layout, mode: Mode) -> CountMoments:
    """The moments of the count of a pattern that is not tied to the end of a record."""
    lattices = [] if pattern.anchored else split_into_lattices(pattern, chain)
    # Without lattices, one length of each branch still shows which transitions it depends on.
    guides = lattices or split_into_lattices(_one_length(pattern), chain)
    if not guides:
        raise too_many_states(pattern)
    parts = {part: Occurrences(lattice, chain, mode.phase) for part, lattice in guides}
    means = (each.mean(layout) for each in parts.values())
    total, _, gradient = CountMoments.total(CountMoments(mean, 0, slope) for mean, slope in means)
    if not total and (lattices or not layout.stretches.windows(pattern.shortest)):
        return CountMoments(0.0, 0.0, gradient)
    is_mean_exact = mode.counting == "overlapping" and len(lattices) == 1
    if lattices and sum(each.probability for each in parts.values()) < _FREQUENT:
        growth = drawn_growth(pattern, parts, mode)
    else:
        simulation = Simulation(pattern, chain, layout, mode)
        growth = simulation.growth()
        if len(lattices) != 1 and not pattern.anchored:
            gradient = gradient * simulation.response(gradient, growth)
        elif mode.counting == "non-overlapping":
            # Letters that a counted match has taken cannot start another, however likely it is.
            gradient = gradient * (1 - growth.rate * (pattern.shortest - 1))
    expected, variance, error, response = growth.totals(layout, mode, pattern.shortest)
    if is_mean_exact:
        return CountMoments(total, variance, gradient)
    return CountMoments(expected, variance + error, response * gradient)


def _one_length(pattern: Pattern) -> Pattern:
    """The pattern with no anchor, the fewest repeats, and no gap short enough to be remembered."""

    def fixed(letters: int, least: int, most: int) -> Element:
        repeats = min(most, max(least, _FORGOTTEN_GAP)) if letters == pattern.any_letter else least
        return Element(letters, repeats, repeats)

    return pattern.with_branches(
        Branch(tuple(fixed(*element) for element in branch.elements)) for branch in pattern.branches
    )
