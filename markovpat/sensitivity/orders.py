"""How well each order fits, and how much data it leaves for each parameter."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from markovpat.arrays import Floats
from markovpat.errors import DataError
from markovpat.markov.counting import count_words
from markovpat.markov.graph import row_sums
from markovpat.markov.model import check_order, highest_order, parameter_count, transition_counts
from markovpat.markov.word_counts import WordCounts
from markovpat.sequences import sources
from markovpat.table import Table

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from markovpat.parallel import Progress
    from markovpat.sequences.sources import SequenceSource

# The default range ends where a model is so starved that no criterion could choose it.
_FEWEST_LETTERS_PER_PARAMETER = 4


def order_table(
    sequences: SequenceSource,
    max_order: int | None = None,
    *,
    codon: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> Table:
    """Compare the orders from 0 up, by likelihood and by the data left for each parameter.

    Every order is judged on the same letters, all of them: a letter too near the start of its
    record to have a full context is predicted from the context that it has.

    Parameters
    ----------
    sequences : paths, Sequences, or anything that Sequences takes
    max_order : int, optional
        By default, the highest that leaves 4 letters for each parameter.
    codon : bool
        Compare codon models.
    threads, progress, executor
        As in `count_words`.

    Returns
    -------
    Table
        ``order``, ``parameters``, ``letters_per_parameter``, ``log_likelihood`` (natural
        logarithm), ``aic`` and ``bic``. The lowest AIC or BIC marks the order that it chooses.
    """
    period, source = 3 if codon else 1, sources.start(sequences)
    count = partial(
        count_words, period=period, threads=threads, progress=progress, executor=executor
    )
    if max_order is not None:
        counts = count(source, check_order(max_order, source.alphabet, period) + 1)
    elif sources.can_reread(source):
        counts = count(source, _highest_useful(count(source, 1)) + 1)
    else:
        counts = count(source, highest_order(source.alphabet, period) + 1)
        counts = counts.shorter(_highest_useful(counts) + 1)
    orders, letters = range(counts.length), counts.stretches.letters
    if not letters:
        raise DataError("the sequences hold no letters of their alphabet")
    parameters = np.array([parameter_count(counts.alphabet, order, period) for order in orders])
    likelihoods = _log_likelihoods(counts)
    columns = {
        "order": np.array(orders),
        "parameters": parameters,
        "letters_per_parameter": letters / parameters,
        "log_likelihood": likelihoods,
        "aic": 2 * parameters - 2 * likelihoods,
        "bic": np.log(letters) * parameters - 2 * likelihoods,
    }
    return Table(columns, {"letters": letters, "codon": codon})


def _highest_useful(counts: WordCounts) -> int:
    most_parameters = counts.stretches.letters / _FEWEST_LETTERS_PER_PARAMETER
    return sum(
        parameter_count(counts.alphabet, order, counts.period) <= most_parameters
        for order in range(1, highest_order(counts.alphabet, counts.period) + 1)
    )


def _log_likelihoods(counts: WordCounts) -> Floats:
    """The log-likelihood of all the letters at each order below the counts' length."""
    full, opening = np.zeros(counts.length), np.zeros(counts.length)
    longer = None
    for order in reversed(range(counts.length)):
        counts = counts.shorter(order + 1)
        table = transition_counts(counts)
        seen = np.flatnonzero(table)
        logarithms = np.log(table.ravel()[seen] / row_sums(table)[seen // table.shape[1]])
        full[order] = np.sum(table.ravel()[seen] * logarithms)
        if longer is not None:
            # A word that does not end a longer one opens a stretch.
            preceded = longer.reshape(counts.period, table.shape[1], -1).sum(axis=1).ravel()
            opening[order + 1] = np.sum((table.ravel() - preceded)[seen] * logarithms)
        longer = table
    return full + np.cumsum(opening)
