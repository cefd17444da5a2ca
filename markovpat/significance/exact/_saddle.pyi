class Law:
    expected: float
    variance: float
    reach: float

class SaddleSearch:
    converged: bool
