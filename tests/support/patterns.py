"""Random patterns, and a matcher for them that shares nothing with the product's."""

from itertools import product
from typing import NamedTuple

import numpy as np

import markovpat as mp

_COMPLEMENTS = str.maketrans("ACGT", "TGCA")


class PlainPattern(NamedTuple):
    """Branches of (at start, [(letters, least, most), ...], at end)."""

    branches: list
    mismatches: int = 0

    @property
    def text(self):
        return "|".join(
            "<" * at_start
            + "".join(f"[{letters}]{{{least},{most}}}" for letters, least, most in elements)
            + ">" * at_end
            for at_start, elements, at_end in self.branches
        )

    def on_both_strands(self):
        mirrored = [
            (at_end, [(e[0].translate(_COMPLEMENTS), *e[1:]) for e in elements[::-1]], at_start)
            for at_start, elements, at_end in self.branches
        ]
        return self._replace(branches=self.branches + mirrored)

    def shapes(self):
        for at_start, elements, at_end in self.branches:
            for repeats in product(*(range(least, most + 1) for _, least, most in elements)):
                pairs = zip(elements, repeats, strict=True)
                yield at_start, [e[0] for e, times in pairs for _ in range(times)], at_end

    def spans(self, record, letters, circular=False):
        """The shortest match at each end, as (start, end), in order."""
        latest = {}
        for at_start, classes, at_end in self.shapes():
            for end in range(1, len(record) + 1):
                start = end - len(classes)
                if (start < 0 and not circular) or (at_start and start):
                    continue
                if at_end and record[end:] and (record[end:] in letters or record[end + 1 :]):
                    continue
                word = [record[place % len(record)] for place in range(start, end)]
                errors = sum(a not in b for a, b in zip(word, classes, strict=True))
                if errors <= self.mismatches and set(word) <= set(letters):
                    latest[end] = max(start, latest.get(end, start))
        return [(latest[end], end) for end in sorted(latest)]

    def sites(self, record, letters, counting="overlapping", circular=False, phase=None):
        if counting == "non-overlapping":
            longest = max(len(classes) for _, classes, _ in self.shapes())
            onwards = (record * longest)[: longest - 1] if circular else ""
            spans = []
            for start, end in self.spans(record + onwards, letters):
                if start >= (spans[-1][1] if spans else 0):
                    spans.append((start, end))
            spans = [span for span in spans if span[0] < len(record)]
        else:
            spans = self.spans(record, letters, circular)
            spans = [
                (start % len(record), start % len(record) + end - start) for start, end in spans
            ]
        if phase is not None:
            spans = [span for span in spans if span[0] % 3 == phase]
        return spans[:1] if counting == "presence" else spans

    def count(self, records, letters, **mode):
        return sum(len(self.sites(record, letters, **mode)) for record in records)


def random_pattern(random, letters, *, size=4, gaps=True, anchors=False, mismatches=0):
    """A pattern with more informative letters than mismatches."""

    def element():
        members = "".join(random.sample(letters, random.randint(1, len(letters))))
        least = random.randint(0, 2)
        return (members, least, least + random.randint(0, 2)) if gaps else (members, 1, 1)

    def branch():
        elements = [(random.choice(letters), 1, 1) for _ in range(mismatches + 1)]
        elements += [element() for _ in range(random.randint(0, size - 1) if gaps else size - 1)]
        random.shuffle(elements)
        return anchors and random.random() < 0.4, elements, anchors and random.random() < 0.4

    return PlainPattern([branch() for _ in range(random.randint(1, 2))], mismatches)


def random_records(random, letters, count, longest):
    return ["".join(random.choices(letters, k=random.randint(0, longest))) for _ in range(count)]


def random_model(seed, letters, order, period=1):
    """A model with uneven transitions, none of them tiny."""
    rows = np.random.default_rng(seed).random((period, len(letters) ** order, len(letters))) + 0.3
    rows /= rows.sum(axis=-1, keepdims=True)
    return mp.CodonModel(rows, letters) if period == 3 else mp.MarkovModel(rows[0], letters)


def circle_weight(record, model):
    """The product of a circle's transitions, each from the letters before it."""
    codes, weight = model.alphabet.encode(record).tolist(), 1.0
    rows = model.transitions.reshape(model.period, *[len(model.alphabet)] * (model.order + 1))
    for place in range(len(codes)):
        word = [codes[at % len(codes)] for at in range(place - model.order, place + 1)]
        weight *= rows[place % model.period, *word]
    return weight


def enumerated_law(plain, model, lengths, **mode):
    """P(count = k) in independent records, from the probability of every possible record."""
    letters, law = model.alphabet.letters, np.ones(1)
    start = {"phase": 0} if model.period == 3 else {}
    for length in lengths:
        records = ["".join(record) for record in product(letters, repeat=length)]
        counts = [plain.count([record], letters, **mode) for record in records]
        weights = [model.probability(record, **start) for record in records]
        if mode.get("circular"):
            weights = np.array([circle_weight(record, model) for record in records])
            weights /= weights.sum()
        law = np.convolve(law, np.bincount(counts, weights))
    return law


def mean_and_variance(law):
    counts = np.arange(len(law))
    return counts @ law, counts**2 @ law - (counts @ law) ** 2
