"""The kinds of column that a table stores, none of which needs a Python object per row."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from markovpat.errors import UsageError


class Log10:
    """P-, q- or E-values held as base-10 logarithms, because they pass the range of a float.

    Parameters
    ----------
    logarithms : array_like of float
        One per row, or a single number in a `Row`.
    """

    def __init__(self, logarithms: ArrayLike) -> None:
        self.logarithms = np.asarray(logarithms, dtype=np.float64)

    def __len__(self) -> int:
        return len(self.logarithms)

    def __getitem__(self, rows: Any) -> Log10:
        return Log10(self.logarithms[rows])

    def __repr__(self) -> str:
        return f"Log10({self.logarithms})"


class Labels:
    """Text that repeats, such as sequence names: row ``i`` holds ``names[indices[i]]``."""

    def __init__(self, indices: ArrayLike, names: Sequence[str]) -> None:
        self.indices: NDArray[np.integer] = np.asarray(indices)
        self.names = names

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, rows: Any) -> Labels:
        return Labels(self.indices[rows], self.names)

    def compact(self) -> Labels:
        """The same text over a list of at most one name per row, which is cheap to decode."""
        if len(self.names) <= len(self):
            return Labels(self.indices.astype(np.int64, copy=False), list(self.names))
        used, indices = np.unique(self.indices, return_inverse=True)
        if hasattr(self.names, "take"):  # Packed names decode far faster together than singly.
            return Labels(indices, list(self.names.take(used.astype(np.int64))))
        return Labels(indices, [self.names[index] for index in used.tolist()])


Column: TypeAlias = NDArray[Any] | Log10 | Labels
"""An array holds numbers, booleans, or ASCII text as bytes."""


def as_column(name: str, values: ArrayLike | Column) -> Column:
    """Bring values into one of the stored forms."""
    if isinstance(values, Log10 | Labels):
        return values
    array = np.asarray(values)
    if array.ndim != 1:
        raise UsageError(f"column {name!r} must have one dimension, got {array.ndim}")
    if array.dtype.kind in "biufS":
        return array
    if array.dtype.kind == "U":
        characters = np.ascontiguousarray(array).view(np.uint32)
        if characters.max(initial=0) < 128:
            return characters.astype(np.uint8).view(f"S{array.itemsize // 4}")
    texts = array.tolist()
    if not all(isinstance(text, str) for text in texts):
        raise UsageError(f"column {name!r} must hold only numbers or only text")
    return Labels(np.arange(len(texts)), texts)


def plain_values(column: Column) -> NDArray[Any]:
    """The column as users see it: floats for logarithms, and str for text."""
    if isinstance(column, Log10):
        with np.errstate(over="ignore", under="ignore"):
            return np.power(10.0, column.logarithms)
    if isinstance(column, Labels):
        labels = column.compact()
        return np.array(labels.names, dtype=object)[labels.indices]
    if column.dtype.kind == "S":
        # Widening the bytes is many times faster than astype(str).
        characters = np.ascontiguousarray(column).view(np.uint8)
        return characters.astype(np.uint32).view(f"U{column.itemsize}")
    return column


def is_text(column: Column) -> bool:
    """Whether the column holds text."""
    return isinstance(column, Labels) or (
        isinstance(column, np.ndarray) and column.dtype.kind == "S"
    )


def join_columns(parts: Sequence[Column]) -> Column:
    """Put the parts of one column end to end."""
    parts = [part for part in parts if len(part)] or parts[:1]
    if isinstance(parts[0], Log10):
        return Log10(np.concatenate([cast(Log10, part).logarithms for part in parts]))
    if any(isinstance(part, Labels) for part in parts):
        return _join_labels([_as_labels(part) for part in parts])
    return np.concatenate(cast(list[NDArray[Any]], parts))


def _as_labels(column: Column) -> Labels:
    if isinstance(column, Labels):
        return column
    return Labels(np.arange(len(column)), plain_values(column).tolist())


def _join_labels(parts: Sequence[Labels]) -> Labels:
    if all(part.names is parts[0].names for part in parts):
        return Labels(np.concatenate([part.indices for part in parts]), parts[0].names)
    indices = []
    names: list[str] = []
    for part in map(Labels.compact, parts):
        indices.append(part.indices + len(names))
        names += part.names
    return Labels(np.concatenate(indices), names)
