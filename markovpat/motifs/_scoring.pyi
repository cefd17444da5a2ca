import numpy as np
from numpy.typing import NDArray

from markovpat.arrays import Floats, Integers

def add_loss_masses(
    losses: NDArray[np.int32],
    transitions: Floats,
    successors: Integers,
    start: Floats,
    work: Floats,
    spans: NDArray[np.int32],
    masses: Floats,
) -> None: ...
def read_sites(
    codes: NDArray[np.uint8],
    positions: NDArray[np.int64],
    motifs: NDArray[np.int64],
    reverse: NDArray[np.uint8],
    losses: NDArray[np.int32],
    edges: NDArray[np.int64],
    letters: NDArray[np.uint8],
    site_losses: NDArray[np.int64],
    matches: NDArray[np.uint8],
) -> None: ...
