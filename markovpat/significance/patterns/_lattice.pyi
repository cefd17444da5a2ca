import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]
_Nodes = NDArray[np.int32]

def add_completions(
    children: _Nodes, transitions: _Floats, successors: _Nodes, completions: _Floats
) -> None: ...
def add_arrivals(
    children: _Nodes, transitions: _Floats, successors: _Nodes, arrivals: _Floats
) -> None: ...
def add_uses(
    children: _Nodes, successors: _Nodes, completions: _Floats, arrivals: _Floats, uses: _Floats
) -> None: ...
def pair_nodes(
    children: _Nodes,
    matched: NDArray[np.uint8],
    numbers: _Nodes,
    members: _Nodes,
    pair_children: _Nodes,
) -> int: ...
def draw_matches(
    children: _Nodes,
    transitions: _Floats,
    predecessors: _Nodes,
    completions: _Floats,
    last_states: _Nodes,
    seed: NDArray[np.uint64],
    codes: NDArray[np.uint8],
) -> None: ...
