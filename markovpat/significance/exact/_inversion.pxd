from libc.stdint cimport int64_t

from ._saddle cimport Law, SaddleSearch


cdef class Inversion(SaddleSearch):
    cdef readonly double score, saddle, excess
    cdef double circle, accuracy
    cdef int64_t points
    cdef bint whole
    cdef Py_ssize_t nodes
    cdef double complex[::1] tilts, weights, terms

    cdef int solve(self, Law law, double observed, bint exact) except -1 nogil
    cdef int _at_zero(self) except -1 nogil
    cdef void _one_node(self, double tilt, double weight) noexcept nogil
    cdef double _spacing(self, double direction) except -1 nogil
    cdef double _margin(self) noexcept nogil
    cdef int _invert(self) except -1 nogil
    cdef double _integrate(self) except? -1 nogil
    cdef double _term(self, int64_t index, double tolerance) except? -1 nogil
    cdef double _sum_circle(self) except? -1 nogil
    cdef bint _has_peak(self, double height) except -1 nogil
    cdef double _tapered_sum(self, double width) noexcept nogil
    cdef double _taper(self, double fraction) noexcept nogil
