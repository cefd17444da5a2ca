"""From counts of transitions to a chain with one stationary law.

Maximum likelihood alone fails on short or repetitive data: a record may end in a context that has
no continuation, or in a repeat that is never left, and that would absorb the whole stationary law.
Such ends are joined to the records' starts, as if the molecule were circular. The counts then flow
in and out of those contexts equally, so the stationary law stays at the observed frequencies.
"""

from __future__ import annotations

import numpy as np

from markovpat.arrays import Flags, Floats, Integers
from markovpat.markov.chain import Chain
from markovpat.markov.counting import reverse_complements
from markovpat.markov.graph import components, row_sums, successor_table


def fit_chain(counts: Floats, order: int, period: int = 1, *, symmetric: bool = False) -> Chain:
    """The chain that best explains ``counts[state, letter]``, which need some count in each phase.

    With ``symmetric``, the counts are of one strand and of its reverse complement together.
    """
    if not counts.all():
        counts = _join_ends(counts, order, period)
    chain = _normalise(counts, order, period)
    if not symmetric:
        return chain
    # The ends of records leave even symmetric counts a little off; this average is exact.
    return _normalise(add_reverse_strand(chain.frequencies, order), order, period)


def add_reverse_strand(counts: Floats, order: int) -> Floats:
    """Add to each transition of a nucleotide chain the count of its reverse complement."""
    mirrors = reverse_complements(np.arange(counts.size), order + 1)
    return counts + counts.ravel()[mirrors].reshape(counts.shape)


def _normalise(counts: Floats, order: int, period: int) -> Chain:
    return Chain(_next_letter_laws(counts, order, period), order, period, row_sums(counts))


def _next_letter_laws(counts: Floats, order: int, period: int) -> Floats:
    """Rows of frequencies. A context never seen takes the row of its longest suffix that was."""
    totals = row_sums(counts)[:, None]
    if totals.all():
        return counts / totals
    size = counts.shape[1]
    shorter = counts.reshape(period, size, -1).sum(axis=1).reshape(-1, size)
    laws = _next_letter_laws(shorter, order - 1, period).reshape(period, -1)
    laws = np.repeat(laws, size, axis=0).reshape(counts.shape)
    seen = np.flatnonzero(totals)
    laws[seen] = counts[seen] / totals[seen]
    return laws


def _join_ends(counts: Floats, order: int, period: int) -> Floats:
    """Add the few transitions after which every context that was seen leads to every other."""
    successors = successor_table(counts.shape[1], order, period)
    labels, leaving = components(counts, successors), row_sums(counts)
    if not labels.any():
        return counts
    surplus = np.bincount(successors.ravel(), counts.ravel(), len(counts)) - leaving
    outside = labels != np.bincount(labels, leaving).argmax()
    if not (leaving[outside].any() or surplus[outside].any()):
        return counts
    counts = counts.copy()
    _add_paths(counts, successors, order, *_pair_ends(surplus, outside))
    # What is still apart is a closed loop, such as a record of one repeat. One tour joins them.
    seen = np.flatnonzero(row_sums(counts))
    stops = seen[np.unique(components(counts, successors)[seen], return_index=True)[1]]
    if len(stops) > 1:
        _add_paths(counts, successors, order, stops, np.roll(stops, 1), np.ones(len(stops)))
    return counts


def _pair_ends(surplus: Floats, outside: Flags) -> tuple[Integers, Integers, Floats]:
    """States where records end, states where they start, and how many to send between the two.

    All ends and starts outside the main component are used, and those within it only as partners.
    """
    states, totals, needed = [], [], 0.0
    for excess in (surplus, -surplus):
        found = np.flatnonzero(excess > 0)
        found = found[np.lexsort((-excess[found], ~outside[found]))]
        states.append(found)
        totals.append(np.cumsum(excess[found]))
        needed = max(needed, excess[found[outside[found]]].sum())
    cuts = np.unique(np.minimum(np.concatenate(totals), needed))
    cuts = cuts[cuts > 0]
    ends, starts = (
        found[np.searchsorted(total[:-1], cuts)]
        for found, total in zip(states, totals, strict=True)
    )
    return ends, starts, np.diff(cuts, prepend=0)


def _add_paths(
    counts: Floats,
    successors: Integers,
    order: int,
    ends: Integers,
    starts: Integers,
    weights: Floats,
) -> None:
    """Walk from each end to its start by spelling out the start's context, adding the weight."""
    size = counts.shape[1]
    contexts = size**order
    period = len(counts) // contexts
    states = ends.copy()
    # In a periodic chain, the last letter is repeated until the walk would arrive in phase.
    padding = (starts // contexts - ends // contexts - order) % period
    for step in range(period - 1):
        late = np.flatnonzero(padding > step)
        letters = states[late] % size
        np.add.at(counts, (states[late], letters), weights[late])
        states[late] = successors[states[late], letters]
    for place in reversed(range(order)):
        letters = starts // size**place % size
        np.add.at(counts, (states, letters), weights)
        states = successors[states, letters].astype(np.intp)
