"""Scores from the normal approximation to a count."""

from libc.math cimport INFINITY, M_LN10, fabs, sqrt

from markovpat.significance._normal cimport NormalTail, normal_tail


def fill_scores(
    const double[::1] observed,
    const double[::1] expected,
    const double[::1] variance,
    const double[::1] growth,
    double[::1] score,
    double[::1] slope,
):
    """``growth`` is d log variance / d log expected."""
    cdef Py_ssize_t row
    cdef double spread, z
    cdef NormalTail tail
    with nogil:
        for row in range(observed.shape[0]):
            if expected[row] <= 0:
                score[row] = INFINITY if observed[row] > 0 else 0
                slope[row] = 0
                continue
            spread = sqrt(variance[row])
            z = (observed[row] - expected[row]) / spread
            tail = normal_tail(fabs(z))
            score[row] = (-1 if z >= 0 else 1) * tail.log_probability / M_LN10
            slope[row] = tail.hazard * fabs(expected[row] / spread + 0.5 * z * growth[row]) / M_LN10
