"""Families: large sets of like patterns, each named by an integer, that are scored in bulk."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, NamedTuple

from markovpat.arrays import Flags, Floats, Integers
from markovpat.sequences.stretches import Stretches
from markovpat.significance.null import Null
from markovpat.significance.scoring import Moments
from markovpat.significance.word_moments import Overlaps, WordMoments, windows_by_phase

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from markovpat.sequences.alphabet import Alphabet
    from markovpat.significance.exact.presence import RecordKinds

# Renewal formulas are first-order in these.
_MOST_SELF_OVERLAP, _MOST_OVERLAP, _MOST_COVERAGE = 0.05, 0.2, 0.02


class Scope(NamedTuple):
    """Where and how occurrences are counted. ``records`` is needed for presence only."""

    alphabet: Alphabet
    stretches: Stretches
    strands: str = "forward"
    counting: str = "overlapping"
    phase: int | None = None
    records: RecordKinds | None = None

    def windows(self, span: int) -> float:
        """The places where a counted occurrence could start."""
        if self.phase is None:
            return self.stretches.windows(span)
        return windows_by_phase(self.stretches, span, 3)[self.phase]


class Family(ABC):
    """Patterns that have quick approximate moments, and a slow route that is always right.

    Attributes
    ----------
    has_closed_form : bool
        Whether `closed_form` can be used at all under this model.
    is_cheap : bool
        Whether exact scores are quick enough to replace the matched law wherever that is rough.
    """

    has_closed_form: bool
    is_cheap: bool

    def __init__(self, null: Null, length: int, scope: Scope) -> None:
        self.null, self.length, self.scope = null, length, scope

    @abstractmethod
    def under(self, null: Null) -> Family:
        """The same patterns under another model."""

    @abstractmethod
    def labels(self, members: Integers) -> dict[str, NDArray[Any]]:
        """The columns that name the members."""

    @abstractmethod
    def spans(self, members: Integers) -> Integers | int:
        """The letters that an occurrence covers."""

    @abstractmethod
    def windows(self, members: Integers) -> Floats | float:
        """The places where an occurrence could start."""

    @abstractmethod
    def closed_form(self, members: Integers, overlaps: Overlaps) -> Moments:
        """The moments of overlapping counts, whatever the scope's counting mode."""

    @abstractmethod
    def rough(self, members: Integers, plain: Moments) -> Flags:
        """Where the moments of separate counts must not be derived from these overlapping ones."""

    @abstractmethod
    def slow_moments(self, member: int) -> tuple[float, float, Floats]:
        """The mean, the variance and the gradient of the log mean, in the scope's counting mode."""

    @abstractmethod
    def slow_scores(
        self, members: Integers, observed: Integers, method: str
    ) -> tuple[Floats, Floats]:
        """Scores by "exact" or "large-deviations", and their estimation variances."""


class Words(Family):
    """The words of one length, by their indices in alphabetical order."""

    is_cheap = True

    def __init__(self, null: Null, length: int, scope: Scope) -> None:
        super().__init__(null, length, scope)
        self._chain, self._windows = null.model.chain, scope.windows(length)
        self._places = scope.stretches if scope.records is None else scope.records
        self.has_closed_form = length >= self._chain.order
        if self.has_closed_form:
            self._moments = WordMoments(
                self._chain,
                length,
                scope.stretches,
                strands=scope.strands,
                symmetric=null.model.strands == "both",
                phase=scope.phase,
            )

    def under(self, null: Null) -> Words:
        return Words(null, self.length, self.scope)

    def labels(self, members: Integers) -> dict[str, NDArray[Any]]:
        return {"word": self.scope.alphabet.words(members, self.length)}

    def spans(self, members: Integers) -> int:
        return self.length

    def windows(self, members: Integers) -> float:
        return self._windows

    def closed_form(self, members: Integers, overlaps: Overlaps) -> Moments:
        return self._moments(members, overlaps)

    def rough(self, members: Integers, plain: Moments) -> Flags:
        assert plain.clumps is not None
        own, _, skew, _ = plain.clumps
        crowded = plain.expected * self.length > _MOST_COVERAGE * self._windows
        return crowded | (own > _MOST_SELF_OVERLAP) | (own + skew > _MOST_OVERLAP)

    def slow_moments(self, member: int) -> tuple[float, float, Floats]:
        from markovpat.significance.exact.moments import count_moments
        from markovpat.significance.exact.words import word_automaton

        both, overlapping = self.scope.strands == "both", self.scope.counting != "non-overlapping"
        automaton = word_automaton(member, self.length, self._chain.size, both, overlapping)
        phase = self.scope.phase
        last_phase = None if phase is None else (phase + self.length - 1) % 3
        return count_moments(automaton, self._chain, self._places, phase=last_phase)

    def slow_scores(
        self, members: Integers, observed: Integers, method: str
    ) -> tuple[Floats, Floats]:
        from markovpat.significance.exact.words import word_scores

        return word_scores(
            self.null,
            self._places,
            members,
            self.length,
            observed,
            method=method,
            strands=self.scope.strands,
            counting="overlapping" if self.scope.records else self.scope.counting,
            phase=self.scope.phase,
            threads=1,
        )
