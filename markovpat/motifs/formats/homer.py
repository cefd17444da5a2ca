"""HOMER motif files: a header with a threshold, and probabilities with a row for each position."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from markovpat.motifs.background import uniform
from markovpat.motifs.formats.text import Line, check_nucleotides, is_number, one_line, sections
from markovpat.motifs.motif import Motif
from markovpat.motifs.scoring import DEFAULT_PVALUE, STEPS_PER_BIT, Scorer

_FLOOR = 0.001  # HOMER raises smaller probabilities to this.


def recognises(lines: list[Line]) -> bool:
    """Whether the file starts with a header that has a threshold, over a row of four numbers."""
    if len(lines) < 2 or not lines[0].text.startswith(">"):
        return False
    header, row = _header_fields(lines[0]), lines[1].text.split()
    return len(header) > 2 and is_number(header[2]) and len(row) == 4 and is_number(row[0])


def parse(lines: list[Line]) -> list[Motif]:
    """The motifs of a HOMER file."""
    stray, records = sections(lines, (line.text.startswith(">") for line in lines))
    if stray:
        raise stray[0].unexpected("a header that starts with '>'")
    return [_motif(header, rows) for header, *rows in records]


def _header_fields(header: Line) -> list[str]:
    """The fields of a header, whose tabs may have become spaces in copying."""
    fields = [field.strip() for field in header.text.split("\t")]
    return fields if len(fields) > 2 else header.text.split()


def _motif(header: Line, lines: list[Line]) -> Motif:
    if len(fields := _header_fields(header)) < 3:
        raise header.unexpected("a consensus, a name and a threshold")
    threshold = header.signed_numbers([fields[2]])[0]
    rows = [line.numbers(line.text.split(), 4) for line in lines]
    if not rows:
        raise header.error("this motif has no rows")
    with header.blamed():
        return Motif.from_counts(rows, name=fields[1], homer_threshold=threshold)


def render(motifs: list[Motif]) -> Iterator[str]:
    """The lines of a HOMER file."""
    for motif in motifs:
        check_nucleotides(motif, "homer")
        floored = np.maximum(motif.probabilities, _FLOOR)
        written = Motif(floored.round(6))
        threshold = _threshold(written) if motif.homer_threshold is None else motif.homer_threshold
        yield f">{written.consensus}\t{one_line(motif.name) or '_'}\t{threshold:.6f}"
        yield from ("\t".join(f"{value:.6f}" for value in row) for row in floored)


def _threshold(motif: Motif) -> float:
    """The natural log odds, on a uniform background, at the default p-value or of the best site."""
    scorer = Scorer([motif], uniform(motif.alphabet), pseudocount=0)
    slack = max(len(scorer.log10_tail_within(0, DEFAULT_PVALUE)) - 1, 0)
    # HOMER does not round its scores, so allow for the half step that each position may differ by.
    steps = int(scorer.best[0]) - slack - motif.width / 2
    return steps / STEPS_PER_BIT * math.log(2)
