"""The mean and variance of a pattern's count, in any counting mode."""

from __future__ import annotations

from markovpat.arrays import Floats
from markovpat.markov.chain import Chain
from markovpat.sequences.stretches import Stretches
from markovpat.significance.exact.automaton import Automaton
from markovpat.significance.exact.laws import CountLaw, MatchLaw
from markovpat.significance.exact.presence import PresenceLaw, RecordKinds
from markovpat.significance.exact.product import Product


def count_law(
    automaton: Automaton, chain: Chain, stretches: Stretches | RecordKinds, phase: int | None
) -> CountLaw:
    """The law of the number of matches in stretches, or of the number of records with a match."""
    product = Product(automaton, chain, phase)
    if isinstance(stretches, RecordKinds):
        return PresenceLaw(product, stretches)
    return MatchLaw(product, stretches)


def count_moments(
    automaton: Automaton,
    chain: Chain,
    stretches: Stretches | RecordKinds,
    *,
    phase: int | None = None,
) -> tuple[float, float, Floats]:
    """The moments of a count under a known chain, edge effects included.

    Parameters
    ----------
    automaton, chain, stretches, phase
        As for `markovpat.significance.exact.tails.exact_score`.

    Returns
    -------
    expected, variance : float
    gradient : ndarray of shape (chain.states, chain.size)
        The derivative of log ``expected`` with respect to log π.
    """
    law = count_law(automaton, chain, stretches, phase)
    return law.expected, law.variance, law.log_expected_gradient()
