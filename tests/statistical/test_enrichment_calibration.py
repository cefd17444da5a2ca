"""Enrichment of motifs in sequences that were drawn from the background."""

import numpy as np
import pytest
from support import plain_scanning as plain

import markovpat as mp
from markovpat.motifs.background import symmetrised

pytestmark = pytest.mark.statistical

REPLICATES = 400
TRUTH = symmetrised(plain.random_model(np.random.default_rng(4), 1))
MOTIFS = [
    plain.word_motif("A" * 10),
    plain.word_motif("CACACACACA"),
    plain.word_motif("TGACGCGTCA"),
    plain.word_motif("ATGACTCAT"),  # Nearly a palindrome, so that hits come in pairs.
    plain.random_motif(np.random.default_rng(5), 14),
]


@pytest.mark.parametrize(
    ("training", "length", "records"),
    [("given", 60_000, 1), ("self", 60_000, 1), ("self", 30, 3000), ("separate", 60_000, 1)],
)
def test_z_scores_and_pvalues_are_calibrated(training, length, records):
    tables = []
    for seed in range(REPLICATES):
        options = {"background": TRUTH} if training == "given" else {"order": 1}
        if training == "separate":
            sample = TRUTH.simulate(5000, seed=REPLICATES + seed)
            options = {"background": mp.MarkovModel.fit(sample, 1, strands="both")}
        sequences = TRUTH.simulate(length, records=records, seed=seed)
        tables.append(mp.motif_enrichment(MOTIFS, sequences, pvalue=3e-3, threads=1, **options))
    z, pvalues = (np.array([table[name] for table in tables]) for name in ("z", "pvalue"))
    assert np.abs(z.mean(axis=0)).max() < 0.2
    assert z.std(axis=0) == pytest.approx(1, abs=0.12)
    assert 0.03 < (pvalues < 0.05).mean() < 0.07
    assert (pvalues < 0.01).mean() < 0.018
