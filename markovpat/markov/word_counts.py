"""`WordCounts`: a count for every word of one length, from which shorter words' counts follow."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from markovpat.errors import UsageError, check_integer
from markovpat.markov import _counting
from markovpat.sequences.alphabet import Alphabet
from markovpat.sequences.stretches import Stretches, merge_counts


def reverse_complements(indices: ArrayLike, length: int) -> NDArray[Any]:
    """The indices of the reverse complements of DNA words: uint64 for uint64, else int64."""
    indices = np.asarray(indices)
    dtype = np.uint64 if indices.dtype == np.uint64 else np.int64
    partners = np.zeros(indices.shape, dtype=dtype)
    if length:
        flat = np.ascontiguousarray(indices, dtype=dtype).reshape(-1).view(np.uint64)
        _counting.reverse_complements(flat, length, partners.reshape(-1).view(np.uint64))
    return partners


class Endings(NamedTuple):
    """A histogram of the last letters of stretches: one fewer than a word, or all there are.

    Every shorter word either begins a counted word or lies in one of these. A key packs the
    letters' index, their number, and the phase just past them.
    """

    keys: NDArray[np.int64]
    counts: NDArray[np.int64]

    @staticmethod
    def pack(
        words: NDArray[np.int64], lengths: NDArray[np.int64], phases: NDArray[np.int64] | int
    ) -> NDArray[np.int64]:
        return words << 7 | lengths << 2 | phases

    def merge(self, other: Endings) -> Endings:
        return Endings(*merge_counts(*map(np.concatenate, zip(self, other, strict=True))))

    def add_words(self, length: int, size: int, counts: NDArray[np.int64]) -> None:
        """Add the words of this length that lie in the endings to ``counts[phase, word]``."""
        keys, weights, (period, words) = self.keys, self.counts, counts.shape
        for distance in range(length, 32):
            reach = (keys >> 2 & 31) >= distance
            keys, weights = keys[reach], weights[reach]
            if not len(keys):
                return
            indices = (keys >> 7) // size ** (distance - length) % words
            if period > 1:
                indices += ((keys & 3) - distance) % period * words
            np.add.at(counts.reshape(-1), indices, weights)


@dataclass(frozen=True, eq=False, repr=False)
class WordCounts:
    """The counts of all the words of one length. `count_words` makes them.

    ``counts["GATC"]`` is one word's count, ``np.asarray(counts)`` all of them in alphabetical
    order, and ``a + b`` the counts of two sets of sequences together. On both strands a word's
    count includes its reverse complement's, and a palindrome counts once.

    Attributes
    ----------
    alphabet : Alphabet
    length : int
    forward : ndarray of int64
        The counts on the forward strand, with a row for each phase if ``period`` is 3. When a word
        and its reverse complement are counted as one pattern, other than by overlapping, the first
        in alphabetical order holds their count and the other 0.
    stretches : Stretches
        The unbroken runs of letters that were counted.
    strands : {"forward", "both"}
    counting : {"overlapping", "non-overlapping", "presence"}
    """

    alphabet: Alphabet
    length: int
    forward: NDArray[np.int64]
    stretches: Stretches
    strands: str = "forward"
    counting: str = "overlapping"
    endings: Endings | None = None
    overlapping: NDArray[np.int64] | None = None

    @property
    def period(self) -> int:
        """3 if the words were counted by phase, else 1."""
        return len(self.forward) if self.forward.ndim == 2 else 1

    @property
    def windows(self) -> int:
        """The number of places on one strand where a word could be."""
        return self.stretches.windows(self.length)

    def shorter(self, length: int) -> WordCounts:
        """The exact counts of words no longer than these, without reading the sequences again.

        They are always counts of overlapping occurrences, which is what a model is fitted to.
        """
        if check_integer("length", length, 1) > self.length:
            raise UsageError(f"counts of length {self.length} cannot give length {length}")
        longest = self.forward if self.overlapping is None else self.overlapping
        plain = replace(self, forward=longest, counting="overlapping", overlapping=None)
        if length == self.length:
            return plain
        if self.endings is None:
            raise UsageError("these counts do not say how their sequences end; count them again")
        size = len(self.alphabet)
        counts = np.empty((self.period, size**length), dtype=np.int64)
        _counting.sum_groups(longest.reshape(-1), counts.reshape(-1))
        self.endings.add_words(length, size, counts)
        return replace(
            plain,
            length=length,
            forward=counts.reshape(*longest.shape[:-1], -1),
            endings=self._shorter_endings(self.endings, length),
        )

    def _shorter_endings(self, endings: Endings, length: int) -> Endings:
        keys = endings.keys
        words = (keys >> 7) % len(self.alphabet) ** (length - 1)
        keys = Endings.pack(words, np.minimum(keys >> 2 & 31, length - 1), keys & 3)
        return Endings(*merge_counts(keys, endings.counts))

    def __len__(self) -> int:
        return self.forward.shape[-1]

    def __getitem__(self, word: str) -> Any:
        """A word's count; by phase, as an array, if ``period`` is 3."""
        index = self.alphabet.word_index(word)
        if len(word) != self.length:
            raise UsageError(
                f"these words have {self.length} letters, but {word!r} has {len(word)}"
            )
        indices = {index}
        if self.strands == "both":
            indices.add(int(reverse_complements(index, self.length)))
        total = self.forward[..., sorted(indices)].sum(axis=-1)
        return total if total.ndim else int(total)

    __iter__ = None  # Without this, Python would iterate by passing integers as words.

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if self.strands == "both":
            counts = np.empty_like(self.forward)
            _counting.merge_strands(self.forward, self.length, counts)
        elif copy:
            counts = self.forward.copy()
        else:
            counts = self.forward.view()
            counts.flags.writeable = False
        return counts if dtype is None else counts.astype(dtype, copy=False)

    def _kind(self) -> tuple[object, ...]:
        return str(self.alphabet), self.length, self.strands, self.counting, self.period

    def __add__(self, other: WordCounts) -> WordCounts:
        if not isinstance(other, WordCounts):
            return NotImplemented
        if self._kind() != other._kind():
            raise UsageError(f"cannot add counts of different kinds: {self} and {other}")
        endings = overlapping = None
        if self.endings is not None and other.endings is not None:
            endings = self.endings.merge(other.endings)
        if self.overlapping is not None and other.overlapping is not None:
            overlapping = self.overlapping + other.overlapping
        return replace(
            self,
            forward=self.forward + other.forward,
            stretches=self.stretches + other.stretches,
            endings=endings,
            overlapping=overlapping,
        )

    def __radd__(self, other: int) -> WordCounts:
        """Let ``sum`` start from 0."""
        return self if other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, WordCounts)
            and self._kind() == other._kind()
            and self.stretches == other.stretches
            and np.array_equal(self.forward, other.forward)
        )

    def __repr__(self) -> str:
        phases = ", by phase" if self.period > 1 else ""
        return (
            f"<WordCounts: {self.alphabet}, length {self.length}, {self.windows:,} windows, "
            f"strands {self.strands}, {self.counting}{phases}>"
        )
