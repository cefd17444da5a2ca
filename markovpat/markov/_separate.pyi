from typing import Any

import numpy as np
from numpy.typing import NDArray

_Integers = NDArray[np.int64]
_Indices = NDArray[np.uint64]

DROPPED: int

def list_windows(
    codes: NDArray[np.uint8],
    starts: _Integers,
    ends: _Integers,
    length: int,
    shift: int,
    size: int,
    canonical: bool,
    indices: _Indices,
) -> None: ...
def add_indices(indices: _Indices, counts: _Integers) -> None: ...
def add_separate(
    indices: _Indices,
    windows: _Integers,
    times: _Integers,
    tick: int,
    pause: int,
    free_from: _Integers,
    counts: _Integers,
) -> None: ...
def drop_overlaps(indices: _Indices, bounds: _Integers, length: int) -> None: ...
def drop_repeats(indices: _Indices, starts: _Integers, ends: _Integers, seen: _Indices) -> None: ...
def drop_sorted_repeats(indices: _Indices) -> None: ...
def count_runs(indices: _Indices, min_count: int, words: _Indices, counts: NDArray[Any]) -> int: ...
