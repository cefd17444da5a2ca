"""A scanner that is plainly right: it scores every window, and enumerates words for p-values."""

import math
from itertools import product

import numpy as np

import markovpat as mp

_COMPLEMENT = str.maketrans("ACGT", "TGCA")


def random_motif(random, width, alphabet="dna", name="m", sharpness=0.3):
    size = {"dna": 4, "rna": 4, "protein": 20}.get(alphabet, len(alphabet))
    return mp.Motif(random.dirichlet(np.full(size, sharpness), width), alphabet, name=name)


def word_motif(word, name=None):
    counts = [[17 if letter == base else 1 for base in "ACGT"] for letter in word]
    return mp.Motif.from_counts(counts, name=name or word)


def random_model(random, order, alphabet="ACGT"):
    size = len(alphabet)
    return mp.MarkovModel(random.dirichlet(np.full(size, 6.0), size**order), alphabet)


def random_text(random, length, letters="ACGT"):
    return "".join(random.choice(list(letters), length))


def reverse_complement(word):
    return word.translate(_COMPLEMENT)[::-1]


def grid_scores(motif, background, pseudocount=0.1):
    """For each position, the score of each letter in hundredths of a bit."""
    rows = []
    for probabilities in motif.probabilities:
        row = {}
        for letter, probability in zip(motif.alphabet.letters, probabilities, strict=True):
            frequency = background.probability(letter)
            count = probability * motif.site_count + pseudocount * frequency
            row[letter] = round(
                100 * math.log2(count / (motif.site_count + pseudocount) / frequency)
            )
        rows.append(row)
    return rows


def score(rows, word):
    return sum(row[letter] for row, letter in zip(rows, word, strict=True))


def all_words(motif):
    return list(map("".join, product(motif.alphabet.letters, repeat=motif.width)))


def enumerated_pvalues(motif, background):
    """The p-value of every word."""
    rows, words = grid_scores(motif, background), all_words(motif)
    scores = np.array([score(rows, word) for word in words])
    chances = np.array([background.probability(word) for word in words])
    return {word: chances[scores >= own].sum() for word, own in zip(words, scores, strict=True)}


def windows(motif, texts, background, both_strands):
    """(sequence, start, strand, score, match) of every window without an unknown letter."""
    rows = grid_scores(motif, background)
    for name, text in texts.items():
        for start in range(len(text) - motif.width + 1):
            word = text[start : start + motif.width]
            if set(word) <= set(motif.alphabet.letters):
                yield name, start, "+", score(rows, word) / 100, word
                if both_strands:
                    other = reverse_complement(word)
                    yield name, start, "-", score(rows, other) / 100, other


def sites(table):
    """The rows of a table of hits, as `windows` gives them."""
    columns = [table[name].tolist() for name in ("sequence", "start", "strand", "score", "match")]
    return list(zip(*columns, strict=True))
