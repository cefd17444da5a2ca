"""The family of spaced pairs: two words of one length, with any letters between them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from markovpat.arrays import Flags, Floats, Integers, share
from markovpat.errors import LimitError
from markovpat.markov.spaced_pairs import check_pairs, count_spaced_pairs
from markovpat.markov.word_counts import reverse_complements
from markovpat.significance.families import Family, Scope
from markovpat.significance.null import Null
from markovpat.significance.patterns.layout import Layout
from markovpat.significance.scoring import Moments
from markovpat.significance.spaced_moments import Pairs, SpacedMoments
from markovpat.significance.word_moments import Overlaps
from markovpat.significance.word_rows import Rows, dense_rows

if TYPE_CHECKING:
    from markovpat.sequences.collection import Sequences
    from markovpat.significance.patterns.scorer import PatternScorer

MAX_PAIRED_WORDS = 1024
"""The most words that either half of a pair can be: 5 bases, or 2 amino acids."""

# The closed form keeps a table with the cube of the states.
_CLOSED_FORM_STATES = 64
# Among fewer words than this, chance overlaps are too common for the renewal formulas.
_RENEWAL_WORDS = 16
# Past this overlap the renewal formulas are rough. Up to this span, an automaton replaces them in
# milliseconds.
_MOST_OVERLAP, _QUICK_SPAN = 0.1, 12


class SpacedPairs(Family):
    """A member is ``(spacing's position * words + first) * words + second``."""

    is_cheap = False

    def __init__(
        self, null: Null, length: int, scope: Scope, spacings: Sequence[int], layout: Layout
    ) -> None:
        super().__init__(null, length, scope)
        self._spacings, self._layout = np.array(spacings), layout
        self._words, chain = len(scope.alphabet) ** length, null.model.chain
        if self._words > MAX_PAIRED_WORDS:
            raise LimitError(
                f"each half of a spaced pair is one of at most {MAX_PAIRED_WORDS:,} words "
                f"(MAX_PAIRED_WORDS), but length {length} gives {self._words:,}"
            )
        check_pairs(scope.alphabet, length, len(spacings))
        self.has_closed_form = (
            chain.order <= length
            and chain.states <= _CLOSED_FORM_STATES
            and (scope.counting == "overlapping" or self._words >= _RENEWAL_WORDS)
        )
        if self.has_closed_form:
            self._moments = SpacedMoments(null, length, scope.stretches, spacings)

    def count(self, sequences: Sequences, min_count: int, **options: Any) -> Rows:
        """The rows of a table; the options are those of `count_spaced_pairs`."""
        counts = count_spaced_pairs(sequences, self.length, self._spacings.tolist(), **options)
        size = len(self.scope.alphabet)
        return dense_rows(counts.ravel(), size, 2 * self.length, self.scope.strands, min_count)

    def under(self, null: Null) -> SpacedPairs:
        return SpacedPairs(null, self.length, self.scope, self._spacings.tolist(), self._layout)

    def labels(self, members: Integers) -> dict[str, NDArray[Any]]:
        """Each pair as a pattern, such as ``ACGN{4}CGT``, and its spacing."""
        pairs, alphabet = self._pairs(members), self.scope.alphabet
        wildcard = "N" if alphabet.complementable else "X" if alphabet.name == "protein" else "."
        gaps = [f"{wildcard}{{{spacing}}}" if spacing else "" for spacing in self._spacings]
        between = np.array(gaps, dtype=np.bytes_)[members // self._words**2]
        first, second = (alphabet.words(half, self.length) for half in pairs[:2])
        text = np.char.add(np.char.add(first, between), second)
        return {"word": text, "spacing": pairs.offset - self.length}

    def spans(self, members: Integers) -> Integers:
        return self._pairs(members).offset + self.length

    def windows(self, members: Integers) -> Floats:
        windows = [self.scope.windows(2 * self.length + spacing) for spacing in self._spacings]
        return np.array(windows, dtype=np.float64)[members // self._words**2]

    def closed_form(self, members: Integers, overlaps: Overlaps) -> Moments:
        moments, pairs = self._moments, self._pairs(members)
        counted = self._with_mirror(pairs, self.scope.strands == "both")
        chances = [moments.probability(kind) * weight for kind, weight in counted]
        probability = np.sum(chances, axis=0)
        weighted = [
            (kind, share(chance, probability))
            for (kind, _), chance in zip(counted, chances, strict=True)
        ]
        surplus, overlap, reach = np.sum(
            [
                part * weight * np.array(moments.covariances(kind, later))
                for kind, part in weighted
                for later, weight in counted
            ],
            axis=0,
        )
        expected, clumps = probability * moments.windows(pairs), np.zeros((4, len(members)))
        clumps[0] = np.maximum(
            surplus - probability / 2 if overlaps == Overlaps.NET else overlap, 0
        )
        # An overlap at a short shift adds only a few letters, and one further on a whole pair.
        clumps[3] = np.clip(share(reach, overlap) / self.length, 0, 1)
        variance = expected * (1 - probability + 2 * surplus)
        if self.scope.counting == "non-overlapping":
            # Renewal theory takes each match to end the past, which one with a gap does not quite.
            # This is the measured size of the mean's error, and it must not pass for a finding.
            variance += (expected * overlap * (np.abs(surplus) / 4 + overlap / 20)) ** 2
        return Moments(expected, variance, moments.estimation(weighted), clumps)

    def rough(self, members: Integers, plain: Moments) -> Flags:
        assert plain.clumps is not None
        return (plain.clumps[0] > _MOST_OVERLAP) & (self.spans(members) <= _QUICK_SPAN)

    def slow_moments(self, member: int) -> tuple[float, float, Floats]:
        return self._scorer(member).moments(self.null.model.chain)

    def slow_scores(
        self, members: Integers, observed: Integers, method: str
    ) -> tuple[Floats, Floats]:
        results = np.empty((2, len(members)))
        for row, (member, count) in enumerate(
            zip(members.tolist(), observed.tolist(), strict=True)
        ):
            tail = self._scorer(member).tail(self.null.model.chain, count, method)
            results[:, row] = tail.score, self.null.estimation_variance(tail.gradient)
        return results[0], results[1]

    def _pairs(self, members: Integers) -> Pairs:
        rest, second = np.divmod(members, self._words)
        position, first = np.divmod(rest, self._words)
        return Pairs(first, second, self._spacings[position] + self.length)

    def _with_mirror(self, pairs: Pairs, both: bool) -> list[tuple[Pairs, Floats]]:
        """The pairs and, on both strands, their reverse complements, of weight 0 if the same."""
        kinds: list[tuple[Pairs, Floats]] = [(pairs, np.ones(len(pairs.first)))]
        if both:
            second, first = (reverse_complements(half, self.length) for half in pairs[:2])
            kinds.append((Pairs(first, second, pairs.offset), 1.0 * (first != pairs.first)))
        return kinds

    def _scorer(self, member: int) -> PatternScorer:
        from markovpat.significance.patterns.counting import Mode
        from markovpat.significance.patterns.scorer import PatternScorer
        from markovpat.significance.patterns.syntax import parse_pattern

        text = self.labels(np.array([member]))["word"][0].decode()
        pattern = parse_pattern(text, self.scope.alphabet).on_strands(self.scope.strands)
        mode = Mode(self.scope.counting, self.scope.stretches.circular)
        return PatternScorer(pattern, self._layout, mode)
