"""Words as paths through a chain, and the ways in which two of them overlap."""

from libc.stdint cimport int32_t, uint64_t

cdef enum:
    MOST_LETTERS = 64


cdef struct Words:  # Those of one length, on one chain.
    const double *transitions
    const double *stationary
    const int32_t *successors
    int size, bits, order, period, length, contexts


cdef struct Path:
    uint64_t letters  # packed, the first letter highest
    int phase  # of the first letter
    int first, last  # the states u and s
    double chance  # of its transitions, from u
    double probability
    int32_t[MOST_LETTERS] states
    int32_t[MOST_LETTERS] moves


cdef inline int letter_at(const Words *words, uint64_t letters, int position) noexcept nogil:
    return letters >> (words.length - 1 - position) * words.bits & (1 << words.bits) - 1


cdef inline uint64_t pack(const Words *words, uint64_t index) noexcept nogil:
    """A word's letters in fields of whole bits."""
    cdef uint64_t letters = 0
    cdef int position
    if words.size == 1 << words.bits:
        return index
    for position in range(words.length):
        letters |= index % words.size << position * words.bits
        index //= words.size
    return letters


cdef inline void _walk_bases(const Words *words, Path *path) noexcept nogil:
    """In four letters and one phase, each move is a field of the packed word."""
    cdef int step, steps = words.length - words.order, mask = 4 * words.contexts - 1, move
    cdef uint64_t letters = path.letters
    cdef double chance = 1
    path.last = letters & mask >> 2
    for step in range(steps - 1, -1, -1):
        move = letters & mask
        path.states[step], path.moves[step] = move >> 2, move
        chance *= words.transitions[move]
        letters >>= 2
    path.first, path.chance = letters, chance


cdef inline void _walk_letters(const Words *words, Path *path) noexcept nogil:
    cdef int step, move, state = 0
    cdef double chance = 1
    for step in range(words.order):
        state = state * words.size + letter_at(words, path.letters, step)
    if words.period > 1:
        state += (path.phase + words.order) % words.period * words.contexts
    path.first = state
    for step in range(words.length - words.order):
        move = state * words.size + letter_at(words, path.letters, words.order + step)
        path.states[step], path.moves[step] = state, move
        chance *= words.transitions[move]
        state = words.successors[move]
    path.last, path.chance = state, chance


cdef inline void walk(const Words *words, uint64_t letters, int phase, Path *path) noexcept nogil:
    path.letters, path.phase = letters, phase
    if words.size == 4 and words.period == 1:
        _walk_bases(words, path)
    else:
        _walk_letters(words, path)
    path.probability = words.stationary[path.first] * path.chance


cdef inline uint64_t overlap_lengths(
    const Words *words, const Path *earlier, const Path *later, int longest
) noexcept nogil:
    """Bit n is set if the later word can start with the earlier one's last n letters."""
    cdef uint64_t lengths = 0, mask = 0, fits
    cdef int shared, rest = words.length * words.bits
    for shared in range(1, longest + 1):
        mask, rest = mask << words.bits | (1 << words.bits) - 1, rest - words.bits
        fits = (earlier.letters & mask) == later.letters >> rest
        lengths |= fits << shared
    if words.period > 1:
        for shared in range(1, longest + 1):
            if (earlier.phase + words.length - shared) % words.period != later.phase:
                lengths &= ~(<uint64_t>1 << shared)
    return lengths


cdef inline double overlap_chance(
    const Words *words, const Path *earlier, const Path *later, int shared, double *bridge
) noexcept nogil:
    """The chance that the later word follows, when they share letters that fit.

    If they share no more than a context, the chance of reaching its first state is added to
    ``bridge``.
    """
    cdef double chance = 1
    cdef int position, move, state = earlier.last
    if shared > words.order:
        for position in range(shared - words.order, words.length - words.order):
            chance *= words.transitions[later.moves[position]]
        return chance
    for position in range(shared, words.order):
        move = state * words.size + letter_at(words, later.letters, position)
        chance *= words.transitions[move]
        state = words.successors[move]
    bridge[0] += chance
    return chance * later.chance
