from libc.stdint cimport uint8_t

from markovpat.motifs.discovery._mixture cimport Mixture


cdef class Profile:
    cdef Mixture mixture, centre_mixture
    cdef object parameters
    cdef readonly int size, width, max_width
    cdef readonly bint tied
    cdef readonly double log_marginal
    cdef double[:, ::1] counts, shares
    cdef double[::1] totals, spare_shares
    cdef float[::1] table
    cdef bint table_is_current

    cdef void set_counts(self, const double* counts, int width, bint tied) noexcept nogil
    cdef double update(self, const uint8_t* letters, bint reverse, bint forget) noexcept nogil
    cdef const float* log_table(self) noexcept nogil
    cdef double table_score(self, const uint8_t* letters) noexcept nogil
    cdef double column_marginal(self, const double* counts) noexcept nogil
    cdef double pair_marginal(self, const double* left, const double* right) noexcept nogil
    cdef double _pool(
        self, const double* left, const double* right, double* pooled, double* shares
    ) noexcept nogil
    cdef void _predict(self, float* table) noexcept nogil
