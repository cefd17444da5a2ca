"""Finding the repeats that would pass for motifs: tandem repeats, and long copies of one segment.

Both are ungapped alignments of the text with itself, scored 1 for a match.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memset


cdef enum:
    BREAK = 255
    FRAGMENT = 254
    TANDEM_MISMATCH = 2
    KEY_LETTERS = 12  # Copies are found from a word of this length that they share.
    MAX_DROP = 8  # A copy ends where its score has fallen this far.


def mask_tandem_repeats(const uint8_t[::1] codes, int period, int least, uint8_t[::1] masked):
    """Write BREAK over the segments that score ``least`` against themselves ``period`` earlier."""
    cdef int64_t position, first = period, stop = 0
    cdef int score = 0, best = 0, matched
    with nogil:
        for position in range(period, codes.shape[0] + 1):
            if position == codes.shape[0] or codes[position] == BREAK:
                score = 0
            else:
                matched = codes[position] == codes[position - period]
                score = max(score + matched * (TANDEM_MISMATCH + 1) - TANDEM_MISMATCH, 0)
            if best >= least and (score == 0 or score < best - least):
                memset(&masked[first - period], BREAK, stop - first + period)
                score = 0
            stop = position + 1 if score > best else stop
            best = max(best, score) if score else 0
            first = first if score else position + 1


cdef inline int64_t _extend(
    const uint8_t[::1] codes, int64_t later, int64_t earlier, int step, int partner_step, int* score
) noexcept nogil:
    """Walk two places of DNA side by side. Adds the best score and returns its length."""
    cdef int64_t length = 0, best_length = 0
    cdef int running = 0, best = 0, complement = 0 if step == partner_step else 3
    while 0 <= earlier < later < codes.shape[0] and running > best - MAX_DROP:
        if codes[later] == BREAK or codes[earlier] == BREAK:
            break
        running += 1 if codes[later] == codes[earlier] ^ complement else -1
        later, earlier, length = later + step, earlier + partner_step, length + 1
        if running > best:
            best, best_length = running, length
    score[0] += best
    return best_length


def mask_copies(
    const uint8_t[::1] codes, int64_t first, int64_t stop, int least, int least_fragment,
    int32_t[::1] seen, uint8_t[::1] masked,
):
    """Write BREAK over DNA that scores ``least`` against an earlier place, on either strand.

    A record may hold only the tip of a repeat. That needs only ``least_fragment`` against a known
    copy, and gets the code below BREAK so that it makes no further copies known.

    ``seen`` starts as zeros and has a power of 2 of entries. It holds where each hashed word last
    ended, doubled, plus 1 if it read backwards.
    """
    cdef uint32_t forward = 0, reverse = 0, word_mask = (1 << 2 * KEY_LETTERS) - 1, key
    cdef int64_t position, place, earlier, left, right, covered = 0
    cdef int run = 0, score, backwards, entry, direction
    with nogil:
        for position in range(first, stop):
            if codes[position] == BREAK:
                run = 0
                continue
            forward = (forward << 2 | codes[position]) & word_mask
            reverse = reverse >> 2 | <uint32_t>(3 - codes[position]) << 2 * (KEY_LETTERS - 1)
            run += 1
            if run < KEY_LETTERS:
                continue
            backwards = reverse < forward
            key = (min(forward, reverse) * 2654435761U >> 8) & (seen.shape[0] - 1)
            entry, seen[key] = seen[key], <int32_t>(2 * position + backwards)
            if entry == 0 or position < covered:
                continue
            direction = 1 if (entry & 1) == backwards else -1
            earlier = (entry >> 1) - (0 if direction == 1 else KEY_LETTERS - 1)
            if not _shares_word(&codes[position], &codes[earlier], direction):
                continue
            score = 0
            left = _extend(codes, position, earlier, -1, -direction, &score)
            right = _extend(codes, position + 1, earlier + direction, 1, direction, &score)
            if score >= least:
                memset(&masked[position + 1 - left], BREAK, left + right)
                covered = position + 1 + right
            elif score >= least_fragment and masked[earlier] == BREAK:
                for place in range(position + 1 - left, position + 1 + right):
                    masked[place] = max(masked[place], FRAGMENT)


cdef inline bint _shares_word(
    const uint8_t* later, const uint8_t* earlier, int direction
) noexcept nogil:
    """Tell a true match from a collision in the hash table, by its last letters."""
    cdef int step, differences = 0, complement = 0 if direction == 1 else 3
    for step in range(6):
        differences |= later[-step] ^ earlier[-step * direction] ^ complement
    return differences == 0


def measure_room(const uint8_t[::1] codes, uint16_t[::1] room):
    """Count the letters from each position to the next BREAK, up to what ``room`` can hold."""
    cdef int64_t position
    cdef int run = 0
    with nogil:
        for position in range(codes.shape[0] - 1, -1, -1):
            run = 0 if codes[position] == BREAK else min(run + 1, 65535)
            room[position] = run
