"""One round of Moore's refinement, which tells apart the states of an automaton."""

from libc.stdint cimport int32_t, uint64_t


cdef inline bint _are_alike(
    const int32_t[:, ::1] successors, const int32_t[::1] classes, int32_t first, int32_t second
) noexcept nogil:
    cdef Py_ssize_t letter
    for letter in range(successors.shape[1]):
        if classes[successors[first, letter]] != classes[successors[second, letter]]:
            return False
    return classes[first] == classes[second]


def refine(
    const int32_t[:, ::1] successors, const int32_t[::1] classes, int32_t[::1] refined,
    int32_t[::1] slots,
):
    """Split classes by those of their states' successors, and return how many there are then.

    They are numbered by their first states. ``slots`` is a hash table of -1, whose size is a power
    of 2 above the number of states.
    """
    cdef int32_t state, count = 0
    cdef Py_ssize_t letter
    cdef uint64_t key, slot, mask = slots.shape[0] - 1
    with nogil:
        for state in range(<int32_t>successors.shape[0]):
            key = classes[state] * 0xC2B2AE3D27D4EB4FULL
            for letter in range(successors.shape[1]):
                key = (key + classes[successors[state, letter]]) * 0x9E3779B97F4A7C15ULL
            slot = key >> 32 & mask
            while slots[slot] >= 0 and not _are_alike(successors, classes, state, slots[slot]):
                slot = slot + 1 & mask
            if slots[slot] < 0:
                slots[slot], refined[state] = state, count
                count += 1
            refined[state] = refined[slots[slot]]
    return count
