"""The table that every analysis returns."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from markovpat.errors import UsageError
from markovpat.files import PathLike, open_output
from markovpat.parallel import Progress, blocks_of, map_in_order
from markovpat.table import tsv
from markovpat.table.columns import (
    Column,
    Labels,
    Log10,
    as_column,
    is_text,
    join_columns,
    plain_values,
)
from markovpat.table.display import as_html, as_text, size
from markovpat.table.row import Row

if TYPE_CHECKING:
    import pandas
    import polars

# A block's text stays in the cache, and its buffer is small enough for malloc to reuse.
BLOCK_ROWS = 16384


class Table:
    """Named, read-only columns of equal length.

    ``table["score"]`` is a NumPy array. A slice, a mask or indices select rows, and a list of
    names selects columns. Iterating gives each `Row`.

    Parameters
    ----------
    columns : mapping of str to array_like, Log10 or Labels
        Numbers, booleans or text. Arrays are not copied.
    settings : mapping, optional
        The options that were really used to compute the table.

    Examples
    --------
    >>> table = Table({"word": ["GATC", "CTAG"], "observed": [19120, 885]})
    >>> table[table["observed"] < 1000]["word"].tolist()
    ['CTAG']
    >>> table.row("GATC").observed
    19120
    """

    def __init__(
        self, columns: Mapping[str, ArrayLike | Column], settings: Mapping[str, Any] | None = None
    ) -> None:
        self._columns = {name: as_column(name, values) for name, values in columns.items()}
        self._plain: dict[str, NDArray[Any]] = {}
        self.settings = dict(settings or {})
        lengths = {name: len(column) for name, column in self._columns.items()}
        if len(set(lengths.values())) != 1:
            raise UsageError(f"a table needs columns of one length, got {lengths}")

    @classmethod
    def concatenate(cls, tables: Iterable[Table]) -> Table:
        """Stack tables that have the same columns, keeping the settings of the first."""
        parts = list(tables)
        if not parts or any(part.columns != parts[0].columns for part in parts):
            raise UsageError("concatenate needs one or more tables with the same columns")
        columns = {
            name: join_columns([part.stored(name) for part in parts]) for name in parts[0].columns
        }
        return cls(columns, parts[0].settings)

    @property
    def columns(self) -> list[str]:
        """The names of the columns, in order."""
        return list(self._columns)

    def __len__(self) -> int:
        return len(next(iter(self._columns.values())))

    def __contains__(self, name: str) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[Row]:
        return map(self.row, range(len(self)))

    @overload
    def __getitem__(self, key: str) -> NDArray[Any]: ...
    @overload
    def __getitem__(self, key: int) -> Row: ...
    @overload
    def __getitem__(self, key: slice | list[Any] | NDArray[Any]) -> Table: ...
    def __getitem__(self, key: Any) -> NDArray[Any] | Row | Table:
        if isinstance(key, str):
            if key not in self._plain:
                self._plain[key] = _read_only(plain_values(self.stored(key)))
            return self._plain[key]
        if isinstance(key, Integral):
            return self.row(int(key))
        if isinstance(key, list) and key and isinstance(key[0], str):
            return Table({name: self.stored(name) for name in key}, self.settings)
        return Table({name: column[key] for name, column in self._columns.items()}, self.settings)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Table) or self.columns != other.columns:
            return False
        return all(_same(self.stored(name), other.stored(name)) for name in self._columns)

    def __reduce__(self) -> tuple[Any, ...]:
        # A few hits should not carry the names of a million reads to another process.
        columns = {
            name: column.compact() if isinstance(column, Labels) else column
            for name, column in self._columns.items()
        }
        return Table, (columns, self.settings)

    def __repr__(self) -> str:
        return f"{as_text(self)}\n[{size(self)}]"

    def _repr_html_(self) -> str:
        return f"{as_html(self)}\n<p>{size(self)}</p>"

    def stored(self, name: str) -> Column:
        """A column in its stored form, for building another table without any conversion."""
        if name not in self._columns:
            raise KeyError(f"no column {name!r}; the columns are {', '.join(self._columns)}")
        return self._columns[name]

    def log10(self, name: str) -> NDArray[np.float64]:
        """The base-10 logarithms of p-, q- or E-values, which are right where the floats are 0."""
        column = self.stored(name)
        if not isinstance(column, Log10):
            raise KeyError(f"column {name!r} is not held as logarithms")
        return _read_only(column.logarithms)

    def row(self, key: str | int) -> Row:
        """One row, by its position or by the text in its first column, such as a word."""
        index = self._find(key) if isinstance(key, str) else key
        return Row({name: _cell(column, index) for name, column in self._columns.items()})

    def _find(self, key: str) -> int:
        name, column = next(iter(self._columns.items()))
        if is_text(column):
            for text in (key, key.upper()):
                same = self[name] == text if isinstance(column, Labels) else column == text.encode()
                if len(found := np.flatnonzero(same)):
                    return int(found[0])
        raise KeyError(f"no row has the {name} {key!r}")

    def with_columns(self, **columns: ArrayLike | Column) -> Table:
        """A table with these columns added at the end, or in place of those of the same name."""
        return Table({**self._columns, **columns}, self.settings)

    def to_pandas(self) -> pandas.DataFrame:
        """Copy into a pandas DataFrame, with the settings in its ``attrs``."""
        import pandas

        columns = {}
        for name, column in self._columns.items():
            values = plain_values(column)
            columns[name] = values.copy() if values is column else values
        frame = pandas.DataFrame(columns, copy=False)
        frame.attrs.update(self.settings)
        return frame

    def to_polars(self) -> polars.DataFrame:
        """Convert to a polars DataFrame."""
        import polars

        def series(column: Column) -> polars.Series:
            if isinstance(column, Labels):
                labels = column.compact()
                return polars.Series(labels.names, dtype=polars.String).gather(labels.indices)
            if is_text(column):
                return polars.Series(column).cast(polars.String)
            return polars.Series(plain_values(column))

        return polars.DataFrame({name: series(column) for name, column in self._columns.items()})

    def tsv_header(self) -> bytes:
        """The header line of the TSV form."""
        return tsv.format_header(self.columns)

    def tsv_rows(self) -> memoryview:
        """The rows of the TSV form. This releases the GIL, so threads can format blocks."""
        return tsv.format_rows(list(self._columns.values()))

    def write(
        self, path: PathLike, *, threads: int | None = None, progress: Progress | None = None
    ) -> None:
        """Write the table as TSV with one header line, whole or not at all.

        Parameters
        ----------
        path : path
            The suffixes .gz, .bz2, .xz and .zst compress, and ``"-"`` is standard output.
        threads : int, optional
            How many threads format the rows.
        progress : callable, optional
            Called with the stage, the rows written and the number of rows.
        """
        blocks = (self[rows] for rows in blocks_of(len(self), BLOCK_ROWS))
        with open_output(path) as file:
            file.write(self.tsv_header())
            for done, rows in enumerate(map_in_order(Table.tsv_rows, blocks, threads=threads), 1):
                file.write(rows)
                if progress is not None:
                    progress("writing", min(done * BLOCK_ROWS, len(self)), len(self))


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view


def _cell(column: Column, index: int) -> Any:
    if isinstance(column, Log10):
        return column[index]
    if isinstance(column, Labels):
        return column.names[int(column.indices[index])]
    value = column[index].item()
    return value.decode("latin-1") if isinstance(value, bytes) else value


def _same(first: Column, second: Column) -> bool:
    if isinstance(first, Log10) and isinstance(second, Log10):
        first, second = first.logarithms, second.logarithms
    numeric = not is_text(first) and not is_text(second)
    return np.array_equal(plain_values(first), plain_values(second), equal_nan=numeric)
