from markovpat.arrays import Complexes
from markovpat.significance.exact._saddle import Law, SaddleSearch

class Inversion(SaddleSearch):
    score: float
    saddle: float
    excess: float
    def run(self, law: Law, observed: float, exact: bool) -> None: ...
    def quadrature(self) -> tuple[Complexes, Complexes]: ...
