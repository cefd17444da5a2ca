"""Carry the law of the product's state along a stretch, weighting each match by t = exp(tilt).

The law is scaled to sum to 1 after each letter, so log G is a sum of one log growth per letter.
The growth is 1 + (t - 1) rate, where rate is the chance of a match at that letter. That form keeps
log G accurate relative to its own size, even for a word expected 1e-100 times. The scaled law soon
settles, and then every further letter adds the same.
"""

from libc.math cimport INFINITY, fmax
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from ._complex cimport complex_exp, complex_expm1, complex_log, complex_log1p, magnitude

import numpy as np

# Rounding keeps a law from settling any closer than this.
cdef double LEAST_CHANGE = 2e-14
cdef double GREATEST_CHANGE = 1e-4


def explore(
    const int32_t[:, ::1] automaton_successors,
    const int32_t[:, ::1] chain_successors,
    const double[:, ::1] transitions,
    Py_ssize_t found,
    int32_t[:, ::1] pairs,
    int32_t[:, ::1] successors,
    int32_t[::1] slots,
):
    """Extend the first ``found`` (automaton state, chain state, depth) rows with all they lead to.

    ``slots`` is a zeroed hash table whose size is a power of two above that of ``pairs``. Returns
    the number of pairs, or one more than there is room for.
    """
    cdef Py_ssize_t state, letter
    cdef int32_t first, second
    cdef int32_t* slot
    with nogil:
        for state in range(found):
            _slot(slots, pairs, pairs[state, 0], pairs[state, 1])[0] = state + 1
        state = 0
        while state < found <= pairs.shape[0]:
            for letter in range(transitions.shape[1]):
                if transitions[pairs[state, 1], letter] == 0:
                    successors[state, letter] = state
                    continue
                first = automaton_successors[pairs[state, 0], letter]
                second = chain_successors[pairs[state, 1], letter]
                slot = _slot(slots, pairs, first, second)
                if slot[0] == 0:
                    found += 1
                    if found > pairs.shape[0]:
                        break
                    pairs[found - 1, 0], pairs[found - 1, 1] = first, second
                    pairs[found - 1, 2] = pairs[state, 2] + 1
                    slot[0] = found
                successors[state, letter] = slot[0] - 1
            state += 1
    return found


cdef inline int32_t* _slot(
    int32_t[::1] slots, const int32_t[:, ::1] pairs, int32_t first, int32_t second
) noexcept nogil:
    """Where a pair's number, plus one, is or belongs."""
    cdef uint64_t key = <uint64_t>first << 32 | <uint64_t>second, mask = slots.shape[0] - 1
    cdef uint64_t index = (key * 0x9E3779B97F4A7C15ULL) >> 40 & mask
    while slots[index] and (
        pairs[slots[index] - 1, 0] != first or pairs[slots[index] - 1, 1] != second
    ):
        index = (index + 1) & mask
    return &slots[index]


