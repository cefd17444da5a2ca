from markovpat.arrays import Floats

def fill_scores(
    observed: Floats,
    expected: Floats,
    variance: Floats,
    clumps: Floats,
    series_limit: float,
    score: Floats,
    slope: Floats | None = None,
    error: Floats | None = None,
) -> None: ...
