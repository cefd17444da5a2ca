"""Telling apart the forms that sequences come in, and streaming any of them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import IO, Any, TypeAlias, TypeGuard

from markovpat.errors import DataError, UsageError
from markovpat.files import PathLike
from markovpat.sequences import records
from markovpat.sequences.alphabet import PROTEIN, Alphabet, as_alphabet
from markovpat.sequences.encoding import Encoding
from markovpat.sequences.records import Records

File: TypeAlias = PathLike | IO[Any]

_FILE_NAME = (
    r"(?i)[/\\]|^-$|\.(fa|fas|fasta|fna|faa|ffn|frn|mfa|fq|fastq|seq|txt|gb|gbk|gbff|embl|dat"
    r"|gz|bgz|bz2|xz|zst)$"
)


class SequenceFiles:
    """Files and the options to read them with, opened only when their sequences are needed.

    Functions that can stream do so, in memory that does not grow with the files. The parameters
    are those of `read_sequences`.
    """

    def __init__(
        self,
        paths: File | Iterable[File],
        alphabet: str | Alphabet | None = None,
        mask_lowercase: bool = False,
        regions: PathLike | None = None,
    ) -> None:
        self.paths: list[Any] = [paths] if _is_file(paths) else list(paths)  # type: ignore[arg-type]
        self.alphabet = None if alphabet is None else as_alphabet(alphabet)
        self.mask_lowercase = bool(mask_lowercase)
        self.regions = regions
        if not self.paths:
            raise UsageError("no sequence file was given")
        if not all(map(_is_file, self.paths)):
            raise UsageError("give either files or sequences, not both in one list")

    def __repr__(self) -> str:
        return f"SequenceFiles({self.paths!r})"


class StartedSource:
    """A source whose first piece has been read, to learn its alphabet. `start` makes one."""

    def __init__(self, origin: SequenceSource, alphabet: Alphabet | None, mask_lowercase: bool):
        self.origin, self._options = origin, (alphabet, mask_lowercase)
        self._started: list[Iterator[Records]] = []
        if isinstance(origin, Records):
            self.alphabet = origin.alphabet
        else:
            pieces = self.pieces()
            first = next(pieces)
            self.alphabet = first.alphabet
            self._started.append(chain(iter([first]), pieces))

    def pieces(self) -> Iterator[Records]:
        """Go on with the pass that was started, or if that is taken, begin another."""
        return self._started.pop() if self._started else stream_pieces(self.origin, *self._options)


SequenceSource: TypeAlias = (
    Records | SequenceFiles | StartedSource | File | Mapping[Any, Any] | Iterable[Any]
)
"""Sequences in any form: loaded, in files, or as strings or Biopython records."""


def _is_file(source: object) -> TypeGuard[File]:
    return isinstance(source, str | os.PathLike) or hasattr(source, "read")


def _names_a_file(item: object) -> bool:
    """Whether an item of a list is a file, where a str is more often a sequence."""
    if not isinstance(item, str):
        return _is_file(item)
    if len(item) > 4096 or re.fullmatch(r"[ACGTUNacgtun]*", item):
        return False
    return re.search(_FILE_NAME, item) is not None or os.path.isfile(item)


def resolve(source: SequenceSource) -> Records | SequenceFiles | Iterable[Any]:
    """Reduce a source to loaded records, files, or an iterable of sequences in memory."""
    if isinstance(source, Records | SequenceFiles | Mapping):
        return source
    if _is_file(source):
        _refuse_bare_sequence(source)
        return SequenceFiles(source)
    if hasattr(source, "seq") or hasattr(source, "defined"):  # One of Biopython's objects.
        return [source]
    is_table = hasattr(source, "columns")  # Iterating a data frame would give its column names.
    if is_table or isinstance(source, bytes | bytearray) or not isinstance(source, Iterable):
        raise UsageError(
            "sequences must be a path, a file object, a list of str, a dict or Biopython records, "
            f"got {type(source).__name__}"
        )
    items = iter(source)
    for first in items:
        whole = chain([first], items) if items is source else source
        return SequenceFiles(whole) if _names_a_file(first) else whole
    raise DataError("no sequences were given")


def _refuse_bare_sequence(path: object) -> None:
    if not isinstance(path, str) or os.path.exists(path):
        return
    shown = path if len(path) <= 24 else path[:20] + "..."
    if path.startswith((">", "@")) and "\n" in path:
        raise UsageError(f"a str is a path, and {shown!r} is a file's text; wrap it in io.StringIO")
    if re.fullmatch(r"[ACGTUNacgtun\s]+|[A-Z*\s]{4,}|[A-Za-z*\s-]{40,}", path):
        raise UsageError(
            f"there is no file {shown!r}; a str is a path, so put a sequence in a list: [{shown!r}]"
        )


def can_reread(source: SequenceSource) -> bool:
    """Whether a source can be streamed twice, which pipes, open files and iterators cannot."""
    if isinstance(source, StartedSource):
        return can_reread(source.origin)
    if isinstance(source, Iterator):
        return False
    source = resolve(source)
    if not isinstance(source, SequenceFiles):
        return True
    paths = source.paths if source.regions is None else [*source.paths, source.regions]
    return all(map(is_regular_file, paths))


def is_regular_file(file: File) -> bool:
    """Whether this is the path of a file on disk, which any process can read from its start."""
    if not isinstance(file, str | os.PathLike):
        return False
    path = os.fspath(file)
    return path != "-" and not path.startswith("/dev/std") and os.path.isfile(path)


def start(
    source: SequenceSource, alphabet: str | Alphabet | None = None, mask_lowercase: bool = False
) -> StartedSource:
    """Read just enough of a source to know its ``alphabet``, losing nothing even from a pipe."""
    wanted = None if alphabet is None else as_alphabet(alphabet)
    if isinstance(source, StartedSource):
        if wanted in (None, source.alphabet) and not mask_lowercase:
            return source
        return StartedSource(source, wanted, mask_lowercase)
    source = resolve(source)
    if isinstance(source, Records):
        return StartedSource(relabel(source, wanted, mask_lowercase), None, False)
    if isinstance(source, SequenceFiles):
        return StartedSource(_with_options(source, wanted, mask_lowercase), None, False)
    return StartedSource(source, wanted, mask_lowercase)


def start_another(
    source: SequenceSource, first: Alphabet, alphabet: str | Alphabet | None, mask_lowercase: bool
) -> StartedSource:
    """Start a second source, which must be in the alphabet of the first. Options are the user's."""
    # DNA would pass for protein if it were read as such, so there the alphabet is detected anew.
    started = start(source, alphabet or (None if first == PROTEIN else first), mask_lowercase)
    if not started.alphabet.shares_codes(first):
        raise DataError(
            f"one set of sequences is {first}, but the other looks like {started.alphabet}; "
            "if both are of one kind, name it with alphabet= (--alphabet)"
        )
    return started


