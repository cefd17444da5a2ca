"""Telling from its first lines what a file holds, so that only sequences are read as such."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from itertools import pairwise
from typing import NamedTuple

from markovpat.errors import FormatError

_HEAD_SIZE = 2**16
_HEAD_LINES = 200
_ACCEPTED = "expected FASTA, FASTQ, GenBank, EMBL or plain sequence text"

_ANNOTATED = {
    "genbank": rb"LOCUS {2,}\S",
    "swiss": rb"ID   \S.* AA\.",
    "embl": rb"ID   \S",
}
_FOREIGN = {
    "a GFF file": rb"##gff-version",
    "a VCF file": rb"##fileformat=VCF",
    "a SAM file": rb"@(HD|SQ|RG|PG)\t[A-Z]{2}:",
    "an alignment that is not in FASTA format": rb"CLUSTAL|# STOCKHOLM|#NEXUS|##maf",
    "a PIR file": rb">(P1|F1|DL|DC|RL|RC|N1|N3);",
    "a motif file": rb"MEME version",
}
# Letters, perhaps in groups, with a position number before or after them.
_PLAIN_LINE = rb"(?:(\d+)\s*)?([A-Za-z*~.\- \t]*+)(?:(?<=\s)(\d+))?"
# What no title would hold: only bases, a long run of letters, or letters in groups of ten.
_LOOKS_LIKE_SEQUENCE = rb"(?i)^[\d\s]*[ACGTUN][ACGTUN\d\s]*$|[A-Z]{25}|[A-Z]{10} [A-Z]{10}"


class Layout(NamedTuple):
    """A file's format, and the byte and line at which its parser should start."""

    format: str
    start: int
    line: int


class _Line(NamedTuple):
    text: bytes
    start: int
    number: int


def recognise(head: bytes, source: str) -> Layout:
    """Tell the format from the start of a file, or refuse the file."""
    head = head[:_HEAD_SIZE]
    if b"\0" in head:
        raise FormatError(f"this is binary data or UTF-16, not plain text; {_ACCEPTED}", source)
    start = len(BOM_UTF8) if head.startswith(BOM_UTF8) else 0
    preamble: list[_Line] = []
    for number, text in enumerate(head[start:].splitlines(keepends=True), 1):
        line = _Line(text.strip(), start, number)
        start += len(text)
        if layout := _layout_from(line, preamble, source):
            return layout
        if line.text and line.text[0] not in b";#!":
            preamble.append(line)
            if len(preamble) == _HEAD_LINES:
                break
    if not preamble:  # Nothing but comments so far.
        return Layout("fasta", len(BOM_UTF8) if head.startswith(BOM_UTF8) else 0, 1)
    return Layout("plain", preamble[0].start, preamble[0].number)


def _layout_from(line: _Line, preamble: list[_Line], source: str) -> Layout | None:
    """The layout, if this line settles it. ``preamble`` holds the text before it."""
    if line.text.startswith(b">") and b";" not in line.text[:4]:
        return _fasta_layout(line, preamble)
    if len(preamble) > 20:
        return _fasta_layout(line, preamble) if line.text.startswith(b">") else None
    for kind, signature in _FOREIGN.items():
        if re.match(signature, line.text):
            raise FormatError(f"this is {kind}; {_ACCEPTED}", source, line.number)
    for name, signature in _ANNOTATED.items():
        if re.match(signature, line.text):
            return Layout(name, line.start, line.number)
    if line.text.startswith(b"@") and not preamble:
        return Layout("fastq", line.start, line.number)
    return _fasta_layout(line, preamble) if line.text.startswith(b">") else None


def _fasta_layout(header: _Line, preamble: list[_Line]) -> Layout:
    """Skip a title above the first header, but never a sequence that has lost its own."""
    for line in preamble:
        if re.search(_LOOKS_LIKE_SEQUENCE, line.text):
            return Layout("fasta", preamble[0].start, preamble[0].number)
    return Layout("fasta", header.start, header.number)


def check_plain_text(head: bytes, layout: Layout, source: str, *, is_protein: bool) -> None:
    """Refuse text without headers that is a table or prose, though its letters could pass."""
    positions: list[int] = []
    lines = head[layout.start : _HEAD_SIZE].splitlines()[:_HEAD_LINES]
    for number, text in enumerate(lines, layout.line):
        text = text.replace(b"\xc2\xa0", b" ").strip(b" \t\x1a")
        if not text or text[0] in b";#!":
            continue
        match = re.fullmatch(_PLAIN_LINE, text)
        if match and (position := match[1] or match[3]):
            positions.append(int(position[:18]))
        if not match or not _is_rising(positions[-2:]) or (is_protein and _is_prose(match[2])):
            shown = text[:40].decode(errors="replace")
            raise FormatError(f"{shown!r} is not a sequence; {_ACCEPTED}", source, number)


def _is_rising(positions: list[int]) -> bool:
    return all(before < after for before, after in pairwise(positions))


def _is_prose(letters: bytes) -> bool:
    """Nearly every letter is an amino acid, so go by the shape of the words."""
    groups = letters.split()
    sizes = [len(group) for group in groups]
    uneven = len(sizes) > 1 and (len(set(sizes[:-1])) > 1 or sizes[-1] > sizes[0] or sizes[0] % 5)
    return (
        bool(uneven)
        or any(map(bytes.istitle, groups))
        and max(sizes) > 1
        or b"O" in letters.upper()
    )
