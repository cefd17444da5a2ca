"""Finding the windows that lose no more than a matrix's slack.

A sieve goes first. The sequence is recoded as symbols of four bits: a pair of nucleotides, or one
letter of a larger alphabet, where a few letters share a symbol. Each step of a matrix has a table
of the least that each symbol can lose, rounded down to a byte on a scale where 255 is past the
slack. A window whose bytes add up to 255 cannot be a hit, and the few others are scored exactly.
The sequence is taken in tiles that stay in the cache while every matrix passes over them.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memset


cdef extern from "sieve.h" nogil:
    bint sieve_has_vectors()
    int sieve_in_vectors(
        const uint8_t *symbols, const uint8_t *breaks, int windows,
        const uint8_t *tables, int steps, int stride, int32_t *survivors,
    )


cdef enum:
    TILE = 4096
    OVERHANG = 512  # More than the widest motif.
    SYMBOLS = 16
    SATURATED = 255
    BREAK = 255
    LANES = 7
    LANE_BITS = 9
    LANE_LIMIT = 64

HAS_VECTORS = sieve_has_vectors()


def fill_tables(
    const int32_t[:, ::1] losses,
    const int64_t[::1] edges,
    const int64_t[::1] slacks,
    int stride,
    uint8_t[:, ::1] tables,
):
    """Set the sieve's tables: one for each `stride` rows of each matrix, in order."""
    cdef Py_ssize_t matrix, row, step = 0, first, second, symbol, size = losses.shape[1]
    cdef int64_t loss
    with nogil:
        tables[:, :] = SATURATED
        for matrix in range(slacks.shape[0]):
            row = edges[matrix]
            while row < edges[matrix + 1]:
                for first in range(size):
                    for second in range(4 if stride == 2 else 1):
                        loss = losses[row, first]
                        if stride == 2 and second < size and row + 1 < edges[matrix + 1]:
                            loss += losses[row + 1, second]
                        loss = loss * SATURATED // (slacks[matrix] + 1)
                        symbol = 4 * first + second if stride == 2 else first % SYMBOLS
                        tables[step, symbol] = <uint8_t>min(loss, tables[step, symbol])
                row, step = row + stride, step + 1


cdef void recode(
    const uint8_t *codes, int count, int stride, uint8_t *symbols, uint8_t *breaks
) noexcept nogil:
    """Turn codes into symbols, and set the sums of windows that start on a break to 255."""
    cdef int index
    if stride == 2:
        for index in range(count - 1):
            symbols[index] = (codes[index] & 3) << 2 | (codes[index + 1] & 3)
        symbols[count - 1] = (codes[count - 1] & 3) << 2
    else:
        for index in range(count):
            symbols[index] = codes[index] & (SYMBOLS - 1)
    for index in range(count):
        breaks[index] = SATURATED if codes[index] == BREAK else 0


cdef int sieve_plainly(
    const uint8_t *symbols, const uint8_t *breaks, int windows,
    const uint8_t *tables, int steps, int stride, int32_t *survivors,
) noexcept nogil:
    """List the windows whose look-ups may add up to less than 255, and return their number.

    One 64-bit word holds the running sums of seven windows at different steps, so that a shift and
    an addition advance them all. Each has nine bits, for which the look-ups give up their last two.
    """
    cdef uint16_t[TILE + OVERHANG] sums
    cdef uint64_t[SYMBOLS] packed
    cdef uint64_t older, newer, entry
    cdef int group, step, symbol, index, found = 0, delay = (LANES - 1) * stride
    cdef const uint8_t *ahead
    for index in range(windows):
        sums[delay + index] = breaks[index]
    for group in range((steps + LANES - 1) // LANES):
        memset(packed, 0, sizeof(packed))
        for step in range(group * LANES, min(steps, (group + 1) * LANES)):
            for symbol in range(SYMBOLS):
                entry = tables[SYMBOLS * step + symbol]
                entry = LANE_LIMIT if entry == SATURATED else entry >> 2
                packed[symbol] |= entry << (1 + LANE_BITS * (step % LANES))
        ahead, older, newer = symbols + group * LANES * stride, 0, 0
        memset(sums, 0, delay * sizeof(uint16_t))
        for index in range(windows + delay):
            entry = ((older if stride == 2 else newer) << LANE_BITS) + packed[ahead[index]]
            older, newer = newer, entry
            sums[index] += <uint16_t>(entry >> (64 - LANE_BITS))
    for index in range(windows):
        if sums[delay + index] < LANE_LIMIT:
            survivors[found] = index
            found += 1
    return found


cdef inline bint is_hit(
    const uint8_t *codes, const int32_t *losses, int width, int size, int64_t slack
) noexcept nogil:
    cdef int column
    for column in range(width):
        if codes[column] >= size:
            return False
        slack -= losses[column * size + codes[column]]
    return slack >= 0


def find_hits(
    const uint8_t[::1] codes,
    Py_ssize_t windows,
    const int32_t[:, ::1] losses,
    const int64_t[::1] edges,
    const int64_t[::1] slacks,
    int stride,
    const uint8_t[:, ::1] tables,
    bint vectorised,
    int64_t[::1] hits,
):
    """Count the hits that start in the first `windows` codes, and store as many as fit.

    A hit is stored as its position times 2**32, plus its matrix.
    """
    cdef uint8_t[TILE + OVERHANG] symbols, breaks
    cdef int32_t[TILE] survivors
    cdef Py_ssize_t tile, start, matrix, step, position, total = 0
    cdef int count, width, steps, found, index, size = <int>losses.shape[1]
    with nogil:
        memset(symbols, 0, sizeof(symbols))
        for tile in range((windows + TILE - 1) // TILE):
            start, step = tile * TILE, 0
            count = <int>min(TILE + OVERHANG, codes.shape[0] - start)
            recode(&codes[start], count, stride, symbols, breaks)
            count = <int>min(TILE, windows - start)
            memset(breaks + count, SATURATED, TILE - count)
            for matrix in range(slacks.shape[0]):
                width = <int>(edges[matrix + 1] - edges[matrix])
                steps = (width + stride - 1) // stride
                if vectorised:
                    found = sieve_in_vectors(
                        symbols, breaks, count, &tables[step, 0], steps, stride, survivors
                    )
                else:
                    found = sieve_plainly(
                        symbols, breaks, count, &tables[step, 0], steps, stride, survivors
                    )
                step += steps
                for index in range(found):
                    position = start + survivors[index]
                    if position + width <= codes.shape[0] and is_hit(
                        &codes[position], &losses[edges[matrix], 0], width, size, slacks[matrix]
                    ):
                        if total < hits.shape[0]:
                            hits[total] = <int64_t>position << 32 | matrix
                        total += 1
    return total
