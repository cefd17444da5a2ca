"""Where a command's results go: whole to a file or a pipe, or in short to a terminal."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from markovpat.cli.messages import erase_progress, note, progress
from markovpat.files import open_output
from markovpat.table import Table
from markovpat.table.display import SHOWN_ROWS, as_text

if TYPE_CHECKING:
    from markovpat.significance.ranked_table import RankedTable

# A terminal shows a table of up to this many rows whole, so that --top 100 gives all 100.
TERMINAL_ROWS = 100
_HOW_TO_GET_THE_REST = "add -o FILE, or pipe the output, to get every row"


def on_terminal(arguments: Namespace) -> bool:
    """Whether a person, rather than a file or a pipe, gets the results."""
    return arguments.output == "-" and sys.stdout.isatty()


def emit(table: Table, arguments: Namespace) -> None:
    """Write the table as TSV, or show it short and aligned on a terminal."""
    if not on_terminal(arguments):
        threads = getattr(arguments, "threads", None)
        table.write(arguments.output, threads=threads, progress=progress())
        return
    _show(table)
    if len(table) > TERMINAL_ROWS:
        note(f"These are the two ends of {len(table):,} rows; {_HOW_TO_GET_THE_REST}.")


def emit_blocks(blocks: Iterable[Table], arguments: Namespace) -> None:
    """Like `emit`, for a table that comes as one or more blocks. A terminal stops it early."""
    if not on_terminal(arguments):
        with open_output(arguments.output) as file:
            for index, block in enumerate(blocks):
                if index == 0:
                    file.write(block.tsv_header())
                file.write(block.tsv_rows())
        return
    kept: list[Table] = []
    for block in blocks:
        kept = [Table.concatenate([*kept, block[: TERMINAL_ROWS + 1]])]
        if len(kept[0]) > TERMINAL_ROWS:
            _show(kept[0][:SHOWN_ROWS])
            note(f"These are the first {SHOWN_ROWS} rows; {_HOW_TO_GET_THE_REST}.")
            return
    _show(kept[0])


def emit_ranked(tables: Iterable[RankedTable], arguments: Namespace) -> None:
    """Write ranked tables, which may be too large to hold, one after another under one header."""
    if on_terminal(arguments):
        emit_blocks((block for table in tables for block in table.blocks()), arguments)
    else:
        emit_text(_ranked_text(tables), arguments)


def emit_text(pieces: Iterable[bytes | memoryview], arguments: Namespace) -> None:
    """Write text that is already formatted, such as blocks of rows made in worker threads."""
    with open_output(arguments.output) as file:
        for piece in pieces:
            file.write(piece)


def _show(table: Table) -> None:
    erase_progress()
    print(as_text(table, TERMINAL_ROWS), flush=True)


def _ranked_text(tables: Iterable[RankedTable]) -> Iterator[bytes | memoryview]:
    for index, table in enumerate(tables):
        if index == 0:
            yield table[:0].tsv_header()
        yield from table.map_blocks(Table.tsv_rows)
