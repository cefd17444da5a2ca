from libc.stdint cimport int64_t


cdef class Law:
    cdef public double expected, variance, reach

    cdef int evaluate(
        self, double complex tilt, double tolerance, double complex* value
    ) except -1 nogil


cdef enum Bound:
    CHERNOFF
    UPPER
    LOWER


cdef struct Point:
    double tilt
    double height


cdef class Inversion:
    cdef readonly double score, saddle, excess
    cdef readonly bint converged
    cdef Law law
    cdef Bound bound
    cdef double observed, saddle_step, circle, accuracy
    cdef int64_t points
    cdef bint whole
    cdef Point lowest
    cdef Py_ssize_t nodes
    cdef double complex[::1] tilts, weights, terms

    cdef int solve(self, Law law, double observed, bint exact) except -1 nogil
    cdef int _at_zero(self) except -1 nogil
    cdef void _one_node(self, double tilt, double weight) noexcept nogil
    cdef double complex _log_kernel(self, double complex tilt) noexcept nogil
    cdef int _measure(self, double tilt, Point* point) except -1 nogil
    cdef double _guess(self) noexcept nogil
    cdef int _descend(self, double slack) except -1 nogil
    cdef int _narrow(self, Point left, Point right, double slack) except -1 nogil
    cdef double _spacing(self, double direction) except -1 nogil
    cdef double _margin(self) noexcept nogil
    cdef int _invert(self) except -1 nogil
    cdef double _integrate(self) except? -1 nogil
    cdef double _term(self, int64_t index, double tolerance) except? -1 nogil
    cdef double _sum_circle(self) except? -1 nogil
    cdef bint _has_peak(self, double height) except -1 nogil
    cdef double _tapered_sum(self, double width) noexcept nogil
    cdef double _taper(self, double fraction) noexcept nogil
