"""What the motif formats share: numbered lines, numbers, and names kept from becoming syntax."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from markovpat import files
from markovpat.errors import FormatError, MarkovpatError, UsageError
from markovpat.motifs.motif import Motif
from markovpat.sequences.alphabet import Alphabet, as_alphabet

_NUMBER = re.compile(r"[-+]?(\d+(?:\.\d*)?|\.\d+)(?:[eE]([-+]?\d{1,9}))?", re.ASCII)


class Line(NamedTuple):
    """A line that is not blank, without the space round it."""

    text: str
    number: int
    source: str

    def error(self, cause: str) -> FormatError:
        """An error that names this line."""
        return FormatError(cause, self.source, self.number)

    def unexpected(self, wanted: str) -> FormatError:
        """An error that quotes this line."""
        return self.error(f"expected {wanted}, got {self.text[:40]!r}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Lay at this line what goes wrong in making an object from the file."""
        try:
            yield
        except MarkovpatError as error:
            raise error if isinstance(error, FormatError) else self.error(str(error)) from None

    def numbers(self, fields: list[str], count: int | None = None) -> list[float]:
        """Some of this line's fields as numbers of at least 0, checking how many there are."""
        values = self.signed_numbers(fields, count)
        if min(values, default=0) < 0:
            raise self.error(f"expected numbers of at least 0, got {min(values):g}")
        return values

    def signed_numbers(self, fields: list[str], count: int | None = None) -> list[float]:
        """Some of this line's fields as finite numbers, checking how many there are."""
        digits = "".join(fields)
        # Most rows are small integers, and databases have thousands of rows.
        if not (digits.isascii() and digits.isdigit() and len(digits) < 300 and all(fields)):
            for field in fields:
                if not is_number(field) or math.isinf(float(field)):
                    raise self.error(f"expected a number, got {field[:40]!r}")
        if count is not None and len(fields) != count:
            raise self.error(f"expected {count} numbers, got {len(fields)}")
        return list(map(float, fields))

    def log10(self, field: str) -> float:
        """The logarithm of one of this line's fields, which may be as small as 1e-1086."""
        if not (match := _NUMBER.fullmatch(field)) or field.startswith("-"):
            raise self.error(f"expected a number of at least 0, got {field[:40]!r}")
        mantissa = float(match[1])
        return math.log10(mantissa) + int(match[2] or 0) if mantissa else -math.inf


def is_number(field: str) -> bool:
    """Whether a field is a decimal number."""
    return _NUMBER.fullmatch(field) is not None


def read_lines(path: files.PathLike, content: str) -> list[Line]:
    """The lines of a file that are neither blank nor comments, of which there must be some."""
    source = "standard input" if path == "-" else str(path)
    stripped = (line.strip() for line in files.read_text(path).split("\n"))
    lines = [
        Line(text, number, source)
        for number, text in enumerate(stripped, 1)
        if text and not text.startswith("#")
    ]
    if not lines:
        raise FormatError(f"expected {content}, but the file is empty", source)
    return lines


def sections(lines: list[Line], starts: Iterable[bool]) -> tuple[list[Line], list[list[Line]]]:
    """The lines before the first start, and the lines from each start to the next."""
    groups: list[list[Line]] = [[]]
    for line, start in zip(lines, starts, strict=True):
        if start:
            groups.append([])
        groups[-1].append(line)
    return groups[0], groups[1:]


def labelled_alphabet(labels: list[str], line: Line) -> tuple[Alphabet, list[int]]:
    """The alphabet of some row or column labels, and the index of each letter's label."""
    labels = [label.upper() for label in labels]
    letters = "".join(sorted(labels))
    if len(letters) != len(labels) or len(set(labels)) != len(labels):
        raise line.error(f"expected each letter once, got {' '.join(labels)[:60]!r}")
    with line.blamed():
        alphabet = as_alphabet(letters)
    return alphabet, [labels.index(letter) for letter in alphabet.letters]


def one_line(text: str) -> str:
    """Text with each run of spaces and control characters reduced to one space."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()


def one_word(text: str) -> str:
    """Text with underscores for its spaces, for fields that end at the first space."""
    return one_line(text).replace(" ", "_") or "_"


def count_text(count: float) -> str:
    """A count to six decimals, without trailing zeros."""
    return f"{count:.6f}".rstrip("0").rstrip(".")


def check_nucleotides(motif: Motif, format: str) -> None:
    """Refuse to write a motif in a format that has only four columns."""
    if not motif.alphabet.complementable:
        raise UsageError(
            f"the {format} format holds only nucleotides, and {motif.name} is a "
            f"{motif.alphabet.name} motif; use the meme format"
        )
