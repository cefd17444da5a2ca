"""The law of the number of matches in some stretches."""

from __future__ import annotations

import math

import numpy as np

from markovpat.arrays import Complexes, Floats
from markovpat.errors import LimitError
from markovpat.sequences.stretches import Stretches
from markovpat.significance.exact._inversion import Inversion
from markovpat.significance.exact._saddle import Law
from markovpat.significance.exact.circles import walks
from markovpat.significance.exact.product import Product

MIN_EXPECTED = 1e-250
"""The least expected count, other than 0, that these methods can work with."""

# log G = E tilt + V tilt² / 2 + ..., and walks keep the real and imaginary parts apart, so these
# tilts give the derivatives without the cancellation of a finite difference.
_MEAN_TILT, _VARIANCE_TILT, _SLOPE_TILT = 1e-20, 1e-4j, 1e-9j
_GRADIENT_TOLERANCE = 1e-6


class CountLaw(Law):
    """A law whose generating function can be differentiated with respect to a chain's log π."""

    def log_generating(self, tilt: complex, tolerance: float) -> complex:
        """log E[exp(tilt · N)], to within an absolute tolerance."""
        raise NotImplementedError

    def gradient(self, tilts: Complexes, weights: Complexes) -> Floats:
        """The real part of Σ weights · ∇ log G(tilts)."""
        raise NotImplementedError

    def allows(self, observed: int) -> bool:
        """Whether a count lies between the least and the greatest that are possible."""
        return True

    def score_gradient(self, inversion: Inversion) -> Floats:
        """The gradient of the score that an inversion has just found."""
        return self.gradient(*inversion.quadrature())

    def log_expected_gradient(self) -> Floats:
        """The gradient of log E."""
        weight = 1 / (_MEAN_TILT * self.expected) if self.expected else 0
        return self.gradient(np.array([_MEAN_TILT], complex), np.array([weight], complex))


class MatchLaw(CountLaw):
    """The number of letters at which a match ends."""

    def __init__(self, product: Product, stretches: Stretches) -> None:
        self.product = product
        present = (stretches.lengths > 0) & (stretches.counts > 0)
        lengths, closed = stretches.lengths[present], stretches.closed[present]
        parts = walks(product, lengths, closed, stretches.counts[present] * 1.0)
        self._walks = [walk for walk, _ in parts]
        self._all_exact = True
        self.expected = self.log_generating(_MEAN_TILT, 0).real / _MEAN_TILT
        check_underflow(product, self.expected, lengths.max(initial=0))
        curvature = self.log_generating(_VARIANCE_TILT, 0).real / (_VARIANCE_TILT**2).real
        self.variance = max(2 * curvature, 0)

    def log_generating(self, tilt: complex, tolerance: float) -> complex:
        total = 0j
        for walk in self._walks:
            total += walk.log_generating(tilt, tolerance)
        return total

    def allows(self, observed: int) -> bool:
        direction = 1 if observed > self.expected else -1
        extreme = sum(walk.extreme_count(direction) for walk in self._walks)
        return direction * observed <= direction * extreme

    def gradient(self, tilts: Complexes, weights: Complexes) -> Floats:
        sums = np.zeros_like(self.product.probabilities), np.zeros(self.product.states)
        sizes = np.abs(weights)
        self._all_exact = True
        # Weights far above 1 are the sign of terms that cancel.
        error = _GRADIENT_TOLERANCE * min(sizes.max(initial=0), 1)
        for node in np.flatnonzero(sizes > error):
            tolerance = error / sizes[node]
            for walk in self._walks:
                walk.add_gradient(tilts[node], tolerance, weights[node], *sums)
                self._all_exact &= walk.exact
            if not self._all_exact:
                break
        return self.product.chain_gradient(*sums)

    def score_gradient(self, inversion: Inversion) -> Floats:
        gradient = super().score_gradient(inversion)
        if self._all_exact or math.isinf(inversion.saddle):
            return gradient
        return self._saddle_gradient(inversion)

    def _saddle_gradient(self, inversion: Inversion) -> Floats:
        """An approximation for walks that do not settle, which takes a count of many dozens.

        The gradient of a log tail is the excess of each transition over what the model predicts,
        given the tail. The walk at the saddle shows which transitions come with a match; they are
        scaled to the number of matches in excess.
        """
        tilt = inversion.saddle
        total = sum(walk.repeated_total(tilt + _SLOPE_TILT, 0) for walk in self._walks)
        walked_excess = total.imag / _SLOPE_TILT.imag - self.expected
        weight = inversion.excess / walked_excess if walked_excess else 0
        sums = np.zeros_like(self.product.probabilities), np.zeros(self.product.states)
        for walk in self._walks:
            walk.add_gradient(tilt, _GRADIENT_TOLERANCE, weight, *sums)
        return self.product.chain_gradient(*sums)


def check_underflow(product: Product, expected: float, longest: int) -> None:
    """Refuse a pattern that is possible, but too improbable for floating point."""
    depths = product.depths[product.accepting]
    if expected < MIN_EXPECTED and (expected > 0 or (depths <= longest).any()):
        raise LimitError(
            f"the pattern is expected fewer than {MIN_EXPECTED:g} times, the limit for this "
            "method; use a shorter pattern"
        )
