from markovpat.arrays import Floats, Integers

def fill_chances(
    losses: Integers,
    transitions: Floats,
    successors: Integers,
    chances: Floats,
) -> None: ...
def add_transitions(
    losses: Integers,
    transitions: Floats,
    successors: Integers,
    chances: Floats,
    before: Floats,
    after: Floats,
    gradient: Floats,
) -> None: ...
def draw_hits(
    losses: Integers,
    transitions: Floats,
    successors: Integers,
    chances: Floats,
    seed: Integers,
    states: Integers,
    words: Integers,
) -> None: ...
def add_overlaps(
    words: Integers,
    states: Integers,
    losses: Integers,
    chances: Floats,
    overlaps: Floats,
) -> None: ...
