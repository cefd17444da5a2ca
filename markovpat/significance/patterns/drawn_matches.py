"""The count of a rare pattern, from the letters before matches that are drawn from the model."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from markovpat.arrays import Flags, Floats, Integers
from markovpat.seeds import seed_sequence, seed_words
from markovpat.sequences.alphabet import BREAK
from markovpat.sequences.collection import Sequences
from markovpat.significance.patterns import _drawing
from markovpat.significance.patterns.counting import Mode, all_sites
from markovpat.significance.patterns.growth import Growth
from markovpat.significance.patterns.moments import Occurrences
from markovpat.significance.patterns.pattern import Pattern

_DRAWN_LETTERS = 2**22
# The share of matches that are so far into a clump is believed if this many draws show it.
_ENOUGH_DRAWS = 100


class DrawnMatches:
    """Records that each end with a match, weighted so that they sum to the chance of one.

    Parameters
    ----------
    pattern : Pattern
        Its branches must share their anchors.
    parts : sequence of Occurrences
        Lattices whose paths are, between them, the ways in which the pattern can match.
    gradient : ndarray
        Of the logarithm of the paths' total probability.
    spans : int
        How many of the longest matches a record has room for.
    """

    def __init__(
        self, pattern: Pattern, parts: Sequence[Occurrences], gradient: Floats, spans: int = 2
    ) -> None:
        self._chain, self._phase, self._gradient = parts[0].chain, parts[0].phase, gradient
        _, self._at_start, self._at_end = pattern.branches[0]
        self._width = spans * pattern.longest + 8
        codes, lengths = self._draw(parts)
        # A match is drawn once too often for each further path to it (Karp and Luby, 1983).
        paths, required = np.zeros(len(codes)), lengths * self._at_start
        for lattice in (part.lattice for part in parts):
            ways = np.zeros(len(lattice.skips))
            _drawing.add_paths(lattice.children, lattice.skips, codes, required, ways, paths)
        self._weights = sum(part.probability for part in parts) / len(codes) / paths
        self._find(pattern, codes, lengths if self._at_start else np.full(len(codes), self._width))

    def growth(self, counting: str) -> tuple[Growth, Floats]:
        """The growth of the count, and the gradient of the logarithm of its rate."""
        earlier = self._earlier(counting)
        records = self._records[earlier]
        # An earlier match is in view once the stretch holds both it and the drawn one.
        rooms = np.maximum(self._reaches[earlier], self._rooms[records])
        weights, matches = self._weights, self._chances(slice(None), self._rooms)
        if counting == "overlapping":
            pairs = self._chances(records, rooms)
        else:
            nearest = np.full(len(weights), self._width + 1)
            np.minimum.at(nearest, records, rooms)
            preceded = nearest <= self._width
            matches = np.maximum(matches - self._chances(preceded, nearest[preceded]), 0)
            weights, pairs = weights * ~preceded, np.zeros_like(matches)
        shares = weights / (weights.mean() or 1)
        error = float(shares.std()) / math.sqrt(len(shares)) if shares.any() else 1.0
        if self._at_start or self._at_end:
            growth = self._anchored(matches, pairs, error)
        elif counting == "overlapping":
            growth = _all_matches(matches, pairs, error)
        else:
            growth = _first_matches(matches, counting, error)
        return growth, self._gradient * self._response(shares)

    def clump_shares(self) -> Floats:
        """The share of matches that follow at least 0, 1, 2... others in their clump."""
        kept = self._own | self._earlier("overlapping")
        records, ends, reaches = self._records[kept], self._ends[kept], self._reaches[kept]
        opens = np.append(True, (np.diff(records) > 0) | (reaches[1:] <= ends[:-1]))
        places = np.arange(len(opens))
        ranks = (places - np.maximum.accumulate(places * opens))[self._own[kept]]
        weights = self._weights / self._weights.sum()
        shares, squares = (np.bincount(ranks, weights**n)[::-1].cumsum()[::-1] for n in (1, 2))
        believed = max(np.logical_and.accumulate(shares**2 >= _ENOUGH_DRAWS * squares).sum(), 1)
        # The rest give one more share, as if they fell at a steady rate.
        rate = shares[believed:].sum() / shares[believed - 1 :].sum()
        return np.append(shares[:believed], shares[believed - 1] * rate)

    def _draw(self, parts: Sequence[Occurrences]) -> tuple[Integers, Integers]:
        """Rows of codes, and the length of the path that each was drawn along."""
        chain, count = self._chain, _DRAWN_LETTERS // self._width
        generator = np.random.default_rng(seed_sequence(0))
        chances = np.array([part.probability for part in parts])
        sizes = generator.multinomial(count, chances / chances.sum())
        predecessors = np.argsort(chain.successors, axis=None, kind="stable").astype(np.int32)
        influence = chain.influence(self._gradient)
        codes = np.zeros((count, self._width), np.uint8)
        lengths, self._influences = np.zeros(count, np.int64), np.zeros(count)
        for part, size, stop in zip(parts, sizes, sizes.cumsum(), strict=True):
            if size:
                rows, children = slice(stop - size, stop), part.lattice.children.copy()
                children[-1] = -1 if self._at_start else len(children) - 1
                _drawing.draw_matches(
                    children,
                    part.lattice.skips,
                    part.completions,
                    chain.transitions,
                    predecessors.reshape(chain.states, -1),
                    influence,
                    generator.choice(chain.states, size, p=part.endings / part.probability),
                    seed_words(int(generator.integers(2**63))),
                    codes[rows],
                    lengths[rows],
                    self._influences[rows],
                )
        return codes, lengths

    def _find(self, pattern: Pattern, codes: Integers, lengths: Integers) -> None:
        """Find the matches in each row's last letters, and measure them back from its end."""
        rows = np.pad(codes, [(0, 0), (0, 1)], constant_values=BREAK)
        kept = np.arange(self._width + 1) >= self._width - lengths[:, None]
        starts = np.append(0, np.cumsum(lengths + 1))
        drawn = Sequences.from_codes(rows[kept], starts, None, pattern.alphabet)
        sites = all_sites(drawn, pattern, Mode(), measured=True)
        self._records, self._ends = sites.records, lengths[sites.records] - sites.ends
        self._reaches, self._own = lengths[sites.records] - sites.starts, self._ends == 0
        self._rooms = self._reaches[self._own]

    def _earlier(self, counting: str) -> Flags:
        """The other matches that count, or that can keep the drawn one from counting."""
        if self._phase is None or counting == "non-overlapping":
            return ~self._own
        return ~self._own & (self._ends % 3 == 0)

    def _chances(self, records: Integers | Flags | slice, rooms: Integers) -> Floats:
        """The weight of these records, among those that need at most 0, 1, 2... letters."""
        return np.bincount(rooms, self._weights[records], self._width + 1).cumsum()

    def _anchored(self, matches: Floats, pairs: Floats, error: float) -> Growth:
        """A count that stops growing once a stretch holds the longest match."""
        if self._at_start and self._at_end:
            # A record has one length, and only the draws of that length tell of it.
            matches = np.diff(matches, prepend=0)
            error = math.hypot(
                error, math.sqrt((np.count_nonzero(matches) - 1) / len(self._weights))
            )
        return Growth(matches, np.maximum(matches * (1 - matches) + 2 * pairs, 0), 0, 0, error)

    def _response(self, shares: Floats) -> float:
        """d log rate / d log probability of the paths, by the likelihood ratio of the draws."""
        variance = float(self._chain.estimation_variance(self._gradient))
        return 1 + float(np.mean((shares - 1) * self._influences)) / variance if variance else 1


def _all_matches(matches: Floats, pairs: Floats, error: float) -> Growth:
    """From the chance of a match at each place, and the earlier ones expected along with it."""
    mean = matches.cumsum()
    rises = matches * (1 - matches) + 2 * (pairs - matches * (mean - matches))
    return Growth(mean, rises.cumsum(), matches[-1], rises[-1], error)


def _first_matches(firsts: Floats, counting: str, error: float) -> Growth:
    """From the chance that the first match ends at each place. Later its hazard is constant."""
    found = np.minimum(firsts.cumsum(), 1 - 1e-9)
    hazard = firsts[-1] / (1 - found[-2])
    if counting == "presence":
        return Growth(found, found * (1 - found), hazard, 0.0, error)
    # Non-overlapping matches renew: the wait for each is the wait for the first.
    rate = hazard / (hazard * (1 - found[:-1]).sum() + 1 - found[-1])
    spread = rate * (rate / hazard) ** 2 if hazard else 0.0
    return Growth(found, found * (1 - found), rate, spread, error)
