from random import Random

import numpy as np
import pytest
from support.patterns import random_model, random_pattern

import markovpat as mp
from markovpat.significance.patterns import drawn_matches, sampling, scorer, simulated_counts
from markovpat.significance.patterns.counting import Mode
from markovpat.significance.patterns.lattice import Lattice
from markovpat.significance.patterns.layout import Layout
from markovpat.significance.patterns.moments import Occurrences
from markovpat.significance.patterns.scorer import PatternScorer
from markovpat.significance.patterns.syntax import parse_pattern

MODEL = random_model(5, "ACGT", 1)
CODON_MODEL = random_model(6, "ACGT", 1, period=3)
COUNTINGS = ["overlapping", "non-overlapping", "presence"]


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr(simulated_counts, "_FEWEST_LETTERS", 2**21)
    monkeypatch.setattr(drawn_matches, "_DRAWN_LETTERS", 2**19)


def layout_of(*lengths):
    return Layout.of(mp.Sequences(["A" * length for length in lengths], alphabet="dna"))


def check_sampled(text, counting, layout, model=MODEL, phase=None, mismatches=0):
    pattern, mode = parse_pattern(text, model.alphabet, mismatches), Mode(counting, phase=phase)
    exact = PatternScorer(pattern, layout, mode).moments(model.chain)
    sampled = sampling.Sampler(pattern, model.chain, layout, mode).moments()
    assert sampled.expected == pytest.approx(exact.expected, abs=0.4 * np.sqrt(exact.variance))
    assert sampled.expected == pytest.approx(exact.expected, rel=0.05)
    assert sampled.variance == pytest.approx(exact.variance, rel=0.15)
    errors = [np.sqrt(model.chain.estimation_variance(each.gradient)) for each in (sampled, exact)]
    assert errors[0] == pytest.approx(errors[1], rel=0.15)


@pytest.mark.parametrize("counting", COUNTINGS)
@pytest.mark.parametrize("text", ["ACN{3}GT", "AAAN{1,4}T", "AAAANAAAA", "GCATTACGN{0,6}C"])
def test_sampled_moments_are_close_to_the_automatons(text, counting):
    check_sampled(text, counting, layout_of(*[30, 90] * 100, 9000))


@pytest.mark.parametrize("seed", range(6))
def test_a_lattice_of_paths_sums_the_chances_of_every_shape(seed):
    plain = random_pattern(Random(seed), "ACGT", mismatches=seed % 2)
    plain = plain._replace(branches=plain.branches[:1])
    (branch,) = parse_pattern(plain.text, MODEL.alphabet).branches
    # The parser joins neighbours of one class, which leaves fewer shapes.
    elements = [
        ("".join(x for i, x in enumerate("ACGT") if bits >> i & 1), *bounds)
        for bits, *bounds in branch.elements
    ]
    shapes = plain._replace(branches=[(False, elements, False)]).shapes()
    texts = ("".join(f"[{members}]" for members in classes) for _, classes, _ in shapes)
    lattices = (
        Lattice.build(parse_pattern(text, MODEL.alphabet, plain.mismatches), 9999) for text in texts
    )
    paths = Occurrences(Lattice.of_paths(branch, 4, plain.mismatches), MODEL.chain)
    assert paths.probability == pytest.approx(
        sum(Occurrences(each, MODEL.chain).probability for each in lattices)
    )


@pytest.mark.parametrize("counting", COUNTINGS)
@pytest.mark.parametrize(
    ("text", "mismatches"),
    [
        ("GCATTACGN{0,6}C", 0),
        ("GCATTN{0,5}AN{0,5}CGTT|GCATTN{2}ACGTT", 0),
        ("GCATTAGN{0,2}ACGTT", 1),
        ("<GCATTN{0,9}AN{0,5}CG", 0),
        ("GCAN{0,9}AN{0,5}CG>", 0),
        ("<GN{10,19}AN{0,5}CG>", 0),
    ],
)
def test_a_match_that_several_paths_lead_to_counts_once(text, mismatches, counting, monkeypatch):
    monkeypatch.setattr(sampling, "_MOST_NODES", 0)
    monkeypatch.setattr(sampling, "_FREQUENT", 1e9)
    check_sampled(text, counting, layout_of(*range(5, 35), *[500] * 30), mismatches=mismatches)


@pytest.mark.parametrize("counting", COUNTINGS)
@pytest.mark.parametrize(
    ("text", "phase"), [("AAAANAAAA", 1), ("GCATNNGCAT", 0), ("<GCAN{0,4}TTACG", None)]
)
def test_rare_counts_under_a_codon_model(text, phase, counting):
    check_sampled(text, counting, layout_of(*[300] * 100), CODON_MODEL, phase)


@pytest.mark.parametrize(
    ("text", "mismatches"),
    [("GCATTACGN{0,8}C", 0), ("TTGAN{5,9}TATA", 0), ("ACN{0,8}GT", 0), ("AAAAAAAAAA", 1)],
)
@pytest.mark.parametrize("deviations", [-5, 3, 12])
def test_auto_is_close_to_exact_without_an_automaton(text, mismatches, deviations, monkeypatch):
    monkeypatch.setattr(drawn_matches, "_DRAWN_LETTERS", 2**21)
    counts = PatternScorer(parse_pattern(text, MODEL.alphabet, mismatches), Layout.single(10**6))
    expected, variance, _ = counts.moments(MODEL.chain)
    observed = max(round(expected + deviations * np.sqrt(variance)), 0)
    exact = counts.tail(MODEL.chain, observed, "exact")
    monkeypatch.setattr(scorer, "_automaton", lambda *_: "too many states")
    auto = counts.tail(MODEL.chain, observed, "auto")
    assert auto.score == pytest.approx(exact.score, abs=0.05 + 0.01 * abs(exact.score))
    assert MODEL.chain.estimation_variance(auto.gradient) == pytest.approx(
        MODEL.chain.estimation_variance(exact.gradient), rel=0.3
    )


@pytest.mark.parametrize("text", ["ACN{2,5}GT>", "ACN{2}G[T>]"])
def test_anchored_moments_without_an_automaton(text, monkeypatch):
    counts = PatternScorer(parse_pattern(text, MODEL.alphabet), layout_of(4, 7, 8, 50, 50))
    exact = counts.moments(MODEL.chain)
    monkeypatch.setattr(scorer, "_automaton", lambda *_: "too many states")
    moments = counts.moments(MODEL.chain)
    assert moments.expected == pytest.approx(exact.expected, rel=1e-9)
    assert moments.variance == pytest.approx(exact.variance, rel=0.02)
    assert MODEL.chain.influence(moments.gradient - exact.gradient) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("counting", COUNTINGS)
@pytest.mark.parametrize("text", ["ACN{0,12}GN{1,3}T", "<AN{0,5}CNNG"])
def test_simulation_needs_no_lattice_of_the_whole_pattern(text, counting, monkeypatch):
    monkeypatch.setattr(sampling, "_MOST_NODES", 0)
    check_sampled(text, counting, layout_of(*[20, 30] * 100))


def test_auto_answers_for_an_anchored_pattern_with_wide_gaps():
    pattern, sample = "ACGN{40}GN{0,40}T>", MODEL.simulate(100, records=20_000)
    assert abs(mp.pattern_table(sample, pattern, model=MODEL).row(0).z) < 3


def test_a_pattern_past_every_limit_is_refused():
    with pytest.raises(mp.LimitError, match="MAX_CELLS"):
        mp.pattern_table(["ACGT" * 600], "ACN{2,1900}GT", model=random_model(0, "ACGT", 7))
