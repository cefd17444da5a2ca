import numpy as np
from numpy.typing import NDArray

from markovpat.arrays import Floats, Integers

def fill_chances(
    losses: NDArray[np.int32],
    transitions: Floats,
    successors: Integers,
    chances: Floats,
) -> None: ...
def add_transitions(
    losses: NDArray[np.int32],
    transitions: Floats,
    successors: Integers,
    chances: Floats,
    before: Floats,
    after: Floats,
    gradient: Floats,
) -> None: ...
def draw_hits(
    losses: NDArray[np.int32],
    transitions: Floats,
    successors: Integers,
    chances: Floats,
    seed: NDArray[np.uint64],
    states: NDArray[np.int32],
    words: NDArray[np.uint8],
) -> None: ...
def add_overlaps(
    words: NDArray[np.uint8],
    states: NDArray[np.int32],
    losses: NDArray[np.int32],
    chances: Floats,
    overlaps: Floats,
) -> None: ...
