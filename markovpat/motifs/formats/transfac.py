"""The TRANSFAC matrix format: keyed lines, and counts with a row for each position."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from markovpat.motifs.formats.text import (
    Line,
    count_text,
    labelled_alphabet,
    one_line,
    sections,
)
from markovpat.motifs.motif import Motif
from markovpat.sequences.alphabet import DNA, RNA

_LABELS = re.compile(r"P[0O]\s", re.IGNORECASE)
_ROW = re.compile(r"[0-9]{1,6}\s")
# Other programs take only A, C, G and T as labels, so a comment keeps the alphabet.
_RNA_NOTE = "CC  RNA motif: T stands for U"


def recognises(lines: list[Line]) -> bool:
    """Whether the file has a line of column labels, or starts with a TRANSFAC key."""
    keyed = re.match(r"(AC|ID|VV)\s", lines[0].text) is not None
    return keyed or any(_LABELS.match(line.text) for line in lines)


def parse(lines: list[Line]) -> list[Motif]:
    """The motifs of a TRANSFAC file. The last record may lack its closing line."""
    first, others = sections(lines, (line.text.startswith("//") for line in lines))
    records = [first, *(record[1:] for record in others)]
    motifs = [_motif(record) for record in records if not all(map(_is_preamble, record))]
    if not motifs:
        raise lines[-1].error("the file ends without a matrix")
    return motifs


def _is_preamble(line: Line) -> bool:
    return line.text.startswith(("VV", "XX", "CC"))


def _motif(record: list[Line]) -> Motif:
    headers = [line for line in record if _LABELS.match(line.text)]
    if not headers:
        raise record[0].error("this record has no matrix: expected a line 'P0  A  C  G  T'")
    if len(headers) > 1:
        raise headers[1].error("expected '//' to end the last record before this matrix")
    alphabet, order = labelled_alphabet(headers[0].text.split()[1:], headers[0])
    if alphabet == DNA and any(line.text == _RNA_NOTE for line in record):
        alphabet = RNA
    values = {line.text[:2]: line.text[2:].strip() for line in reversed(record)}
    titles = dict.fromkeys(values[key] for key in ("AC", "ID", "NA") if values.get(key))
    name, description, *_ = [*titles, "", ""]
    counts = _counts(record[record.index(headers[0]) :], len(alphabet))
    with headers[0].blamed():
        return Motif.from_counts(
            np.array(counts)[:, order], alphabet, name=name, description=description
        )


def _counts(lines: list[Line], size: int) -> list[list[float]]:
    rows: list[list[float]] = []
    following: tuple[int, ...] = (1, 0)
    for line in lines[1:]:
        if re.match(r"[A-Za-z]{2}(\s|$)", line.text):
            continue
        if not _ROW.match(line.text):
            raise line.unexpected("a numbered row of counts")
        number, *fields = line.text.split()
        if int(number) not in following:
            raise line.error(f"expected row {following[0]}, got row {int(number)}")
        following = (int(number) + 1,)
        rows.append(line.numbers(fields[:-1] if fields[-1].isalpha() else fields, size))
    if not rows:
        raise lines[0].error("this matrix has no rows")
    return rows


def render(motifs: list[Motif]) -> Iterator[str]:
    """The lines of a TRANSFAC file, in the strict layout that Biopython asks for."""
    for motif in motifs:
        name = one_line(motif.name) or "_"
        yield from (f"AC  {name}", "XX", f"ID  {one_line(motif.description) or name}", "XX")
        letters = (DNA if motif.alphabet == RNA else motif.alphabet).letters
        yield "P0  " + " ".join(f"{letter:>8}" for letter in letters)
        for number, counts in enumerate(motif.counts, 1):
            letter = letters[counts.argmax()]
            fields = [*map(count_text, counts), letter if letter.isalpha() else ""]
            yield f"{number:02d}  {' '.join(f'{field:>8}' for field in fields)}".rstrip()
        if motif.alphabet == RNA:
            yield from ("XX", _RNA_NOTE)
        yield from ("XX", "//")
