"""The saddle point of a count N's tail, from its generating function G(t) = E[t^N].

With t = exp(tilt), the tails have generating functions of their own, with no negative coefficient:

    Σ_{k>=1} P(N >= k) t^k = (G - 1) t / (t - 1)          Σ_{k>=0} P(N <= k) t^k = G / (1 - t)

Call either one H, and n the observed count. The height log H - n tilt is convex in a real tilt, and
lowest at the saddle. With G itself for H, that height is Chernoff's bound.
"""

from libc.math cimport INFINITY, M_PI, NAN, exp, fabs, fmax, fmin, isfinite, log, sqrt

from ._complex cimport complex_log_expm1, rectangular

cdef int MAX_NARROWINGS = 100
# Absolute errors allowed in log G, for Chernoff's bound and for any other height.
cdef double FINE = 1e-10, COARSE = 1e-6
# Heights that differ by less, over whole units of tilt, have levelled off for good.
cdef double LEVEL = 1e-4


cdef class Law:
    """The law of a count. Subclasses give log G, and set the attributes.

    ``variance`` only guides the search. Tilts stay within ``reach`` of zero.
    """

    def __cinit__(self):
        self.reach = 700

    cdef int evaluate(
        self, double complex tilt, double tolerance, double complex* value
    ) except -1 nogil:
        with gil:
            value[0] = self.log_generating(tilt, tolerance)
        return 0


cdef class SaddleSearch:
    """Finds ``lowest`` for the ``law``, ``observed`` and ``bound`` that a subclass has set."""

    cdef double complex _log_kernel(self, double complex tilt) noexcept nogil:
        """The logarithm of what multiplies G, or G - 1, in H / t^n."""
        if self.bound == CHERNOFF:
            return -self.observed * tilt
        if self.bound == UPPER:
            return (1 - self.observed) * tilt - complex_log_expm1(tilt)
        return rectangular(0, M_PI) - self.observed * tilt - complex_log_expm1(tilt)

    cdef int _measure(self, double tilt, Point* point) except -1 nogil:
        """The height at a real tilt: infinite where H diverges or cannot be computed."""
        cdef double complex value
        if tilt == 0 and self.bound == UPPER:
            tilt = 1e-15
        point.tilt, point.height = tilt, INFINITY
        if tilt >= 0 and self.bound == LOWER:
            return 0
        self.law.evaluate(tilt, FINE if self.bound == CHERNOFF else COARSE, &value)
        if self.bound == UPPER:
            value = complex_log_expm1(value.real) if value.real * tilt > 0 else NAN
        if isfinite(value.real):
            point.height = value.real + self._log_kernel(tilt).real
        return 0

    cdef double _guess(self) noexcept nogil:
        """The saddle for Poisson clumps of geometric size, with the law's mean and variance."""
        cdef double expected = self.law.expected, target = self.observed
        cdef double dispersion = fmax(self.law.variance / expected, 0.05)
        cdef double spread = sqrt((target - expected) ** 2 + 4 * dispersion * expected)
        cdef double overlap = fmax((dispersion - 1) / (dispersion + 1), 0), ratio, tilt, growth
        if self.bound == UPPER:
            target = (target + expected + spread) / 2
        elif self.bound == LOWER:
            target = fmax((target + expected - spread) / 2, target / 2)
        ratio = fmin(target / expected, 1e300)
        tilt = log(4 * ratio) - 2 * log(
            1 - overlap + sqrt((1 - overlap) ** 2 + 4 * overlap * ratio)
        )
        if dispersion < 1:
            tilt += (1 / dispersion - 1) * fmax(fmin(tilt, 1), -1)
        if tilt > 0 and overlap > 0:
            # One clump alone must not outgrow the count.
            tilt = fmin(tilt, fmax(-log(overlap) - 1 / (target + 1), 0.5 / target))
        growth = fmin(overlap * exp(tilt), target / (target + 1))
        self.saddle_step = sqrt((1 - growth) / (1 + growth) / target / fmin(dispersion, 1))
        return fmax(fmin(tilt, self.law.reach - 2), 2 - self.law.reach)

    cdef int _descend(self, double slack) except -1 nogil:
        """Find the lowest height: walk downhill in growing steps, then narrow the bracket."""
        cdef Point behind, middle, ahead
        cdef double tilt = self._guess(), step = fmin(self.saddle_step, 1), drop
        cdef int _attempt
        for _attempt in range(60):
            self._measure(tilt, &self.lowest)
            if isfinite(self.lowest.height):
                break
            tilt /= 2
        else:
            self.lowest.height = NAN
            return 0
        slack += 1e-14 * fabs(self.observed * tilt)
        step *= 0.1 if self.bound == CHERNOFF else 0.3
        self._measure(tilt + step, &behind)
        if behind.height < self.lowest.height:
            behind, self.lowest = self.lowest, behind
        else:
            step = -step
        while True:
            tilt = fmax(fmin(self.lowest.tilt + step, self.law.reach), -self.law.reach)
            self._measure(tilt, &ahead)
            drop = self.lowest.height - ahead.height
            if fabs(ahead.tilt - self.lowest.tilt) >= 1 and fabs(drop) < slack + LEVEL:
                self._measure((self.lowest.tilt + tilt) / 2, &middle)
                if not middle.height < self.lowest.height - slack - LEVEL:
                    return 0  # The count is the greatest or the least possible.
                behind, self.lowest = self.lowest, middle
                break
            if not drop > 0:
                break
            if fabs(ahead.tilt) == self.law.reach:
                self.lowest, self.converged = ahead, False
                return 0
            behind, self.lowest = self.lowest, ahead
            step *= fmin(2.5, fmax(2, fabs(ahead.tilt) / 8) / fabs(step))
        if step < 0:
            behind, ahead = ahead, behind
        return self._narrow(behind, ahead, slack + 1e-14 * fabs(self.observed * ahead.tilt))

    cdef int _narrow(self, Point left, Point right, double slack) except -1 nogil:
        """Parabolic steps, or golden ones if they stall, until convexity bounds what is left."""
        cdef Point trial
        cdef double before, after, fall, rise, step, least, wide
        cdef double earlier = INFINITY, last = INFINITY
        cdef int _attempt
        for _attempt in range(MAX_NARROWINGS):
            before, after = self.lowest.tilt - left.tilt, right.tilt - self.lowest.tilt
            fall = (left.height - self.lowest.height) / before
            rise = (right.height - self.lowest.height) / after
            if fall * after <= slack and rise * before <= slack:
                return 0
            wide = after if after > before else -before
            step = (fall * after - rise * before) / (2 * (fall + rise))
            least = 0.7 * sqrt(slack * (before + after) / (fall + rise))
            if not (isfinite(step) and before + after < 0.6 * earlier):
                step = 0.382 * wide
            elif fabs(step) < least:
                step = wide * fmin(least / fabs(wide), 0.5)
            earlier, last = last, before + after
            if self.lowest.tilt + step == self.lowest.tilt:
                break
            self._measure(self.lowest.tilt + step, &trial)
            if trial.height < self.lowest.height:
                trial, self.lowest, step = self.lowest, trial, -step
            if step > 0:
                right = trial
            else:
                left = trial
        self.converged = False
        return 0
