from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

NUMBER_BYTES: int

class Kind(IntEnum):
    FLOAT = 0
    LOGARITHM = 1
    INTEGER = 2
    UNSIGNED = 3
    WORD = 4
    PADDED = 5
    LABEL = 6

def write_rows(fields: Sequence[Any], rows: int, output: NDArray[np.uint8]) -> int: ...
