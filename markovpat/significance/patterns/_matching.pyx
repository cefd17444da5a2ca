"""Bit-parallel matching, with one bit for each position of the sequence.

A *plane* marks the positions whose letter is in one class. Matching keeps the positions where the
pattern's first i letters can end, and gets those for i + 1 by a shift and an AND with a plane, so
a gap costs one pass for each of its letters, whatever the number of words that it stands for.

A *program* has a row for each position of each branch: the plane of its class, and 0, or its rank
among that class's letters that may be left out. A row of *branches* gives the branch's rows of the
program, the plane of positions that it may follow, and the plane of those where it may end.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset


cdef extern from "cpu.h":
    int markovpat_lowest_bit(uint64_t mask) nogil

cdef enum:
    PLANE, OPTIONAL

cdef enum:
    FIRST_ROW, STOP_ROW, FOLLOWS, ENDS

cdef enum:
    KNOWN = 0  # The first plane holds every letter, and so everything but the breaks.
    IMPOSSIBLE = 1 << 16


cdef inline uint64_t _eight_codes(const uint8_t* codes) noexcept nogil:
    cdef uint64_t packed = 0
    cdef int index
    for index in range(8):
        packed |= <uint64_t>codes[index] << 8 * index
    return packed


def slice_bits(const uint8_t[::1] codes, const uint8_t[::1] bits, uint64_t[:, ::1] planes):
    """Fill each plane with one of the codes' bits. There are 64 codes for each word."""
    cdef Py_ssize_t word, row, group
    cdef uint64_t gathered, low_bits
    with nogil:
        for row in range(bits.shape[0]):
            for word in range(planes.shape[1]):
                gathered = 0
                for group in range(8):
                    low_bits = _eight_codes(&codes[64 * word + 8 * group]) >> bits[row]
                    low_bits &= 0x0101010101010101ULL
                    # The product moves the low bit of each byte into the top byte.
                    gathered |= low_bits * 0x0102040810204080ULL >> 56 << 8 * group
                planes[row, word] = gathered


cdef inline uint64_t _shifted(const uint64_t* words, Py_ssize_t word) noexcept nogil:
    return words[word] << 1 | words[word - 1] >> 63


cdef void _advance(
    const uint64_t* before, uint64_t* after, const uint64_t* plane, const uint64_t* known,
    bint optional, Py_ssize_t rows, Py_ssize_t words,
) noexcept nogil:
    """Take one more position. Row r holds the partial matches with at most r mismatches."""
    cdef Py_ssize_t row, word
    for row in range(rows):
        for word in range(1, words):
            after[word] = _shifted(before, word) & plane[word]
        if row:
            for word in range(1, words):
                after[word] |= _shifted(before - words, word) & known[word]
        if optional:
            for word in range(1, words):
                after[word] |= before[word]
        before += words
        after += words


cdef inline int64_t _count_bits(uint64_t word) noexcept nogil:
    word -= word >> 1 & 0x5555555555555555ULL
    word = (word & 0x3333333333333333ULL) + (word >> 2 & 0x3333333333333333ULL)
    word = word + (word >> 4) & 0x0F0F0F0F0F0F0F0FULL
    word += word >> 8
    word += word >> 16
    return word + (word >> 32) & 0x7F


def mark_ends(
    const uint64_t[:, ::1] planes, const int32_t[:, ::1] program, const int32_t[:, ::1] branches,
    uint64_t[:, :, ::1] work, uint64_t[::1] marks,
):
    """Mark where matches end, and return their number. No match may use the first word.

    ``work`` has shape (2, mismatches + 1, words), and zeros in the first word of each row.
    """
    cdef Py_ssize_t rows = work.shape[1], words = work.shape[2], branch, step, row, word
    cdef uint64_t* before = &work[0, 0, 0]
    cdef uint64_t* after = &work[1, 0, 0]
    cdef uint64_t* found = &marks[0]
    cdef const uint64_t* allowed
    cdef int64_t count = 0
    with nogil:
        memset(found, 0, 8 * words)
        for branch in range(branches.shape[0]):
            allowed = &planes[branches[branch, FOLLOWS], 0]
            for row in range(rows):
                memcpy(before + row * words + 1, allowed + 1, 8 * (words - 1))
            for step in range(branches[branch, FIRST_ROW], branches[branch, STOP_ROW]):
                _advance(
                    before, after, &planes[program[step, PLANE], 0], &planes[KNOWN, 0],
                    program[step, OPTIONAL], rows, words,
                )
                before, after = after, before
            allowed = &planes[branches[branch, ENDS], 0]
            for word in range(words):
                found[word] |= before[(rows - 1) * words + word] & allowed[word]
        for word in range(words):
            count += _count_bits(found[word])
    return count


