cdef struct NormalTail:
    double log_probability
    double hazard  # how fast log_probability falls as z, or the root, grows

cdef NormalTail normal_tail(double z) noexcept nogil
cdef NormalTail saddlepoint_tail(double root, double tilt, double variance) noexcept nogil
