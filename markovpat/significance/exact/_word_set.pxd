from libc.stdint cimport int64_t, uint8_t, uint64_t

from ._saddle cimport Law


cdef enum:
    LONGEST = 64
    LAGS = 192


cdef class WordSet(Law):
    cdef const double[:, ::1] transitions
    cdef const double[::1] stationary
    cdef int order, length, members, counted, lags
    cdef bint symmetric
    cdef uint8_t letters[2][LONGEST]
    cdef int64_t firsts[2]
    cdef int64_t lasts[2]
    cdef double probabilities[2]
    cdef double fundamental[2][2]  # Z[last context of l, first of i] / μ(first of i)
    cdef double overlaps[2][2][LONGEST]  # u
    cdef double couplings[2][2][LAGS]  # u - p
    cdef double reaches[LAGS]  # The largest coupling from each lag on
    cdef double by_words[2]  # Derivatives of the score by log p and log u
    cdef double by_overlaps[2][2][LONGEST]
    cdef double[::1] by_transitions, by_contexts
    cdef int64_t[::1] touched
    cdef Py_ssize_t touches

    cdef void _load(self, const uint64_t[:, ::1] words, Py_ssize_t row) noexcept nogil
    cdef double _follow(self, int64_t context, int member, int count, double weight) noexcept nogil
    cdef void _couple(self, const double[:, :, :, ::1] returns, Py_ssize_t row) noexcept nogil
    cdef double _overlap(self, int first, int second, int lag) noexcept nogil
    cdef double _estimation_variance(self) noexcept nogil
    cdef void _share_with_mirror(self) noexcept nogil
    cdef double _drain_transitions(self) noexcept nogil
