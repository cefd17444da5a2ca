"""P-values of words in simulated sequences, and sigma against the spread over refitted models."""

import numpy as np
import pytest
from support.words import word_family

import markovpat as mp
from markovpat.significance.family_scores import FamilyScorer
from markovpat.significance.null import Null
from markovpat.significance.tails import METHODS

pytestmark = pytest.mark.statistical

LEVELS = np.array([1e-2, 1e-3, 1e-4])
LETTERS = 2_000_000


@pytest.fixture(scope="module")
def model(ecoli):
    return mp.MarkovModel.fit(ecoli, 2, strands="both")


@pytest.fixture(scope="module")
def codon_model(ecoli):
    return mp.CodonModel.fit([ecoli[0][336:2799], ecoli[0][2800:3733], ecoli[0][3733:5020]], 1)


def check_calibration(tables, expected="expected"):
    tables = list(tables)
    pvalues = np.concatenate([table["pvalue"] for table in tables])
    frequent = np.concatenate([table[expected] for table in tables]) >= 20
    assert frequent.sum() > 300_000
    rates = (pvalues[frequent, None] < LEVELS).mean(axis=0) / LEVELS
    assert (rates >= 0.3).all() and (rates <= 1.5).all(), rates
    if (~frequent).sum() > 100_000:
        rates = (pvalues[~frequent, None] < LEVELS).mean(axis=0) / LEVELS
        assert (rates <= 1.5).all(), rates


@pytest.mark.parametrize("order", [2, 6])
@pytest.mark.parametrize(
    ("record", "options"),
    [
        (LETTERS, {}),
        (LETTERS, {"strands": "both"}),
        (100, {}),
        (100, {"strands": "both"}),
        (100, {"circular": True}),
        (LETTERS, {"counting": "non-overlapping"}),
        (1000, {"counting": "presence"}),
        (1000, {"counting": "presence", "strands": "both"}),
    ],
)
def test_self_fitted(model, order, record, options):
    samples = (model.simulate(record, records=LETTERS // record, seed=seed) for seed in range(14))
    check_calibration(mp.word_table(sample, 8, order, **options) for sample in samples)


@pytest.mark.parametrize("order", [2, 4, 6])
@pytest.mark.parametrize("strands", ["forward", "both"])
def test_trained_on_a_tenth_as_much(model, order, strands):
    check_calibration(
        mp.word_table(
            model.simulate(LETTERS, seed=seed),
            8,
            order,
            train=model.simulate(LETTERS // 10, seed=100 + seed),
            strands=strands,
        )
        for seed in range(14)
    )


@pytest.mark.parametrize("order", [2, 6])
@pytest.mark.parametrize("separate", [False, True])
def test_rare_words(model, order, separate):
    pvalues = [
        mp.word_table(
            model.simulate(200_000, seed=seed),
            8,
            order,
            train=model.simulate(20_000, seed=100 + seed) if separate else None,
        )["pvalue"]
        for seed in range(10)
    ]
    assert ((np.concatenate(pvalues)[:, None] < LEVELS).mean(axis=0) <= 1.5 * LEVELS).all()


@pytest.mark.parametrize(
    "options", [{}, {"strands": "both"}, {"counting": "non-overlapping"}, {"counting": "presence"}]
)
def test_spaced_pairs(model, options):
    samples = (model.simulate(500, records=2000, seed=seed) for seed in range(8))
    check_calibration(mp.word_table(sample, 3, spacing=(0, 20), **options) for sample in samples)


@pytest.mark.parametrize("strands", ["forward", "both"])
def test_frequent_pairs_that_may_not_overlap(model, strands):
    sample = model.simulate(10_000_000)
    table = mp.word_table(
        sample, 2, 2, spacing=(10, 40), counting="non-overlapping", strands=strands
    )
    assert (table["pvalue"] < 1e-2).mean() <= 1.5e-2 and table["qvalue"].min() > 0.01


@pytest.mark.parametrize("phase", [None, 1])
def test_codon_models(codon_model, phase):
    samples = (codon_model.simulate(900, records=6000, seed=seed) for seed in range(12))
    check_calibration(mp.word_table(sample, 8, 2, codon=True, phase=phase) for sample in samples)


@pytest.mark.parametrize(("truth", "order"), [(2, 2), (2, 6), (5, 2)])
def test_comparisons(ecoli, truth, order):
    """With a truth of higher order than the models, words are equally exceptional in both sets."""
    model = mp.MarkovModel.fit(ecoli, truth)
    tables = (
        mp.compare_words(
            model.simulate(LETTERS, seed=seed),
            model.simulate(2 * LETTERS, seed=100 + seed),
            8,
            order,
        )
        for seed in range(12)
    )
    check_calibration(tables, "expected_first")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("strands", "counting"),
    [("forward", "overlapping"), ("both", "overlapping"), ("forward", "non-overlapping")],
)
def test_sigma_is_the_spread_over_refitted_models(ecoli, method, strands, counting):
    truth = mp.MarkovModel.fit([ecoli[0][:96_000]], 2, strands=strands)
    texts = ["AAAAAAAA", "ATATATAT", "GCTGGTGG", "CAGCAGCA", "AGGATATC"] * 2
    words = np.array([truth.alphabet.word_index(text) for text in texts])
    family = word_family(truth, 8, [1_000_000], strands, counting)

    def scores(model):
        scorer = FamilyScorer(family.under(Null(model)), method)
        return scorer.scores(words, observed, scorer.moments(words))

    expected = FamilyScorer(family).moments(words).expected
    observed = np.round(expected * np.repeat([3, 0.15], 5)).astype(np.int64)
    score, variance = scores(truth)
    refitted = (truth.simulate(96_000, seed=seed) for seed in range(600))
    spread = np.std(
        [scores(mp.MarkovModel.fit(each, 2, strands=strands))[0] for each in refitted], 0
    )
    clear = np.abs(score) > 2
    assert clear.sum() >= 7
    assert np.sqrt(variance / 96_000)[clear] == pytest.approx(spread[clear], rel=0.15)
