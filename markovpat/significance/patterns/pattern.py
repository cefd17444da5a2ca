"""A parsed pattern: alternatives made of letter classes, each with bounds on its repeats."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from markovpat.sequences.alphabet import Alphabet


class Element(NamedTuple):
    """From ``least`` to ``most`` letters of a class, which has a bit for each letter's code."""

    letters: int
    least: int = 1
    most: int = 1


class Branch(NamedTuple):
    """One alternative of a pattern, perhaps anchored to the start or the end of a record."""

    elements: tuple[Element, ...]
    at_start: bool = False
    at_end: bool = False

    @property
    def shortest(self) -> int:
        """The length of the shortest match."""
        return sum(element.least for element in self.elements)

    @property
    def longest(self) -> int:
        """The length of the longest match."""
        return sum(element.most for element in self.elements)

    def positions(self) -> list[tuple[int, int]]:
        """The class of each letter of the longest match, and its rank if it may be left out."""
        return [
            (letters, max(repeat + 1 - least, 0))
            for letters, least, most in self.elements
            for repeat in range(most)
        ]

    def merged(self) -> Branch:
        """The same branch with runs of one class joined, so that equal branches compare equal."""
        elements = []
        present = (element for element in self.elements if element.most)
        for letters, run in groupby(present, key=lambda element: element.letters):
            _, least, most = zip(*run, strict=True)
            elements.append(Element(letters, sum(least), sum(most)))
        return self._replace(elements=tuple(elements))

    def backwards(self) -> Branch:
        """The branch as read from its end to its start."""
        return Branch(self.elements[::-1], self.at_end, self.at_start)

    def reverse_complement(self) -> Branch:
        """What the forward strand holds where the reverse strand matches this branch."""
        # The complement of code c is 3 - c, so a class's four bits are reversed.
        elements = (
            Element(int(f"{letters:04b}"[::-1], 2), least, most)
            for letters, least, most in self.elements
        )
        return self._replace(elements=tuple(elements)).backwards()


@dataclass(frozen=True)
class Pattern:
    """A set of words. Its count is the number of positions where at least one of them ends.

    Attributes
    ----------
    text : str
        The pattern as the user wrote it.
    branches : tuple of Branch
        The alternatives.
    alphabet : Alphabet
        The alphabet that the classes refer to.
    mismatches : int
        How many letters of a match may fall outside their class.
    """

    text: str
    branches: tuple[Branch, ...]
    alphabet: Alphabet
    mismatches: int = 0

    @property
    def label(self) -> str:
        """The text for tables: in upper case as words are, but for PROSITE's x."""
        return self.text if "x" in self.text else self.text.upper()

    @cached_property
    def shortest(self) -> int:
        """The length of the shortest match."""
        return min(branch.shortest for branch in self.branches)

    @cached_property
    def longest(self) -> int:
        """The length of the longest match."""
        return max(branch.longest for branch in self.branches)

    @cached_property
    def anchored(self) -> bool:
        """Whether any branch is tied to an end of the record."""
        return any(branch.at_start or branch.at_end for branch in self.branches)

    @property
    def any_letter(self) -> int:
        """The class that holds the whole alphabet."""
        return (1 << len(self.alphabet)) - 1

    @cached_property
    def informative_letters(self) -> int:
        """The fewest letters outside gaps that a match has."""
        any_letter = self.any_letter
        return min(
            sum(least for letters, least, _ in branch.elements if letters != any_letter)
            for branch in self.branches
        )

    @property
    def span(self) -> int:
        """The most letters from a match's first informative letter to its last."""
        return max(
            branch.longest
            - sum(
                branch.elements[end].most
                for end in {0, len(branch.elements) - 1}
                if branch.elements[end].letters == self.any_letter
            )
            for branch in self.branches
        )

    @cached_property
    def word(self) -> int | None:
        """The index of the pattern's only word, if it is a plain word."""
        (elements, at_start, at_end), *others = self.branches
        if others or at_start or at_end or self.mismatches:
            return None
        index, size = 0, len(self.alphabet)
        for letters, least, most in elements:
            if least != most or letters.bit_count() > 1:
                return None
            for _ in range(least):
                index = index * size + letters.bit_length() - 1
        return index

    def with_branches(self, branches: Iterable[Branch]) -> Pattern:
        """The pattern with other alternatives, each kept once."""
        return replace(self, branches=tuple(dict.fromkeys(branches)))

    def on_strands(self, strands: str) -> Pattern:
        """What to look for on the forward strand. A palindrome is its own reverse complement."""
        if strands == "forward":
            return self
        return self.with_branches([*self.branches, *map(Branch.reverse_complement, self.branches)])
