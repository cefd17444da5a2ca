"""The upper tail of the normal law in logarithms, and the saddlepoint formula built on it."""

from libc.math cimport M_PI, M_SQRT1_2, erfc, exp, log

cdef enum:
    STEPS = 64  # table entries for each unit of z
    FAR = 20

cdef double LOG_ROOT_TWO_PI = 0.5 * log(2 * M_PI)
cdef double[FAR * STEPS + 1] _mills_table


cdef inline double _mills_by_erfc(double z) noexcept nogil:
    return 0.5 * erfc(z * M_SQRT1_2) * exp(0.5 * z * z + LOG_ROOT_TWO_PI)


cdef int _node
for _node in range(FAR * STEPS + 1):
    _mills_table[_node] = _mills_by_erfc(<double>_node / STEPS)


cdef inline double _mills(double z) noexcept nogil:
    """Mills's ratio M, the tail over the density, to about 1e-11 for z above -30."""
    if z < 0:
        return _mills_by_erfc(z)
    if not z < FAR:
        return 1 / (z + 1 / (z + 2 / (z + 3 / (z + 4 / (z + 5 / z)))))  # Laplace's fraction
    # Taylor's series at the nearest entry, whose terms follow from M' = zM - 1.
    cdef int node = <int>(z * STEPS + 0.5)
    cdef double at = <double>node / STEPS, step = z - at, value = _mills_table[node]
    cdef double first = at * value - 1, second = (at * first + value) * 0.5
    cdef double third = (at * second + first) * (1.0 / 3), fourth = (at * third + second) * 0.25
    return value + step * (first + step * (second + step * (third + step * fourth)))


cdef NormalTail normal_tail(double z) noexcept nogil:
    cdef double ratio = _mills(max(z, -30.0))
    return NormalTail(log(ratio) - 0.5 * max(z, -30.0) ** 2 - LOG_ROOT_TWO_PI, 1 / ratio)


cdef NormalTail saddlepoint_tail(double root, double scale) noexcept nogil:
    """The tail of an integer count, from the count outwards (Lugannani and Rice, 1980).

    ``root`` is √(2 rate) at the count. It is positive for a count beyond the mean, as ``scale`` is.
    """
    cdef double mills = _mills(max(root, 0.0))
    cdef double ratio = mills + (root - scale) / (root * scale)
    if root > 0 and ratio > 0.7 * mills and (root > 1 or ratio < 1.5 * mills):
        return NormalTail(log(ratio) - 0.5 * root * root - LOG_ROOT_TWO_PI, root / (ratio * scale))
    # For very skewed laws that could leave [0, 1], which Barndorff-Nielsen's slower r* cannot.
    return normal_tail(root + log(scale / root) / root)
