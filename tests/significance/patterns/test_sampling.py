import numpy as np
import pytest
from support.patterns import random_model

import markovpat as mp
from markovpat.significance.patterns import (
    drawn_matches,
    lattice,
    sampling,
    scorer,
    simulated_counts,
)
from markovpat.significance.patterns.counting import Mode
from markovpat.significance.patterns.layout import Layout
from markovpat.significance.patterns.scorer import PatternScorer
from markovpat.significance.patterns.syntax import parse_pattern

MODEL = random_model(5, "ACGT", 1)


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr(simulated_counts, "_FEWEST_LETTERS", 2**21)
    monkeypatch.setattr(drawn_matches, "_DRAWN_LETTERS", 2**19)


def layout_of(*lengths):
    return Layout.of(mp.Sequences(["A" * length for length in lengths], alphabet="dna"))


def check_sampled(text, counting, layout):
    pattern, mode = parse_pattern(text, MODEL.alphabet), Mode(counting)
    exact = PatternScorer(pattern, layout, mode).moments(MODEL.chain)
    sampled = sampling.sampled_moments(pattern, MODEL.chain, layout, mode)
    assert sampled.expected == pytest.approx(exact.expected, abs=0.4 * np.sqrt(exact.variance))
    assert sampled.expected == pytest.approx(exact.expected, rel=0.05)
    assert sampled.variance == pytest.approx(exact.variance, rel=0.15)
    errors = [np.sqrt(MODEL.chain.estimation_variance(each.gradient)) for each in (sampled, exact)]
    assert errors[0] == pytest.approx(errors[1], rel=0.15)


@pytest.mark.parametrize("counting", ["overlapping", "non-overlapping", "presence"])
@pytest.mark.parametrize("text", ["ACN{3}GT", "AAAN{1,4}T", "AAAANAAAA", "GCATTACGN{0,6}C"])
def test_sampled_moments_are_close_to_the_automatons(text, counting):
    check_sampled(text, counting, layout_of(*[30, 90] * 100, 9000))


@pytest.mark.parametrize("counting", ["overlapping", "presence"])
def test_a_match_in_several_parts_counts_once(counting, monkeypatch):
    def three_parts(pattern, chain):
        texts = ["GCATTACGN{0,2}C", "GCATTACGN{3,6}C", "GCATTACGN{2,4}C"]
        parts = [parse_pattern(text, MODEL.alphabet) for text in texts]
        return [(part, lattice.Lattice.build(part, 1000)) for part in parts]

    monkeypatch.setattr(sampling, "split_into_lattices", three_parts)
    check_sampled("GCATTACGN{0,6}C", counting, layout_of(*[500] * 100))


def test_a_pattern_too_large_for_one_lattice_is_split():
    pattern = parse_pattern("ACN{40}GN{0,40}T", MODEL.alphabet)
    parts = lattice.split_into_lattices(pattern, MODEL.chain)
    lengths = [n for part, _ in parts for n in range(part.shortest, part.longest + 1)]
    assert len(parts) > 1
    assert sorted(lengths) == list(range(44, 85))


@pytest.mark.parametrize("text", ["ACN{2,5}GT>", "ACN{2}G[T>]"])
def test_anchored_moments_without_an_automaton(text, monkeypatch):
    counts = PatternScorer(parse_pattern(text, MODEL.alphabet), layout_of(4, 7, 8, 50, 50))
    exact = counts.moments(MODEL.chain)
    monkeypatch.setattr(scorer, "_automaton", lambda *_: "too many states")
    moments = counts.moments(MODEL.chain)
    assert moments.expected == pytest.approx(exact.expected, rel=1e-9)
    assert moments.variance == pytest.approx(exact.variance, rel=0.02)
    assert MODEL.chain.influence(moments.gradient - exact.gradient) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("counting", ["overlapping", "non-overlapping", "presence"])
@pytest.mark.parametrize("text", ["ACN{0,12}GN{1,3}T", "<AN{0,5}CNNG"])
def test_simulation_needs_no_lattice_of_the_whole_pattern(text, counting, monkeypatch):
    def only_fixed(pattern, chain):
        fixed = pattern.shortest == pattern.longest
        return lattice.split_into_lattices(pattern, chain) if fixed else []

    monkeypatch.setattr(sampling, "split_into_lattices", only_fixed)
    check_sampled(text, counting, layout_of(*[20, 30] * 100))


def test_a_pattern_past_every_limit_is_refused():
    with pytest.raises(mp.LimitError, match="narrow its gaps"):
        mp.pattern_table(MODEL.simulate(500), "ACN{40}GN{0,40}T>", model=MODEL)
