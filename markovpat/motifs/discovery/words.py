"""The most exceptional words and spaced pairs of a space, as places to start chains from."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice, pairwise, zip_longest
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from markovpat.markov.counting import count_words
from markovpat.markov.spaced_pairs import count_spaced_pairs
from markovpat.markov.word_counts import reverse_complements
from markovpat.sequences.collection import Sequences
from markovpat.significance.tails import binomial_scores
from markovpat.significance.word_moments import WordMoments

if TYPE_CHECKING:
    from markovpat.arrays import Floats, Integers
    from markovpat.markov.model import MarkovModel
    from markovpat.motifs.discovery.settings import Settings
    from markovpat.motifs.discovery.space import SearchSpace

GAP = -1
LONG_WORDS, SHORT_WORDS = 4**8, 4**6  # Words are as long as keeps their number within these.
MAX_SPACING = 16
_SHORTLIST = 150


class Word(NamedTuple):
    """An exceptional word. The letters between the halves of a spaced pair are ``GAP``."""

    letters: tuple[int, ...]
    observed: int


def exceptional_words(
    space: SearchSpace,
    control: SearchSpace | None,
    background: MarkovModel,
    settings: Settings,
    count: int,
) -> list[Word]:
    """About ``count`` unlike words, best first: a long one, a short one and a spaced pair in turn.

    A word must stand out from the background, and from the control if there is one.
    """
    own = _Tally(space, settings)
    other = None if control is None else _Tally(control, settings)
    kinds = [_whole_words(own, other, length, background) for length in own.lengths]
    kinds.append(_spaced_pairs(own, other))
    share = -(-count // len(kinds))
    ranks = zip_longest(*(islice(_unalike(kind, own.both), share) for kind in kinds))
    return [word for rank in ranks for word in rank if word is not None]


class _Tally:
    """The counts of a space's words and spaced pairs, on the strands that are searched."""

    def __init__(self, space: SearchSpace, settings: Settings) -> None:
        self.size, self.strands = len(settings.alphabet), settings.strands
        self.both = self.strands == "both"
        short, long = (
            min(int(math.log(words + 0.5, self.size)), settings.longest)
            for words in (SHORT_WORDS, LONG_WORDS)
        )
        self.lengths, self.half = sorted({short, long}), max(short // 2, 1)
        self.spacings = range(1, min(MAX_SPACING, settings.longest - 2 * self.half) + 1)
        codes = space.codes()
        self.text = Sequences.from_codes(codes, [0, len(codes)], None, settings.alphabet)
        self.words = count_words(self.text, long, threads=1)

    def pairs(self) -> Integers:
        """The forward counts of pairs, with a row for each spacing."""
        counts = count_spaced_pairs(self.text, self.half, self.spacings, threads=1)
        return counts.reshape(len(self.spacings), -1)

    def seen(self, forward: Integers, length: int) -> Integers:
        """The words with a count, taking one of each word and its reverse complement."""
        words = np.flatnonzero(forward)
        if not self.both:
            return words
        partners = reverse_complements(words, length)
        return words[(words <= partners) | (forward[partners] == 0)]

    def merged(self, forward: Floats | Integers, words: Integers, length: int) -> Floats:
        """Some words' entries, plus those of their reverse complements on both strands."""
        merged = forward[..., words].astype(np.float64)
        if self.both:
            partners = reverse_complements(words, length)
            merged += forward[..., partners] * (partners != words)
        return merged

    def letters(self, word: int, length: int) -> tuple[int, ...]:
        """The codes of a word, from its index."""
        return tuple(int(word) // self.size**power % self.size for power in range(length))[::-1]


def _whole_words(
    own: _Tally, other: _Tally | None, length: int, background: MarkovModel
) -> Iterator[Word]:
    counts = own.words.shorter(length)
    if length < background.order or not counts.windows:
        return
    words = own.seen(counts.forward, length)
    observed = own.merged(counts.forward, words, length)
    moments = WordMoments(background.smoothed.chain, length, counts.stretches, strands=own.strands)
    expected = moments.expected(words)
    if other is not None:
        rival = other.words.shorter(length)
        scale = counts.windows / max(rival.windows, 1)
        expected = np.maximum(expected, scale * own.merged(rival.forward, words, length))
    for index in _most_exceptional(observed, expected, counts.windows):
        yield Word(own.letters(words[index], length), int(observed[index]))


def _spaced_pairs(own: _Tally, other: _Tally | None) -> Iterator[Word]:
    halves, length = own.words.shorter(own.half), 2 * own.half
    if not own.spacings or not halves.windows:
        return
    counts = own.pairs()
    chances = np.outer(halves.forward, halves.forward).ravel() / halves.windows**2
    # A pair that is common at every spacing only shows that the composition is uneven.
    chances = np.maximum(chances, counts.sum(axis=0) / max(counts.sum(), 1))
    if other is not None:
        rival = other.pairs()
        chances = np.maximum(chances, rival / np.maximum(rival.sum(axis=1, keepdims=True), 1))
    pairs = own.seen(counts.sum(axis=0), length)
    observed = own.merged(counts, pairs, length)
    expected = counts.sum(axis=1, keepdims=True) * own.merged(chances, pairs, length)
    for index in _most_exceptional(observed.ravel(), expected.ravel(), halves.windows):
        row, column = divmod(index, len(pairs))
        letters = own.letters(pairs[column], length)
        spaced = letters[: own.half] + (GAP,) * own.spacings[row] + letters[own.half :]
        yield Word(spaced, int(observed[row, column]))


def _most_exceptional(observed: Floats, expected: Floats, windows: int) -> list[int]:
    """The indices of the most over-represented counts, best first."""
    expected = np.clip(expected, 1e-9, windows / 2)
    # Square roots even out the variance, which is enough to draw up a shortlist.
    excess = (np.sqrt(observed) - np.sqrt(expected)) * (observed > 1)
    least = np.partition(excess, -_SHORTLIST)[-_SHORTLIST] if len(excess) > _SHORTLIST else 0
    listed = np.flatnonzero((excess >= least) & (excess > 0))
    scores = binomial_scores(observed[listed], expected[listed], windows).score
    return listed[np.argsort(-scores, kind="stable")[:_SHORTLIST]].tolist()


def _unalike(words: Iterator[Word], both_strands: bool) -> Iterator[Word]:
    """Skip a word that is an earlier one moved along by a letter: their chains would meet."""
    seen: set[tuple[int, ...]] = set()
    for word in words:
        steps = list(pairwise(word.letters))
        parts = {tuple(GAP if GAP in step else step[side] for step in steps) for side in (0, 1)}
        if not parts & seen or not any(max(part) > GAP for part in parts):
            yield word
        seen |= parts
        if both_strands:
            seen |= {
                tuple(GAP if code == GAP else 3 - code for code in part[::-1]) for part in parts
            }
