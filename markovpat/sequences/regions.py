"""Cutting the intervals of a BED file out of a genome as it streams past."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from markovpat.errors import FormatError, UsageError
from markovpat.files import PathLike, read_text
from markovpat.sequences import _codes, records
from markovpat.sequences.packed import Names, gather
from markovpat.sequences.records import Origins, Records

_NOT_AN_INTERVAL = re.compile(r"\s*(#|$)|(track|browser)(\s+\D|\s*$)")
_COLUMN_TITLES = re.compile(r"(?i)\S+\s+\w*(start|begin|from)\w*\s+\w*(end|stop|to)\w*(\s|$)")
_LARGEST_DIGITS = 15


class Regions(NamedTuple):
    """The intervals of a BED file, in its order."""

    source: str
    chromosomes: list[str]
    names: list[str]
    indices: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    steps: NDArray[np.int64]
    lines: NDArray[np.int64]

    def error(self, region: int, cause: str) -> FormatError:
        return FormatError(cause, self.source, int(self.lines[region]))


def read_regions(path: PathLike) -> Regions:
    """Read BED with three or more columns, of which the first four and the sixth are used."""
    is_path = isinstance(path, str | os.PathLike)
    source = os.fspath(path) if is_path else str(getattr(path, "name", "the regions"))
    chromosomes: dict[str, int] = {}
    names: list[str] = []
    rows: list[tuple[int, ...]] = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if _NOT_AN_INTERVAL.match(line) or (not rows and _COLUMN_TITLES.match(line)):
            continue
        try:
            chromosome, start, end, name, step = _parse_interval(line.strip())
        except UsageError as error:
            raise FormatError(str(error), source, number) from None
        names.append(name)
        rows.append(
            (chromosomes.setdefault(chromosome, len(chromosomes)), start, end, step, number)
        )
    if not rows:
        raise FormatError("the file holds no region", source)
    return Regions(source, list(chromosomes), names, *np.array(rows, dtype=np.int64).T.copy())


def _parse_interval(line: str) -> tuple[str, int, int, str, int]:
    fields = line.split("\t")
    if len(fields) < 3 or not all(fields[:3]):
        fields = line.split()
    chromosome, start, end, name, _, strand = [*map(str.strip, fields[:6]), "", "", "", "", ""][:6]
    if not all(text.isdecimal() and len(text) <= _LARGEST_DIGITS for text in (start, end)):
        raise UsageError(
            "expected BED: a chromosome, a start and an end from 0 up, separated by tabs or "
            f"spaces; got {line[:60]!r}"
        )
    if int(end) < int(start):
        raise UsageError(f"the region ends at {end}, before its start at {start}")
    if name in ("", "."):
        name = f"{chromosome}:{start}-{end}"
    return chromosome, int(start), int(end), name, -1 if strand == "-" else 1


class _Fragments(NamedTuple):
    """What one piece holds of some regions: their letters end to end, and where they belong."""

    codes: NDArray[np.uint8]
    starts: NDArray[np.int64]
    regions: NDArray[np.int64]
    offsets: NDArray[np.int64]


def cut_regions(pieces: Iterable[Records], path: PathLike) -> Records:
    """One record for each interval, in the file's order, reverse-complemented on strand "-"."""
    regions = read_regions(path)
    cutter = _Cutter(regions)
    for piece in pieces:
        cutter.add(piece)
    cutter.check()
    lengths, is_reverse = regions.ends - regions.starts, regions.steps < 0
    cut = records.from_lengths(lengths, Names.of(regions.names), piece.alphabet)
    while cutter.fragments:
        codes, starts, indices, offsets = cutter.fragments.pop()
        _codes.copy_ranges(codes, starts, np.diff(starts), cut.codes, cut.starts[indices] + offsets)
    if cut.alphabet.complementable:
        starts = cut.starts[:-1][is_reverse]
        _codes.reverse_complement_ranges(cut.codes, starts, starts + lengths[is_reverse])
    elif is_reverse.any():
        cause = f"strand '-' needs DNA or RNA, but the alphabet is {cut.alphabet}"
        raise regions.error(int(is_reverse.argmax()), cause)
    anchors = np.where(is_reverse, regions.ends - 1, regions.starts)
    cut.origins = Origins(Names.of(regions.chromosomes), regions.indices, anchors, regions.steps)
    return cut


class _Cutter:
    """Keeps the parts of the genome that lie in regions, and the lengths of their chromosomes."""

    def __init__(self, regions: Regions) -> None:
        self._regions = regions
        self._indices = {name: index for index, name in enumerate(regions.chromosomes)}
        self._sizes = np.full(len(self._indices), -1, dtype=np.int64)
        self._examples: list[str] = []
        self.fragments: list[_Fragments] = []

    def add(self, piece: Records) -> None:
        regions = self._regions
        # For each chromosome, the part of it in this piece, and where that starts in the codes.
        lows, highs, firsts = np.zeros((3, len(self._sizes)), dtype=np.int64)
        lengths = piece.lengths
        self._examples = self._examples or list(piece.names[:3])
        for record, name in enumerate(piece.names):
            if (index := self._indices.get(name)) is None:
                continue
            if self._sizes[index] >= 0 and not (record == 0 and piece.resumed):
                raise self._error_on(index, f"more than one sequence is named {name!r}")
            lows[index], firsts[index] = piece.offset if record == 0 else 0, piece.starts[record]
            self._sizes[index] = highs[index] = lows[index] + lengths[record]
        near = np.flatnonzero((highs > lows)[regions.indices])
        indices = regions.indices[near]
        starts = np.maximum(regions.starts[near], lows[indices])
        sizes = np.minimum(regions.ends[near], highs[indices]) - starts
        inside = sizes > 0
        near, indices, starts = near[inside], indices[inside], starts[inside]
        letters = gather(piece.codes, firsts[indices] + starts - lows[indices], sizes[inside])
        self.fragments.append(_Fragments(*letters, near, starts - regions.starts[near]))

    def check(self) -> None:
        """Refuse the first region that the genome does not hold."""
        regions = self._regions
        outside = regions.ends > self._sizes[regions.indices]
        if not outside.any():
            return
        region = int(outside.argmax())
        chromosome = regions.indices[region]
        name, size = regions.chromosomes[chromosome], self._sizes[chromosome]
        if size < 0:
            examples = ", ".join(map(repr, self._examples))
            raise regions.error(region, f"no sequence is named {name!r}; the first are {examples}")
        raise regions.error(
            region,
            f"the region ends at {regions.ends[region]:,}, but {name} has {size:,} letters; "
            "check that both files are of one assembly",
        )

    def _error_on(self, chromosome: int, cause: str) -> FormatError:
        return self._regions.error(int(np.argmax(self._regions.indices == chromosome)), cause)
