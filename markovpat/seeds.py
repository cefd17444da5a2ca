"""Independent random streams from one seed, so that results do not depend on who does the work."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from markovpat.errors import check_integer


def seed_sequence(seed: int, *stream: int) -> np.random.SeedSequence:
    """The entropy of one stream, named by integers such as the number of a replicate."""
    return np.random.SeedSequence(check_integer("seed", seed), spawn_key=stream)


def seed_words(seed: int, *stream: int) -> NDArray[np.uint64]:
    """The starting state of one stream, for the generator in ``_random.pxd``."""
    return seed_sequence(seed, *stream).generate_state(4, np.uint64).view(np.uint64)
