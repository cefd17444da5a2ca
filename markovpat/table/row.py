"""One row of results."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from markovpat.table.columns import Log10, plain_values
from markovpat.table.display import format_log10


class Row:
    """One row, with its columns as attributes: ``row.score``, or ``row["score"]``.

    Parameters
    ----------
    cells : mapping of str to value
        A `Log10` of one number reads as a float, and keeps its logarithm for `log10`.
    """

    def __init__(self, cells: Mapping[str, Any]) -> None:
        self._cells = cells

    def __getitem__(self, name: str) -> Any:
        cell = self._cells[name]
        return float(plain_values(cell)) if isinstance(cell, Log10) else cell

    def __getattr__(self, name: str) -> Any:
        # Unpickling looks for special methods before there are any cells.
        if name.startswith("_") or name not in self._cells:
            raise AttributeError(f"the row has no column {name!r}")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*self._cells, *super().__dir__()]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Row) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        shown = {
            name: format_log10(cell.logarithms) if isinstance(cell, Log10) else repr(cell)
            for name, cell in self._cells.items()
        }
        return f"Row({', '.join(f'{name}={text}' for name, text in shown.items())})"

    def log10(self, name: str) -> float:
        """The base-10 logarithm of a p-, q- or E-value, which is right where the float is 0."""
        cell = self._cells[name]
        if not isinstance(cell, Log10):
            raise KeyError(f"column {name!r} is not held as a logarithm")
        return float(cell.logarithms)

    def to_dict(self) -> dict[str, Any]:
        """The value of each column, by name."""
        return {name: self[name] for name in self._cells}
