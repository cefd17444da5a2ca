"""Adding the words of stretches to a table of counts.

Stretches come as their bounds in the codes, so that no inner loop has to look for breaks.
"""

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from markovpat.markov._indices cimport power, prefetch, reverse_complement, word_index

cdef enum:
    BLOCK = 2048  # Indices buffered at a time: they stay in the first-level cache.
    AHEAD = 48  # Cache misses kept in flight.


def add_words(const uint8_t[::1] codes, const int64_t[::1] starts, const int64_t[::1] ends,
              int length, int size, int64_t[::1] counts):
    """Count into a table that fits the processor's caches."""
    cdef Py_ssize_t stretch, letters
    with nogil:
        for stretch in range(starts.shape[0]):
            letters = ends[stretch] - starts[stretch]
            if letters < length:
                continue
            if size != 4:
                _add_any(&codes[starts[stretch]], letters, length, size, counts.shape[0] // size,
                         &counts[0])
            elif length == 1:
                _add_bases(&codes[starts[stretch]], letters, &counts[0])
            else:
                _add_base_words(&codes[starts[stretch]], letters, length, &counts[0])


cdef inline void _add_base_words(const uint8_t* codes, Py_ssize_t letters, int length,
                                 int64_t* counts) noexcept nogil:
    cdef uint64_t word = word_index(codes, length - 1, 4), mask = (<uint64_t>1 << 2 * length) - 1
    cdef Py_ssize_t position
    for position in range(length - 1, letters):
        word = word * 4 + codes[position]  # Masked only where used, off the chain of dependence.
        counts[word & mask] += 1


cdef inline void _add_any(const uint8_t* codes, Py_ssize_t letters, int length, uint64_t size,
                          uint64_t leading, int64_t* counts) noexcept nogil:
    cdef uint64_t word = word_index(codes, length - 1, size)
    cdef Py_ssize_t position
    for position in range(length - 1, letters):
        word = word * size + codes[position]
        counts[word] += 1
        word -= leading * codes[position - length + 1]


cdef inline void _add_bases(const uint8_t* codes, Py_ssize_t letters,
                            int64_t* counts) noexcept nogil:
    """Four counters would wait on each other, so compare and sum, which compilers vectorise."""
    cdef uint8_t ones, twos, threes
    cdef Py_ssize_t position, run
    while letters:
        run = min(letters, 240)
        ones = twos = threes = 0
        for position in range(run):
            ones += codes[position] == 1
            twos += codes[position] == 2
            threes += codes[position] == 3
        counts[0] += run - ones - twos - threes
        counts[1] += ones
        counts[2] += twos
        counts[3] += threes
        codes += run
        letters -= run


def add_words_to_part(const uint8_t[::1] codes, const int64_t[::1] starts, const int64_t[::1] ends,
                      int length, int size, uint32_t first, uint8_t[::1] low, int64_t[::1] part):
    """Count the words from index ``first`` on, into a part of a table too large to cache.

    Counts gather in ``low``, an eighth of the size, and pass to the table 256 at a time. Indices
    are buffered, so that their counters can be fetched well before they are needed.
    """
    cdef uint32_t buffer[2 * BLOCK + AHEAD]
    cdef uint32_t span = part.shape[0]
    cdef uint64_t leading = power(size, length - 1)
    cdef Py_ssize_t stretch, position, windows, held = 0
    with nogil:
        for stretch in range(starts.shape[0]):
            position = starts[stretch]
            while position + length <= ends[stretch]:
                windows = min(ends[stretch] - position - length + 1, <Py_ssize_t>BLOCK)
                held += _select_words(&codes[position], windows, length, size, leading, first,
                                      span, buffer + held)
                position += windows
                if held >= BLOCK:
                    _add_buffered(buffer, held, &low[0], &part[0])
                    held = 0
        _add_buffered(buffer, held, &low[0], &part[0])


cdef inline Py_ssize_t _select_words(const uint8_t* codes, Py_ssize_t windows, int length,
                                     uint32_t size, uint32_t leading, uint32_t first,
                                     uint32_t span, uint32_t* selected) noexcept nogil:
    """Store the indices within the span, relative to it, with no branch to mispredict."""
    cdef uint32_t word = <uint32_t>word_index(codes, length - 1, size)
    cdef uint32_t index, mask = 4 * leading - 1
    cdef const uint8_t* last = codes + length - 1
    cdef Py_ssize_t position, count = 0
    if size == 4:
        for position in range(windows):
            word = word * 4 + last[position]
            selected[count] = index = (word & mask) - first
            count += index < span
    else:
        for position in range(windows):
            word = word * size + last[position]
            selected[count] = index = word - first
            count += index < span
            word -= leading * codes[position]
    return count


