"""The lattice of a pattern: an acyclic automaton that tells whether a match ends at one place.

It reads backwards from that place. Unlike the automaton that finds every match, it need not
remember where other matches may have begun, so a gap of twenty letters costs twenty nodes.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from markovpat.arrays import Floats
from markovpat.errors import LimitError
from markovpat.markov.chain import Chain
from markovpat.significance.patterns import _lattice
from markovpat.significance.patterns.pattern import Branch, Pattern
from markovpat.significance.patterns.recogniser import Recogniser

MAX_NODES = 400_000
"""The most nodes in the lattices of one pattern."""

MAX_CELLS = 2**23
"""The most nodes times model states in them, each of which holds a probability."""

MAX_PAIRED_NODES = 2_000
"""The most nodes in a lattice that can give the variance as well as the mean."""

_MAX_PAIRS = 2**19
_MATCHED = -1

Nodes = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Lattice:
    """Nodes in order of depth, from the root to a last node that every match reaches.

    Attributes
    ----------
    children : ndarray of int32, shape (nodes, letters)
        Where each letter leads, or -1 if no match is then possible.
    depths : ndarray of int
        How many letters have been read at each node.
    matched : ndarray of bool
        Whether they hold a match. There is one such node at each depth from the shortest match's.
    """

    children: Nodes
    depths: NDArray[np.intp]
    matched: NDArray[np.bool_]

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
        return cls(table.take(recogniser.groups, axis=1), depths, matched)

    @cached_property
    def lengths(self) -> NDArray[np.intp]:
        """The depth of each matched node."""
        return self.depths[self.matched]

    def completions(self, chain: Chain, weights: Floats | None = None) -> Floats:
        """P(the chain is in a state, and the letters before lead from a node to a match).

        ``weights[matched node, state]`` stand in for the law of the state that a match starts in.
        """
        completions = np.zeros((len(self.depths), chain.states))
        if weights is None:
            completions[-1] = chain.stationary
        else:
            completions[self.matched] = weights
        _lattice.add_completions(self.children, chain.transitions, chain.successors, completions)
        return completions

    def arrivals(self, chain: Chain, ends: Floats) -> Floats:
        """P(the next letters, read backwards, lead to a node | the state before them).

        ``ends`` weighs the state that the chain is in after those letters.
        """
        arrivals = np.zeros((len(self.depths), chain.states))
        arrivals[0] = ends
        _lattice.add_arrivals(self.children, chain.transitions, chain.successors, arrivals)
        return arrivals

    def paired(self, chain: Chain) -> Nodes | None:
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


def split_into_lattices(pattern: Pattern, chain: Chain) -> list[tuple[Pattern, Lattice]]:
    """Cut a pattern into parts that each fit a lattice: one, for most; none, past the limits."""
    parts: list[tuple[Pattern, Lattice]] = []
    waiting, room = [pattern], min(MAX_NODES, MAX_CELLS // chain.states)
    limit = MAX_NODES // 8
    while waiting:
        part = waiting.pop()
        if (lattice := Lattice.build(part, min(limit, room))) is not None:
            parts.append((part, lattice))
            room -= len(lattice.depths)
        elif room > part.longest and (halves := _halves(part)):
            waiting += halves
            # Failing takes as long as building, so the parts get less room than the whole.
            limit = min(limit, max(MAX_PAIRED_NODES, 8 * part.longest * (part.mismatches + 1)))
        else:
            return []
    return parts


def too_many_states(pattern: Pattern) -> LimitError:
    """The error for a pattern that no method can score."""
    return LimitError(
        f"{pattern.text} needs more than {MAX_NODES:,} nodes, or {MAX_CELLS:,} nodes times model "
        "states; lower the order, narrow its gaps or allow fewer mismatches"
    )


def _halves(pattern: Pattern) -> list[Pattern]:
    """Two patterns with the same words between them, or none for a single fixed-length branch."""
    branches = pattern.branches
    if middle := len(branches) // 2:
        return [pattern.with_branches(branches[:middle]), pattern.with_branches(branches[middle:])]
    elements = list(branches[0].elements)
    widths = {at: most - least for at, (_, least, most) in enumerate(elements) if most > least}
    if not widths:
        return []
    # The first gap is read last, when no other depends on where it ended, so it costs the least.
    widest = max(list(widths)[1:] or widths, key=widths.__getitem__)
    gap = elements[widest]
    halves, middle = [], (gap.least + gap.most) // 2
    for elements[widest] in gap._replace(most=middle), gap._replace(least=middle + 1):
        halves.append(pattern.with_branches([branches[0]._replace(elements=tuple(elements))]))
    return halves
