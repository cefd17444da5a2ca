"""Finding motifs that nobody has named yet, by Gibbs sampling or EM.

A *space* is the sequences as the kernels see them. It is divided into *slots*, usually records,
that hold at most one site each, and the *room* at a position is the number of usable letters from
there.

`finder` checks the `settings` and has `text` build each `space`, from `loading`, `repeats` and
`costs`. `rounds` then asks `search` for one motif after another. A search runs `chains` from
`starts` and `words`, judges them with `likeness`, `palindromes`, `chimeras` and `control`, and
leaves its winner to `finishing`.
"""

from markovpat.motifs.discovery.finder import find_motifs

__all__ = ["find_motifs"]
