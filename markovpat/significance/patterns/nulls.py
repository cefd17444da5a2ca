"""Choosing each pattern's model, so that its row does not depend on the other patterns."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from markovpat.arrays import Integers
from markovpat.errors import DataError, UsageError
from markovpat.markov.counting import count_words
from markovpat.markov.model import MarkovModel
from markovpat.markov.word_counts import WordCounts
from markovpat.sequences.collection import Sequences
from markovpat.significance.null import (
    Counter,
    Null,
    check_self_fitted_order,
    choose_null,
    model_type,
)
from markovpat.significance.patterns.lattice import MAX_CELLS
from markovpat.significance.patterns.pattern import Pattern


def word_counter(sequences: Sequences, **options: Any) -> Counter:
    """Gives counts of any length, from as few passes over the sequences as will do."""
    known: dict[int, WordCounts] = {}

    def count(length: int) -> WordCounts:
        if max(known, default=0) < length:
            known[length] = count_words(sequences, length, **options)
        elif length not in known:
            known[length] = known[max(known)].shorter(length)
        return known[length]

    return count


class ModelChoice(NamedTuple):
    """The options of `choose_null`, and whether a sample may be too short for a model."""

    order: int | None
    model: MarkovModel | None
    training: Counter | None
    pseudocount: float
    per_record: bool

    def nulls(self, patterns: Sequence[Pattern], scored: Counter) -> list[tuple[Null, Integers]]:
        """Each model that is needed, with the indices of the patterns that it scores."""
        period = scored(1).period
        lengths = np.array([_default_reach(pattern, period) for pattern in patterns])
        if self.order is not None or self.model is not None:
            lengths[:] = 0
        nulls: dict[int, Null] = {}
        orders = np.zeros_like(lengths)
        for length in sorted(set(lengths.tolist()), reverse=True):
            if not nulls or min(nulls) > max(length - 2, 0):
                null = self._null(scored, length)
                nulls[null.model.order] = null
            orders[lengths == length] = min(nulls)
        for pattern, order in zip(patterns, orders.tolist(), strict=True):
            if nulls[order].self_fitted and not pattern.anchored:
                _check_order(order, pattern)
        return [(null, np.flatnonzero(orders == order)) for order, null in nulls.items()]

    def _null(self, scored: Counter, length: int) -> Null:
        order, model, training, pseudocount, per_record = self
        try:
            return choose_null(
                scored,
                length=length,
                order=order,
                model=model,
                training=training,
                pseudocount=pseudocount,
                span=sys.maxsize,  # Each pattern's own is checked afterwards.
            )
        except DataError:
            if not per_record or training is not None:
                raise
        # A record too short to fit a model is too short for a match: any model will say so.
        letters = scored(1)
        uniform = np.full(letters.forward.shape, 1 / len(letters))[..., None, :]
        return Null(model_type(letters.period)(uniform, letters.alphabet))


def _default_reach(pattern: Pattern, period: int) -> int:
    """The informative letters, or fewer if their order could not be held on both strands."""
    nodes = 2 * (pattern.mismatches + 1) * sum(branch.longest for branch in pattern.branches)
    highest = math.log(max(MAX_CELLS / (nodes * period), 1), len(pattern.alphabet))
    return min(pattern.informative_letters, int(highest) + 2)


def _check_order(order: int, pattern: Pattern) -> None:
    if not pattern.span:
        raise UsageError(f"{pattern.text} matches everywhere; give it letters outside its gaps")
    try:
        check_self_fitted_order(order, pattern.span)
    except UsageError as error:
        raise UsageError(f"{pattern.text}: {error}") from None
