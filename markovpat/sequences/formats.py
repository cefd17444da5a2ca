"""Telling from its first lines what a file holds, so that only sequences are read as such."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from markovpat.errors import FormatError

_HEAD_SIZE = 2**16
_HEAD_LINES = 200
_COMMENT_MARKS = (b";", b"#", b"!")
_ACCEPTED = "expected FASTA, FASTQ, GenBank, EMBL or plain sequence text"

_FOREIGN = {
    "a GFF file": (b"##gff-version",),
    "a VCF file": (b"##fileformat=VCF",),
    "a SAM file": (b"@HD\t", b"@SQ\t", b"@RG\t", b"@PG\t"),
    "an alignment that is not in FASTA": (b"CLUSTAL", b"# STOCKHOLM", b"#NEXUS", b"##maf"),
    "a PIR file": (b">P1;", b">F1;", b">DL;", b">DC;", b">RL;", b">RC;"),
    "a motif file": (b"MEME version",),
}
# Letters, perhaps in groups, with a position number before or after them.
_PLAIN_LINE = rb"(\d++)?([A-Za-z*~.\- \t]*+)(?:(?<=\s)(\d++))?"
# What no title would hold: only bases, a long run of letters, or letters in groups of ten.
_LOOKS_LIKE_SEQUENCE = rb"(?i)^[\d\s]*+[ACGTUN][ACGTUN\d\s]*+$|[A-Z]{25}|[A-Z]{10} [A-Z]{10}"


class Layout(NamedTuple):
    """A file's format, and the byte and line at which its parser should start."""

    format: str
    start: int
    line: int


class _Line(NamedTuple):
    text: bytes
    start: int
    number: int

    def opens(self, format: str) -> Layout:
        return Layout(format, self.start, self.number)


def _lines(head: bytes) -> Iterator[_Line]:
    """The lines at the start of a file that are not blank, stripped."""
    start = len(BOM_UTF8) if head.startswith(BOM_UTF8) else 0
    lines = head[start:_HEAD_SIZE].splitlines(keepends=True)
    if len(head) > _HEAD_SIZE and len(lines) > 1:
        lines.pop()
    for number, line in enumerate(lines, 1):
        if text := line.replace(b"\xc2\xa0", b" ").strip(b" \t\r\n\f\x1a"):
            yield _Line(text, start, number)
        start += len(line)


def recognise(head: bytes, source: str) -> Layout:
    """Tell the format from the start of a file, or refuse the file."""
    if head.find(b"\0", 0, _HEAD_SIZE) >= 0:
        raise FormatError(f"this is binary data or UTF-16, not plain text; {_ACCEPTED}", source)
    preamble: list[_Line] = []
    for line in _lines(head):
        for kind, signatures in _FOREIGN.items():
            if line.text.startswith(signatures):
                raise FormatError(f"this is {kind}; {_ACCEPTED}", source, line.number)
        if line.text.startswith(b">"):
            # A title above the first header is skipped, but never a sequence that lost its own.
            is_sequence = any(re.search(_LOOKS_LIKE_SEQUENCE, text) for text, _, _ in preamble)
            return (preamble[0] if is_sequence else line).opens("fasta")
        if line.text.startswith(b"@") and not preamble:
            return line.opens("fastq")
        if line.text.startswith(b"LOCUS  "):
            return line.opens("genbank")
        if line.text.startswith(b"ID   "):
            return line.opens("swiss" if line.text.endswith(b" AA.") else "embl")
        if not line.text.startswith(_COMMENT_MARKS):
            preamble.append(line)
        if len(preamble) == _HEAD_LINES:
            break
    return preamble[0].opens("plain") if preamble else Layout("fasta", 0, 1)


def check_plain_text(head: bytes, source: str, *, may_be_prose: bool) -> None:
    """Refuse text without headers that is a table, a list or prose, though its letters would pass.

    Nearly every letter is an amino acid, so text that may be prose must be laid out as programs
    lay out proteins.
    """
    lines = (line for line in _lines(head) if not line.text.startswith(_COMMENT_MARKS))
    position, widths = -1, []
    for line in islice(lines, _HEAD_LINES):
        match = re.fullmatch(_PLAIN_LINE, line.text)
        if match is None:
            raise _not_a_sequence(line, source)
        if number := match[1] or match[3]:
            before, position = position, int(number[:18])
            if position <= before:
                raise _not_a_sequence(line, source)
        groups = match[2].split()
        is_even = _is_even(list(map(len, groups)))
        if not is_even and b"\t" in match[2].strip():
            raise _not_a_sequence(line, source)
        widths += [sum(map(len, groups))] if groups else []
        if may_be_prose and not (is_even and _is_even(widths) and _could_be_residues(groups)):
            raise _not_a_sequence(line, source, "; if it is a protein, give it a '>' header")


def _is_even(sizes: list[int]) -> bool:
    """Whether all are equal, except that the last may be smaller."""
    return len(sizes) < 2 or (len(set(sizes[:-1])) == 1 and sizes[-1] <= sizes[0])


def _could_be_residues(groups: list[bytes]) -> bool:
    """Residues come in one run or in tens, are not capitalised like names, and are never O."""
    is_grouped_otherwise = len(groups) > 1 and len(groups[0]) != 10
    is_name = any(len(group) > 1 and group.istitle() for group in groups)
    return not (is_grouped_otherwise or is_name or b"O" in b"".join(groups).upper())


def _not_a_sequence(line: _Line, source: str, remedy: str = "") -> FormatError:
    shown = line.text[:40].decode(errors="replace")
    return FormatError(f"{shown!r} is not a sequence; {_ACCEPTED}{remedy}", source, line.number)
