"""The Markov model that sites are scored against."""

from __future__ import annotations

import math
import os
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from markovpat.arrays import Floats, quotient
from markovpat.errors import LimitError, UsageError, check_integer
from markovpat.markov.fitting import add_reverse_strand
from markovpat.markov.model import MarkovModel

if TYPE_CHECKING:
    from markovpat.files import PathLike
    from markovpat.markov.word_counts import WordCounts
    from markovpat.sequences.alphabet import Alphabet

# Without them, a short sequence that is mostly a site would make that site look ordinary.
PRIOR_LETTERS = 100
MAX_CONTEXTS = 4**6  # A p-value table has a row for each.


def letter_frequencies(background: MarkovModel) -> Floats:
    """The long-run frequency of each letter."""
    return background.chain.frequencies.sum(axis=0)


def uniform(alphabet: Alphabet) -> MarkovModel:
    """The background in which all letters are equally frequent."""
    return MarkovModel(np.full(len(alphabet), 1 / len(alphabet)), alphabet)


def steadied(counts: WordCounts) -> MarkovModel:
    """The model of some counts, drawn towards equal frequencies where they are few."""
    if not counts.windows:
        return uniform(counts.alphabet)
    return MarkovModel.from_counts(counts, pseudocount=max(1, PRIOR_LETTERS / len(counts)))


def symmetrised(background: MarkovModel) -> MarkovModel:
    """The model that gives each word the mean of its own and its reverse complement's frequency.

    Sites on both strands need such a model, since one p-value table serves both.
    """
    if background.strands == "both":
        return background
    if background.training is not None:
        training = replace(background.training, strands="both")
        return type(background).from_counts(training, background.pseudocount)
    weights = add_reverse_strand(background.chain.frequencies, background.order)
    transitions = quotient(weights, weights.sum(axis=1, keepdims=True), undefined=0.25)
    return MarkovModel(transitions, background.alphabet)


def check_background(background: object) -> MarkovModel:
    """Return a background, refusing one that log odds cannot be taken against."""
    if not isinstance(background, MarkovModel) or background.period != 1:
        raise UsageError(f"background must be a MarkovModel, got {type(background).__name__}")
    frequencies = letter_frequencies(background.smoothed)
    if frequencies.min() < 1e-30:
        letter = background.alphabet.letters[frequencies.argmin()]
        raise UsageError(f"the background never gives the letter {letter}; give it a frequency")
    return background


def given_background(
    background: MarkovModel | PathLike | None, order: int | None, alphabet: Alphabet
) -> MarkovModel | None:
    """The model that a ``background`` option names, or None if one of ``order`` is to be fitted."""
    if background is None:
        _check_order(0 if order is None else order, alphabet)
        return None
    if isinstance(background, str | os.PathLike):
        from markovpat.motifs.formats.background import read_background

        background = uniform(alphabet) if background == "uniform" else read_background(background)
    model = check_background(background)
    if order not in (None, model.order):
        raise UsageError(f"the background has order {model.order}, not {order}; leave order out")
    if not model.alphabet.shares_codes(alphabet):
        raise UsageError(f"the background is {model.alphabet}, but {alphabet} is needed")
    _check_order(model.order, alphabet)
    return model


def _check_order(order: int, alphabet: Alphabet) -> None:
    highest = int(math.log(MAX_CONTEXTS + 0.5, len(alphabet)))
    if check_integer("order", order) > highest:
        raise LimitError(
            f"a background has at most {MAX_CONTEXTS:,} contexts (MAX_CONTEXTS), which is "
            f"order {highest} on {len(alphabet)} letters; got order {order}"
        )
