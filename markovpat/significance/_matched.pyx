"""Tails of a law matched to a count's mean, variance and way of clumping.

The base is compound Poisson. With x = t - 1, the logarithm of its generating function is

    K(x) = mean x (1 + skew x) / (1 - trace x + determinant x²),

the cluster expansion of one or two kinds of occurrence (a word and its reverse complement),
whose matrix of overlaps has that trace and determinant. One kind gives geometric clumps.

The base is then bent to the wanted variance, in one of two ways:

- More variance comes from an uncertain mean. A gamma law for it gives -log(1 - mixing K) / mixing,
  the negative binomial when nothing clumps.
- Less variance comes from a constraint: occurrences exclude each other, or the model was fitted to
  these very letters. The law is multiplied by a Gaussian of precision ``constraint`` around the
  mean. This is close to the hypergeometric law, and unlike a binomial it has no largest count.

Small counts are summed as a series, and the rest use a saddlepoint formula.
"""

from libc.math cimport INFINITY, M_LN10, copysign, exp, fabs, isfinite, log, log1p, sqrt

from markovpat.significance._normal cimport NormalTail, saddlepoint_tail

cdef double SERIES_TOLERANCE = 1e-6
cdef double LONGEST_SERIES = 4e6
# With fewer clumps than this under the tilt, the law is too lumpy for a saddlepoint.
cdef double FEW_CLUMPS = 3
# A constraint that removes less than this share of the variance leaves the total mass at 1.
cdef double WEAK_CONSTRAINT = 0.02
cdef double RESCALE = 1e100


cdef struct Law:
    double mean, trace, determinant, skew
    double overlap  # trace + skew: the further occurrences that overlap a given one
    double variance  # of the base
    double mixing, constraint


cdef struct Tail:
    double log_probability
    double excess  # E[count | tail] - mean
    double slope  # d log_probability / d log mean, for the base and with the overlaps held fixed


cdef struct Point:
    double generator, mean, variance  # K at a tilt before mixing, and the tilted law's moments


cdef inline void _set_mean(Law *law, double mean, double variance) noexcept nogil:
    law.mean = mean
    law.variance = mean * (1 + 2 * law.overlap)
    law.mixing = law.constraint = 0
    if variance > law.variance * (1 + 1e-9):
        law.mixing = (variance - law.variance) / mean / mean
    elif variance < law.variance * (1 - 1e-9):
        # An integer cannot be pinned more tightly than this.
        law.constraint = min((law.variance / variance - 1) / law.variance, 4.0)


cdef void _set_trained_mean(
    Law *law, double mean, double variance, double error, double count
) noexcept nogil:
    """Allow for a mean that was estimated from other data, with this relative variance.

    One training count would give the true mean a gamma law. A word's mean is a product of two or
    more, which has a longer upper tail and a shorter lower one, so the gamma law is resized to
    agree with a product of two at the mean that best explains the count: ``root`` squared times the
    estimate. Upper tails then grant the training data one more occurrence, as the exact test of two
    Poisson counts does, and lower tails half of one.
    """
    cdef double stiffness = variance / (mean * error), pull = count + 2 * stiffness
    cdef double root = pull / (stiffness + sqrt(stiffness * stiffness + mean * pull))
    cdef double resize = 0, mixing, growth
    if fabs(root - 1) > 1e-4:
        resize = 0.25 * (root - 1) ** 2 / (root - 1 - log(root)) - 0.5
    _set_mean(law, mean, variance)
    mixing = error + ((variance - law.variance) / (mean * mean) if law.constraint else law.mixing)
    error += max(mixing, 0.0) * resize
    growth = 1 + (error if count >= mean else 0.5 * error)
    _set_mean(law, growth * mean, growth * (variance + mean * mean * error))
    if mixing > 0:  # For a rare word, it would be lost in the rounding of the variance.
        law.mixing, law.constraint = mixing * (1 + resize) / growth, 0


cdef inline bint _evaluate(const Law *law, double x, Point *point) noexcept nogil:
    """Describe the law tilted by t = 1 + x; false if the generating function diverges there."""
    cdef double t = 1 + x, inverse = 1 / (1 - x * (law.trace - x * law.determinant))
    cdef double falls = law.trace - 2 * x * law.determinant
    cdef double value = law.mean * x * (1 + law.skew * x) * inverse
    cdef double first = (law.mean * (1 + 2 * law.skew * x) + falls * value) * inverse
    cdef double second = 2 * inverse * (
        law.mean * law.skew + falls * first - law.determinant * value
    )
    cdef double mixed = 1 / (1 - law.mixing * value)
    point.generator = value
    point.mean = t * first * mixed
    point.variance = point.mean + t * t * second * mixed + law.mixing * point.mean * point.mean
    return x <= 0 or (inverse > 0 and falls >= 0 and mixed > 0)


cdef double _saddle(const Law *law, double target, Point *point) noexcept nogil:
    """The x at which the tilted law has the target mean."""
    # Geometric clumps give a quadratic, whose root starts Newton's method for the others.
    cdef double near = law.overlap, far = near + law.mixing * law.mean
    cdef double linear = target * (near + far) + law.mean, surplus = target - law.mean
    if far == 0:
        point[0] = Point(target - law.mean, target, target)
        return point.generator / law.mean
    cdef double root = sqrt(
        (target * (far - near)) ** 2
        + law.mean * (law.mean + 2 * target * (near + far + 2 * near * far))
    )
    cdef double x = 2 * surplus / (linear + root), low = -1, high = INFINITY
    cdef bint converges = _evaluate(law, x, point)
    if law.skew == 0 and law.determinant == 0:
        return x
    for _ in range(200):
        if converges and (point.mean - target) ** 2 < 1e-12 * point.variance:
            break
        if converges and point.mean < target:
            low = x
        else:
            high = x
        if converges:
            x += (1 + x) * (target - point.mean) / point.variance
        if not low < x < high:
            x = 0.5 * (low + high)
        converges = _evaluate(law, x, point)
    return x


