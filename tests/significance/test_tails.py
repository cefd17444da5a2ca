import math

import mpmath
import numpy as np
import pytest
from scipy import stats

from markovpat.significance._binomial import log_incomplete_beta
from markovpat.significance.tails import (
    binomial_scores,
    compound_poisson_scores,
    gaussian_scores,
    matched_scores,
)


def log_binomial_tail(count, trials, chance, upper):
    """By adding up the terms from the count outwards, to 40 digits."""
    with mpmath.workdps(40):
        chance = mpmath.mpf(chance)
        first = (
            mpmath.log(mpmath.binomial(trials, count))
            + count * mpmath.log(chance)
            + (trials - count) * mpmath.log1p(-chance)
        )
        odds, term, total = chance / (1 - chance), mpmath.mpf(1), 0
        while term > 1e-14 * total:
            total += term
            if upper:
                term, count = term * odds * (trials - count) / (count + 1), count + 1
            else:
                term, count = term / odds * count / (trials - count + 1), count - 1
        return float(first + mpmath.log(total))


@pytest.mark.parametrize(
    ("trials", "chance", "count"),
    [
        (10, 0.3, 10),
        (10, 0.3, 0),
        (9996, 0.0814154, 1221),
        (4_639_668, 1.5e-5, 70),
        (4_639_668, 1.5e-5, 69),
        (4_639_668, 1e-9, 1),
        (10**8, 1e-6, 45_000),
        (10**10, 1e-13, 0),
        (10**10, 1e-9, 3),
        (10**10, 1e-9, 12),
        (10**10, 1e-5, 100_100),
        (10**10, 1e-4, 1_750_000),
        (10**10, 1e-4, 400_000),
        (10**10, 0.25, 2_530_000_000),
        (10**10, 0.25, 2_470_000_000),
    ],
)
def test_binomial_tails_agree_with_mpmath(trials, chance, count):
    upper = count >= trials * chance
    score = binomial_scores([count], [trials * chance], [trials]).score[0]
    expected = log_binomial_tail(count, trials, chance, upper)
    assert -abs(score) * math.log(10) == pytest.approx(expected, rel=1e-9)
    assert (score > 0) == upper


def test_the_incomplete_beta_agrees_with_mpmath_on_both_sides_of_its_mean():
    random = np.random.default_rng(0)
    for x, a, b in zip(random.random(60), *np.exp(random.uniform(-1, 5, (2, 60))), strict=True):
        with mpmath.workdps(150):
            expected = float(mpmath.log(mpmath.betainc(a, b, 0, x, regularized=True)))
        assert log_incomplete_beta(x, a, b) == pytest.approx(expected, rel=1e-9, abs=1e-140)


def test_impossible_and_certain_counts():
    scores = binomial_scores([0, 1, 5, 6], [0, 0, 5, 2], [5, 5, 5, 5])
    assert scores.score.tolist() == [0, math.inf, 0, math.inf]
    assert not scores.slope.any()


def clumps_of(overlap, rows):
    return np.array([[overlap], [0], [0], [0]]) * np.ones(rows)


@pytest.mark.parametrize(
    "scores",
    [
        lambda count, mean: binomial_scores(count, mean, 5000),
        lambda count, mean: gaussian_scores(count, mean, 1.4 * mean),
        lambda count, mean: compound_poisson_scores(count, mean, clumps_of(0.2, len(count))),
    ],
)
def test_slopes_are_derivatives_by_the_log_mean(scores):
    count, mean = np.array([0, 3, 9, 60, 150]), np.array([6.0, 20, 0.1, 110, 40])
    difference = scores(count, mean * 1.00001).score - scores(count, mean / 1.00001).score
    assert scores(count, mean).slope == pytest.approx(-difference / 2e-5, rel=1e-4)


def test_gaussian_scores_go_past_the_range_of_a_float():
    z = np.array([-300, -19.9, -1, 0.5, 20.1, 1000])
    expected = -np.sign(z) * stats.norm.logsf(np.abs(z)) / math.log(10)
    assert gaussian_scores(1e6 + 100 * z, 1e6, 1e4).score == pytest.approx(expected, rel=1e-10)


def polya_aeppli(mean, overlap, most):
    """The law of a Poisson number of geometric clumps, by Panjer's recursion."""
    stay, sizes = overlap / (1 + overlap), np.arange(1, most)
    rate = mean * (1 - stay)
    weights, law = rate * sizes * (1 - stay) * stay ** (sizes - 1), [math.exp(-rate)]
    for count in range(1, most):
        law.append(weights[:count] @ law[::-1] / count)
    return np.array(law)


def scores_of(law, counts, mean):
    upper, lower = np.cumsum(law[::-1])[::-1], np.cumsum(law)
    return np.where(counts >= mean, -np.log10(upper[counts]), np.log10(lower[counts]))


@pytest.mark.parametrize("mean", [1e-3, 0.7, 5.5, 40.5])
@pytest.mark.parametrize("overlap", [0, 0.02, 1.5])
def test_compound_poisson_equals_panjers_recursion(mean, overlap):
    counts = np.arange(60)
    expected = scores_of(polya_aeppli(mean, overlap, 400), counts, mean)
    clumps = clumps_of(overlap, 60)
    assert compound_poisson_scores(counts, mean, clumps).score == pytest.approx(expected, abs=1e-5)
    quick = matched_scores(counts, mean, mean * (1 + 2 * overlap)).score
    assert quick == pytest.approx(expected, abs=0.04)


def test_a_widened_law_is_the_negative_binomial():
    counts, mean, shape = np.arange(200), 12.5, 4
    law = stats.nbinom.pmf(np.arange(2000), shape, shape / (shape + mean))
    scores = matched_scores(counts, mean, mean + mean**2 / shape, clumps_of(0, 200)).score
    assert scores == pytest.approx(scores_of(law, counts, mean), abs=0.01)


@pytest.mark.parametrize("margin", [12, 50, 400])
def test_a_narrowed_law_is_close_to_the_hypergeometric(margin):
    law = stats.hypergeom(4 * margin + 1, margin, margin)
    counts = np.arange(max(int(law.ppf(1e-4)), 0), int(law.isf(1e-4)) + 1)
    expected = scores_of(law.pmf(np.arange(margin + 1)), counts, law.mean())
    assert matched_scores(counts, law.mean(), law.var()).score == pytest.approx(expected, rel=0.12)


@pytest.mark.parametrize("mean", [1e-12, 0.3, 4, 30, 1000])
@pytest.mark.parametrize("dispersion", [0, 0.05, 0.56, 1, 1.7, 40])
@pytest.mark.parametrize("error", [0, 0.01, 3])
def test_matched_scores_are_finite_and_rise_with_the_count(mean, dispersion, error):
    counts = np.unique(np.r_[:60, np.geomspace(60, 1e7, 200).astype(int), 990:1010])
    errors = np.full(len(counts), float(error))
    scores, slopes = matched_scores(counts, mean, dispersion * mean, error=errors)
    assert np.isfinite(scores).all() and np.isfinite(slopes).all()
    assert (np.diff(scores) > 0).all()
