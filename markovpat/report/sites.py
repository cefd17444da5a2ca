"""Tracing the rows of a site table back to the records that they lie in."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from markovpat.arrays import Flags, Integers
from markovpat.errors import DataError
from markovpat.sequences.collection import Sequences
from markovpat.table import Table


class Places(NamedTuple):
    """For each site: its record, its 0-based start in that record, and its strand there."""

    records: Integers
    offsets: Integers
    reverse: Flags


def place_sites(sites: Table, sequences: Sequences) -> Places:
    """Find each site in the records.

    A name alone does not identify a record: names may repeat, and regions cut from one chromosome
    share its name and its coordinates. Among the records that span a site, its letters decide.
    """
    labels, starts, ends, flipped = sequences.locate_spans(sequences.starts[:-1], sequences.lengths)
    by_name = defaultdict(list)
    for record, name in enumerate(Table({"name": labels})["name"]):
        by_name[name].append(record)
    namesakes = {name: np.array(records) for name, records in by_name.items()}
    found: list[tuple[int, int, bool]] = []
    taken: set[tuple[int, int, bool]] = set()
    columns = (sites[name].tolist() for name in ("sequence", "start", "end", "strand", "match"))
    for name, start, end, strand, match in zip(*columns, strict=True):
        records = namesakes.get(name, np.arange(0))
        records = records[(starts[records] <= start) & (end <= ends[records])]
        offsets = np.where(flipped[records], ends[records] - end, start - starts[records])
        places = Places(records, offsets, flipped[records] ^ (strand == "-"))
        if len(records) > 1:
            places = _spelling(match, places, sequences)
        options = list(zip(*(values.tolist() for values in places), strict=True))
        if not options:
            raise DataError(f"the site at {start} of {name} is not in these sequences")
        # Where regions overlap, one place in the genome is a site of each.
        found.append(next((option for option in options if option not in taken), options[0]))
        taken.add(found[-1])
    records, offsets, reverse = np.array(found, dtype=np.int64).reshape(-1, 3).T
    return Places(records, offsets, reverse.astype(bool))


def _spelling(match: str, places: Places, sequences: Sequences) -> Places:
    """Keep the places whose letters are those of the match."""
    for index, letter in enumerate(sequences.alphabet.encode(match).tolist()):
        steps = np.where(places.reverse, len(match) - 1 - index, index)
        letters = sequences.codes[sequences.starts[places.records] + places.offsets + steps]
        same = letters == np.where(places.reverse, 3 - letter, letter)
        places = Places(*(values[same] for values in places))
        if len(places.records) <= 1:
            break
    return places
