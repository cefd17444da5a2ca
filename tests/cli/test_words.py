import pytest

import markovpat as mp
from markovpat.cli.main import main


@pytest.fixture
def sample(tmp_path, ecoli):
    path = tmp_path / "sample.fa"
    genome = ecoli[0]
    path.write_text(f">one\n{genome[:30_000]}\n>two\n{genome[30_000:50_000]}\n")
    return path


def text_of(table):
    return (table.tsv_header() + table.tsv_rows()).decode()


def test_the_main_job_prints_the_librarys_table(examples, capfd):
    genome = examples / "ecoli-k12.fa.gz"
    assert main(["words", genome, "-k", "8", "--top", "20"]) == 0
    printed = capfd.readouterr()
    assert printed.out == text_of(mp.word_table(genome, 8)[:20])
    assert printed.err == "Model of order 4, fitted to these sequences; forward strand.\n"


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("", {}),
        ("--strands both --method binomial", {"strands": "both", "method": "binomial"}),
        ("--per-record --counting presence", {"per_record": True, "counting": "presence"}),
        ("--top 3 --direction under", {"top": 3, "direction": "under"}),
        ("--spacing 2-4 --min-count 30", {"spacing": (2, 4), "min_count": 30}),
        ("--min-count 100000", {"min_count": 100_000}),
        ("--codon --phase 2 -m 1", {"codon": True, "phase": 2, "order": 1}),
    ],
)
def test_options_reach_the_library(sample, tmp_path, words, options):
    assert main(["words", sample, "-k", "3", "-o", tmp_path / "out.tsv", *words.split()]) == 0
    assert (tmp_path / "out.tsv").read_text() == text_of(mp.word_table(sample, 3, **options))


def test_a_saved_model_gives_the_table_of_its_order(sample, tmp_path, capfd):
    assert main(["fit", sample, "-m", "1", "-o", tmp_path / "model.json"]) == 0
    assert main(["words", sample, "-k", "8", "--model", tmp_path / "model.json"]) == 0
    assert capfd.readouterr().out == text_of(mp.word_table(sample, 8, 1))


def test_training_on_other_sequences(sample, examples, capfd):
    assert main(["words", sample, "-k", "4", "--train", examples / "ecoli-k12.fa.gz"]) == 0
    assert "order 2, fitted to other sequences" in capfd.readouterr().err


def test_an_order_too_high_for_the_data_gets_one_line(sample, capfd):
    assert main(["words", sample, "-k", "8", "-m", "5", "--top", "1"]) == 0
    _, warning = capfd.readouterr().err.splitlines()
    assert warning.startswith("Order 5 is too high") and "16.3 letters per parameter" in warning


def test_a_refusal_leaves_no_output(sample, tmp_path, capfd):
    assert main(["words", sample, "-k", "40", "-o", tmp_path / "out.tsv"]) == 2
    assert "limit of 31" in capfd.readouterr().err
    assert not (tmp_path / "out.tsv").exists()


def test_compare_prints_the_librarys_table(sample, examples, capfd):
    genome = examples / "ecoli-k12.fa.gz"
    assert main(["compare", sample, genome, "-k", "5", "--top", "9"]) == 0
    assert capfd.readouterr().out == text_of(mp.compare_words(sample, genome, 5, top=9))


def test_a_report_comes_with_the_whole_table(sample, tmp_path, capfd):
    pytest.importorskip("matplotlib")
    assert main(["words", sample, "-k", "8", "--report", tmp_path / "words.html"]) == 0
    table = mp.word_table(sample, 8)
    assert capfd.readouterr().out == text_of(table)
    assert table["word"][0] in (tmp_path / "words.html").read_text(encoding="utf-8")
