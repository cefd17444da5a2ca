"""The Markov chain on pairs of an automaton's state and a model's state."""

from __future__ import annotations

import numpy as np

from markovpat.arrays import Complexes, Flags, Floats, Integers, share
from markovpat.errors import UsageError
from markovpat.markov.chain import Chain
from markovpat.significance.exact import _walk
from markovpat.significance.exact.automaton import MAX_STATES, Automaton, check_states


class Product:
    """The pairs of states that a stretch can reach, and the moves between them.

    A stretch starts with the automaton in state 0, after an unseen context drawn from the chain's
    stationary law, in phase 0 if the chain is periodic. With ``phase``, only matches whose last
    letter is in that phase count.

    Attributes
    ----------
    successors, probabilities : ndarray of shape (states, letters)
    accepting, closing : ndarray of int64
        The states of each kind.
    start : ndarray of shape (states,)
    automaton_states, depths : ndarray of shape (states,)
        Each state's automaton state, and the fewest letters that reach it.
    """

    def __init__(self, automaton: Automaton, chain: Chain, phase: int | None = None) -> None:
        if automaton.successors.shape[1] != chain.size:
            raise UsageError("the pattern and the model must have the same alphabet")
        self.automaton, self.chain = automaton, chain
        self._origins = np.flatnonzero(chain.stationary[: chain.contexts])
        pairs, self.successors = _explore(automaton, chain, self._origins)
        self.automaton_states, self._chain_states, self.depths = pairs.T
        self.states = len(pairs)
        self.probabilities = chain.transitions[self._chain_states]
        counted: bool | Flags = True
        if phase is not None:
            counted = (self._chain_states // chain.contexts - 1) % chain.period == phase
        self.accepting = np.flatnonzero(automaton.accepting[self.automaton_states] & counted)
        self.closing = np.flatnonzero(automaton.closing[self.automaton_states] & counted)
        self.start = np.zeros(self.states)
        self.start[: len(self._origins)] = chain.stationary[self._origins] * chain.period

    def advance(self, law: Complexes) -> Complexes:
        """A row vector one letter later."""
        result = np.empty_like(law)
        _walk.spread(self.successors, self.probabilities, law, result)
        return result

    def indicator(self, states: Integers) -> Floats:
        """The vector that is 1 on these states and 0 elsewhere."""
        return np.bincount(states, minlength=self.states).astype(float)

    def add_by_transition(self, by_log: Floats, by_probability: Floats) -> None:
        """Add a gradient by the chain's log π to one by the probabilities."""
        states, rows = np.unique(self._chain_states, return_index=True)
        by_probability[rows] += share(
            by_log.reshape(-1, self.chain.size)[states], self.probabilities[rows]
        )

    def chain_gradient(self, by_probability: Floats, by_start: Floats) -> Floats:
        """The gradient by the chain's log π, from those by the probabilities and by the start.

        Its rows sum to 0, so that it does not depend on how a formula treats rows of π that do not
        sum to 1.
        """
        chain = self.chain
        cells = self._chain_states[:, None].astype(np.intp) * chain.size + np.arange(chain.size)
        sums = np.bincount(cells.ravel(), by_probability.ravel(), chain.transitions.size)
        weights = np.zeros(chain.states)
        weights[self._origins] = by_start[: len(self._origins)] * chain.period
        gradient = sums.reshape(-1, chain.size) * chain.transitions
        gradient += chain.stationary_gradient(weights)
        return gradient - gradient.sum(axis=1, keepdims=True) * chain.transitions


def _explore(automaton: Automaton, chain: Chain, origins: Integers) -> tuple[Integers, Integers]:
    """Rows of (automaton state, chain state, depth), the origins first, and their successors."""
    check_states(len(origins))
    room = min(automaton.states * chain.states, MAX_STATES)
    pairs = np.zeros((room, 3), dtype=np.int32)
    pairs[: len(origins), 1] = origins
    successors = np.empty((room, chain.size), dtype=np.int32)
    slots = np.zeros(2 << room.bit_length(), dtype=np.int32)
    states = _walk.explore(
        automaton.successors,
        chain.successors,
        chain.transitions,
        len(origins),
        pairs,
        successors,
        slots,
    )
    check_states(states)
    return pairs[:states], successors[:states]
