import numpy as np
from numpy.typing import NDArray

class Law:
    expected: float
    variance: float
    reach: float

class Inversion:
    score: float
    saddle: float
    excess: float
    converged: bool
    def run(self, law: Law, observed: float, exact: bool) -> None: ...
    def quadrature(self) -> tuple[NDArray[np.complex128], NDArray[np.complex128]]: ...
