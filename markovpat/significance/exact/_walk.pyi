import numpy as np
from numpy.typing import NDArray

def explore(
    automaton_successors: NDArray[np.int32],
    chain_successors: NDArray[np.int32],
    transitions: NDArray[np.float64],
    found: int,
    pairs: NDArray[np.int32],
    successors: NDArray[np.int32],
    slots: NDArray[np.int32],
) -> int: ...

class Walker:
    steps: int
    settled: bool
    def __init__(
        self,
        successors: NDArray[np.int32],
        probabilities: NDArray[np.float64],
        accepting: NDArray[np.int64],
        closing: NDArray[np.int64],
        period: int,
        laws: NDArray[np.complex128],
        logs: NDArray[np.complex128],
    ) -> None: ...
    def walk(self, tilt: complex, tolerance: float, letters: float) -> None: ...
    def differentiate(
        self,
        seeds: NDArray[np.complex128],
        reward: NDArray[np.float64],
        gradient: NDArray[np.float64],
        start_gradient: NDArray[np.float64],
    ) -> None: ...

def spread(
    successors: NDArray[np.int32],
    probabilities: NDArray[np.float64],
    law: NDArray[np.complex128],
    result: NDArray[np.complex128],
) -> None: ...
