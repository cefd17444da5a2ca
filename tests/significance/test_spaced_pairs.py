import json

import numpy as np
import pytest
from support.words import random_model, within_tolerance

import markovpat as mp

MODEL = random_model(np.random.default_rng(0), 2)
SAMPLE = MODEL.simulate(800, records=60, seed=1)


def awkward_rows(table):
    """Both ends of the ranking, and pairs that overlap themselves or their reverse complements."""
    halves = np.array([word[:3] + word[-3:] for word in table["word"]])
    chosen = np.isin(halves, ["AAAAAA", "ACGCGT", "ATATAT", "ACGACG"]) & (table["spacing"] % 3 == 1)
    return table[np.r_[:4, np.flatnonzero(chosen), -4:0]]


@pytest.mark.parametrize("strands", ["forward", "both"])
@pytest.mark.parametrize("order", [0, 2, 3])
def test_pairs_agree_with_the_same_patterns(strands, order):
    table = awkward_rows(mp.word_table(SAMPLE, 3, order, spacing=(0, 7), strands=strands))
    patterns = mp.pattern_table(SAMPLE, table["word"].tolist(), order, strands=strands)
    assert table["observed"].tolist() == patterns["observed"].tolist()
    assert table["expected"] == pytest.approx(patterns["expected"])
    assert table["z"] == pytest.approx(patterns["z"], rel=2e-3)
    assert within_tolerance(table["score"], patterns["score"]).all()
    clear = np.abs(table["score"]) > 2
    assert table["sigma"][clear] == pytest.approx(patterns["sigma"][clear], rel=0.15)


@pytest.mark.parametrize("counting", ["non-overlapping", "presence"])
def test_other_counting_modes_agree_with_the_same_patterns(counting):
    table = awkward_rows(mp.word_table(SAMPLE, 3, 2, spacing=[1, 4], counting=counting))
    patterns = mp.pattern_table(SAMPLE, table["word"].tolist(), 2, counting=counting)
    assert table["observed"].tolist() == patterns["observed"].tolist()
    assert table["expected"] == pytest.approx(patterns["expected"], rel=0.01)
    assert within_tolerance(table["score"], patterns["score"]).all()


def test_a_wide_gap_agrees_with_the_same_pattern():
    table = mp.word_table(SAMPLE, 2, 1, spacing=150, top=3)
    patterns = mp.pattern_table(SAMPLE, table["word"].tolist(), 1, method="gaussian")
    assert table["z"] == pytest.approx(patterns["z"], rel=2e-3)


def test_an_order_longer_than_a_word_takes_the_general_route():
    table = mp.word_table(SAMPLE, 1, 2, spacing=3)
    patterns = mp.pattern_table(SAMPLE, table["word"].tolist(), 2)
    assert table["score"] == pytest.approx(patterns["score"])


def test_a_planted_pair_comes_first():
    texts = [text[:100] + "CGG" + text[100:111] + "CCG" + text[111:] for text in SAMPLE]
    table = mp.word_table(texts, 3, spacing=(0, 20), top=1, strands="both")
    assert (table["word"][0], table["spacing"][0]) == ("CGGN{11}CCG", 11)
    assert table.settings["tests"] == 21 * 2080


@pytest.mark.parametrize(
    ("length", "spacing"), [(3, -1), (3, (5, 2)), (3, 10**6), (3, (0, 10**12)), (6, 0), (3, "0-20")]
)
def test_refusals(length, spacing):
    with pytest.raises(mp.UsageError):
        mp.word_table(SAMPLE, length, spacing=spacing)


@pytest.mark.parametrize("length", [1, 2])
def test_presence_of_pairs_of_short_words_keeps_the_tolerance(length):
    sample = MODEL.simulate(16**length, records=40, seed=2)
    table = mp.word_table(
        sample, length, 1, spacing=3, counting="presence", top=5, direction="both"
    )
    words = table["word"].tolist()
    exact = mp.pattern_table(sample, words, 1, counting="presence", method="exact")
    assert within_tolerance(table["score"], exact["score"]).all()


def test_settings_hold_plain_values_whatever_was_passed():
    spacings = (spacing for spacing in np.arange(2))
    table = mp.word_table(SAMPLE, np.int64(2), spacing=spacings, circular=np.False_, top=1)
    settings = json.loads(json.dumps(table.settings))
    assert (settings["length"], settings["spacing"]) == (2, [0, 1])
    assert "circular" not in settings
