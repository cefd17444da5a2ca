from markovpat.arrays import Floats

def fill_moments(rates: Floats, sizes: Floats, weights: Floats, moments: Floats) -> None: ...
def fill_scores(
    observed: Floats,
    expected: Floats,
    rates: Floats,
    sizes: Floats,
    weights: Floats,
    logits: Floats,
    score: Floats,
    slope: Floats,
) -> None: ...
