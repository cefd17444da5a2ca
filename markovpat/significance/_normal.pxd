from libc.math cimport exp, expm1, sqrt


cdef struct NormalTail:
    double log_probability
    double hazard  # how fast log_probability falls as z, or the root, grows


cdef inline double saddlepoint_scale(double tilt, double variance) noexcept nogil:
    """From the tilt at a count, which is positive outwards, and the tilted variance."""
    return (1 - exp(-tilt) if tilt > 0.01 else -expm1(-tilt)) * sqrt(variance)


cdef NormalTail normal_tail(double z) noexcept nogil
cdef NormalTail saddlepoint_tail(double root, double scale) noexcept nogil
