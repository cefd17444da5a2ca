"""The count of a rare pattern, from the letters before matches that are drawn from the model."""

from __future__ import annotations

import math

import numpy as np

from markovpat.arrays import Floats, Integers
from markovpat.seeds import seed_sequence, seed_words
from markovpat.sequences.alphabet import BREAK
from markovpat.sequences.collection import Sequences
from markovpat.significance.patterns import _lattice
from markovpat.significance.patterns.counting import Mode, all_sites
from markovpat.significance.patterns.growth import Growth
from markovpat.significance.patterns.lattice import too_many_states
from markovpat.significance.patterns.moments import Occurrences
from markovpat.significance.patterns.pattern import Pattern

_DRAWN_LETTERS = 2**22


def drawn_growth(pattern: Pattern, parts: dict[Pattern, Occurrences], mode: Mode) -> Growth:
    """The growth of the count of a pattern whose words are those of some parts."""
    if mode.phase is not None and mode.counting == "non-overlapping":
        raise too_many_states(pattern)
    length = 2 * pattern.longest + 8
    drawn = _draw_matches(parts, length)
    # A match that several parts hold is drawn that many times too often (Karp and Luby, 1983).
    holders = sum(
        np.bincount(sites.records[sites.ends == length], minlength=len(drawn))
        for sites in (all_sites(drawn, part, Mode(), measured=False) for part in parts)
    )
    weights = np.divide(sum(each.probability for each in parts.values()) / len(drawn), holders)
    records, starts, ends, _ = all_sites(drawn, pattern, Mode(), measured=True)
    own = ends == length
    earlier = ~own if mode.phase is None else ~own & ((length - ends) % 3 == 0)
    # An earlier match is in view once the stretch holds both it and the drawn one.
    shared = np.minimum(starts, starts[own][records])[earlier]

    def chances(records: Integers, starts: Integers) -> Floats:
        """P(a match ends at a place, and one of these lies in so many letters up to it)."""
        return np.bincount(length - starts, weights[records], minlength=length + 1).cumsum()

    matches = chances(records[own], starts[own])
    if mode.counting == "overlapping":
        return _all_matches(matches, chances(records[earlier], shared), _relative_error(weights))
    nearest = np.full(len(drawn), -1)
    np.maximum.at(nearest, records[earlier], shared)
    preceded = np.flatnonzero(nearest >= 0)
    firsts = np.maximum(matches - chances(preceded, nearest[preceded]), 0)
    return _first_matches(firsts, mode, _relative_error(weights * (nearest < 0)))


def _relative_error(values: Floats) -> float:
    return float(np.std(values / values.mean())) / math.sqrt(len(values)) if values.any() else 1.0


def _all_matches(matches: Floats, pairs: Floats, error: float) -> Growth:
    """From the chance of a match at each place, and the earlier ones expected along with it."""
    mean = matches.cumsum()
    rises = matches * (1 - matches) + 2 * (pairs - matches * (mean - matches))
    return Growth(mean, rises.cumsum(), matches[-1], rises[-1], error)


def _first_matches(firsts: Floats, mode: Mode, error: float) -> Growth:
    """From the chance that the first match ends at each place. Later its hazard is constant."""
    found = np.minimum(firsts.cumsum(), 1 - 1e-9)
    hazard = firsts[-1] / (1 - found[-2])
    if mode.counting == "presence":
        return Growth(found, found * (1 - found), hazard, 0.0, error)
    # Non-overlapping matches renew: the wait for each is the wait for the first.
    rate = hazard / (hazard * (1 - found[:-1]).sum() + 1 - found[-1])
    spread = rate * (rate / hazard) ** 2 if hazard else 0.0
    return Growth(found, found * (1 - found), rate, spread, error)


def _draw_matches(parts: dict[Pattern, Occurrences], length: int) -> Sequences:
    """Records that each end with a match of one part, drawn in proportion to their chances."""
    generator = np.random.default_rng(seed_sequence(0))
    chances = np.array([each.probability for each in parts.values()])
    records = _DRAWN_LETTERS // length
    codes = np.full((records, length + 1), BREAK, np.uint8)
    bounds = generator.multinomial(records, chances / chances.sum()).cumsum()
    for each, rows in zip(parts.values(), np.split(codes[:, :-1], bounds[:-1]), strict=True):
        if not len(rows):
            continue
        chain, children = each.chain, each.lattice.children.copy()
        children[-1] = len(children) - 1
        predecessors = np.argsort(chain.successors, axis=None, kind="stable").astype(np.int32)
        states = generator.choice(chain.states, len(rows), p=each.endings / each.probability)
        _lattice.draw_matches(
            children,
            chain.transitions,
            predecessors.reshape(chain.states, -1),
            each.completions,
            states.astype(np.int32),
            seed_words(int(generator.integers(2**63))),
            rows,
        )
    starts = np.arange(records + 1) * (length + 1)
    return Sequences.from_codes(codes.ravel(), starts, None, next(iter(parts)).alphabet)
