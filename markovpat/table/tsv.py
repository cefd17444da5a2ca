"""Preparing columns for the compiled TSV formatter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from markovpat.table import _tsv
from markovpat.table._tsv import Kind
from markovpat.table.columns import Column, Labels, Log10

_NOTHING = np.empty(0, dtype=np.int64)


class _Field(NamedTuple):
    """A column as the kernel reads it, and the most bytes that all its cells can take."""

    kind: Kind
    values: NDArray[Any]
    room: int
    text: bytes = b""
    text_starts: NDArray[np.int64] = _NOTHING


def format_header(names: Sequence[str]) -> bytes:
    """Format the header line, quoting names as cells are quoted."""
    return bytes(format_rows([Labels([index], names) for index in range(len(names))]))


def format_rows(columns: Sequence[Column]) -> memoryview:
    """Format columns of equal length as lines of tab-separated UTF-8."""
    rows = len(columns[0])
    if rows == 0:
        return memoryview(b"")
    fields = [_field(column) for column in columns]
    # Pages of this buffer that the text does not reach are never touched, and cost nothing.
    room = sum(field.room + rows for field in fields) + _tsv.NUMBER_BYTES
    output = np.empty(room, dtype=np.uint8)
    return output.data[: _tsv.write_rows(fields, rows, output)]


def _field(column: Column) -> _Field:
    if isinstance(column, Labels):
        return _label_field(column.compact())
    if isinstance(column, Log10):
        return _number_field(Kind.LOGARITHM, column.logarithms, np.float64)
    if column.dtype.kind == "b":
        return _label_field(Labels(column.astype(np.int64), ["false", "true"]))
    if column.dtype.kind == "f":
        return _number_field(Kind.FLOAT, column, np.float64)
    if column.dtype.kind == "u":
        return _number_field(Kind.UNSIGNED, column, np.uint64)
    if column.dtype.kind == "i":
        return _number_field(Kind.INTEGER, column, np.int64)
    column = np.ascontiguousarray(column)
    # Padding and every byte that needs quotes come before this one in ASCII.
    if column.view(np.uint8).min() > ord('"'):
        return _Field(Kind.WORD, column, column.nbytes)
    return _Field(Kind.PADDED, column, 2 * (column.nbytes + len(column)))


def _number_field(kind: Kind, values: NDArray[Any], dtype: type) -> _Field:
    return _Field(kind, np.ascontiguousarray(values, dtype), _tsv.NUMBER_BYTES * len(values))


def _label_field(labels: Labels) -> _Field:
    names = [name.encode(errors="backslashreplace") for name in labels.names]
    lengths = np.fromiter(map(len, names), np.int64, len(names))
    indices = np.ascontiguousarray(labels.indices, np.int64)
    if indices.min() < 0:
        raise IndexError("labels must not have negative indices")
    room = 2 * (int(lengths[indices].sum()) + len(indices))
    starts = np.concatenate([[0], lengths.cumsum()])
    return _Field(Kind.LABEL, indices, room, b"".join(names), starts)
