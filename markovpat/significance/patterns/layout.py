"""The shape of the scored sequences: all that the law of a count needs to know of them."""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cached_property, lru_cache

import numpy as np

from markovpat.arrays import Flags, Floats, Integers
from markovpat.sequences.circles import open_circles
from markovpat.sequences.collection import Sequences
from markovpat.sequences.stretches import Stretches, find_stretches
from markovpat.significance.exact.circles import is_listed
from markovpat.significance.exact.presence import RecordKinds
from markovpat.significance.patterns.pattern import Pattern
from markovpat.significance.word_moments import windows_by_phase


@dataclass(eq=False)
class Layout:
    """Each unbroken run of letters.

    Attributes
    ----------
    lengths, owners : ndarray of int
        Its length, and a number that it shares with the other stretches of its record.
    closed, first, last : ndarray of bool
        Whether it is a whole circle, starts its record, and ends it.
    """

    lengths: Integers
    owners: Integers
    closed: Flags
    first: Flags
    last: Flags

    def __post_init__(self) -> None:
        self._windows: dict[int, Floats] = {}
        self._anchored: dict[tuple[bool, bool], Layout] = {}

    @classmethod
    @lru_cache(maxsize=16)  # Many small calls share a length, and so the tables worked out for it.
    def single(cls, length: int, circular: bool = False) -> Layout:
        """One unbroken record."""
        whole = np.array([True])
        return cls(np.array([length]), np.array([0]), np.array([circular]), whole, whole)

    @classmethod
    def of(cls, sequences: Sequences, circular: bool = False) -> Layout:
        """The layout of some sequences."""
        parts, before = [], 0
        groups = list(open_circles(sequences, 0)) if circular else []
        for records, closed in groups or [(sequences, False)]:
            starts, ends = find_stretches(records.codes)
            owners = records.records_at(starts)
            first, last = starts == records.starts[owners], ends >= records.starts[owners + 1] - 2
            parts.append((ends - starts, owners + before, np.full(len(ends), closed), first, last))
            before += len(records)
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @cached_property
    def stretches(self) -> Stretches:
        """The histogram of the lengths."""
        lines = Stretches.from_lengths(self.lengths[~self.closed])
        if not self.closed.any():
            return lines
        return lines + Stretches.from_lengths(self.lengths[self.closed], circular=True)

    @cached_property
    def records(self) -> RecordKinds:
        """The stretches grouped by record."""
        return RecordKinds.from_stretches(self.lengths, self.owners, self.closed)

    def has_listed_circles(self, size: int) -> bool:
        """Whether any circle is so short that its law is found by listing, and by no formula."""
        stretches = self.stretches
        return stretches.circular and bool(
            is_listed(stretches.lengths, stretches.closed, size).any()
        )

    def records_with_room(self, length: int) -> int:
        """How many records could hold a match of this length."""
        owners = self.owners[self.closed | (self.lengths >= length)]
        return int(np.count_nonzero(np.diff(owners, prepend=-1)))

    def windows(self, longest: int, period: int) -> Floats:
        """``windows[length, phase of the first letter]``, if each stretch starts in phase 0."""
        table = self._windows.get(period)
        if table is None or len(table) <= longest:
            rows = [windows_by_phase(self.stretches, n, period) for n in range(2 * longest + 1)]
            self._windows[period] = table = np.array(rows)
        return table[: longest + 1]

    def open_to(self, pattern: Pattern) -> Layout:
        """Without the stretches that lack an end of a record to which every branch is tied."""
        at_start = all(branch.at_start for branch in pattern.branches)
        at_end = all(branch.at_end for branch in pattern.branches)
        if not (at_start or at_end):
            return self
        if (at_start, at_end) not in self._anchored:
            kept = (self.first | (not at_start)) & (self.last | (not at_end))
            columns = (getattr(self, field.name)[kept] for field in fields(self))
            self._anchored[at_start, at_end] = Layout(*columns)
        return self._anchored[at_start, at_end]
