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


cdef class SaddleSearch:
    cdef readonly bint converged
    cdef Law law
    cdef Bound bound
    cdef double observed, saddle_step
    cdef Point lowest

    cdef double complex _log_kernel(self, double complex tilt) noexcept nogil
    cdef int _measure(self, double tilt, Point* point) except -1 nogil
    cdef double _guess(self) noexcept nogil
    cdef int _descend(self, double slack) except -1 nogil
    cdef int _narrow(self, Point left, Point right, double slack) except -1 nogil
