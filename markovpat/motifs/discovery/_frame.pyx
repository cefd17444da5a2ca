"""The letters in and around a set of sites, from which to shift, widen or trim their motif.

A column's gain is the log of its letters' marginal probability under the prior, over their
probability under the background. It is negative for a column that says nothing, so the span of
columns with the greatest gain has no uninformative flanks.
"""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libc.string cimport memset

from markovpat.motifs.discovery._profile cimport Profile
from markovpat.motifs.discovery._windows cimport Site, Windows, cost

# A site that a wider motif would push off its sequence is lost. It costs this much a letter.
cdef double MISSING_LETTER_COST = 0.7


cdef class Frame:
    """Room for the widest motif of a profile, and ``max_margin`` columns on each side."""

    def __init__(self, Windows windows, Profile profile, int max_margin):
        columns = profile.max_width + 2 * max_margin
        self.windows, self.profile = windows, profile
        self.counts = np.zeros((columns, profile.size))
        self.costs, self.missing, self.gains = np.zeros((3, columns))

    cdef void clear(self, int width, int margin) noexcept nogil:
        cdef size_t column_bytes = (width + 2 * margin) * sizeof(double)
        self.width, self.margin = width, margin
        memset(&self.counts[0, 0], 0, column_bytes * self.profile.size)
        memset(&self.costs[0], 0, column_bytes)
        memset(&self.missing[0], 0, column_bytes)

    cdef void add(self, Site site, double weight) noexcept nogil:
        cdef int step, column, letter, columns = self.width + 2 * self.margin, first = self.margin
        cdef int stop = min(self.margin + self.windows.room[site.position], columns)
        cdef int64_t origin = site.position - self.margin
        while first > 0 and origin + first > 0 and self.windows.room[origin + first - 1]:
            first -= 1
        for step in range(columns):
            column = columns - 1 - step if site.reverse else step
            if first <= step < stop:
                letter = self.windows.letters[origin + step]
                self.counts[column, 3 - letter if site.reverse else letter] += weight
                if self.margin:
                    self.costs[column] += weight * cost(self.windows, origin + step, 1)
            else:
                self.missing[column] += weight

    cdef void load(self, int offset, int width, bint tied) noexcept nogil:
        """Give the profile the counts of a span."""
        self.profile.set_counts(&self.counts[self.margin + offset, 0], width, tied)

    cdef bint holds_every_site(self, int offset) noexcept nogil:
        """Whether every site still fits after a shift."""
        cdef int first = self.margin + offset
        return self.missing[first] == 0 and self.missing[first + self.width - 1] == 0

    cdef void weigh_columns(self) noexcept nogil:
        """Compute each column's untied gain, which `gain` and `best_span` read."""
        cdef int column
        for column in range(self.width + 2 * self.margin):
            self.gains[column] = self._own_gain(column) + self.profile.column_marginal(
                &self.counts[column, 0]
            )

    cdef double gain(self, int offset, bint tied) noexcept nogil:
        """The gain of the motif after a shift."""
        cdef int step, first = self.margin + offset
        cdef double total = 0
        if tied:
            for step in range((self.width + 1) // 2):
                total += self._pair_gain(first + step, first + self.width - 1 - step)
        else:
            for step in range(self.width):
                total += self.gains[first + step]
        return total

    cdef Span best_span(self, int shortest, int longest) noexcept nogil:
        cdef int first, last, columns = self.width + 2 * self.margin
        cdef Span best = Span(0, self.width, -INFINITY)
        cdef double total
        for first in range(columns):
            total = 0
            for last in range(first, min(first + longest, columns)):
                total += self.gains[last]
                if last - first + 1 >= shortest and total > best.gain:
                    best = Span(first - self.margin, last - first + 1, total)
        return best

    cdef Span best_palindrome(self, int shortest, int longest, int drift) noexcept nogil:
        """The best tied span whose centre is within ``drift`` half columns of the present one."""
        cdef int ends, left, right, columns = self.width + 2 * self.margin
        cdef Span best = Span(0, self.width, -INFINITY)
        cdef double total
        for ends in range(columns - 1 - drift, columns + drift):
            total, left, right = 0, ends // 2, (ends + 1) // 2
            while left >= 0 and right < columns and right - left < longest:
                total += self._pair_gain(left, right)
                if right - left + 1 >= shortest and total > best.gain:
                    best = Span(left - self.margin, right - left + 1, total)
                left, right = left - 1, right + 1
        return best

    cdef double _own_gain(self, int column) noexcept nogil:
        return self.costs[column] - MISSING_LETTER_COST * self.missing[column]

    cdef double _pair_gain(self, int left, int right) noexcept nogil:
        cdef double gain = self.profile.pair_marginal(&self.counts[left, 0], &self.counts[right, 0])
        return gain + self._own_gain(left) + (self._own_gain(right) if right != left else 0)
