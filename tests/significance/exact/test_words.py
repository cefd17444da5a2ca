"""The renewal equation against the automaton."""

import numpy as np
import pytest
from support.enumeration import dna_automaton, random_chain

from markovpat import MarkovModel, UsageError
from markovpat.sequences.alphabet import DNA
from markovpat.sequences.stretches import Stretches
from markovpat.significance.exact.automaton import Automaton
from markovpat.significance.exact.moments import count_moments
from markovpat.significance.exact.tails import exact_score, large_deviation_score
from markovpat.significance.exact.words import word_scores
from markovpat.significance.null import Null

METHODS = {"exact": exact_score, "large-deviations": large_deviation_score}
WORDS = ["AAAAAA", "ACACAC", "GAATTC", "ATATAT", "GCTGGT", "AATTTT", "CAGCAG"]
RATIOS = [0, 0.5, 1.05, 3, 1.5, 0.9, 2]


@pytest.fixture(scope="module")
def training():
    return MarkovModel(random_chain(np.random.default_rng(0), 4, 2).transitions).simulate(10**6)


def assert_as_by_automaton(null, stretches, words, ratios, method, strands, counting):
    chain, counts, tails = null.model.chain, [], []
    for word, ratio in zip(words, ratios, strict=True):
        partners = [word[::-1].translate(str.maketrans("ACGT", "TGCA"))] * (strands == "both")
        automaton = dna_automaton(word, *partners)
        automaton = automaton if counting == "overlapping" else automaton.non_overlapping()
        counts.append(int(ratio * max(count_moments(automaton, chain, stretches)[0], 1)))
        tails.append(METHODS[method](automaton, chain, stretches, counts[-1]))
    options = {"method": method, "strands": strands, "counting": counting}
    indices = [DNA.word_index(word) for word in words]
    scores, variances = word_scores(null, stretches, indices, len(words[0]), counts, **options)
    assert scores == pytest.approx([tail.score for tail in tails], abs=1e-5)
    sigmas = np.sqrt([null.estimation_variance(tail.gradient) for tail in tails])
    assert np.sqrt(variances) == pytest.approx(sigmas, rel=0.02, abs=0.05)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("counting", ["overlapping", "non-overlapping"])
@pytest.mark.parametrize(
    ("order", "fitted", "strands"),
    [
        (0, "forward", "both"),
        (1, "both", "forward"),
        (2, "both", "both"),
        (4, "forward", "forward"),
    ],
)
@pytest.mark.parametrize(
    "stretches", [Stretches.single(10**7), Stretches([3, 6, 11, 25, 5000], [9, 900, 7000, 4000, 2])]
)
def test_words_score_as_their_automata_do(
    training, stretches, order, fitted, strands, counting, method
):
    null = Null.separate(MarkovModel.fit(training, order, strands=fitted, pseudocount=1))
    assert_as_by_automaton(null, stretches, WORDS, RATIOS, method, strands, counting)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("words", "ratios"),
    [(["AA", "CG"], [1.1, 0.8]), (["A" * 31, "AC" * 15 + "G", "T" * 31], [300, 2, 0])],
)
def test_frequent_words_and_long_clumps(training, words, ratios, method):
    null = Null.separate(MarkovModel.fit(training, 3, pseudocount=1))
    stretches = Stretches.single(10**6)
    assert_as_by_automaton(null, stretches, words, ratios, method, "forward", "overlapping")


def test_circles_and_impossible_words():
    model = MarkovModel([[0, 0.5, 0.25, 0.25]] + [[0.25] * 4] * 3)
    stretches = Stretches([40, 900], [500, 30], [True, False])
    options = "exact", "forward", "overlapping"
    assert_as_by_automaton(Null(model), stretches, ["CAATG", "CAATG", "GCGCG"], [0, 2, 2], *options)


def test_a_protein_word():
    chain = random_chain(np.random.default_rng(2), 20, 1)
    null, stretches = (
        Null(MarkovModel(chain.transitions, alphabet="protein")),
        Stretches([300], [999]),
    )
    (score,), _ = word_scores(null, stretches, [(19 * 20 + 3) * 20 + 19], 3, [90])
    tail = exact_score(Automaton.from_words([(19, 3, 19)], 20), chain, stretches, 90)
    assert score == pytest.approx(tail.score, abs=1e-5)


def test_threads_do_not_change_the_result(training):
    job = Null.separate(MarkovModel.fit(training, 1)), training.stretches, np.arange(4**6), 6
    results = [word_scores(*job, np.full(4**6, 250), threads=threads) for threads in (1, 3)]
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize(("words", "observed"), [([256], [1]), ([1, 2], [1]), ([1], [-1])])
def test_bad_words_and_counts_are_refused(words, observed):
    with pytest.raises(UsageError):
        word_scores(Null(MarkovModel([[0.25] * 4])), Stretches.single(99), words, 4, observed)


@pytest.mark.parametrize("strands", ["forward", "both"])
def test_words_that_cover_a_fifth_of_the_letters(training, strands):
    null = Null.separate(MarkovModel.fit(training, 1, strands=strands))
    words, ratios = ["ACG", "GAT", "TCT", "CCC"], [1.3, 0.6, 1.5, 0.5]
    assert_as_by_automaton(
        null, Stretches.single(5000), words, ratios, "exact", strands, "overlapping"
    )
