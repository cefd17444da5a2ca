"""JASPAR's formats: counts with a row for each letter, bracketed or raw, and files of sites."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import PurePath

import numpy as np

from markovpat.motifs.formats.text import (
    Line,
    check_nucleotides,
    count_text,
    is_number,
    labelled_alphabet,
    one_line,
    one_word,
    sections,
)
from markovpat.motifs.motif import Motif
from markovpat.sequences.alphabet import DNA


def recognises(lines: list[Line]) -> bool:
    """Whether the file starts with a header or a row of counts."""
    fields = _fields(lines[0])[1]
    return lines[0].text.startswith(">") or (bool(fields) and is_number(fields[0]))


def parse(lines: list[Line]) -> list[Motif]:
    """The motifs of a JASPAR file. One without a header is named after the file."""
    bare, records = sections(lines, (line.text.startswith(">") for line in lines))
    path = PurePath(lines[0].source)
    # Only the name tells a file of sites from sequences that were given as motifs by mistake.
    if ".sites" in path.suffixes and not bare:
        return [_from_sites(records)]
    stem = re.sub(r"(\.[a-z]\w*)+$", "", path.name)
    motifs = [_motif(bare[0], stem, bare)] if bare else []
    return motifs + [_motif(header, header.text[1:], rows) for header, *rows in records]


def _fields(line: Line) -> tuple[str, list[str]]:
    """A row's label, if it has one, and its counts."""
    fields = re.sub(r"[][|:]", " ", line.text).split()
    labelled = fields and len(fields[0]) == 1 and fields[0].isalpha()
    return (fields[0], fields[1:]) if labelled else ("", fields)


def _motif(header: Line, title: str, lines: list[Line]) -> Motif:
    labels, rows = [], list[list[float]]()
    for line in lines:
        label, fields = _fields(line)
        if len(fields) == 1 and fields[0].isalpha():
            raise line.unexpected("a row of counts (is this a file of sequences?)")
        if "[" in line.text and "]" not in line.text:
            raise line.error("this row has no closing bracket")
        labels.append(label)
        rows.append(line.numbers(fields, len(rows[0]) if rows else None))
    if len(rows) != 4 and not (len(rows) == 20 and all(labels)):
        raise header.error(f"expected 4 rows of counts, one for each letter, got {len(rows)}")
    alphabet, order = labelled_alphabet(labels if any(labels) else list(DNA.letters), header)
    if len(rows) == 4 and not alphabet.complementable:
        raise header.error(f"expected rows for A, C, G and T, got {', '.join(labels)}")
    name, _, description = one_line(title).partition(" ")
    with header.blamed():
        return Motif.from_counts(
            np.array(rows)[order].T, alphabet, name=name, description=description
        )


def _from_sites(records: list[list[Line]]) -> Motif:
    """Count the upper-case letters of each record; those in lower case are its flanks."""
    sites = [re.sub("[a-z]", "", "".join(line.text for line in record[1:])) for record in records]
    for site, record in zip(sites, records, strict=True):
        if not re.fullmatch(f"[ACGT]{{{len(sites[0]) or 1}}}", site):
            raise record[0].error("expected as many of A, C, G and T in upper case in each site")
    codes = np.array([DNA.encode(site) for site in sites])
    header = records[0][0]
    name, description, *_ = [*header.text[1:].split(), "", ""]
    with header.blamed():
        counts = (codes[:, :, None] == np.arange(4)).sum(axis=0)
        return Motif.from_counts(counts, name=name, description=description)


def render(motifs: list[Motif]) -> Iterator[str]:
    """The lines of a JASPAR file in the bracket layout."""
    for motif in motifs:
        check_nucleotides(motif, "jaspar")
        yield f">{one_word(motif.name)}\t{one_line(motif.description)}".rstrip()
        for letter, counts in zip(DNA.letters, motif.counts.T, strict=True):
            yield f"{letter}  [ {' '.join(f'{count_text(count):>6}' for count in counts)} ]"
