"""How the command behaves as a process: signals, pipes, full disks and terminals."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import PIPE

import pytest

import markovpat as mp

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX processes")

ENDLESS = "simulate model.json --length 1000000000000"
WORDS = "words genome.fa -k 6"
PATIENCE = 60  # Seconds. This only turns a hang into a failure.


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = mp.MarkovModel([[0.3, 0.2, 0.2, 0.3]], alphabet="dna")
    model.save("model.json")
    Path("genome.fa").write_text(f">a\n{model.simulate(20_000)[0]}\n")
    Path("results").mkdir()
    Path("results/out").write_text("earlier")


@contextmanager
def started(words, stdout=PIPE, stderr=PIPE, **options):
    command = [sys.executable, "-m", "markovpat", *words.split()]
    with subprocess.Popen(command, stdout=stdout, stderr=stderr, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def finished(words, **options):
    with started(words, **options) as process:
        out, err = process.communicate(timeout=PATIENCE)
    return process.returncode, out, err


def results():
    return {path.name: path.read_text() for path in Path("results").iterdir()}


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_quietly_and_keeps_the_earlier_result(name):
    number = getattr(signal, name)

    def hear_the_signal():  # A test run in the background inherits an order to ignore it.
        signal.signal(number, signal.SIG_DFL)

    with started(f"{ENDLESS} -o results/out", preexec_fn=hear_the_signal) as process:
        while process.poll() is None and not is_writing():
            time.sleep(0.01)
        process.send_signal(number)
        assert process.communicate(timeout=PATIENCE) == ("", "")
    assert process.returncode == 128 + number
    assert results() == {"out": "earlier"}


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_signal_ends_a_run_whose_reader_has_stalled(unbuffered):
    with started(ENDLESS, env={**os.environ, "PYTHONUNBUFFERED": unbuffered}) as process:
        process.stdout.read(1)
        time.sleep(0.1)  # For the pipe to fill.
        process.terminate()
        assert process.wait(PATIENCE) == 128 + signal.SIGTERM


def is_writing():
    with suppress(FileNotFoundError):  # The check before the work makes a file and removes it.
        return any(path.stat().st_size for path in Path("results").glob(".*.partial"))
    return False


@pytest.mark.parametrize("output", ["-", "/dev/stdout"])
def test_a_closed_pipe_ends_quietly(output):
    with started(f"{ENDLESS} -o {output}") as process:
        assert process.stdout.read(1) == ">"
        process.stdout.close()
        assert (process.wait(PATIENCE), process.stderr.read()) == (1, "")


def test_a_write_that_fails_keeps_the_earlier_result():
    import resource

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    status, _, err = finished(f"{ENDLESS} -o results/out", preexec_fn=limit_file_size)
    assert (status, err) == (1, "markovpat: error: results/out: File too large\n")
    assert results() == {"out": "earlier"}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_behind_standard_output_is_one_line():
    with Path("/dev/full").open("wb") as full:
        status, _, err = finished("simulate model.json --length 10", stdout=full)
    assert (status, err) == (1, "markovpat: error: standard output: No space left on device\n")


def test_dev_stdout_appends_to_a_redirection():
    with Path("results/out").open("a") as file:
        assert finished(f"{WORDS} -o /dev/stdout", stdout=file)[0] == 0
    assert results()["out"].startswith("earlierword\tobserved")


def test_redirections_count_as_inputs_and_outputs():
    with Path("genome.fa").open("a") as file:
        assert "standard output is also an input" in finished(WORDS, stdout=file)[2]
    with Path("genome.fa").open() as file:
        assert "is also an input" in finished("words - -k 3 -o genome.fa", stdin=file)[2]


@contextmanager
def terminal():
    screen, device = os.openpty()
    try:
        yield screen, device
    finally:
        os.close(screen)
        os.close(device)


def read_until(screen, ending):
    import select

    text = b""
    while ending not in text:
        assert select.select([screen], [], [], PATIENCE)[0], text
        text += os.read(screen, 4096)
    return text.decode()


@pytest.mark.parametrize(
    "words", [WORDS, "patterns genome.fa" + " -p ACGTAC" * 101], ids=["blocks", "whole"]
)
def test_a_terminal_gets_a_short_aligned_table(words):
    with terminal() as (screen, device), started(words, stdout=device, stderr=device):
        text = read_until(screen, b"every row")
    assert "  observed  expected" in text
    assert "\t" not in text
    assert text.count("\n") < 30


def test_progress_shows_on_a_terminal():
    with terminal() as (screen, device), started(f"{ENDLESS} -o {os.devnull}", stderr=device):
        assert "\n" not in read_until(screen, b"%\r")


def test_logged_warnings_reach_standard_error():
    Path("short.jaspar").write_text(">M1 short\nA [9 0]\nC [0 9]\nG [0 0]\nT [0 0]\n")
    status, _, err = finished("scan short.jaspar genome.fa")
    assert status == 0
    assert "M1" in err
