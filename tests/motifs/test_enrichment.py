from itertools import product

import numpy as np
import pytest
from support import plain_scanning as plain

import markovpat as mp
from markovpat.motifs.background import symmetrised
from markovpat.motifs.hit_moments import hit_moments
from markovpat.motifs.scanner import Scanner
from markovpat.sequences.stretches import Stretches
from markovpat.significance.null import Null


def moments(motif, model, pvalue, strands, stretches):
    scanner = Scanner([motif], model, pvalue, strands, 0.1)
    return hit_moments(scanner.matrices[0], scanner.slacks[0], Null(model), stretches)


@pytest.mark.parametrize("word", ["AAA", "ATA", "ACG", "AT"])
@pytest.mark.parametrize("strands", ["forward", "both"])
def test_mean_and_variance_equal_enumeration(word, strands):
    model = symmetrised(plain.random_model(np.random.default_rng(2), 1))
    motif, length = plain.word_motif(word), 2 * len(word)
    texts = list(map("".join, product("ACGT", repeat=length)))
    hits = mp.scan(
        motif, dict(zip(texts, texts, strict=True)), pvalue=0.2, background=model, strands=strands
    )
    counts = np.bincount(hits.stored("sequence").indices, minlength=len(texts))
    chances = np.array([model.probability(text) for text in texts])
    mean, variance, *_ = moments(motif, model, 0.2, strands, Stretches.single(length))
    assert mean == pytest.approx(chances @ counts, rel=1e-9)
    assert variance == pytest.approx(chances @ (counts - mean) ** 2, rel=0.03)


@pytest.mark.parametrize("word", ["GCTGGTGG", "AAAAAAAA", "ACGTACGT"])
def test_a_motif_of_one_word_scores_like_that_pattern(ecoli, word):
    model = mp.MarkovModel.fit(ecoli, 3, strands="both")
    pvalue = 1.01 * model.probability(word)
    ours = mp.motif_enrichment(plain.word_motif(word), ecoli, pvalue=pvalue, background=model)
    pattern = mp.pattern_table(ecoli, [word], model=model, strands="both")[0]
    assert ours.settings["training"] == "self-fitted"
    assert ours[0].observed == pattern.observed
    assert ours[0].expected == pytest.approx(pattern.expected, rel=1e-6)
    assert ours[0].z == pytest.approx(pattern.z, rel=0.02)
    for column in ("score", "sigma", "adjusted_score"):
        assert ours[column][0] == pytest.approx(getattr(pattern, column), rel=0.05, abs=0.05)


def test_only_the_planted_motif_is_enriched():
    random = np.random.default_rng(3)
    motifs = [plain.random_motif(random, 12, name=name) for name in ("planted", "other")]
    texts = [plain.random_text(random, 200) + motifs[0].consensus for _ in range(100)]
    table = mp.motif_enrichment([*motifs, plain.word_motif("ACG", "short")], texts)
    assert table["observed"][0] == len(mp.scan(motifs[0], texts)) >= 100
    assert table.row("planted").qvalue < 1e-50
    assert table.row("planted").sigma > 0
    assert table.row("other").qvalue > 0.01
    assert (table.row("short").expected, table.row("short").pvalue) == (0, 1)


def test_a_given_background_has_no_estimation_error():
    row = mp.motif_enrichment(plain.word_motif("GCTGGTGG"), ["GCTGGTGG" * 9], background="uniform")[
        0
    ]
    assert (row.observed, row.sigma) == (9, 0)
    assert row.adjusted_score == pytest.approx(row.score)


def test_a_motif_that_the_background_predicts_exactly_is_named(ecoli):
    motifs = [plain.word_motif("GCTGGTGG"), plain.word_motif("CTAG", "BfaI")]
    with pytest.raises(mp.UsageError, match=r"BfaI is too narrow .* use order 2 or less"):
        mp.motif_enrichment(motifs, ecoli, pvalue=0.001, order=3)
