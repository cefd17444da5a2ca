"""Checking what a caller asks to have searched, before any work is done."""

from __future__ import annotations

from typing import NamedTuple

from markovpat.arrays import Integers
from markovpat.errors import UsageError, check_choice, check_integer
from markovpat.markov.windows import COUNTINGS, check_strands
from markovpat.sequences.alphabet import Alphabet
from markovpat.significance.patterns.counting import Mode
from markovpat.significance.patterns.lists import PatternSource, named_patterns
from markovpat.significance.patterns.pattern import Pattern
from markovpat.table import Labels


class Request(NamedTuple):
    """Patterns as they were given, and as they are searched for on the forward strand."""

    names: list[str]
    given: list[Pattern]
    searched: list[Pattern]
    mode: Mode

    @classmethod
    def parse(
        cls, patterns: PatternSource, alphabet: Alphabet, strands: str, mismatches: int, mode: Mode
    ) -> Request:
        """Parse the patterns, and refuse options that do not suit them."""
        check_strands(strands, alphabet)
        check_choice("counting", mode.counting, COUNTINGS)
        check_choice("phase", mode.phase, (None, 0, 1, 2))
        named = named_patterns(patterns, alphabet, check_integer("mismatches", mismatches))
        given = [pattern for _, pattern in named]
        for pattern in given:
            if mode.circular and pattern.anchored:
                raise UsageError(f"{pattern.text} is tied to an end, which a circle does not have")
            if mode.phase is not None and pattern.shortest != pattern.longest:
                raise UsageError(f"counting by phase needs one length, but {pattern.text} varies")
        searched = [pattern.on_strands(strands) for pattern in given]
        return cls([name for name, _ in named], given, searched, mode)

    def labels(self, indices: Integers) -> dict[str, Labels]:
        """The column ``pattern``, and ``name`` if any pattern has one, for these indices."""
        columns = {"pattern": Labels(indices, [pattern.label for pattern in self.given])}
        if any(self.names):
            columns["name"] = Labels(indices, self.names)
        return columns
