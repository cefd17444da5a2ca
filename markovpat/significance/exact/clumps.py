"""The compound Poisson law: clumps of overlapping matches that fall independently."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from markovpat.arrays import Complexes, Floats
from markovpat.significance.exact.laws import CountLaw, MatchLaw
from markovpat.significance.exact.walk import LeadIn

# Clumps are followed for this many matches, and are geometric beyond, at the mean rate of the last
# half. Half of it is a multiple of the short cycles in which several words can follow one another.
_FOLLOWED = 24


class ClumpLaw(CountLaw):
    """A Poisson number of independent clumps, with the same mean as ``matches``.

    A clump stays open while the automaton's state is deeper than the letters since the last match
    could make it, that is, while a match that overlaps the last one is under way.

    With s[k] the chance that a match is followed by at least k more in its clump, which is also the
    share of matches that are preceded by k, log G = E (t - 1) Σ (s[k] - s[k + 1]) t^k.
    """

    def __init__(self, matches: MatchLaw) -> None:
        self._matches, self._product = matches, matches.product
        self._depths = self._product.automaton.depths()[self._product.automaton_states]
        self._accepting = self._product.indicator(self._product.accepting)
        self._lead_in = LeadIn(self._product)
        self._follow_clumps()
        self.expected, self.variance = matches.expected, matches.variance

    @property
    def is_proper(self) -> bool:
        """Whether matches recur, and their clumps end."""
        return bool(self._flows[0] > 0 and self._ratio < 1 - 1e-9)

    def _follow_clumps(self) -> None:
        """Find the flow of matches that are preceded by 0, 1, 2... others in their clump."""
        law = self._lead_in.law
        self._opening = [law := law.astype(complex)]
        for _ in range(self._product.chain.period):
            self._opening.append(law := self._product.advance(law))
        arrivals = np.sum(self._opening[1:], axis=0) * self._accepting
        self._paths: list[list[Complexes]] = []
        flows = [arrivals.real.sum()]
        while len(flows) <= _FOLLOWED and flows[-1] > 1e-280:
            path, previous = [arrivals], arrivals
            arrivals = np.zeros_like(arrivals)
            while path[-1].any():
                law = self._product.advance(path[-1]) * (self._depths > len(path))
                arrivals += law * self._accepting
                path.append(law * (1 - self._accepting))
            self._paths.append(path[:-1])
            flows.append(arrivals.real.sum())
            geometric = np.allclose(arrivals, previous * (flows[-1] / flows[-2]), 1e-10, 0)
            if geometric and len(flows) > 2:
                break
        self._flows = np.array(flows)
        self._lag = max((len(flows) - 1) // 2, 1)
        self._ratio = (flows[-1] / flows[-1 - self._lag]) ** (1 / self._lag) if self._paths else 0

    def _series_with_slopes(self, tilt: complex) -> tuple[complex, Complexes]:
        """Σ (s[k] - s[k + 1]) t^k, and its derivatives by the logarithms of the flows."""
        factor, ratio = np.exp(tilt), self._ratio
        shares = self._flows / self._flows[0]
        powers = factor ** np.arange(len(shares))
        terms = shares * powers
        rest = terms[-1] * (1 - ratio) / (1 - ratio * factor)
        value = _series(shares, ratio, factor)
        slopes = np.append(terms[:-1], rest)
        slopes[1:] -= shares[1:] * powers[:-1]
        by_ratio = terms[-1] * ratio * (factor - 1) / (1 - ratio * factor) ** 2 / self._lag
        slopes[-1] += by_ratio
        slopes[-1 - self._lag] -= by_ratio
        slopes[0] -= value
        return value, slopes

    def log_generating(self, tilt: complex, tolerance: float) -> complex:
        return _log_generating(self.expected, self._flows / self._flows[0], self._ratio, tilt)

    def gradient(self, tilts: Complexes, weights: Complexes) -> Floats:
        by_log_expected, by_log_flows = 0.0, np.zeros(len(self._flows))
        for tilt, weight in zip(tilts, weights, strict=True):
            value, slopes = self._series_with_slopes(tilt)
            weight *= self.expected * np.expm1(tilt)
            by_log_expected += (weight * value).real
            by_log_flows += (weight * slopes).real
        by_flows = by_log_flows / np.where(self._flows > 0, self._flows, 1)
        by_shape = self._flow_gradient(by_flows)
        return by_log_expected * self._matches.log_expected_gradient() + by_shape

    def _flow_gradient(self, by_flows: Floats) -> Floats:
        """The gradient of ``by_flows @ flows``, by running `_follow_clumps` backwards."""
        product = self._product
        by_probability, by_start = np.zeros_like(product.probabilities), np.zeros(product.states)

        def retreat(law: Complexes, by_next: Floats) -> Floats:
            onward = by_next[product.successors]
            by_probability[:] += law.real[:, None] * onward
            return np.einsum("sa,sa->s", product.probabilities, onward)

        by_arrivals = by_flows[-1] * self._accepting
        for path, by_flow in zip(self._paths[::-1], by_flows[-2::-1], strict=True):
            by_law: Floats = np.zeros(product.states)
            for letters in range(len(path), 0, -1):
                by_next = np.where(self._accepting, by_arrivals, by_law) * (self._depths > letters)
                by_law = retreat(path[letters - 1], by_next)
            by_arrivals = (by_law + by_flow) * self._accepting
        by_law = np.zeros(product.states)
        for law in self._opening[-2::-1]:
            by_law = retreat(law, by_law + by_arrivals)
        self._lead_in.add_gradient(by_law, by_probability, by_start)
        return product.chain_gradient(by_probability, by_start)


class CompoundPoissonLaw(CountLaw):
    """The law of `ClumpLaw`, with shares s[k] that do not depend on the model. By default, Poisson.

    Past the last share given, they fall at the last rate.
    """

    def __init__(self, expected: float, log_gradient: Floats, shares: ArrayLike = (1,)) -> None:
        self._log_gradient, self._shares = log_gradient, np.asarray(shares, dtype=float)
        *_, before, last = math.inf, *self._shares
        self._ratio = last / before
        later = last * self._ratio / (1 - self._ratio) if self._ratio < 1 else math.inf
        self.expected = expected
        self.variance = expected * (2 * (self._shares.sum() + later) - 1)

    def log_generating(self, tilt: complex, tolerance: float) -> complex:
        return _log_generating(self.expected, self._shares, self._ratio, tilt)

    def gradient(self, tilts: Complexes, weights: Complexes) -> Floats:
        logs = np.array([self.log_generating(tilt, 0) for tilt in tilts])
        return float((weights @ logs).real) * self._log_gradient


def _log_generating(expected: float, shares: Floats, ratio: float, tilt: complex) -> complex:
    with np.errstate(over="ignore", invalid="ignore"):
        if ratio * np.exp(tilt.real) >= 1:
            return complex(math.inf)
        return complex(expected * np.expm1(tilt) * _series(shares, ratio, np.exp(tilt)))


def _series(shares: Floats, ratio: float, factor: complex) -> complex:
    """Σ (s[k] - s[k + 1]) t^k, where the shares after the last fall by this ratio."""
    weights = np.append(-np.diff(shares), shares[-1] * (1 - ratio) / (1 - ratio * factor))
    return complex(weights @ factor ** np.arange(len(shares)))
