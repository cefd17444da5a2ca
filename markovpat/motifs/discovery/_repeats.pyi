from markovpat.arrays import Integers

def mask_tandem_repeats(codes: Integers, period: int, least: int, masked: Integers) -> None: ...
def mask_copies(
    codes: Integers,
    first: int,
    stop: int,
    least: int,
    least_fragment: int,
    seen: Integers,
    masked: Integers,
) -> None: ...
def measure_room(codes: Integers, room: Integers) -> None: ...
