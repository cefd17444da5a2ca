from markovpat.arrays import Floats, Integers

def add_loss_masses(
    losses: Integers,
    transitions: Floats,
    successors: Integers,
    start: Floats,
    work: Floats,
    spans: Integers,
    masses: Floats,
) -> None: ...
def read_sites(
    codes: Integers,
    positions: Integers,
    motifs: Integers,
    reverse: Integers,
    losses: Integers,
    edges: Integers,
    letters: Integers,
    site_losses: Integers,
    matches: Integers,
) -> None: ...
