from markovpat.arrays import Floats, Integers

def step_forward(
    transitions: Floats, successors: Integers, rows: Floats, result: Floats
) -> None: ...
def step_backward(
    transitions: Floats, successors: Integers, columns: Floats, result: Floats
) -> None: ...
def advance_law(
    transitions: Floats, successors: Integers, law: Floats, scratch: Floats, pairs: int
) -> float: ...
def add_powers(
    transitions: Floats,
    successors: Integers,
    term: Floats,
    scratch: Floats,
    total: Floats,
    pairs: int,
) -> float: ...
def label_components(
    weights: Floats, successors: Integers, labels: Integers, scratch: Integers
) -> None: ...
