"""The lattice of a pattern: an acyclic automaton that tells whether a match ends at one place.

It reads backwards from that place. Unlike the automaton that finds every match, it need not
remember where other matches may have begun, so a gap of twenty letters costs twenty nodes.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from markovpat.arrays import Flags, Floats, Integers
from markovpat.markov.chain import Chain
from markovpat.significance.patterns import _lattice
from markovpat.significance.patterns.pattern import Branch, Pattern
from markovpat.significance.patterns.recogniser import Recogniser

MAX_CELLS = 2**23
"""The most nodes times model states in a pattern's lattices: each holds a probability."""

MAX_PAIRED_NODES = 2_000
"""The most nodes in a lattice that can give the variance as well as the mean."""

_MAX_PAIRS = 2**19
_MATCHED = -1


@dataclass(frozen=True, eq=False)
class Lattice:
    """Nodes in order of depth, from the root to a last node that every match reaches.

    Attributes
    ----------
    children : ndarray of int32, shape (nodes, letters)
        Where each letter leads, or -1 if no match is then possible.
    skips : ndarray of int32
        A node that may be reached without a letter, or -1. Only `of_paths` makes any.
    depths : ndarray of int
        The most letters that have been read at each node.
    matched : ndarray of bool
        Whether they hold a match. There is one such node at each depth from the shortest match's.
    """

    children: Integers
    skips: Integers
    depths: Integers
    matched: Flags

    @classmethod
    def build(cls, pattern: Pattern, limit: int) -> Lattice | None:
        """The lattice of a pattern that is not tied to a record's start, if it is in the limit."""
        backwards = map(Branch.backwards, pattern.branches)
        recogniser = Recogniser(backwards, len(pattern.alphabet), pattern.mismatches)
        onwards = [_MATCHED] * (max(recogniser.groups) + 1)
        subsets, layer_sizes, children = [recogniser.initial], [1], []
        layer = subsets.copy()
        while layer != [_MATCHED]:
            nodes: dict[int, int] = {}
            for subset in layer:
                for child in onwards if subset == _MATCHED else recogniser.successors(subset):
                    key = _MATCHED if child & recogniser.final else child
                    children.append(nodes.setdefault(key, len(subsets) + len(nodes)) if key else -1)
                if len(subsets) + len(nodes) > limit:
                    return None
            subsets += (layer := list(nodes))
            layer_sizes.append(len(layer))
        table = np.array(children + [-1] * len(onwards), np.int32).reshape(len(subsets), -1)
        depths = np.repeat(np.arange(len(layer_sizes)), layer_sizes)
        matched = np.array([subset == _MATCHED for subset in subsets])
        return cls(table.take(recogniser.groups, axis=1), _no_skips(len(table)), depths, matched)

    @classmethod
    def of_paths(cls, branch: Branch, size: int, mismatches: int) -> Lattice:
        """A lattice with a path for each way to match, and a node for each position and mismatch.

        It stays small whatever the gaps, but counts a match once for each way to place them.
        """
        elements = branch.elements[::-1]
        repeats = [element.most for element in elements]
        members = [[element.letters >> code & 1 for code in range(size)] for element in elements]
        optional = np.array([rank > 0 for _, rank in branch.backwards().positions()])
        rows, last = mismatches + 1, branch.longest * (mismatches + 1)
        depths, errors = np.divmod(np.arange(last), rows)
        missed = errors[:, None] + 1 - np.repeat(members, repeats, axis=0)[depths]
        children, skips = np.full((last + 1, size), -1, np.int32), _no_skips(last + 1)
        children[:-1] = np.where(missed < rows, (depths[:, None] + 1) * rows + missed, -1)
        element_ends = np.repeat(np.cumsum(repeats), repeats)
        skips[:-1] = np.where(optional[depths], element_ends[depths] * rows + errors, -1)
        nodes = np.arange(last + 1)
        return cls(children.clip(max=last), skips.clip(max=last), nodes // rows, nodes == last)

    @cached_property
    def lengths(self) -> Integers:
        """The depth of each matched node."""
        return self.depths[self.matched]

    def completions(self, chain: Chain, weights: Floats) -> Floats:
        """P(the chain is in a state, and the letters before lead from a node to a match).

        ``weights[matched node, state]`` multiply the chance that a match starts in that state.
        """
        completions = np.zeros((len(self.depths), chain.states))
        completions[self.matched] = weights * chain.stationary
        _lattice.add_completions(
            self.children, self.skips, chain.transitions, chain.successors, completions
        )
        return completions

    def arrivals(self, chain: Chain, ends: Floats) -> Floats:
        """P(the next letters, read backwards, lead to a node | the state before them).

        ``ends`` weighs the state that the chain is in after those letters.
        """
        arrivals = np.zeros((len(self.depths), chain.states))
        arrivals[0] = ends
        _lattice.add_arrivals(
            self.children, self.skips, chain.transitions, chain.successors, arrivals
        )
        return arrivals

    def paired(self, chain: Chain) -> Integers | None:
        """The children in the lattice of two matches, followed by this one's; None if too many.

        Its node i is where the later match is at node i and the earlier one at the root.
        """
        nodes, size = self.children.shape
        room = min(MAX_CELLS // chain.states, _MAX_PAIRS, nodes * (nodes + 1) + size)
        if nodes > min(MAX_PAIRED_NODES, room):
            return None
        numbers = np.full((nodes, nodes), -1, np.int32)
        members, children = np.empty((room, 2), np.int32), np.empty((room, size), np.int32)
        pairs = _lattice.pair_nodes(
            self.children, self.matched.view(np.uint8), numbers, members, children
        )
        if pairs < 0:
            return None
        children = np.concatenate([children[:pairs], -2 - self.children])
        return np.where(children < -1, pairs - 2 - children, children)


def _no_skips(nodes: int) -> Integers:
    return np.full(nodes, -1, np.int32)
