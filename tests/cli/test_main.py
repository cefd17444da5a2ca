import subprocess
import sys
from importlib import import_module

import pytest

import markovpat as mp
from markovpat.cli.main import COMMANDS, main


@pytest.fixture
def genome(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "genome.fa"
    path.write_text(">a\n" + "ACGGTCATTGCAAGCT" * 40 + "\n")
    return path


def error_line(capsys):
    out, err = capsys.readouterr()
    assert out == ""
    assert err.startswith("markovpat: error: ")
    assert err.count("\n") == 1
    return err


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"markovpat {mp.__version__}\n"


def test_no_arguments_list_the_commands(capsys):
    assert main([]) == 2
    listing = capsys.readouterr().err
    assert all(f"  {name} " in listing for name in COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert capsys.readouterr().out.startswith(f"usage: markovpat {name} ")


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("wrods", 2, "invalid choice: 'wrods'"),
        ("words genome.fa", 2, "-k"),
        ("words genome.fa -k three", 2, "'three'"),
        ("words genome.fa -k 3 --threads 0", 2, "threads must be"),
        ("words - -k 3 --train -", 2, "standard input can be read only once"),
        ("words missing.fa -k 3", 1, "error: missing.fa: "),
        ("words genome.fa -k 3 --model genome.fa", 1, "genome.fa"),
    ],
)
def test_a_mistake_is_one_line_and_an_exit_code(genome, capsys, words, status, message):
    assert main(words.split()) == status
    assert message in error_line(capsys)


def test_options_may_come_between_the_files(genome, capsys):
    assert main(["words", genome, "-k", "3", genome]) == 0
    assert "\nACG\t80\t" in capsys.readouterr().out


def fail_with(error, monkeypatch):
    def run(arguments):
        raise error

    monkeypatch.setattr(import_module("markovpat.cli.words"), "run", run)


def test_running_out_of_memory_is_one_line(genome, capsys, monkeypatch):
    fail_with(MemoryError, monkeypatch)
    assert main(["words", genome, "-k", "3"]) == 1
    assert "out of memory" in error_line(capsys)


def test_a_bug_keeps_its_traceback(genome, monkeypatch):
    fail_with(ValueError, monkeypatch)
    with pytest.raises(ValueError):
        main(["words", genome, "-k", "3"])


@pytest.mark.parametrize(
    "words",
    [
        "words kept -k 3 -o kept",
        "words kept -k 3 -o ./link",
        "words genome.fa -k 3 --train kept -o kept",
        "words genome.fa -k 3 --model kept -o kept",
        "words genome.fa -k 3 --regions kept -o kept",
        "words kept -k 3 --report kept",
        "patterns genome.fa --patterns kept -o kept",
        "patterns kept -p ACG --sites kept",
        "compare genome.fa kept -k 3 -o kept",
        "fit kept -m 1 -o kept",
        "simulate kept --length 5 -o kept",
        "orders kept -o kept",
        "stability kept -k 3 --orders 0-1 -o kept",
        "scan kept genome.fa -o kept",
        "motifs genome.fa --known motifs.meme -o .",
    ],
)
def test_an_output_that_is_an_input_is_refused(genome, capsys, words):
    kept = genome.with_name("kept")
    kept.write_bytes(genome.read_bytes())
    for name in ("link", "motifs.meme"):
        genome.with_name(name).hardlink_to(kept)
    assert main(words.split()) == 2
    assert "is also an input" in error_line(capsys)
    assert kept.read_bytes() == genome.read_bytes()


def test_two_outputs_cannot_share_a_file(genome, capsys):
    assert main(["words", genome, "-k", "3", "-o", "out", "--report", "./out"]) == 2
    assert "two outputs" in error_line(capsys)


@pytest.mark.parametrize(
    "words",
    [
        "words genome.fa -k 3 -o missing/words.tsv",
        "words genome.fa -k 3 -o .",
        "words genome.fa -k 3 --report missing/words.html",
        "motifs genome.fa -o genome.fa/motifs",
    ],
)
def test_an_unwritable_output_is_refused_before_the_work(genome, capsys, words):
    genome.write_bytes(b"\0\1\2")  # Reading this would fail with another message.
    assert main(words.split()) == 1
    line = error_line(capsys).replace("\\", "/").replace(f"{genome.parent.as_posix()}/", "")
    assert f"error: {words.split()[-1]}" in line


def test_a_plain_run_imports_nothing_heavy(genome):
    script = (
        "import sys, numpy; before = set(sys.modules); from markovpat.cli.main import main;"
        "main(['words', 'genome.fa', '-k', '6', '-o', 'out']); print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    heavy = {"scipy", "matplotlib", "pandas", "xopen", "tempfile", "logging", "json"}
    assert "markovpat.cli.words" in loaded
    assert not heavy.intersection(loaded)
