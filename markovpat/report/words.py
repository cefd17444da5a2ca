"""Reading a word or pattern table: its names, and which rows stand out."""

from __future__ import annotations

import math

import numpy as np

from markovpat.arrays import Flags, Integers
from markovpat.errors import UsageError
from markovpat.table import Table

SIGNIFICANCE = 0.05
"""The q-value below which plots and reports call a row significant."""


def check_columns(table: Table, *names: str) -> None:
    """Refuse a table of another kind."""
    if not isinstance(table, Table):
        raise UsageError(f"expected a Table, got {type(table).__name__}")
    if missing := [name for name in names if name not in table]:
        raise UsageError(f"the table lacks the columns {', '.join(missing)}")


def row_names(table: Table) -> list[str]:
    """What to call each row: its pattern's name or its word, and its record if it has its own."""
    names = table[table.columns[0]].tolist()
    if "name" in table:
        names = [given or name for given, name in zip(table["name"].tolist(), names, strict=True)]
    if "sequence" in table:
        names = [
            f"{name} in {record}" for name, record in zip(names, table["sequence"], strict=True)
        ]
    return names


def significant(table: Table) -> tuple[Flags, Flags]:
    """Masks of the rows that are significantly over-represented, and under-represented."""
    passed = table.log10("qvalue") < math.log10(SIGNIFICANCE)
    over = table["adjusted_score"] > 0
    return passed & over, passed & ~over


def exceptional_rows(table: Table, count: int) -> Integers:
    """The indices of at most ``count`` rows, highest first, from both directions if both occur."""
    scores = table["adjusted_score"]
    order = np.argsort(-scores, kind="stable")
    if len(table) <= count:
        return order
    over = int((scores > 0).sum())
    under = min(len(table) - over, max(count // 2, count - over))
    return np.concatenate([order[: count - under], order[len(table) - under :]])


def most_exceptional(table: Table, count: int) -> Table:
    """The rows that `exceptional_rows` chooses."""
    return table[exceptional_rows(table, count)]
