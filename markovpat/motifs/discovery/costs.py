"""The background of a search: its Markov model, and what each letter costs under it."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from markovpat.markov.counting import count_words
from markovpat.markov.model import MarkovModel, parameter_count
from markovpat.motifs.discovery import _costs

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from markovpat.markov.word_counts import WordCounts
    from markovpat.sequences.collection import Sequences

# A higher order would learn the words of a short motif, and hide it.
MAX_ORDER = 3
CHOSEN_CONTEXTS = 64
_STEP = 1 << 22


def fit_background(sequences: Sequences, order: int | None) -> MarkovModel:
    """Fit the forward strand, by default at the order of least Bayesian information criterion."""
    if order is not None:
        return MarkovModel.fit(sequences, order, pseudocount=1, threads=1)
    size, longest = len(sequences.alphabet), int(sequences.stretches.lengths.max())
    highest = min(MAX_ORDER, int(math.log(CHOSEN_CONTEXTS + 0.5, max(size, 2))), longest - 1)
    counts = count_words(sequences, highest + 1, threads=1)
    order = min(range(highest + 1), key=lambda order: _criterion(counts, order))
    return MarkovModel.from_counts(counts.shorter(order + 1), pseudocount=1)


def _criterion(counts: WordCounts, order: int) -> float:
    """Half the criterion. Every order is judged on the same letters, the last of each word."""
    size = len(counts.alphabet)
    table = counts.forward.reshape(-1, size**order, size).sum(axis=0)
    laws = np.maximum(table, 1) / np.maximum(table.sum(axis=1, keepdims=True), 1)
    penalty = parameter_count(counts.alphabet, order) * math.log(counts.windows) / 2
    return penalty - float((table * np.log(laws)).sum())


def cost_sums(
    sequences: Sequences, background: MarkovModel, tilted: bool, padding: int
) -> NDArray[np.uint32]:
    """Running sums of the letters' costs. With ``tilted`` they follow the local composition."""
    laws = _laws_of_every_order(background.smoothed)
    sums = np.zeros(len(sequences.codes) + padding, dtype=np.uint32)
    # Cutting long records keeps each call short, at the price of one context in millions.
    for first in range(0, len(sequences.codes), _STEP):
        stop = min(first + _STEP, len(sequences.codes))
        inner = sequences.starts[slice(*sequences.starts.searchsorted([first + 1, stop]))]
        starts = np.concatenate([[first], inner, [stop]])
        _costs.sum_costs(sequences.codes, starts, laws, background.order, tilted, sums)
    return sums


def _laws_of_every_order(model: MarkovModel) -> NDArray[np.float64]:
    """The law of a letter after each context of 0, 1, ... letters, for the start of a stretch."""
    size = len(model.alphabet)
    words = model.chain.frequencies + 1e-300
    shorter = [words.reshape(-1, size**order, size).sum(axis=0) for order in range(model.order)]
    return np.vstack([rows / rows.sum(1, keepdims=True) for rows in shorter] + [model.transitions])
