"""log G, the generating function of a pattern's count, for stretches of given lengths."""

from __future__ import annotations

import cmath
import math

import numpy as np

from markovpat.arrays import Complexes, Floats, Integers
from markovpat.significance.exact._walk import Walker
from markovpat.significance.exact.krylov import extrapolate
from markovpat.significance.exact.product import Product

# A walk gives up on settling after about this many letters, fewer where its laws would fill more
# cells than the second figure. The pattern's own span comes on top.
_PATIENCE, _CELLS = 1024, 4_000_000
# What is repeated of a walk that did not settle: a multiple of every likely period.
_LONG_CYCLE = 120


class Walk:
    """Walks along ``counts[i]`` stretches of ``lengths[i]`` letters, all linear or all circular.

    A circle of L letters is taken as L consecutive letters of an endless sequence, so that matches
    run through its origin and the expected count is exact. That neglects only the tie between its
    two ends: a clump across the origin is seen as two.

    Gradients are summed into ``by_probability`` and ``by_start``, as `Product.chain_gradient` takes
    them. They are exact where ``exact`` is true after the walk. Elsewhere they are those of a
    stretch that repeats the end of the walk.
    """

    def __init__(self, product: Product, lengths: Integers, counts: Floats, circular: bool) -> None:
        self.product, self.lengths, self.counts = product, lengths, counts
        self._longest, self._letters = int(lengths.max()), float(lengths @ counts)
        self._lead_in = LeadIn(product) if circular else None
        start = product.start if self._lead_in is None else self._lead_in.law
        self._closing = product.closing[:0] if circular else product.closing
        self._walker, self._laws, self._logs = _walker(product, start, self._closing, self._longest)
        self._reward = product.indicator(self._closing)
        self._cached_weights: dict[tuple[int, int], Complexes] = {}

    @property
    def exact(self) -> bool:
        """Whether the last walk settled, or reached the end of every stretch."""
        return self._walker.settled or self._walker.steps == self._longest

    def log_generating(self, tilt: complex, tolerance: float) -> complex:
        """log G of the count over all the stretches."""
        if cmath.isinf(tilt):
            return complex(self.log_absences() @ self.counts)
        total = self.repeated_total(tilt, tolerance)
        return total if self.exact else complex(self._each(tilt) @ self.counts)

    def repeated_total(self, tilt: complex, tolerance: float) -> complex:
        """log G, were the rest of each stretch to repeat the end of the walk."""
        self._walker.walk(tilt, tolerance, self._letters)
        return complex(np.vdot(self._weights(), self._logs[:, : self._walker.steps]))

    def log_absences(self) -> Floats:
        """For one stretch of each length, the log probability that it holds no match."""
        self._walker.walk(-np.inf, 0, self._letters)
        return self._each(-np.inf).real

    def extreme_count(self, direction: int) -> float:
        """The greatest count that the stretches can hold, or with direction -1 the least."""
        product, steps = self.product, self._logs.shape[1]
        sources, letters = np.nonzero(product.probabilities)
        targets = product.successors[sources, letters]
        gains = direction * product.indicator(product.accepting)
        counts = np.where(self._laws[0].real > 0, 0, -np.inf)
        extremes = np.zeros(steps + 1)
        for step in range(1, steps + 1):
            earlier, counts = counts, np.full(product.states, -np.inf)
            np.maximum.at(counts, targets, earlier[sources])
            counts += gains
            extremes[step] = (counts + direction * self._reward).max()
        # The best path ends up on a cycle, whose length shows in what each letter adds.
        added = np.diff(extremes)[steps // 2 :]
        cycle = next(n for n in range(1, len(added) + 1) if np.array_equal(added[n:], added[:-n]))
        folded, cycles = _fold(self.lengths, steps, cycle)
        return float(direction * (extremes[folded] + cycles * added[-cycle:].sum()) @ self.counts)

    def add_gradient(
        self,
        tilt: complex,
        tolerance: float,
        weights: complex | Floats,
        by_probability: Floats,
        by_start: Floats,
    ) -> None:
        """Add the real part of ∇ log G times a weight: one in all, or one for each length."""
        self._walker.walk(tilt, tolerance, self._letters)
        if isinstance(weights, np.ndarray):
            uses = self._uses(weights * self.counts)
        else:
            uses = self._weights() * weights
        logs = self._logs[:, : self._walker.steps]
        alive = np.isfinite(logs.real)
        seeds = np.expm1(tilt) * uses * np.exp(-np.where(alive, logs, 0)) * alive
        if not alive[0, -1]:
            seeds = seeds[:, :-1].copy()
        if self._lead_in is None:
            self._walker.differentiate(seeds, self._reward, by_probability, by_start)
        else:
            by_law = np.zeros_like(by_start)
            self._walker.differentiate(seeds, self._reward, by_probability, by_law)
            self._lead_in.add_gradient(by_law, by_probability, by_start)

    def _cycle(self) -> int:
        """How many of the last walk's letters are repeated to fill a longer stretch."""
        period = self.product.chain.period if self.exact else _LONG_CYCLE
        return min(period, self._walker.steps)

    def _uses(self, counts: Floats) -> Complexes:
        """How many times stretches so counted use each of the walk's logs."""
        folded, cycles = _fold(self.lengths, self._walker.steps, self._cycle())
        uses = np.empty((2, self._walker.steps), dtype=complex)
        uses[1] = np.bincount(folded - 1, counts, self._walker.steps)
        uses[0] = np.cumsum(uses[1, ::-1])[::-1]
        uses[0, -self._cycle() :] += cycles @ counts
        uses[1] *= len(self._closing) > 0
        return uses

    def _weights(self) -> Complexes:
        key = self._walker.steps, self._cycle()
        if key not in self._cached_weights:
            self._cached_weights[key] = self._uses(self.counts)
        return self._cached_weights[key]

    def _each(self, tilt: complex) -> Complexes:
        """log G for one stretch of each length, from the last walk."""
        steps = self._walker.steps
        growths, closings = self._logs[:, :steps]
        folded, cycles = _fold(self.lengths, self._walker.steps, self._cycle())
        totals = np.cumsum(growths)
        logs = totals[folded - 1] + closings[folded - 1]
        longer = cycles > 0
        if np.isneginf(totals[-1].real):
            logs[longer] = -np.inf
        elif self.exact:
            logs += cycles * growths[-self._cycle() :].sum()
        else:
            recent = slice(steps - _LONG_CYCLE, steps)
            logs[longer] = totals[-1] + extrapolate(
                self.product,
                tilt,
                self._laws[1:][recent],
                growths[recent],
                self._reward,
                self.lengths[longer] - steps,
            )
        return logs


class LeadIn:
    """The law of the product's state far into a stretch, at the start of a period."""

    def __init__(self, product: Product) -> None:
        self._walker, laws, _ = _walker(product, product.start, product.closing[:0], math.inf)
        self._walker.walk(0, 0, 0)
        self.law = laws[self._walker.steps].real

    def add_gradient(self, by_law: Floats, by_probability: Floats, by_start: Floats) -> None:
        """Add the gradient of ``law @ by_law``."""
        seeds = np.zeros((2, self._walker.steps), dtype=complex)
        seeds[1, -1] = 1
        self._walker.differentiate(seeds, by_law, by_probability, by_start)


def _fold(lengths: Integers, steps: int, cycle: int) -> tuple[Integers, Integers]:
    """Each length as one of at most ``steps``, plus a number of cycles."""
    cycles = np.maximum(-((steps - lengths) // cycle), 0)
    return lengths - cycles * cycle, cycles


def _walker(
    product: Product, start: Floats, closing: Integers, longest: float
) -> tuple[Walker, Complexes, Complexes]:
    """A walker, and the laws and logs that it fills."""
    patience = max(min(_PATIENCE, _CELLS // product.states), _LONG_CYCLE)
    period = product.chain.period
    steps = period * (1 + (patience + 4 * int(product.depths[-1])) // period)
    # Finishing a stretch that is not much longer is as quick as extrapolating, and safer.
    if longest <= max(steps, min(4 * _PATIENCE, _CELLS // product.states)):
        steps = int(longest)
    laws = np.empty((steps + 1, product.states), dtype=complex)
    logs = np.empty((2, steps), dtype=complex)
    laws[0] = start
    moves = product.successors, product.probabilities
    return Walker(*moves, product.accepting, closing, period, laws, logs), laws, logs
