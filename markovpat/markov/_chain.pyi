import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]
_States = NDArray[np.int32]

def step_forward(
    transitions: _Floats, successors: _States, rows: _Floats, result: _Floats
) -> None: ...
def step_backward(
    transitions: _Floats, successors: _States, columns: _Floats, result: _Floats
) -> None: ...
def advance_law(
    transitions: _Floats, successors: _States, law: _Floats, scratch: _Floats, pairs: int
) -> float: ...
def add_powers(
    transitions: _Floats,
    successors: _States,
    term: _Floats,
    scratch: _Floats,
    total: _Floats,
    pairs: int,
) -> float: ...
def label_components(
    weights: _Floats, successors: _States, labels: _States, scratch: _States
) -> None: ...
