from markovpat.arrays import Floats, Integers

def add_completions(
    children: Integers,
    skips: Integers,
    transitions: Floats,
    successors: Integers,
    completions: Floats,
) -> None: ...
def add_arrivals(
    children: Integers, skips: Integers, transitions: Floats, successors: Integers, arrivals: Floats
) -> None: ...
def add_uses(
    children: Integers, successors: Integers, completions: Floats, arrivals: Floats, uses: Floats
) -> None: ...
def pair_nodes(
    children: Integers,
    matched: Integers,
    numbers: Integers,
    members: Integers,
    pair_children: Integers,
) -> int: ...
