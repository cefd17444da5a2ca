"""Carry a tilted law that will not settle to the end of long stretches.

Long clumps, counts near their maximum and slowly mixing chains leave several modes of the tilted
transfer matrix alive. After a walk they are few, so Arnoldi's process gives a small matrix that
acts on them as the large one does, and repeated squaring takes that to any power.
"""

from __future__ import annotations

import math

import numpy as np

from markovpat.arrays import Complexes, Floats, Integers
from markovpat.significance.exact.product import Product

_MAX_MODES = 48  # On top of the pattern's span, since a cycle of that length has as many modes.
_RESIDUAL = 1e-14
# Below this log growth per letter, G may be close to 1 and its small difference is what matters.
_GENTLE = 0.01


def extrapolate(
    product: Product,
    tilt: complex,
    laws: Complexes,
    growths: Complexes,
    closing: Floats,
    distances: Integers,
) -> Complexes:
    """What each of several ``distances`` of further letters adds to log G.

    ``laws`` and ``growths`` are the end of a walk; ``closing`` is 1 on the closing states.
    """
    gentle = bool(np.abs(growths).max() < _GENTLE)
    drift = 0.0 if gentle else float(growths.real.mean())
    # Each state is measured against its own usual share, or the rare ones would be lost.
    scale = np.exp(np.cumsum(growths.real - drift) - (growths.real - drift).sum()) @ np.abs(laws)
    scale = np.where(scale > 1e-290, scale, 1)
    basis, deviation = _arnoldi(product, tilt, laws[-1], scale, drift, gentle)
    logs, rows = _powers(deviation, distances)
    # The first basis vector sums to 1, and in the gentle case the others sum to 0.
    sums = np.eye(1, len(basis))[0] if gentle else basis.sum(axis=1)
    closed = np.expm1(tilt) * (basis @ closing)
    return logs + drift * distances + complex_log1p(rows @ (sums + closed) + closed[0])


def _arnoldi(
    product: Product, tilt: complex, law: Complexes, scale: Floats, drift: float, gentle: bool
) -> tuple[Complexes, Complexes]:
    """A basis that starts with ``law``, and the transfer matrix on it, less the identity.

    In the gentle case the first coordinate is a vector's sum, whose change is known to full
    relative accuracy from the chance of a match.
    """
    modes = min(_MAX_MODES + int(product.depths[-1]), product.states)
    basis = np.zeros((modes + 1, product.states), dtype=complex)
    duals = np.zeros_like(basis)
    deviation = np.zeros((modes, modes + 1), dtype=complex)
    basis[0] = law
    duals[0] = 1 if gentle else (law / scale).conj() / scale / np.linalg.norm(law / scale) ** 2
    unit, remainder = np.linalg.norm(law / scale), 1.0
    for mode in range(modes):
        moved = product.advance(basis[mode])
        gain = np.expm1(tilt) * moved[product.accepting].sum()
        moved[product.accepting] *= np.exp(tilt)
        moved = moved * np.exp(-drift) - basis[mode]
        for _ in range(2):  # One pass of Gram-Schmidt leaves too much behind.
            for known in (slice(1), slice(1, mode + 1)):
                shares = duals[known] @ moved
                deviation[mode, known] += shares
                moved -= shares @ basis[known]
        if gentle:
            deviation[mode, 0] = gain
        residual = float(np.linalg.norm(moved / scale) / unit)
        remainder *= min(residual, 1)
        if remainder < _RESIDUAL:
            break
        deviation[mode, mode + 1], basis[mode + 1] = residual, moved / residual
        duals[mode + 1] = (basis[mode + 1] / scale).conj() / scale / unit**2
    return basis[: mode + 1], deviation[: mode + 1, : mode + 1]


def _powers(deviation: Complexes, exponents: Integers) -> tuple[Floats, Complexes]:
    """The first row of (I + deviation)^n for each n, as exp(log) · (first row of I + row).

    Keeping the identity apart preserves differences from it that are far below rounding.
    """
    identity = np.eye(len(deviation))
    logs = np.zeros(len(exponents))
    rows = np.zeros((len(exponents), len(deviation)), dtype=complex)
    log_scale = 0.0
    for bit in range(int(exponents.max()).bit_length()):
        chosen = np.flatnonzero(exponents >> bit & 1)
        if chosen.size:
            moved = rows[chosen] + rows[chosen] @ deviation + deviation[0]
            sizes = _rescaling(np.abs(moved + identity[0]).max(axis=1))
            rows[chosen] = moved / sizes[:, None] + (1 / sizes[:, None] - 1) * identity[0]
            logs[chosen] += log_scale + np.log(sizes)
        deviation = 2 * deviation + deviation @ deviation
        size = float(_rescaling(np.abs(deviation + identity).max()))
        deviation = deviation / size + (1 / size - 1) * identity
        log_scale = 2 * log_scale + math.log(size)
    return logs, rows


def _rescaling(sizes: Floats) -> Floats:
    """The sizes where they stray far from 1, and otherwise exactly 1."""
    return np.where((sizes > 1e30) | ((sizes > 0) & (sizes < 0.25)), sizes, 1)


def complex_log1p(values: Complexes) -> Complexes:
    """Unlike NumPy's, this keeps the real part of a small complex value."""
    real, imag = values.real, values.imag
    with np.errstate(divide="ignore", invalid="ignore"):
        near = np.log1p(real * (2 + real) + imag * imag) / 2
        modulus = np.where(np.abs(values) < 0.5, near, np.log(np.abs(1 + values)))
    return modulus + 1j * np.arctan2(imag, 1 + real)
