"""Small loops over encoded letters."""

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy

cdef enum:
    BREAK = 255


def spell_words(const uint64_t[::1] indices, const uint8_t[::1] letters, int length,
                uint8_t[::1] text):
    """Write the letters of each word, one word after another."""
    with nogil:
        if letters.shape[0] == 4:
            _spell_bases(indices, &letters[0], length, &text[0])
        else:
            _spell_letters(indices, &letters[0], letters.shape[0], length, &text[0])


cdef void _spell_bases(const uint64_t[::1] indices, const uint8_t* letters, int length,
                       uint8_t* text) noexcept nogil:
    cdef uint8_t quads[256][4]
    cdef Py_ssize_t row
    cdef uint64_t index
    cdef int quad, place
    for quad in range(256):
        for place in range(4):
            quads[quad][place] = letters[quad >> (6 - 2 * place) & 3]
    for row in range(indices.shape[0]):
        index = indices[row]
        place = length
        while place >= 4:
            place -= 4
            memcpy(text + place, quads[index & 255], 4)
            index >>= 8
        while place:
            place -= 1
            text[place] = letters[index & 3]
            index >>= 2
        text += length


cdef void _spell_letters(const uint64_t[::1] indices, const uint8_t* letters, uint32_t size,
                         int length, uint8_t* text) noexcept nogil:
    cdef Py_ssize_t row
    cdef uint64_t index
    cdef int place
    for row in range(indices.shape[0]):
        index = indices[row]
        for place in range(length - 1, -1, -1):
            text[place] = letters[index % size]
            index //= size
        text += length


def are_valid(const uint8_t[::1] codes, int size):
    """Whether every code is a letter's or a break."""
    cdef Py_ssize_t position
    cdef uint8_t highest = 0
    with nogil:
        for position in range(codes.shape[0]):
            highest = max(highest, <uint8_t>(codes[position] + 1))
    return highest <= size


def tally_bytes(const uint8_t[::1] text, int64_t[::1] counts):
    """Add each byte to its entry among 256 counts."""
    cdef Py_ssize_t position
    with nogil:
        for position in range(text.shape[0]):
            counts[text[position]] += 1


def find_stretches(const uint8_t[::1] codes, Py_ssize_t position, int64_t[::1] starts,
                   int64_t[::1] ends):
    """Store the bounds of runs of letters from a position on, until the arrays are full.

    Return how many were stored. The codes must end with a break.
    """
    cdef const uint8_t* base = &codes[0]
    cdef Py_ssize_t found = 0, size = codes.shape[0]
    with nogil:
        while found < starts.shape[0]:
            while position < size and base[position] == BREAK:
                position += 1
            if position == size:
                break
            starts[found] = position
            position = <const uint8_t*>memchr(base + position, BREAK, size - position) - base
            ends[found] = position
            found += 1
    return found


def copy_ranges(const uint8_t[::1] source, const int64_t[::1] source_starts,
                const int64_t[::1] lengths, uint8_t[::1] target, const int64_t[::1] target_starts):
    cdef Py_ssize_t row
    with nogil:
        for row in range(lengths.shape[0]):
            memcpy(&target[target_starts[row]], &source[source_starts[row]], lengths[row])


def reverse_complement_ranges(uint8_t[::1] codes, const int64_t[::1] starts,
                              const int64_t[::1] ends):
    cdef Py_ssize_t row, left, right
    with nogil:
        for row in range(starts.shape[0]):
            left, right = starts[row], ends[row] - 1
            while left <= right:
                codes[left], codes[right] = _complement(codes[right]), _complement(codes[left])
                left += 1
                right -= 1


cdef inline uint8_t _complement(uint8_t code) noexcept nogil:
    return code if code == BREAK else 3 - code