def stream_pieces(
    source: SequenceSource, alphabet: str | Alphabet | None = None, mask_lowercase: bool = False
) -> Iterator[Records]:
    """Yield any source as pieces that do not overlap. There is always at least one."""
    wanted = None if alphabet is None else as_alphabet(alphabet)
    if isinstance(source, StartedSource):
        return (relabel(piece, wanted, mask_lowercase) for piece in source.pieces())
    source = resolve(source)
    if isinstance(source, Records):
        return records.cut(relabel(records.standalone(source), wanted, mask_lowercase))
    if isinstance(source, SequenceFiles):
        return _stream_files(_with_options(source, wanted, mask_lowercase))
    from markovpat.sequences.strings import read_strings

    if isinstance(source, Mapping) and not source:
        raise DataError("no sequences were given")
    return read_strings(source, Encoding(wanted, bool(mask_lowercase)))


def _with_options(
    files: SequenceFiles, alphabet: Alphabet | None, mask_lowercase: bool
) -> SequenceFiles:
    if alphabet is not None and files.alphabet is not None:
        _check_same_codes(files.alphabet, alphabet)
    masks = mask_lowercase or files.mask_lowercase
    return SequenceFiles(files.paths, alphabet or files.alphabet, masks, files.regions)


def _stream_files(files: SequenceFiles) -> Iterator[Records]:
    from markovpat.sequences.reader import read_file

    encoding = Encoding(files.alphabet, files.mask_lowercase)
    pieces = (piece for path in files.paths for piece in read_file(path, encoding))
    if files.regions is None:
        return pieces
    from markovpat.sequences.regions import cut_regions

    return records.cut(cut_regions(pieces, files.regions))


def relabel(loaded: Records, alphabet: Alphabet | None, mask_lowercase: bool) -> Records:
    """Apply reading options to records that are encoded already, as far as that can be done."""
    if mask_lowercase:
        raise UsageError("these sequences are encoded already; mask lower case when reading them")
    if alphabet is None or alphabet == loaded.alphabet:
        return loaded
    _check_same_codes(loaded.alphabet, alphabet)
    return replace(Records(**records.state(loaded)), alphabet=alphabet)


def _check_same_codes(found: Alphabet, wanted: Alphabet) -> None:
    if not found.shares_codes(wanted):
        raise UsageError(f"the sequences have the alphabet {found}, but {wanted} is needed")


def separate_files(source: StartedSource, groups: int) -> list[SequenceFiles]:
    """Share files out among at most this many sources that other processes can read.

    The list is empty where there is nothing to share: one file, a pipe, regions, or no files.
    """
    files = source.origin
    if not isinstance(files, SequenceFiles) or files.regions is not None:
        return []
    if len(files.paths) < 2 or not can_reread(files):
        return []
    paths = [os.path.abspath(path) for path in files.paths]
    step = -(-len(paths) // groups)
    return [
        SequenceFiles(paths[first : first + step], files.alphabet, files.mask_lowercase)
        for first in range(0, len(paths), step)
    ]
