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

from markovpat.markov._indices cimport reverse_complement
from markovpat.significance._word_paths cimport (
    Path, Words, overlap_chance, overlap_lengths, pack, walk,
)

cdef enum:
    MOST_MEMBERS = 6

cpdef enum Overlaps:
    NET  # all that makes occurrences cluster, less their exclusion of each other
    PLAIN  # the overlapping occurrences that follow one
    CHAINED  # the rest of a clump, however long


cdef struct Tables:
    Words words
    const double *windows  # by phase
    const double *rarity  # 1 / μπ - 1 / μ
    const double *state_rarity  # 1 / μ
    const int32_t *column_of
    const double *distant
    const double *pairs  # by shift
    double all_pairs, freedom
    int first_phase, phases
    bint counts_reverse, pools_reverse


cdef struct Pair:
    uint64_t lengths  # of the overlaps
    double overlaps, reach  # their expected number, and that of their shifts
    double fundamental  # Z[s, u] / μ(u)
    double net


cdef struct Row:
    int members, counted  # The first members are counted; all inform the estimate.
    Path[MOST_MEMBERS] paths
    Pair[MOST_MEMBERS][MOST_MEMBERS] pairs


cdef struct Scratch:
    double *moves
    double *states
    double *visits


cdef inline double _list_members(const Tables *tables, uint64_t index, Row *row) noexcept nogil:
    """Walk a row's members, and return its expected count."""
    cdef uint64_t letters = pack(&tables.words, index), mirror = letters
    cdef int one, phase
    cdef double expected = 0
    if tables.pools_reverse:
        mirror = reverse_complement(letters, tables.words.length)
    row.members = tables.phases if mirror == letters else 2 * tables.phases
    row.counted = row.members if tables.counts_reverse else tables.phases
    for one in range(row.members):
        phase = tables.first_phase + (one if one < tables.phases else one - tables.phases)
        walk(&tables.words, letters if one < tables.phases else mirror, phase, &row.paths[one])
        if one < row.counted:
            expected += row.paths[one].probability * tables.windows[phase]
    return expected * tables.words.period


cdef inline double _weight(const Row *row, int one, int members) noexcept nogil:
    cdef double probability = 0
    cdef int other
    if members == 1:
        return 1
    for other in range(members):
        probability += row.paths[other].probability
    return row.paths[one].probability / probability


cdef inline bint _revisits(
    const Row *row, int members, int steps, double *visits, double stamp
) noexcept nogil:
    """Whether any state comes twice in the paths. In most words none does, which spares much."""
    cdef int one, step, again = steps == 0
    for one in range(members):
        for step in range(steps):
            again |= visits[row.paths[one].states[step]] >= stamp
            visits[row.paths[one].states[step]] = stamp
    for one in range(members):
        again |= visits[row.paths[one].last] >= stamp
    return again


cdef inline void _relate(
    const Tables *tables, const Path *earlier, const Path *later, bint revisits, Pair *pair
) noexcept nogil:
    cdef const Words *words = &tables.words
    cdef int shared = 1, column = tables.column_of[later.first]
    cdef double chance, distant = 0, overlaps = 0, reach = 0
    cdef double bridge = words.length == words.order and earlier.last == later.first
    cdef uint64_t lengths = overlap_lengths(
        words, earlier, later, (words.length if revisits else words.order) - 1
    )
    while lengths >> shared:
        if lengths >> shared & 1:
            chance = overlap_chance(words, earlier, later, shared, &bridge)
            chance *= tables.pairs[words.length - shared]
            overlaps += chance
            reach += chance * (words.length - shared)
        shared += 1
    if column >= 0:
        distant = tables.distant[column * words.period * words.contexts + earlier.last]
    pair.lengths, pair.overlaps, pair.reach = lengths, overlaps, reach
    pair.fundamental = bridge * tables.state_rarity[later.first] - words.order + distant
    pair.net = overlaps + later.probability * (
        distant * tables.pairs[words.length] - tables.all_pairs - 0.5
    )


cdef double _shared_uses(
    const Tables *tables, const Row *row, const Scratch *scratch
) noexcept nogil:
    """What v gains from the states and transitions that the paths use more than once."""
    cdef int one, other, step, move, state, steps = tables.words.length - tables.words.order
    cdef double weight, gain, result = 0
    for one in range(row.members):
        weight, gain = _weight(row, one, row.members), 0
        for step in range(steps):
            move, state = row.paths[one].moves[step], row.paths[one].states[step]
            gain += scratch.moves[move] * tables.rarity[move] + tables.state_rarity[state] * (
                scratch.moves[move] - scratch.states[state]
            )
            scratch.moves[move] += weight
            scratch.states[state] += weight
        result += 2 * weight * gain
    for one in range(row.members):
        weight, state = _weight(row, one, row.members), row.paths[one].first
        gain = 2 * scratch.states[state] - weight
        for other in range(row.members):
            if row.paths[other].first == state:
                gain -= _weight(row, other, row.members)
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
        weight, own = _weight(row, one, members), tables.state_rarity[row.paths[one].first]
        for step in range(steps):
            own += tables.rarity[row.paths[one].moves[step]]
        own *= weight
        for other in range(members):
            own += 2 * _weight(row, other, members) * row.pairs[other][one].fundamental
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
        weight = _weight(row, one, counted)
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
    clumps[3 * stride] = min(reach / (overlaps * tables.freedom + 1e-300), 1.0)
    if counted == 2:
        _describe_pair(matrix, _weight(row, 0, 2), kind, clumps, stride)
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
    cdef bint revisits = _revisits(row, members, steps, scratch.visits, stamp)
    for one in range(members):
        for other in range(members):
            _relate(tables, &row.paths[one], &row.paths[other], revisits, &row.pairs[one][other])
    cdef double estimation = _estimation(tables, row, members)
    if revisits:
        estimation += _shared_uses(tables, row, scratch)
    moments[stride] = moments[0] * _clumps(tables, row, counted, kind, moments + 3 * stride, stride)
    moments[2 * stride] = max(estimation, 0.0)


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
                expected[at] = _list_members(&self.tables, words[at], &row)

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
        with nogil:
            for at in range(rows):
                column = &moments[0, at]
                column[0] = _list_members(&tables, words[at], &row)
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
