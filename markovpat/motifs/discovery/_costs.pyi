from markovpat.arrays import Floats, Integers

def sum_costs(
    codes: Integers, starts: Integers, laws: Floats, order: int, tilted: bool, cost_sums: Integers
) -> None: ...
