"""Telling when two candidates are one motif, shifted or reversed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from markovpat.motifs.motif import Motif
from markovpat.motifs.similarity import best_alignments

if TYPE_CHECKING:
    from markovpat.motifs.discovery.chains import Candidate
    from markovpat.motifs.discovery.settings import Settings

SAME_SIMILARITY = 0.75
SAME_CORRELATION, SAME_OVERLAP = 0.8, 0.7  # The overlap is a share of the narrower motif.
_LOOKED_AT = 30


def distinct(
    candidates: Sequence[Candidate], found: Sequence[Candidate], count: int, settings: Settings
) -> list[Candidate]:
    """The first ``count`` candidates that are copies neither of each other nor of those found."""
    candidates = candidates[:_LOOKED_AT]
    motifs = [_as_motif(candidate, settings) for candidate in candidates]
    left = list(range(len(candidates)))
    kept: list[Candidate] = []
    taken = [_as_motif(candidate, settings) for candidate in found]
    while len(kept) < count:
        while taken and left:
            copies = are_copies(taken.pop(), [motifs[index] for index in left], settings)
            left = [index for index, is_copy in zip(left, copies, strict=True) if not is_copy]
        if not left:
            break
        taken.append(motifs[left[0]])
        kept.append(candidates[left.pop(0)])
    return kept


def are_copies(motif: Motif, others: Sequence[Motif], settings: Settings) -> list[bool]:
    """Whether each of some motifs is much like one, or like a part of it, or holds it."""
    alignments = best_alignments(motif, others, settings.strands == "both")
    return [
        alignment.similarity >= SAME_SIMILARITY
        or (
            alignment.correlation >= SAME_CORRELATION
            and alignment.overlap >= SAME_OVERLAP * min(motif.width, other.width)
        )
        for alignment, other in zip(alignments, others, strict=True)
    ]


def _as_motif(candidate: Candidate, settings: Settings) -> Motif:
    return Motif(candidate.frequencies(), settings.alphabet, name="-", palindromic=candidate.tied)