cdef inline void _add_buffered(uint32_t* buffer, Py_ssize_t held, uint8_t* low,
                               int64_t* counts) noexcept nogil:
    cdef Py_ssize_t position
    cdef uint32_t index
    for position in range(held, held + AHEAD):
        buffer[position] = 0
    for position in range(held):
        prefetch(low + buffer[position + AHEAD])
        index = buffer[position]
        low[index] += 1
        if not low[index]:
            counts[index] += 256


def add_low_counts(const uint8_t[::1] low, int64_t[::1] part):
    """Add what `add_words_to_part` has left. Runs of zeros leave the table's memory untouched."""
    cdef const uint8_t* source = &low[0]
    cdef int64_t* target = &part[0]
    cdef Py_ssize_t index, run, left = low.shape[0]
    cdef uint8_t bits
    with nogil:
        while left:
            run, bits = min(left, 512), 0
            for index in range(run):
                bits |= source[index]
            if bits:
                for index in range(run):
                    target[index] += source[index]
            source += run
            target += run
            left -= run


def add_words_by_phase(const uint8_t[::1] codes, const int64_t[::1] starts,
                       const int64_t[::1] ends, const int64_t[::1] phases, int length, int size,
                       int64_t[:, ::1] counts):
    """Count into a row for each phase, given the phase of each stretch's first letter."""
    cdef Py_ssize_t stretch, position, phase, period = counts.shape[0]
    cdef uint64_t word, leading = counts.shape[1] // size
    with nogil:
        for stretch in range(starts.shape[0]):
            if ends[stretch] - starts[stretch] < length:
                continue
            word, phase = word_index(&codes[starts[stretch]], length - 1, size), phases[stretch]
            for position in range(starts[stretch] + length - 1, ends[stretch]):
                word = word * size + codes[position]
                counts[phase, word] += 1
                word -= leading * codes[position - length + 1]
                phase = phase + 1 if phase + 1 < period else 0


def index_words(const uint8_t[::1] codes, const int64_t[::1] starts, const int64_t[::1] ends,
                int size, int64_t[::1] indices):
    """Store the index of each word ``codes[start:end]``."""
    cdef Py_ssize_t row
    with nogil:
        for row in range(starts.shape[0]):
            indices[row] = word_index(&codes[starts[row]], ends[row] - starts[row], size)


def sum_groups(const int64_t[::1] counts, int64_t[::1] sums):
    """Sum runs of equal length: NumPy is slow at it when they are short."""
    cdef Py_ssize_t group, position, run = counts.shape[0] // sums.shape[0]
    cdef const int64_t* values = &counts[0]
    cdef int64_t total
    with nogil:
        for group in range(sums.shape[0]):
            total = 0
            for position in range(run):
                total += values[position]
            sums[group] = total
            values += run


def reverse_complements(const uint64_t[::1] indices, int length, uint64_t[::1] partners):
    cdef Py_ssize_t row
    with nogil:
        for row in range(indices.shape[0]):
            partners[row] = reverse_complement(indices[row], length)


def merge_strands(const int64_t[::1] forward, int length, int64_t[::1] merged):
    """Give each word its own count plus its reverse complement's, and a palindrome its own.

    Words go in tiles that share their middle letters. A tile's partners form another tile, which
    is copied out first, so that memory is only ever read and written in whole rows.
    """
    cdef int letters = min(length // 2, 3)
    cdef int edge = 2 * letters, shift = 2 * (length - letters)
    cdef uint64_t middle, head, tail, word, mirror, side = 1 << edge
    cdef uint64_t flipped[64]
    cdef int64_t tile[64][64]
    with nogil:
        for head in range(side):
            flipped[head] = reverse_complement(head << shift, length) & (side - 1)
        for middle in range(<uint64_t>1 << (shift - edge)):
            mirror = reverse_complement(middle << edge | (side - 1) << shift | (side - 1), length)
            for head in range(side):
                memcpy(tile[head], &forward[head << shift | mirror], side * sizeof(int64_t))
            if mirror == middle << edge:
                for head in range(side):
                    tile[head][flipped[head]] = 0  # A palindrome counts once.
            for head in range(side):
                word = head << shift | middle << edge
                for tail in range(side):
                    merged[word + tail] = forward[word + tail] + tile[flipped[tail]][flipped[head]]
