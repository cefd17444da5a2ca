import gzip
import io
import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from xopen import xopen

from markovpat.errors import FormatError, UsageError
from markovpat.files import check_writable, open_input, open_output, read_text

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")

SUFFIXES = [".gz", ".bz2", ".xz", ".zst"]
TEXT = np.random.default_rng(0).choice(np.frombuffer(b"ACGT\n", np.uint8), 50_000).tobytes()


def write(path, content=TEXT):
    with open_output(path) as file:
        file.write(content)
    return path


def read(source):
    with open_input(source) as (file, _):
        return file.read()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_suffix_compresses_and_the_content_decompresses(tmp_path, suffix):
    path = write(tmp_path / f"text{suffix}")
    assert path.stat().st_size < len(TEXT) / 2
    with xopen(path, "rb", threads=0) as file:
        assert file.read() == TEXT
    assert read(path) == read(io.BytesIO(path.read_bytes())) == TEXT
    assert read(path.rename(tmp_path / "misnamed.bz2")) == TEXT


def test_a_download_that_the_browser_unpacked_is_read(tmp_path):
    (tmp_path / "text.gz").write_bytes(TEXT)
    assert read(tmp_path / "text.gz") == TEXT


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_member_of_an_archive_is_read(tmp_path, suffix):
    member = write(tmp_path / f"text{suffix}").read_bytes()
    assert read(io.BytesIO(member * 2)) == TEXT * 2


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("damage", [lambda data: data[:-20], lambda data: data[:8] + bytes(500)])
def test_a_damaged_archive_is_named(tmp_path, suffix, damage):
    path = write(tmp_path / f"text{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(FormatError, match=f"text{suffix}: .*cut short or damaged"):
        read(path)


def test_a_file_object_stays_open():
    file = io.BytesIO(gzip.compress(TEXT))
    assert read(file) == TEXT
    assert not file.closed


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(TEXT))))
    with open_input("-") as (file, name):
        assert (file.read(), name) == (TEXT, "standard input")


@pytest.mark.parametrize("source", [io.StringIO("ACGT"), 3, None])
def test_other_sources_are_refused(source):
    with pytest.raises(UsageError):
        read(source)


def test_text_loses_its_bom_and_carriage_returns():
    assert read_text(io.BytesIO("\ufeffé\r\nb\rc\n".encode())) == "é\nb\nc\n"


def test_text_in_another_encoding_is_refused_with_its_line():
    with pytest.raises(FormatError, match=r"line 2: .*UTF-8"):
        read_text(io.BytesIO("a\né".encode("latin-1")))


@pytest.mark.parametrize("name", ["result.tsv", "result.tsv.gz"])
def test_a_failure_leaves_the_earlier_result_and_nothing_else(tmp_path, name):
    path = write(tmp_path / name, b"earlier")
    with pytest.raises(KeyboardInterrupt), open_output(path) as file:
        file.write(TEXT)
        raise KeyboardInterrupt
    assert read(path) == b"earlier"
    assert list(tmp_path.iterdir()) == [path]


@posix
def test_permissions_are_those_of_an_ordinary_write(tmp_path):
    (tmp_path / "ordinary").touch()
    path = write(tmp_path / "result")
    assert path.stat().st_mode == (tmp_path / "ordinary").stat().st_mode
    path.chmod(0o640)
    assert stat.S_IMODE(write(path).stat().st_mode) == 0o640


@posix
def test_a_symbolic_link_is_followed(tmp_path):
    (tmp_path / "link").symlink_to("target")
    assert write(tmp_path / "link").is_symlink()
    assert (tmp_path / "target").read_bytes() == TEXT


@posix
def test_a_named_pipe_is_written_directly(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    check_writable(pipe)  # Opening it here would block, or end the reader's input early.
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(read, pipe)
        assert write(pipe).is_fifo()
    assert received.result() == TEXT


@posix
def test_a_file_given_by_its_descriptor_is_not_replaced(tmp_path):
    with (tmp_path / "log").open("ab", buffering=0) as log:
        log.write(b"before ")
        write(f"/dev/fd/{log.fileno()}", b"table")
    assert (tmp_path / "log").read_bytes() == b"before table"


@pytest.mark.parametrize("name", ["missing/result.tsv", ".", "folder/"])
def test_an_unwritable_output_is_reported_under_its_own_name(tmp_path, name):
    path = f"{tmp_path}/{name}"
    for attempt in (check_writable, write):
        with pytest.raises(OSError) as caught:
            attempt(path)
        assert caught.value.filename == path
    assert not list(tmp_path.iterdir())


def test_checking_an_output_leaves_no_trace(tmp_path):
    check_writable(tmp_path / ("n" * 100))
    assert not list(tmp_path.iterdir())
