import numpy as np
from numpy.typing import NDArray

def slice_bits(
    codes: NDArray[np.uint8], bits: NDArray[np.uint8], planes: NDArray[np.uint64]
) -> None: ...
def mark_ends(
    planes: NDArray[np.uint64],
    program: NDArray[np.int32],
    branches: NDArray[np.int32],
    work: NDArray[np.uint64],
    marks: NDArray[np.uint64],
) -> int: ...
def list_marks(marks: NDArray[np.uint64], positions: NDArray[np.int64]) -> None: ...
def measure_matches(
    planes: NDArray[np.uint64],
    program: NDArray[np.int32],
    branches: NDArray[np.int32],
    mismatches: int,
    lasts: NDArray[np.int64],
    work: NDArray[np.int32],
    lengths: NDArray[np.int64],
    matched: NDArray[np.int32],
) -> None: ...
def keep_disjoint(
    starts: NDArray[np.int64], ends: NDArray[np.int64], free: int, kept: NDArray[np.uint8]
) -> None: ...
