"""Reading one file of sequences as a stream of pieces."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, repeat, takewhile
from typing import IO, Any, BinaryIO, cast

import numpy as np
from numpy.typing import NDArray

from markovpat.errors import FormatError
from markovpat.files import PathLike, open_input
from markovpat.sequences import _parser, records
from markovpat.sequences.alphabet import BREAK, DNA, RNA
from markovpat.sequences.encoding import (
    MAX_SAMPLE_SIZE,
    SAMPLE_SIZE,
    Composition,
    Encoding,
    code_table,
    sampling_table,
)
from markovpat.sequences.formats import Layout, check_plain_text, recognise
from markovpat.sequences.packed import Names
from markovpat.sequences.records import Records

MAX_NAME_SIZE = 2**20

_FAULTS = {
    _parser.JOINED_HEADER: "'>' follows letters on the same line; start the header on a new line",
    _parser.BAD_TITLE: "expected a FASTQ title, which starts with '@'",
    _parser.BAD_QUALITY: "expected FASTQ quality values, which are printable ASCII",
    _parser.LONG_QUALITY: "the FASTQ record's quality values and letters differ in number",
    _parser.TRUNCATED: "the file ends inside a FASTQ record; it may be truncated",
}

_Parsed = tuple[NDArray[np.uint8], NDArray[np.int64], bytes]
"""From one chunk: codes, where its new records start among them, and those records' names."""


def read_file(file: PathLike | IO[Any], encoding: Encoding) -> Iterator[Records]:
    """Yield the pieces of a file, settling the encoding's alphabet on the way."""
    with _open_chunks(file) as (chunks, source):
        head = next(chunks, b"")
        layout = recognise(head, source)
        chunks = chain([head[layout.start :]], chunks)
        if layout.format not in ("fasta", "fastq", "plain"):
            from markovpat.sequences.annotated import read_annotated

            pieces = read_annotated(chunks, layout, encoding, source)
        else:
            chunks = _settle_alphabet(head, chunks, layout, encoding, source)
            pieces = _pieces(_parse(chunks, layout, encoding, source), encoding)
        has_letters = False
        for piece in pieces:
            if cause := encoding.find_misfit(piece):
                raise FormatError(cause, source)
            has_letters = has_letters or len(piece.codes) > len(piece)
            yield piece
        if not has_letters:
            raise FormatError("the file holds no sequence", source)


@contextmanager
def _open_chunks(file: PathLike | IO[Any]) -> Iterator[tuple[Iterator[bytes], str]]:
    """Open a file as chunks, the first of which is large enough to tell the format from."""
    sizes = chain([max(SAMPLE_SIZE, records.PIECE_SIZE)], repeat(records.PIECE_SIZE))
    if isinstance(file, io.TextIOBase):
        source = str(getattr(file, "name", "file object"))
        chunks = (file.read(size).encode(errors="replace") for size in sizes)
        try:
            yield takewhile(len, chunks), source
        except UnicodeDecodeError:
            raise FormatError("this is not text; open it with mode 'rb'", source) from None
    else:
        with open_input(cast(BinaryIO, file)) as (stream, source):
            yield takewhile(len, map(stream.read, sizes)), source