cdef class Walker:
    """Walks of at most ``len(laws) - 1`` letters on one product, from the law in ``laws[0]``.

    After ``walk``, ``laws[k]`` is the scaled law after k letters; ``logs[0, k]`` is the log growth
    at letter k, and ``logs[1, k]`` what a stretch that ends there adds by its closing match.
    """

    cdef const int32_t[:, ::1] successors
    cdef const double[:, ::1] probabilities
    cdef const int64_t[::1] accepting, closing
    cdef double complex[:, ::1] laws, logs, adjoints
    cdef double complex[::1] rates, growths
    cdef double complex factor, excess
    cdef Py_ssize_t period
    cdef readonly Py_ssize_t steps
    cdef readonly bint settled

    def __init__(self, successors, probabilities, accepting, closing, period, laws, logs):
        self.successors, self.probabilities = successors, probabilities
        self.accepting, self.closing, self.period = accepting, closing, period
        self.laws, self.logs = laws, logs
        self.rates, self.growths = np.empty_like(logs)
        self.adjoints = np.empty((2, len(successors)), dtype=complex)

    def walk(self, double complex tilt, double tolerance, double letters):
        """Walk until what ``letters`` further letters add to log G is known within tolerance."""
        self.factor, self.excess = complex_exp(tilt), complex_expm1(tilt)
        self.steps, self.settled = 0, False
        with nogil:
            while self.steps < self.logs.shape[1] and not self.settled:
                self._advance(self.steps)
                self.steps += 1
                self.settled = self.growths[self.steps - 1] == 0 or (
                    self.steps % (2 * self.period) == 0 and self._repeats(tolerance, letters)
                )

    cdef void _advance(self, Py_ssize_t step) noexcept nogil:
        cdef Py_ssize_t state, index, states = self.laws.shape[1]
        cdef double complex* law = &self.laws[step + 1, 0]
        cdef double complex hit = 0, miss = 0, closed = 0, rate, scale
        _spread(self.successors, self.probabilities, &self.laws[step, 0], law)
        for index in range(self.accepting.shape[0]):
            state = self.accepting[index]
            hit = hit + law[state]
            self.adjoints[0, index], law[state] = law[state], 0
        for state in range(states):
            miss = miss + law[state]
        self.rates[step] = rate = hit / (hit + miss)
        self.growths[step] = (miss + self.factor * hit) / (hit + miss)
        self.logs[0, step], self.logs[1, step] = self._log_growth(rate, self.growths[step]), 0
        if self.growths[step] == 0:
            return
        scale = 1 / (miss + self.factor * hit)
        for index in range(self.accepting.shape[0]):
            law[self.accepting[index]] = self.adjoints[0, index] * self.factor
        for state in range(states):
            law[state] = law[state] * scale
        if self.closing.shape[0]:
            for index in range(self.closing.shape[0]):
                closed = closed + law[self.closing[index]]
            self.logs[1, step] = self._log_growth(closed, 1 - closed + self.factor * closed)

    cdef double complex _log_growth(
        self, double complex rate, double complex growth
    ) noexcept nogil:
        if self.factor == 0 and growth.real <= 0:
            return -INFINITY
        if magnitude(self.excess * rate) < 0.5:
            return complex_log1p(self.excess * rate)
        return complex_log(growth)

    cdef bint _repeats(self, double tolerance, double letters) noexcept nogil:
        """Whether every state's share, however small, is what it was one period ago."""
        cdef Py_ssize_t state, step
        cdef double complex* law = &self.laws[self.steps, 0]
        cdef double complex* earlier = &self.laws[self.steps - self.period, 0]
        cdef double largest = 0, change
        for step in range(self.steps - self.period, self.steps):
            largest = fmax(largest, magnitude(self.logs[0, step]))
        change = min(fmax(tolerance / fmax(1, letters * largest), LEAST_CHANGE), GREATEST_CHANGE)
        for state in range(self.laws.shape[1] - 1, -1, -1):
            if not magnitude(law[state] - earlier[state]) <= change * magnitude(law[state]):
                return False
        return True

    def differentiate(
        self,
        const double complex[:, ::1] seeds,
        const double[::1] reward,
        double[:, ::1] gradient,
        double[::1] start_gradient,
    ):
        """Add the real part of the gradient of a sum over the last walk.

        The sum is Σ seeds[0, k] rate[k] + seeds[1, k] laws[k + 1]·reward. The gradient is with
        respect to the probabilities and to the starting law, by the chain rule run backwards.
        """
        cdef Py_ssize_t step, state
        with nogil:
            self.adjoints[0, :] = 0
            for step in range(seeds.shape[1] - 1, -1, -1):
                if seeds[1, step] != 0:
                    self._add_reward(step, seeds[1, step], reward)
                self._retreat(step, seeds[0, step], gradient)
            for state in range(start_gradient.shape[0]):
                start_gradient[state] += self.adjoints[0, state].real

    cdef void _add_reward(
        self, Py_ssize_t step, double complex seed, const double[::1] reward
    ) noexcept nogil:
        cdef Py_ssize_t state
        cdef double complex mean = 0
        for state in range(reward.shape[0]):
            mean = mean + self.laws[step + 1, state] * reward[state]
        for state in range(reward.shape[0]):
            self.adjoints[0, state] = self.adjoints[0, state] + seed * (reward[state] - mean)

    cdef void _retreat(
        self, Py_ssize_t step, double complex seed, double[:, ::1] gradient
    ) noexcept nogil:
        """Turn the derivative by the law after a letter into that by the law before it."""
        cdef Py_ssize_t state, letter, index, letters = gradient.shape[1]
        cdef double complex* adjoint = &self.adjoints[0, 0]
        cdef double complex* entered = &self.adjoints[1, 0]
        cdef double complex scale = 1 / self.growths[step], shift = seed * self.rates[step]
        cdef double complex share, onward
        cdef double real, imag
        for state in range(gradient.shape[0]):
            entered[state] = adjoint[state] * scale - shift
        for index in range(self.accepting.shape[0]):
            state = self.accepting[index]
            entered[state] = adjoint[state] * scale * self.factor + (seed - shift)
        for state in range(gradient.shape[0]):
            share, real, imag = self.laws[step, state], 0, 0
            for letter in range(letters):
                onward = entered[self.successors[state, letter]]
                gradient[state, letter] += share.real * onward.real - share.imag * onward.imag
                real += self.probabilities[state, letter] * onward.real
                imag += self.probabilities[state, letter] * onward.imag
            adjoint[state].real, adjoint[state].imag = real, imag


def spread(
    const int32_t[:, ::1] successors,
    const double[:, ::1] probabilities,
    const double complex[::1] law,
    double complex[::1] result,
):
    """Move a row vector on by one letter, without a tilt."""
    with nogil:
        _spread(successors, probabilities, &law[0], &result[0])


cdef inline void _spread(
    const int32_t[:, ::1] successors,
    const double[:, ::1] probabilities,
    const double complex* law,
    double complex* result,
) noexcept nogil:
    cdef Py_ssize_t state, letter, letters = successors.shape[1]
    cdef double complex* target
    cdef double real, imag, probability
    memset(result, 0, successors.shape[0] * sizeof(double complex))
    for state in range(successors.shape[0]):
        real, imag = law[state].real, law[state].imag
        if real == 0 and imag == 0:
            continue
        for letter in range(letters):
            target, probability = result + successors[state, letter], probabilities[state, letter]
            target.real += real * probability
            target.imag += imag * probability
