import numpy as np
import pytest
from scipy import stats
from support.words import random_model

import markovpat as mp

RANDOM = np.random.default_rng(0)
FIRST = random_model(RANDOM, 1).simulate(1000, records=100)
SECOND = random_model(RANDOM, 1).simulate(1000, records=20)


def planted(texts, word, copies):
    return [text + (word + text[:9]) * copies for text in texts]


def test_a_word_planted_in_one_set_stands_out_and_ratios_are_each_sets_own():
    first = planted(planted(FIRST, "GCTGGT", 1), "CATTAG", 2)
    table = mp.compare_words(first, planted(SECOND, "CATTAG", 2), 6, 1)
    own = mp.word_table(first, 6, 1)
    assert table.row("GCTGGT").adjusted_score > 3
    assert table.row("CATTAG").ratio == pytest.approx(
        own.row("CATTAG").ratio
        / mp.word_table(planted(SECOND, "CATTAG", 2), 6, 1).row("CATTAG").ratio
    )


def test_swapping_the_sets_flips_the_sign():
    one, other = mp.compare_words(FIRST, SECOND, 4), mp.compare_words(SECOND, FIRST, 4)
    assert one["word"].tolist() == other["word"][::-1].tolist()
    for name in ("score", "z", "adjusted_score"):
        assert one[name] == pytest.approx(-other[name][::-1], rel=1e-6)
    assert one["sigma"] == pytest.approx(other["sigma"][::-1], rel=1e-6)


def test_the_score_of_a_word_that_cannot_overlap_is_the_binomial_tests():
    row = mp.compare_words(planted(FIRST, "AACCGT", 1), SECOND, 6, 1).row("AACCGT")
    share = row.expected_first / (row.expected_first + row.expected_second)
    tail = stats.binom.sf(row.observed_first - 1, row.observed_first + row.observed_second, share)
    assert row.score == pytest.approx(-np.log10(tail), rel=0.01)


def test_both_models_get_the_order_that_suits_the_smaller_set():
    assert mp.word_table(FIRST, 5).settings["order"] == 2
    assert mp.compare_words(FIRST, SECOND, 5) == mp.compare_words(FIRST, SECOND, 5, 0)


def test_words_that_are_impossible_in_one_set_tell_nothing():
    table = mp.compare_words(FIRST[:1], SECOND[:1], 7, 5)
    assert not any(np.isnan(table[name]).any() for name in table.columns[1:])
    assert not table["adjusted_score"][table["expected_first"] == 0].any()


def test_refusals():
    with pytest.raises(mp.LimitError, match="limit of 12"):
        mp.compare_words(FIRST, SECOND, 13)
    with pytest.raises(mp.MarkovpatError, match="'E'"):
        mp.compare_words(FIRST, ["MEEPQSDPSVEPPLSQETFSDLWKLL"], 3)


def test_dna_is_not_read_as_protein_to_suit_the_other_set():
    proteins, dna = ["MKVLEQWHFDSRIPY" * 9], ["GATTACA" * 20]
    with pytest.raises(mp.DataError, match="the other looks like dna"):
        mp.compare_words(proteins, dna, 2)
    with pytest.raises(mp.DataError, match="the other looks like dna"):
        mp.word_table(proteins, 2, train=dna)
    assert len(mp.compare_words(proteins, dna, 2, alphabet="protein")) == 400
