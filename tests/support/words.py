"""Random models, and scorers of words that need no sequences."""

import numpy as np

import markovpat as mp
from markovpat.sequences.alphabet import as_alphabet
from markovpat.sequences.stretches import Stretches
from markovpat.significance.exact.presence import RecordKinds
from markovpat.significance.families import Scope, Words
from markovpat.significance.null import Null


def random_model(random, order, alphabet="dna", concentration=8):
    size = len(as_alphabet(alphabet))
    return mp.MarkovModel(random.dirichlet(np.full(size, concentration), size**order), alphabet)


def word_family(model, length, lengths, strands="forward", counting="overlapping", phase=None):
    """The words of one length in unbroken records, under a model trained on a million letters."""
    records = None
    if counting == "presence":
        records = RecordKinds.from_stretches(lengths, np.arange(len(lengths)))
    scope = Scope(
        model.alphabet, Stretches.from_lengths(lengths), strands, counting, phase, records
    )
    return Words(Null(model, 1e6), length, scope)


def awkward_words(random, length, count):
    """Indices of DNA words, many of which overlap themselves or their reverse complements."""
    words = []
    for _ in range(count):
        period = random.choice([1, 2, 3, 4, 6, length, length, length])
        letters = np.resize(random.integers(0, 4, period), length)
        if random.random() < 0.3:
            half = random.integers(1, length // 2 + 1)
            letters[-half:] = 3 - letters[-2 * half : -half][::-1]
        words.append(int("".join(map(str, letters)), 4))
    return np.array(words)


def within_tolerance(score, exact):
    """The promise of ``auto``. Sizes are compared, as the sign flips where a count is its mean."""
    return np.abs(np.abs(score) - np.abs(exact)) <= 0.05 + 0.01 * np.abs(exact)
