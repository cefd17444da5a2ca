from markovpat.arrays import Floats
from markovpat.motifs.discovery._profile import Profile
from markovpat.motifs.discovery.space import SearchSpace

HAS_AVX2: bool

class Windows:
    def __init__(self, space: SearchSpace, vectorised: bool = True) -> None: ...
    def slot_scores(self, slot: int, profile: Profile) -> Floats: ...
