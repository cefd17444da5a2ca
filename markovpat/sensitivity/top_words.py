"""The most over-represented words under a model, found without scoring all the others.

Scoring is pruned by a bound. For a count N of mean E < N, the Poisson upper tail is at least
Φ(-r), where r = √(2 (N ln(N/E) - N + E)) (Zubkov and Serov, 2013), and r <= (N - E) / √E.
Self-overlap only makes the tail heavier. That occurrences also exclude each other makes it lighter,
by about the share of the letters that they cover, so crowded words are always scored and the
others get a margin. Should a scored word still break the bound, every word is scored.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from markovpat.arrays import Floats, Integers
from markovpat.markov.chain import Chain
from markovpat.markov.model import MarkovModel
from markovpat.significance.families import Scope, Words
from markovpat.significance.family_scores import FamilyScorer
from markovpat.significance.null import Null
from markovpat.significance.scoring import Moments, rounded
from markovpat.significance.word_moments import WordMoments

_CROWDED = 0.005
_RELATIVE_MARGIN, _ABSOLUTE_MARGIN = 0.05, 0.3


class TopList(NamedTuple):
    """The rows that were scored, best first, and how many words the model cannot produce."""

    rows: Integers
    scores: Floats
    impossible: int


class SeenWords(NamedTuple):
    """The words that occur, in alphabetical order, and how they are scored."""

    words: Integers
    observed: Integers
    length: int
    scope: Scope
    method: str

    def expected(self, model: MarkovModel, rows: Integers) -> Floats:
        """The expected counts of some rows."""
        stretches, strands = self.scope.stretches, self.scope.strands
        moments = WordMoments(model.chain, self.length, stretches, strands=strands)
        return moments.expected(self.words[rows])

    def scores(self, model: MarkovModel, rows: Integers) -> Floats:
        """The scores of some rows, rounded so that words which the model treats alike tie."""
        scorer = FamilyScorer(Words(Null(model), self.length, self.scope), self.method)
        words = self.words[rows]
        if self.method == "binomial":  # It needs no variance, which is most of a new model's cost.
            moments = Moments(self.expected(model, rows), *np.zeros((2, len(rows))))
        else:
            moments = scorer.moments(words)
        return rounded(scorer.scores(words, self.observed[rows], moments)[0])

    def best(self, model: MarkovModel, top: int, pool: Integers, wanted: int = 0) -> TopList:
        """Score the first ``wanted`` rows of the pool, and all that could be among its ``top``."""
        expected = self.expected(model, pool)
        possible = expected > 0
        impossible = len(pool) - np.count_nonzero(possible)
        if impossible:
            wanted = int(np.count_nonzero(possible[:wanted]))
            pool, expected = pool[possible], expected[possible]
        roots, scores = self._roots(self.observed[pool], expected), np.empty(len(pool))
        roots[:wanted] = np.inf
        scored, needed = np.zeros(len(pool), bool), _kth_highest(roots, wanted + 2 * top)
        while len(new := np.flatnonzero((roots >= needed) & ~scored)):
            scores[new], scored[new] = self.scores(model, pool[new]), True
            holds = (_least_root(scores[new]) <= roots[new]).all()
            needed = float(_least_root(_kth_highest(scores[scored], top))) if holds else 0
        rows, scores = pool[scored], scores[scored]
        ranking = np.lexsort((rows, -scores))
        return TopList(rows[ranking], scores[ranking], int(impossible))

    def critical_means(self, score: float) -> Floats:
        """For each word, an expected count above which it cannot have this score."""
        root = _least_root(score)
        means = ((np.sqrt(root**2 + 4 * self.observed) - root) / 2) ** 2
        return np.where((self.observed > self._crowd) | (root == 0), np.inf, means)

    @property
    def _crowd(self) -> float:
        return _CROWDED * self.scope.windows(self.length) / self.length

    def _roots(self, observed: Integers, expected: Floats) -> Floats:
        counts = np.maximum(observed, expected)
        if self.method == "gaussian":
            roots = (counts - expected) / np.sqrt(expected)
        else:
            roots = np.sqrt(2 * np.abs(counts * np.log(counts / expected) - (counts - expected)))
        roots[observed > self._crowd] = np.inf
        return roots


class Contenders:
    """Finds the top words under models close to a reference model.

    No word's expected count can shrink by more than the worst of the model's parameters allow. At
    low orders that rules out nearly every word, without a look at it.

    Attributes
    ----------
    rows, scores : ndarray
        The reference model's list.
    """

    def __init__(self, seen: SeenWords, model: MarkovModel, top: int) -> None:
        self.seen, self.model, self.top = seen, model, top
        everything = np.arange(len(seen.words))
        found = seen.best(model, top, everything)
        self.rows, self.scores = found.rows[:top], found.scores[:top]
        self._floor = 0.7 * self.scores[-1] - 1
        with np.errstate(divide="ignore"):
            shrinkage = seen.critical_means(self._floor) / seen.expected(model, everything)
        shrinkage[self.rows] = np.inf
        # The list comes first, then the words that need the least shrinkage to reach the floor.
        others = np.delete(everything, self.rows)
        self._pool = np.concatenate([self.rows, others[np.argsort(-shrinkage[others])]])
        self._thresholds = -shrinkage[self._pool]

    def best(self, model: MarkovModel) -> TopList:
        """A ranking that is right down to ``top``, and that holds the reference list too."""
        least = _least_ratio(model.chain, self.model.chain, self.seen.length)
        reach = np.searchsorted(self._thresholds, -least, side="right")
        found = self.seen.best(model, self.top, self._pool[:reach], self.top)
        if reach < len(self._pool) and found.scores[self.top - 1] < self._floor:
            return self.seen.best(model, self.top, self._pool, self.top)
        return found


def _least_ratio(chain: Chain, reference: Chain, length: int) -> float:
    """A lower bound on any word's probability under one chain, over that under the reference."""
    states, moves = reference.stationary > 0, reference.frequencies > 0
    start = (chain.stationary[states] / reference.stationary[states]).min()
    step = (chain.transitions[moves] / reference.transitions[moves]).min()
    return float(start * step ** (length - chain.order))


def _least_root(score: Floats | float) -> Floats:
    """The r below which the score is out of reach, by Φ(-r) >= φ(r) / (r + 0.8)."""
    nats = math.log(10) * np.maximum((1 - _RELATIVE_MARGIN) * score - _ABSOLUTE_MARGIN, 0)
    prefactor = np.log(math.sqrt(2 * math.pi) * (np.sqrt(2 * np.minimum(nats, 1e300)) + 0.8))
    return np.sqrt(2 * np.maximum(nats - prefactor, 0))


def _kth_highest(values: Floats, rank: int) -> float:
    return float(np.partition(values, -rank)[-rank]) if rank <= len(values) else -math.inf
