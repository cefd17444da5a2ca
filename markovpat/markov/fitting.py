"""From counts of transitions to a chain with one stationary law.

Maximum likelihood alone fails on short or repetitive data: a record may end in a context that has
no continuation, or in a repeat that is seldom or never left, and that would absorb the stationary
law. Such ends are joined to the records' starts, as if the molecule were circular. The counts then
flow in and out of those contexts equally, so the stationary law stays at the observed frequencies.
"""

from __future__ import annotations

import numpy as np

from markovpat.arrays import Flags, Floats, Integers
from markovpat.markov.chain import Chain
from markovpat.markov.graph import components, row_sums, successor_table
from markovpat.markov.word_counts import reverse_complements

# A context has absorbed the law if it gains this factor and this share over its observed frequency.
# With fewer visits than these, that is the ordinary noise of a small sample.
_SWELLING, _SWOLLEN_SHARE, _SWOLLEN_VISITS = 1.5, 0.01, 50


def fit_chain(counts: Floats, order: int, period: int = 1, *, symmetric: bool = False) -> Chain:
    """The chain that best explains ``counts[state, letter]``, which need some count in each phase.

    With ``symmetric``, the counts are of one strand and of its reverse complement together.
    """
    if not counts.all():
        counts = _connect(counts, order, period)
    chain = _normalise(counts, order, period)
    if (swollen := _swollen(chain.stationary, row_sums(counts))).any():
        chain = _normalise(_join_ends(counts, chain.successors, order, swollen), order, period)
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


def _connect(counts: Floats, order: int, period: int) -> Floats:
    """Add the few transitions after which every context that was seen leads to every other."""
    successors = successor_table(counts.shape[1], order, period)
    labels, leaving = components(counts, successors), row_sums(counts)
    if not labels.any():
        return counts
    outside = labels != np.bincount(labels, leaving).argmax()
    if not (leaving[outside].any() or counts[outside[successors]].any()):
        return counts
    counts = _join_ends(counts, successors, order, outside)
    # What is still apart is a closed loop, such as a record of one repeat. One tour joins them.
    seen = np.flatnonzero(row_sums(counts))
    stops = seen[np.unique(components(counts, successors)[seen], return_index=True)[1]]
    if len(stops) > 1:
        _add_paths(counts, successors, order, stops, np.roll(stops, 1), np.ones(len(stops)))
    return counts


def _swollen(stationary: Floats, visits: Floats) -> Flags:
    """The contexts that hold far more of the stationary law than of the data."""
    shares = visits / visits.sum()
    excessive = stationary > np.maximum(_SWELLING * shares, shares + _SWOLLEN_SHARE)
    return excessive & (visits >= _SWOLLEN_VISITS)


def _join_ends(counts: Floats, successors: Integers, order: int, chosen: Flags) -> Floats:
    """Balance the chosen states, by joining each record that ends or starts in one to another."""
    arrivals = np.bincount(successors.ravel(), counts.ravel(), len(counts))
    surplus = np.round(arrivals - row_sums(counts), 3)  # Pseudocounts leave rounding error.
    counts = counts.copy()
    _add_paths(counts, successors, order, *_pair_ends(surplus, chosen))
    return counts


def _pair_ends(surplus: Floats, chosen: Flags) -> tuple[Integers, Integers, Floats]:
    """States where records end, states where they start, and how many to send between the two.

    All ends and starts in the chosen states are used, and the others only as their partners.
    """
    states, totals, needed = [], [], 0.0
    for excess in (surplus, -surplus):
        found = np.flatnonzero(excess > 0)
        found = found[np.lexsort((-excess[found], ~chosen[found]))]
        states.append(found)
        totals.append(np.cumsum(excess[found]))
        needed = max(needed, excess[found[chosen[found]]].sum())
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
