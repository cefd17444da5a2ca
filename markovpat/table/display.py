"""Short views of a table for people: aligned text and HTML."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, SupportsFloat

import numpy as np

from markovpat.table.columns import Column, Log10, is_text, plain_values

if TYPE_CHECKING:
    from markovpat.table.table import Table

SHOWN_ROWS = 20


def format_number(value: float) -> str:
    """Four significant digits, and every digit before the point."""
    return f"{value:.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def format_log10(logarithm: SupportsFloat) -> str:
    """Ten to a power, even one that no float can hold, such as ``3.4e-2708``."""
    power = float(logarithm)
    if not math.isfinite(power) or abs(power) < 3:
        return f"{10**power:.3g}"
    exponent = math.floor(power)
    digits, carry = f"{10 ** (power - exponent):.1e}".split("e")
    return f"{digits}e{exponent + int(carry):+03d}"


def printable(text: str) -> str:
    """Spell out control characters, which would move the cursor or break the alignment."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def size(table: Table) -> str:
    """The table's dimensions in words."""
    rows = "1 row" if len(table) == 1 else f"{len(table):,} rows"
    return f"{rows}, {len(table.columns)} columns"


def as_text(table: Table, max_rows: int = SHOWN_ROWS) -> str:
    """Align the table, leaving out its middle if it has more than ``max_rows`` rows."""
    aligned = []
    for name, cells in _shown_cells(table, max_rows).items():
        texts = [printable(name), *cells]
        width = max(map(len, texts))
        pad = str.ljust if is_text(table.stored(name)) else str.rjust
        aligned.append([pad(text, width) for text in texts])
    return "\n".join("  ".join(line).rstrip() for line in zip(*aligned, strict=True))


def as_html(table: Table, max_rows: int = SHOWN_ROWS) -> str:
    """The rows that `as_text` shows, as an HTML table whose text cells have the class "text"."""
    from html import escape

    columns = []
    for name, cells in _shown_cells(table, max_rows).items():
        kind = ' class="text"' if is_text(table.stored(name)) else ""
        heading = f"<th{kind}>{escape(printable(name))}</th>"
        columns.append([heading, *(f"<td{kind}>{escape(cell)}</td>" for cell in cells)])
    head, *body = (f"<tr>{''.join(line)}</tr>\n" for line in zip(*columns, strict=True))
    return f"<table>\n<thead>{head}</thead>\n<tbody>{''.join(body)}</tbody>\n</table>"


def _shown_cells(table: Table, max_rows: int) -> dict[str, list[str]]:
    if len(table) <= max_rows:
        return {name: _cells(table.stored(name)) for name in table.columns}
    end = SHOWN_ROWS // 2
    first, last = table[:end], table[-end:]
    return {
        name: [*_cells(first.stored(name)), "...", *_cells(last.stored(name))]
        for name in table.columns
    }


def _cells(column: Column) -> list[str]:
    if isinstance(column, Log10):
        return [format_log10(logarithm) for logarithm in column.logarithms]
    values = plain_values(column)
    if np.issubdtype(values.dtype, np.floating):
        return [format_number(value) for value in values.tolist()]
    return [printable(str(value)) for value in values.tolist()]
