"""Alphabets: which letters count, which break words, and how words are numbered."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_uppercase, digits

import numpy as np
from numpy.typing import ArrayLike, NDArray

from markovpat.errors import UsageError
from markovpat.sequences import _codes

BREAK = 255
"""The code that no word may hold: an unknown or masked letter, or the end of a record."""

_BASE_CODES = {
    "R": "AG", "Y": "CT", "K": "GT", "M": "AC", "S": "CG", "W": "AT",
    "B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG", "N": "ACGT",
}  # fmt: skip
_AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
_AMBIGUITY = {
    "dna": _BASE_CODES,
    "rna": {code: bases.replace("T", "U") for code, bases in _BASE_CODES.items()},
    "protein": {"B": "DN", "J": "IL", "Z": "EQ", "X": _AMINO_ACIDS},
    "custom": {},
}
# Besides the ambiguity codes: masks, stops, and the two amino acids outside the usual twenty.
_UNKNOWN = {"dna": "X*", "rna": "X*", "protein": "OU*", "custom": "NX*"}
_SYNONYMS = {"dna": {"U": "T"}, "rna": {"T": "U"}}


@dataclass(frozen=True)
class Alphabet:
    """The letters of a kind of sequence, each encoded as its rank in alphabetical order.

    Attributes
    ----------
    name : {"dna", "rna", "protein", "custom"}
    letters : str
        In upper case and sorted.
    """

    name: str
    letters: str

    def __len__(self) -> int:
        return len(self.letters)

    def __str__(self) -> str:
        """What to pass as ``alphabet=`` to get this alphabet."""
        return self.letters if self.name == "custom" else self.name

    @property
    def complementable(self) -> bool:
        """Whether there are two strands. The complement of code ``c`` is then ``3 - c``."""
        return self.name in ("dna", "rna")

    @property
    def has_digits(self) -> bool:
        """Whether any letter is a digit. Elsewhere digits in a file are position numbers."""
        return not self.letters.isalpha()

    @property
    def ambiguity(self) -> Mapping[str, str]:
        """The letters that each IUPAC code stands for."""
        return _AMBIGUITY[self.name]

    @property
    def unknown(self) -> str:
        """The symbols that may appear in a sequence, but break words."""
        symbols = [*self.ambiguity, *_UNKNOWN[self.name]]
        return "".join(symbol for symbol in symbols if symbol not in self.letters)

    @property
    def codes(self) -> dict[str, int]:
        """The code of each upper-case letter. T and U share one."""
        codes = {letter: code for code, letter in enumerate(self.letters)}
        return codes | {new: codes[old] for new, old in _SYNONYMS.get(self.name, {}).items()}

    def shares_codes(self, other: Alphabet) -> bool:
        """Whether codes mean the same in both alphabets, as they do in DNA and RNA."""
        return self == other or (self.complementable and other.complementable)

    def encode(self, word: str) -> NDArray[np.uint8]:
        """The codes of a word's letters, in either case."""
        if not isinstance(word, str):
            raise UsageError(f"a word must be a str, got {word!r}")
        codes = self.codes
        try:
            return np.array([codes[letter] for letter in word.upper()], dtype=np.uint8)
        except KeyError as error:
            raise UsageError(
                f"{word!r} holds {error.args[0]!r}, which is not one of {self.letters}"
            ) from None

    def decode(self, codes: ArrayLike) -> str:
        """The text of some codes, with N for a break, or X where N is a letter."""
        unknown = next(symbol for symbol in "NX*" if symbol in self.unknown)
        table = self.letters.ljust(256, unknown).encode()
        return np.asarray(codes, dtype=np.uint8).tobytes().translate(table).decode()

    def word_index(self, word: str) -> int:
        """A word's rank among the words of its length, in alphabetical order."""
        index = 0
        for code in self.encode(word).tolist():
            index = index * len(self) + code
        return index

    def words(self, indices: ArrayLike, length: int) -> NDArray[np.bytes_]:
        """The words of one length that have these indices, as an array of ASCII bytes."""
        indices = np.asarray(indices)
        if indices.dtype == np.int64:
            indices = indices.view(np.uint64)
        words = np.zeros(indices.shape, dtype=f"S{max(length, 1)}")
        flat = np.ascontiguousarray(indices, dtype=np.uint64).reshape(-1)
        _codes.spell_words(flat, self.letters.encode(), length, words.reshape(-1).view(np.uint8))
        return words


DNA = Alphabet("dna", "ACGT")
RNA = Alphabet("rna", "ACGU")
PROTEIN = Alphabet("protein", _AMINO_ACIDS)


def as_alphabet(alphabet: str | Alphabet) -> Alphabet:
    """The alphabet that has this name ("dna", "rna" or "protein") or these letters."""
    if isinstance(alphabet, Alphabet):
        return alphabet
    if isinstance(alphabet, str) and alphabet.isascii():
        letters = "".join(sorted(alphabet.upper()))
        for known in (DNA, RNA, PROTEIN):
            if alphabet.lower() == known.name or letters == known.letters:
                return known
        if len(set(letters)) == len(letters) > 1 and set(letters) <= set(ascii_uppercase + digits):
            return Alphabet("custom", letters)
    raise UsageError(
        "alphabet must be 'dna', 'rna', 'protein', or two or more distinct letters or digits "
        f"such as 'ab', got {alphabet!r}"
    )
