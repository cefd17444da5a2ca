"""The one form of a Markov model that every statistic works on."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from markovpat.arrays import Floats
from markovpat.markov._chain import step_backward, step_forward
from markovpat.markov.graph import row_sums, successor_table
from markovpat.markov.recurrence import RecurrentStates

# Up to here the whole of Z costs little more than one column, and makes later calls a product.
_SMALL_STATES = 64


class Chain:
    """A Markov chain on letters, homogeneous or periodic, as a first-order chain on states.

    A state is ``phase * contexts + context``, where the context is the last ``order`` letters and
    the phase is that of the next letter. Π is the matrix of moves between states, μ its stationary
    law, and Z = Σ_{t>=0} (Π^t - μ).

    Parameters
    ----------
    transitions : array of shape (period * size**order, size)
        The law of the next letter in each state. It is trusted, not checked.
    order, period : int
    guess : array of shape (states,), optional
        Weights close to the stationary law, positive wherever it is. They only save time.

    Attributes
    ----------
    size, contexts, states : int
        How many letters, contexts and states there are.
    successors : ndarray of int32, shape (states, size)
        The state that each letter leads to.
    stationary : ndarray of shape (states,)
        μ, which sums to 1 over all phases.
    """

    def __init__(
        self, transitions: ArrayLike, order: int, period: int = 1, guess: Floats | None = None
    ) -> None:
        self.transitions = np.ascontiguousarray(transitions, np.float64).view()
        self.states, self.size = self.transitions.shape
        self.order, self.period, self.contexts = order, period, self.size**order
        if self.states != period * self.contexts:
            raise ValueError(f"expected {period * self.contexts} states, got {self.states}")
        self.successors = successor_table(self.size, order, period)
        self._recurrent = RecurrentStates(self.transitions, self.successors, period)
        visited = self._recurrent.states
        self.stationary = np.zeros(self.states)
        self.stationary[visited] = self._recurrent.stationary(
            np.ones(len(visited)) if guess is None else guess[visited]
        )
        for array in (self.transitions, self.successors, self.stationary):
            array.flags.writeable = False

    @cached_property
    def frequencies(self) -> Floats:
        """μπ: the long-run share of each transition, by state and letter."""
        return self.stationary[:, None] * self.transitions

    @cached_property
    def fundamental(self) -> Floats:
        """The whole matrix Z, which has ``states**2`` entries."""
        return self._solve_poisson(np.eye(self.states))

    def forward(self, rows: ArrayLike) -> Floats:
        """x Π, for an array whose last axis runs over the states."""
        rows = np.ascontiguousarray(rows, np.float64)
        result = np.empty_like(rows)
        shape = (rows.size // rows.shape[-1], self.states)
        step_forward(self.transitions, self.successors, rows.reshape(shape), result.reshape(shape))
        return result

    def backward(self, columns: ArrayLike) -> Floats:
        """Π x, for an array whose first axis runs over the states."""
        matrix = self._as_columns(columns)
        result = np.empty_like(matrix)
        step_backward(self.transitions, self.successors, matrix, result)
        return result.reshape(np.shape(columns))

    def poisson(self, columns: ArrayLike) -> Floats:
        """Z f, for an array whose first axis runs over the states.

        The sum is taken in Cesàro's sense if the chain is periodic. States that the chain does not
        return to (μ = 0) carry no weight in any statistic, and get 0.
        """
        matrix = self._as_columns(columns)
        small = self.states <= _SMALL_STATES
        result = self.fundamental @ matrix if small else self._solve_poisson(matrix)
        return result.reshape(np.shape(columns))

    def stationary_gradient(self, weights: ArrayLike) -> Floats:
        """The gradient of Σ weights·μ with respect to log π, for ``weights[..., state]``."""
        potential = self.poisson(np.transpose(weights)).T
        return self.frequencies * potential[..., self.successors]

    def influence(self, gradient: Floats) -> Floats:
        """How one more training transition moves an estimate, times the number of transitions.

        ``gradient[..., state, letter]`` is the derivative of the estimate with respect to log π,
        whose entries are taken as free: the constraint that rows sum to 1 is applied here.
        """
        return (gradient - row_sums(gradient)[..., None] * self.transitions) * self._rarity

    def estimation_variance(self, gradient: Floats) -> Floats:
        """v = Σ μπ influence²: the estimate's variance, times the number of transitions."""
        influence = self.influence(gradient)
        return np.einsum("...sa,...sa->...", self.frequencies * influence, influence)

    @cached_property
    def _rarity(self) -> Floats:
        """1 / μπ, and 0 for transitions that never happen."""
        happens = self.frequencies > np.finfo(float).tiny
        return np.divide(1, self.frequencies, out=np.zeros(happens.shape), where=happens)

    def _as_columns(self, columns: ArrayLike) -> Floats:
        columns = np.ascontiguousarray(columns, np.float64)
        return columns.reshape(self.states, columns.size // len(columns))

    def _solve_poisson(self, columns: Floats) -> Floats:
        visited = self._recurrent.states
        if len(visited) == self.states:
            return self._recurrent.poisson(self.stationary, columns)
        result = np.zeros_like(columns)
        result[visited] = self._recurrent.poisson(self.stationary[visited], columns[visited])
        return result
