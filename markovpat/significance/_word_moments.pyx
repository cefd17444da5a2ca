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
from libc.stdint cimport int32_t, uint64_t

from markovpat.significance._word_members cimport (
    MOST_MEMBERS, Pair, Row, Tables, has_revisits, list_members, relate, weight_of,
)
from markovpat.significance._word_paths cimport Path, Words, overlap_chance


cpdef enum Overlaps:
    NET  # all that makes occurrences cluster, less their exclusion of each other
    PLAIN  # the overlapping occurrences that follow one
    CHAINED  # the rest of a clump, however long


cdef struct Scratch:
    double *moves
    double *states
    double *visits


cdef double _shared_uses(
    const Tables *tables, const Row *row, const Scratch *scratch
) noexcept nogil:
    """What v gains from the states and transitions that the paths use more than once."""
    cdef int one, other, step, move, state, steps = tables.words.length - tables.words.order
    cdef double weight, gain, result = 0
    for one in range(row.members):
        weight, gain = weight_of(row, one, row.members), 0
        for step in range(steps):
            move, state = row.paths[one].moves[step], row.paths[one].states[step]
            gain += scratch.moves[move] * tables.rarity[move] + tables.state_rarity[state] * (
                scratch.moves[move] - scratch.states[state]
            )
            scratch.moves[move] += weight
            scratch.states[state] += weight
        result += 2 * weight * gain
    for one in range(row.members):
        weight, state = weight_of(row, one, row.members), row.paths[one].first
        gain = 2 * scratch.states[state] - weight
        for other in range(row.members):
            if row.paths[other].first == state:
                gain -= weight_of(row, other, row.members)
        result += weight * gain * tables.state_rarity[state]
    for one in range(row.members):
        for step in range(steps):
            scratch.moves[row.paths[one].moves[step]] = 0
            scratch.states[row.paths[one].states[step]] = 0
    return result


cdef inline double _estimation(const Tables *tables, const Row *row, int members) noexcept nogil:
    """v, if no state comes twice."""
    cdef int one, other, step, steps = tables.words.length - tables.words.order
    cdef double weight, own, result = 1 - 2 * steps
    for one in range(members):
        weight, own = weight_of(row, one, members), tables.state_rarity[row.paths[one].first]
        for step in range(steps):
            own += tables.rarity[row.paths[one].moves[step]]
        own *= weight
        for other in range(members):
            own += 2 * weight_of(row, other, members) * row.pairs[other][one].fundamental
        result += weight * own
    return result


cdef double _next_in_clump(const Words *words, const Row *row, int one, int other) noexcept nogil:
    """The chance that ``other`` overlaps ``one`` with no occurrence between the two."""
    cdef uint64_t lengths = row.pairs[one][other].lengths
    cdef int between, shared
    cdef double chance = 0, bridge = 0
    if not lengths:
        return 0
    for between in range(row.counted):
        for shared in range(1, words.length):
            if row.pairs[one][between].lengths >> shared & 1:
                lengths &= ~(row.pairs[between][other].lengths >> words.length - shared)
    for shared in range(1, words.length):
        if lengths >> shared & 1:
            chance += overlap_chance(words, &row.paths[one], &row.paths[other], shared, &bridge)
    return min(chance, 1 - 1e-9)


cdef inline double _growth(const Tables *tables, double overlaps, double reach) noexcept nogil:
    """d log overlaps / d log p: an overlap takes as many of the word's transitions as its shift."""
    return min(reach / (overlaps * tables.freedom), 1.0) if overlaps > 0 else 0


cdef inline double _clumps(
    const Tables *tables, const Row *row, int counted, Overlaps kind, double *clumps,
    Py_ssize_t stride,
) noexcept nogil:
    """Fill a column of ``tails.Clumps``, and return the variance over the mean."""
    cdef double[MOST_MEMBERS * MOST_MEMBERS] matrix
    cdef double net = 0, overlaps = 0, reach = 0, mean = 0, weight, entry
    cdef int one, other
    cdef const Pair *pair
    for one in range(counted):
        weight = weight_of(row, one, counted)
        for other in range(counted):
            pair = &row.pairs[one][other]
            net += weight * pair.net
            overlaps += weight * pair.overlaps
            reach += weight * pair.reach
            if kind == CHAINED:
                entry = _next_in_clump(&tables.words, row, one, other)
            else:
                entry = max(pair.net, 0.0) if kind == NET else pair.overlaps
            matrix[one * counted + other] = entry
            mean += weight * entry
    clumps[0] = mean / (1 - min(mean, 1 - 1e-9)) if kind == CHAINED else mean
    clumps[stride] = clumps[2 * stride] = 0
    clumps[3 * stride] = _growth(tables, overlaps, reach)
    if counted == 2:
        _describe_pair(matrix, weight_of(row, 0, 2), kind, clumps, stride)
    return 1 + 2 * net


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


cdef inline void _fill_row(
    const Tables *tables, Row *row, int members, int counted, Overlaps kind,
    const Scratch *scratch, double stamp, double *moments, Py_ssize_t stride,
) noexcept nogil:
    cdef int one, other, steps = tables.words.length - tables.words.order
    cdef bint revisits = has_revisits(row, members, steps, scratch.visits, stamp)
    for one in range(members):
        for other in range(members):
            relate(tables, &row.paths[one], &row.paths[other], revisits, &row.pairs[one][other])
    cdef double estimation = _estimation(tables, row, members)
    if revisits:
        estimation += _shared_uses(tables, row, scratch)
    moments[stride] = moments[0] * _clumps(tables, row, counted, kind, moments + 3 * stride, stride)
    moments[2 * stride] = max(estimation, 0.0)


