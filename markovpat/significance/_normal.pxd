from libc.math cimport M_PI, M_SQRT1_2, erfc, exp, expm1, log, sqrt


cdef inline double _far_hazard(double z) noexcept nogil:
    """Laplace's continued fraction for the normal hazard, good to 1e-12 beyond z = 20."""
    return z + 1 / (z + 2 / (z + 3 / (z + 4 / (z + 5 / z))))


cdef inline double log_normal_tail(double z) noexcept nogil:
    """log P(Z >= z) for a standard normal Z, far past the point where erfc underflows."""
    if z < 20:
        return log(0.5 * erfc(z * M_SQRT1_2))
    return -0.5 * z * z - log(_far_hazard(z) * sqrt(2 * M_PI))


cdef inline double normal_hazard(double z, double log_tail) noexcept nogil:
    """The normal density at z over its upper tail, whose logarithm the caller has."""
    return exp(-0.5 * z * z - log_tail) / sqrt(2 * M_PI) if z < 20 else _far_hazard(z)


cdef inline double saddlepoint_z(double root, double tilt, double variance) noexcept nogil:
    """Barndorff-Nielsen's r* for the tail of an integer count, from the count outwards.

    ``root`` is √(2 rate) at the count, and ``variance`` the tilted one. The root and the tilt
    are positive for a count beyond the mean.
    """
    return root + log(-expm1(-tilt) * sqrt(variance) / root) / root
