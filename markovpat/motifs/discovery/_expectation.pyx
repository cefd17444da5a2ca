"""Expectation maximisation, and the lower bound on the Bayes factor that each of its steps gives.

Let r be any distribution over the sites of the motif, and n the expected counts under r. Summing
over all sites and integrating over all matrices and rates, Jensen's inequality gives

    log P(sequences | a motif) / P(sequences | background)
        >= entropy(r) + E log P(sites) - E log P(letters of the sites | background) + log M(n)

where M is the marginal probability of counts under the prior. The E step supplies r. Leaving out
improbable windows only changes r, so the bound stays exact.
"""

import numpy as np

from libc.math cimport exp, log
from libc.stdint cimport int64_t, uint8_t

from markovpat.motifs.discovery._frame cimport Frame, Span
from markovpat.motifs.discovery._occupancy cimport Occupancy, log_prior, site_odds
from markovpat.motifs.discovery._profile cimport Profile
from markovpat.motifs.discovery._windows cimport NO_WINDOW, Site, Windows

cdef int MARGIN = 10
cdef double NEGLIGIBLE = 6  # Windows this many nats below a slot's best choice are left out.
cdef double WINDOWS_PER_SITE = 100  # What the prior expects under "anr".


cdef class Fitter:
    """Improves matrices of widths from ``shortest`` to the profile's limit.

    ``sites`` is "oops", "zoops" or "anr". Under "anr" the slots must be whole records.
    """

    cdef Windows windows
    cdef Profile profile
    cdef Frame frame
    cdef Occupancy occupancy
    cdef bint required, repeated, recording
    cdef int shortest
    cdef readonly double expected_sites
    cdef Py_ssize_t recorded
    cdef int64_t[::1] positions
    cdef uint8_t[::1] reverse
    cdef double[::1] chances

    def __init__(self, Windows windows, Profile profile, int shortest, sites):
        self.windows, self.profile, self.frame = windows, profile, Frame(windows, profile, MARGIN)
        self.shortest, self.required, self.repeated = shortest, sites == "oops", sites == "anr"
        self.occupancy = Occupancy(windows.firsts.shape[0], 1, 1)
        if self.repeated:
            self.occupancy = Occupancy(np.sum(windows.usable), 1, WINDOWS_PER_SITE)

    def load(self, const double[:, ::1] counts, bint tied, double sites):
        """Start from a matrix of counts, expecting about ``sites`` sites."""
        self.profile.load(counts, tied)
        self.expected_sites = sites

    def step(self, bint flanks=False):
        """Make one step. Returns the bound and the expected counts.

        With ``flanks`` it also counts the letters around the sites, for `reframed`.
        """
        cdef double bound
        with nogil:
            bound = self._step(MARGIN if flanks else 0)
        return bound, self._counts(Span(0, self.profile.width, 0))

    def reframed(self, bint tied, int drift=0):
        """The counts of the best span of columns, and how much it gains on the present span.

        The centre of a palindrome may move by ``drift`` half columns.
        """
        cdef Span span
        self.frame.weigh_columns()
        if tied:
            span = self.frame.best_palindrome(self.shortest, self.profile.max_width, drift)
        else:
            span = self.frame.best_span(self.shortest, self.profile.max_width)
        return self._counts(span), span.gain - self.frame.gain(0, self.profile.tied)

    def likely_sites(self):
        """Make one step. Returns the position, strand and probability of each possible site."""
        capacity = self.windows.firsts.shape[0]
        if self.repeated:
            capacity = self.windows.room.shape[0] // self.profile.width + 1
        arrays = np.empty(capacity, np.int64), np.empty(capacity, np.uint8), np.empty(capacity)
        self.positions, self.reverse, self.chances = arrays
        self.recorded, self.recording = 0, True
        self.step()
        self.recording = False
        positions, reverse, chances = [array[:self.recorded] for array in arrays]
        return positions, reverse.view(bool), chances

    cdef object _counts(self, Span span):
        cdef int first = self.frame.margin + span.offset
        return np.array(self.frame.counts[first:first + span.width])

    cdef double _step(self, int margin) noexcept nogil:
        cdef int column, letter, width = self.profile.width, size = self.profile.size
        cdef const float* table = self.profile.log_table()
        cdef double bound = 0, log_odds = 0
        cdef Py_ssize_t slot
        if not self.required:
            log_odds = log(site_odds(&self.occupancy, self.expected_sites, self.occupancy.slots))
        self.frame.clear(width, margin)
        self.expected_sites = 0
        for slot in range(self.windows.firsts.shape[0]):
            if self.repeated:
                bound += self._expect_many(slot, log_odds)
            else:
                bound += self._expect_one(slot, log_odds)
        # The slots' log totals count the table and the odds: swap those for their marginals.
        for column in range(width):
            for letter in range(size):
                bound -= self.frame.counts[margin + column, letter] * table[column * size + letter]
        self.frame.load(0, width, self.profile.tied)
        bound += self.profile.log_marginal - self.expected_sites * log_odds
        return bound if self.required else bound + log_prior(&self.occupancy, self.expected_sites)

    cdef double _expect_one(self, Py_ssize_t slot, double log_odds) noexcept nogil:
        """Share at most one site among a slot's windows. Returns the log of the total weight."""
        cdef double top = self.windows.score(slot, self.profile), total, nothing, scale
        cdef float* scores = &self.windows.scores[0]
        cdef int64_t rank, index, best = 0, count
        if top == NO_WINDOW:
            return 0
        log_odds -= log(self.windows.choices(slot, self.profile))
        scale = top if self.required else max(top, -log_odds)
        total = nothing = 0 if self.required else exp(-log_odds - scale)
        count = self._select(scale - NEGLIGIBLE, top)
        for rank in range(count):
            index = self.windows.chosen[rank]
            if scores[index] == top:
                best = index
            scores[index] = <float>exp(scores[index] - scale)
            total += scores[index]
        for rank in range(count):
            index = self.windows.chosen[rank]
            self.frame.add(self.windows.site(index), scores[index] / total)
        if count:
            self._note(self.windows.site(best), 1 - nothing / total)
        return log(total) + scale + log_odds

    cdef double _expect_many(self, Py_ssize_t slot, double log_odds) noexcept nogil:
        """Let each window that beats all those it overlaps be a site, independently."""
        cdef double top = self.windows.score(slot, self.profile), score, chance, log_total = 0
        cdef int64_t rank, index
        if top == NO_WINDOW:
            return 0
        log_odds -= log(self.windows.scored_strands)
        for rank in range(self._select(-log_odds - NEGLIGIBLE, top)):
            index = self.windows.chosen[rank]
            if self.windows.is_peak(index, self.profile.width):
                score = self.windows.scores[index] + log_odds
                chance = 1 / (1 + exp(min(-score, 600)))
                log_total += score - log(chance)
                self.frame.add(self.windows.site(index), chance)
                self._note(self.windows.site(index), chance)
        return log_total

    cdef int64_t _select(self, double least, double top) noexcept nogil:
        """A listing of sites always has each slot's best, so that even a faint motif has some."""
        return self.windows.select(<float>(min(least, top) if self.recording else least))

    cdef void _note(self, Site site, double chance) noexcept nogil:
        self.expected_sites += chance
        if self.recording:
            self.positions[self.recorded], self.reverse[self.recorded] = site.position, site.reverse
            self.chances[self.recorded] = chance
            self.recorded += 1
