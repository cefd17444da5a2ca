"""The statistics of some patterns under one model, as columns of a table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from markovpat.arrays import Floats, Integers, quotient
from markovpat.parallel import blocks_of
from markovpat.significance.families import Scope, Words
from markovpat.significance.family_scores import FamilyScorer
from markovpat.significance.null import Null
from markovpat.significance.patterns.counting import Mode
from markovpat.significance.patterns.layout import Layout
from markovpat.significance.patterns.moments import CountMoments
from markovpat.significance.patterns.pattern import Pattern
from markovpat.significance.scoring import Moments, statistic_columns
from markovpat.significance.word_moments import longest_word
from markovpat.table import Log10, Table

if TYPE_CHECKING:
    from markovpat.significance.exact.tails import Tail

_PATTERNS_PER_JOB = 64

Columns: TypeAlias = dict[str, Floats | Integers | Log10]


class Scoring(NamedTuple):
    """Everything that scores depend on, but for the patterns and their counts."""

    null: Null
    layout: Layout
    mode: Mode
    strands: str
    method: str

    def word_length(self, pattern: Pattern) -> int:
        """The length of a word that can be scored as in a word table, and otherwise 0."""
        fits = self.mode.counting == "overlapping"
        size = len(pattern.alphabet)
        fits &= pattern.longest <= longest_word(size) and not self.layout.has_listed_circles(size)
        return pattern.longest if fits and pattern.word is not None else 0

    def columns(self, patterns: Sequence[Pattern], observed: Integers) -> Columns:
        """The columns from ``observed`` to ``qvalue``, for patterns of one `word_length`."""
        if not (length := self.word_length(patterns[0])):
            return self._pattern_columns(patterns, observed)
        alphabet, stretches = patterns[0].alphabet, self.layout.stretches
        scope = Scope(alphabet, stretches, self.strands, phase=self.mode.phase)
        scorer = FamilyScorer(Words(self.null, length, scope), self.method)
        return scorer.columns(np.array([pattern.word for pattern in patterns]), observed)

    def _pattern_columns(self, patterns: Sequence[Pattern], observed: Integers) -> Columns:
        from markovpat.significance.patterns.scorer import PatternScorer

        null, layout, mode, strands, method = self
        scorers = [PatternScorer(each.on_strands(strands), layout, mode) for each in patterns]
        results = [
            scorer.assess(null.model.chain, count, method)
            for scorer, count in zip(scorers, observed.tolist(), strict=True)
        ]
        moments, tails, best = zip(*results, strict=True)
        ceiling = smoothed = None
        if mode.counting == "presence":
            ceiling = np.array([scorer.trials for scorer in scorers], np.float64)
        if (cautious := null.smoothed) is not None:
            rows = [scorer.moments(cautious.model.chain) for scorer in scorers]
            smoothed = _in_bulk(rows, cautious, ceiling)
        columns = statistic_columns(
            observed,
            _in_bulk(moments, null, ceiling),
            null,
            score=np.array([tail.score for tail in tails]),
            sigma=null.sigma(1.0, _estimation(tails, null)),
            smoothed=smoothed,
            exact=np.array(best),
        )
        # A method that works on the automaton knows the mean better than a renewal formula does.
        expected = np.array([tail.expected for tail in tails])
        return columns | {"expected": expected, "ratio": quotient(observed, expected, 1.0)}


class Job(NamedTuple):
    """Counts to score, and the rows of the table that they will fill."""

    scoring: Scoring
    patterns: Sequence[Pattern]
    observed: Integers
    rows: Integers

    def run(self) -> Table:
        """The columns ``row``, ``order`` and ``observed`` to ``qvalue``."""
        orders = np.full(len(self.rows), self.scoring.null.model.order)
        columns = self.scoring.columns(self.patterns, self.observed)
        return Table({"row": self.rows, "order": orders, **columns})


def plan_jobs(
    scoring: Scoring, patterns: Sequence[Pattern], indices: Integers, observed: Integers, first: int
) -> Iterator[Job]:
    """Short jobs for the patterns at some indices, whose rows are counted from ``first``."""
    by_length = defaultdict(list)
    for index in indices.tolist():
        by_length[scoring.word_length(patterns[index])].append(index)
    for group in by_length.values():
        for rows in blocks_of(len(group), _PATTERNS_PER_JOB):
            block = group[rows]
            chosen = [patterns[index] for index in block]
            yield Job(scoring, chosen, observed[block], first + np.array(block))


def _in_bulk(rows: Sequence[CountMoments], null: Null, ceiling: Floats | None) -> Moments:
    expected, variance, _ = zip(*rows, strict=True)
    return Moments(np.array(expected), np.array(variance), _estimation(rows, null), ceiling=ceiling)


def _estimation(rows: Sequence[CountMoments | Tail], null: Null) -> Floats:
    return np.array([null.estimation_variance(row.gradient) for row in rows])
