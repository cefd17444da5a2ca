"""Telling whether the law matched to two moments is within 0.05 + 1% of the exact score.

`auto` asks a bound first, which is free, and then a saddlepoint on the automaton, which costs a
tenth of the exact score. It computes that only if neither can vouch for the matched law.
"""

from __future__ import annotations

import math

import numpy as np

from markovpat.significance.exact.laws import CountLaw
from markovpat.significance.patterns.moments import MEAN_ERROR, CountMoments
from markovpat.significance.patterns.pattern import Pattern
from markovpat.significance.tails import gaussian_scores

# With fewer clumps than this, a count is too lumpy for a saddlepoint.
_MANY_CLUMPS = 30
# One site, on either strand, has nearly geometric clumps, so little of the bound applies to it.
_SITE_SHARE = 0.25


def _allowance(score: float) -> float:
    """Half of the tolerance, because the errors are only estimated."""
    return (0.05 + 0.01 * abs(score)) / 2


def bound_vouches(
    pattern: Pattern, moments: CountMoments, trials: int, observed: int, score: float
) -> bool:
    """Whether the first term that the matched law gets wrong is too small to matter.

    That term is about expected × overlap × surplus³ nats. The surplus is relative to the mean, and
    the overlap is how many matches one match brings along or excludes. Each letter of variable gap
    can make a clump one match larger.
    """
    expected, variance, _ = moments
    overlap = abs(variance / expected - 1) / 2 + pattern.longest * expected / trials
    clump = 1 + pattern.longest - pattern.shortest
    surplus = min(abs(observed / expected - 1) + expected**-0.5, 1.0)
    # Far above its mean, a count is reached through long clumps, however rare they are.
    far_above = observed > 2 and (observed - expected) * clump > expected
    lumpy = overlap >= 0.05 and not suits_saddlepoint(moments, observed)
    is_site = clump == 1 and len(pattern.branches) <= 2 and not pattern.mismatches
    error = expected * overlap * (_SITE_SHARE if is_site else clump) * surplus**3 / math.log(10)
    return not (far_above or lumpy) and error < _allowance(score)


def is_at_mean(moments: CountMoments, observed: int) -> bool:
    """Whether the error of an approximate mean could decide the sign of the score."""
    return abs(observed - moments.expected) < MEAN_ERROR * math.sqrt(moments.expected)


def suits_saddlepoint(moments: CountMoments, observed: int) -> bool:
    """Whether the count is large, and clumps mildly enough for the matched law's sigma too."""
    expected, variance, _ = moments
    return min(observed, expected, variance) > _MANY_CLUMPS * max(variance / expected, 1) and (
        abs((observed / expected - 1) * (1 - expected / variance)) < 0.2
    )


def saddlepoint_vouches(law: CountLaw, observed: int, score: float) -> bool:
    """Whether Barndorff-Nielsen's r*, one Newton step from a guess, agrees with the score."""
    expected, variance = law.expected, law.variance
    target = observed - math.copysign(0.5, score)
    tilt = math.log(target / expected) * expected / variance
    # An imaginary step in the tilt gives the tilted law's mean and variance together.
    step = 0.3 / math.sqrt(variance)
    with np.errstate(all="ignore"):
        level, moved = (
            law.log_generating(tilt, 1e-5).real,
            law.log_generating(tilt + step * 1j, 1e-5),
        )
    shortfall, spread = target - moved.imag / step, 2 * (level - moved.real) / step**2
    if not (spread > 0 and abs(shortfall) < 0.2 * abs(target - expected)):
        return False
    rate = tilt * target - level + shortfall**2 / (2 * spread)
    if rate < 0.01:  # r* is 0 / 0 at the mean, where any two laws of one variance agree.
        return True
    root = math.sqrt(2 * rate)
    scale = 2 * math.sinh(abs(tilt + shortfall / spread) / 2) * math.sqrt(spread)
    deviations = math.copysign(root + math.log(scale / root) / root, target - expected)
    check = gaussian_scores([expected + deviations * math.sqrt(variance)], [expected], [variance])
    return bool(abs(check.score[0] - score) < _allowance(score))
