"""The number of records that hold a word, when a record of w windows lacks it with chance e^(-rw).

Records of nearly one size are taken together: ``sizes`` has each group's mean number of windows,
and ``weights`` its number of records. The tail is a saddlepoint formula.
"""

from libc.math cimport INFINITY, M_LN10, exp, expm1, fabs, log, log1p, sqrt

from markovpat.significance._normal cimport NormalTail, saddlepoint_scale, saddlepoint_tail


cdef struct Tilted:
    double mean, variance


cdef inline double _logistic(double logit) noexcept nogil:
    return 1 / (1 + exp(-logit))


cdef inline double _log1p_exp(double value) noexcept nogil:
    return max(value, 0.0) + log1p(exp(-fabs(value)))


cdef Tilted _tilted(
    const double[::1] logits, const double[::1] weights, double tilt
) noexcept nogil:
    cdef Tilted law = Tilted(0, 0)
    cdef Py_ssize_t group
    cdef double chance
    for group in range(logits.shape[0]):
        chance = _logistic(logits[group] + tilt)
        law.mean += weights[group] * chance
        law.variance += weights[group] * chance * (1 - chance)
    return law


cdef double _saddle(
    const double[::1] logits, const double[::1] weights, double count, double records, Tilted *law
) noexcept nogil:
    """The tilt that makes the count the mean: Newton's method on log odds, inside a bracket."""
    cdef double wanted = log(count / (records - count))
    cdef double low = wanted - logits[logits.shape[0] - 1], high = wanted - logits[0]
    cdef double tilt = min(max(0.0, low), high), rest
    for _ in range(100):
        law[0] = _tilted(logits, weights, tilt)
        if (law.mean - count) ** 2 <= 1e-14 * law.variance:
            break
        low, high = (tilt, high) if law.mean < count else (low, tilt)
        rest = records - law.mean
        tilt += (wanted - log(law.mean / rest)) * law.mean * rest / (records * law.variance)
        if not low < tilt < high:
            tilt = 0.5 * (low + high)
    return tilt


def fill_moments(
    const double[::1] rates, const double[::1] sizes, const double[::1] weights,
    double[:, ::1] moments,
):
    """Add the mean, the variance and d mean / d log rate to three rows of zeros."""
    cdef Py_ssize_t row, group
    cdef double load, present, absent
    with nogil:
        for row in range(rates.shape[0]):
            for group in range(sizes.shape[0]):
                load = rates[row] * sizes[group]
                present = -expm1(-load)
                absent = 1 - present if load < 10 else exp(-load)
                moments[0, row] += weights[group] * present
                moments[1, row] += weights[group] * present * absent
                moments[2, row] += weights[group] * absent * load


def fill_scores(
    const double[::1] observed, const double[::1] expected, const double[::1] rates,
    const double[::1] sizes, const double[::1] weights, double[::1] logits,
    double[::1] score, double[::1] slope,
):
    """Slopes are by log rate. ``sizes`` ascend, and ``logits`` is scratch of their length."""
    cdef Py_ssize_t row, group
    cdef double records = sum(weights), count, side, tilt, load, generator, rise, root
    cdef NormalTail tail
    cdef Tilted law = Tilted(0, 0)
    with nogil:
        for row in range(rates.shape[0]):
            count, side = observed[row], 1 if observed[row] >= expected[row] else -1
            score[row], slope[row] = INFINITY if count > 0 else 0, 0
            if rates[row] <= 0:
                continue
            for group in range(sizes.shape[0]):
                load = rates[row] * sizes[group]
                logits[group] = load + log(-expm1(-load))
            tilt = side * INFINITY
            if 0 < count < records:
                if fabs(count - expected[row]) < 1e-3:  # r* is 0 / 0 at the mean itself.
                    count = expected[row] + side * 1e-3
                tilt = _saddle(logits, weights, count, records, &law)
            generator = rise = 0
            for group in range(sizes.shape[0]):
                load = rates[row] * sizes[group]
                rise -= weights[group] * load * (1 + _logistic(logits[group] + tilt) / expm1(-load))
                generator += weights[group] * (
                    -_log1p_exp(-logits[group]) if count == records
                    else _log1p_exp(logits[group] + tilt) - load
                )
            tail.log_probability = generator  # That is the tail, for none or all of the records.
            if 0 < count < records:
                root = sqrt(max(2 * (tilt * law.mean - generator), 1e-12))
                tilt = max(side * tilt, root / sqrt(records))
                tail = saddlepoint_tail(root, saddlepoint_scale(tilt, law.variance))
                rise *= tail.hazard / root
            score[row], slope[row] = -side * tail.log_probability / M_LN10, fabs(rise) / M_LN10
