"""Opening inputs, compressed or not, and writing outputs whole or not at all."""

# Importing pathlib, tempfile or xopen would cost more than a small job does, so this module works
# with os.path and loads xopen only for compressed files.

from __future__ import annotations

import errno
import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, BinaryIO, TypeAlias, cast

from markovpat.errors import FormatError, UsageError

PathLike: TypeAlias = str | os.PathLike[str]

STANDARD_OUTPUT = ("-", "/dev/stdout")

_SIGNATURES = {"gz": b"\x1f\x8b", "bz2": b"BZh", "xz": b"\xfd7zXZ\x00", "zst": b"\x28\xb5\x2f\xfd"}
# These name a file that the caller has already opened, which a rename would take away from it.
_DESCRIPTORS = ("/dev/stderr", "/dev/fd/", "/proc/")
_OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _CheckedReader(io.RawIOBase):
    """Reads from a file that it does not own, and reports damage as a FormatError."""

    def __init__(self, file: Any, name: str) -> None:
        self._file, self._name = file, name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            if isinstance(self._file, io.BufferedIOBase):
                return self._file.readinto(buffer)
            data = self._file.read(len(buffer))
        except Exception as error:  # Each decompressor has error classes of its own.
            if isinstance(error, MemoryError | ValueError) or getattr(error, "errno", None):
                raise
            cause = f"the compressed file is cut short or damaged ({error}); copy it again"
            raise FormatError(cause, self._name) from error
        if isinstance(data, str):
            raise UsageError(f"{self._name} is open in text mode; open it with mode 'rb'")
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def open_input(source: PathLike | BinaryIO) -> Iterator[tuple[io.BufferedReader, str]]:
    """Open an input, decompressing it if its content is gzip, bzip2, xz or zstd.

    Parameters
    ----------
    source : path or binary file
        ``"-"`` is standard input. A file object is left open.

    Yields
    ------
    file : io.BufferedReader
        Reading a damaged archive from it raises FormatError.
    name : str
        What to call the input in messages.
    """
    with ExitStack() as stack:
        file: io.BufferedReader
        if source == "-":
            name = "standard input"
            file = io.BufferedReader(_CheckedReader(sys.stdin.buffer, name))
        elif isinstance(source, str | os.PathLike):
            name = os.fspath(source)
            file = stack.enter_context(open(name, "rb"))
        elif hasattr(source, "read"):
            name = str(getattr(source, "name", "") or "file object")
            file = io.BufferedReader(_CheckedReader(source, name))
        else:
            raise UsageError(f"expected a path or a binary file, got {type(source).__name__}")
        if file.peek(6).startswith(tuple(_SIGNATURES.values())):
            from xopen import xopen

            # The wrapper has no name, so a misleading suffix cannot overrule the content.
            unnamed = io.BufferedReader(_CheckedReader(file, name))
            archive = stack.enter_context(xopen(unnamed, "rb", threads=0))
            file = io.BufferedReader(_CheckedReader(archive, name))
        yield file, name


def read_text(source: PathLike | BinaryIO) -> str:
    """Read a small UTF-8 file, compressed or not, dropping its BOM and ending lines with LF."""
    with open_input(source) as (file, name):
        try:
            with io.TextIOWrapper(file, encoding="utf-8-sig") as text:
                return text.read()
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise FormatError("this is not UTF-8 text; save it as UTF-8", name, line) from None


@contextmanager
def open_output(path: PathLike) -> Iterator[BinaryIO]:
    """Open an output that appears, whole, only if the ``with`` block succeeds.

    The suffixes .gz, .bz2, .xz and .zst compress. ``"-"`` is standard output. Pipes and devices
    are written directly. A symbolic link is followed, and a replaced file keeps its permissions.
    """
    name = os.fspath(path)
    try:
        with ExitStack() as stack:
            if name in STANDARD_OUTPUT:
                file = stack.enter_context(_standard_output())
            elif _is_stream(name):
                file = stack.enter_context(_streaming(name))
            else:
                file = stack.enter_context(_replacing(name))
            suffix = os.path.splitext(name)[1][1:].lower()
            if suffix in _SIGNATURES:
                from xopen import xopen

                file = stack.enter_context(xopen(file, "wb", threads=0, format=suffix))
            yield file
    except OSError as error:
        if error.errno in _OUT_OF_ROOM and error.filename is None:
            error.filename = "standard output" if name == "-" else name
        raise


def check_writable(path: PathLike) -> None:
    """Raise the OSError that `open_output` would, without touching the output."""
    name = os.fspath(path)
    if name not in STANDARD_OUTPUT and not _is_stream(name):
        partial = _partial_name(name)
        try:
            _create_partial(partial, name).close()
        finally:
            _discard(partial)


def _is_stream(name: str) -> bool:
    if not os.path.exists(name) or os.path.isdir(name):
        return False
    return name.startswith(_DESCRIPTORS) or not os.path.isfile(name)


@contextmanager
def _standard_output() -> Iterator[BinaryIO]:
    sys.stdout.flush()
    file = sys.stdout.buffer
    if isinstance(file, io.FileIO):  # Under python -u, where one write may take only part.
        with _streaming(file.fileno()) as buffered:
            yield buffered
    else:
        yield file
        file.flush()


@contextmanager
def _streaming(target: str | int) -> Iterator[BinaryIO]:
    """Drop what is buffered after a failure: flushing it to a stalled pipe would block the exit."""
    with io.FileIO(target, "a", closefd=isinstance(target, str)) as raw:
        file = io.BufferedWriter(raw)
        yield file
        file.flush()


@contextmanager
def _replacing(name: str) -> Iterator[BinaryIO]:
    """Write beside the target, on the same file system, so that the rename is atomic."""
    partial = _partial_name(name)
    try:
        with _create_partial(partial, name) as file:
            with suppress(OSError):  # There is no earlier file, or the file system has no modes.
                os.chmod(partial, stat.S_IMODE(os.stat(name).st_mode))
            yield file
        os.replace(partial, os.path.realpath(name))
    except BaseException:
        _discard(partial)
        raise


def _partial_name(name: str) -> str:
    folder = os.path.dirname(os.path.realpath(name))
    return os.path.join(folder, f".markovpat-{os.urandom(6).hex()}.partial")


def _create_partial(partial: str, name: str) -> BinaryIO:
    """Create the file that will replace ``name``, which is the one that errors mention."""
    if os.path.isdir(name) or not os.path.basename(name):
        raise OSError(errno.EISDIR, "Is a directory; give the name of a file", name)
    try:
        # A rename would go through even if the earlier file is write-protected.
        with suppress(FileNotFoundError):
            os.close(os.open(name, os.O_WRONLY))
        return cast(BinaryIO, open(partial, "xb"))
    except OSError as error:
        raise OSError(error.errno, error.strerror, name) from None


def _discard(partial: str) -> None:
    with suppress(OSError):
        os.unlink(partial)
