from libc.stdint cimport uint64_t


cdef inline uint64_t reverse_complement(uint64_t word, int length) noexcept nogil:
    """The index of the reverse complement of a word of 1 to 32 bases."""
    word = ~word
    word = (word >> 2 & 0x3333333333333333ULL) | (word & 0x3333333333333333ULL) << 2
    word = (word >> 4 & 0x0F0F0F0F0F0F0F0FULL) | (word & 0x0F0F0F0F0F0F0F0FULL) << 4
    word = (word >> 8 & 0x00FF00FF00FF00FFULL) | (word & 0x00FF00FF00FF00FFULL) << 8
    word = (word >> 16 & 0x0000FFFF0000FFFFULL) | (word & 0x0000FFFF0000FFFFULL) << 16
    return (word >> 32 | word << 32) >> (64 - 2 * length)
