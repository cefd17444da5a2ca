"""The variance of a count's surplus, in one pass where NumPy would take eight."""


def fill_variances(
    const double[::1] expected,
    const double[::1] variance,
    const double[::1] estimation,
    double weight,
    double[::1] result,
):
    cdef Py_ssize_t row
    cdef double mean, rounding
    with nogil:
        for row in range(expected.shape[0]):
            mean = expected[row]
            rounding = min(mean, 0.5)
            result[row] = max(
                variance[row] + weight * mean * mean * estimation[row], rounding * (1 - rounding)
            )
