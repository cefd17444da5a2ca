"""The count on circles that are short enough for every one of them to be listed.

On a circle, each letter has a context. The chance of the letters is taken as the product of their
transitions, scaled to sum to 1 over all circles, which no choice of origin changes. Only on the
shortest circles does that differ much from a window on an endless sequence, as `Walk` takes it.
"""

from __future__ import annotations

import cmath

import numpy as np

from markovpat.arrays import Complexes, Flags, Floats, Integers
from markovpat.errors import DataError
from markovpat.significance.exact.automaton import Automaton
from markovpat.significance.exact.krylov import complex_log1p
from markovpat.significance.exact.product import Product
from markovpat.significance.exact.walk import Walk

MAX_LISTED = 2**18
"""The most circles of one length that are listed: those of 9 bases, or 4 amino acids."""


def is_listed(lengths: Integers, closed: Flags, size: int) -> Flags:
    """Which stretches are circles to be listed: none, if any stretch is too long for that.

    Beside longer stretches they add little, and listing them for each word would be slow.
    """
    return closed & bool(lengths.max(initial=0) * np.log2(max(size, 2)) <= np.log2(MAX_LISTED))


def walks(
    product: Product, lengths: Integers, closed: Flags, counts: Floats
) -> list[tuple[Walk | Circles, Flags]]:
    """What gives log G for each kind of stretch, and which stretches are of that kind."""
    listed = is_listed(lengths, closed, product.chain.size) & (product.chain.period == 1)
    parts: list[tuple[Walk | Circles, Flags]] = [
        (Walk(product, lengths[chosen], counts[chosen], circular), chosen)
        for circular in (False, True)
        if (chosen := ~listed & (closed == circular)).any()
    ]
    if listed.any():
        parts.append((Circles(product, lengths[listed], counts[listed]), listed))
    return parts


class Circles:
    """``counts[i]`` circles of ``lengths[i]`` letters. The methods are those of `Walk`."""

    exact = True

    def __init__(self, product: Product, lengths: Integers, counts: Floats) -> None:
        self._product, self._counts = product, counts
        self._laws, self._slopes = zip(*(_list(product, n) for n in lengths.tolist()), strict=True)

    def log_generating(self, tilt: complex, tolerance: float) -> complex:
        logs = np.array([_tilted(law, tilt)[0] for law in self._laws])
        return complex(logs.real @ self._counts, logs.imag @ self._counts)

    repeated_total = log_generating

    def log_absences(self) -> Floats:
        return np.array([_tilted(law, -np.inf)[0].real for law in self._laws])

    def extreme_count(self, direction: int) -> float:
        extremes = [np.flatnonzero(law)[-1 if direction > 0 else 0] for law in self._laws]
        return float(extremes @ self._counts)

    def add_gradient(
        self,
        tilt: complex,
        tolerance: float,
        weights: complex | Floats,
        by_probability: Floats,
        by_start: Floats,
    ) -> None:
        for law, slopes, weight in zip(
            self._laws, self._slopes, weights * self._counts, strict=True
        ):
            by_law = (weight * _tilted(law, tilt)[1]).real
            self._product.add_by_transition(by_law @ slopes, by_probability)


def _tilted(law: Floats, tilt: complex) -> tuple[complex, Complexes]:
    """log G, and its derivatives by the probabilities, up to a constant."""
    counts = np.arange(len(law))
    if cmath.isinf(tilt):
        with np.errstate(divide="ignore"):
            rest = law[1:].sum()
            log = np.log1p(-rest) if rest < 0.5 else np.log(law[0])
        return complex(log), (counts > 0) * complex(-1 / law[0] if law[0] else 0)
    if abs(tilt.real) * len(law) < 1:
        gains = np.expm1(complex(tilt) * counts)
        return complex(complex_log1p(law @ gains)), gains / (1 + law @ gains)
    top = (tilt.real * counts)[law > 0].max()
    powers = np.exp(np.where(law > 0, tilt * counts - top, -np.inf).astype(complex))
    return complex(top + np.log(law @ powers)), powers / (law @ powers)


def _list(product: Product, length: int) -> tuple[Floats, Floats]:
    """The probability of each count, and its derivatives by each log π."""
    chain = product.chain
    letters = np.indices((chain.size,) * length, np.uint8).reshape(length, -1)
    cells = np.zeros(letters.shape, np.int32)
    for place in range(length):
        for earlier in range(place - chain.order, place + 1):
            cells[place] = cells[place] * chain.size + letters[earlier % length]
    chances = chain.transitions.ravel()[cells].prod(axis=0)
    if not chances.any():
        raise DataError(f"the model allows no circle of {length} letters; add a pseudocount")
    chances /= chances.sum()
    counts = _counts(product.automaton, letters)
    law, size = np.bincount(counts, chances), chain.transitions.size
    uses = sum(np.bincount(counts * size + row, chances, len(law) * size) for row in cells)
    uses = np.reshape(uses, (len(law), size))
    return law.astype(float), uses - np.outer(law, uses.sum(axis=0))


def _counts(automaton: Automaton, letters: Integers) -> Integers:
    """The matches that start in the first lap of each circle, found by reading on round it."""
    length, circles = letters.shape
    states, counts = np.zeros(circles, np.int32), np.zeros(circles, np.int64)
    # A match that also ended a lap earlier has been counted. If the search restarts, then so has
    # any match that ends a lap or more after the first one.
    seen, found = np.zeros(letters.shape, np.bool_), np.zeros(circles, np.bool_)
    for place in range(length + automaton.span - 1):
        states = automaton.successors[states, letters[place % length]]
        ends = automaton.accepting[states]
        counts += ends & ~seen[place % length]
        found |= ends
        seen[place % length] = found if automaton.restarts else ends
    return counts
