"""The matched law, which `_matched.pyx` describes, and its probabilities one by one."""

from libc.math cimport exp, log, log1p

cdef enum:
    LONGEST_SERIES = 4000000


cdef struct Law:
    double mean, trace, determinant, skew
    double overlap  # trace + skew: the further occurrences that overlap a given one
    double variance  # of the base
    double mixing, constraint


cdef struct Tail:
    double log_probability
    double excess  # E[count | tail] - mean
    double slope  # d log_probability / d log mean, for the base and with the overlaps held fixed


cdef inline double log_zero(const Law *law) noexcept nogil:
    """log P(0), before the constraint."""
    cdef double clumps = law.mean * (1 - law.skew) / (1 + law.trace + law.determinant)
    return -log1p(law.mixing * clumps) / law.mixing if law.mixing > 0 else -clumps


cdef inline double _centre(const Law *law) noexcept nogil:
    """Where the constraint's Gaussian must sit for the skewed base to keep its mean."""
    return law.mean + 0.5 + law.overlap * (2 + 3 * law.overlap) / (1 + 2 * law.overlap)


cdef inline double log_weight(const Law *law, double count) noexcept nogil:
    """The constraint's factor on P(count), scaled to average 1 when it is weak."""
    cdef double centre = _centre(law)
    return 0.5 * law.constraint * (
        law.variance + (law.mean - centre) ** 2 - (count - centre) ** 2
    )


cdef inline Tail series(const Law *law, double first, double last) noexcept nogil:
    """Sum P(count) from first to last, or until the terms no longer matter.

    With K = top / bottom, the generating function G satisfies left G' = right G for polynomials
    in t of degrees 4 and 2, so each probability follows from the four before it.
    """
    cdef double unit = 1 / (1 + law.trace + law.determinant), scaled = law.mean * unit
    cdef double top0 = scaled * (law.skew - 1), top1 = scaled * (1 - 2 * law.skew)
    cdef double top2 = scaled * law.skew
    cdef double bottom1 = -(law.trace + 2 * law.determinant) * unit
    cdef double bottom2 = law.determinant * unit
    unit = 1 / (1 - law.mixing * top0)
    cdef double mixed1 = (bottom1 - law.mixing * top1) * unit
    cdef double mixed2 = (bottom2 - law.mixing * top2) * unit
    cdef double left1 = bottom1 + mixed1, left2 = bottom2 + bottom1 * mixed1 + mixed2
    cdef double left3 = bottom1 * mixed2 + bottom2 * mixed1, left4 = bottom2 * mixed2
    cdef double right0 = (top1 - top0 * bottom1) * unit, right1 = 2 * (top2 - top0 * bottom2) * unit
    cdef double right2 = (top2 * bottom1 - top1 * bottom2) * unit

    cdef double term = 1, back1 = 0, back2 = 0, back3 = 0  # P(count) and its predecessors
    cdef double rise = 0, rise1 = 0  # their derivatives by log mean: the coefficients of K G
    cdef double count = 0, total = 0, moment = 0, slope = 0, weight = 1, ratio = 1, decay = 1
    cdef double offset = log_zero(law) + log_weight(law, first), inverse
    cdef double rescale = 1e100, tolerance = 1e-6 / (1 + law.overlap + law.mixing * law.mean)
    if law.constraint > 0:
        ratio = exp(-law.constraint * (first + 0.5 - _centre(law)))
        decay = exp(-law.constraint)
    while count < LONGEST_SERIES:
        rise, rise1 = (
            top0 * term + top1 * back1 + top2 * back2 - bottom1 * rise - bottom2 * rise1, rise
        )
        if count >= first:
            total += weight * term
            moment += weight * term * count
            slope += weight * rise
            if count >= last or (count > law.mean and weight * (term + back1) < tolerance * total):
                break
            weight *= ratio
            ratio *= decay
        elif term + back1 < 1 / rescale:
            term, back1, back2 = term * rescale, back1 * rescale, back2 * rescale
            back3, rise, rise1 = back3 * rescale, rise * rescale, rise1 * rescale
            offset -= log(rescale)
        inverse = 1 / (count + 1)
        term, back1, back2, back3 = (
            (right0 - left1 * count) * inverse * term + inverse * (
                (right1 - left2 * (count - 1)) * back1
                + (right2 - left3 * (count - 2)) * back2
                - left4 * (count - 3) * back3
            ),
            term, back1, back2,
        )
        count += 1
    if count >= LONGEST_SERIES:
        total = 0
    return Tail(offset + log(total), moment / total - law.mean, slope / total)