def list_marks(const uint64_t[::1] marks, int64_t[::1] positions):
    """Fill ``positions`` with those of the set bits."""
    cdef Py_ssize_t word, found = 0
    cdef uint64_t bits
    with nogil:
        for word in range(marks.shape[0]):
            bits = marks[word]
            while bits:
                positions[found] = 64 * word + markovpat_lowest_bit(bits)
                bits &= bits - 1
                found += 1


cdef inline bint _holds(const uint64_t* plane, int64_t position) noexcept nogil:
    return plane[position >> 6] >> (position & 63) & 1


cdef inline int32_t _cost(
    const uint64_t* plane, const uint64_t* known, int64_t position
) noexcept nogil:
    if _holds(plane, position):
        return 0
    return 1 if _holds(known, position) else IMPOSSIBLE


cdef void _cross_gap(
    const uint64_t* plane, const uint64_t* known, int64_t last, int64_t width, int mismatches,
    int64_t low, int64_t high, int32_t* errors, int32_t* entries,
) noexcept nogil:
    """Extend ``errors[low : high + 1]`` by up to ``width`` optional letters of one class.

    Of the ways to be in the gap with so many mismatches, only the latest entry into it matters.
    """
    cdef int64_t extra
    cdef int32_t count, cost
    for count in range(mismatches + 1):
        entries[count] = -IMPOSSIBLE
    for extra in range(low, high + width + 1):
        if extra <= high and errors[extra] <= mismatches:
            entries[errors[extra]] = extra
        errors[extra], cost = IMPOSSIBLE, _cost(plane, known, last - extra)
        for count in range(mismatches, -1, -1):
            if extra - entries[count] <= width:
                errors[extra] = count
            entries[count] = entries[count - cost] if count >= cost else -IMPOSSIBLE


cdef int64_t _shortest_match(
    const uint64_t[:, ::1] planes, const int32_t[:, ::1] program, const int32_t* branch,
    int mismatches, int64_t last, int32_t* errors, int32_t* entries,
) noexcept nogil:
    """The length of the branch's shortest match whose last letter is at ``last``.

    Reading backwards, ``errors[extra]`` is the fewest mismatches with so many optional letters.
    """
    cdef const uint64_t* known = &planes[KNOWN, 0]
    cdef const uint64_t* plane
    cdef int64_t step = branch[STOP_ROW] - 1, extra, width, low = 0, high = 0, required = 0
    if not _holds(&planes[branch[ENDS], 0], last):
        return IMPOSSIBLE
    errors[0] = 0
    while step >= branch[FIRST_ROW] and low <= high:
        plane, width = &planes[program[step, PLANE], 0], program[step, OPTIONAL]
        if width:
            _cross_gap(plane, known, last - required, width, mismatches, low, high, errors, entries)
            high += width
        else:
            for extra in range(low, high + 1):
                errors[extra] += _cost(plane, known, last - required - extra)
                errors[extra] = min(errors[extra], IMPOSSIBLE)
            required += 1
        step -= max(width, 1)
        while low <= high and errors[low] > mismatches:
            low += 1
        while low <= high and errors[high] > mismatches:
            high -= 1
    for extra in range(low, high + 1):
        if errors[extra] <= mismatches:
            if _holds(&planes[branch[FOLLOWS], 0], last - required - extra):
                return required + extra
    return IMPOSSIBLE


def measure_matches(
    const uint64_t[:, ::1] planes, const int32_t[:, ::1] program, const int32_t[:, ::1] branches,
    int mismatches, const int64_t[::1] lasts, int32_t[:, ::1] work, int64_t[::1] lengths,
    int32_t[::1] matched,
):
    """For each match's last letter, find its shortest length and the first branch to give it.

    ``work`` has two rows, each longer than the longest match.
    """
    cdef Py_ssize_t match, branch
    cdef int64_t length
    with nogil:
        for match in range(lasts.shape[0]):
            lengths[match] = IMPOSSIBLE
            for branch in range(branches.shape[0]):
                length = _shortest_match(
                    planes, program, &branches[branch, 0], mismatches, lasts[match],
                    &work[0, 0], &work[1, 0],
                )
                if length < lengths[match]:
                    lengths[match], matched[match] = length, branch


def keep_disjoint(
    const int64_t[::1] starts, const int64_t[::1] ends, int64_t free, uint8_t[::1] kept
):
    """Keep, in order of their ends, the matches that start after the last one kept."""
    cdef Py_ssize_t match
    with nogil:
        for match in range(starts.shape[0]):
            kept[match] = starts[match] >= free
            if kept[match]:
                free = ends[match]
