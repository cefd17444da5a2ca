"""The background's cost of each letter: minus the log of its probability after those before it.

Real sequences differ in composition far more than one Markov model allows, and a motif could live
on that alone. So the model is tilted, block by block, towards the block's own letters and then its
own pairs of letters. Each tilt is shrunk by its own chi-square: it vanishes where the block
departs from the model no more than chance would have it, and is whole where it departs grossly.
"""

from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memset


cdef extern from "logarithms.h" nogil:
    void take_logarithms(float* values, int64_t count)

cdef extern from "windows.h" nogil:
    const float COST_UNIT


cdef enum:
    BREAK = 255
    BLOCK = 300
    MAX_PAIRED = 4  # A block says too little about the pairs of a larger alphabet.

cdef double CHANCE_FACTOR = 2  # A chi-square within this many times its mean gives no tilt.


cdef struct Block:
    const uint8_t* codes
    int length, size, rows
    const double* laws[BLOCK]  # The model's law of each letter.
    int row[BLOCK]  # Which tilt applies: that of the letter before, or the last if there is none.
    double observed[256]
    double expected[256]
    double tilts[256]


def sum_costs(
    const uint8_t[::1] codes, const int64_t[::1] starts, const double[:, ::1] laws, int order,
    bint tilted, uint32_t[::1] cost_sums,
):
    """Continue the running sum of costs over some records, in COST_UNIT and modulo 2**32.

    ``laws`` has a row for each context of length 0, then of length 1, and so on up to ``order``.
    """
    cdef Block block
    cdef int64_t record, position, left, context = 0, contexts = 1, first_row = 0
    cdef int index, depth = 0, size = laws.shape[1]
    block.size, block.rows = size, size + 1 if size <= MAX_PAIRED else 1
    with nogil:
        for record in range(starts.shape[0] - 1):
            position = starts[record]
            while position < starts[record + 1]:
                left = starts[record + 1] - position
                block.codes, block.length = &codes[position], left // ((left - 1) // BLOCK + 1)
                for index in range(block.length):
                    block.laws[index] = &laws[first_row + context, 0]
                    block.row[index] = block.rows - 1
                    if block.rows > 1 and position + index > 0 and block.codes[index - 1] != BREAK:
                        block.row[index] = block.codes[index - 1]
                    if block.codes[index] == BREAK:
                        context, contexts, first_row, depth = 0, 1, 0, 0
                        continue
                    if depth < order:
                        first_row += contexts
                        contexts, depth = contexts * size, depth + 1
                    context = (<uint32_t>context * size + block.codes[index]) % <uint32_t>contexts
                _fit_tilts(&block, tilted)
                _add_costs(&block, &cost_sums[position])
                position += block.length


cdef void _fit_tilts(Block* block, bint tilted) noexcept nogil:
    cdef int cell, size = block.size, cells = block.rows * block.size
    for cell in range(cells):
        block.tilts[cell] = 1
    if not tilted:
        return
    _tally(block, False)
    _tilt(block, size, size - 1)
    for cell in range(size, cells):
        block.tilts[cell] = block.tilts[cell - size]
    if block.rows > 1:
        _tally(block, True)
        _tilt(block, size * size, (size - 1) * (size - 1))


cdef void _tally(Block* block, bint by_row) noexcept nogil:
    """Count the block's letters, and what the model expects with the tilts so far."""
    cdef int index, letter, first, size = block.size
    cdef double scale
    memset(block.observed, 0, block.rows * size * sizeof(double))
    memset(block.expected, 0, block.rows * size * sizeof(double))
    for index in range(block.length):
        if block.codes[index] != BREAK:
            first = block.row[index] * size if by_row else 0
            block.observed[first + block.codes[index]] += 1
            scale = 1 / _total(block, index)
            for letter in range(size):
                block.expected[first + letter] += (
                    scale * block.laws[index][letter] * block.tilts[first + letter]
                )


cdef void _tilt(Block* block, int cells, int freedom) noexcept nogil:
    cdef double gap, trust, chi_square = 1e-9
    cdef int cell
    for cell in range(cells):
        if block.expected[cell] > 0:
            gap = block.observed[cell] - block.expected[cell]
            chi_square += gap * gap / block.expected[cell]
    trust = max(1 - (CHANCE_FACTOR * freedom / chi_square) ** 2, 0)
    for cell in range(cells):
        if block.expected[cell] > 0:
            block.tilts[cell] *= 1 + trust * (block.observed[cell] / block.expected[cell] - 1)


cdef inline double _total(const Block* block, int index) noexcept nogil:
    cdef const double* tilts = block.tilts + block.row[index] * block.size
    cdef double total = 0
    cdef int letter
    for letter in range(block.size):
        total += block.laws[index][letter] * tilts[letter]
    return total


cdef void _add_costs(const Block* block, uint32_t* cost_sums) noexcept nogil:
    cdef float chances[BLOCK]
    cdef int index, letter
    cdef double weight
    for index in range(block.length):
        letter, chances[index] = block.codes[index], 1
        if letter != BREAK:
            weight = block.laws[index][letter] * block.tilts[block.row[index] * block.size + letter]
            chances[index] = <float>max(weight / _total(block, index), 1e-30)
    take_logarithms(chances, block.length)
    for index in range(block.length):
        cost_sums[index + 1] = cost_sums[index] + <uint32_t>(0.5 - chances[index] / COST_UNIT)
