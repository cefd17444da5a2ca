"""The members of a row of a word table, and how each may follow another."""

from libc.stdint cimport int32_t, uint64_t

from markovpat.markov._indices cimport reverse_complement
from markovpat.significance._word_paths cimport (
    Path, Words, overlap_chance, overlap_lengths, pack, walk,
)

cdef enum:
    MOST_MEMBERS = 6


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


cdef inline double list_members(const Tables *tables, uint64_t index, Row *row) noexcept nogil:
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


cdef inline double weight_of(const Row *row, int one, int members) noexcept nogil:
    cdef double probability = 0
    cdef int other
    if members == 1:
        return 1
    for other in range(members):
        probability += row.paths[other].probability
    return row.paths[one].probability / probability


cdef inline bint has_revisits(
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


cdef inline void relate(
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
