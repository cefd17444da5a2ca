"""The mean, variance and estimation variance of word counts, in closed form.

A row of a table counts a few members: the word in each phase, and perhaps its reverse complement.
Each is a path through the chain, from the state u of its first letters to the state s of its last.
With weights ω, each member's share of the probability p, and L transitions to a path,

    v = Σ A(wa)² / μπ - Σ A(w)² / μ + Σ ω (2 A(u) - Σ ω' [u = u'] + 2 Σ ω' Z[s', u]) / μ(u) + 1 - 2L

where A counts the paths' own transitions and contexts, weighted by ω. This is n GᵀCG of Nuel
(2006), without the matrix C. The first terms of Z are the overlaps of one member with another,
which are found here; the caller gives the rest, Z's distant part, for the columns that need it.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from markovpat.markov._indices cimport reverse_complement

cdef enum:
    MOST_LETTERS = 64
    MOST_MEMBERS = 6

cpdef enum Overlaps:
    NET  # all that makes occurrences cluster, less their exclusion of each other
    PLAIN  # the overlapping occurrences that follow one
    CHAINED  # the rest of a clump, however long


cdef struct Member:
    uint64_t letters  # packed, the first letter highest
    int phase
    int64_t last  # the state s
    double path  # the product of its transitions
    double probability
    int64_t[MOST_LETTERS] states
    int64_t[MOST_LETTERS] moves


cdef struct Pair:
    uint64_t shifts  # bit d: the second member can start d letters after the first
    double overlaps, reach  # their expected number, and that of their shifts
    double fundamental  # Z[s, u] / μ(u)
    double net


@cython.final
cdef class WordKernel:
    """The tables for one chain and word length, which threads may share.

    ``windows`` has the number of windows in each phase.
    """

    cdef const double[::1] transitions, rarity, stationary, state_rarity, distant, pairs, windows
    cdef const int32_t[::1] successors, column_of
    cdef int size, bits, order, period, length, first_phase, phases
    cdef int64_t contexts
    cdef bint counts_reverse, pools_reverse
    cdef double all_pairs, freedom

    def __init__(self, chain, int length, windows, phase, bint both, bint symmetric):
        self.transitions, self.successors = chain.transitions.ravel(), chain.successors.ravel()
        self.stationary, self.windows = chain.stationary, windows
        self.size, self.order, self.period = chain.size, chain.order, chain.period
        self.contexts, self.length, self.bits = chain.contexts, length, (chain.size - 1).bit_length()
        self.first_phase, self.phases = (0, self.period) if phase is None else (phase, 1)
        self.counts_reverse, self.pools_reverse = both, both or symmetric
        # How many transitions' worth of error p has: the first context adds a fraction of one.
        self.freedom = length - self.order + (1.0 / (self.size - 1) if self.order else 0)

    def prepare(self, rarity, state_rarity, column_of, distant, pairs):
        """Add what variances need: 1 / μπ, 1 / μ, and columns of Z's distant part over μ.

        ``pairs[d]`` is the share of windows that are followed by another d letters on.
        """
        self.rarity, self.state_rarity = rarity, state_rarity
        self.column_of, self.distant, self.pairs = column_of, distant, pairs
        self.all_pairs = sum(pairs[1:self.length])

    cdef inline int _letter(self, uint64_t letters, int position) noexcept nogil:
        return letters >> (self.length - 1 - position) * self.bits & (1 << self.bits) - 1

    cdef inline uint64_t _pack(self, uint64_t index) noexcept nogil:
        cdef uint64_t letters = 0
        cdef int position
        if self.size == 1 << self.bits:
            return index
        for position in range(self.length):
            letters |= index % self.size << position * self.bits
            index //= self.size
        return letters

    cdef inline void _walk(self, Member *member, uint64_t letters, int phase) noexcept nogil:
        cdef int64_t context = 0, state
        cdef int step, letter, turn = phase + self.order if self.period > 1 else 0
        cdef double path = 1
        for step in range(self.order):
            context = context * self.size + self._letter(letters, step)
        while turn >= self.period:
            turn -= self.period
        member.states[0] = turn * self.contexts + context
        for step in range(self.length - self.order):
            letter = self._letter(letters, self.order + step)
            state = turn * self.contexts + context
            member.states[step], member.moves[step] = state, state * self.size + letter
            path *= self.transitions[member.moves[step]]
            context = context * self.size + (letter - self._letter(letters, step) * self.contexts)
            turn = turn + 1 if turn + 1 < self.period else 0
        member.letters, member.phase, member.path = letters, phase, path
        member.last = turn * self.contexts + context
        member.probability = self.stationary[member.states[0]] * path

    cdef inline int _members(self, uint64_t index, Member *members, int *counted) noexcept nogil:
        """List a row's members. The first ``counted`` are counted; all inform the estimate."""
        cdef uint64_t letters = self._pack(index), mirror
        cdef int phase, total = self.phases
        for phase in range(self.phases):
            self._walk(members + phase, letters, self.first_phase + phase)
        if self.pools_reverse:
            mirror = reverse_complement(letters, self.length)
            if mirror != letters:
                for phase in range(self.phases):
                    self._walk(members + total + phase, mirror, self.first_phase + phase)
                total *= 2
        counted[0] = total if self.counts_reverse else self.phases
        return total

    cdef inline double _expected(self, const Member *members, int counted) noexcept nogil:
        cdef double total = 0
        cdef int one
        for one in range(counted):
            total += members[one].probability * self.windows[members[one].phase]
        return total * self.period

    cdef inline double _extension(
        self, int64_t state, const Member *member, int start, int stop
    ) noexcept nogil:
        """The chance of a member's letters from start to stop, coming from a state."""
        cdef double chance = 1
        cdef int position
        cdef int64_t move
        for position in range(start, stop):
            move = state * self.size + self._letter(member.letters, position)
            chance *= self.transitions[move]
            state = self.successors[move]
        return chance

    cdef inline uint64_t _shifts(self, const Member *first, const Member *second) noexcept nogil:
        cdef uint64_t shifts = 0, suffix = first.letters, prefix = second.letters
        cdef uint64_t mask = (<uint64_t>1 << self.length * self.bits) - 1
        cdef int shift
        for shift in range(1, self.length):
            mask, prefix = mask >> self.bits, prefix >> self.bits
            shifts |= <uint64_t>(suffix & mask == prefix) << shift
        if self.period > 1:
            for shift in range(1, self.length):
                if (first.phase + shift) % self.period != second.phase:
                    shifts &= ~(<uint64_t>1 << shift)
        return shifts

    cdef inline double _overlap(
        self, const Member *first, const Member *second, int shift, double *bridge
    ) noexcept nogil:
        """The chance of the second member at a shift that fits; Z's share goes to ``bridge``."""
        cdef int start = self.length - shift
        if start > self.order:
            return self._extension(first.last, second, start, self.length)
        cdef double chance = self._extension(first.last, second, start, self.order)
        bridge[0] += chance
        return chance * second.path

    cdef inline void _relate(
        self, const Member *first, const Member *second, Pair *pair
    ) noexcept nogil:
        cdef int64_t start = second.states[0]
        cdef int shift = 1, column = self.column_of[start]
        cdef double chance, distant = 0
        cdef double bridge = 1 if self.length == self.order and first.last == start else 0
        pair.shifts = self._shifts(first, second)
        pair.overlaps = pair.reach = 0
        while pair.shifts >> shift:
            if pair.shifts >> shift & 1:
                chance = self._overlap(first, second, shift, &bridge) * self.pairs[shift]
                pair.overlaps += chance
                pair.reach += chance * shift
            shift += 1
        if column >= 0:
            distant = self.distant[column * self.stationary.shape[0] + first.last]
        pair.fundamental = bridge * self.state_rarity[start] - self.order + distant
        pair.net = pair.overlaps + second.probability * (
            distant * self.pairs[self.length] - self.all_pairs - 0.5
        )

    cdef inline double _estimation(
        self, const Member *members, int total, const Pair *pairs, double *moves, double *states
    ) noexcept nogil:
        """v. ``moves`` and ``states`` hold A while it is summed, and are left as zeros."""
        cdef int one, other, step, steps = self.length - self.order
        cdef double[MOST_MEMBERS] weights
        cdef double weight, probability = 0, result = 1 - 2 * steps, own, start
        cdef int64_t move, state
        for one in range(total):
            probability += members[one].probability
        for one in range(total):
            weight = weights[one] = members[one].probability / probability if total > 1 else 1
            own = 0
            for step in range(steps):
                move, state = members[one].moves[step], members[one].states[step]
                own += (
                    (2 * moves[move] + weight) * self.rarity[move]
                    - (2 * states[state] + weight) * self.state_rarity[state]
                )
                moves[move] += weight
                states[state] += weight
            result += weight * own
        for one in range(total):
            state = members[one].states[0]
            start, own = 2 * states[state], 0
            for other in range(total):
                start -= weights[other] * (members[other].states[0] == state)
                own += weights[other] * pairs[other * total + one].fundamental
            result += weights[one] * (start * self.state_rarity[state] + 2 * own)
        for one in range(total):
            for step in range(steps):
                moves[members[one].moves[step]] = states[members[one].states[step]] = 0
        return max(result, 0.0)

    cdef double _next_in_clump(
        self, const Member *members, int total, int counted, const Pair *pairs, int one, int other
    ) noexcept nogil:
        """The chance that ``other`` overlaps ``one`` with no occurrence between the two."""
        cdef uint64_t shifts = pairs[one * total + other].shifts
        cdef int between, shift
        cdef double chance = 0, bridge = 0
        for between in range(counted):
            for shift in range(1, self.length):
                if pairs[one * total + between].shifts >> shift & 1:
                    shifts &= ~(pairs[between * total + other].shifts << shift)
        for shift in range(1, self.length):
            if shifts >> shift & 1:
                chance += self._overlap(members + one, members + other, shift, &bridge)
        return min(chance, 1 - 1e-9)

    cdef inline double _clumps(
        self, const Member *members, int total, int counted, const Pair *pairs, Overlaps kind,
        double *clumps, Py_ssize_t stride,
    ) noexcept nogil:
        """Fill a column of ``tails.Clumps``, and return the variance over the mean."""
        cdef double[MOST_MEMBERS * MOST_MEMBERS] matrix
        cdef double probability = 0, net = 0, overlaps = 0, reach = 0, mean = 0, weight, entry
        cdef int one, other
        cdef const Pair *pair
        for one in range(counted):
            probability += members[one].probability
        for one in range(counted):
            weight = members[one].probability / probability if counted > 1 else 1
            for other in range(counted):
                pair = pairs + one * total + other
                net += weight * pair.net
                overlaps += weight * pair.overlaps
                reach += weight * pair.reach
                if kind == CHAINED:
                    entry = self._next_in_clump(members, total, counted, pairs, one, other)
                else:
                    entry = max(pair.net, 0.0) if kind == NET else pair.overlaps
                matrix[one * counted + other] = entry
                mean += weight * entry
        clumps[0] = mean / (1 - min(mean, 1 - 1e-9)) if kind == CHAINED else mean
        clumps[stride] = clumps[2 * stride] = 0
        clumps[3 * stride] = min(reach / (overlaps * self.freedom), 1.0) if overlaps > 0 else 0
        if counted == 2:
            _describe_pair(matrix, members[0].probability / probability, kind, clumps, stride)
        return 1 + 2 * net

    def fill_expected(self, const uint64_t[::1] words, double[::1] expected):
        cdef Member[MOST_MEMBERS] members
        cdef Py_ssize_t row
        cdef int counted
        with nogil:
            for row in range(words.shape[0]):
                self._members(words[row], members, &counted)
                expected[row] = self._expected(members, counted)

    def fill_moments(
        self, const uint64_t[::1] words, Overlaps kind, double[::1] scratch, double[:, ::1] moments
    ):
        """Fill rows of zeros with the means, the variances, v, and the four rows of the clumps.

        ``scratch`` holds a zero for each transition and each state.
        """
        cdef Member[MOST_MEMBERS] members
        cdef Pair[MOST_MEMBERS * MOST_MEMBERS] pairs
        cdef Py_ssize_t row, rows = words.shape[0]
        cdef int one, other, counted, total
        with nogil:
            for row in range(rows):
                total = self._members(words[row], members, &counted)
                moments[0, row] = self._expected(members, counted)
                if moments[0, row] <= 0:
                    continue
                for one in range(total):
                    for other in range(total):
                        self._relate(members + one, members + other, pairs + one * total + other)
                moments[1, row] = moments[0, row] * self._clumps(
                    members, total, counted, pairs, kind, &moments[3, row], rows
                )
                moments[2, row] = self._estimation(
                    members, total, pairs, &scratch[0], &scratch[self.transitions.shape[0]]
                )


cdef inline void _describe_pair(
    double *matrix, double weight, Overlaps kind, double *clumps, Py_ssize_t stride
) noexcept nogil:
    """Replace geometric clumps by those of a 2 × 2 matrix, whose first row has this weight."""
    cdef double a = matrix[0], b = matrix[1], c = matrix[2], d = matrix[3], scale
    if kind == CHAINED:  # A + A² + ... = (I - A)⁻¹ - I
        scale = (1 - a) * (1 - d) - b * c
        if scale < 1e-9:
            return
        a, b, c, d = (1 - d) / scale - 1, b / scale, c / scale, (1 - a) / scale - 1
    cdef double trace = a + d, determinant = a * d - b * c
    cdef double skew = weight * (a + b) + (1 - weight) * (c + d) - trace
    # Beyond these, as in nearly periodic chains, the expansion is no longer a law.
    if 1 + trace + determinant > 0.5 and skew < 0.5:
        clumps[0], clumps[stride], clumps[2 * stride] = trace, determinant, skew
