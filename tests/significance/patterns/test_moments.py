from random import Random

import numpy as np
import pytest
from support.patterns import enumerated_law, mean_and_variance, random_model, random_pattern

import markovpat as mp
from markovpat.markov.chain import Chain
from markovpat.sequences.alphabet import DNA
from markovpat.significance.exact.moments import count_moments
from markovpat.significance.patterns.lattice import Lattice
from markovpat.significance.patterns.layout import Layout
from markovpat.significance.patterns.moments import MEAN_ERROR, Occurrences
from markovpat.significance.patterns.recogniser import compile_automaton
from markovpat.significance.patterns.syntax import parse_pattern


def lattice_moments(pattern, chain, layout, phase=None):
    lattice = Lattice.build(pattern, 10_000)
    return Occurrences(lattice, chain, phase).moments(layout, lattice.paired(chain))


def layout_of(lengths):
    return Layout.of(mp.Sequences(["A" * length for length in lengths], alphabet="dna"))


def parsed(plain, model):
    return parse_pattern(plain.text, model.alphabet, plain.mismatches)


@pytest.mark.parametrize("seed", range(12))
def test_the_mean_equals_enumeration(seed):
    model = random_model(seed, "AB", seed % 3, period=3 if seed % 2 else 1)
    plain = random_pattern(Random(seed), "AB", mismatches=seed % 4 == 0)
    expected, _ = mean_and_variance(enumerated_law(plain, model, [3, 8]))
    moments = lattice_moments(parsed(plain, model), model.chain, layout_of([3, 8]))
    assert moments.expected == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_the_variance_of_a_fixed_length_equals_enumeration(seed):
    model = random_model(seed, "AB", seed % 3)
    plain = random_pattern(Random(seed), "AB", size=5, gaps=False)
    _, variance = mean_and_variance(enumerated_law(plain, model, [6, 9]))
    moments = lattice_moments(parsed(plain, model), model.chain, layout_of([6, 9]))
    assert moments.variance == pytest.approx(variance, rel=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_the_gradient_equals_finite_differences(seed):
    model = random_model(seed, "ACGT", seed % 3, period=3 if seed % 2 else 1)
    pattern, chain = parsed(random_pattern(Random(seed), "ACGT"), model), model.chain
    layout = layout_of([5, 40])
    step = np.random.default_rng(seed).normal(0, 1e-6, chain.transitions.shape)
    step -= (step * chain.transitions).sum(axis=1, keepdims=True)
    moved = Chain(chain.transitions * (1 + step), chain.order, chain.period)
    before, after = (lattice_moments(pattern, each, layout) for each in (chain, moved))
    change = np.log(after.expected / before.expected)
    assert change == pytest.approx((before.gradient * step).sum(), rel=1e-3)


@pytest.mark.parametrize("text", ["GCCNNNNNGGC", "GAYNNNNRTC", "CCWGG|CCSGG", "RGATCY"])
def test_the_renewal_formula_is_close_to_the_automaton(text):
    chain, layout = random_model(1, "ACGT", 2).chain, Layout.single(100_000)
    pattern = parse_pattern(text, DNA)
    lattice = Lattice.build(pattern, 10_000)
    moments = Occurrences(lattice, chain).separate_moments(layout, lattice.paired(chain))
    exact = count_moments(compile_automaton(pattern, restarts=True), chain, layout.stretches)
    assert moments.expected == pytest.approx(exact[0], abs=MEAN_ERROR * np.sqrt(exact[0]))
    assert moments.variance == pytest.approx(exact[1], rel=0.01)
