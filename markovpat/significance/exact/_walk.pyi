from markovpat.arrays import Complexes, Floats, Integers

def explore(
    automaton_successors: Integers,
    chain_successors: Integers,
    transitions: Floats,
    found: int,
    pairs: Integers,
    successors: Integers,
    slots: Integers,
) -> int: ...

class Walker:
    steps: int
    settled: bool
    def __init__(
        self,
        successors: Integers,
        probabilities: Floats,
        accepting: Integers,
        closing: Integers,
        period: int,
        laws: Complexes,
        logs: Complexes,
    ) -> None: ...
    def walk(self, tilt: complex, tolerance: float, letters: float) -> None: ...
    def differentiate(
        self,
        seeds: Complexes,
        reward: Floats,
        gradient: Floats,
        start_gradient: Floats,
    ) -> None: ...

def spread(
    successors: Integers,
    probabilities: Floats,
    law: Complexes,
    result: Complexes,
) -> None: ...
