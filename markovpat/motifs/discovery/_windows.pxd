from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t

from markovpat._random cimport Random
from markovpat.motifs.discovery._profile cimport Profile


cdef extern from "windows.h" nogil:
    enum: LANES
    const float NO_WINDOW
    const float COST_UNIT


cdef struct Site:
    int64_t position  # Of the leftmost letter. Negative for no site.
    bint reverse


cdef class Windows:
    cdef const uint8_t[::1] letters
    cdef const uint16_t[::1] room
    cdef const uint32_t[::1] cost_sums
    cdef const int64_t[::1] firsts, stops, usable
    cdef float[::1] scores
    cdef int32_t[::1] chosen
    cdef double lane_totals[LANES]
    cdef int64_t first, count
    cdef int strands, scored_strands
    cdef bint vectorised

    cdef float score(self, Py_ssize_t slot, Profile profile) noexcept nogil
    cdef double choices(self, Py_ssize_t slot, Profile profile) noexcept nogil
    cdef double weigh(self, float top) noexcept nogil
    cdef Site draw(self, double total, Random* random) noexcept nogil
    cdef int64_t select(self, float least) noexcept nogil
    cdef bint is_peak(self, int64_t index, int width) noexcept nogil
    cdef Site site(self, int64_t index) noexcept nogil


cdef inline double cost(Windows windows, int64_t position, int width) noexcept nogil:
    """Minus the log background probability of some letters."""
    cdef uint32_t units = windows.cost_sums[position + width] - windows.cost_sums[position]
    return units * <double>COST_UNIT
