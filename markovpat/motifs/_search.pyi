import numpy as np
from numpy.typing import NDArray

HAS_VECTORS: bool

def fill_tables(
    losses: NDArray[np.int32],
    edges: NDArray[np.int64],
    slacks: NDArray[np.int64],
    stride: int,
    tables: NDArray[np.uint8],
) -> None: ...
def find_hits(
    codes: NDArray[np.uint8],
    windows: int,
    losses: NDArray[np.int32],
    edges: NDArray[np.int64],
    slacks: NDArray[np.int64],
    stride: int,
    tables: NDArray[np.uint8],
    vectorised: bool,
    hits: NDArray[np.int64],
) -> int: ...