cdef inline bint _fill_plain_row(
    const Tables *tables, uint64_t word, double *visits, double stamp, double *moments,
    Py_ssize_t stride,
) noexcept nogil:
    """`_fill_row` in one loop, for the usual case: one word of bases, with no state twice in it.

    It fills nothing and returns false if a state does come twice.
    """
    cdef int steps = tables.words.length - tables.words.order, mask = 4 * tables.words.contexts - 1
    cdef int move
    cdef uint64_t rest = word
    cdef double chance = 1, rarity = 0, latest = 0
    cdef Path path
    cdef Pair pair
    path.letters, path.last = word, word & mask >> 2
    visits[path.last] = stamp
    for _ in range(steps):
        move, rest = rest & mask, rest >> 2
        chance *= tables.words.transitions[move]
        rarity += tables.rarity[move]
        latest = max(latest, visits[move >> 2])
        visits[move >> 2] = stamp
    path.first, path.chance = rest, chance
    path.probability = tables.words.stationary[rest] * chance
    if latest == stamp or path.probability <= 0:
        return False
    relate(tables, &path, &path, False, &pair)
    moments[0] = path.probability * tables.windows[0]
    moments[stride] = moments[0] * (1 + 2 * pair.net)
    moments[2 * stride] = max(
        1 - 2 * steps + (tables.state_rarity[rest] + rarity + 2 * pair.fundamental), 0.0
    )
    moments[3 * stride], moments[4 * stride], moments[5 * stride] = max(pair.net, 0.0), 0, 0
    moments[6 * stride] = _growth(tables, pair.overlaps, pair.reach)
    return True


@cython.final
cdef class WordKernel:
    """The tables for one chain and word length, which threads may share.

    ``windows`` has the number of windows in each phase.
    """

    cdef Tables tables
    cdef list owners  # Keeps alive the arrays that the tables point into.

    def __init__(self, chain, int length, windows, phase, bint both, bint symmetric):
        self.owners = []
        self.tables.words = Words(
            self._hold(chain.transitions), self._hold(chain.stationary),
            self._hold_integers(chain.successors), chain.size, (chain.size - 1).bit_length(),
            chain.order, chain.period, length, chain.contexts,
        )
        self.tables.windows = self._hold(windows)
        self.tables.first_phase = phase or 0
        self.tables.phases = chain.period if phase is None else 1
        self.tables.counts_reverse, self.tables.pools_reverse = both, both or symmetric
        # How many transitions' worth of error p has: the first context adds a fraction of one.
        self.tables.freedom = length - chain.order + (1 / (chain.size - 1) if chain.order else 0)

    def prepare(self, rarity, state_rarity, column_of, distant, pairs):
        """Add what variances need: 1 / μπ - 1 / μ, 1 / μ, and columns of Z's distant part over μ.

        ``pairs[d]`` is the share of windows that are followed by another d letters on.
        """
        self.tables.rarity, self.tables.state_rarity = self._hold(rarity), self._hold(state_rarity)
        self.tables.column_of = self._hold_integers(column_of)
        self.tables.distant, self.tables.pairs = self._hold(distant), self._hold(pairs)
        self.tables.all_pairs = pairs[1:self.tables.words.length].sum()

    cdef const double *_hold(self, array) except? NULL:
        cdef const double[::1] flat = array.ravel()
        self.owners.append(flat)
        return &flat[0]

    cdef const int32_t *_hold_integers(self, array) except? NULL:
        cdef const int32_t[::1] flat = array.ravel()
        self.owners.append(flat)
        return &flat[0]

    def fill_expected(self, const uint64_t[::1] words, double[::1] expected):
        cdef Row row
        cdef Py_ssize_t at
        with nogil:
            for at in range(words.shape[0]):
                expected[at] = list_members(&self.tables, words[at], &row)

    def fill_moments(
        self, const uint64_t[::1] words, Overlaps kind, double[::1] zeros, double[:, ::1] moments
    ):
        """Fill seven rows with the means, the variances, v, and the four rows of the clumps.

        ``zeros`` is scratch, with an entry for each transition and two for each state.
        """
        cdef Tables tables = self.tables
        cdef Row row
        cdef Py_ssize_t at, line, rows = words.shape[0]
        cdef Py_ssize_t states = tables.words.period * tables.words.contexts
        cdef Scratch scratch = Scratch(&zeros[2 * states], &zeros[states], &zeros[0])
        cdef double *column
        cdef bint is_plain = (
            tables.words.size == 4 and tables.words.period == 1 and not tables.pools_reverse
            and 2 < tables.words.order < tables.words.length and kind == NET
        )
        with nogil:
            for at in range(rows):
                column = &moments[0, at]
                if is_plain and _fill_plain_row(
                    &tables, words[at], scratch.visits, at + 0.5, column, rows
                ):
                    continue
                column[0] = list_members(&tables, words[at], &row)
                if column[0] <= 0:
                    for line in range(7):
                        moments[line, at] = 0
                elif row.members == 1:  # The constants let the compiler drop the loops.
                    _fill_row(&tables, &row, 1, 1, kind, &scratch, at + 1, column, rows)
                else:
                    _fill_row(
                        &tables, &row, row.members, row.counted, kind, &scratch, at + 1, column,
                        rows,
                    )
