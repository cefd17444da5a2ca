# The prior on how many of some slots hold a site: each does with one rate, which has a beta prior.

from markovpat.motifs.discovery._mixture cimport log_gamma


cdef struct Occupancy:
    double slots, filled, empty  # The last two are the beta's parameters.


cdef inline double site_odds(const Occupancy* prior, double sites, double seen) noexcept nogil:
    """The odds of a site in one more slot, when ``sites`` of ``seen`` slots hold one."""
    return (sites + prior.filled) / (max(seen - sites, 0) + prior.empty)


cdef inline double log_prior(const Occupancy* prior, double sites) noexcept nogil:
    """The log probability that one given set of this many slots are the ones with a site."""
    return _log_beta(
        prior.filled + sites, prior.empty + max(prior.slots - sites, 0)
    ) - _log_beta(prior.filled, prior.empty)


cdef inline double _log_beta(double first, double second) noexcept nogil:
    return log_gamma(first) + log_gamma(second) - log_gamma(first + second)
