"""What each byte of a sequence means, and which alphabet a sample of letters is in."""

from __future__ import annotations

from functools import lru_cache
from string import ascii_letters, digits

import numpy as np
from numpy.typing import NDArray

from markovpat.sequences import _codes
from markovpat.sequences._parser import GAP, INVALID, SKIPPED
from markovpat.sequences.alphabet import BREAK, DNA, PROTEIN, RNA, Alphabet
from markovpat.sequences.records import Records

SAMPLE_SIZE = 2**18
"""How much of the input is looked at to tell its alphabet."""

MAX_SAMPLE_SIZE = 2**25
"""How far the sample grows while it is nearly all N, as the start of a chromosome can be."""

# With the bytes of a no-break space and of a byte-order mark, which joined files hold anywhere,
# and the end-of-file mark of DOS.
_BLANKS = b" \t\v\f\xc2\xa0\xef\xbb\xbf\x1a"
_GAPS = b"-.~"

# No protein has this many letters that could all be bases. Among amino acids, U is a break.
_FEWEST_BASES = 100
_BASE_LIKE = np.zeros(256, dtype=bool)
_BASE_LIKE[[*PROTEIN.encode("ACGTN"), BREAK]] = True


def _blank_table() -> NDArray[np.int16]:
    table = np.full(256, INVALID, dtype=np.int16)
    table[list(_BLANKS + digits.encode())] = SKIPPED
    table[list(_GAPS)] = GAP
    return table


@lru_cache(maxsize=32)
def code_table(alphabet: Alphabet, mask_lowercase: bool, fastq: bool = False) -> NDArray[np.int16]:
    """For each byte, its code, or its role as a negative number."""
    table = _blank_table()
    if alphabet.has_digits:  # Then no digit can pass as a position number.
        table[list(digits.encode())] = INVALID
    for letter, code in (dict.fromkeys(alphabet.unknown, BREAK) | alphabet.codes).items():
        table[ord(letter.lower())] = BREAK if mask_lowercase else code
        table[ord(letter)] = code
    if fastq:  # Early sequencers wrote a full stop for a base that they could not call.
        table[ord(".")] = BREAK
    return table


@lru_cache(maxsize=1)
def sampling_table() -> NDArray[np.int16]:
    """A table that keeps every letter and digit as itself."""
    table = _blank_table()
    kept = list((ascii_letters + digits + "*").encode())
    table[kept] = kept
    return table


class Composition:
    """How often each byte occurs in a sample of sequence text."""

    def __init__(self) -> None:
        self._counts = np.zeros(256, dtype=np.int64)
        self._listed = [0] * 256

    def add(self, text: bytes | NDArray[np.uint8]) -> None:
        _codes.tally_bytes(text, self._counts)
        self._listed = self._counts.tolist()

    def count(self, symbols: str) -> int:
        """The occurrences of any of these symbols, in either case."""
        return sum(self._listed[byte] for byte in {*(symbols.upper() + symbols.lower()).encode()})

    @property
    def informative(self) -> int:
        """The letters other than N and X, which stand for unknown ones."""
        return self.count("ABCDEFGHIJKLMOPQRSTUVWYZ")

    @property
    def is_enough(self) -> bool:
        """Whether the sample holds enough letters that more would hardly change the verdict."""
        return self.informative >= 1000

    def detect_alphabet(self) -> Alphabet | None:
        """The sample's alphabet, or None if it could be either DNA or protein, or is neither.

        Bases make up a quarter of a protein, and letters that no DNA holds make up a third. A few
        of those among many bases are strays, which the encoder will point at.
        """
        total = self.informative
        bases = self.count("ACGTU")
        nucleic = RNA if self.count("U") > self.count("T") else DNA
        if self.count("EFIJLOPQZ"):
            if bases >= 0.6 * total:
                return nucleic
            # O and U are a tenth of English, and one in a million amino acids.
            return None if self.count("OU") > 3 + 0.03 * total else PROTEIN
        all_four = all(self.count(base) for base in ("A", "C", "G", "TU"))
        if not all_four and self.count("B") > 0.15 * total:  # The start of the Latin alphabet.
            return None
        if bases >= (0.25 if all_four else 0.75) * total:
            return nucleic
        return PROTEIN if bases < 0.5 * total else None


class Encoding:
    """The alphabet that all the parts of one input share: given, or detected in the first."""

    def __init__(self, alphabet: Alphabet | None, mask_lowercase: bool) -> None:
        self.alphabet = alphabet or DNA  # Until the first part settles it.
        self.mask_lowercase = mask_lowercase
        self.is_given = self._is_settled = alphabet is not None

    def settle(self, sample: Composition) -> str | None:
        """Take the alphabet from the sample of a new part, or say why that cannot be done."""
        if not self.alphabet.has_digits and sample.count(digits) > 2 * sample.count(ascii_letters):
            return "the records hold numbers, not sequences"
        if self.is_given or (self._is_settled and not sample.informative):
            return None
        found = sample.detect_alphabet()
        if found is None:
            return (
                "these letters are not clearly DNA, RNA or protein; if they are sequences, name "
                "the alphabet with alphabet= (--alphabet)"
            )
        if not self._is_settled:
            self.alphabet, self._is_settled = found, True
        return describe_mismatch(found, self.alphabet)

    def find_misfit(self, piece: Records) -> str | None:
        """If proteins were detected but a record is plainly of bases, which one, and the remedy.

        Every base is an amino acid too, so the encoder cannot tell.
        """
        if self.is_given or self.alphabet != PROTEIN:
            return None
        suspects = np.flatnonzero(piece.lengths >= _FEWEST_BASES)
        for offset in range(_FEWEST_BASES):
            if not len(suspects):
                return None
            suspects = suspects[_BASE_LIKE[piece.codes[piece.starts[suspects] + offset]]]
        for record in suspects.tolist():
            codes = piece.codes[piece.starts[record] : piece.starts[record + 1] - 1]
            if _BASE_LIKE[codes].all() and all(code in codes for code in PROTEIN.encode("ACG")):
                return (
                    f"{piece.names[record]} looks like DNA or RNA, but the rest of the input is "
                    "protein; remove it, or say alphabet='protein' (--alphabet)"
                )
        return None

    def describe_stray(self, byte: int) -> str:
        """The cause and the remedy, for a byte that has no place in a sequence."""
        if not 32 < byte < 127:
            return f"the byte 0x{byte:02X} cannot be part of a sequence"
        cause = f"{chr(byte)!r} is not a letter of the alphabet {self.alphabet}"
        if not self.is_given and chr(byte).isalpha():
            cause += "; correct it, or if these are proteins, say alphabet='protein' (--alphabet)"
        return cause


def describe_mismatch(found: Alphabet, expected: Alphabet) -> str | None:
    """Why a part of the input cannot go with those before it, if it cannot."""
    if found.shares_codes(expected):
        return None
    return (
        f"this looks like {found}, but the input before it is {expected}; if all are of one kind, "
        "name it with alphabet= (--alphabet)"
    )
