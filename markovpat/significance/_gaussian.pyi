from markovpat.arrays import Floats

def fill_scores(
    observed: Floats,
    expected: Floats,
    variance: Floats,
    growth: Floats,
    score: Floats,
    slope: Floats,
) -> None: ...
