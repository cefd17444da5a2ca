from markovpat.arrays import Floats, Integers

def draw_matches(
    children: Integers,
    skips: Integers,
    completions: Floats,
    transitions: Floats,
    predecessors: Integers,
    influence: Floats,
    last_states: Integers,
    seed: Integers,
    codes: Integers,
    lengths: Integers,
    influences: Floats,
) -> None: ...
def add_paths(
    children: Integers,
    skips: Integers,
    codes: Integers,
    lengths: Integers,
    ways: Floats,
    paths: Floats,
) -> None: ...
