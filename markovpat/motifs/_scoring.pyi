import numpy as np
from numpy.typing import NDArray

def loss_tail(
    losses: NDArray[np.int32],
    transitions: NDArray[np.float64],
    successors: NDArray[np.int32],
    start: NDArray[np.float64],
    work: NDArray[np.float64],
    tail: NDArray[np.float64],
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
