import numpy as np
import pytest

import markovpat as mp
from markovpat.cli.main import main


@pytest.fixture
def genome(tmp_path, ecoli):
    path = tmp_path / "genome.fa"
    path.write_text(f">part\n{ecoli[0][:60_000]}\n")
    return path


@pytest.mark.parametrize(
    ("flags", "kind", "options"),
    [
        ([], mp.MarkovModel, {}),
        (
            ["--strands=both", "--pseudocount=1"],
            mp.MarkovModel,
            {"strands": "both", "pseudocount": 1},
        ),
        (["--codon"], mp.CodonModel, {}),
    ],
)
def test_fit_and_simulate_match_the_library(tmp_path, capsys, genome, flags, kind, options):
    saved, drawn = tmp_path / "model.json", tmp_path / "drawn.fa.gz"
    assert main(["fit", genome, "-m", "2", *flags, "-o", saved]) == 0
    assert "order 2" in capsys.readouterr().err
    model = kind.fit(genome, 2, **options)
    assert np.array_equal(mp.MarkovModel.load(saved).transitions, model.transitions)
    assert main(["simulate", saved, "--length=200", "--records=3", "--seed=5", "-o", drawn]) == 0
    expected = model.simulate(200, records=3, seed=5)
    assert np.array_equal(mp.read_sequences(drawn).codes, expected.codes)


def test_simulate_refuses_a_file_that_is_no_model(capsys, genome):
    assert main(["simulate", genome, "--length", "9"]) == 1
    assert "genome.fa, line 1: not a model file" in capsys.readouterr().err


def test_orders_ends_with_advice(capsys, genome):
    assert main(["orders", genome]) == 0
    output, notes = capsys.readouterr()
    assert output.startswith("order\tparameters\tletters_per_parameter\tlog_likelihood\taic\tbic\n")
    assert "BIC order 2. To rank words, use order 1 or less" in notes


def test_stability_writes_both_tables_and_ends_with_advice(tmp_path, capsys, genome):
    words = tmp_path / "words.tsv"
    flags = ["-k6", "--orders=0-1,4", "--top=10", "--replicates=20", "--words", words]
    assert main(["stability", genome, *flags]) == 0
    output, notes = capsys.readouterr()
    assert [line.split("\t")[0] for line in output.splitlines()] == ["order", "0", "1", "4"]
    assert "90% of the top 10 words would be found again" in notes
    assert len(words.read_text().splitlines()) == 31


@pytest.mark.parametrize("orders", ["3-1", "a", "1,,2", "1-999999999999", "5"])
def test_stability_refuses_bad_orders(genome, orders):
    assert main(["stability", genome, "-k6", "--orders", orders]) == 2
