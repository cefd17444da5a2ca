"""Naming motifs by their closest match in a database."""

from __future__ import annotations

from dataclasses import replace

from markovpat.errors import UsageError
from markovpat.motifs.motif import KnownMatch, Motif, MotifSource, as_motifs
from markovpat.motifs.similarity import best_alignments
from markovpat.sequences.alphabet import DNA, Alphabet

MIN_SIMILARITY = 0.75
# Set so that about one random motif in twenty finds a match among a thousand.
_ALLOWANCE_PER_POSITION = 0.022


def name_motifs(motifs: MotifSource, database: MotifSource) -> list[Motif]:
    """Find the database motif that each motif resembles most.

    Parameters
    ----------
    motifs : Motif, the path of a motif file, or a list of these
    database : the same
        Known motifs, such as JASPAR's.

    Returns
    -------
    list of Motif
        Copies, in the same order. Where a database motif is close, ``known`` holds the match and
        ``description`` its names, as in "MA0139.2/CTCF". Otherwise ``known`` is None.
    """
    candidates = as_motifs(database)
    return [_named(motif, candidates) for motif in as_motifs(motifs)]


def comparable(database: list[Motif], alphabet: Alphabet) -> list[Motif]:
    """The motifs of a database that are in this alphabet. Having none is refused."""
    candidates = [motif for motif in database if alphabet.shares_codes(motif.alphabet)]
    if not candidates:
        raise UsageError(f"the database has no {alphabet.name} motif to compare with")
    return candidates


def _named(motif: Motif, database: list[Motif]) -> Motif:
    candidates = comparable(database, motif.alphabet)
    alignments = best_alignments(motif, candidates, both_strands=motif.alphabet == DNA)
    best, other = max(zip(alignments, candidates, strict=True), key=lambda pair: pair[0].similarity)
    if best.similarity < _similarity_needed(motif):
        return replace(motif, known=None)
    match = KnownMatch(other.name, other.description, best.offset, best.strand, best.correlation)
    return replace(motif, known=match, description="/".join(filter(None, match[:2])))


def _similarity_needed(motif: Motif) -> float:
    """More for a motif with few positions that matter, which resembles something by chance."""
    weights = ((motif.probabilities - 1 / len(motif.alphabet)) ** 2).sum(axis=1)
    positions = weights.sum() ** 2 / (weights @ weights) if weights.any() else 0
    return max(MIN_SIMILARITY, 1 - _ALLOWANCE_PER_POSITION * positions)
