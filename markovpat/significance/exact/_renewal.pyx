"""Tails of the count of a word, or of two words of one length, with no automaton.

Let g[k] be the generating function of the count over k windows, x = t - 1, and e[i, k] the part of
g[k - 1] on which word i is counted at window k. Writing t^N as 1 plus a term for each match gives

    g[k] = g[k - 1] + x Σ_i e[i, k]
    e[i, k] = p[i] g[k - 1] + Σ_l Σ_d (x (u[l, i, d] - p[i]) - t b[l, i, d]) e[l, k - d]

where p is a word's probability and u[l, i, d] that of word i at d letters after word l. For
non-overlapping counts b is u where the two overlap; otherwise it is 0. Since u - p dies out as the
chain mixes, a step takes a few dozen operations, and e / g soon settles.
"""

cimport cython
from libc.math cimport NAN, fmax, fmin
from libc.stdint cimport uint64_t

from ._complex cimport complex_exp, complex_expm1, complex_log, complex_log1p, magnitude
from ._inversion cimport Inversion
from ._word_set cimport LAGS, LONGEST, WordSet


cdef enum:
    STEPS = 1024

MAX_LENGTH, MAX_RETURNS, MAX_STEPS = LONGEST, LAGS - LONGEST, STEPS

cdef double MEAN_TILT = 1e-20
cdef double LEAST_CHANGE = 2e-14, GREATEST_CHANGE = 1e-4
# A term of the gradient is dropped below this share of the largest.
cdef double GRADIENT_TOLERANCE = 1e-3
# After this many tilts that do not settle, the automaton is the quicker way.
cdef int MAX_FAILURES = 8


