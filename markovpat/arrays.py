"""Short names for the array types that fill our signatures."""

from typing import Any, TypeAlias

import numpy as np

Floats: TypeAlias = np.ndarray[Any, np.dtype[np.floating[Any]]]
Integers: TypeAlias = np.ndarray[Any, np.dtype[np.integer[Any]]]
Flags: TypeAlias = np.ndarray[Any, np.dtype[np.bool_]]
Complexes: TypeAlias = np.ndarray[Any, np.dtype[np.complexfloating[Any, Any]]]
