"""Listing the windows of stretches, and keeping only occurrences that are apart from each other.

A window holds a word, or a pair of words whose second starts ``shift`` letters after the first.
A pair's index is that of the two words written together.
"""

from libc.stdint cimport UINT64_MAX, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from markovpat.markov._indices cimport power, prefetch, reverse_complement, word_index

cdef enum:
    AHEAD = 24  # Windows between asking for a counter and using it.
    RECENT_BITS = 12

DROPPED = UINT64_MAX  # No word has this index, and it sorts last.


def list_windows(const uint8_t[::1] codes, const int64_t[::1] starts, const int64_t[::1] ends,
                 int length, Py_ssize_t shift, int size, bint canonical, uint64_t[::1] indices):
    """Store each window's index in order; if canonical, its reverse complement's when lower."""
    cdef Py_ssize_t stretch, windows, row = 0
    cdef uint64_t leading = power(size, length - 1)
    cdef int letters = 2 * length if shift else length
    with nogil:
        for stretch in range(starts.shape[0]):
            windows = ends[stretch] - starts[stretch] - shift - length + 1
            if windows <= 0:
                continue
            if shift:
                _list_pairs(&codes[starts[stretch]], windows, length, shift, size, leading,
                            &indices[row])
            else:
                _list_words(&codes[starts[stretch]], windows, length, size, leading, &indices[row])
            row += windows
        if canonical:
            for row in range(indices.shape[0]):
                indices[row] = min(indices[row], reverse_complement(indices[row], letters))


cdef inline void _list_words(const uint8_t* codes, Py_ssize_t windows, int length, uint64_t size,
                             uint64_t leading, uint64_t* indices) noexcept nogil:
    cdef uint64_t word = word_index(codes, length - 1, size)
    cdef Py_ssize_t position
    if size == 4:
        for position in range(windows):
            word = word * 4 + codes[position + length - 1]
            indices[position] = word & (4 * leading - 1)
    else:
        for position in range(windows):
            indices[position] = word = word * size + codes[position + length - 1]
            word -= leading * codes[position]


cdef inline void _list_pairs(const uint8_t* codes, Py_ssize_t windows, int length,
                             Py_ssize_t shift, uint64_t size, uint64_t leading,
                             uint64_t* indices) noexcept nogil:
    cdef uint64_t first = word_index(codes, length - 1, size), mask = 4 * leading - 1
    cdef uint64_t second = word_index(codes + shift, length - 1, size)
    cdef const uint8_t* last = codes + length - 1
    cdef Py_ssize_t position
    if size == 4:
        for position in range(windows):
            first, second = first * 4 + last[position], second * 4 + last[position + shift]
            indices[position] = (first & mask) << 2 * length | second & mask
    else:
        for position in range(windows):
            first, second = first * size + last[position], second * size + last[position + shift]
            indices[position] = first * leading * size + second
            first -= leading * codes[position]
            second -= leading * codes[position + shift]


def add_indices(const uint64_t[::1] indices, int64_t[::1] counts):
    cdef Py_ssize_t row
    with nogil:
        for row in range(indices.shape[0]):
            counts[indices[row]] += 1


def add_separate(const uint64_t[::1] indices, const int64_t[::1] windows, const int64_t[::1] times,
                 int64_t tick, int64_t pause, int64_t[::1] free_from, int64_t[::1] counts):
    """Count an index only if ``pause`` has passed since it was last counted.

    Each stretch has its number of windows and the time of its first, and each window adds ``tick``.
    Time is the position for non-overlapping counts, and the record for presence.
    """
    cdef Py_ssize_t stretch, row, first = 0
    cdef int64_t time, free, is_free
    cdef uint64_t index
    cdef bint is_large = counts.shape[0] > 1 << 16
    with nogil:
        for stretch in range(windows.shape[0]):
            time = times[stretch]
            for row in range(first, first + windows[stretch]):
                if is_large and row + AHEAD < indices.shape[0]:
                    prefetch(&free_from[indices[row + AHEAD]])
                    prefetch(&counts[indices[row + AHEAD]])
                index = indices[row]
                free = free_from[index]
                is_free = free <= time  # Used in sums: a branch would often be mispredicted.
                free_from[index] = free + is_free * (time + pause - free)
                counts[index] += is_free
                time += tick
            first += windows[stretch]


cdef inline uint64_t _slot(uint64_t index, int bits) noexcept nogil:
    return index * 0x9E3779B97F4A7C15ULL >> (64 - bits)


def drop_overlaps(uint64_t[::1] indices, const int64_t[::1] bounds, int length):
    """Drop each word that overlaps a kept copy of itself, within each range of ``bounds``.

    A small table remembers when each hash was last kept, so that few words need to look back.
    """
    cdef int64_t recent[1 << RECENT_BITS]
    cdef Py_ssize_t stretch, row, earlier
    cdef uint64_t slot
    with nogil:
        for row in range(1 << RECENT_BITS):
            recent[row] = -length
        for stretch in range(bounds.shape[0] - 1):
            for row in range(bounds[stretch], bounds[stretch + 1]):
                if indices[row] == UINT64_MAX:
                    continue
                slot = _slot(indices[row], RECENT_BITS)
                earlier = recent[slot]
                while row - earlier < length and earlier >= bounds[stretch]:
                    if indices[earlier] == indices[row]:
                        indices[row] = UINT64_MAX
                        break
                    earlier -= 1
                else:
                    recent[slot] = row


def drop_repeats(uint64_t[::1] indices, const int64_t[::1] starts, const int64_t[::1] ends,
                 uint64_t[::1] seen):
    """Keep only the first of equal indices in each range, using a hash set four times as long."""
    cdef Py_ssize_t record, row
    cdef uint64_t slot, mask
    cdef int bits
    with nogil:
        for record in range(starts.shape[0]):
            bits = 1
            while 1 << bits < 2 * (ends[record] - starts[record]):
                bits += 1
            mask = (<uint64_t>1 << bits) - 1
            memset(&seen[0], 255, (mask + 1) * sizeof(uint64_t))
            for row in range(starts[record], ends[record]):
                slot = _slot(indices[row], bits)
                while seen[slot] != UINT64_MAX and seen[slot] != indices[row]:
                    slot = (slot + 1) & mask
                if seen[slot] == UINT64_MAX:
                    seen[slot] = indices[row]
                else:
                    indices[row] = UINT64_MAX


def drop_sorted_repeats(uint64_t[::1] indices):
    """Keep only the first of each run of equal indices."""
    cdef Py_ssize_t row
    with nogil:
        for row in range(indices.shape[0] - 1, 0, -1):
            if indices[row] == indices[row - 1]:
                indices[row] = UINT64_MAX


ctypedef fused Count:
    uint32_t
    int64_t


def count_runs(const uint64_t[::1] indices, int64_t min_count, uint64_t[::1] words,
               Count[::1] counts):
    """Store each sorted index that occurs often enough, with its count. Return how many do.

    ``words`` may be the same memory as ``indices``, or start before it.
    """
    cdef Py_ssize_t row, first = 0, kept = 0, size = indices.shape[0]
    with nogil:
        for row in range(1, size + 1):
            if row == size or indices[row] != indices[row - 1]:
                if row - first >= min_count:
                    words[kept], counts[kept] = indices[row - 1], <Count>(row - first)
                    kept += 1
                first = row
    return kept
