"""Drawing letters from a chain by Walker's alias method, at one table look-up a letter.

A draw picks one of a state's cells evenly, then the cell's own letter or its alias. Cells are
numbered like transitions, state * size + letter, and a state is held as its first cell.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from markovpat._random cimport Random, load_random, random_bits, store_random


cdef enum:  # The fields of a cell.
    THRESHOLD, ALIAS, OWN_SUCCESSOR, ALIAS_SUCCESSOR, FIELDS


cdef void _fill_row(
    const double* chances, const int32_t* successors, int size, uint32_t first, uint32_t* cells
) noexcept nogil:
    cdef double shares[256]
    cdef int letter, poorest, richest
    cdef uint32_t* cell
    for letter in range(size):
        shares[letter] = chances[letter] * size
    for _ in range(size):
        poorest = richest = -1
        for letter in range(size):
            if shares[letter] >= 0:
                if poorest < 0 or shares[letter] < shares[poorest]:
                    poorest = letter
                if richest < 0 or shares[letter] > shares[richest]:
                    richest = letter
        cell = cells + poorest * FIELDS
        cell[THRESHOLD] = <uint32_t>min(shares[poorest] * 4294967296.0, 4294967295.0)
        cell[ALIAS] = first + richest
        cell[OWN_SUCCESSOR] = successors[poorest] * size
        cell[ALIAS_SUCCESSOR] = successors[richest] * size
        shares[richest] = max(shares[richest] + shares[poorest] - 1, 0.0)
        shares[poorest] = -1  # Marks the cell as filled.


def fill_cells(
    const double[:, ::1] transitions, const int32_t[:, ::1] successors, uint32_t[:, ::1] cells
):
    cdef int size = transitions.shape[1]
    cdef uint32_t state
    with nogil:
        for state in range(transitions.shape[0]):
            _fill_row(
                &transitions[state, 0], &successors[state, 0], size, state * size,
                &cells[state * size, 0],
            )


cdef inline uint32_t _draw(
    const uint32_t* cells, uint32_t size, Random* random, uint32_t* first
) noexcept nogil:
    """Return a transition out of the state whose first cell is given, and move that state on."""
    cdef uint64_t bits = random_bits(random)
    cdef uint32_t own = first[0] + <uint32_t>((bits >> 32) * size >> 32)
    cdef const uint32_t* cell = cells + <size_t>own * FIELDS
    # A mask in place of a branch, which would be mispredicted all the time.
    cdef uint32_t keep = 0 - <uint32_t>(<uint32_t>bits < cell[THRESHOLD])
    first[0] = cell[ALIAS_SUCCESSOR] ^ (cell[ALIAS_SUCCESSOR] ^ cell[OWN_SUCCESSOR]) & keep
    return cell[ALIAS] ^ (cell[ALIAS] ^ own) & keep


def draw_letters(
    const uint32_t[:, ::1] cells, uint32_t size, int32_t[::1] states, uint64_t[::1] seed,
    uint8_t[:, :] codes,
):
    """Fill each row of codes with a walk from its state, which is left at the walk's end."""
    cdef Random random = load_random(&seed[0])
    cdef const uint32_t* table = &cells[0, 0]
    cdef uint32_t first, before
    cdef Py_ssize_t record, position
    with nogil:
        for record in range(codes.shape[0]):
            first = states[record] * size
            for position in range(codes.shape[1]):
                before = first
                codes[record, position] = <uint8_t>(_draw(table, size, &random, &first) - before)
            states[record] = first // size
    store_random(&random, &seed[0])


def count_walk(
    const uint32_t[:, ::1] cells, uint32_t size, uint32_t state, uint64_t[::1] seed,
    int64_t steps, int64_t goal, double[::1] counts,
):
    """Add the transitions of a walk to counts, and return its last state and the steps taken.

    The walk ends early if it reaches the state ``goal``.
    """
    cdef Random random = load_random(&seed[0])
    cdef const uint32_t* table = &cells[0, 0]
    cdef uint32_t first = state * size
    cdef int64_t taken = 0, stop = goal * <int64_t>size
    with nogil:
        while taken < steps and <int64_t>first != stop:
            counts[_draw(table, size, &random, &first)] += 1
            taken += 1
    store_random(&random, &seed[0])
    return first // size, taken


def count_walks(
    const uint32_t[:, ::1] cells, uint32_t size, int32_t[::1] states, uint64_t[::1] seed,
    int64_t steps, double[::1] counts,
):
    """Add the transitions of walks that take turns, so that their waits for memory overlap."""
    cdef Random random = load_random(&seed[0])
    cdef const uint32_t* table = &cells[0, 0]
    cdef uint32_t* firsts = <uint32_t*>&states[0]
    cdef Py_ssize_t walk, walks = states.shape[0]
    with nogil:
        for walk in range(walks):
            firsts[walk] *= size
        for _ in range(steps):
            for walk in range(walks):
                counts[_draw(table, size, &random, firsts + walk)] += 1
        for walk in range(walks):
            firsts[walk] //= size
    store_random(&random, &seed[0])
