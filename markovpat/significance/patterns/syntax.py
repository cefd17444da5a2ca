"""Reading one pattern: IUPAC codes, classes, gaps, alternatives, PROSITE and cut marks.

The notations share one grammar, because they do not clash: brackets that hold numbers repeat what
comes before them, and brackets that hold letters make a class or a group.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby, product
from typing import NoReturn

from markovpat.errors import LimitError, PatternError, UsageError
from markovpat.sequences.alphabet import Alphabet
from markovpat.significance.patterns.pattern import Branch, Element, Pattern

MAX_LENGTH = 2_000
"""The most letters that a match may have."""

MAX_BRANCHES = 5_000
"""The most alternatives that a pattern may have, once its groups are multiplied out."""

MAX_POSITIONS = 100_000
"""The most letters in the longest matches of all its alternatives together."""

MAX_NESTING = 50
"""How deep groups may lie within one another."""

# Dashes, cut marks, cut offsets, and the 5' and 3' that catalogues print around a site.
_DECORATION = re.compile(
    r"""[35]['′´’](?:\.{3}|…)? | \.{3}(?=\s*3['′´’]) | \s*[-–]\s* | [\^_/'↓↑▼▲…]
    | \s*\(\s*[-−+]?\d+\s*/\s*[-−+]?\d+\s*\) | \s+(?=[|,)]|(?:\.{3}\s*)?3['′´’]|$)
    | (?<=[|,('′´’.…])\s+""",
    re.VERBOSE,
)
_BOUNDS = r"\s*(\d*)\s*(?:([,-])\s*(\d*)\s*)?"
_REPEAT = re.compile(rf"\{{{_BOUNDS}\}}|\({_BOUNDS}\)|(\d+)(?![\d'′´’])")
_CLOSERS = {"[": "]", "{": "}"}
_REMEDIES = {
    "*": "repeats need an upper bound, such as {0,20}",
    "+": "repeats need an upper bound, such as {1,20}",
    "$": "write > to tie a pattern to the end of a record",
    " ": "a pattern has no spaces; separate alternatives with |",
}


def parse_pattern(text: str, alphabet: Alphabet, mismatches: int = 0) -> Pattern:
    """Parse a pattern, or raise a PatternError that points at the first wrong character."""
    if not isinstance(text, str):
        raise UsageError(f"a pattern must be a string, got {text!r}")
    text = text.strip()
    classes = _classes(alphabet)
    if 0 < len(text) <= MAX_LENGTH and "." not in text and all(map(classes.__contains__, text)):
        branches = [_plain_branch(map(classes.__getitem__, text))]
    else:
        branches = _Parser(text, alphabet).pattern()
    pattern = Pattern(text, tuple(dict.fromkeys(branches)), alphabet, mismatches)
    if mismatches and mismatches >= pattern.informative_letters:
        raise UsageError(
            f"{text} has {pattern.informative_letters} informative letters, so with "
            f"{mismatches} mismatches it would match everywhere; allow fewer"
        )
    return pattern


def _plain_branch(classes: Iterable[int]) -> Branch:
    """The branch of bare letters and codes, which most patterns are. It needs no grammar."""
    runs = [(letters, len(list(run))) for letters, run in groupby(classes)]
    return Branch(tuple([Element(letters, length, length) for letters, length in runs]))


@cache
def _classes(alphabet: Alphabet) -> dict[str, int]:
    """The class that each character stands for, in either case."""
    letters = {letter: 1 << code for code, letter in enumerate(alphabet.letters)}
    classes = dict.fromkeys("NX.", sum(letters.values()))
    if alphabet.complementable:
        classes["T"] = classes["U"] = letters[alphabet.letters[3]]
    for code, members in alphabet.ambiguity.items():
        if members and set(members) <= set(letters):
            classes[code] = sum(letters[member] for member in set(members))
    classes |= letters
    return classes | {code.lower(): members for code, members in classes.items()}


class _Parser:
    """Recursive descent. Each rule returns the alternatives that its text stands for."""

    def __init__(self, text: str, alphabet: Alphabet) -> None:
        self.text, self.alphabet, self.index, self.depth = text, alphabet, 0, 0
        self.classes = _classes(alphabet)
        # PROSITE ends a pattern with a full stop; a pattern with other dots uses them as gaps.
        closed = text.endswith(".") and text.count(".") == 1 and "." not in alphabet.letters
        self.end = len(text) - closed

    def pattern(self) -> list[Branch]:
        branches = self._alternatives()
        if self.index < self.end:
            self._fail("this bracket closes nothing")
        if not all(branch.shortest for branch in branches):
            self._fail("a match must have at least one letter", 0)
        _check_size(len(branches), sum(branch.longest for branch in branches) // len(branches))
        return [branch.merged() for branch in branches]

    def _alternatives(self) -> list[Branch]:
        branches = self._sequence()
        while self._peek() in ("|", ","):
            self.index += 1
            branches += self._sequence()
            _check_size(len(branches), 0)
        return branches

    def _sequence(self) -> list[Branch]:
        branches = [Branch(())]
        empty = True
        while (character := self._peek()) in self.classes or character not in ("", "|", ",", ")"):
            start, empty = self.index, False
            branches = self._joined(branches, self._repeated(self._atom()), start)
        if empty:
            self._fail("expected a letter here")
        return branches

    def _atom(self) -> list[Branch]:
        character, start = self.text[self.index], self.index
        self.index += 1
        if character in self.classes:
            return [Branch((Element(self.classes[character]),))]
        if character in "<>":
            return [Branch((), character == "<", character == ">")]
        if character in "({" and _REPEAT.match(self.text, start):
            self._fail("a repeat must follow a letter, a class or a group", start)
        if character in _CLOSERS:
            return self._class(start)
        if character == "(":
            return self._group(start)
        self._unknown(start)

    def _group(self, start: int) -> list[Branch]:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise LimitError(f"groups may be nested at most {MAX_NESTING} deep")
        branches = self._alternatives()
        if self._peek() != ")":
            self._fail("this bracket is never closed", start)
        self.index += 1
        self.depth -= 1
        return branches

    def _class(self, start: int) -> list[Branch]:
        """``[AG]``, ``[^AG]``, ``{AG}``, or PROSITE's ``[G>]``: G or the end of the record."""
        opener = self.text[start]
        stop = self.text.find(_CLOSERS[opener], start)
        if stop < 0:
            self._fail("this bracket is never closed", start)
        caret = self.text.startswith("[^", start)
        excluding = caret or opener == "{"
        letters, anchors = 0, []
        for index in range(start + 1 + caret, stop):
            character = self.text[index]
            if character in self.classes:
                letters |= self.classes[character]
            elif character in "<>" and not excluding:
                anchors.append(Branch((), character == "<", character == ">"))
            elif character not in "/,":
                self._unknown(index)
        if letters and excluding:
            letters ^= (1 << len(self.alphabet)) - 1
        if not letters:
            self._fail("this class holds no letter", start)
        self.index = stop + 1
        return [Branch((Element(letters),)), *anchors]

    def _repeated(self, branches: list[Branch]) -> list[Branch]:
        start = self.index
        bounds = self._bounds()
        if bounds is None:
            return branches
        least, most = bounds
        if any(branch.at_start or branch.at_end for branch in branches):
            self._fail("an anchor cannot be repeated", start)
        _check_size(0, most * max(branch.longest for branch in branches))
        if len(branches) == 1 and [element[1:] for element in branches[0].elements] == [(1, 1)]:
            return [Branch((Element(branches[0].elements[0].letters, least, most),))]
        repeats, copies = [], [Branch(())]
        for count in range(most + 1):
            if count:
                copies = self._joined(copies, branches, start)
            if count >= least:
                repeats += copies
                _check_size(len(repeats), 0)
        return repeats

    def _bounds(self) -> tuple[int, int] | None:
        """The bounds of ``?``, ``{2}``, ``{2,4}``, ``(2,4)`` or a bare number, if one is next."""
        character = self.text[self.index : self.index + 1]
        if character in self.classes:
            return None
        if character == "?":
            self.index += 1
            return 0, 1
        found = _REPEAT.match(self.text, self.index)
        if found is None:
            return None
        fields = [field for field in found.groups() if field is not None]
        least, most = fields[0] or "0", fields[-1]
        if not most:
            self._fail("a repeat needs an upper bound, such as {2,20}")
        if max(float(least), float(most)) > MAX_LENGTH:
            _check_size(0, MAX_LENGTH + 1)
        if int(least) > int(most):
            self._fail(f"this repeat runs from {least} down to {most}; put the smaller first")
        self.index = found.end()
        return int(least), int(most)

    def _joined(self, heads: list[Branch], tails: list[Branch], start: int) -> list[Branch]:
        _check_size(len(heads) * len(tails), 0)
        branches = list(self._pairs(heads, tails, start))
        _check_size(len(branches), max(branch.longest for branch in branches))
        return branches

    def _pairs(self, heads: list[Branch], tails: list[Branch], start: int) -> Iterator[Branch]:
        for head, tail in product(heads, tails):
            if head.elements and tail.at_start:
                self._fail("< must come before every letter", start)
            if head.at_end and tail.elements:
                self._fail("nothing may follow >", start)
            at_start, at_end = head.at_start or tail.at_start, head.at_end or tail.at_end
            yield Branch(head.elements + tail.elements, at_start, at_end)

    def _peek(self) -> str:
        """Move to the next character that means something, and return it; "" at the end."""
        while self.index < self.end:
            character = self.text[self.index]
            if character in self.alphabet.letters:
                return character
            decoration = _DECORATION.match(self.text, self.index, self.end)
            if decoration is None:
                return character
            self.index = decoration.end()
        return ""

    def _unknown(self, index: int) -> NoReturn:
        character, name = self.text[index], self.alphabet.name
        cause = f"{character!r} is not a letter or a code of the {name} alphabet"
        if character in "]}":
            cause = "this bracket closes nothing"
        self._fail(_REMEDIES.get(character, cause), index)

    def _fail(self, cause: str, index: int | None = None) -> NoReturn:
        raise PatternError(cause, self.text, self.index if index is None else index)


def _check_size(branches: int, length: int) -> None:
    if branches > MAX_BRANCHES:
        raise LimitError(
            f"a pattern may have at most {MAX_BRANCHES:,} alternatives; write classes such as "
            "[AG] in place of groups, or split it"
        )
    if branches * length > MAX_POSITIONS:
        raise LimitError(
            f"a pattern's alternatives may have at most {MAX_POSITIONS:,} letters in all; split it"
        )
    if length > MAX_LENGTH:
        raise LimitError(f"a pattern may match at most {MAX_LENGTH:,} letters; shorten its gaps")
