from markovpat.arrays import Floats, Integers

def fill_covariance(
    transitions: Floats,
    successors: Integers,
    stationary: Floats,
    lag_sums: Floats,
    windows: float,
    covariance: Floats,
) -> None: ...
