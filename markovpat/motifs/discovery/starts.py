"""Where chains start: at the words and spaced pairs that are exceptional, and at random."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from markovpat.markov.counting import count_words, reverse_complements
from markovpat.markov.spaced_pairs import count_spaced_pairs
from markovpat.motifs.discovery.chains import Candidate
from markovpat.sequences.collection import Sequences
from markovpat.significance.tails import binomial_scores
from markovpat.significance.word_moments import WordMoments

if TYPE_CHECKING:
    from markovpat.arrays import Floats, Integers
    from markovpat.markov.counting import WordCounts
    from markovpat.markov.model import MarkovModel
    from markovpat.motifs.discovery.settings import Settings
    from markovpat.motifs.discovery.space import SearchSpace

LONG_WORDS, SHORT_WORDS = 4**8, 4**6  # Words are as long as keeps their number within these.
SPACINGS = range(1, 17)
WORD_WEIGHT = 6  # A word starts its chain as if it were this many sites,
WINDOW_WEIGHT = 2  # and a random window as if it were this many.
RANDOM_WIDTHS = 8, 12, 16, 20
_SHORTLIST = 150
_GAP = -1


class Word(NamedTuple):
    """An exceptional word. The letters between the halves of a spaced pair are ``_GAP``."""

    letters: tuple[int, ...]
    observed: int
    score: float


def word_starts(
    space: SearchSpace, background: MarkovModel, settings: Settings, count: int
) -> list[Candidate]:
    """About ``count`` starts, from the most exceptional long words, short words and pairs."""
    codes = space.codes()
    text = Sequences.from_codes(codes, [0, len(codes)], None, settings.alphabet)
    size, chain = len(settings.alphabet), background.smoothed
    long, short = (
        min(int(math.log(words + 0.5, max(size, 2))), settings.longest)
        for words in (LONG_WORDS, SHORT_WORDS)
    )
    counts = count_words(text, long, threads=1)
    kinds = [_words(counts.shorter(length), chain, settings) for length in sorted({long, short})]
    kinds.append(_pairs(text, counts.shorter(max(short // 2, 1)), settings))
    share = -(-count // len(kinds))
    words = [word for kind in kinds for word in islice(_unalike(kind, settings), share)]
    return [_word_start(word, space, settings) for word in words]


def random_starts(
    space: SearchSpace, settings: Settings, count: int, random: np.random.Generator
) -> list[Candidate]:
    """Starts of several widths and each symmetry.

    The first has its sites at random. The others draw theirs by likeness to one random window,
    which finds a motif far sooner.
    """
    identity, starts = np.eye(len(settings.alphabet)), []
    widths = np.clip(RANDOM_WIDTHS, settings.shortest, min(settings.longest, int(space.room.max())))
    places = {width: np.flatnonzero(space.room >= width) for width in set(widths)}
    for number, draw in enumerate(random.random(count)):
        width = widths[number % len(widths)]
        tied = settings.symmetries[-1 if number % 3 == 2 else 0]
        position = places[width][int(draw * len(places[width]))]
        counts = identity[space.letters[position : position + width]] * WINDOW_WEIGHT * (number > 0)
        starts.append(Candidate(counts, tied, RATE * len(space.firsts) / space.size))
    return starts


def _words(counts: WordCounts, model: MarkovModel, settings: Settings) -> Iterator[Word]:
    if counts.length < model.order or not counts.windows:
        return
    words, observed = _recurrent(counts.forward, counts.length, settings)
    moments = WordMoments(model.chain, counts.length, counts.stretches, strands=settings.strands)
    for index, score in _exceptional(observed, moments.expected(words), counts.windows):
        yield Word(_letters(words[index], counts.length, settings), observed[index], score)


def _pairs(text: Sequences, halves: WordCounts, settings: Settings) -> Iterator[Word]:
    half = halves.length
    spacings = [spacing for spacing in SPACINGS if spacing + 2 * half <= settings.longest]
    if not spacings or not halves.windows:
        return
    counts = count_spaced_pairs(text, half, spacings, threads=1).reshape(len(spacings), -1)
    chances = np.outer(halves.forward, halves.forward).ravel() / halves.windows**2
    # A pair that is common at every spacing only shows that the composition is uneven.
    if len(spacings) > 1:
        chances = np.maximum(chances, counts.sum(axis=0) / max(counts.sum(), 1))
    pairs, observed = _recurrent(counts, 2 * half, settings)
    expected = np.outer(counts.sum(axis=1), _both_strands(chances, pairs, 2 * half, settings))
    for index, score in _exceptional(observed.ravel(), expected.ravel(), halves.windows):
        row, column = divmod(index, len(pairs))
        letters = _letters(pairs[column], 2 * half, settings)
        spaced = letters[:half] + (_GAP,) * spacings[row] + letters[half:]
        yield Word(spaced, observed[row, column], score)


def _recurrent(forward: Integers, length: int, settings: Settings) -> tuple[Integers, Integers]:
    """The words that occur, each reverse pair once, and their counts on the strands searched."""
    words = np.flatnonzero(forward.reshape(-1, forward.shape[-1]).any(axis=0))
    if settings.strands == "both":
        partners = reverse_complements(words, length).astype(np.int64)
        seen = np.zeros(forward.shape[-1], dtype=bool)
        seen[np.minimum(words, partners)] = True
        words = np.flatnonzero(seen)
    return words, _both_strands(forward, words, length, settings)


def _both_strands(forward: Floats, words: Integers, length: int, settings: Settings) -> Floats:
    if settings.strands != "both":
        return forward[..., words]
    partners = reverse_complements(words, length).astype(np.int64)
    return forward[..., words] + forward[..., partners] * (partners != words)


def _exceptional(observed: Integers, expected: Floats, windows: int) -> Iterator[tuple[int, float]]:
    """The indices and scores of the most over-represented counts, best first."""
    expected = np.clip(expected, 1e-9, windows / 2)
    # The square root evens out the variance, which is enough to draw up a shortlist.
    excess = (np.sqrt(observed) - np.sqrt(expected)) * (observed > 1)
    least = np.partition(excess, -_SHORTLIST)[-_SHORTLIST] if len(excess) > _SHORTLIST else 0
    listed = np.flatnonzero((excess >= least) & (excess > 0))
    scores = binomial_scores(observed[listed], expected[listed], windows).score
    order = np.argsort(-scores, kind="stable")[:_SHORTLIST]
    return zip(listed[order].tolist(), scores[order].tolist(), strict=True)


def _letters(word: int, length: int, settings: Settings) -> tuple[int, ...]:
    size = len(settings.alphabet)
    return tuple(int(word) // size**power % size for power in reversed(range(length)))


def _unalike(words: Iterator[Word], settings: Settings) -> Iterator[Word]:
    """Skip a word that is an earlier one moved along by a letter: their chains would meet."""
    seen: set[tuple[int, ...]] = set()
    for word in words:
        steps = list(zip(word.letters, word.letters[1:], strict=False))
        parts = {
            tuple(step[side] if _GAP not in step else _GAP for step in steps) for side in (0, 1)
        }
        if not parts & seen:
            yield word
        seen |= parts
        if settings.strands == "both":
            seen |= set(map(_reverse_complement, parts))


def _reverse_complement(letters: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(_GAP if letter == _GAP else 3 - letter for letter in reversed(letters))


def _word_start(word: Word, space: SearchSpace, settings: Settings) -> Candidate:
    letters = np.array(word.letters)
    counts = (letters[:, None] == np.arange(len(settings.alphabet))) * float(WORD_WEIGHT)
    lacking = max(settings.shortest - len(counts), 0)
    counts = np.pad(counts, [(lacking // 2, lacking - lacking // 2), (0, 0)])
    slots = len(space.firsts)
    sites = min(max(word.observed, min(10, slots / 2)), RATE * slots)
    return Candidate(counts, settings.symmetries[0], sites / space.size)


RATE = 0.7
