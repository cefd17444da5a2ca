"""Deterministic automata that find where a pattern's matches end."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from markovpat.arrays import Flags, Integers
from markovpat.errors import LimitError, UsageError
from markovpat.significance.exact import _refinement

MAX_STATES = 50_000
"""The most states that an automaton may have, alone or combined with a model's contexts."""


def check_states(states: int) -> None:
    """Refuse an automaton, or its product with a model, that is too large to work on."""
    if states > MAX_STATES:
        raise LimitError(
            f"the pattern and the model need more than {MAX_STATES:,} states, the limit for this "
            "method; use method 'auto', a shorter gap or a lower order"
        )


@dataclass(frozen=True, eq=False)
class Automaton:
    """A deterministic automaton that starts each stretch of letters in state 0.

    Attributes
    ----------
    successors : ndarray of int32, shape (states, letters)
        The state that each letter leads to.
    accepting : ndarray of bool, shape (states,)
        Whether a match ends on entering the state.
    closing : ndarray of bool, shape (states,), optional
        Whether a stretch that ends in the state has one more match, as anchored patterns do.
    span : int
        The letters in the longest match.
    restarts : bool
        Whether it starts afresh after each match.
    """

    successors: Integers
    accepting: Flags
    closing: Flags = field(default_factory=lambda: np.zeros(1, dtype=np.bool_))
    span: int = field(kw_only=True)
    restarts: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        successors = np.ascontiguousarray(self.successors, dtype=np.int32)
        accepting = np.ascontiguousarray(self.accepting, dtype=np.bool_)
        if successors.ndim != 2 or not successors.size or accepting.shape != successors.shape[:1]:
            raise UsageError("an automaton needs a row of successors and a flag for each state")
        if successors.min() < 0 or successors.max() >= len(successors):
            raise UsageError("an automaton's successors must be its own states")
        object.__setattr__(self, "successors", successors)
        object.__setattr__(self, "accepting", accepting)
        object.__setattr__(self, "closing", ~accepting & np.asarray(self.closing, dtype=np.bool_))

    @property
    def states(self) -> int:
        """The number of states."""
        return len(self.accepting)

    @classmethod
    def from_words(cls, words: Iterable[ArrayLike], size: int) -> Automaton:
        """The Aho-Corasick automaton of some words, given as codes below ``size``."""
        codes = [np.asarray(word).tolist() for word in words]
        children, accepting = _trie(codes)
        successors = [[0] * size for _ in children]
        # Each state waits with its longest proper suffix in the trie, whose row is already whole.
        waiting = deque([(0, 0)])
        while waiting:
            state, suffix = waiting.popleft()
            accepting[state] |= accepting[suffix]
            row = successors[suffix].copy()
            for letter, child in children[state].items():
                waiting.append((child, row[letter]))
                row[letter] = child
            successors[state] = row
        span = max(map(len, codes), default=0)
        return cls(np.array(successors, dtype=np.int32), np.array(accepting), span=span)

    def non_overlapping(self) -> Automaton:
        """The automaton that goes back to state 0 after each match, which suits no anchor."""
        successors = self.successors.copy()
        successors[self.accepting] = successors[0]
        return replace(self, successors=successors, restarts=True)

    def minimised(self) -> Automaton:
        """The smallest automaton with the same matches, by Moore's refinement."""
        reachable = self.depths() >= 0
        successors = (np.cumsum(reachable, dtype=np.int32) - 1)[self.successors[reachable]]
        accepting, closing = self.accepting[reachable], self.closing[reachable]
        classes = _classes(successors, accepting + 2 * closing)
        members = np.unique(classes, return_index=True)[1]
        return replace(
            self,
            successors=classes[successors[members]],
            accepting=accepting[members],
            closing=closing[members],
        )

    def depths(self) -> Integers:
        """The fewest letters that lead to each state, or -1 if none do."""
        depths = np.full(self.states, -1)
        frontier, depth = np.zeros(1, dtype=np.int32), 0
        while frontier.size:
            depths[frontier] = depth
            frontier = np.unique(self.successors[frontier])
            frontier, depth = frontier[depths[frontier] < 0], depth + 1
        return depths


def _classes(successors: Integers, kinds: Integers) -> Integers:
    """Number the states so that those that no letters tell apart agree. The start's is 0."""
    classes, count = kinds.astype(np.int32), 0
    while True:
        refined, slots = (
            np.empty_like(classes),
            np.full(2 << len(classes).bit_length(), -1, np.int32),
        )
        earlier, count = count, _refinement.refine(successors, classes, refined, slots)
        classes = refined
        if count == earlier:
            return classes


def _trie(words: Iterable[list[int]]) -> tuple[list[dict[int, int]], list[bool]]:
    """Each prefix's children by letter, and whether it is a whole word."""
    children: list[dict[int, int]] = [{}]
    whole = [False]
    for word in words:
        state = 0
        for letter in word:
            state = children[state].setdefault(letter, len(children))
            if state == len(children):
                children.append({})
                whole.append(False)
        whole[state] = True
        check_states(len(children))
    return children, whole
