"""A pattern's score by each of the methods that work on its automaton."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from markovpat.arrays import Floats
from markovpat.errors import check_integer
from markovpat.markov.chain import Chain
from markovpat.sequences.stretches import Stretches
from markovpat.significance.exact._inversion import Inversion
from markovpat.significance.exact.automaton import Automaton
from markovpat.significance.exact.clumps import ClumpLaw, CompoundPoissonLaw
from markovpat.significance.exact.laws import CountLaw, MatchLaw
from markovpat.significance.exact.moments import count_law
from markovpat.significance.exact.presence import RecordKinds

# An impossible count draws the tilt on for ever, to where rounding can pass for a saddle. So the
# search pauses this far past the tilt of a Poisson count, to ask whether the count is possible.
_STRONG_TILT = 15


class Tail(NamedTuple):
    """A score, and how it depends on the model.

    Attributes
    ----------
    score : float
        -log10 of the upper tail if the count is at least ``expected``, else log10 of the lower.
        It is infinite if the count is impossible, and the gradient is then 0.
    expected : float
    gradient : ndarray of shape (chain.states, chain.size)
        The derivative of the score with respect to log π.
    """

    score: float
    expected: float
    gradient: Floats


def exact_score(
    automaton: Automaton,
    chain: Chain,
    stretches: Stretches | RecordKinds,
    observed: int,
    *,
    phase: int | None = None,
) -> Tail:
    """Score a count by its exact tail probability.

    Parameters
    ----------
    automaton : Automaton
        The pattern. For non-overlapping counts, pass ``automaton.non_overlapping()``.
    chain : Chain
        The model. Each stretch starts in its stationary law, in phase 0 if it is periodic.
    stretches : Stretches or RecordKinds
        Where matches are counted. With ``RecordKinds``, the count is of records that hold a match.
    observed : int
    phase : int, optional
        Count only the matches whose last letter is in this phase of a periodic chain.

    Raises
    ------
    LimitError
        If the automaton and the chain together have more than ``MAX_STATES`` states.
    """
    return law_score(count_law(automaton, chain, stretches, phase), observed)


def large_deviation_score(
    automaton: Automaton,
    chain: Chain,
    stretches: Stretches | RecordKinds,
    observed: int,
    *,
    phase: int | None = None,
) -> Tail:
    """Score a count by Chernoff's bound, min G(t) / t^observed, which never overstates it.

    The parameters are those of `exact_score`.
    """
    return law_score(count_law(automaton, chain, stretches, phase), observed, exact=False)


def compound_poisson_score(
    automaton: Automaton,
    chain: Chain,
    stretches: Stretches | RecordKinds,
    observed: int,
    *,
    phase: int | None = None,
) -> Tail:
    """Score a count as a Poisson number of independent clumps of overlapping matches.

    The parameters are those of `exact_score`. Records do not clump, nor do the matches of a pattern
    that is anchored or that matches everywhere, so those counts are taken as Poisson.
    """
    law = count_law(automaton, chain, stretches, phase)
    if isinstance(law, MatchLaw) and (clumps := ClumpLaw(law)).is_proper:
        return law_score(clumps, observed)
    return law_score(CompoundPoissonLaw(law.expected, law.log_expected_gradient()), observed)


def law_score(law: CountLaw, observed: int, exact: bool = True) -> Tail:
    """Score a count by inverting its generating function, or else by Chernoff's bound."""
    observed = check_integer("observed", observed)
    inversion, reach = Inversion(), law.reach
    surprise = abs(math.log(observed) - math.log(law.expected)) if observed and law.expected else 0
    law.reach = min(surprise + _STRONG_TILT, reach)
    # The search for the saddle may try tilts that overflow, and backs away from them.
    with np.errstate(all="ignore"):
        inversion.run(law, observed, exact)
        if abs(inversion.saddle) == law.reach:
            if not law.allows(observed):
                nothing = np.zeros(0, dtype=complex)
                score = math.copysign(math.inf, observed - law.expected)
                return Tail(score, law.expected, law.gradient(nothing, nothing))
            law.reach = reach
            inversion.run(law, observed, exact)
    return Tail(inversion.score, law.expected, law.score_gradient(inversion))