class _ChunkParser:
    """The kernel, with room for what it writes and for a name that a chunk's end has cut."""

    def __init__(self, table: NDArray[np.int16], layout: Layout) -> None:
        self.kernel = _parser.Parser(table, layout.format == "fastq", layout.line)
        self.unused = b""
        self._starts = np.empty(0, dtype=np.int64)
        self._names = np.empty(0, dtype=np.uint8)

    def feed(self, chunk: bytes) -> _Parsed:
        text, kernel = self.unused + chunk, self.kernel
        room = len(text) + 1
        if room > len(self._names):
            self._starts = np.empty(room // 2 + 1, dtype=np.int64)
            self._names = np.empty(room, dtype=np.uint8)
        codes = np.empty(room, dtype=np.uint8)
        self.unused = text[kernel.feed(text, codes, self._starts, self._names) :]
        codes[kernel.code_count] = BREAK
        return (
            codes[: kernel.code_count + 1],
            self._starts[: kernel.record_count].copy(),
            self._names[: kernel.name_size].tobytes(),
        )


def _settle_alphabet(
    head: bytes, chunks: Iterator[bytes], layout: Layout, encoding: Encoding, source: str
) -> Iterator[bytes]:
    """Check a sample of the letters and detect their alphabet. Return all the chunks again."""
    sample, held = _sample(chunks, layout)
    if layout.format == "plain" and not encoding.alphabet.has_digits:
        may_be_prose = not encoding.is_given and sample.detect_alphabet() not in (DNA, RNA)
        check_plain_text(head, source, may_be_prose=may_be_prose)
    if cause := encoding.settle(sample):
        raise FormatError(cause, source)
    return chain((held.pop(0) for _ in range(len(held))), chunks)


def _sample(chunks: Iterator[bytes], layout: Layout) -> tuple[Composition, list[bytes]]:
    """Tally the first letters, and return with them the chunks that this used up."""
    sample, held, size = Composition(), [], 0
    parser = _ChunkParser(sampling_table(), layout)
    for chunk in chunks:
        held.append(chunk)
        for start in range(0, len(chunk), SAMPLE_SIZE):
            sample.add(parser.feed(chunk[start : start + SAMPLE_SIZE])[0])
            size += min(SAMPLE_SIZE, len(chunk) - start)
            is_faulty = parser.kernel.fault or len(parser.unused) > MAX_NAME_SIZE
            if sample.is_enough or is_faulty or size >= MAX_SAMPLE_SIZE:
                return sample, held
    return sample, held


def _parse(
    chunks: Iterable[bytes], layout: Layout, encoding: Encoding, source: str
) -> Iterator[_Parsed]:
    table = code_table(encoding.alphabet, encoding.mask_lowercase, layout.format == "fastq")
    parser = _ChunkParser(table, layout)
    kernel = parser.kernel
    chunk = b""
    for next_chunk in chain(chunks, [b"\n"]):
        last_line, chunk = kernel.line - chunk.endswith((b"\n", b"\r")), next_chunk
        parsed = parser.feed(chunk)
        if kernel.fault:
            cause = _FAULTS.get(kernel.fault) or encoding.describe_stray(parser.unused[0])
            raise FormatError(cause, source, kernel.line)
        if len(parser.unused) > MAX_NAME_SIZE:
            cause = f"a record's name is longer than the limit of {MAX_NAME_SIZE:,} bytes"
            raise FormatError(cause, source, kernel.line)
        yield parsed
    kernel.finish()
    if kernel.fault:
        raise FormatError(_FAULTS[kernel.fault], source, last_line)


def _pieces(parsed_chunks: Iterable[_Parsed], encoding: Encoding) -> Iterator[Records]:
    """Make a piece of each chunk. Each waits for the next, to know if its last record goes on."""
    waiting: Records | None = None
    open_name, open_length, count = b"\n", 0, 0
    for codes, starts, names in parsed_chunks:
        starts = np.concatenate([[0], starts, [len(codes)]])
        has_leading_letters = bool(starts[1] > 1)
        resumed = has_leading_letters and waiting is not None
        if has_leading_letters:
            names = open_name + names
        elif names:
            codes, starts = codes[1:], starts[1:] - 1
        else:
            continue
        if names.startswith(b"\n") or b"\n\n" in names:
            names = _number_the_nameless(names, count + 1 - resumed)
        piece = Records(codes, starts, Names(names), encoding.alphabet, resumed=resumed)
        piece.offset = open_length if resumed else 0
        if waiting is not None:
            waiting.continues = resumed
            yield waiting
        waiting, count = piece, count + len(piece) - resumed
        open_name = names[names.rfind(b"\n", 0, -1) + 1 :]
        open_length = int(starts[-1] - starts[-2]) - 1 + (piece.offset if len(piece) == 1 else 0)
    if waiting is not None:
        yield waiting


def _number_the_nameless(names: bytes, first: int) -> bytes:
    lines = enumerate(names.splitlines(keepends=True), first)
    return b"".join(line if line != b"\n" else Names.numbered(n, 1).lines for n, line in lines)
