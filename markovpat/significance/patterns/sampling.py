"""Moments by seeded sampling, for the counts that no automaton or lattice is small enough to give.

A frequent pattern is counted in simulated sequences. A rare one would hardly show there, so the
letters before a match are drawn given that match, which tells how its matches clump. Either way
the error of the estimated mean is added to the variance, so that p-values allow for it.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from markovpat.arrays import Floats, Integers
from markovpat.errors import LimitError
from markovpat.markov.chain import Chain
from markovpat.markov.simulation import simulate_sequences
from markovpat.seeds import seed_sequence, seed_words
from markovpat.sequences.alphabet import BREAK
from markovpat.sequences.collection import Sequences
from markovpat.significance.patterns import _lattice
from markovpat.significance.patterns.counting import Mode, Search, Sites
from markovpat.significance.patterns.lattice import split_into_lattices
from markovpat.significance.patterns.layout import Layout
from markovpat.significance.patterns.moments import CountMoments, Occurrences
from markovpat.significance.patterns.pattern import Pattern

# From this probability on, the fewest letters simulated hold thousands of matches.
_FREQUENT = 3e-4
_SIMULATED_PER_LETTER = 32
_FEWEST_LETTERS, _MOST_LETTERS, _BLOCK_LETTERS = 2**25, 2**27, 2**21
_DRAWN_LETTERS = 2**22


class _Growth(NamedTuple):
    """The mean and variance of the count in a stretch of each length from 0, and beyond.

    Past the last length a count's moments rise by ``rate`` and ``spread`` a letter. For presence,
    ``rate`` is the chance that the next letter ends the first match.
    """

    mean: Floats
    variance: Floats
    rate: float
    spread: float


def sampled_moments(pattern: Pattern, chain: Chain, layout: Layout, mode: Mode) -> CountMoments:
    """The moments of the count of a pattern with no anchors."""
    parts = {
        part: Occurrences(lattice, chain, mode.phase)
        for part, lattice in split_into_lattices(pattern, chain)
    }
    means = (each.mean(layout) for each in parts.values())
    total, _, gradient = CountMoments.total(CountMoments(mean, 0, slope) for mean, slope in means)
    if not total:
        return CountMoments(0.0, 0.0, gradient)
    if sum(each.probability for each in parts.values()) >= _FREQUENT:
        letters = layout.stretches.letters
        budget = min(max(_SIMULATED_PER_LETTER * letters, _FEWEST_LETTERS), _MOST_LETTERS)
        growth = _simulate(pattern, chain, layout, mode, budget)
        expected, variance, response = _gather(growth, pattern, layout, mode)
        error = variance * letters / budget
    else:
        growth, relative_error = _draw_clumps(pattern, parts, mode)
        expected, variance, response = _gather(growth, pattern, layout, mode)
        error = (expected * relative_error) ** 2
    if mode.counting == "overlapping" and len(parts) == 1:
        expected, error = total, 0.0
    return CountMoments(expected, variance + error, response * gradient)


def _gather(
    growth: _Growth, pattern: Pattern, layout: Layout, mode: Mode
) -> tuple[float, float, float]:
    """The mean and variance over all stretches, and d log mean / d log P(a match)."""
    lengths = layout.lengths + layout.closed * (pattern.shortest - 1)
    within = np.minimum(lengths, len(growth.mean) - 1)
    beyond = lengths - within
    if mode.counting == "presence":
        exposure = np.bincount(layout.owners, growth.rate * beyond - np.log1p(-growth.mean[within]))
        present, absent = -np.expm1(-exposure), np.exp(-exposure)
        expected = present.sum()
        return expected, present @ absent, exposure @ absent / expected if expected else 0.0
    expected = growth.mean[within].sum() + growth.rate * beyond.sum()
    variance = growth.variance[within].sum() + growth.spread * beyond.sum()
    # Letters that a counted match has taken cannot start another, however likely that becomes.
    taken = growth.rate * (pattern.shortest - 1) if mode.counting == "non-overlapping" else 0.0
    return expected, variance, 1 - taken


def _simulate(pattern: Pattern, chain: Chain, layout: Layout, mode: Mode, budget: int) -> _Growth:
    """Count in every prefix of simulated records."""
    longest = int(layout.lengths.max()) + pattern.shortest
    length = 6 * math.ceil(min(longest, max(2048, 16 * pattern.longest)) / 6)
    block = max(_BLOCK_LETTERS // length, 1)
    blocks = max(budget // (block * length), 1)
    counts, squares = np.zeros((2, length + 1))
    for seed in range(blocks):
        simulated = simulate_sequences(chain, pattern.alphabet, length, block, seed)
        sites = _all_sites(simulated, pattern, mode._replace(circular=False))
        earlier = np.arange(len(sites.ends)) - np.searchsorted(sites.records, sites.records)
        counts += np.bincount(sites.ends, minlength=length + 1)
        squares += np.bincount(sites.ends, 2 * earlier + 1, minlength=length + 1)
    records = blocks * block
    mean = counts.cumsum() / records
    variance = np.maximum(squares.cumsum() / records - mean**2, 0)
    # Slopes are taken over whole codons, from where the record's start no longer matters.
    settled = min(3 * pattern.longest, length // 2)
    if mode.counting == "presence":
        # No sample shows that a match is certain, so half a record is held to lack one.
        mean *= records / (records + 0.5)
        rises = np.log((1 - mean[settled]) / (1 - mean[-1])), 0.0
    else:
        rises = mean[-1] - mean[settled], max(variance[-1] - variance[settled], 0)
    return _Growth(mean, variance, *(rise / (length - settled) for rise in rises))


def _draw_clumps(
    pattern: Pattern, parts: dict[Pattern, Occurrences], mode: Mode
) -> tuple[_Growth, float]:
    """The growth of a rare count, and the relative error of its mean, from drawn matches."""
    if mode.phase is not None and mode.counting == "non-overlapping":
        raise LimitError(f"{pattern.text} has too many states for non-overlapping counts by phase")
    length = 2 * pattern.longest + 8
    drawn = _draw_matches(parts, length)
    # A match that several parts hold is drawn that many times too often.
    holders = sum(
        np.bincount(sites.records[sites.ends == length], minlength=len(drawn))
        for sites in (_all_sites(drawn, part, Mode()) for part in parts)
    )
    weights = sum(each.probability for each in parts.values()) / len(drawn) / holders
    records, starts, ends, _ = _all_sites(drawn, pattern, Mode())
    own = ends == length
    earlier = ~own if mode.phase is None else ~own & ((length - ends) % 3 == 0)

    def chance_within(records: Integers, starts: Integers) -> Floats:
        """P(a match ends at a place, and one of these lies in so many letters up to it)."""
        return np.bincount(length - starts, weights[records], minlength=length + 1).cumsum()

    matches = chance_within(records[own], starts[own])
    if mode.counting == "overlapping":
        growth = _all_matches(matches, chance_within(records[earlier], starts[earlier]))
        return growth, float(np.std(weights) / np.mean(weights)) / math.sqrt(len(drawn))
    nearest = np.full(len(drawn), -1)
    np.maximum.at(
        nearest, records[earlier], np.minimum(starts[earlier], starts[own][records[earlier]])
    )
    preceded = np.flatnonzero(nearest >= 0)
    firsts = matches - chance_within(preceded, nearest[preceded])
    leading = weights * (nearest < 0)
    error = (
        float(np.std(leading) / np.mean(leading)) / math.sqrt(len(drawn)) if leading.any() else 1
    )
    return _first_matches(firsts, mode), error


def _all_matches(matches: Floats, pairs: Floats) -> _Growth:
    """From the chance of a match at each place, and the earlier ones expected along with it."""
    mean = matches.cumsum()
    increments = matches * (1 - matches) + 2 * (pairs - matches * (mean - matches))
    return _Growth(mean, increments.cumsum(), matches[-1], increments[-1])


def _first_matches(firsts: Floats, mode: Mode) -> _Growth:
    """From the chance that the first match ends at each place. Later its hazard is constant."""
    found = np.minimum(firsts.cumsum(), 1 - 1e-9)
    hazard = max(firsts[-1] / (1 - found[-2]), np.finfo(float).tiny)
    if mode.counting == "presence":
        return _Growth(found, found * (1 - found), hazard, 0.0)
    # Non-overlapping matches renew: the wait for each is the wait for the first.
    wait = (1 - found[:-1]).sum() + (1 - found[-1]) / hazard
    return _Growth(found, found * (1 - found), 1 / wait, 1 / (wait * hazard) ** 2 / wait)


def _draw_matches(parts: dict[Pattern, Occurrences], length: int) -> Sequences:
    """Records that each end with a match of one part, drawn in proportion to their chances."""
    generator = np.random.default_rng(seed_sequence(0))
    chances = np.array([each.probability for each in parts.values()])
    records = max(_DRAWN_LETTERS // length, 1)
    codes = np.full((records, length + 1), BREAK, np.uint8)
    shares = np.split(
        codes[:, :-1], generator.multinomial(records, chances / chances.sum()).cumsum()
    )
    for index, (each, rows) in enumerate(zip(parts.values(), shares, strict=False)):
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
            seed_words(0, index),
            rows,
        )
    starts = np.arange(records + 1) * (length + 1)
    return Sequences.from_codes(codes.ravel(), starts, None, next(iter(parts)).alphabet)


def _all_sites(sequences: Sequences, pattern: Pattern, mode: Mode) -> Sites:
    pieces = (sites for _, sites in Search(sequences, [pattern], mode, threads=1).sites())
    return Sites(*map(np.concatenate, zip(*pieces, strict=True)))
