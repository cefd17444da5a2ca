"""The covariance of the counts of contexts and transitions (Nuel 2006, appendix A).

A walk of T transitions visits T + 1 contexts. With W(K) = Σ_{t<K} (K - t) (Π^t - μ), the pairs of
positions in a given order add up to W(T + 1) for two contexts, W(T) for a context and a transition,
and W(T - 1) for two transitions.
"""

from libc.stdint cimport int32_t


def fill_covariance(
    const double[:, ::1] transitions, const int32_t[:, ::1] successors,
    const double[::1] stationary, const double[:, :, ::1] lag_sums, double windows,
    double[:, ::1] covariance,
):
    """Fill the matrix, contexts first, from lag_sums = [W(T - 1), W(T), W(T + 1)]."""
    cdef Py_ssize_t states = transitions.shape[0], size = transitions.shape[1]
    cdef Py_ssize_t state, letter, other, other_letter, row, column, following
    cdef double share, other_share, chance, together
    with nogil:
        for state in range(states):
            for other in range(states):
                together = stationary[state] * ((state == other) - stationary[other])
                covariance[state, other] = (
                    stationary[state] * lag_sums[2, state, other]
                    + stationary[other] * lag_sums[2, other, state]
                    - (windows + 1) * together  # Both sums hold lag 0.
                )
        for row in range(states, covariance.shape[0]):
            state, letter = (row - states) // size, (row - states) % size
            chance, following = transitions[state, letter], successors[state, letter]
            share = stationary[state] * chance
            for other in range(states):
                covariance[row, other] = covariance[other, row] = (
                    stationary[other] * lag_sums[1, other, state] * chance
                    + share * lag_sums[1, following, other]
                )
                for other_letter in range(size):
                    column = states + other * size + other_letter
                    other_share = stationary[other] * transitions[other, other_letter]
                    covariance[row, column] = (
                        share * lag_sums[0, following, other] * transitions[other, other_letter]
                        + other_share * lag_sums[0, successors[other, other_letter], state] * chance
                        + windows * (share * (row == column) - share * other_share)
                    )
