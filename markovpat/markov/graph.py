"""The graph of a chain's states, whose edges are letters, and its connected parts.

A state is ``phase * contexts + context``: the last ``order`` letters, and the phase of the next.
"""

from __future__ import annotations

import numpy as np

from markovpat.arrays import Floats, Integers
from markovpat.markov._chain import label_components


def successor_table(size: int, order: int, period: int) -> Integers:
    """The state that each letter leads to from each state."""
    contexts = size**order
    following = np.roll(np.arange(period * contexts, dtype=np.int32).reshape(period, -1), -1, 0)
    # Contexts that differ only in their first letter have the same successors.
    return np.repeat(following, size, axis=0).reshape(-1, size)


def row_sums(table: Floats) -> Floats:
    """Sum over the last axis, which ``sum`` does several times slower when that axis is short."""
    return np.einsum("...a->...", table)


def components(weights: Floats, successors: Integers) -> Integers:
    """Label the states alike where they reach each other by edges of positive weight."""
    labels = np.full(len(weights), -1, np.int32)
    label_components(weights, successors, labels, np.zeros((5, len(weights)), np.int32))
    return labels


def closed_classes(transitions: Floats, successors: Integers) -> Integers:
    """Label the classes that are never left 0, 1, ..., and the states outside them -1."""
    if transitions.all():
        return np.zeros(len(transitions), np.int32)
    labels = components(transitions, successors)
    if not labels.any():
        return labels
    exits = np.flatnonzero((labels[successors] != labels[:, None]) & (transitions > 0))
    closed = np.ones(labels.max() + 1, bool)
    closed[labels[exits // transitions.shape[1]]] = False
    return np.where(closed, np.cumsum(closed) - 1, -1).astype(np.int32)[labels]
