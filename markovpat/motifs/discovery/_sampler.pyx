"""The Gibbs site sampler (Lawrence et al. 1993), with the letter probabilities integrated out.

The state is one site, or none, in each slot. Sweeps and phase shifts leave its posterior exactly
invariant. `reframe` does not: it is a greedy step of the search, which changes the width.
"""

import numpy as np

from libc.math cimport INFINITY, exp, log
from libc.stdint cimport int64_t, uint8_t, uint64_t

from markovpat._random cimport Random, load_random, random_below, random_uniform
from markovpat.motifs.discovery._frame cimport Frame, Span, moved
from markovpat.motifs.discovery._occupancy cimport Occupancy, log_prior, site_odds
from markovpat.motifs.discovery._profile cimport Profile
from markovpat.motifs.discovery._windows cimport NO_WINDOW, Site, Windows, cost


cdef enum:
    MAX_SHIFT = 3
    MARGIN = 10  # How far one reframing can reach. Shifts need 2 * MAX_SHIFT.
    SWEEPS_PER_MOVE = 3

cdef Site NO_SITE = Site(-1, False)


cdef class Sampler:
    """Runs chains, one after another, for widths from ``shortest`` to the profile's limit.

    With ``required``, every slot that has room for a site holds one.
    """

    cdef Windows windows
    cdef Profile profile
    cdef Frame frame
    cdef Random random
    cdef Occupancy occupancy
    cdef bint required
    cdef int shortest
    cdef Py_ssize_t slots, filled
    cdef int64_t[::1] positions, best_positions
    cdef uint8_t[::1] reverse, best_reverse

    def __init__(self, Windows windows, Profile profile, int shortest, bint required):
        self.windows, self.profile, self.frame = windows, profile, Frame(windows, profile, MARGIN)
        self.shortest, self.required, self.slots = shortest, required, windows.firsts.shape[0]
        self.positions, self.best_positions = np.full((2, self.slots), -1, dtype=np.int64)
        self.reverse, self.best_reverse = np.zeros((2, self.slots), dtype=np.uint8)

    def restart(self, const uint64_t[::1] seed_words, double filled=1):
        """Set the random stream, and a prior of Beta(filled, 1) on the rate of sites."""
        self.random = load_random(&seed_words[0])
        self.occupancy = Occupancy(self.slots, filled, 1)

    def scatter(self, int width, bint tied):
        """Put a site in each slot, uniformly at random."""
        cdef Py_ssize_t slot
        cdef int64_t windows
        with nogil:
            self.frame.clear(width, 0)
            self.frame.load(0, width, tied)
            for slot in range(self.slots):
                self.windows.score(slot, self.profile)
                windows = self.windows.select(NO_WINDOW / 2)
                self._put(slot, NO_SITE if windows == 0 else self.windows.site(
                    self.windows.chosen[random_below(&self.random, windows)]
                ))
            self._recount(width)

    def place(self, const double[:, ::1] counts, bint tied, double sites):
        """Draw every slot's site from one matrix, expecting about ``sites`` of them."""
        cdef double odds = site_odds(&self.occupancy, sites, self.slots)
        cdef Py_ssize_t slot
        with nogil:
            self.profile.set_counts(&counts[0, 0], counts.shape[0], tied)
            for slot in range(self.slots):
                self._put(slot, self._propose(slot, odds))
            self._recount(counts.shape[0])

    def run(self, double[::1] trace, int patience, int burn_in):
        """Sweep until ``patience`` sweeps bring no better state, and go back to the best.

        Writes each sweep's log likelihood ratio to ``trace``, whose length limits the sweeps, and
        returns how many were made. For ``burn_in`` sweeps the motif may widen but not narrow.
        """
        cdef Py_ssize_t sweeps = 0, best_sweep = 0
        cdef int first_width = self.profile.width, best_width = first_width
        cdef double merit, best = -INFINITY
        with nogil:
            while sweeps < trace.shape[0] and sweeps - best_sweep <= patience:
                if sweeps % SWEEPS_PER_MOVE == 0:
                    self._reframe(self.shortest if sweeps >= burn_in else first_width)
                self._sweep()
                if sweeps % SWEEPS_PER_MOVE == 1:
                    self._shift()
                trace[sweeps] = self._log_ratio()
                # Without a motif the likeliest state has no sites, which is no guess at one.
                merit = trace[sweeps] if self.filled > 1 else -1e300
                if merit > best:
                    best, best_sweep, best_width = merit, sweeps, self.profile.width
                    self._keep(self.positions, self.reverse, self.best_positions, self.best_reverse)
                sweeps += 1
            self._keep(self.best_positions, self.best_reverse, self.positions, self.reverse)
            self._recount(best_width)
        return sweeps

    def step(self, bint shift):
        """Make one sweep and, if asked, one phase shift. Returns the log likelihood ratio."""
        with nogil:
            self._sweep()
            if shift:
                self._shift()
        return self._log_ratio()

    def sites(self):
        """Each slot's position, or -1, and whether it is on the reverse strand."""
        return np.array(self.positions), np.array(self.reverse, dtype=bool)

    def counts(self):
        """The letters of the sites, by position."""
        self._gather(self.profile.width, 0)
        return np.array(self.frame.counts[:self.profile.width])

    cdef void _sweep(self) noexcept nogil:
        cdef Py_ssize_t slot
        for slot in range(self.slots):
            self._resample(slot)

    cdef void _resample(self, Py_ssize_t slot) noexcept nogil:
        cdef Site new, old = self._site(slot)
        cdef double old_exact = self._update(old, True), new_exact, excess
        new = self._propose(slot, site_odds(&self.occupancy, self.filled, self.slots - 1))
        new_exact = self._update(new, False)
        if self.profile.tied:
            # A site puts two letters in each tied column, and the first changes the odds of the
            # second. No table can say that, so the table proposes and the exact predictive decides.
            excess = new_exact - self._table_score(new) - old_exact + self._table_score(old)
            if self.required and old.position < 0:
                excess = 0
            if excess < 0 and random_uniform(&self.random) >= exp(excess):
                self._update(new, True)
                self._update(old, False)
                return
        self._put(slot, new)

    cdef Site _propose(self, Py_ssize_t slot, double odds) noexcept nogil:
        cdef float top = self.windows.score(slot, self.profile)
        cdef double total
        if top == NO_WINDOW:
            return NO_SITE
        total = self.windows.weigh(top)
        if not self.required:
            odds *= total * exp(min(top, 500)) / self.windows.choices(slot, self.profile)
            if random_uniform(&self.random) * (1 + odds) >= odds:
                return NO_SITE
        return self.windows.draw(total, &self.random)

    cdef void _shift(self) noexcept nogil:
        """Draw a shift in proportion to its probability, then correct by Metropolis' rule.

        The shifts on offer differ before and after the move, and so do their total weights.
        """
        cdef double gains[4 * MAX_SHIFT + 1]
        cdef double* gain = gains + 2 * MAX_SHIFT
        cdef int offset, drawn = 0
        cdef double here, target = random_uniform(&self.random)
        self._gather(self.profile.width, 2 * MAX_SHIFT)
        if not self.profile.tied:
            self.frame.weigh_columns()
        for offset in range(-2 * MAX_SHIFT, 2 * MAX_SHIFT + 1):
            gain[offset] = -INFINITY
            if self.frame.holds_every_site(offset):
                gain[offset] = self.frame.gain(offset, self.profile.tied)
        here = _log_total_near(gain)
        for offset in range(-MAX_SHIFT, MAX_SHIFT + 1):
            target -= exp(gain[offset] - here)
            if target < 0:
                drawn = offset
                break
        if drawn and log(random_uniform(&self.random)) < here - _log_total_near(gain + drawn):
            self._move(drawn, self.profile.width)

    cdef void _reframe(self, int shortest) noexcept nogil:
        cdef Span span
        if self.filled < 2:
            return
        self._gather(self.profile.width, MARGIN)
        if self.profile.tied:
            span = self.frame.best_palindrome(shortest, self.profile.max_width, 0)
        else:
            self.frame.weigh_columns()
            span = self.frame.best_span(shortest, self.profile.max_width)
        if span.offset or span.width != self.profile.width:
            self._move(span.offset, span.width)

    cdef void _move(self, int offset, int width) noexcept nogil:
        """Move every site, dropping those that no longer fit."""
        cdef Py_ssize_t slot
        cdef Site site
        for slot in range(self.slots):
            if self.positions[slot] >= 0:
                site = moved(self._site(slot), self.profile.width, offset, width)
                # Padding makes a position just past the last letter safe to read.
                if site.position < 0 or self.windows.room[site.position] < width:
                    site = NO_SITE
                self._put(slot, site)
        self._recount(width)

    cdef double _log_ratio(self) noexcept nogil:
        """The log of P(sequences, sites | a motif) over P(sequences | background)."""
        cdef double total = self.profile.log_marginal
        cdef Py_ssize_t slot
        for slot in range(self.slots):
            if self.positions[slot] >= 0:
                total += cost(self.windows, self.positions[slot], self.profile.width)
                total -= log(self.windows.choices(slot, self.profile))
        return total if self.required else total + log_prior(&self.occupancy, self.filled)

    cdef void _gather(self, int width, int margin) noexcept nogil:
        cdef Py_ssize_t slot
        self.frame.clear(width, margin)
        self.filled = 0
        for slot in range(self.slots):
            if self.positions[slot] >= 0:
                self.frame.add(self._site(slot), 1)
                self.filled += 1

    cdef void _recount(self, int width) noexcept nogil:
        self._gather(width, 0)
        self.frame.load(0, width, self.profile.tied)

    cdef double _update(self, Site site, bint forget) noexcept nogil:
        if site.position < 0:
            return 0
        self.filled += -1 if forget else 1
        return self.profile.update(&self.windows.letters[site.position], site.reverse, forget)

    cdef double _table_score(self, Site site) noexcept nogil:
        if site.position < 0:
            return 0
        return self.profile.table_score(&self.windows.letters[site.position])

    cdef Site _site(self, Py_ssize_t slot) noexcept nogil:
        return Site(self.positions[slot], self.reverse[slot])

    cdef void _put(self, Py_ssize_t slot, Site site) noexcept nogil:
        self.positions[slot], self.reverse[slot] = site.position, site.reverse

    cdef void _keep(
        self, int64_t[::1] positions, uint8_t[::1] reverse,
        int64_t[::1] to_positions, uint8_t[::1] to_reverse,
    ) noexcept nogil:
        cdef Py_ssize_t slot
        for slot in range(self.slots):
            to_positions[slot], to_reverse[slot] = positions[slot], reverse[slot]


cdef double _log_total_near(const double* gain) noexcept nogil:
    """The log of the total weight of the shifts on offer from ``gain[0]``."""
    cdef double top = -INFINITY, total = 0
    cdef int offset
    for offset in range(-MAX_SHIFT, MAX_SHIFT + 1):
        top = max(top, gain[offset])
    for offset in range(-MAX_SHIFT, MAX_SHIFT + 1):
        total += exp(gain[offset] - top)
    return top + log(total)
