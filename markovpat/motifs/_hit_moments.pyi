import numpy as np
from numpy.typing import NDArray

def fill_chances(
    losses: NDArray[np.int32],
    transitions: NDArray[np.float64],
    successors: NDArray[np.int32],
    chances: NDArray[np.float64],
) -> None: ...
def add_transitions(
    losses: NDArray[np.int32],
    transitions: NDArray[np.float64],
    successors: NDArray[np.int32],
    chances: NDArray[np.float64],
    before: NDArray[np.float64],
    after: NDArray[np.float64],
    gradient: NDArray[np.float64],
) -> None: ...
def draw_hits(
    losses: NDArray[np.int32],
    transitions: NDArray[np.float64],
    successors: NDArray[np.int32],
    chances: NDArray[np.float64],
    seed: NDArray[np.uint64],
    states: NDArray[np.int32],
    words: NDArray[np.uint8],
) -> None: ...
def add_overlaps(
    words: NDArray[np.uint8],
    states: NDArray[np.int32],
    losses: NDArray[np.int32],
    chances: NDArray[np.float64],
    overlaps: NDArray[np.float64],
) -> None: ...
