"""The statistics of some patterns under one model, as columns of a table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from markovpat.arrays import Floats, Integers, quotient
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
        values = np.empty((7, len(patterns)))
        for row, (scorer, count) in enumerate(zip(scorers, observed.tolist(), strict=True)):
            moments, tail, exact = scorer.assess(null.model.chain, count, method)
            values[:3, row] = _with_estimation(moments, null)
            values[3:, row] = (
                tail.score,
                null.estimation_variance(tail.gradient),
                exact,
                tail.expected,
            )
        ceiling = smoothed = None
        if mode.counting == "presence":
            ceiling = np.array([scorer.trials for scorer in scorers], np.float64)
        if (cautious := null.smoothed) is not None:
            chain = cautious.model.chain
            rows = [_with_estimation(scorer.moments(chain), cautious) for scorer in scorers]
            expected, variance, estimation = np.transpose(rows)
            smoothed = Moments(expected, variance, estimation, ceiling=ceiling)
        columns = statistic_columns(
            observed,
            Moments(values[0], values[1], values[2], ceiling=ceiling),
            null,
            score=values[3],
            sigma=null.sigma(1.0, values[4]),
            smoothed=smoothed,
            exact=values[5],
        )
        # A method that works on the automaton knows the mean better than a renewal formula does.
        return columns | {"expected": values[6], "ratio": quotient(observed, values[6], 1.0)}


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
        for start in range(0, len(group), _PATTERNS_PER_JOB):
            block = group[start : start + _PATTERNS_PER_JOB]
            chosen = [patterns[index] for index in block]
            yield Job(scoring, chosen, observed[block], first + np.array(block))


def _with_estimation(moments: CountMoments, null: Null) -> tuple[float, float, float]:
    return moments.expected, moments.variance, float(null.estimation_variance(moments.gradient))
