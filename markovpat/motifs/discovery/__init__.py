"""Finding motifs that nobody has named yet, by Gibbs sampling or EM."""

from markovpat.motifs.discovery.finder import find_motifs

__all__ = ["find_motifs"]
