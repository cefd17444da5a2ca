"""Scoring given sites, and the exact distribution of a motif's score.

Scores are handled as losses: how many grid steps a letter scores below the best one at its
position. Losses only grow along a site, so the upper tail of the score needs just the first few
cells of the distribution.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memset


def add_loss_masses(
    const int32_t[:, ::1] losses,
    const double[:, ::1] transitions,
    const int32_t[:, ::1] successors,
    const double[::1] start,
    double[:, :, ::1] work,
    int32_t[:, :, ::1] spans,
    double[::1] masses,
):
    """Add to masses[d] the mass of the words that lose exactly d.

    `work[now, state, loss]` is the mass after the last position and after the next, in turn. Only
    the losses from `spans[now, state, 0]` to `spans[now, state, 1]` are set, which at a high
    order is few: a state is the last letters of the word, and those fix much of its loss.
    """
    cdef Py_ssize_t states = transitions.shape[0], cells = masses.shape[0]
    cdef Py_ssize_t position, state, letter, cell, loss, successor, low, high, now = 0
    cdef Py_ssize_t turn, kinds = min(losses.shape[1], states)
    cdef double probability
    cdef const double *source
    cdef double *target
    with nogil:
        for state in range(states):
            work[0, state, 0], spans[0, state, 0], spans[0, state, 1] = start[state], 0, 1
        for position in range(losses.shape[0]):
            spans[1 - now, :, :] = 0
            for turn in range(states):
                # States that differ only in their oldest letter have the same successors, so
                # taking them together keeps those rows in the cache.
                state = turn % kinds * (states // kinds) + turn // kinds
                source = &work[now, state, 0]
                for letter in range(losses.shape[1]):
                    loss, successor = losses[position, letter], successors[state, letter]
                    low, high = spans[now, state, 0] + loss, min(spans[now, state, 1] + loss, cells)
                    if low < high:
                        target = &work[1 - now, successor, 0]
                        widen(target, &spans[1 - now, successor, 0], low, high)
                        probability = transitions[state, letter]
                        for cell in range(low, high):
                            target[cell] += probability * source[cell - loss]
            now = 1 - now
        for state in range(states):
            for cell in range(spans[now, state, 0], spans[now, state, 1]):
                masses[cell] += work[now, state, cell]


cdef inline void widen(double *row, int32_t *span, Py_ssize_t low, Py_ssize_t high) noexcept nogil:
    """Make a row's span cover low to high, with zeros in the cells that it gains."""
    if span[0] == span[1]:
        span[0] = span[1] = <int32_t>low
    if low < span[0]:
        memset(row + low, 0, (span[0] - low) * sizeof(double))
        span[0] = <int32_t>low
    if high > span[1]:
        memset(row + span[1], 0, (high - span[1]) * sizeof(double))
        span[1] = <int32_t>high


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