cdef Tail _saddlepoint(const Law *law, double count, bint upper) noexcept nogil:
    cdef Point point
    cdef double side = 1 if upper else -1
    if (count - law.mean) ** 2 < 1e-6 * law.variance:  # r* is 0 / 0 at the mean itself.
        count = law.mean + side * min(1e-3 * sqrt(law.variance), 0.5 * law.mean)
    cdef double x = _saddle(law, count, &point), tilt = log(1 + x) if fabs(x) > 0.01 else log1p(x)
    cdef double surplus = point.mean - law.mean, generator = point.generator
    if law.mixing > 0:
        generator = -log1p(-law.mixing * generator) / law.mixing
    cdef double root = sqrt(2 * (tilt * point.mean - generator) + law.constraint * surplus**2)
    root = copysign(root, side * surplus)
    cdef NormalTail normal = saddlepoint_tail(
        root,
        side * (tilt + law.constraint * surplus),
        point.variance / (1 + law.constraint * point.variance),
    )
    root = normal.hazard / root
    return Tail(normal.log_probability, surplus * root, point.generator * root)


cdef inline double _log_zero(const Law *law) noexcept nogil:
    """log P(0), before the constraint."""
    cdef double clumps = law.mean * (1 - law.skew) / (1 + law.trace + law.determinant)
    return -log1p(law.mixing * clumps) / law.mixing if law.mixing > 0 else -clumps


cdef inline double _centre(const Law *law) noexcept nogil:
    """Where the constraint's Gaussian must sit for the skewed base to keep its mean."""
    return law.mean + 0.5 + law.overlap * (2 + 3 * law.overlap) / (1 + 2 * law.overlap)


cdef inline double _log_weight(const Law *law, double count) noexcept nogil:
    """The constraint's factor on P(count), scaled to average 1 when it is weak."""
    cdef double centre = _centre(law)
    return 0.5 * law.constraint * (
        law.variance + (law.mean - centre) ** 2 - (count - centre) ** 2
    )


cdef Tail _series(const Law *law, double first, double last) noexcept nogil:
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
    cdef double offset = _log_zero(law) + _log_weight(law, first), inverse
    cdef double tolerance = SERIES_TOLERANCE / (1 + law.overlap + law.mixing * law.mean)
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
        elif term + back1 < 1 / RESCALE:
            term, back1, back2 = term * RESCALE, back1 * RESCALE, back2 * RESCALE
            back3, rise, rise1 = back3 * RESCALE, rise * RESCALE, rise1 * RESCALE
            offset -= log(RESCALE)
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


cdef inline bint _has_few_clumps(const Law *law, double count) noexcept nogil:
    """Under the tilt a few clumps number about sqrt(mean count / overlap (1 + overlap))."""
    return (
        law.mean * max(count, 1.0) < FEW_CLUMPS * FEW_CLUMPS * law.overlap * (1 + law.overlap)
        and max(count, law.mean) + 50 * law.overlap < LONGEST_SERIES / 2
    )


cdef Tail _tail(const Law *law, double count, bint upper, double limit) noexcept nogil:
    cdef Tail tail
    cdef double strength = law.constraint * law.variance
    cdef bint weak = strength < WEAK_CONSTRAINT
    cdef bint is_short = (count if weak else max(count, law.mean)) <= limit * (1 + law.overlap)
    if not (weak and count == 0) and (is_short or _has_few_clumps(law, count)):
        tail = _series(law, count, INFINITY) if upper else _series(law, 0, count)
        if not weak:
            tail.log_probability -= _series(law, 0, INFINITY).log_probability
        if isfinite(tail.log_probability):
            return tail
    if count > 0:
        return _saddlepoint(law, count, upper)
    tail.slope, tail.excess = _log_zero(law), -law.mean
    tail.log_probability = tail.slope + _log_weight(law, 0)
    if not weak:  # The total mass, by Laplace's method.
        tail.log_probability -= 0.5 * (strength - log1p(strength))
    return tail


def fill_scores(
    const double[::1] observed,
    const double[::1] expected,
    const double[::1] variance,
    const double[:, ::1] clumps,
    double series_limit,
    double[::1] score,
    double[::1] slope=None,
    const double[::1] error=None,
):
    """``tails.matched_scores`` explains the arguments. Without ``slope`` it is quicker."""
    cdef Py_ssize_t row
    cdef Law law
    cdef Tail tail
    cdef double extension
    cdef bint upper, slopes = slope is not None
    with nogil:
        for row in range(observed.shape[0]):
            if expected[row] <= 0:
                score[row] = INFINITY if observed[row] > 0 else 0
                if slopes:
                    slope[row] = 0
                continue
            law.trace, law.determinant, law.skew = clumps[0, row], clumps[1, row], clumps[2, row]
            law.overlap = law.trace + law.skew
            upper = observed[row] >= expected[row]
            if error is not None and error[row] > 0:
                _set_trained_mean(&law, expected[row], variance[row], error[row], observed[row])
            else:
                _set_mean(&law, expected[row], variance[row])
            tail = _tail(&law, observed[row], upper, series_limit)
            score[row] = min(tail.log_probability, 0.0) * (-1 / M_LN10 if upper else 1 / M_LN10)
            if slopes:
                # The overlaps are made of the word's own transitions, so they move with its mean.
                extension = (tail.excess - tail.slope * (1 + 2 * law.overlap)) / (1 + law.overlap)
                slope[row] = fabs(tail.slope + clumps[3, row] * extension) * (
                    1 + law.constraint * law.variance
                ) / M_LN10
