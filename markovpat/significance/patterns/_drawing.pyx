"""Drawing letters along a lattice's paths, and counting the paths that letters could take."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from markovpat._random cimport Random, load_random, random_uniform


def draw_matches(
    const int32_t[:, ::1] children, const int32_t[::1] skips, const double[:, ::1] completions,
    const double[:, ::1] transitions, const int32_t[:, ::1] predecessors,
    const double[:, ::1] influence, const int64_t[::1] last_states, const uint64_t[::1] seed,
    uint8_t[:, :] codes, int64_t[::1] lengths, double[::1] influences,
):
    """Draw each row of codes from right to left, given that a match ends it.

    ``predecessors[state]`` lists the transitions into a state, as ``state * size + letter``. If the
    last node is its own child, the letters before the match are drawn too, from the chain alone.
    Each row adds its path's length to ``lengths``, and its letters' influence to ``influences``.
    """
    cdef Random random = load_random(&seed[0])
    cdef Py_ssize_t row, place, choice, last = children.shape[0] - 1
    cdef int32_t size = children.shape[1], node, state, earlier, letter, chosen = 0
    cdef double left, weight
    with nogil:
        for row in range(codes.shape[0]):
            node, state = 0, last_states[row]
            for place in range(codes.shape[1] - 1, -1, -1):
                left = random_uniform(&random) * completions[node, state]
                while skips[node] >= 0 and left < completions[skips[node], state]:
                    node = skips[node]
                if node == last and children[last, 0] < 0:
                    break
                if skips[node] >= 0:
                    left -= completions[skips[node], state]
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
                lengths[row] += node < last
                influences[row] += influence[state, letter]
                node = children[node, letter] if children[node, letter] >= 0 else node
                codes[row, place] = letter


def add_paths(
    const int32_t[:, ::1] children, const int32_t[::1] skips, const uint8_t[:, ::1] codes,
    const int64_t[::1] lengths, double[::1] ways, double[::1] paths,
):
    """Add the number of paths from the root to the last node that each row's last letters take.

    Where ``lengths`` is not 0, only the paths of that length count. A row must be longer than any
    path, and ``ways`` holds a zero for each node.
    """
    cdef Py_ssize_t row, read, node, low, high, child, last = children.shape[0] - 1
    cdef uint8_t letter
    with nogil:
        for row in range(codes.shape[0]):
            ways[0], low, high, read = 1, 0, 0, 0
            while low <= high:
                node = low
                while node <= high:
                    if skips[node] >= 0 and ways[node]:
                        ways[skips[node]] += ways[node]
                        high = max(high, skips[node])
                    node += 1
                if lengths[row] in (0, read):
                    paths[row] += ways[last]
                letter = codes[row, codes.shape[1] - 1 - read]
                node, high, read = high, -1, read + 1
                # Children come later than their parents, so one array serves, from the top down.
                while node >= low:
                    child = children[node, letter]
                    if child >= 0 and ways[node]:
                        ways[child] += ways[node]
                        high = max(high, child)
                    ways[node] = 0
                    node -= 1
                while low <= high and not ways[low]:
                    low += 1
