"""Published scores, and closed forms at the extremes."""

import numpy as np
import pytest
from support.enumeration import dna_automaton

from markovpat import LimitError, MarkovModel, UsageError
from markovpat.markov.chain import Chain
from markovpat.sequences.stretches import Stretches
from markovpat.significance.exact.automaton import Automaton
from markovpat.significance.exact.presence import RecordKinds
from markovpat.significance.exact.tails import (
    compound_poisson_score,
    exact_score,
    large_deviation_score,
)

METHODS = [exact_score, large_deviation_score, compound_poisson_score]
INDEPENDENT = Chain([[0.3, 0.2, 0.2, 0.3]], 0)
HUGE = 10**10


@pytest.fixture(scope="module")
def chains(ecoli):
    return {order: MarkovModel.fit(ecoli, order).chain for order in (1, 3)}


def test_the_toy_case_of_nuel_2006():
    case = (
        Automaton.from_words([(0, 1, 0, 1, 0)], 2),
        Chain([[0.3, 0.7], [0.6, 0.4]], 1),
        Stretches.single(10_000),
    )
    assert exact_score(*case, 1221).score == pytest.approx(28.165027, abs=1e-6)
    assert exact_score(*case, 600).score == pytest.approx(-10.750512, abs=1e-6)
    assert large_deviation_score(*case, 1221).score == pytest.approx(26.748, abs=1e-3)


@pytest.mark.parametrize(
    ("word", "observed", "scores"),
    [
        ("GCTGGTGG", 499, [240.75187, 27.92832]),
        ("ACGTACGT", 31, [-1.54679, -0.51638]),
        ("AAAAAAAA", 123, [-8.17283, -30.91586]),
        ("GCGCGCGC", 192, [-14.98754, -0.36772]),
        ("CAGCAGCA", 428, [104.57058, 5.74940]),
        ("CTAGCTAG", 1, [-8.61381, 0.65813]),
        ("GGCGCC", 92, [-686.30082, -1216.61269]),
        ("GAATTC", 645, [-135.48571, -13.45826]),
        ("GATC", 19120, [59.24414]),
        ("CTAG", 885, [-2707.46557]),
        ("AAAA", 35134, [120.37759]),
    ],
)
def test_exact_scores_in_e_coli(ecoli, chains, word, observed, scores):
    for chain, score in zip(chains.values(), scores, strict=False):
        tail = exact_score(dna_automaton(word), chain, ecoli.stretches, observed)
        assert tail.score == pytest.approx(score, abs=1e-4)


def test_compound_poisson_in_e_coli(ecoli, chains):
    tail = compound_poisson_score(dna_automaton("AAAA"), chains[1], ecoli.stretches, 35134)
    assert tail.score == pytest.approx(116.15, abs=0.005)


@pytest.mark.parametrize(
    ("words", "observed"),
    [(["ACACACACAC", "GTGTGTGTGT"], 12), (["AAAAAAAAAAAC", "AAAAAAAAAAAA", "GGATCCGGA"], 25)],
)
def test_compound_poisson_is_nearly_exact_for_rare_patterns(words, observed):
    case = dna_automaton(*words), INDEPENDENT, Stretches.single(10**6), observed
    assert compound_poisson_score(*case).score == pytest.approx(exact_score(*case).score, abs=2e-3)


@pytest.mark.parametrize("observed", [10**5, 2 * 10**9, 3 * 10**9 - 1, 3 * 10**9 + 200_000])
def test_one_letter_and_its_presence_are_binomial(observed):
    from scipy.stats import binom

    # Successive terms are summed as ratios, since SciPy's own tails underflow.
    if upper := observed > 3 * 10**9:
        steps = observed + np.arange(10**6)
        ratios = (HUGE - steps) / (steps + 1) * 3 / 7
    else:
        steps = observed - np.arange(min(observed, 10**6))
        ratios = steps / (HUGE - steps + 1) * 7 / 3
    log_tail = binom.logpmf(observed, HUGE, 0.3) + np.log1p(np.cumprod(ratios).sum())
    score = log_tail / np.log(10) * (-1 if upper else 1)
    records = RecordKinds(np.array([1]), np.array([False]), np.array([0]), np.array([HUGE]))
    for stretches in (Stretches.single(HUGE), records):
        tail = exact_score(dna_automaton("A"), INDEPENDENT, stretches, observed)
        assert tail.score == pytest.approx(score, abs=1e-4)


@pytest.mark.parametrize(
    ("word", "most", "log10_per_letter"),
    [
        ("AAAAAAAA", HUGE - 7, np.log10(0.3)),
        ("ACGTT", HUGE // 5, np.log10(0.3**3 * 0.2**2) / 5),
    ],
)
def test_the_greatest_count_in_a_huge_genome(word, most, log10_per_letter):
    case = dna_automaton(word), INDEPENDENT, Stretches.single(HUGE)
    assert exact_score(*case, most).score == pytest.approx(-HUGE * log10_per_letter, abs=1e-3)
    assert exact_score(*case, most + 1).score == np.inf


def test_the_greatest_count_with_one_letter_to_spare():
    # GCGC...G has an odd length, so it can stutter once, or have any letter before or after it.
    tail = exact_score(dna_automaton("GCG"), INDEPENDENT, Stretches.single(HUGE), HUGE // 2 - 1)
    assert tail.score == pytest.approx(-HUGE * np.log10(0.2) - np.log10(HUGE // 2 + 8), abs=1e-3)


def test_a_long_record_that_lacks_a_frequent_word():
    records = RecordKinds.from_stretches([10**6] * 3, [0, 1, 2])
    tail = exact_score(dna_automaton("A"), INDEPENDENT, records, 2)
    assert tail.score == pytest.approx(10**6 * np.log10(0.7) + np.log10(3), abs=1e-5)


def test_a_word_expected_almost_never():
    word = "ACGTTGCAGGTCATCGAGCA" * 4 + "GG"
    tail = exact_score(dna_automaton(word), INDEPENDENT, Stretches([82], [1000]), 3)
    assert tail.score == pytest.approx(-np.log10(tail.expected**3 / 6 * 0.999 * 0.998), abs=1e-6)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("stretches", [Stretches.single(1000), Stretches([], [])])
def test_an_impossible_word(method, stretches):
    chain = Chain([[0, 0.5, 0.25, 0.25]] + [[0.25] * 4] * 3, 1)
    assert method(dna_automaton("CAAT"), chain, stretches, 0).score == 0
    tail = method(dna_automaton("CAAT"), chain, stretches, 1)
    assert (tail.score, tail.expected, chain.estimation_variance(tail.gradient)) == (np.inf, 0, 0)


def test_limits_and_mistakes_are_refused():
    stretches = Stretches.single(10**6)
    with pytest.raises(LimitError, match="1e-250"):
        exact_score(dna_automaton("ACGT" * 150), INDEPENDENT, stretches, 1)
    with pytest.raises(LimitError, match="50,000"):
        exact_score(dna_automaton("AC"), Chain(np.full((4**8, 4), 0.25), 8), stretches, 1)
    with pytest.raises(UsageError, match="alphabet"):
        exact_score(Automaton.from_words([(0,)], 2), INDEPENDENT, stretches, 1)
    with pytest.raises(UsageError, match="observed"):
        exact_score(dna_automaton("AC"), INDEPENDENT, stretches, -1)
