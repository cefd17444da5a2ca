"""Small inputs for motif discovery, and a plain statement of its model."""

import math
from collections import Counter
from itertools import product

import numpy as np

import markovpat as mp
from markovpat.motifs.discovery.settings import check_settings
from markovpat.motifs.discovery.space import build_space
from markovpat.motifs.similarity import best_alignment

LIPOCALIN_STARTS = {"A": [16, 24, 15, 13, 26], "B": [103, 108, 99, 104, 108]}


def settings_of(sequences, **options):
    defaults = dict.fromkeys(["width", "strands", "prior", "order"])
    defaults |= {"sites": "zoops", "palindromes": "auto", "algorithm": "gibbs", "seed": 0}
    defaults |= {"word_starts": True, "mask_repeats": True, "tilted": True, "restarts": 48}
    return check_settings(sequences, **defaults | options)


def space_of(sequences, background, strands):
    return build_space(sequences, sequences, background, strands)


def random_records(count, length, seed=0, letters="ACGT"):
    random = np.random.default_rng(seed)
    return ["".join(row) for row in random.choice(list(letters), (count, length))]


def reverse_complement(word):
    return word[::-1].translate(str.maketrans("ACGT", "TGCA"))


def planted(records, word, every=1, seed=0, flip=False):
    """Write a word over some records. Returns them, and the start in each of those."""
    random, records, starts = np.random.default_rng([seed, len(word)]), list(records), {}
    for index in range(0, len(records), every):
        start = starts[index] = int(random.integers(len(records[index]) - len(word) + 1))
        site = reverse_complement(word) if flip and random.integers(2) else word
        records[index] = records[index][:start] + site + records[index][start + len(word) :]
    return records, starts


def holds(motif, word):
    """Whether a motif's consensus holds a word, on either strand."""
    return word in motif.consensus or reverse_complement(word) in motif.consensus


def are_alike(first, second):
    return best_alignment(first, second).similarity > 0.8


def crp_hits(motif, examples):
    """The number of sequences with a site within 3 bases of one that the headers give."""
    lines = (examples / "crp.fa").read_text().splitlines()
    known = {line[1:].split()[0]: line.split()[1:] for line in lines if line.startswith(">")}
    return len(
        {
            site.sequence
            for site in motif.sites
            if any(abs(site.start + 1 - int(start)) <= 3 for start in known[site.sequence])
        }
    )


def finds_lipocalin_motif(motif, name):
    """Whether a motif lies the same way over half or more of each protein's known site."""
    if len(motif.sites) != 5:
        return False
    offsets = set((motif.sites["start"] - LIPOCALIN_STARTS[name]).tolist())
    return len(offsets) == 1 and 8 - motif.width <= offsets.pop() <= 8


def log_column(letters, weights, alphas):
    """The log probability of a column's letters under a Dirichlet mixture, by Pólya's urn."""
    total = 0
    for weight, alpha in zip(weights, alphas, strict=True):
        seen = Counter()
        for letter in letters:
            weight *= (seen[letter] + alpha[letter]) / (seen.total() + sum(alpha))
            seen[letter] += 1
        total += weight
    return math.log(total)


def log_marginal(words, width, prior, tied):
    """The log probability of aligned words."""
    columns = [[word[column] for word in words] for column in range(width)]
    if not tied:
        return sum(log_column(column, prior.weights, prior.alphas) for column in columns)
    total = 0
    for left in range(width // 2):
        pooled = columns[left] + [3 - letter for letter in columns[-1 - left]]
        total += log_column(pooled, prior.weights, prior.alphas)
    if width % 2:
        kinds = [letter in (1, 2) for letter in columns[width // 2]]
        alphas = [(a + t, c + g) for a, c, g, t in prior.alphas]
        total += log_column(kinds, prior.weights, alphas) - len(words) * math.log(2)
    return total


def log_background(record, start, width, background):
    """The log probability of a window, given the letters before it."""
    before = record[:start].split("N")[-1][-background.order :] if background.order else ""
    word = record[start : start + width]
    return math.log(background.probability(before + word) / background.probability(before))


def log_ratios(records, width, prior, background, *, strands, required, tied):
    """Every state, a (start, reverse) or None for each record, with its log likelihood ratio."""
    encode = background.alphabet.encode
    flips = [False, True] if strands == "both" and not tied else [False]
    options = [
        [
            (start, flip)
            for start in range(len(record) - width + 1)
            for flip in flips
            if "N" not in record[start : start + width]
        ]
        + [None] * (not required)
        for record in records
    ]
    ratios = {}
    for state in product(*options):
        words, total = [], 0
        for record, site in zip(records, state, strict=True):
            if site is not None:
                word = encode(record[site[0] : site[0] + width]).astype(int)
                words.append(3 - word[::-1] if site[1] else word)
                total -= log_background(record, site[0], width, background)
                total -= math.log(len(flips) * (len(record.replace("N", "")) - width + 1))
        if not required:
            total -= math.log((len(records) + 1) * math.comb(len(records), len(words)))
        ratios[state] = total + log_marginal(words, width, prior, tied)
    return ratios


def skewed_background():
    rows = [[4, 2, 1, 3], [2, 3, 1, 4], [3, 3, 2, 2], [1, 2, 3, 4]]
    return mp.MarkovModel(np.array(rows) / 10)
