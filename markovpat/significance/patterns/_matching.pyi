from markovpat.arrays import Integers

def slice_bits(codes: Integers, bits: Integers, planes: Integers) -> None: ...
def mark_ends(
    planes: Integers,
    program: Integers,
    branches: Integers,
    work: Integers,
    marks: Integers,
) -> int: ...
def list_marks(marks: Integers, positions: Integers) -> None: ...
def measure_matches(
    planes: Integers,
    program: Integers,
    branches: Integers,
    mismatches: int,
    lasts: Integers,
    work: Integers,
    lengths: Integers,
    matched: Integers,
) -> None: ...
def keep_disjoint(starts: Integers, ends: Integers, free: int, kept: Integers) -> None: ...
