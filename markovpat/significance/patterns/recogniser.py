"""Turning a pattern into deterministic automata, by subsets of its positions.

A subset is one integer. Each branch has a bit for "about to start" and one for each position, set
when the letters read so far can end there; the whole is repeated for each number of mismatches.
A step is then a shift, a mask, and a subtraction that carries bits over optional positions
(Navarro and Raffinot, Flexible Pattern Matching in Strings, 2002, chapter 4).
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from markovpat.significance.exact.automaton import Automaton, check_states
from markovpat.significance.patterns.pattern import Branch, Pattern


class Recogniser:
    """The nondeterministic automaton of some branches.

    Attributes
    ----------
    initial : int
        The subset before any letter of a record.
    restart : int
        The part of ``initial`` that is not anchored, which holds before every letter.
    final, closing : int
        The bits that mean a match, and those that do so only at the end of a record.
    groups : list of int
        For each letter, its place in what ``successors`` returns.
    """

    def __init__(self, branches: Iterable[Branch], size: int, mismatches: int) -> None:
        self.initial = self.restart = self.final = self.closing = 0
        self._optional = self._width = 0
        self._class_bits: dict[int, int] = {}
        for branch in branches:
            self._add(branch)
        copies = sum(1 << row * self._width for row in range(mismatches + 1))
        self.final *= copies
        self.closing *= copies
        self._optional *= copies
        self._before_runs = self._optional >> 1 & ~self._optional
        self._run_ends = self._optional & ~(self._optional >> 1)
        self._positions = sum(self._class_bits.values()) * copies
        self.initial = self._skip_optional(self.initial * copies)
        self.restart = self._skip_optional(self.restart * copies)
        masks = [
            copies * sum(bits for letters, bits in self._class_bits.items() if letters >> code & 1)
            for code in range(size)
        ]
        # Letters that no class tells apart, as most amino acids are, share one step.
        self._masks = list(dict.fromkeys(masks))
        self.groups = [self._masks.index(mask) for mask in masks]

    def successors(self, subset: int) -> list[int]:
        """The subset that each group of letters leads to, with no new match begun."""
        advanced = subset << 1
        mismatched = advanced << self._width & self._positions
        subsets = [advanced & mask | mismatched for mask in self._masks]
        return list(map(self._skip_optional, subsets)) if self._optional else subsets

    def _add(self, branch: Branch) -> None:
        bit = 1 << self._width
        self.initial |= bit
        self.restart |= 0 if branch.at_start else bit
        for letters, optional in branch.positions():
            bit <<= 1
            self._class_bits[letters] = self._class_bits.get(letters, 0) | bit
            self._optional |= bit if optional else 0
        if branch.at_end:
            self.closing |= bit
        else:
            self.final |= bit
        self._width = bit.bit_length()

    def _skip_optional(self, subset: int) -> int:
        stopped = subset | self._run_ends
        return subset | self._optional & ~(stopped - self._before_runs ^ stopped)


def compile_automaton(pattern: Pattern, restarts: bool = False) -> Automaton:
    """The automaton that accepts wherever a match ends, or a LimitError if it is too large.

    If it ``restarts``, it forgets after a match all that was under way.
    """
    recogniser = Recogniser(pattern.branches, len(pattern.alphabet), pattern.mismatches)
    subsets, states = [recogniser.initial], {recogniser.initial: 0}
    successors = []
    for subset in subsets:
        for successor in recogniser.successors(subset):
            if restarts and successor & recogniser.final:
                successor = recogniser.final
            successor |= recogniser.restart
            state = states.setdefault(successor, len(states))
            if state == len(subsets):
                subsets.append(successor)
            successors.append(state)
        check_states(len(subsets))
    table = np.array(successors, dtype=np.int32).reshape(len(subsets), -1)[:, recogniser.groups]
    accepting = np.array([subset & recogniser.final != 0 for subset in subsets])
    closing = np.array([subset & recogniser.closing != 0 for subset in subsets])
    return Automaton(table, accepting, closing, span=pattern.longest, restarts=restarts)
