"""Masking the repeats that would otherwise outscore any real motif."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from markovpat.motifs.discovery import _repeats
from markovpat.sequences.alphabet import BREAK

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from markovpat.sequences.collection import Sequences

MAX_PERIOD = 6
TANDEM_MATCHES = 9  # In DNA, 10 of one letter or 11 of two. Chance gives about one in 50,000.
TANDEM_COPIES = 4  # A motif may well hold two or three copies of a short word.
COPY_EXCESS = 12  # A copy must score this much more than the widest motif could.
FRAGMENT_SCORE = 20
SHORT_RECORD = 600  # Most longer records of a genome may well hold the same transposon.
_STEP = 1 << 22


def without_tandem_repeats(codes: NDArray[np.uint8], size: int) -> NDArray[np.uint8]:
    """The codes with BREAK over runs such as poly-A and (CA)n."""
    masked = codes.copy()
    least = round(TANDEM_MATCHES * math.log(4, min(max(size, 2), 4)))
    for period in range(1, MAX_PERIOD + 1):
        _repeats.mask_tandem_repeats(
            codes, period, max(least, (TANDEM_COPIES - 1) * period), masked
        )
    return masked


def without_copies(codes: NDArray[np.uint8], longest: int) -> NDArray[np.uint8]:
    """DNA with BREAK over all but the first copy of any segment well beyond a motif's width.

    Transposons, overlapping peaks and duplicate records are not independent evidence.
    """
    masked, least = codes.copy(), max(longest, 30) + COPY_EXCESS
    seen = np.zeros(1 << min(len(codes).bit_length(), 20), dtype=np.int32)
    for first in range(0, len(codes), _STEP):
        stop = min(first + _STEP, len(codes))
        _repeats.mask_copies(codes, first, stop, least, FRAGMENT_SCORE, seen, masked)
    masked[masked > 3] = BREAK
    return masked


def is_shared_element(sequences: Sequences, masked: NDArray[np.uint8]) -> bool:
    """Whether the copies are a lesser part of most records, and so the very thing sought."""
    if len(sequences) < 3 or sequences.lengths.mean() > SHORT_RECORD:
        return False
    places = np.flatnonzero(masked != sequences.codes)
    lost = np.diff(places.searchsorted(sequences.starts))
    return bool(np.mean((lost > 0) & (lost < sequences.lengths / 2)) > 0.5)


def without_duplicates(
    sequences: Sequences, codes: NDArray[np.uint8], longest: int
) -> NDArray[np.uint8]:
    """Some codes with BREAK over repeated records that are longer than a motif.

    These are the proteins and the short reads, which `without_copies` does not see.
    """
    suspects = sequences.lengths > longest
    if sequences.alphabet.complementable:
        suspects &= sequences.lengths < max(longest, 30) + COPY_EXCESS
    masked, seen = codes.copy(), set()
    for record in np.flatnonzero(suspects):
        span = slice(*sequences.starts[record : record + 2])
        if (letters := sequences.codes[span].tobytes()) in seen:
            masked[span] = BREAK
        seen.add(letters)
    return masked
