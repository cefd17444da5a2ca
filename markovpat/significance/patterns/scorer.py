"""Scoring one pattern's count under any chain, by the cheapest route that suits the method."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from markovpat.errors import LimitError
from markovpat.markov.chain import Chain
from markovpat.significance.exact.automaton import Automaton
from markovpat.significance.exact.clumps import CompoundPoissonLaw
from markovpat.significance.exact.moments import count_law, count_moments
from markovpat.significance.exact.tails import (
    Tail,
    compound_poisson_score,
    exact_score,
    large_deviation_score,
    law_score,
)
from markovpat.significance.patterns import tolerance
from markovpat.significance.patterns.counting import Mode
from markovpat.significance.patterns.lattice import MAX_PAIRED_NODES, Lattice
from markovpat.significance.patterns.layout import Layout
from markovpat.significance.patterns.moments import CountMoments, Occurrences
from markovpat.significance.patterns.pattern import Pattern
from markovpat.significance.patterns.recogniser import compile_automaton
from markovpat.significance.tails import binomial_scores, gaussian_scores, matched_scores

if TYPE_CHECKING:
    from markovpat.significance.patterns.sampling import Sampler

Result = TypeVar("Result")

# The longest match must have this share of the shortest one's windows, for one length to do.
_ALIKE_WINDOWS = 0.95

_ON_AUTOMATA = {
    "compound-poisson": compound_poisson_score,
    "large-deviations": large_deviation_score,
    "exact": exact_score,
}


class Assessment(NamedTuple):
    """A count's moments, its score by some method, and the best score, if `auto` needs it."""

    moments: CountMoments
    tail: Tail
    best: float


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
        matched, best = self._from_moments(moments, observed, "auto"), None
        try:
            if not self._two_moments_suffice(chain, moments, observed, matched.score):
                best = tail if method == "exact" else self.tail(chain, observed, "exact")
        except LimitError:
            best = self._by_drawn_clumps(chain, moments, observed, matched.score)
        if method == "auto":
            tail = best or matched
        tail = tail or self._from_moments(moments, observed, method)
        return Assessment(moments, tail, best.score if best else math.nan)

    def moments(self, chain: Chain) -> CountMoments:
        """The count's mean and variance, and the gradient of the mean's logarithm."""
        lattice = self._small_lattice
        if lattice is not None and (paired := lattice.paired(chain)) is not None:
            occurrences = Occurrences(lattice, chain, self.mode.phase)
            if self.mode.counting == "overlapping":
                return occurrences.moments(self.layout, paired)
            if (moments := occurrences.separate_moments(self.layout, paired)) is not None:
                return moments
        with suppress(LimitError):
            return CountMoments(*self._on_automaton(count_moments, chain))
        if len({branch[1:] for branch in self.pattern.branches}) > 1:
            return self._moments_by_anchor(chain)
        return self._sampler(chain).moments()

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
            # Matches that exclude each other narrow the law in step with its mean.
            exclusion = min(variance / expected - 1, 0) / 2 if expected and variance else 0
            clumps = np.array([[exclusion], [0], [0], [1.0]])
            score, slope = gaussian_scores([observed], [expected], [variance], clumps)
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

    def _by_drawn_clumps(
        self, chain: Chain, moments: CountMoments, observed: int, matched: float
    ) -> Tail | None:
        """The matched law's score, corrected for clumps whose sizes are not geometric."""
        if self.mode.counting != "overlapping" or self.pattern.anchored or observed > self.trials:
            return None
        try:
            shares = self._sampler(chain).clump_shares()
        except LimitError:
            return None
        law = CompoundPoissonLaw(moments.expected, moments.gradient, shares)
        # Setting it against the matched law of its own variance cancels most of the sample's error.
        geometric = matched_scores([observed], [law.expected], [law.variance]).score[0]
        if not (math.isfinite(law.variance) and geometric):
            return None
        score, expected, gradient = law_score(law, observed)
        return Tail(score * matched / geometric, expected, gradient * matched / geometric)

    def _two_moments_suffice(
        self, chain: Chain, moments: CountMoments, observed: int, score: float
    ) -> bool:
        if moments.expected == 0 or observed > self.trials or self.pattern.anchored:
            return moments.expected == 0
        if self.mode.counting == "non-overlapping" and tolerance.is_at_mean(moments, observed):
            return False
        return tolerance.bound_vouches(self.pattern, moments, self.trials, observed, score) or (
            tolerance.suits_saddlepoint(moments, observed)
            and tolerance.saddlepoint_vouches(self._on_automaton(count_law, chain), observed, score)
        )

    @cached_property
    def _small_lattice(self) -> Lattice | None:
        """The lattice, if it can give the variance, for which it takes matches to fit anywhere."""
        pattern, (counting, _, phase) = self.pattern, self.mode
        if pattern.anchored or self.layout.has_listed_circles(len(pattern.alphabet)):
            return None
        if counting == "overlapping":
            span = pattern.longest
        elif (
            counting == "non-overlapping" and phase is None and pattern.shortest == pattern.longest
        ):
            span = 2 * pattern.longest
        else:
            return None
        windows = self.layout.stretches.windows
        if windows(span) < _ALIKE_WINDOWS * windows(pattern.shortest):
            return None
        return Lattice.build(pattern, MAX_PAIRED_NODES)

    def _on_automaton(self, function: Callable[..., Result], chain: Chain, *count: int) -> Result:
        places = self.layout.records if self.mode.counting == "presence" else self.layout.stretches
        phase = self.mode.phase
        last_phase = None if phase is None else (phase + self.pattern.longest - 1) % 3
        try:
            automaton = _automaton(self.pattern, self.mode.counting == "non-overlapping")
            if isinstance(automaton, str):
                raise LimitError(automaton)
            return function(automaton, chain, places, *count, phase=last_phase)
        except LimitError as error:
            raise LimitError(f"{self.pattern.text}: {error}") from None

    def _moments_by_anchor(self, chain: Chain) -> CountMoments:
        """Add up the branches of each kind of anchor, as if two kinds never matched together."""
        branches = self.pattern.branches
        parts = (
            self.pattern.with_branches(branch for branch in branches if branch[1:] == anchors)
            for anchors in sorted({branch[1:] for branch in branches})
        )
        return CountMoments.total(
            PatternScorer(part, self.layout, self.mode).moments(chain) for part in parts
        )

    def _sampler(self, chain: Chain) -> Sampler:
        from markovpat.significance.patterns.sampling import Sampler

        return Sampler(self.pattern, chain, self.layout, self.mode)


@lru_cache(maxsize=32)
def _automaton(pattern: Pattern, restarts: bool) -> Automaton | str:
    """The pattern's automaton, or why it has none: finding that out takes as long."""
    try:
        return compile_automaton(pattern, restarts).minimised()
    except LimitError as error:
        return str(error)
