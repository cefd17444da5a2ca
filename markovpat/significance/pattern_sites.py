"""Where the matches of patterns are."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from markovpat.arrays import Integers
from markovpat.parallel import Progress
from markovpat.sequences.collection import Sequences, as_sequences
from markovpat.sequences.sources import SequenceSource
from markovpat.significance.patterns.counting import Mode, Search
from markovpat.significance.patterns.lists import PatternSource
from markovpat.significance.patterns.request import Request
from markovpat.table import Labels, Table

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from markovpat.sequences.alphabet import Alphabet

# Sites travel as one array with these rows, so that they can be sorted and cut together.
_PATTERN, _RECORD, _START, _END, _REVERSE = range(5)


def pattern_sites(
    sequences: SequenceSource,
    patterns: PatternSource,
    *,
    strands: str = "forward",
    counting: str = "overlapping",
    mismatches: int = 0,
    circular: bool = False,
    phase: int | None = None,
    alphabet: str | Alphabet | None = None,
    mask_lowercase: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> Table:
    """List the matches that `pattern_table` counts, which describes the parameters.

    Returns
    -------
    Table
        ``pattern``, ``name`` if any has one, ``sequence``, ``start``, ``end``, ``strand`` and
        ``match``, in order of record and start. Where several matches end at one position, the
        shortest is listed. A match through the origin of a circle ends past the record's length.

    Examples
    --------
    >>> sites = pattern_sites(["TTGGTCTCAAGAGACC"], "GGTCTC(1/5)", strands="both")
    >>> sites["start"].tolist(), sites["strand"].tolist()
    ([2, 10], ['+', '-'])
    """
    loaded = as_sequences(sequences, alphabet, mask_lowercase)
    mode = Mode(counting, bool(circular), phase)
    request = Request.parse(patterns, loaded.alphabet, strands, mismatches, mode)
    search = Search(loaded, request.searched, mode, threads, progress, executor)
    table = Table.concatenate(
        _located(loaded, request, sites).with_columns(match=_spelt(loaded, sites))
        for sites in _sorted_sites(search, request)
    )
    table.settings.update(strands=strands, counting=counting, mismatches=mismatches)
    return table


def site_intervals(search: Search, request: Request) -> Iterator[Table]:
    """The sites in blocks and without their letters. One through an origin is two intervals."""
    lengths = search.sequences.lengths
    for sites in _sorted_sites(search, request):
        wraps = sites[_END] > lengths[sites[_RECORD]]
        sites = np.repeat(sites, 1 + wraps, axis=1)
        rests = np.flatnonzero(wraps) + np.arange(1, wraps.sum() + 1)
        sites[_START, rests] = 0
        sites[_END, rests] -= lengths[sites[_RECORD, rests]]
        np.minimum(sites[_END], lengths[sites[_RECORD]], out=sites[_END])
        yield _located(search.sequences, request, sites)


def _sorted_sites(search: Search, request: Request) -> Iterator[Integers]:
    """Blocks of sites in order of their starts, though the search finds them by their ends."""
    found, starts = search.sites(), search.sequences.starts
    longest = max(pattern.longest for pattern in request.given)
    waiting = np.empty((5, 0), np.int64)
    while piece := list(islice(found, len(request.given))):
        blocks = [waiting]
        for index, (records, firsts, ends, branches) in piece:
            reverse = branches >= len(request.given[index].branches)
            blocks.append(np.array([np.full(len(ends), index), records, firsts, ends, reverse]))
        sites = np.hstack(blocks)
        positions = starts[sites[_RECORD]] + sites[_START]
        order = np.lexsort([sites[_PATTERN], sites[_END], positions])
        passed = starts[sites[_RECORD]] + sites[_END] < starts[sites[_RECORD] + 1]
        settled = np.count_nonzero(positions < positions.max(where=passed, initial=0) - longest)
        yield sites[:, order[:settled]]
        waiting = sites[:, order[settled:]]
    yield waiting


def _located(sequences: Sequences, request: Request, sites: Integers) -> Table:
    patterns, records, starts, ends, reverse = sites
    names, starts, ends, reverse = sequences.locate_spans(
        sequences.starts[records] + starts, ends - starts, reverse
    )
    strands = Labels(reverse.astype(np.int8), "+-" if sequences.alphabet.complementable else "..")
    table = Table(request.labels(patterns))
    return table.with_columns(sequence=names, start=starts, end=ends, strand=strands)


def _spelt(sequences: Sequences, sites: Integers) -> NDArray[np.bytes_]:
    """The letters of each site, read along the pattern."""
    _, records, starts, ends, reverse = sites
    letters = np.frombuffer(sequences.alphabet.letters.encode(), np.uint8)
    lengths, firsts = sequences.lengths[records], sequences.starts[records]
    text = np.zeros((len(starts), (ends - starts).max(initial=1)), np.uint8)
    for place in range(text.shape[1]):
        inside = place < ends - starts
        offsets = np.where(reverse, ends - 1 - place, starts + place) % lengths
        codes = sequences.codes[firsts + offsets][inside]
        text[inside, place] = letters[np.where(reverse[inside], 3 - codes, codes)]
    return text.view(f"S{text.shape[1]}").ravel()
