"""Short names for the array types that fill our signatures, and division that allows for zeros."""

from typing import Any, TypeAlias

import numpy as np

Floats: TypeAlias = np.ndarray[Any, np.dtype[np.floating[Any]]]
Integers: TypeAlias = np.ndarray[Any, np.dtype[np.integer[Any]]]
Flags: TypeAlias = np.ndarray[Any, np.dtype[np.bool_]]
Complexes: TypeAlias = np.ndarray[Any, np.dtype[np.complexfloating[Any, Any]]]


def quotient(top: Floats | Integers, bottom: Floats, undefined: float) -> Floats:
    """top / bottom, with ``undefined`` for 0 / 0 and infinity for the rest of x / 0."""
    if bottom.all():
        return top / bottom
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where((top == 0) & (bottom == 0), undefined, top / bottom)


def share(parts: Floats | Integers, totals: Floats) -> Floats:
    """parts / totals, and 0 where a total is 0."""
    return parts / np.where(totals > 0, totals, np.inf)
