"""Scoring one pattern's count under any chain, by the cheapest route that suits the method."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar

from markovpat.errors import LimitError
from markovpat.markov.chain import Chain
from markovpat.significance.exact.automaton import Automaton
from markovpat.significance.exact.moments import count_moments
from markovpat.significance.exact.tails import (
    Tail,
    compound_poisson_score,
    exact_score,
    large_deviation_score,
)
from markovpat.significance.patterns.counting import Mode
from markovpat.significance.patterns.lattice import MAX_PAIRED_NODES, Lattice, split_into_lattices
from markovpat.significance.patterns.layout import Layout
from markovpat.significance.patterns.moments import CountMoments, Occurrences
from markovpat.significance.patterns.pattern import Pattern
from markovpat.significance.patterns.recogniser import compile_automaton
from markovpat.significance.tails import binomial_scores, gaussian_scores, matched_scores

Result = TypeVar("Result")

_ON_AUTOMATA = {
    "compound-poisson": compound_poisson_score,
    "large-deviations": large_deviation_score,
    "exact": exact_score,
}


class Assessment(NamedTuple):
    """A count's moments, its score by some method, and the exact score if `auto` needs it."""

    moments: CountMoments
    tail: Tail
    exact: float


class PatternScorer:
    """A pattern's count in sequences of some layout. It can be scored under many chains.

    Parameters
    ----------
    pattern : Pattern
        As it is matched on the forward strand; see `Pattern.on_strands`.
    layout : Layout
    mode : Mode
    """

    def __init__(self, pattern: Pattern, layout: Layout, mode: Mode = Mode()) -> None:  # noqa: B008
        self.pattern, self.layout, self.mode = pattern, layout.open_to(pattern), mode

    def tail(self, chain: Chain, observed: int, method: str) -> Tail:
        """The score, the expected count, and the score's gradient with respect to log π."""
        if method in _ON_AUTOMATA:
            return self._on_automaton(_ON_AUTOMATA[method], chain, observed)
        if method == "auto":
            return self.assess(chain, observed, method).tail
        return self._from_moments(self.moments(chain), observed, method)

    def assess(self, chain: Chain, observed: int, method: str) -> Assessment:
        """The score, with what the adjusted columns need, which no method changes."""
        # A method that is going to refuse should do so before any moments are sampled.
        tail = self.tail(chain, observed, method) if method in _ON_AUTOMATA else None
        moments = self.moments(chain)
        matched, exact = self._from_moments(moments, observed, "auto"), None
        if not self._two_moments_suffice(moments, observed, matched.score):
            with suppress(LimitError):
                exact = tail if method == "exact" else self.tail(chain, observed, "exact")
        if method == "auto":
            tail = exact or matched
        tail = tail or self._from_moments(moments, observed, method)
        return Assessment(moments, tail, exact.score if exact else math.nan)

    def moments(self, chain: Chain) -> CountMoments:
        """The count's mean and variance, and the gradient of the mean's logarithm."""
        lattice = self._small_lattice
        if lattice is not None and (paired := lattice.paired(chain)) is not None:
            return Occurrences(lattice, chain, self.mode.phase).moments(self.layout, paired)
        with suppress(LimitError):
            return CountMoments(*self._on_automaton(count_moments, chain))
        if self.pattern.anchored:
            return self._moments_by_anchor(chain)
        from markovpat.significance.patterns.sampling import sampled_moments

        return sampled_moments(self.pattern, chain, self.layout, self.mode)

    @cached_property
    def trials(self) -> int:
        """The most that the count could be."""
        pattern, mode = self.pattern, self.mode
        if mode.counting == "presence" or all(branch.at_end for branch in pattern.branches):
            return self.layout.records_with_room(pattern.shortest)
        if mode.phase is None:
            return self.layout.stretches.windows(pattern.shortest)
        return int(self.layout.windows(pattern.shortest, 3)[-1, mode.phase])

    def _from_moments(self, moments: CountMoments, observed: int, method: str) -> Tail:
        expected, variance, gradient = moments
        if method == "gaussian":
            score, slope = gaussian_scores([observed], [expected], [variance])
        elif method == "binomial":
            score, slope = binomial_scores([observed], [expected], [self.trials])
        elif self.trials / 2 < expected < self.trials and observed <= self.trials:
            # When most trials succeed, it is the failures that are rare events.
            failures = self.trials - expected
            score, slope = matched_scores([self.trials - observed], [failures], [variance])
            score, slope = -score, slope * expected / failures
        else:
            score, slope = matched_scores([observed], [expected], [variance])
        return Tail(float(score[0]), expected, -slope[0] * gradient)

    def _two_moments_suffice(self, moments: CountMoments, observed: int, score: float) -> bool:
        """Whether the matched law is safely within 0.05 + 1% of the exact score.

        It is right to second order in the count's relative surplus. The third-order term is about
        expected × overlap × surplus³ nats, where overlap is how many matches one match brings along
        or excludes; each letter of variable gap can make a clump one match larger.
        """
        pattern, expected = self.pattern, moments.expected
        if expected == 0 or observed > self.trials or pattern.anchored:
            return expected == 0
        overlap = (
            abs(moments.variance / expected - 1) / 2 + pattern.longest * expected / self.trials
        )
        clump = 1 + pattern.longest - pattern.shortest
        surplus = min(abs(observed / expected - 1) + expected**-0.5, 1.0)
        # Far above its mean, a count is reached through long clumps, however rare they are.
        far_above = observed > 2 and (observed - expected) * clump > expected
        error = expected * overlap * clump * surplus**3 / math.log(10)
        return not far_above and overlap < 0.05 and error < 0.02 + 0.004 * abs(score)

    @cached_property
    def _small_lattice(self) -> Lattice | None:
        if self.mode.counting != "overlapping" or self.pattern.anchored:
            return None
        return Lattice.build(self.pattern, MAX_PAIRED_NODES)

    def _on_automaton(self, function: Callable[..., Result], chain: Chain, *count: int) -> Result:
        places = self.layout.records if self.mode.counting == "presence" else self.layout.stretches
        phase = self.mode.phase
        last_phase = None if phase is None else (phase + self.pattern.longest - 1) % 3
        automaton = _automaton(self.pattern, self.mode.counting == "non-overlapping")
        try:
            if isinstance(automaton, Automaton):
                return function(automaton, chain, places, *count, phase=last_phase)
        except LimitError as error:
            automaton = str(error)
        raise LimitError(f"{self.pattern.text}: {automaton}")

    def _moments_by_anchor(self, chain: Chain) -> CountMoments:
        """Add up the branches of each kind of anchor, as if two kinds never matched together."""
        pattern, branches = self.pattern, self.pattern.branches
        kinds = sorted({branch[1:] for branch in branches})
        if len(kinds) > 1:
            parts = [pattern.with_branches(b for b in branches if b[1:] == kind) for kind in kinds]
            return CountMoments.total(
                PatternScorer(part, self.layout, self.mode).moments(chain) for part in parts
            )
        if not branches[0].at_start:
            (_, lattice), *others = split_into_lattices(pattern, chain)
            if not others:
                return Occurrences(lattice, chain, self.mode.phase).closing_moments(self.layout)
        raise LimitError(
            f"{pattern.text} has too many states for an anchored pattern; narrow its gaps, allow "
            "fewer mismatches or lower the order"
        )


@lru_cache(maxsize=32)
def _automaton(pattern: Pattern, restarts: bool) -> Automaton | str:
    """The pattern's automaton, or why it has none: finding that out takes as long."""
    try:
        automaton = compile_automaton(pattern)
    except LimitError as error:
        return str(error)
    return (automaton.non_overlapping() if restarts else automaton).minimised()
