"""GenBank, EMBL and Swiss-Prot files, whose records Biopython parses."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from typing import Any

from markovpat.errors import DataError, FormatError
from markovpat.sequences.encoding import Encoding
from markovpat.sequences.formats import Layout
from markovpat.sequences.records import Records
from markovpat.sequences.strings import read_strings

_TITLES = {"genbank": "GenBank", "embl": "EMBL", "swiss": "Swiss-Prot"}


def read_annotated(
    chunks: Iterable[bytes], layout: Layout, encoding: Encoding, source: str
) -> Iterator[Records]:
    """Yield the pieces of a file in one of Biopython's formats."""
    format = layout.format
    try:
        import Bio  # noqa: F401
    except ImportError:
        cause = (
            f"reading {_TITLES[format]} needs Biopython (the bio extra); run: pip install biopython"
        )
        raise FormatError(cause, source) from None
    texts = _entries(chunks, layout.line, source)
    entries = (_parse(text, format, source, line) for text, line in texts)
    try:
        yield from read_strings(entries, encoding)
    except DataError as error:
        raise error if isinstance(error, FormatError) else FormatError(str(error), source) from None


def _entries(chunks: Iterable[bytes], first: int, source: str) -> Iterator[tuple[str, int]]:
    """Yield each record's text and its first line.

    Biopython only warns of a record that is cut short, and its errors give no place.
    """
    lines = io.TextIOWrapper(io.BufferedReader(_Joined(chunks)), "utf-8-sig", errors="replace")
    entry: list[str] = []
    for number, line in enumerate(lines, first):
        if not entry:
            first = number
        if not line.isspace():
            entry.append(line.replace("\xa0", " "))
        if line.startswith("//"):
            yield "".join(entry), first
            entry = []
    if entry:
        raise FormatError("this record does not end with '//'; it may be truncated", source, first)


def _parse(text: str, format: str, source: str, line: int) -> Any:
    from Bio import SeqIO
    from Bio.GenBank.Scanner import EmblScanner, GenBankScanner

    try:
        if format == "swiss":
            return SeqIO.read(io.StringIO(text), format)
        scanner = GenBankScanner() if format == "genbank" else EmblScanner()
        (record,) = scanner.parse_records(io.StringIO(text), do_features=False)
    except Exception as error:  # Malformed records raise all manner of errors, assertions too.
        cause = f"this {_TITLES[format]} record is malformed ({str(error)[:200]})"
        raise FormatError(cause, source, line) from error
    return record


class _Joined(io.RawIOBase):
    """Chunks as one file."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks, self._current = iter(chunks), io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (size := self._current.readinto(buffer)) and (chunk := next(self._chunks, b"")):
            self._current = io.BytesIO(chunk)
        return size
