"""A word's index is its letters read as a number, the first most significant."""

from libc.stdint cimport uint8_t, uint64_t


cdef extern from "_prefetch.h" nogil:
    void prefetch "markovpat_prefetch"(const void* address)


cdef inline uint64_t power(uint64_t size, int length) noexcept nogil:
    cdef uint64_t product = 1
    for _ in range(length):
        product *= size
    return product


cdef inline uint64_t word_index(const uint8_t* codes, Py_ssize_t length,
                                uint64_t size) noexcept nogil:
    cdef uint64_t word = 0
    cdef Py_ssize_t position
    for position in range(length):
        word = word * size + codes[position]
    return word


cdef inline uint64_t reverse_complement(uint64_t word, int length) noexcept nogil:
    """The index of the reverse complement of a word of 1 to 32 bases."""
    word = ~word
    word = (word >> 2 & 0x3333333333333333ULL) | (word & 0x3333333333333333ULL) << 2
    word = (word >> 4 & 0x0F0F0F0F0F0F0F0FULL) | (word & 0x0F0F0F0F0F0F0F0FULL) << 4
    word = (word >> 8 & 0x00FF00FF00FF00FFULL) | (word & 0x00FF00FF00FF00FFULL) << 8
    word = (word >> 16 & 0x0000FFFF0000FFFFULL) | (word & 0x0000FFFF0000FFFFULL) << 16
    return (word >> 32 | word << 32) >> (64 - 2 * length)
