"""Probabilities on a lattice: an acyclic automaton that reads backwards from a match's end.

``children[node, letter]`` is a later node, or negative where no match is possible, and
``skips[node]`` is one that may be reached without a letter. Each pass multiplies by the transition
matrix once for each node, keeping only the letters that it allows.
"""

from libc.stdint cimport int32_t, uint8_t


def add_completions(
    const int32_t[:, ::1] children, const int32_t[::1] skips, const double[:, ::1] transitions,
    const int32_t[:, ::1] successors, double[:, ::1] completions,
):
    """From the last node's row, fill in P(state, and reading on from the node gives a match)."""
    cdef Py_ssize_t node, letter, state, child
    with nogil:
        for node in range(children.shape[0] - 1, -1, -1):
            if skips[node] >= 0:
                for state in range(transitions.shape[0]):
                    completions[node, state] += completions[skips[node], state]
            for letter in range(children.shape[1]):
                child = children[node, letter]
                if child >= 0:
                    for state in range(transitions.shape[0]):
                        completions[node, successors[state, letter]] += (
                            completions[child, state] * transitions[state, letter]
                        )


def add_arrivals(
    const int32_t[:, ::1] children, const int32_t[::1] skips, const double[:, ::1] transitions,
    const int32_t[:, ::1] successors, double[:, ::1] arrivals,
):
    """From the root's row, fill in P(the next letters lead back to the node | state)."""
    cdef Py_ssize_t node, letter, state, child
    with nogil:
        for node in range(children.shape[0]):
            if skips[node] >= 0:
                for state in range(transitions.shape[0]):
                    arrivals[skips[node], state] += arrivals[node, state]
            for letter in range(children.shape[1]):
                child = children[node, letter]
                if child >= 0:
                    for state in range(transitions.shape[0]):
                        arrivals[child, state] += (
                            transitions[state, letter] * arrivals[node, successors[state, letter]]
                        )


def add_uses(
    const int32_t[:, ::1] children, const int32_t[:, ::1] successors,
    const double[:, ::1] completions, const double[:, ::1] arrivals, double[:, ::1] uses,
):
    """Add the derivative of the root's completions with respect to each transition."""
    cdef Py_ssize_t node, letter, state, child
    with nogil:
        for node in range(children.shape[0]):
            for letter in range(children.shape[1]):
                child = children[node, letter]
                if child >= 0:
                    for state in range(successors.shape[0]):
                        uses[state, letter] += (
                            completions[child, state] * arrivals[node, successors[state, letter]]
                        )


def pair_nodes(
    const int32_t[:, ::1] children, const uint8_t[::1] matched, int32_t[:, ::1] numbers,
    int32_t[:, ::1] members, int32_t[:, ::1] pair_children,
):
    """Build the lattice of two matches at once, and return its size, or -1 if it does not fit.

    Pair i is (node i, root), where the reading of an earlier match begins. Once either member has
    matched, the other goes on alone, and its number n is written as -2 - n. ``numbers`` is a
    square of -1, in which the number of each pair is noted.
    """
    cdef Py_ssize_t pair, letter, count = children.shape[0], room = members.shape[0]
    cdef int32_t first, second
    with nogil:
        for pair in range(count):
            members[pair, 0], members[pair, 1] = pair, 0
        pair = 0
        while pair < count <= room - children.shape[1]:
            for letter in range(children.shape[1]):
                first = children[members[pair, 0], letter]
                second = children[members[pair, 1], letter]
                if first < 0 or second < 0:
                    pair_children[pair, letter] = -1
                elif matched[first] or matched[second]:
                    pair_children[pair, letter] = -2 - (second if matched[first] else first)
                else:
                    if numbers[first, second] < 0:
                        numbers[first, second] = count
                        members[count, 0], members[count, 1] = first, second
                        count += 1
                    pair_children[pair, letter] = numbers[first, second]
            pair += 1
    return count if pair == count else -1
