"""The stationary law and the Poisson equation, on the states that a chain keeps returning to.

Both are found by iteration, which takes a few dozen steps on real genomes. A periodic or slowly
mixing chain falls behind the schedule early, and its linear system is solved instead.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from markovpat.arrays import Flags, Floats, Integers
from markovpat.errors import DataError
from markovpat.markov._chain import add_powers, advance_law
from markovpat.markov.graph import closed_classes, row_sums

_LAW_TOLERANCE = 1e-13
_POISSON_TOLERANCE = 1e-10
_MAX_STEPS = 1000
_WORK_PER_CALL = 2_000_000
_CACHED_ENTRIES = 2**18
_DENSE_STATES = 300
# Only states with a choice of successors fill a sparse factorisation in.
_EXACT_BRANCHES = 5000


class RecurrentStates:
    """The closed classes of a chain, renumbered. ``states`` holds their numbers in the chain."""

    def __init__(self, transitions: Floats, successors: Integers, period: int) -> None:
        classes = closed_classes(transitions, successors)
        self.states = np.flatnonzero(classes >= 0)
        self.phase_starts = np.searchsorted(
            self.states, np.arange(period + 1) * (len(classes) // period)
        ).tolist()
        if len(self.states) < len(classes):
            numbers = np.zeros(len(classes), np.int32)
            numbers[self.states] = np.arange(len(self.states))
            transitions, successors = transitions[self.states], numbers[successors[self.states]]
        self.transitions, self.successors = transitions, successors
        self.classes = classes[self.states]
        self.class_count = int(self.classes.max()) + 1

    def _phases(self) -> list[slice]:
        return list(map(slice, self.phase_starts, self.phase_starts[1:]))

    def stationary(self, guess: Floats) -> Floats:
        """The stationary law in which each closed class keeps its share of a positive guess."""
        law, phases = guess.copy(), self._phases()
        for phase in phases:
            law[phase] /= len(phases) * law[phase].sum()
        advance = partial(advance_law, self.transitions, self.successors, law, np.empty_like(law))
        if not _converges(advance, self.transitions.size, _LAW_TOLERANCE):
            pins = self._heaviest(law)
            inflow = np.zeros(len(law))
            np.add.at(inflow, self.successors[pins], self.transitions[pins])
            solved = np.maximum(self._solve(pins, inflow[:, None], transposed=True)[:, 0], 0)
            shares = np.bincount(self.classes, law) / np.bincount(self.classes, solved)
            law = solved * shares[self.classes]
        return law / law.sum()

    def poisson(self, stationary: Floats, columns: Floats) -> Floats:
        """The solution z of z - Πz = f - μf with μz = 0, for each column f."""
        if self.class_count > 1:
            raise DataError(
                f"the model has {self.class_count} sets of contexts that never lead to each "
                "other, so word frequencies have no single limit; give its transitions a small "
                "probability where they are 0"
            )
        phases = self._phases()
        period = len(phases)
        # The mean of each phase would circle for ever, so its sum is taken in closed form.
        means = [period * np.einsum("s,sc->c", stationary[at], columns[at]) for at in phases]
        term = np.concatenate([columns[at] - mean for at, mean in zip(phases, means, strict=True)])
        width = max(_CACHED_ENTRIES // len(term), 1)
        solution = np.hstack(
            [
                self._sum_powers(stationary, term[:, first : first + width])
                for first in range(0, term.shape[1], width)
            ]
        )
        for phase, at in enumerate(phases):
            for lag in range(period if period > 1 else 0):
                solution[at] += ((period - 1) / 2 - lag) / period * means[(phase + lag) % period]
        return solution

    def _sum_powers(self, stationary: Floats, centred: Floats) -> Floats:
        scales = np.abs(centred).max(axis=0) + np.finfo(float).tiny
        term, total = np.ascontiguousarray(centred / scales), np.zeros(centred.shape)
        advance = partial(
            add_powers, self.transitions, self.successors, term, np.empty_like(term), total
        )
        if not _converges(advance, self.transitions.size * term.shape[1], _POISSON_TOLERANCE):
            pins = self._heaviest(stationary)
            term[pins] = 0
            total += self._solve(pins, term, transposed=False)
            total -= stationary @ total
        return total * scales

    def _heaviest(self, law: Floats) -> Integers:
        """The likeliest state of each class: fixing its value conditions the system best."""
        ranked = np.argsort(-law, kind="stable").astype(np.int32)
        return ranked[np.unique(self.classes[ranked], return_index=True)[1]]

    def _solve(self, pins: Integers, columns: Floats, *, transposed: bool) -> Floats:
        """Solve with I - Π, made invertible by putting rows of the identity at the pins."""
        count = len(self.states)
        moves = np.where(self.successors == np.arange(count)[:, None], 0, self.transitions)
        moves[pins] = 0
        # Summing the exits avoids the cancellation in 1 - Π[i, i] for a state that is rarely left.
        diagonal = row_sums(moves)
        diagonal[pins] = 1
        sources, letters = np.nonzero(moves)
        places = [np.r_[:count, sources], np.r_[:count, self.successors[sources, letters]]]
        entries = np.r_[diagonal, -moves[sources, letters]]
        if transposed:
            places.reverse()
        if np.count_nonzero(np.bincount(sources) > 1) > _EXACT_BRANCHES:
            likely = np.r_[np.ones(count, bool), -entries[count:] > 0.6 * diagonal[sources]]
            return _solve_large(entries, places, columns, likely)
        if count > _DENSE_STATES:
            return _solve_sparse(entries, places, columns)
        matrix = np.zeros((count, count))
        np.add.at(matrix, tuple(places), entries)
        return np.linalg.solve(matrix, columns).astype(np.float64, copy=False)


def _converges(advance: Callable[[int], float], work: int, tolerance: float) -> bool:
    """Advance by pairs of steps until the error is small, or too slow in falling to get there."""
    pairs = min(max(_WORK_PER_CALL // work, 1), 4)
    for steps in range(2 * pairs, _MAX_STEPS, 2 * pairs):
        error = advance(pairs)
        if error <= tolerance:
            return True
        if steps >= 40 and error > tolerance ** ((steps - 40) / _MAX_STEPS):
            break
    return False


def _solve_sparse(entries: Floats, places: list[Integers], columns: Floats) -> Floats:
    from scipy.sparse import csc_array, linalg

    return linalg.splu(csc_array((entries, tuple(places)))).solve(columns)


def _solve_large(entries: Floats, places: list[Integers], columns: Floats, likely: Flags) -> Floats:
    """Solve by bounded Krylov iteration, where a factorisation would fill in.

    Long runs of near-certain moves are what slows mixing. The ``likely`` entries hold them, at most
    one for each state, so that part factorises without fill and serves as the preconditioner.
    """
    from scipy.sparse import csc_array, csr_array, linalg

    matrix = csr_array((entries, tuple(places)))
    runs = csc_array((entries[likely], tuple(place[likely] for place in places)))
    factors = linalg.splu(runs, relax=1, panel_size=1)
    preconditioner = linalg.LinearOperator(matrix.shape, factors.solve)
    solutions = np.empty_like(columns)
    for index, column in enumerate(columns.T):
        solutions[:, index], _ = linalg.gmres(
            matrix, column, M=preconditioner, rtol=1e-12, restart=30, maxiter=8
        )
        if np.linalg.norm(matrix @ solutions[:, index] - column) > 1e-8 * np.linalg.norm(column):
            raise DataError(
                "the model mixes too slowly for its long-run frequencies to be found; "
                "lower the order or raise the pseudocount"
            )
    return solutions
