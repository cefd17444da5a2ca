from markovpat.arrays import Integers

HAS_VECTORS: bool

def fill_tables(
    losses: Integers,
    edges: Integers,
    slacks: Integers,
    stride: int,
    tables: Integers,
) -> None: ...
def find_hits(
    codes: Integers,
    windows: int,
    losses: Integers,
    edges: Integers,
    slacks: Integers,
    stride: int,
    tables: Integers,
    vectorised: bool,
    hits: Integers,
) -> int: ...
