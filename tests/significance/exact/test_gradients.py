"""Gradients against finite differences."""

from dataclasses import replace

import numpy as np
import pytest
from support.enumeration import dna_automaton, random_chain

from markovpat.markov.chain import Chain
from markovpat.sequences.stretches import Stretches
from markovpat.significance.exact.moments import count_moments
from markovpat.significance.exact.presence import RecordKinds
from markovpat.significance.exact.tails import (
    compound_poisson_score,
    exact_score,
    large_deviation_score,
)

PATTERN = dna_automaton("ACAC", "CAT", "TTTT")
ANCHORED = replace(PATTERN, closing=np.arange(PATTERN.states) == 2)
CASES = {
    "one long stretch": (PATTERN, Stretches.single(10**5)),
    "short stretches": (PATTERN, Stretches([3, 9, 40], [500, 300, 20])),
    "listed circles": (PATTERN, Stretches([5, 7], [100, 50], [True, True])),
    "circles": (PATTERN, Stretches([12, 30], [100, 50], [True, False])),
    "non-overlapping": (PATTERN.non_overlapping(), Stretches.single(5000)),
    "anchored": (ANCHORED, Stretches([8, 5000], [900, 1])),
    "presence": (PATTERN, RecordKinds.from_stretches([9, 4, 20] * 200, np.arange(600) // 1.5)),
}


def slope_along(function, chain, direction, step=1e-4):
    def moved(distance):
        weights = chain.transitions * np.exp(distance * direction)
        return function(Chain(weights / weights.sum(axis=1)[:, None], chain.order, chain.period))

    return (moved(step) - moved(-step)) / (2 * step)


def assert_gradient(function, gradient, chain, tolerance):
    direction = np.random.default_rng(0).normal(size=gradient.shape)
    assert np.vdot(gradient, direction) == pytest.approx(
        slope_along(function, chain, direction), abs=tolerance * np.linalg.norm(gradient)
    )


@pytest.mark.parametrize("method", [exact_score, large_deviation_score, compound_poisson_score])
@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(("order", "period", "ratio"), [(0, 1, 1.3), (2, 1, 0.6), (1, 3, 0)])
def test_the_gradient_of_each_score(method, case, order, period, ratio):
    automaton, stretches = CASES[case]
    chain = random_chain(np.random.default_rng(order), 4, order, period, concentration=10)
    observed = int(ratio * count_moments(automaton, chain, stretches)[0])
    gradient = method(automaton, chain, stretches, observed).gradient
    assert_gradient(
        lambda moved: method(automaton, moved, stretches, observed).score, gradient, chain, 1e-3
    )


@pytest.mark.parametrize("case", CASES)
def test_the_gradient_of_the_mean(case):
    automaton, stretches = CASES[case]
    chain = random_chain(np.random.default_rng(1), 4, 2, 3)
    gradient = count_moments(automaton, chain, stretches, phase=1)[2]
    assert_gradient(
        lambda moved: np.log(count_moments(automaton, moved, stretches, phase=1)[0]),
        gradient,
        chain,
        1e-5,
    )


@pytest.mark.parametrize(
    ("words", "length", "observed", "tolerance"),
    [
        (["ACGTTGCAGGTCATCGAGCATTGACCA"], 10**6, 1, 1e-3),
        (["ACGTTGCAGGTCATCGAGCATTGACCA"], 10**6, 4, 1e-3),
        (["A" * 24], 10**6, 20, 1e-3),
        (["GATC", "A" * 22], 2000, 60, 1e-2),
        # These walks do not settle, and their gradient is an approximation.
        (["A" * 20], 10**8, 1000, 0.05),
        (["AC" * 8], 10**6, 400_000, 0.05),
    ],
)
def test_the_gradient_for_rare_words(words, length, observed, tolerance):
    chain = Chain([[0.3, 0.2, 0.2, 0.3]], 0)
    automaton, stretches = dna_automaton(*words), Stretches.single(length)
    gradient = exact_score(automaton, chain, stretches, observed).gradient
    assert_gradient(
        lambda moved: exact_score(automaton, moved, stretches, observed).score,
        gradient,
        chain,
        tolerance,
    )
