# One column of counts under a Dirichlet mixture, with the letter probabilities integrated out.
# A column's "shares" are the posterior probabilities of the components, given its counts.

from libc.math cimport exp, log


cdef enum:
    MAX_COMPONENTS = 200  # As in priors/mixture.py.


cdef struct Mixture:
    int components, size
    const double* log_weights  # By component.
    const double* alphas  # By letter and component. A last row holds the sums over letters.
    const double* log_gammas  # Of the alphas.


cdef inline double log_gamma(double value) noexcept nogil:
    """Stirling's series, good to 1e-9. C's lgamma is slower and writes to a global variable."""
    cdef double skipped = 1, inverse, square, series
    while value < 7:
        skipped *= value
        value += 1
    inverse = 1 / value
    square = inverse * inverse
    series = inverse * (1.0 / 12 - square * (1.0 / 360 - square * (1.0 / 1260)))
    series += (value - 0.5) * log(value) - value + 0.91893853320467274
    return series if skipped == 1 else series - log(skipped)


cdef inline double log_marginal(
    const Mixture* mixture, const double* counts, double* shares
) noexcept nogil:
    """The log probability of a column's letters, in a given order. Fills its shares."""
    cdef int letter, component, cell, components = mixture.components
    cdef double count, change, total = 0, top = -1e300, scale = 0
    for component in range(components):
        shares[component] = mixture.log_weights[component]
    for letter in range(mixture.size + 1):
        count = counts[letter] if letter < mixture.size else total
        if count > 0:
            total += count
            for component in range(components):
                cell = letter * components + component
                change = log_gamma(mixture.alphas[cell] + count) - mixture.log_gammas[cell]
                shares[component] += change if letter < mixture.size else -change
    for component in range(components):
        top = max(top, shares[component])
    if components == 1:
        shares[0] = 1
        return top
    for component in range(components):
        shares[component] = exp(max(shares[component] - top, -400))
        scale += shares[component]
    for component in range(components):
        shares[component] /= scale
    return top + log(scale)


cdef inline void predict(
    const Mixture* mixture, const double* counts, double total, const double* shares, float* out
) noexcept nogil:
    """The probability of each letter coming next, which is also its posterior mean."""
    cdef int letter, component, components = mixture.components
    cdef const double* sums = mixture.alphas + mixture.size * components
    cdef double scales[MAX_COMPONENTS]
    cdef double chance, scale = 0
    for component in range(components):
        scales[component] = shares[component] / (total + sums[component])
        scale += scales[component]
    for letter in range(mixture.size):
        chance = scale * counts[letter]
        for component in range(components):
            chance += scales[component] * mixture.alphas[letter * components + component]
        out[letter] = <float>chance


cdef inline double observe(
    const Mixture* mixture, double count, double total, double* shares, int letter, bint forget
) noexcept nogil:
    """Update the shares for one letter more or fewer, and return its probability given the rest.

    ``count`` and ``total`` leave that letter out.
    """
    cdef int component, components = mixture.components
    cdef const double* alphas = mixture.alphas + letter * components
    cdef const double* sums = mixture.alphas + mixture.size * components
    cdef double scale = 0, inverse
    if components == 1:
        return (count + alphas[0]) / (total + sums[0])
    for component in range(components):
        if forget:
            shares[component] *= (total + sums[component]) / (count + alphas[component])
        else:
            shares[component] *= (count + alphas[component]) / (total + sums[component])
        scale += shares[component]
    inverse = 1 / scale
    for component in range(components):
        # A share that reached 0 could never come back.
        shares[component] = max(shares[component] * inverse, 1e-200)
    return inverse if forget else scale
