"""The columns of a motif as counts under a prior, updated one site at a time.

A tied profile is a palindrome: a column and the complement of its mirror image share one set of
counts, kept in the left half. The centre of an odd palindrome is its own mirror image, so it only
tells A or T from C or G.
"""

import numpy as np

from libc.math cimport log
from libc.stdint cimport int64_t, uint8_t

from markovpat.motifs.discovery._mixture cimport (
    Mixture, log_gamma, log_marginal, observe, predict
)


cdef extern from "logarithms.h" nogil:
    void take_logarithms(float* values, int64_t count)


cdef Mixture _as_mixture(weights, alphas, list owner):
    """Lay out a prior for the kernels, in arrays that ``owner`` keeps alive."""
    cdef const double[::1] log_weights = np.log(weights)
    cdef const double[::1] cells = np.concatenate([alphas.T.ravel(), alphas.sum(axis=1)])
    cdef double[::1] log_gammas = np.empty(cells.shape[0])
    cdef Py_ssize_t cell
    for cell in range(cells.shape[0]):
        log_gammas[cell] = log_gamma(cells[cell])
    owner += [log_weights, cells, log_gammas]
    return Mixture(len(weights), alphas.shape[1], &log_weights[0], &cells[0], &log_gammas[0])


cdef class Profile:
    """Up to ``max_width`` columns under a `DirichletMixture`."""

    def __init__(self, prior, int max_width):
        weights, alphas = prior.weights, prior.alphas
        self.parameters = []
        self.size, self.max_width = alphas.shape[1], max_width
        self.mixture = _as_mixture(weights, alphas, self.parameters)
        if self.size == 4:
            paired = alphas[:, :2] + alphas[:, :1:-1]
            self.centre_mixture = _as_mixture(weights, paired, self.parameters)
        self.counts, self.totals = np.zeros((max_width, self.size)), np.zeros(max_width)
        self.shares, self.spare_shares = np.zeros((max_width, len(weights))), np.zeros(len(weights))
        self.table = np.zeros(2 * max_width * self.size, dtype=np.float32)

    def load(self, const double[:, ::1] counts, bint tied):
        """Start again from counts by position and letter."""
        self.set_counts(&counts[0, 0], counts.shape[0], tied)

    def probabilities(self):
        """The posterior mean of each letter at each position."""
        cdef float[:, ::1] table = np.empty((self.width, self.size), dtype=np.float32)
        self._predict(&table[0, 0])
        return np.array(table, dtype=np.float64)

    cdef void set_counts(self, const double* counts, int width, bint tied) noexcept nogil:
        cdef int column, letter, size = self.size
        cdef double* own
        self.width, self.tied, self.table_is_current, self.log_marginal = width, tied, False, 0
        for column in range((width + 1) // 2 if tied else width):
            own = &self.counts[column, 0]
            if tied:
                self.log_marginal += self._pool(
                    counts + 4 * column, counts + 4 * (width - 1 - column), own,
                    &self.shares[column, 0]
                )
            else:
                for letter in range(size):
                    own[letter] = counts[column * size + letter]
                self.log_marginal += log_marginal(&self.mixture, own, &self.shares[column, 0])
            self.totals[column] = 0
            for letter in range(size):
                self.totals[column] += own[letter]

    cdef double update(self, const uint8_t* letters, bint reverse, bint forget) noexcept nogil:
        """Add or remove a site, and return its exact log probability given the other sites."""
        cdef double logarithm
        if self.size == 4 and self.mixture.components == 3:
            logarithm = _update(self, letters, reverse, forget, 4, 3)
        else:
            logarithm = _update(self, letters, reverse, forget, self.size, self.mixture.components)
        self.log_marginal += -logarithm if forget else logarithm
        self.table_is_current = False
        return logarithm

    cdef const float* log_table(self) noexcept nogil:
        """The log predictive probabilities, and after them those of the reverse complement."""
        cdef int cell, cells = self.width * self.size
        cdef float* table = &self.table[0]
        if not self.table_is_current:
            self._predict(table)
            take_logarithms(table, cells)
            for cell in range(cells):
                table[cells + cell] = table[cells - 1 - cell]
            self.table_is_current = True
        return table

    cdef double table_score(self, const uint8_t* letters) noexcept nogil:
        """The log probability of a forward site under the table that was last made."""
        cdef double score = 0
        cdef int column
        for column in range(self.width):
            score += self.table[column * self.size + letters[column]]
        return score

    cdef double column_marginal(self, const double* counts) noexcept nogil:
        """The log probability of any one column."""
        return log_marginal(&self.mixture, counts, &self.spare_shares[0])

    cdef double pair_marginal(self, const double* left, const double* right) noexcept nogil:
        """The log probability of any two columns once tied, or of one as a palindrome's centre."""
        cdef double pooled[4]
        return self._pool(left, right, pooled, &self.spare_shares[0])

    cdef double _pool(
        self, const double* left, const double* right, double* pooled, double* shares
    ) noexcept nogil:
        cdef int letter
        for letter in range(4):
            pooled[letter] = left[letter] + right[3 - letter]
        if left != right:
            return log_marginal(&self.mixture, pooled, shares)
        pooled[2] = pooled[3] = 0
        return log_marginal(&self.centre_mixture, pooled, shares) - (pooled[0] + pooled[1]) * log(2)

    cdef void _predict(self, float* table) noexcept nogil:
        cdef int cell, cells = self.width * self.size, half = self.width // 2
        cdef float* centre = table + 4 * half
        if self.size == 4 and self.mixture.components == 3:
            _predict_columns(self, table, 4, 3)
        else:
            _predict_columns(self, table, self.size, self.mixture.components)
        if not self.tied:
            return
        if self.width % 2:
            predict(
                &self.centre_mixture, &self.counts[half, 0], self.totals[half],
                &self.shares[half, 0], centre
            )
            centre[0], centre[1] = centre[0] / 2, centre[1] / 2
        for cell in range(cells // 2):
            table[cells - 1 - cell] = table[cell]


# The two loops below run for every site drawn. Callers pass the shape of the default nucleotide
# prior as constants, so that the compiler unrolls them.

cdef inline double _update(
    Profile profile, const uint8_t* letters, bint reverse, bint forget, int size, int components
) noexcept nogil:
    cdef int offset, column, letter, last = profile.width - 1
    cdef double count, total, product = 1, logarithm = 0, step = -1 if forget else 1
    cdef Mixture mixture
    for offset in range(last + 1):
        column, letter, mixture = offset, letters[offset], profile.mixture
        mixture.size = size
        if (2 * offset > last) if profile.tied else reverse:
            column, letter = last - offset, 3 - letter
        elif profile.tied and 2 * offset == last:
            letter, mixture = min(letter, 3 - letter), profile.centre_mixture
            product *= 0.5
        mixture.components = components
        count, total = profile.counts[column, letter], profile.totals[column]
        profile.counts[column, letter], profile.totals[column] = count + step, total + step
        product *= observe(
            &mixture, count - forget, total - forget, &profile.shares[column, 0], letter, forget
        )
        if product < 1e-200:
            logarithm, product = logarithm + log(product), 1
    return logarithm + log(product)


cdef inline void _predict_columns(
    Profile profile, float* table, int size, int components
) noexcept nogil:
    cdef Mixture mixture = profile.mixture
    cdef int column
    mixture.size, mixture.components = size, components
    for column in range(profile.width // 2 if profile.tied else profile.width):
        predict(
            &mixture, &profile.counts[column, 0], profile.totals[column],
            &profile.shares[column, 0], table + column * size
        )
