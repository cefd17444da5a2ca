from markovpat.arrays import Floats

def fill_variances(
    expected: Floats, variance: Floats, estimation: Floats, weight: float, result: Floats
) -> None: ...
