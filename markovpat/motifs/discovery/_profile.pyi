from markovpat.arrays import Floats
from markovpat.motifs.priors import DirichletMixture

class Profile:
    size: int
    width: int
    max_width: int
    tied: bool
    log_marginal: float
    def __init__(self, prior: DirichletMixture, max_width: int) -> None: ...
    def load(self, counts: Floats, tied: bool) -> None: ...
    def probabilities(self) -> Floats: ...
