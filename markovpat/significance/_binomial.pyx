"""Binomial tails, from a continued fraction for the incomplete beta function, in logarithms.

The fraction is the even part given by DiDonato and Morris (1992). It takes x and y = 1 - x
separately, so a probability of 1e-12 keeps its digits in the lower tail too.
"""

from libc.math cimport INFINITY, M_LN10, M_PI, exp, fabs, lgamma, log, log1p

cdef enum:
    STIRLING_START = 16

cdef double[STIRLING_START] _small_remainders


cdef inline double _remainder_by_lgamma(double value) noexcept nogil:
    return lgamma(value + 1) - (value + 0.5) * log(value) + value - 0.5 * log(2 * M_PI)


cdef int _count
for _count in range(1, STIRLING_START):
    _small_remainders[_count] = _remainder_by_lgamma(_count)


cdef inline double _stirling_remainder(double value) noexcept nogil:
    """The logarithm of value! over Stirling's approximation to it."""
    cdef double square
    if value < STIRLING_START:
        if value == <int>value:
            return _small_remainders[<int>value]
        return _remainder_by_lgamma(value)
    square = 1 / (value * value)
    return (1.0 / 12 - square * (1.0 / 360 - square * (1.0 / 1260 - square / 1680))) / value


cdef inline double _deviance(double count, double mean, double excess) noexcept nogil:
    """count log(count / mean) - excess, where excess = count - mean is known to full precision."""
    cdef double ratio = excess / (count + mean), square = ratio * ratio
    if square > 1e-4:
        return count * log(count / mean) - excess
    return excess * ratio + 2 * count * ratio * square * (
        1.0 / 3 + square * (1.0 / 5 + square * (1.0 / 7 + square / 9))
    )


cdef double _log_front(double x, double y, double a, double b) noexcept nogil:
    """log(x^a y^b / B(a, b)). Differences of lgamma would lose ten digits at 1e10 trials."""
    cdef double total = a + b, excess = a * y - b * x
    return (
        0.5 * log(a * b / (2 * M_PI * total))
        + _stirling_remainder(total) - _stirling_remainder(a) - _stirling_remainder(b)
        - _deviance(a, total * x, excess) - _deviance(b, total * y, -excess)
    )


cdef double _fraction(double x, double y, double a, double b) noexcept nogil:
    """The front factor over I_x(a, b), by Lentz's method; quick for x below the mean."""
    cdef double shift = a * y - b * x + 1
    cdef double value = a * shift / (a + 1), above = value, below = 0
    cdef double step = 0, change = 0, common, numerator, denominator
    while fabs(change - 1) > 1e-14:
        step += 1
        common = step * (b - step) * x / (a + 2 * step - 1)
        numerator = common * (a + step - 1) * (a + b + step - 1) * x / (a + 2 * step - 1)
        denominator = step + common + (a + step) * (shift + step * (1 + y)) / (a + 2 * step + 1)
        below = 1 / (denominator + numerator * below)
        above = denominator + numerator / above
        change = above * below
        value *= change
    return value


cdef double _log_beta(double x, double y, double a, double b, double *density) noexcept nogil:
    """log I_x(a, b). The front factor over I_x(a, b) goes to ``density``."""
    cdef double front, result
    density[0] = 0
    if a <= 0 or (y <= 0 and b > 0):
        return 0
    if x <= 0 or b <= 0:
        return -INFINITY
    front = _log_front(x, y, a, b)
    if x * (b + 1) < y * (a + 1):
        density[0] = _fraction(x, y, a, b)
        return front - log(density[0])
    result = log1p(-exp(front) / _fraction(y, x, b, a))
    density[0] = exp(front - result)
    return result


def log_incomplete_beta(double x, double a, double b):
    """The natural logarithm of the regularised incomplete beta function I_x(a, b)."""
    cdef double density
    return _log_beta(x, 1 - x, a, b, &density)


def fill_scores(
    const double[::1] observed,
    const double[::1] expected,
    const double[::1] trials,
    double[::1] score,
    double[::1] slope,
):
    cdef Py_ssize_t row
    cdef double count, success, failure, density
    with nogil:
        for row in range(observed.shape[0]):
            count = observed[row]
            success = min(expected[row] / trials[row], 1.0) if expected[row] > 0 else 0.0
            failure = 1 - success
            if count >= expected[row]:
                score[row] = 0 - _log_beta(
                    success, failure, count, trials[row] - count + 1, &density
                )
            else:
                score[row] = _log_beta(failure, success, trials[row] - count, count + 1, &density)
            score[row] /= M_LN10
            slope[row] = density / (failure * M_LN10) if density > 0 else 0
