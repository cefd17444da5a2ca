"""Scoring every window of a slot by its log likelihood ratio, and choosing among the windows.

Ratios stay logarithms until the best of the slot has been subtracted, so that neither a wide motif
nor a long sequence can overflow or underflow.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t

from markovpat._random cimport Random, random_uniform
from markovpat.motifs.discovery._profile cimport Profile


cdef extern from "windows.h" nogil:
    ctypedef struct Stretch:
        const uint8_t* letters
        const uint16_t* room
        const uint32_t* cost_sums
        const float* table
        int64_t count
        int width, size, strands

    bint markovpat_has_avx2()
    float score_portably(Stretch text, float* scores)
    float score_avx2(Stretch text, float* scores)
    void weigh_portably(float* scores, int64_t count, float top, double* totals)
    void weigh_avx2(float* scores, int64_t count, float top, double* totals)
    int64_t select_portably(const float* scores, int64_t count, float least, int32_t* chosen)
    int64_t select_avx2(const float* scores, int64_t count, float least, int32_t* chosen)

HAS_AVX2 = markovpat_has_avx2()


cdef class Windows:
    """One thread's view of a `SearchSpace`, which holds the scores of one slot at a time."""

    def __init__(self, space, bint vectorised=True):
        self.letters, self.room, self.cost_sums = space.letters, space.room, space.cost_sums
        self.firsts, self.stops, self.usable = space.firsts, space.stops, space.usable
        self.strands = space.strands
        self.vectorised = vectorised and HAS_AVX2
        capacity = self.strands * (space.longest_slot + LANES)
        self.scores = np.empty(capacity, dtype=np.float32)
        self.chosen = np.empty(capacity, dtype=np.int32)

    cdef float score(self, Py_ssize_t slot, Profile profile) noexcept nogil:
        """Score a slot's windows, and return the best score: NO_WINDOW if none fits."""
        cdef Stretch text
        self.first = self.firsts[slot]
        # A tied profile scores both strands alike, so one stands for the two.
        self.scored_strands = 1 if profile.tied else self.strands
        text.count = self.stops[slot] - self.first
        if self.room[self.stops[slot]] == 0:
            text.count = max(text.count - profile.width + 1, 0)
        text.letters, text.room = &self.letters[self.first], &self.room[self.first]
        text.cost_sums, text.table = &self.cost_sums[self.first], profile.log_table()
        text.width, text.size, text.strands = profile.width, profile.size, self.scored_strands
        self.count = (text.count + LANES - 1) // LANES * LANES * text.strands
        if self.vectorised and text.size == 4:
            return score_avx2(text, &self.scores[0])
        return score_portably(text, &self.scores[0])

    cdef double choices(self, Py_ssize_t slot, Profile profile) noexcept nogil:
        """The number of places over which the prior spreads a slot's site."""
        cdef int64_t places = self.usable[slot]
        if self.room[self.stops[slot]] == 0:
            places = max(places - profile.width + 1, 1)
        return places * (1 if profile.tied else self.strands)

    cdef double weigh(self, float top) noexcept nogil:
        """Replace each score by exp(score - top), and return their sum."""
        cdef double total = 0
        cdef int lane
        if self.vectorised:
            weigh_avx2(&self.scores[0], self.count, top, self.lane_totals)
        else:
            weigh_portably(&self.scores[0], self.count, top, self.lane_totals)
        for lane in range(LANES):
            total += self.lane_totals[lane]
        return total

    cdef Site draw(self, double total, Random* random) noexcept nogil:
        """Draw a window by its weight: first a lane, so that only an eighth of them are read."""
        cdef double target = random_uniform(random) * total
        cdef int64_t index, group, lane = 0, drawn = 0
        # Each loop ends on something of positive weight, however the subtractions round.
        for index in range(LANES):
            if self.lane_totals[index] > 0:
                lane = index
                if target < self.lane_totals[index]:
                    break
                target -= self.lane_totals[index]
        for group in range(self.count // LANES):
            index = group * LANES + lane
            if self.scores[index] > 0:
                drawn = index
                target -= self.scores[index]
                if target < 0:
                    break
        return self.site(drawn)

    cdef int64_t select(self, float least) noexcept nogil:
        """List in ``chosen`` the scores of at least ``least``, and return their number."""
        if self.vectorised:
            return select_avx2(&self.scores[0], self.count, least, &self.chosen[0])
        return select_portably(&self.scores[0], self.count, least, &self.chosen[0])

    cdef bint is_peak(self, int64_t index, int width) noexcept nogil:
        """Whether a window beats all that overlap it. Of equals, the first wins."""
        cdef int strand, strands = self.scored_strands
        cdef int64_t place, rival, own = self.site(index).position - self.first
        for place in range(max(own - width + 1, 0), min(own + width, self.count // strands)):
            for strand in range(strands):
                rival = (place // LANES * strands + strand) * LANES + place % LANES
                if self.scores[rival] > self.scores[index] or (
                    self.scores[rival] == self.scores[index] and rival < index
                ):
                    return False
        return True

    cdef Site site(self, int64_t index) noexcept nogil:
        """The window that an index into the scores stands for."""
        cdef int64_t group = index // LANES
        cdef int halving = self.scored_strands - 1
        return Site(self.first + (group >> halving) * LANES + index % LANES, group & halving)

    def slot_scores(self, Py_ssize_t slot, Profile profile):
        """A slot's log likelihood ratios by position and strand, below -1e29 where none fits."""
        self.score(slot, profile)
        groups = np.array(self.scores[:self.count]).reshape(-1, self.scored_strands, LANES)
        return groups.transpose(0, 2, 1).reshape(-1, self.scored_strands)
