from enum import IntEnum

from markovpat.arrays import Floats, Integers
from markovpat.markov.chain import Chain

class Overlaps(IntEnum):
    NET = 0
    PLAIN = 1
    CHAINED = 2

class WordKernel:
    def __init__(
        self,
        chain: Chain,
        length: int,
        windows: Floats,
        phase: int | None,
        both: bool,
        symmetric: bool,
    ) -> None: ...
    def prepare(
        self,
        rarity: Floats,
        state_rarity: Floats,
        column_of: Integers,
        distant: Floats,
        pairs: Floats,
    ) -> None: ...
    def fill_expected(self, words: Integers, expected: Floats) -> None: ...
    def fill_moments(
        self, words: Integers, kind: Overlaps, zeros: Floats, moments: Floats
    ) -> None: ...
