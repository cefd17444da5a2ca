"""The chance of a hit, its gradient, and the chance of a second hit that overlaps it.

All three use the table `chances[position, state, slack]`: the chance that the positions from this
one on lose at most that slack, when the background is in that state before them.
"""

from libc.stdint cimport int32_t, uint8_t, uint64_t

from markovpat._random cimport Random, load_random, random_uniform


def fill_chances(
    const int32_t[:, ::1] losses,
    const double[:, ::1] transitions,
    const int32_t[:, ::1] successors,
    double[:, :, ::1] chances,
):
    """Fill in a table of zeros, from the last position back."""
    cdef Py_ssize_t position, state, letter, slack, loss
    cdef double probability
    cdef const double *later
    cdef double *here
    with nogil:
        chances[losses.shape[0], :, :] = 1
        for position in reversed(range(losses.shape[0])):
            for state in range(transitions.shape[0]):
                here = &chances[position, state, 0]
                for letter in range(losses.shape[1]):
                    loss, probability = losses[position, letter], transitions[state, letter]
                    later = &chances[position + 1, successors[state, letter], 0]
                    for slack in range(loss, chances.shape[2]):
                        here[slack] += probability * later[slack - loss]


def add_transitions(
    const int32_t[::1] losses,
    const double[:, ::1] transitions,
    const int32_t[:, ::1] successors,
    const double[:, ::1] chances,
    const double[:, ::1] before,
    double[:, ::1] after,
    double[:, ::1] gradient,
):
    """Carry mass by state and slack over one position, and add up the transitions of the hits.

    `chances` are those of the next position.
    """
    cdef Py_ssize_t state, letter, slack, loss, successor
    cdef double mass, total
    with nogil:
        for state in range(transitions.shape[0]):
            for letter in range(losses.shape[0]):
                loss, successor, total = losses[letter], successors[state, letter], 0
                for slack in range(loss, before.shape[1]):
                    mass = transitions[state, letter] * before[state, slack]
                    after[successor, slack - loss] += mass
                    total += mass * chances[successor, slack - loss]
                gradient[state, letter] += total


def draw_hits(
    const int32_t[:, ::1] losses,
    const double[:, ::1] transitions,
    const int32_t[:, ::1] successors,
    const double[:, :, ::1] chances,
    const uint64_t[::1] seed,
    int32_t[::1] states,
    uint8_t[:, ::1] words,
):
    """Draw words given that they are hits. `states` go from those before them to those after."""
    cdef Py_ssize_t hit, position, letter, chosen, state, slack, loss
    cdef double remainder, share
    cdef Random random = load_random(&seed[0])
    with nogil:
        for hit in range(words.shape[0]):
            state, slack = states[hit], chances.shape[2] - 1
            for position in range(losses.shape[0]):
                remainder, chosen = random_uniform(&random) * chances[position, state, slack], 0
                for letter in range(losses.shape[1]):
                    loss = losses[position, letter]
                    if loss <= slack and remainder >= 0:
                        share = chances[position + 1, successors[state, letter], slack - loss]
                        remainder -= transitions[state, letter] * share
                        chosen = letter
                words[hit, position] = <uint8_t>chosen
                state, slack = successors[state, chosen], slack - losses[position, chosen]
            states[hit] = <int32_t>state


def add_overlaps(
    const uint8_t[:, ::1] words,
    const int32_t[::1] states,
    const int32_t[:, ::1] losses,
    const double[:, :, ::1] chances,
    double[::1] overlaps,
):
    """Add to overlaps[shift] the chance, after each word, of a hit that starts that far into it."""
    cdef Py_ssize_t hit, shift, position, slack, width = losses.shape[0]
    with nogil:
        for hit in range(words.shape[0]):
            for shift in range(width):
                slack = chances.shape[2] - 1
                for position in range(width - shift):
                    slack -= losses[position, words[hit, shift + position]]
                if slack >= 0:
                    overlaps[shift] += chances[width - shift, states[hit], slack]
