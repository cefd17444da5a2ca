import numpy as np
from numpy.typing import NDArray

def fill_cells(
    transitions: NDArray[np.float64], successors: NDArray[np.int32], cells: NDArray[np.uint32]
) -> None: ...
def draw_letters(
    cells: NDArray[np.uint32],
    size: int,
    states: NDArray[np.int32],
    seed: NDArray[np.uint64],
    codes: NDArray[np.uint8],
) -> None: ...
def count_walk(
    cells: NDArray[np.uint32],
    size: int,
    state: int,
    seed: NDArray[np.uint64],
    steps: int,
    counts: NDArray[np.float64],
) -> int: ...
