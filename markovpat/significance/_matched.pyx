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

from libc.math cimport INFINITY, M_LN10, copysign, fabs, isfinite, log, log1p, sqrt

from markovpat.significance._normal cimport NormalTail, saddlepoint_scale, saddlepoint_tail
from markovpat.significance._series cimport LONGEST_SERIES, Law, Tail, log_weight, log_zero, series

cdef enum:
    BATCH = 64

# With fewer clumps than this under the tilt, the law is too lumpy for a saddlepoint.
cdef double FEW_CLUMPS = 3
# A constraint that removes less than this share of the variance leaves the total mass at 1.
cdef double WEAK_CONSTRAINT = 0.02


cdef struct Point:
    double generator, mean, variance  # K at a tilt before mixing, and the tilted law's moments


cdef struct Case:
    Py_ssize_t row
    Law law
    double count, growth
    double side  # 1 for the upper tail, -1 for the lower
    Point point
    double tilt, root, scale
    Tail tail


cdef inline void _set_mean(Law *law, double mean, double variance) noexcept nogil:
    law.mean = mean
    law.variance = mean * (1 + 2 * law.overlap)
    law.mixing = law.constraint = 0
    if variance > law.variance * (1 + 1e-9):
        law.mixing = (variance - law.variance) / mean / mean
    elif variance < law.variance * (1 - 1e-9):
        # An integer cannot be pinned more tightly than this.
        law.constraint = min((law.variance - variance) / law.variance / variance, 4.0)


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


cdef void _saddlepoints(Case *cases, int waiting) noexcept nogil:
    """Each step waits on the one before, so it is quicker to take many cases a step at a time."""
    cdef Case *case
    cdef double target, surplus, generator
    cdef NormalTail normal
    for case in cases[:waiting]:
        target = case.count
        if (target - case.law.mean) ** 2 < 1e-6 * case.law.variance:  # At the mean it is 0 / 0.
            target = case.law.mean + case.side * min(
                1e-3 * sqrt(case.law.variance), 0.5 * case.law.mean
            )
        case.tilt = _saddle(&case.law, target, &case.point)
    for case in cases[:waiting]:
        case.tilt = log(1 + case.tilt) if fabs(case.tilt) > 0.01 else log1p(case.tilt)
    for case in cases[:waiting]:
        surplus, generator = case.point.mean - case.law.mean, case.point.generator
        if case.law.mixing > 0:
            generator = -log1p(-case.law.mixing * generator) / case.law.mixing
        case.root = copysign(
            sqrt(2 * (case.tilt * case.point.mean - generator) + case.law.constraint * surplus**2),
            case.side * surplus,
        )
        case.scale = saddlepoint_scale(
            case.side * (case.tilt + case.law.constraint * surplus),
            case.point.variance / (1 + case.law.constraint * case.point.variance),
        )
    for case in cases[:waiting]:
        normal = saddlepoint_tail(case.root, case.scale)
        case.tail = Tail(
            normal.log_probability,
            (case.point.mean - case.law.mean) * (normal.hazard / case.root),
            case.point.generator * (normal.hazard / case.root),
        )


cdef inline bint _has_few_clumps(const Law *law, double count) noexcept nogil:
    """Under the tilt a few clumps number about sqrt(mean count / overlap (1 + overlap))."""
    return (
        law.mean * max(count, 1.0) < FEW_CLUMPS * FEW_CLUMPS * law.overlap * (1 + law.overlap)
        and max(count, law.mean) + 50 * law.overlap < LONGEST_SERIES / 2
    )


cdef inline bint _sum_directly(Case *case, double limit) noexcept nogil:
    """Find the tail of a small count, or of a few clumps. False if it needs a saddlepoint."""
    cdef const Law *law = &case.law
    cdef double count = case.count, strength = law.constraint * law.variance
    cdef bint weak = strength < WEAK_CONSTRAINT
    cdef bint is_short = (count if weak else max(count, law.mean)) <= limit * (1 + law.overlap)
    if not (weak and count == 0) and (is_short or _has_few_clumps(law, count)):
        case.tail = series(law, count, INFINITY) if case.side > 0 else series(law, 0, count)
        if not weak:
            case.tail.log_probability -= series(law, 0, INFINITY).log_probability
        if isfinite(case.tail.log_probability):
            return True
    if count > 0:
        return False
    case.tail.slope, case.tail.excess = log_zero(law), -law.mean
    case.tail.log_probability = case.tail.slope + log_weight(law, 0)
    if not weak:  # The total mass, by Laplace's method.
        case.tail.log_probability -= 0.5 * (strength - log1p(strength))
    return True


cdef inline void _record(const Case *case, double *score, double *slope) noexcept nogil:
    cdef double overlap = case.law.overlap, extension
    score[case.row] = min(case.tail.log_probability, 0.0) * case.side * (-1 / M_LN10)
    if slope != NULL:
        # The overlaps are made of the word's own transitions, so they move with its mean.
        extension = (case.tail.excess - case.tail.slope * (1 + 2 * overlap)) / (1 + overlap)
        slope[case.row] = fabs(case.tail.slope + case.growth * extension) * (
            1 + case.law.constraint * case.law.variance
        ) * (1 / M_LN10)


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
    cdef Py_ssize_t row, rows = observed.shape[0]
    cdef Case[BATCH] cases
    cdef Case *case
    cdef int waiting = 0
    cdef double *slopes = &slope[0] if slope is not None else NULL
    with nogil:
        for row in range(rows):
            case = &cases[waiting]
            case.row, case.count, case.growth = row, observed[row], clumps[3, row]
            case.side = copysign(1, observed[row] - expected[row])
            case.law.trace, case.law.determinant = clumps[0, row], clumps[1, row]
            case.law.skew, case.law.overlap = clumps[2, row], clumps[0, row] + clumps[2, row]
            if expected[row] <= 0:
                score[row] = INFINITY if observed[row] > 0 else 0
                if slopes != NULL:
                    slopes[row] = 0
            else:
                if error is not None and error[row] > 0:
                    _set_trained_mean(
                        &case.law, expected[row], variance[row], error[row], case.count
                    )
                else:
                    _set_mean(&case.law, expected[row], variance[row])
                if _sum_directly(case, series_limit):
                    _record(case, &score[0], slopes)
                else:
                    waiting += 1
            if waiting == BATCH or row == rows - 1:
                _saddlepoints(cases, waiting)
                for case in cases[:waiting]:
                    _record(case, &score[0], slopes)
                waiting = 0
