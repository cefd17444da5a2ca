import numpy as np
import pytest
from support.words import awkward_words, random_model, word_family

import markovpat as mp
from markovpat.significance.family_scores import FamilyScorer
from markovpat.significance.null import Null
from markovpat.significance.word_moments import Overlaps


def by_automaton(family, words):
    expected, variance, gradients = zip(*map(family.slow_moments, words.tolist()), strict=True)
    return np.array([expected, variance, family.null.estimation_variance(np.array(gradients))])


@pytest.mark.parametrize("strands", ["forward", "both"])
@pytest.mark.parametrize(("order", "length"), [(0, 2), (0, 7), (1, 4), (2, 2), (2, 9), (3, 5)])
def test_the_closed_form_equals_the_automaton(order, length, strands):
    random = np.random.default_rng([order, length])
    family = word_family(random_model(random, order), length, [10**7], strands)
    words = awkward_words(random, length, 12)
    closed = family.closed_form(words, Overlaps.NET)
    assert np.array(closed[:3]) == pytest.approx(by_automaton(family, words), rel=1e-5)


@pytest.mark.parametrize("alphabet", ["ab", "abc", "protein"])
def test_other_alphabets(alphabet):
    random = np.random.default_rng(1)
    model = random_model(random, 1, alphabet)
    family = word_family(model, 5, [10**7])
    words = np.r_[0, random.integers(len(model.alphabet) ** 5, size=8)]
    closed = family.closed_form(words, Overlaps.NET)
    assert np.array(closed[:3]) == pytest.approx(by_automaton(family, words), rel=1e-5)


@pytest.mark.parametrize("phase", [None, 0, 2])
def test_codon_models(phase):
    random = np.random.default_rng(2)
    model = mp.CodonModel(random.dirichlet([5] * 4, (3, 16)))
    family = word_family(model, 6, [3 * 10**6], phase=phase)
    words = awkward_words(random, 6, 10)
    closed = family.closed_form(words, Overlaps.NET)
    assert np.array(closed[:3]) == pytest.approx(by_automaton(family, words), rel=1e-4)


@pytest.mark.parametrize("record", [6, 12, 40])
def test_the_variance_allows_for_short_records(record):
    random = np.random.default_rng(record)
    family = word_family(random_model(random, 1), 6, [record] * 100, "both")
    words = awkward_words(random, 6, 12)
    closed = family.closed_form(words, Overlaps.NET)
    assert np.array(closed[:2]) == pytest.approx(by_automaton(family, words)[:2], rel=1e-3)


def test_a_large_chain_that_sticks_in_repeats():
    transitions = np.full((4**5, 4), 0.25)
    transitions[0] = [0.97, 0.01, 0.01, 0.01]
    family = word_family(mp.MarkovModel(transitions), 8, [10**7])
    words = np.array([0, 1, 4**7, 12345])
    closed = family.closed_form(words, Overlaps.NET)
    assert np.sqrt(closed[:3]) == pytest.approx(np.sqrt(by_automaton(family, words)), rel=0.01)


def test_one_strand_under_a_model_of_both_has_the_pooled_error():
    random = np.random.default_rng(3)
    fitted = mp.MarkovModel.fit(random_model(random, 2).simulate(20_000), 2, strands="both")
    family = word_family(fitted, 6, [10**7]).under(Null.separate(fitted))
    words = awkward_words(random, 6, 12)
    closed = family.closed_form(words, Overlaps.NET)
    assert closed.estimation == pytest.approx(by_automaton(family, words)[2], rel=1e-5)


@pytest.mark.parametrize("counting", ["non-overlapping", "presence"])
@pytest.mark.parametrize("strands", ["forward", "both"])
def test_other_counting_modes_are_close_to_the_automaton(counting, strands):
    random = np.random.default_rng(4)
    lengths = random.integers(30, 3000, 200)
    family = word_family(random_model(random, 2), 7, lengths, strands, counting)
    words = awkward_words(random, 7, 25)
    moments, (expected, variance, estimation) = (
        FamilyScorer(family).moments(words),
        by_automaton(family, words),
    )
    assert moments.expected == pytest.approx(expected, rel=2e-3)
    assert moments.variance == pytest.approx(variance, rel=1e-2)
    assert moments.estimation == pytest.approx(estimation, rel=0.1)
