"""Sorting rows by score, and Benjamini-Hochberg q-values, in eight bytes a row.

A key holds a single-precision score in its upper half, recoded so that higher scores sort first,
and the row in its lower half. Sorting keys as integers breaks ties by row.
"""

from libc.math cimport fabs, log10
from libc.stdint cimport uint32_t, uint64_t

cdef double LOG10_2 = log10(2)

cdef union Bits:
    float score
    uint32_t integer


cdef inline uint32_t _recode(uint32_t bits) noexcept nogil:
    """Its own inverse. Negative floats already ascend as they fall; positive ones are flipped."""
    return bits if bits >> 31 else bits ^ 0x7FFFFFFFU


cdef inline double _score(uint64_t key) noexcept nogil:
    cdef Bits bits
    bits.integer = _recode(<uint32_t>(key >> 32))
    return bits.score


def fill_keys(const double[::1] scores, uint64_t first_row, uint64_t[::1] keys):
    cdef Py_ssize_t index
    cdef Bits bits
    with nogil:
        for index in range(scores.shape[0]):
            bits.score = <float>scores[index] + <float>0  # Adding zero turns -0 into 0.
            keys[index] = <uint64_t>_recode(bits.integer) << 32 | (first_row + index)


def fill_scores(const uint64_t[::1] keys, double[::1] scores):
    cdef Py_ssize_t index
    with nogil:
        for index in range(keys.shape[0]):
            scores[index] = _score(keys[index])


def fill_qvalues(const uint64_t[::1] keys, double tests, double[::1] head, double[::1] foot):
    """Give the first and the last of the sorted keys their log10 q-values, in arrays of zeros.

    P-values are two-sided, so they fall from the middle of the order towards both ends.
    """
    cdef Py_ssize_t rows = keys.shape[0], foot_start = rows - foot.shape[0]
    cdef Py_ssize_t above = 0, below = rows, middle, chosen
    cdef double smallest = 0, reach, pvalue, log10_tests = log10(tests), relief = 0
    with nogil:
        while above < below:
            middle = (above + below) // 2
            if _score(keys[middle]) >= 0:
                above = middle + 1
            else:
                below = middle
        above -= 1
        while above >= 0 or below < rows:
            if below == rows or (above >= 0 and _score(keys[above]) < -_score(keys[below])):
                chosen, above = above, above - 1
            else:
                chosen, below = below, below + 1
            pvalue = LOG10_2 - fabs(_score(keys[chosen]))
            # The last factor tests / rank bounds this one from below, which spares most logarithms.
            if pvalue + relief < smallest:
                reach = above + 2 + rows - below
                relief = log10_tests - log10(reach)
                smallest = min(smallest, pvalue + relief)
            if smallest == 0:  # Pages of zeros take no memory until they are written.
                continue
            if chosen < head.shape[0]:
                head[chosen] = smallest
            elif chosen >= foot_start:
                foot[chosen - foot_start] = smallest
