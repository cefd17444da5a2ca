"""Scoring given sites, and the exact distribution of a motif's score.

Scores are handled as losses: how many grid steps a letter scores below the best one at its
position. Losses only grow along a site, so the upper tail of the score needs just the first few
cells of the distribution.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memset


def loss_tail(
    const int32_t[:, ::1] losses,
    const double[:, ::1] transitions,
    const int32_t[:, ::1] successors,
    const double[::1] start,
    double[:, :, ::1] work,
    double[::1] tail,
):
    """Set tail[d] to the mass of the words that lose at most d. `work` is (2, states, cells)."""
    cdef Py_ssize_t states = transitions.shape[0], cells = tail.shape[0]
    cdef Py_ssize_t position, state, letter, cell, loss, worst, reach = 1, now = 0
    cdef double probability, total = 0
    cdef const double *source
    cdef double *target
    with nogil:
        for state in range(states):
            work[0, state, 0] = start[state]
        for position in range(losses.shape[0]):
            worst = 0
            for letter in range(losses.shape[1]):
                worst = max(worst, losses[position, letter])
            for state in range(states):
                memset(&work[1 - now, state, 0], 0, min(cells, reach + worst) * sizeof(double))
            for state in range(states):
                source = &work[now, state, 0]
                for letter in range(losses.shape[1]):
                    loss, probability = losses[position, letter], transitions[state, letter]
                    target = &work[1 - now, successors[state, letter], 0]
                    for cell in range(min(reach, cells - loss)):
                        target[cell + loss] += probability * source[cell]
            reach, now = min(cells, reach + worst), 1 - now
        for cell in range(cells):
            if cell < reach:
                for state in range(states):
                    total += work[now, state, cell]
            tail[cell] = total


def read_sites(
    const uint8_t[::1] codes,
    const int64_t[::1] positions,
    const int64_t[::1] motifs,
    const uint8_t[::1] reverse,
    const int32_t[:, ::1] losses,
    const int64_t[::1] edges,
    const uint8_t[::1] letters,
    int64_t[::1] site_losses,
    uint8_t[:, ::1] matches,
):
    """Fill in each site's loss and text. A site with a break or outside the codes loses -1."""
    cdef Py_ssize_t site, column, first, width, position, size = losses.shape[1]
    cdef Py_ssize_t step, flip, code
    cdef int64_t loss
    with nogil:
        for site in range(positions.shape[0]):
            first, position = edges[motifs[site]], positions[site]
            width = edges[motifs[site] + 1] - first
            site_losses[site] = -1
            if position < 0 or position > codes.shape[0] - width:
                continue
            # Arithmetic, because a branch on the strand would be mispredicted half the time.
            step, flip = 1 - 2 * reverse[site], 3 * reverse[site]
            position += (width - 1) * reverse[site]
            loss = 0
            for column in range(width):
                code = codes[position + step * column] ^ flip
                if code >= size:
                    break
                loss += losses[first + column, code]
                matches[site, column] = letters[code]
            else:
                site_losses[site] = loss
