"""A word, perhaps with its reverse complement: how likely each is, alone and soon after another.

p is a word's probability, and u[l, i, d] that of word i at d letters after word l.
"""

cimport cython
from libc.math cimport fabs, fmax
from libc.stdint cimport int64_t, uint64_t

from ._saddle cimport Law

import numpy as np


@cython.auto_pickle(False)
cdef class WordSet(Law):
    """Finds p and u for a subclass's law, and v from its score's derivatives by their logarithms.

    If the chain is ``symmetric``, the second word is not counted, but shares the first's estimate.
    """

    def __init__(self, chain, length, symmetric):
        self.transitions, self.stationary = chain.transitions, chain.stationary
        self.order, self.length, self.symmetric = chain.order, length, symmetric
        self.by_transitions = np.zeros(chain.transitions.size)
        self.by_contexts = np.zeros(chain.states)
        self.touched = np.empty(2 * LONGEST * (LONGEST + 1), dtype=np.int64)

    cdef void _load(self, const uint64_t[:, ::1] words, Py_ssize_t row) noexcept nogil:
        cdef int member, place
        cdef uint64_t word, size = self.transitions.shape[1], contexts = self.transitions.shape[0]
        self.members = 1 + (words[row, 0] != words[row, words.shape[1] - 1])
        self.counted = 1 if self.symmetric else self.members
        for member in range(self.members):
            word = words[row, member]
            self.lasts[member] = word % contexts
            for place in range(self.length - 1, -1, -1):
                if place == self.order - 1:
                    self.firsts[member] = word
                self.letters[member][place], word = word % size, word // size
            if self.order == 0:
                self.firsts[member] = 0
            self.probabilities[member] = self.stationary[self.firsts[member]] * self._follow(
                self.firsts[member], member, self.length - self.order, 0
            )

    cdef double _follow(self, int64_t context, int member, int count, double weight) noexcept nogil:
        """The chance of a word's last letters after a context. Their transitions gain a weight."""
        cdef int64_t size = self.transitions.shape[1], contexts = self.transitions.shape[0], cell
        cdef double chance = 1
        cdef int place
        for place in range(self.length - count, self.length):
            cell = context * size + self.letters[member][place]
            chance *= self.transitions[context, self.letters[member][place]]
            if weight:
                self.by_transitions[cell] += weight
                self.by_contexts[context] += weight
                self.touched[self.touches] = cell
                self.touches += 1
            context = cell % contexts
        return chance

    cdef void _couple(self, const double[:, :, :, ::1] returns, Py_ssize_t row) noexcept nogil:
        cdef int first, second, lag, gap = self.length - self.order
        cdef double coupling
        self.lags = max(gap + returns.shape[3], self.length)
        for lag in range(self.lags):
            self.reaches[lag] = 0
        for first in range(self.members):
            for second in range(self.members):
                self.fundamental[first][second] = 0
                for lag in range(returns.shape[3]):
                    self.fundamental[first][second] += returns[row, first, second, lag]
                for lag in range(1, self.lags):
                    if lag < self.length:
                        self.overlaps[first][second][lag] = self._overlap(first, second, lag)
                        coupling = self.overlaps[first][second][lag] - self.probabilities[second]
                    else:
                        coupling = returns[row, first, second, lag - gap]
                        coupling *= self.probabilities[second]
                    self.couplings[first][second][lag] = coupling
                    self.reaches[lag] = fmax(self.reaches[lag], fabs(coupling))
        for lag in range(self.lags - 2, 0, -1):
            self.reaches[lag] = fmax(self.reaches[lag], self.reaches[lag + 1])

    cdef double _overlap(self, int first, int second, int lag) noexcept nogil:
        cdef int place
        for place in range(self.length - lag):
            if self.letters[first][lag + place] != self.letters[second][place]:
                return 0
        return self._follow(self.lasts[first], second, lag, 0)

    cdef double _estimation_variance(self) noexcept nogil:
        """v of a weighted sum of log p and log u: the formula for one word, made bilinear."""
        cdef double ends[2]
        cdef double total = 0, weight, inner
        cdef int first, second, lag
        if self.members > self.counted:
            self._share_with_mirror()
        self.touches = 0
        for first in range(self.members):
            ends[first] = self.by_words[first]
            self._follow(self.firsts[first], first, self.length - self.order, self.by_words[first])
            total -= self.by_words[first] * (2 * (self.length - self.order) - 1)
        for first in range(self.members):
            for second in range(self.members):
                for lag in range(1, self.length):
                    weight = self.by_overlaps[first][second][lag]
                    if weight:
                        self._follow(self.lasts[first], second, lag, weight)
                        ends[first], total = ends[first] - weight, total - 2 * lag * weight
                        ends[second] += weight
        total *= self.by_words[0] + self.by_words[1]
        for second in range(self.members):
            if self.by_words[second]:
                inner = 2 * self.by_contexts[self.firsts[second]]
                for first in range(self.members):
                    inner -= self.by_words[first] * (self.firsts[first] == self.firsts[second])
                inner /= self.stationary[self.firsts[second]]
                for first in range(self.members):
                    inner += 2 * ends[first] * self.fundamental[first][second]
                total += self.by_words[second] * inner
        return fmax(total + self._drain_transitions(), 0)

    cdef void _share_with_mirror(self) noexcept nogil:
        """A model of both strands learns as much of a word from its reverse complement."""
        cdef int lag
        self.by_words[0] /= 2
        self.by_words[1] = self.by_words[0]
        for lag in range(1, self.length):
            self.by_overlaps[0][0][lag] /= 2
            self.by_overlaps[1][1][lag] = self.by_overlaps[0][0][lag]

    cdef double _drain_transitions(self) noexcept nogil:
        """Σ weight² / μπ over transitions, less Σ weight² / μ over contexts. Clears the weights."""
        cdef Py_ssize_t touch
        cdef int64_t cell, context, size = self.transitions.shape[1]
        cdef double total = 0
        for touch in range(self.touches):
            cell = self.touched[touch]
            context = cell // size
            total += (
                self.by_transitions[cell] ** 2 / self.transitions[context, cell % size]
                - self.by_contexts[context] ** 2
            ) / self.stationary[context]
            self.by_transitions[cell] = self.by_contexts[context] = 0
        return total
