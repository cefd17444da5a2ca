"""Word tables against Nuel (2006), and against exact scores from an independent program."""

import numpy as np
import pytest
from support.words import within_tolerance

import markovpat as mp

TOY = [[0.3, 0.7], [0.6, 0.4]]
EXACT_IN_ECOLI = {
    1: {
        "GCTGGTGG": 240.75187, "ACGTACGT": -1.54679, "AAAAAAAA": -8.17283, "GCGCGCGC": -14.98754,
        "CAGCAGCA": 104.57058, "CTAGCTAG": -8.61381, "GGCGCC": -686.30082, "GAATTC": -135.48571,
        "GATC": 59.24414, "CTAG": -2707.46557, "AAAA": 120.37759,
    },
    3: {
        "GCTGGTGG": 27.92832, "ACGTACGT": -0.51638, "AAAAAAAA": -30.91586, "GCGCGCGC": -0.36772,
        "CAGCAGCA": 5.74940, "CTAGCTAG": 0.65813, "GGCGCC": -1216.61269, "GAATTC": -13.45826,
    },
}  # fmt: skip


def test_the_toy_case():
    model = mp.MarkovModel(TOY, alphabet="ab")
    options = {"observed": 1221, "sequence_length": 10_000, "training_length": 10_000}
    binomial = mp.pattern_statistic(model, "ababa", method="binomial", **options)
    assert binomial.score == pytest.approx(43.742852, rel=1e-7)
    assert binomial.sigma == pytest.approx(6.10201, rel=1e-3)
    assert mp.pattern_statistic(model, "ababa", **options).score == pytest.approx(28.165027)


@pytest.mark.parametrize(
    ("order", "score", "sigma"),
    [
        (1, 35.5672, 0.27661),
        (2, 31.6059, 0.48922),
        (3, 46.7533, 1.04190),
        (4, 45.3281, 1.74469),
        (5, 62.2695, 3.45762),
        (6, 51.5195, 5.90783),
    ],
)
def test_table_1(ecoli, order, score, sigma):
    model = mp.MarkovModel.fit(ecoli, order)
    row = mp.pattern_statistic(
        model, "ACGTACGT", observed=150, sequence_length=4_639_675, method="binomial"
    )
    assert row.score == pytest.approx(score, rel=1e-5)
    assert row.sigma == pytest.approx(sigma, rel=1e-4)


@pytest.mark.parametrize(("order", "length"), [(1, 4), (1, 6), (1, 8), (3, 6), (3, 8)])
def test_default_scores_are_close_to_exact(ecoli, order, length):
    table = mp.word_table(ecoli, length, order)
    exact = {word: s for word, s in EXACT_IN_ECOLI[order].items() if len(word) == length}
    scores = np.array([table.row(word).score for word in exact])
    assert scores == pytest.approx(list(exact.values()), rel=1e-3, abs=0.02)


@pytest.mark.parametrize("strands", ["forward", "both"])
def test_every_default_score_of_a_genome_is_close_to_exact(ecoli, strands):
    default = mp.word_table(ecoli, 7, 2, strands=strands)
    exact = mp.word_table(ecoli, 7, 2, strands=strands, method="exact")
    assert (default["word"] == exact["word"]).all()
    assert within_tolerance(default["score"], exact["score"]).all()


@pytest.mark.parametrize(
    ("method", "word", "score"),
    [
        ("binomial", "GCTGGTGG", 240.6979),
        ("binomial", "AAAAAAAA", -13.4085),
        ("binomial", "AAAA", 218.23),
        ("compound-poisson", "AAAA", 116.15),
    ],
)
def test_other_methods(ecoli, method, word, score):
    table = mp.word_table(ecoli, len(word), 1, method=method)
    assert table.row(word).score == pytest.approx(score, rel=1e-4)
