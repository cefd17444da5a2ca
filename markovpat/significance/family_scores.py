"""Scoring a family's counts, in any counting mode and by any method."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from markovpat.arrays import Flags, Floats, Integers
from markovpat.errors import LimitError, check_choice
from markovpat.significance import tails
from markovpat.significance.families import Family
from markovpat.significance.scoring import Moments, adjusted_scores, statistic_columns
from markovpat.significance.word_moments import Overlaps

if TYPE_CHECKING:
    from markovpat.significance.separate_counts import Presence
    from markovpat.table import Log10

# The matched law errs by about the square of the share of letters that occurrences cover.
_CROWDED = 0.06
# Once overlap × observed / expected passes these, a count is reached by lengthening clumps. The
# matched law then misjudges sigma, and in short stretches, which cut clumps off, the score too.
_LONG_CLUMPS = 0.5
_LONG_CLUMPS_IN_SHORT_STRETCHES = 0.1
_SHORT_STRETCH = 5000
# A renewal formula's mean may be off by this share, which near the mean decides the score's sign.
_TOO_CLOSE = 3e-4
# Under a model with more states, one member's automaton can take a good part of a second.
_QUICK_STATES = 1024


class FamilyScorer:
    """Scores any members of a family, given their counts. Threads may share one.

    ``auto`` uses the matched law, and the exact one for the few members where that could miss the
    exact score by 0.05 + 1%. Adjusted scores do not depend on the method, unless the model was
    given outright, when they are the scores themselves.
    """

    def __init__(self, family: Family, method: str = "auto") -> None:
        check_choice("method", method, tails.METHODS)
        self.family, self.method = family, method
        self._null, self._scope = family.null, family.scope
        # A ranking asks twice for each row, and the slow routes should run once.
        self._slow_moments: dict[int, tuple[float, float, float]] = {}
        self._exact: dict[tuple[int, int], tuple[float, float]] = {}
        self._presence: dict[int, Presence] = {}

    @property
    def block_size(self) -> int:
        """So many members take a fraction of a second, and their arrays fit the cache."""
        if not self.family.has_closed_form:
            return 16 if self._null.model.chain.states <= _QUICK_STATES else 1
        if self.method not in tails.AUTOMATON_METHODS:
            return 32768
        by_renewal = self.family.is_cheap and self._scope.records is None
        return 1024 if by_renewal and self._null.model.period == 1 else 16

    def adjusted(self, members: Integers, observed: Integers) -> Floats:
        """The adjusted scores alone."""
        moments = self.moments(members)
        if self._null.known:
            return self.scores(members, observed, moments)[0]
        smoothed = self._smoothed_moments(members)
        return adjusted_scores(
            observed, moments, self._null, smoothed, self._anchors(members, observed, moments)
        )

    def columns(
        self,
        members: Integers,
        observed: Integers,
        adjusted: Floats | None = None,
        qvalues: Floats | None = None,
    ) -> dict[str, Floats | Integers | Log10]:
        """The columns from ``observed`` to ``qvalue``, as `statistic_columns` gives them."""
        moments = self.moments(members)
        score, variance = self.scores(members, observed, moments)
        is_settled = adjusted is not None or self._null.known
        return statistic_columns(
            observed,
            moments,
            self._null,
            score=score,
            sigma=self._null.sigma(1.0, variance),
            smoothed=self._smoothed_moments(members),
            exact=None if is_settled else self._anchors(members, observed, moments),
            adjusted=adjusted,
            qvalues=qvalues,
        )

    def moments(self, members: Integers) -> Moments:
        """The moments of the counts, in the scope's counting mode."""
        if self._scope.counting == "overlapping" and self.family.has_closed_form:
            return self.family.closed_form(members, Overlaps.NET)
        values, rough = np.zeros((3, len(members))), np.ones(len(members), dtype=bool)
        if self.family.has_closed_form:
            separate, rough = self._non_overlapping(members)
            values[:] = separate[:3]
            for rows, presence in self._presences(members):
                values[:, rows] = presence.moments(separate.take(rows))[:3]
        for row in np.flatnonzero(rough):
            values[:, row] = self._moments_slowly(int(members[row]))
        ceiling = None if self._scope.records is None else self._trials(members)
        return Moments(values[0], values[1], values[2], None, ceiling)

    def scores(
        self, members: Integers, observed: Integers, moments: Moments
    ) -> tuple[Floats, Floats]:
        """Plug-in scores by the method, and their variances times the training windows."""
        expected, variance, estimation, clumps, _ = moments
        if self.method in tails.AUTOMATON_METHODS:
            return self.family.slow_scores(members, observed, self.method)
        if self.method == "binomial":
            score, slope = tails.binomial_scores(observed, expected, self._trials(members))
        elif self.method == "gaussian":
            score, slope = tails.gaussian_scores(observed, expected, variance, clumps)
        elif self.method == "compound-poisson":
            score, slope = tails.compound_poisson_scores(
                observed, expected, self._whole_clumps(members, moments)
            )
        else:
            score, slope = tails.matched_scores(observed, expected, variance, clumps)
        error = slope**2 * estimation
        better = self._better_scores(members, observed, moments) if self.method == "auto" else None
        if better is not None:
            rows = np.flatnonzero(~np.isnan(better[0]))
            score[rows], error[rows] = better[:, rows]
        return score, error

    def _anchors(self, members: Integers, observed: Integers, moments: Moments) -> Floats | None:
        better = self._better_scores(members, observed, moments)
        return None if better is None else better[0]

    def _better_scores(
        self, members: Integers, observed: Integers, moments: Moments
    ) -> Floats | None:
        """Rows of scores and variances to replace the matched law's, with NaN where it stands."""
        doubtful = np.flatnonzero(self._doubtful(members, observed, moments))
        if not len(doubtful) and self._scope.records is None:
            return None
        better = np.full((2, len(members)), np.nan)
        if self._scope.records is not None and self.family.has_closed_form:
            separate, _ = self._non_overlapping(members)
            for rows, presence in self._presences(members):
                better[:, rows] = presence.scores(observed[rows], separate.take(rows))
        with suppress(LimitError):  # Past the limit on states, the matched law is all there is.
            better[:, doubtful] = self._exact_scores(members[doubtful], observed[doubtful])
        return better

    def _doubtful(self, members: Integers, observed: Integers, moments: Moments) -> Flags:
        """Where the closed forms could miss the tolerance, if the exact method can replace them."""
        if not self.family.has_closed_form:
            return np.full(len(members), self.family.is_cheap or self._scope.records is not None)
        doubtful = np.zeros(len(members), dtype=bool)
        if not self.family.is_cheap:
            is_plain = self._scope.counting == "overlapping"
            return doubtful if is_plain else self._non_overlapping(members)[1]
        if self._scope.counting != "overlapping":
            doubtful = np.abs(observed - moments.expected) < _TOO_CLOSE * moments.variance
        if self._scope.records is not None:
            return doubtful | self._non_overlapping(members)[1]
        span, windows = self.family.length, self._scope.windows(self.family.length)
        crowd = _CROWDED * windows / max(span, 6)
        doubtful |= (observed > max(int(crowd), 1)) | (moments.expected > crowd)
        if moments.clumps is not None:
            overlap = moments.clumps[0] + moments.clumps[2]
            lengthened = overlap * observed > self._longest_clumps * moments.expected
            doubtful |= lengthened & (observed > 1)
        return doubtful & (moments.expected > 0)

    @cached_property
    def _longest_clumps(self) -> float:
        stretches = self._scope.stretches
        are_short = stretches.letters < _SHORT_STRETCH * stretches.counts.sum()
        return _LONG_CLUMPS_IN_SHORT_STRETCHES if are_short else _LONG_CLUMPS

    def _exact_scores(self, members: Integers, observed: Integers) -> Floats:
        keys = list(zip(members.tolist(), observed.tolist(), strict=True))
        if new := [row for row, key in enumerate(keys) if key not in self._exact]:
            results = self.family.slow_scores(members[new], observed[new], "exact")
            self._exact.update(
                zip([keys[row] for row in new], zip(*results, strict=True), strict=True)
            )
        return np.array([self._exact[key] for key in keys]).reshape(-1, 2).T

    def _moments_slowly(self, member: int) -> tuple[float, float, float]:
        if member not in self._slow_moments:
            expected, variance, gradient = self.family.slow_moments(member)
            estimation = float(self._null.estimation_variance(gradient))
            self._slow_moments[member] = expected, variance, estimation
        return self._slow_moments[member]

    def _non_overlapping(self, members: Integers) -> tuple[Moments, Flags]:
        """The moments of non-overlapping counts, and where they should be found the slow way."""
        from markovpat.significance.separate_counts import non_overlapping

        plain = self.family.closed_form(members, Overlaps.PLAIN)
        return non_overlapping(plain), self.family.rough(members, plain)

    def _presences(self, members: Integers) -> Iterator[tuple[Flags, Presence]]:
        """If records are what is counted, the rows of each span with the law that they share."""
        if self._scope.records is None:
            return
        from markovpat.significance.separate_counts import Presence

        spans = np.broadcast_to(self.family.spans(members), members.shape)
        for span in np.unique(spans).tolist():
            if span not in self._presence:
                self._presence[span] = Presence(self._scope.records, span)
            yield spans == span, self._presence[span]

    def _trials(self, members: Integers) -> Floats:
        trials = np.full(len(members), self.family.windows(members), dtype=np.float64)
        for rows, presence in self._presences(members):
            trials[rows] = presence.records
        return trials

    def _whole_clumps(self, members: Integers, moments: Moments) -> tails.Clumps:
        if self._scope.counting != "overlapping":
            return np.zeros((4, len(members)))
        if self.family.has_closed_form:
            clumps = self.family.closed_form(members, Overlaps.CHAINED).clumps
            assert clumps is not None
            return clumps
        return tails.geometric_clumps(moments.expected, moments.variance)

    def _smoothed_moments(self, members: Integers) -> Moments | None:
        return None if self._smoothed is None else self._smoothed.moments(members)

    @cached_property
    def _smoothed(self) -> FamilyScorer | None:
        null = self._null.smoothed
        return None if null is None else FamilyScorer(self.family.under(null))
