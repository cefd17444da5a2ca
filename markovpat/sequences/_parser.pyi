import numpy as np
from numpy.typing import NDArray

INVALID: int
SKIPPED: int
GAP: int

BAD_LETTER: int
JOINED_HEADER: int
BAD_TITLE: int
BAD_QUALITY: int
LONG_QUALITY: int
TRUNCATED: int

class Parser:
    line: int
    fault: int
    code_count: int
    name_size: int
    record_count: int
    def __init__(self, table: NDArray[np.int16], fastq: bool, line: int) -> None: ...
    def feed(
        self,
        text: bytes,
        codes: NDArray[np.uint8],
        starts: NDArray[np.int64],
        names: NDArray[np.uint8],
    ) -> int: ...
    def finish(self) -> None: ...