@cython.auto_pickle(False)
cdef class RenewalLaw(WordSet):
    """The law of one word's count at a time.

    ``histogram[:, k]`` gives how many stretches have exactly k windows, how many have more, and how
    many windows those have past the k-th.
    """

    cdef const double[:, ::1] histogram
    cdef bint overlapping
    cdef int steps, used_lags, failures
    cdef double complex excess
    cdef double complex totals[STEPS + 1]  # g
    cdef double complex arrivals[2][STEPS + 1]  # e
    cdef double complex by_arrivals[2][STEPS + 1]

    def __init__(self, chain, length, histogram, overlapping, both, symmetric):
        super().__init__(chain, length, symmetric and not both)
        self.histogram, self.overlapping = histogram, overlapping

    def score(
        self,
        const uint64_t[:, ::1] words,
        const double[:, :, :, ::1] returns,
        const double[::1] observed,
        bint exact,
        double[::1] scores,
        double[::1] variances,
    ):
        """Fill in each row's score and n sigma², or NaN where the recursion does not settle.

        A row of ``words`` is a word, then its reverse complement if that is counted too or the
        chain is symmetric. ``returns[row, l, i, k]`` is Π^k / μ - 1, from the last context of word
        l to the first of word i.
        """
        cdef Inversion inversion = Inversion()
        cdef Py_ssize_t row
        with nogil:
            for row in range(words.shape[0]):
                self._load(words, row)
                self._couple(returns, row)
                self.failures = 0
                scores[row] = variances[row] = NAN
                if self._set_moments():
                    inversion.solve(self, observed[row], exact)
                    if inversion.converged and self._differentiate(inversion):
                        scores[row], variances[row] = inversion.score, self._estimation_variance()

    cdef bint _set_moments(self) noexcept nogil:
        """The mean, and a variance good enough to start the search for the saddle."""
        cdef double clumping = 0
        cdef int second, lag
        self.expected = self._recur(MEAN_TILT, 0).real / MEAN_TILT
        for second in range(self.counted * self.overlapping):
            for lag in range(1, self.length):
                clumping += self.overlaps[0][second][lag]
        self.variance = self.expected * (1 + 2 * clumping)
        return self.expected == 0 or self.expected > 1e-250

    cdef int evaluate(
        self, double complex tilt, double tolerance, double complex* value
    ) except -1 nogil:
        value[0] = NAN if self.failures > MAX_FAILURES else self._recur(tilt, tolerance)
        return 0

    cdef double complex _recur(self, double complex tilt, double tolerance) noexcept nogil:
        """log G over all the stretches."""
        cdef double complex factor = complex_exp(tilt), gain, growth, surplus = 0, result = 0
        cdef double change, scale
        cdef int step, member, steady = 0
        self.excess, self.totals[0] = complex_expm1(tilt), 1
        scale = magnitude(self.excess)
        tolerance /= fmax(1, self.histogram[2, 0] * scale * self.probabilities[0] * self.counted)
        change = fmin(fmax(tolerance, LEAST_CHANGE), GREATEST_CHANGE)
        self.used_lags = self.lags
        while self.used_lags > self.length and scale * self.reaches[self.used_lags - 1] < change:
            self.used_lags -= 1
        for step in range(1, STEPS + 1):
            gain, steady = 0, steady + 1
            for member in range(self.counted):
                self.arrivals[member][step] = self._arrival(member, step, factor)
                gain = gain + self.arrivals[member][step] * self.excess
                if step == 1 or not self._is_steady(member, step, change):
                    steady = 0
            self.totals[step], surplus = self.totals[step - 1] + gain, surplus + gain
            if not 1e-100 < magnitude(self.totals[step]) < 1e100:
                break
            if self.histogram[0, step]:
                result = result + self.histogram[0, step] * self._log_total(step, surplus)
            if self.histogram[1, step] == 0 or (steady >= self.length and step >= self.used_lags):
                self.steps = step
                result = result + self.histogram[1, step] * self._log_total(step, surplus)
                growth = complex_log1p(gain / self.totals[step - 1])
                return result + self.histogram[2, step] * growth
        self.failures += 1
        self.steps = 0
        return NAN

    cdef inline double complex _arrival(
        self, int member, int step, double complex factor
    ) noexcept nogil:
        cdef double complex coupled = 0, blocked = 0
        cdef int first
        for first in range(self.counted):
            coupled = coupled + _convolve(
                self.couplings[first][member], &self.arrivals[first][step], -1,
                min(step, self.used_lags),
            )
            if not self.overlapping:
                blocked = blocked + _convolve(
                    self.overlaps[first][member], &self.arrivals[first][step], -1,
                    min(step, self.length),
                )
        return (
            self.probabilities[member] * self.totals[step - 1]
            + self.excess * coupled
            - factor * blocked
        )

    cdef inline bint _is_steady(self, int member, int step, double change) noexcept nogil:
        cdef double complex now = self.arrivals[member][step] * self.totals[step - 2]
        cdef double complex before = self.arrivals[member][step - 1] * self.totals[step - 1]
        return magnitude(now - before) <= change * magnitude(now)

    cdef inline double complex _log_total(self, int step, double complex surplus) noexcept nogil:
        if magnitude(surplus) < 0.5:
            return complex_log1p(surplus)
        return complex_log(self.totals[step])

    cdef bint _differentiate(self, Inversion inversion) noexcept nogil:
        """Sum the score's derivatives by log p and log u over the inversion's nodes."""
        cdef Py_ssize_t node
        cdef int first, second, lag
        cdef double largest = 0, size
        for first in range(2):
            self.by_words[first] = 0
            for second in range(2):
                for lag in range(self.length):
                    self.by_overlaps[first][second][lag] = 0
        for node in range(inversion.nodes):
            largest = fmax(largest, magnitude(inversion.weights[node]))
        for node in range(inversion.nodes):
            size = magnitude(inversion.weights[node])
            if size > GRADIENT_TOLERANCE * largest:
                self._recur(inversion.tilts[node], GRADIENT_TOLERANCE)
                if self.steps == 0:
                    return False
                self._run_backwards(complex_exp(inversion.tilts[node]), inversion.weights[node])
        return True

    cdef void _run_backwards(self, double complex factor, double complex weight) noexcept nogil:
        """Add weight times the derivatives of the last log G.

        Where two words do not overlap, u is taken to vary as p does. That leaves out a share of the
        gradient about as large as the share of letters that the matches cover.
        """
        cdef double complex by_total = 0, coupled, blocked, by_arrival
        cdef int step, first, second, left
        for step in range(self.steps, 0, -1):
            by_total = by_total + weight * self._uses(step) / self.totals[step]
            left = self.steps - step + 1
            for first in range(self.counted):
                coupled = blocked = 0
                for second in range(self.counted):
                    coupled = coupled + _convolve(
                        self.couplings[first][second], &self.by_arrivals[second][step], 1,
                        min(left, self.used_lags),
                    )
                    if not self.overlapping:
                        blocked = blocked + _convolve(
                            self.overlaps[first][second], &self.by_arrivals[second][step], 1,
                            min(left, self.length),
                        )
                by_arrival = self.excess * (by_total + coupled) - factor * blocked
                self.by_arrivals[first][step] = by_arrival
            for first in range(self.counted):
                by_arrival = self.by_arrivals[first][step]
                by_total = by_total + self.probabilities[first] * by_arrival
                self.by_words[first] += (by_arrival * self.arrivals[first][step]).real
        self._separate_overlaps(self.excess if self.overlapping else -1)

    cdef inline double _uses(self, int step) noexcept nogil:
        """The multiple of log g[step] in log G."""
        if step == self.steps:
            return self.histogram[0, step] + self.histogram[1, step] + self.histogram[2, step]
        return self.histogram[0, step] - (step == self.steps - 1) * self.histogram[2, self.steps]

    cdef void _separate_overlaps(self, double complex coefficient) noexcept nogil:
        """Move the terms of e that overlaps make out of the derivative by p."""
        cdef int first, second, lag, step
        cdef double complex total, earlier
        cdef double slope
        for first in range(self.counted):
            for second in range(self.counted):
                for lag in range(1, self.length):
                    if self.overlaps[first][second][lag] == 0:
                        continue
                    total = 0
                    for step in range(lag + 1, self.steps + 1):
                        earlier = self.arrivals[first][step - lag]
                        total = total + self.by_arrivals[second][step] * earlier
                    slope = (total * coefficient).real * self.overlaps[first][second][lag]
                    self.by_overlaps[first][second][lag] += slope
                    self.by_words[second] -= slope


cdef inline double complex _convolve(
    const double* weights, const double complex* values, int direction, int lags
) noexcept nogil:
    """Σ weights[lag] · values[direction · lag], for 0 < lag < lags."""
    cdef double complex total = 0
    cdef int lag
    # The nearest value was computed last, so it is added last.
    for lag in range(lags - 1, 0, -1):
        total.real += weights[lag] * values[direction * lag].real
        total.imag += weights[lag] * values[direction * lag].imag
    return total
