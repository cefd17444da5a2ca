import numpy as np
from numpy.typing import NDArray

_Codes = NDArray[np.uint8]
_Integers = NDArray[np.int64]
_Indices = NDArray[np.uint64]

def add_words(
    codes: _Codes, starts: _Integers, ends: _Integers, length: int, size: int, counts: _Integers
) -> None: ...
def add_words_to_part(
    codes: _Codes,
    starts: _Integers,
    ends: _Integers,
    length: int,
    size: int,
    first: int,
    low: _Codes,
    part: _Integers,
) -> None: ...
def add_low_counts(low: _Codes, part: _Integers) -> None: ...
def add_words_by_phase(
    codes: _Codes,
    starts: _Integers,
    ends: _Integers,
    phases: _Integers,
    length: int,
    size: int,
    counts: _Integers,
) -> None: ...
def index_words(
    codes: _Codes, starts: _Integers, ends: _Integers, size: int, indices: _Integers
) -> None: ...
def sum_groups(counts: _Integers, sums: _Integers) -> None: ...
def reverse_complements(indices: _Indices, length: int, partners: _Indices) -> None: ...
def merge_strands(forward: _Integers, length: int, merged: _Integers) -> None: ...
