from markovpat.arrays import Floats, Integers
from markovpat.markov.chain import Chain

MAX_LENGTH: int
MAX_RETURNS: int
MAX_STEPS: int

class RenewalLaw:
    def __init__(
        self,
        chain: Chain,
        length: int,
        histogram: Floats,
        overlapping: bool,
        both: bool,
        symmetric: bool,
    ) -> None: ...
    def score(
        self,
        words: Integers,
        returns: Floats,
        observed: Floats,
        exact: bool,
        scores: Floats,
        variances: Floats,
    ) -> None: ...
