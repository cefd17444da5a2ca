"""Counting the pairs that two rankings order differently, with a Fenwick tree."""

from libc.stdint cimport int64_t


def count_inversions(const int64_t[::1] ranks, int64_t[::1] tree):
    """The pairs out of order in a permutation. ``tree`` holds one more zero than it has ranks."""
    cdef int64_t position, node, inversions = 0
    with nogil:
        for position in range(ranks.shape[0]):
            inversions += position
            node = ranks[position]
            while node:
                inversions -= tree[node]
                node &= node - 1
            node = ranks[position] + 1
            while node < tree.shape[0]:
                tree[node] += 1
                node += node & -node
    return inversions
