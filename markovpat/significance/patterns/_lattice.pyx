"""Probabilities on a lattice: an acyclic automaton that reads backwards from a match's end.

``children[node, letter]`` is a later node, or negative where no match is possible. Each pass
multiplies by the transition matrix once for each node, keeping only the letters that it allows.
"""

from libc.stdint cimport int32_t, uint8_t, uint64_t

from markovpat._random cimport Random, load_random, random_uniform


def add_completions(
    const int32_t[:, ::1] children, const double[:, ::1] transitions,
    const int32_t[:, ::1] successors, double[:, ::1] completions,
):
    """From the last node's row, fill in P(state, and reading on from the node gives a match)."""
    cdef Py_ssize_t node, letter, state, child
    with nogil:
        for node in range(children.shape[0] - 1, -1, -1):
            for letter in range(children.shape[1]):
                child = children[node, letter]
                if child >= 0:
                    for state in range(transitions.shape[0]):
                        completions[node, successors[state, letter]] += (
                            completions[child, state] * transitions[state, letter]
                        )


def add_arrivals(
    const int32_t[:, ::1] children, const double[:, ::1] transitions,
    const int32_t[:, ::1] successors, double[:, ::1] arrivals,
):
    """From the root's row, fill in P(the next letters lead back to the node | state)."""
    cdef Py_ssize_t node, letter, state, child
    with nogil:
        for node in range(children.shape[0]):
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


def draw_matches(
    const int32_t[:, ::1] children, const double[:, ::1] transitions,
    const int32_t[:, ::1] predecessors, const double[:, ::1] completions,
    const int32_t[::1] last_states, const uint64_t[::1] seed, uint8_t[:, :] codes,
):
    """Draw each row of codes from right to left, given that a match ends it.

    ``predecessors[state]`` lists the transitions into a state, as ``state * size + letter``. The
    last node must be its own child, so that letters before the match follow the chain alone.
    """
    cdef Random random = load_random(&seed[0])
    cdef Py_ssize_t row, place, choice
    cdef int32_t size = children.shape[1], node, state, earlier, letter, chosen = 0
    cdef double left, weight
    with nogil:
        for row in range(codes.shape[0]):
            node, state = 0, last_states[row]
            for place in range(codes.shape[1] - 1, -1, -1):
                left = random_uniform(&random) * completions[node, state]
                for choice in range(size):
                    earlier = predecessors[state, choice] // size
                    letter = predecessors[state, choice] % size
                    if children[node, letter] < 0:
                        continue
                    weight = completions[children[node, letter], earlier]
                    weight *= transitions[earlier, letter]
                    if weight > 0:
                        chosen = predecessors[state, choice]
                        left -= weight
                        if left < 0:
                            break
                state, letter = chosen // size, chosen % size
                node = children[node, letter] if children[node, letter] >= 0 else node
                codes[row, place] = letter
