"""Motif discovery over many seeds: the classic sets, and sequences that hold no motif."""

import numpy as np
import pytest
from support.discovery import crp_hits, finds_lipocalin_motif

import markovpat as mp

pytestmark = pytest.mark.statistical


@pytest.mark.parametrize("width", [None, 22])
def test_crp_is_found_from_nearly_every_seed(examples, width):
    path = examples / "crp.fa"
    motifs = [mp.find_motifs(path, width=width, seed=seed)[0] for seed in range(20)]
    good = [m.palindromic and m.evalue < 0.05 and crp_hits(m, examples) >= 17 for m in motifs]
    assert sum(good) >= 19


def test_both_lipocalin_motifs_are_found_from_nearly_every_seed(examples):
    runs = [mp.find_motifs(examples / "lipocalin.fa", seed=seed) for seed in range(20)]
    good = [all(any(finds_lipocalin_motif(m, name) for m in run) for name in "AB") for run in runs]
    assert sum(good) >= 19


def simulated(ecoli, records, length, seed):
    return mp.MarkovModel.fit(ecoli, seed % 4).simulate(length, records=records, seed=seed)


def shuffled(ecoli, records, length, seed):
    """Pieces of the genome, each shuffled by itself, so that they differ in composition."""
    random = np.random.default_rng(seed)
    pieces = ecoli.codes[: len(ecoli.codes) // length * length - length].reshape(-1, length)
    rows = random.permuted(random.choice(pieces, records, replace=False), axis=1)
    return list(map(ecoli.alphabet.decode, rows))


@pytest.mark.parametrize("source", [simulated, shuffled])
@pytest.mark.parametrize(
    ("records", "length", "runs"), [(10, 100, 60), (100, 200, 16), (5000, 200, 4)]
)
def test_at_most_7_percent_of_runs_without_a_motif_report_one(ecoli, source, records, length, runs):
    evalues = [
        mp.find_motifs(source(ecoli, records, length, seed), seed=seed)[0].evalue
        for seed in range(runs)
    ]
    assert np.mean(np.array(evalues) < 0.05) <= 0.07


def test_a_control_from_the_same_genome_removes_the_genomes_own_motifs(ecoli):
    pieces = ecoli.codes[: len(ecoli.codes) // 200 * 200].reshape(-1, 200)
    for seed in range(6):
        rows = np.random.default_rng(seed).choice(pieces, 3000, replace=False)
        records = list(map(ecoli.alphabet.decode, rows))
        assert mp.find_motifs(records[:1500], count=1)[0].evalue < 0.05
        assert mp.find_motifs(records[:1500], count=1, control=records[1500:])[0].evalue > 0.05
