"""Aligning motifs without gaps, and saying how alike they are.

Each position is taken as its departure from equal probabilities. Two motifs are aligned where the
dot product of their departures is greatest, so that positions count by how much they say, and a
short or vague overlap never beats a long, sharp one.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from markovpat.arrays import Floats
from markovpat.errors import UsageError
from markovpat.motifs.motif import Motif

_TINY = 1e-12


class Alignment(NamedTuple):
    """How a second motif lies against a first.

    Attributes
    ----------
    offset : int
        The position of the first motif at which the second starts, once turned to ``strand``.
    strand : str
        "-" if the second motif is reverse-complemented, else "+".
    correlation : float
        The mean Pearson correlation of the aligned positions.
    overlap : int
        The number of aligned positions.
    similarity : float
        The cosine between the whole motifs: at most 1, and lowered by what each leaves unaligned.
    """

    offset: int
    strand: str
    correlation: float
    overlap: int
    similarity: float


def best_alignment(first: Motif, second: Motif, both_strands: bool = True) -> Alignment:
    """Align two motifs, trying the second's reverse complement too if it has one."""
    return best_alignments(first, [second], both_strands)[0]


def best_alignments(
    first: Motif, others: Sequence[Motif], both_strands: bool = True
) -> list[Alignment]:
    """Align each of many motifs to one, all at once."""
    for other in others:
        if not first.alphabet.shares_codes(other.alphabet):
            raise UsageError(
                f"cannot compare the {first.alphabet.name} motif {first.name} "
                f"with the {other.alphabet.name} motif {other.name}"
            )
    matrices = [other.probabilities for other in others]
    forward = _align(first.probabilities, matrices, "+")
    if not (both_strands and first.alphabet.complementable):
        return forward
    reverse = _align(first.probabilities, [matrix[::-1, ::-1] for matrix in matrices], "-")
    return [
        minus if minus.similarity > plus.similarity + _TINY else plus
        for plus, minus in zip(forward, reverse, strict=True)
    ]


def _align(first: Floats, others: list[Floats], strand: str) -> list[Alignment]:
    width, size = first.shape
    widths = np.array([len(other) for other in others])
    owners = np.repeat(np.arange(len(others)), widths)
    positions = np.arange(len(owners)) - np.repeat(np.cumsum(widths) - widths, widths)
    ours, theirs = first - 1 / size, np.concatenate(others) - 1 / size
    our_norms, their_norms = np.linalg.norm(ours, axis=1), np.linalg.norm(theirs, axis=1)
    products = np.einsum("il,jl->ij", ours, theirs)
    correlations = products / np.maximum(np.outer(our_norms, their_norms), _TINY)

    # Each pair of positions falls in one cell of a table of motifs by offsets.
    offsets = np.arange(1 - widths.max(), width)
    cells = owners * len(offsets) + np.arange(width)[:, None] - positions - offsets[0]
    shape = len(others), len(offsets)
    overlaps, product_sums, correlation_sums = (
        np.bincount(cells.ravel(), weights, shape[0] * shape[1]).reshape(shape)
        for weights in (None, products.ravel(), correlations.ravel())
    )
    best = np.arange(len(others)), np.where(overlaps > 0, product_sums, -np.inf).argmax(axis=1)
    norms = np.linalg.norm(our_norms) * np.sqrt(np.bincount(owners, their_norms**2))
    fields = (
        offsets[best[1]].tolist(),
        [strand] * len(others),
        (correlation_sums[best] / overlaps[best]).tolist(),
        overlaps[best].tolist(),
        (product_sums[best] / np.maximum(norms, _TINY)).tolist(),
    )
    return [Alignment(*alignment) for alignment in zip(*fields, strict=True)]
