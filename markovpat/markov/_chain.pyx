"""Loops over a chain's graph: state i moves to successors[i, a] with chance transitions[i, a]."""

from libc.math cimport fabs
from libc.stdint cimport int32_t
from libc.string cimport memset

# Probabilities below this are rounding noise near underflow, and cannot be expected to settle.
cdef double _NEGLIGIBLE = 1e-290


cdef inline void _forward(
    const double* transitions, const int32_t* successors, Py_ssize_t states, Py_ssize_t size,
    const double* row, double* result,
) noexcept nogil:
    cdef Py_ssize_t state, letter
    cdef double mass
    memset(result, 0, states * sizeof(double))
    for state in range(states):
        mass = row[state]
        for letter in range(size):
            result[successors[state * size + letter]] += mass * transitions[state * size + letter]


cdef inline void _backward(
    const double* transitions, const int32_t* successors, Py_ssize_t states, Py_ssize_t size,
    const double* columns, Py_ssize_t width, double* result,
) noexcept nogil:
    cdef Py_ssize_t state, letter, column
    cdef const double* chances
    cdef const int32_t* targets
    cdef double total
    for state in range(states):
        chances, targets = transitions + state * size, successors + state * size
        for column in range(width):
            total = 0
            for letter in range(size):
                total += chances[letter] * columns[targets[letter] * width + column]
            result[state * width + column] = total


cdef void _step_forward(
    const double[:, ::1] transitions, const int32_t[:, ::1] successors,
    const double* row, double* result,
) noexcept nogil:
    cdef Py_ssize_t states = transitions.shape[0], size = transitions.shape[1]
    if size == 4:  # A constant lets the compiler unroll the loop over DNA letters.
        _forward(&transitions[0, 0], &successors[0, 0], states, 4, row, result)
    else:
        _forward(&transitions[0, 0], &successors[0, 0], states, size, row, result)


cdef void _step_backward(
    const double[:, ::1] transitions, const int32_t[:, ::1] successors,
    const double* columns, Py_ssize_t width, double* result,
) noexcept nogil:
    cdef Py_ssize_t states = transitions.shape[0], size = transitions.shape[1]
    if size == 4 and width == 1:
        _backward(&transitions[0, 0], &successors[0, 0], states, 4, columns, 1, result)
    elif size == 4:
        _backward(&transitions[0, 0], &successors[0, 0], states, 4, columns, width, result)
    else:
        _backward(&transitions[0, 0], &successors[0, 0], states, size, columns, width, result)


def step_forward(
    const double[:, ::1] transitions, const int32_t[:, ::1] successors,
    const double[:, ::1] rows, double[:, ::1] result,
):
    """Set result to rows × Π."""
    cdef Py_ssize_t row
    with nogil:
        for row in range(rows.shape[0]):
            _step_forward(transitions, successors, &rows[row, 0], &result[row, 0])


def step_backward(
    const double[:, ::1] transitions, const int32_t[:, ::1] successors,
    const double[:, ::1] columns, double[:, ::1] result,
):
    """Set result to Π × columns."""
    with nogil:
        _step_backward(transitions, successors, &columns[0, 0], columns.shape[1], &result[0, 0])


def advance_law(
    const double[:, ::1] transitions, const int32_t[:, ::1] successors,
    double[::1] law, double[::1] scratch, int pairs,
):
    """Move a law by pairs of steps, and return its largest relative change in the last step."""
    cdef Py_ssize_t state
    cdef double change = 0
    with nogil:
        for _ in range(pairs):
            _step_forward(transitions, successors, &law[0], &scratch[0])
            _step_forward(transitions, successors, &scratch[0], &law[0])
        for state in range(law.shape[0]):
            if fabs(law[state] - scratch[state]) > change * (law[state] + _NEGLIGIBLE):
                change = fabs(law[state] - scratch[state]) / (law[state] + _NEGLIGIBLE)
    return change


def add_powers(
    const double[:, ::1] transitions, const int32_t[:, ::1] successors,
    double[:, ::1] term, double[:, ::1] scratch, double[:, ::1] total, int pairs,
):
    """Add term, Π term, ... to total, and return the largest entry of the next, left in term."""
    cdef Py_ssize_t index, width = term.shape[1], entries = term.shape[0] * width
    cdef double* even = &term[0, 0]
    cdef double* odd = &scratch[0, 0]
    cdef double* sums = &total[0, 0]
    cdef double largest = 0
    with nogil:
        for _ in range(pairs):
            _step_backward(transitions, successors, even, width, odd)
            for index in range(entries):
                sums[index] += even[index] + odd[index]
            _step_backward(transitions, successors, odd, width, even)
        for index in range(entries):
            largest = max(largest, fabs(even[index]))
    return largest


def label_components(
    const double[:, ::1] weights, const int32_t[:, ::1] successors,
    int32_t[::1] labels, int32_t[:, ::1] scratch,
):
    """Number the strongly connected components of the edges of positive weight (Tarjan, 1972).

    The caller fills labels with -1, and gives five zeroed rows of scratch. The search keeps its
    own stack, because a path can run through every state.
    """
    cdef int32_t[::1] rank = scratch[0], lowest = scratch[1], tried = scratch[2]
    cdef int32_t[::1] path = scratch[3], waiting = scratch[4]
    cdef int32_t root, state, target, depth, ranked = 0, waiters = 0, components = 0
    with nogil:
        for root in range(weights.shape[0]):
            path[0], depth = root, 0 if rank[root] else 1
            while depth:
                state = path[depth - 1]
                if not rank[state]:
                    ranked += 1
                    rank[state] = lowest[state] = ranked
                    waiting[waiters] = state
                    waiters += 1
                if tried[state] < weights.shape[1]:
                    if weights[state, tried[state]] > 0:
                        target = successors[state, tried[state]]
                        if not rank[target]:
                            path[depth] = target
                            depth += 1
                            continue  # The edge is taken up again once its target is done.
                        if labels[target] < 0:
                            lowest[state] = min(lowest[state], lowest[target])
                    tried[state] += 1
                    continue
                depth -= 1
                if lowest[state] == rank[state]:
                    while labels[state] < 0:
                        waiters -= 1
                        labels[waiting[waiters]] = components
                    components += 1
