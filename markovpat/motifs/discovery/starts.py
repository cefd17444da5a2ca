"""The candidates that chains start from: exceptional words, and random windows."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from markovpat.motifs.discovery.chains import Candidate

if TYPE_CHECKING:
    from markovpat.motifs.discovery.settings import Settings
    from markovpat.motifs.discovery.space import SearchSpace
    from markovpat.motifs.discovery.words import Word

WORD_WEIGHT = 6  # A word starts its chain as if it were this many sites,
WINDOW_WEIGHT = 2  # and a random window as if it were this many.
START_RATE = 0.7  # The share of slots that a start expects to hold a site, if it knows no better.
FEWEST_WORD_SITES = 10
RANDOM_WIDTHS = 8, 12, 16, 20


def word_start(word: Word, space: SearchSpace, settings: Settings) -> Candidate:
    """A start whose sites will be the word's occurrences, and in a small set its near misses."""
    counts = np.zeros((max(len(word.letters), settings.shortest), len(settings.alphabet)))
    first = (len(counts) - len(word.letters)) // 2
    chosen = np.equal.outer(word.letters, np.arange(len(settings.alphabet)))
    counts[first : first + len(chosen)] = chosen * WORD_WEIGHT
    slots = len(space.firsts)
    sites = min(max(word.observed, min(FEWEST_WORD_SITES, slots / 2)), START_RATE * slots)
    return Candidate(counts, settings.symmetries[0], sites / space.size)


def random_starts(
    space: SearchSpace, settings: Settings, count: int, random: np.random.Generator
) -> list[Candidate]:
    """Starts of several widths, a third of them tied if they may be.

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
        starts.append(Candidate(counts, tied, START_RATE * len(space.firsts) / space.size))
    return starts
