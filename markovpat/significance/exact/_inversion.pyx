"""Tail probabilities of a count N from its generating function G(t) = E[t^N], with t = exp(tilt).

`_saddle` defines H and n. On the circle through the saddle, the trapezoid rule for Cauchy's formula
gives the coefficient of t^n in H with next to no cancellation, however small it is. With M points,
its only error is the coefficients at n ± M, n ± 2M..., and heights on each side of the saddle bound
those. The terms fall off like a Gaussian, so a few dozen are computed however large M is.
"""

from libc.math cimport (
    INFINITY, M_LN10, M_PI, NAN, ceil, erfc, exp, expm1, fabs, fmax, fmin, isfinite, isnan, log,
    log1p, sqrt,
)
from libc.stdint cimport int64_t

from ._complex cimport complex_exp, complex_log_expm1, magnitude, rectangular
from ._saddle cimport CHERNOFF, LOWER, UPPER, Law, Point, SaddleSearch

import numpy as np

cdef Py_ssize_t MAX_NODES = 8192
# Absolute errors allowed in log G: for a term, for a height, and to see that a term is negligible.
cdef double FINE = 1e-10, COARSE = 1e-6, GLANCE = 0.1
# How far the height found may lie above the lowest: the Chernoff bound is that height itself.
cdef double CHERNOFF_SLACK = 1e-8, SADDLE_SLACK = 0.1
# Aliases and terms are dropped below exp(-accuracy) of the first term.
cdef double ACCURACY = 17, UTMOST_ACCURACY = 31
# A lattice of any step revives the terms within this many negligible ones.
cdef int MAX_GLANCES = 48
# Terms that decay slowly are tapered off once this many have been computed.
cdef double FIRST_TAPER = 48


