"""Writing ranked tables, which may be too large to hold."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable, Iterator

from markovpat.cli import common
from markovpat.significance.ranked_table import RankedTable
from markovpat.table import Table


def emit_ranked(tables: Iterable[RankedTable], arguments: Namespace) -> None:
    """Write the tables one after another, under one header."""
    if common.on_terminal(arguments):
        common.emit_blocks((block for table in tables for block in table.blocks()), arguments)
    else:
        common.emit_text(_text(tables), arguments)


def _text(tables: Iterable[RankedTable]) -> Iterator[bytes | memoryview]:
    for index, table in enumerate(tables):
        if index == 0:
            yield table[:0].tsv_header()
        yield from table.map_blocks(Table.tsv_rows)
