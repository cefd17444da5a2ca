"""`Sequences`, and the functions that load or stream them from any source."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from markovpat.errors import UsageError
from markovpat.sequences import _codes, records, sources
from markovpat.sequences.alphabet import BREAK, Alphabet, as_alphabet
from markovpat.sequences.packed import Names
from markovpat.sequences.records import Records
from markovpat.sequences.sources import SequenceFiles, SequenceSource
from markovpat.sequences.stretches import Stretches, find_stretches

if TYPE_CHECKING:
    from markovpat.files import PathLike
    from markovpat.table import Labels


class Sequences(Records):
    """Named sequences over one alphabet, encoded in one array.

    Parameters
    ----------
    sequences : list of str, dict of str, or Biopython records
        Or anything else that `read_sequences` takes.
    alphabet : str, optional
        "dna", "rna", "protein", or the letters themselves. Detected when omitted.
    mask_lowercase : bool
        Whether lower-case letters break words, as N does.

    Attributes
    ----------
    alphabet : Alphabet
    names : sequence of str
    lengths : ndarray of int64
    codes : ndarray of uint8
        Every record's letters, each record followed by one ``BREAK``. Read-only.
    starts : ndarray of int64
        Record ``i`` is ``codes[starts[i] : starts[i + 1] - 1]``.

    Examples
    --------
    >>> peaks = Sequences({"a": "ACGTN", "b": "ttga"})
    >>> peaks["b"], peaks[0], len(peaks[:1])
    ('TTGA', 'ACGTN', 1)
    """

    def __init__(
        self,
        sequences: SequenceSource,
        *,
        alphabet: str | Alphabet | None = None,
        mask_lowercase: bool = False,
    ) -> None:
        self.__setstate__(vars(_load(sequences, alphabet, mask_lowercase)))

    @classmethod
    def from_codes(
        cls,
        codes: ArrayLike,
        starts: ArrayLike,
        names: Iterable[str] | None,
        alphabet: str | Alphabet,
    ) -> Sequences:
        """Wrap arrays laid out as ``codes`` and ``starts`` are. Without names, number them."""
        codes = np.ascontiguousarray(codes, dtype=np.uint8)
        starts = np.ascontiguousarray(starts, dtype=np.int64)
        alphabet = as_alphabet(alphabet)
        names = Names.numbered(1, len(starts) - 1) if names is None else Names.of(names)
        if len(starts) != len(names) + 1 or starts[0] != 0 or starts[-1] != len(codes):
            raise UsageError("starts must run from 0 to len(codes), with one more entry than names")
        if np.any(np.diff(starts) < 1) or np.any(codes[starts[1:] - 1] != BREAK):
            raise UsageError(f"each record must be followed by the code {BREAK}")
        if not _codes.are_valid(codes, len(alphabet)):
            raise UsageError(f"codes must be below {len(alphabet)}, or {BREAK} for a break")
        return _wrap(Records(codes, starts, names, alphabet))

    def __getstate__(self) -> dict[str, Any]:
        return records.state(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.codes, self.starts = self.codes.view(), self.starts.view()
        self.codes.flags.writeable = self.starts.flags.writeable = False

    def __getitem__(self, key: Any) -> Any:
        """One record's text, by index or name; or `Sequences`, by slice, indices or mask."""
        if isinstance(key, str):
            key = self._indices[key]
        if isinstance(key, int | np.integer):
            index = range(len(self))[key]
            return self.alphabet.decode(self.codes[self.starts[index] : self.starts[index + 1] - 1])
        if isinstance(key, slice):
            return _wrap(records.take(self, np.arange(*key.indices(len(self)), dtype=np.int64)))
        return _wrap(records.take(self, np.arange(len(self), dtype=np.int64)[key]))

    def __iter__(self) -> Iterator[str]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        plural = "" if len(self) == 1 else "s"
        letters = len(self.codes) - len(self)
        return f"<Sequences: {len(self):,} record{plural}, {letters:,} letters, {self.alphabet}>"

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {name: index for index, name in reversed(list(enumerate(self.names)))}

    @cached_property
    def stretches(self) -> Stretches:
        """The lengths of the unbroken runs of letters."""
        starts, ends = find_stretches(self.codes)
        return Stretches.from_lengths(ends - starts)

    def record_stretches(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """For each unbroken run of letters in order, the index of its record, and its length."""
        starts, ends = find_stretches(self.codes)
        return self.records_at(starts), ends - starts

    def locate(self, positions: ArrayLike) -> tuple[Labels, NDArray[np.int64]]:
        """The sequence name and the 0-based offset of letters, given by position in ``codes``.

        For regions these are the chromosome and the place on it.
        """
        return self.locate_spans(positions, 1)[:2]

    def locate_spans(
        self, positions: ArrayLike, widths: ArrayLike, reverse: ArrayLike = False
    ) -> tuple[Labels, NDArray[np.int64], NDArray[np.int64], NDArray[np.bool_]]:
        """The sequence name, start, end and strand of the sites ``codes[position:][:width]``.

        ``reverse`` tells which sites are on the reverse strand of their record. A region on the
        minus strand is held reverse-complemented, so in the genome its sites change strand.
        """
        from markovpat.table import Labels

        positions, widths = np.asarray(positions, np.int64), np.asarray(widths, np.int64)
        indices = self.records_at(positions)
        starts = self.offsets_at(positions, indices)
        reverse = np.full(positions.shape, reverse, dtype=bool)
        if self.origins is None:
            return Labels(indices, self.names), starts, starts + widths, reverse
        names, indices, anchors, steps = self.origins.take(indices)
        starts = np.where(steps > 0, anchors + starts, anchors - starts - (widths - 1))
        return Labels(indices, names), starts, starts + widths, reverse ^ (steps < 0)


def _wrap(loaded: Records) -> Sequences:
    if isinstance(loaded, Sequences):
        return loaded
    sequences = Sequences.__new__(Sequences)
    sequences.__setstate__(vars(loaded))
    return sequences


def _load(source: SequenceSource, alphabet: str | Alphabet | None, mask_lowercase: bool) -> Records:
    if isinstance(source, sources.StartedSource) and isinstance(source.origin, Records):
        source = source.origin
    if isinstance(source, Records):
        wanted = None if alphabet is None else as_alphabet(alphabet)
        return sources.relabel(source, wanted, mask_lowercase)
    return records.join(sources.stream_pieces(source, alphabet, mask_lowercase))


def read_sequences(
    *files: SequenceSource,
    alphabet: str | Alphabet | None = None,
    mask_lowercase: bool = False,
    regions: PathLike | None = None,
) -> Sequences:
    """Read and encode FASTA, FASTQ, GenBank, EMBL or plain sequence text, compressed or not.

    Parameters
    ----------
    *files : path, file object, or a list of them
        "-" is standard input.
    alphabet : str, optional
        "dna", "rna", "protein", or the letters themselves. Detected when omitted.
    mask_lowercase : bool
        Whether lower-case letters break words, as N does.
    regions : path, optional
        A BED file. Only its intervals are kept, in its order, and reverse-complemented where
        their strand is "-". Sites found in them get genome coordinates.

    Raises
    ------
    FormatError
        If a file is damaged, is not a sequence file, or holds a letter that cannot belong.
    """
    source = files[0] if len(files) == 1 else SequenceFiles(files)  # type: ignore[arg-type]
    if regions is None:
        return as_sequences(source, alphabet, mask_lowercase)
    from markovpat.sequences.regions import cut_regions

    return _wrap(cut_regions(sources.stream_pieces(source, alphabet, mask_lowercase), regions))


def as_sequences(
    source: SequenceSource, alphabet: str | Alphabet | None = None, mask_lowercase: bool = False
) -> Sequences:
    """Load sequences from any form. Those that are loaded already are not copied."""
    return _wrap(_load(source, alphabet, mask_lowercase))


def stream_sequences(
    source: SequenceSource, overlap: int = 0, *, alphabet: str | Alphabet | None = None
) -> Iterator[Sequences]:
    """Yield sequences in pieces of a few million letters, and always at least one piece.

    A long record is cut. A piece that ``continues`` is followed by one that is ``resumed``, whose
    first ``repeated`` letters (``overlap``, if the record had that many) end the piece before.
    `Sequences.locate` gives true coordinates in any piece.
    """
    return map(_wrap, records.with_overlap(sources.stream_pieces(source, alphabet), overlap))
