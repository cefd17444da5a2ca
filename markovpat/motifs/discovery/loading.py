"""Loading the sequences of a search, and no more of them than it can hold."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from markovpat.errors import LimitError
from markovpat.sequences import records, sources
from markovpat.sequences.collection import Sequences, as_sequences

if TYPE_CHECKING:
    from markovpat.sequences.alphabet import Alphabet

MAX_LETTERS = 100_000_000


def load_limited(
    source: sources.SequenceSource,
    alphabet: str | Alphabet | None = None,
    mask_lowercase: bool = False,
) -> Sequences:
    """Like `as_sequences`, but stop at the limit: a whole genome is an easy slip."""
    if isinstance(source, Sequences):
        _check_size(len(source.codes) - len(source))
        return as_sequences(source, alphabet, mask_lowercase)
    pieces = sources.stream_pieces(source, alphabet, mask_lowercase)
    return as_sequences(records.join(_counted(pieces)))


def _counted(pieces: Iterable[records.Records]) -> Iterator[records.Records]:
    letters = 0
    for piece in pieces:
        letters += len(piece.codes) - len(piece)
        _check_size(letters)
        yield piece


def _check_size(letters: int) -> None:
    if letters > MAX_LETTERS:
        raise LimitError(
            f"motif discovery is limited to {MAX_LETTERS:,} letters (MAX_LETTERS); search the "
            "strongest peaks, which --regions cuts from a genome, and then scan the rest"
        )