cdef class Inversion(SaddleSearch):
    """The workspace and the result of scoring one count.

    The gradient of the score is the real part of Σ weights · ∇ log G(tilts), over ``quadrature()``.
    Where the search or the sum fails, the score is the best bound found, and not ``converged``.
    ``excess`` is about what that sum gives for a parameter that adds to the tilt itself.
    """

    def __cinit__(self):
        self.tilts, self.weights, self.terms = np.empty((3, MAX_NODES), dtype=complex)

    def run(self, Law law not None, double observed, bint exact):
        """Score a count by its exact tail, or else by the Chernoff bound."""
        self.solve(law, observed, exact)

    def quadrature(self):
        """The tilts and their weights."""
        return np.array(self.tilts[:self.nodes]), np.array(self.weights[:self.nodes])

    cdef int solve(self, Law law, double observed, bint exact) except -1 nogil:
        # Rounding must not put a count that is certain below its own mean.
        cdef bint upper = observed >= law.expected * (1 - 1e-12)
        cdef Py_ssize_t node
        cdef double to_score = (-1 if upper else 1) / M_LN10
        if law is not self.law:
            with gil:
                self.law = law
        self.observed, self.nodes, self.converged = observed, 0, True
        self.bound = CHERNOFF if not exact else UPPER if upper else LOWER
        self.saddle, self.excess = -INFINITY, observed - law.expected
        if law.expected == 0:
            self.score = INFINITY if observed else 0
            return 0
        # Until the last line, score holds the natural logarithm of the tail.
        if observed == 0 or (observed == 1 and self.bound == UPPER):
            self._at_zero()
        else:
            self._descend(SADDLE_SLACK if exact else CHERNOFF_SLACK)
            self.saddle, self.score = self.lowest.tilt, self.lowest.height
            if isfinite(self.score) and exact and fabs(self.saddle) < law.reach:
                self._invert()
            elif isfinite(self.score):
                self._one_node(self.saddle, 1)
        for node in range(self.nodes):
            self.weights[node] = self.weights[node] * to_score
        self.excess *= to_score
        self.converged &= not isnan(self.score)
        if not isfinite(self.score):
            self.nodes = 0
        self.score = 0 if self.score >= 0 else self.score * to_score
        return 0

    cdef int _at_zero(self) except -1 nogil:
        """P(N = 0) is G(0), and P(N >= 1) is the rest."""
        cdef double complex absent
        self.law.evaluate(-INFINITY, FINE, &absent)
        self.score = absent.real if self.observed == 0 else log(-expm1(absent.real))
        if isfinite(absent.real):
            self._one_node(-INFINITY, 1 if self.observed == 0 else -1 / expm1(-absent.real))
        return 0

    cdef void _one_node(self, double tilt, double weight) noexcept nogil:
        self.tilts[0], self.weights[0], self.nodes = tilt, weight, 1

    cdef double _spacing(self, double direction) except -1 nogil:
        """The distance from n, on one side, past which coefficients are negligible at the saddle.

        Any tilt on that side gives Chernoff's bound for it, and a few trials find a good one.
        """
        cdef double step = fmin(5 * self.saddle_step, 3), factor = 0.5, best = INFINITY, distance
        cdef double margin = self._margin()
        cdef Point point
        cdef int attempt
        if self.saddle * direction < 0 and (self.bound == LOWER or self.saddle < 1):
            step = fmin(step, 0.95 * fabs(self.saddle))
        for attempt in range(60):
            self._measure(self.saddle + direction * step, &point)
            distance = fmax(point.height - self.lowest.height, 0) / step + margin / step
            if distance < best:
                best = distance
                # Near the best step, the rise is about as large as the margin.
                if attempt == 0 and distance * step < 1.2 * margin:
                    factor = 2
                if (distance * step < 3 * margin) == (factor < 1) or step * factor > 4:
                    break
            elif isfinite(best):
                break
            step *= factor
        return best

    cdef double _margin(self) noexcept nogil:
        """How far below the lowest height aliases must lie, given that the tail is below it too."""
        return self.accuracy + log1p(self.observed) / 2

    cdef int _invert(self) except -1 nogil:
        """Turn the lowest height into the tail, unless rounding defeats that."""
        cdef Py_ssize_t node
        cdef double total
        self.accuracy = ACCURACY
        total = self._integrate()
        if total < 1e-3 * magnitude(self.terms[0]):
            # n lies in a trough, such as between many short clumps and a single long one.
            self.accuracy = UTMOST_ACCURACY
            total = self._integrate()
        if not total > exp(-self.accuracy) * magnitude(self.terms[0]):
            self.converged = False
            self._one_node(self.saddle, 1)
            return 0
        self.score += log(total)
        for node in range(self.nodes):
            self.weights[node] = self.weights[node] / total
        # At the saddle the tilted mean of N is n + 1 / (t - 1), given N > 0 for the upper tail.
        self.excess += 1 / expm1(self.saddle)
        return 0

    cdef double _integrate(self) except? -1 nogil:
        """Choose the circle and its points, and find the tail in units of exp(lowest height)."""
        cdef double complex value
        cdef double points = self._spacing(1), aliased
        self.circle = self.saddle
        if points > 4 * self.observed:
            # Long clumps give a heavy tail. A smaller circle damps it, and costs little in
            # cancellation, because no coefficient lies more than n below the one we want.
            points = 4 * self.observed
            self.circle -= self._margin() / points
        else:
            points = fmax(points, fmin(self._spacing(-1), self.observed + 1))
        self.points = 2 * <int64_t>ceil(points / 2)
        # Where G is large, G - 1 is split: the terms of G die out, and those of 1 have a known sum.
        self.law.evaluate(self.circle, COARSE, &value)
        self.whole = self.bound == LOWER or (self.circle > 0 and value.real > 3)
        if self.bound == LOWER or not self.whole:
            return self._sum_circle()
        aliased = -self.circle * self.points * ceil(self.observed / self.points)
        aliased = exp(aliased - self.lowest.height) / -expm1(-self.circle * self.points)
        return self._sum_circle() - aliased

    cdef double _term(self, int64_t index, double tolerance) except? -1 nogil:
        """Put a term of the trapezoid rule in the next free node, and return its log modulus.

        Terms are in units of exp(lowest height), and stand for their conjugates too.
        """
        cdef double complex tilt = rectangular(self.circle, 2 * M_PI * index / self.points), value
        cdef double share = (2.0 if 0 < 2 * index < self.points else 1.0) / self.points
        cdef double complex kernel = self._log_kernel(tilt) + (log(share) - self.lowest.height)
        self.law.evaluate(tilt, tolerance, &value)
        self.tilts[self.nodes], self.weights[self.nodes] = tilt, complex_exp(kernel + value)
        self.terms[self.nodes] = self.weights[self.nodes]
        if not self.whole:
            value = complex_log_expm1(value)
            self.terms[self.nodes] = complex_exp(kernel + value)
        return (kernel + value).real

    cdef double _sum_circle(self) except? -1 nogil:
        cdef double total = 0, first = 0, size, depth, width = FIRST_TAPER, tapered = NAN, earlier
        cdef double negligible = exp(-self.accuracy)
        cdef int64_t index = 0
        cdef int glances = 0
        cdef bint may_taper = True
        self.nodes = 0
        while 2 * index <= self.points and self.nodes < MAX_NODES - 1 and glances < MAX_GLANCES:
            size = self._term(index, GLANCE if glances else 2e-3 * negligible)
            if isnan(size):
                return NAN
            first = first if index else size
            depth = first - self.accuracy - size
            if depth > 0:
                # Terms revive where counts nearly lie on a lattice, but never faster than they
                # fell from the first one, so the deeper this term, the more can be skipped.
                index += 1 + <int64_t>fmin(sqrt(depth), index / 2.0)
                glances, may_taper = glances + 1, False
            elif glances:
                glances = 0
            else:
                total += self.terms[self.nodes].real
                self.nodes, index = self.nodes + 1, index + 1
            if may_taper and index > width and self.points > 4 * width:
                earlier, tapered = tapered, self._tapered_sum(width)
                if fabs(tapered - earlier) < 1e-7 * tapered + 0.01 * negligible * exp(first):
                    if self.points > MAX_NODES or not self._has_peak(1e-4 * exp(first)):
                        break
                    may_taper = False
                width *= 1.5
        if may_taper and 2 * index <= self.points:
            width = fmin(width, self.nodes)
            total = self._tapered_sum(width)
            for index in range(self.nodes):
                self.weights[index] = self.weights[index] * self._taper(index / width)
        return total

    cdef bint _has_peak(self, double height) except -1 nogil:
        """Whether the coefficients ripple with a short period, which tapering would smooth over."""
        cdef int period, side
        cdef int64_t index
        cdef double bend
        for period in range(2, 6):
            bend = 0
            for side in range(-1, 2):
                index = (self.points - 6) // period + 2 * side
                bend += (1 if side else -2) * exp(self._term(index, FINE))
            if fabs(bend) > height:
                return True
        return False

    cdef double _tapered_sum(self, double width) noexcept nogil:
        """The sum for coefficients that are smooth around n, whose far terms only cancel."""
        cdef Py_ssize_t node
        cdef double total = 0
        for node in range(self.nodes):
            total += self.terms[node].real * self._taper(node / width)
        return total

    cdef double _taper(self, double fraction) noexcept nogil:
        return erfc(sqrt(self.accuracy + 3) * (2 * fraction - 1)) / 2
