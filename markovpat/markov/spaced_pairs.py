"""Counting pairs of words with a fixed number of letters between them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from markovpat.errors import LimitError, UsageError, check_choice, check_integer
from markovpat.markov.counting import MAX_WORDS
from markovpat.markov.separate import WindowTally
from markovpat.markov.windows import COUNTINGS, check_strands, stream_batches
from markovpat.parallel import Progress, map_in_order, with_progress
from markovpat.sequences import sources
from markovpat.sequences.alphabet import Alphabet
from markovpat.sequences.collection import as_sequences
from markovpat.sequences.sources import SequenceSource

MAX_SPACING = 1000


def as_spacings(spacing: int | Iterable[int]) -> list[int]:
    """The spacings that one number, a tuple of the lowest and highest, or a list stands for."""
    if isinstance(spacing, tuple) and len(spacing) == 2:
        low, high = map(_check_spacing, spacing)
        spacing = range(low, high + 1)
    if not isinstance(spacing, Iterable) or isinstance(spacing, str):
        return [_check_spacing(spacing)]
    if spacings := sorted(set(map(_check_spacing, spacing))):
        return spacings
    raise UsageError(f"spacing must hold a number, from the lowest up, got {spacing!r}")


def count_spaced_pairs(
    sequences: SequenceSource,
    length: int,
    spacings: Iterable[int],
    *,
    strands: str = "forward",
    counting: str = "overlapping",
    circular: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> NDArray[np.int64]:
    """Count every pair of words of one length, at each spacing.

    An occurrence covers both words and the letters between them, none of which may be unknown.
    The other parameters are those of `count_words`.

    Returns
    -------
    counts : ndarray of int64, shape (spacings, words, words)
        Laid out as ``WordCounts.forward`` is: on both strands, a pair's count is its entry plus
        that of its reverse complement, unless it is its own.
    """
    length = check_integer("length", length, 1)
    spacings = [_check_spacing(spacing) for spacing in spacings]
    check_choice("counting", counting, COUNTINGS)
    source = sources.start(as_sequences(sequences) if circular else sequences)
    check_strands(strands, source.alphabet)
    check_pairs(source.alphabet, length, len(spacings))
    words = len(source.alphabet) ** length
    counts = np.zeros((len(spacings), words * words), dtype=np.int64)
    tallies = [
        WindowTally(len(source.alphabet), length, length + spacing, strands, counting, row)
        for spacing, row in zip(spacings, counts, strict=True)
    ]
    if circular:  # Each span needs the circles extended by its own amount.
        passes = [([tally], spacing) for tally, spacing in zip(tallies, spacings, strict=True)]
        for some, spacing in with_progress(passes, progress, "counting spacings", len(passes)):
            _count_pass(source, some, 2 * length + spacing, True, 1, None)
    else:
        _count_pass(source, tallies, 2 * length + max(spacings), False, threads, progress)
    return counts.reshape(len(spacings), words, words)


def _count_pass(
    source: sources.StartedSource,
    tallies: list[WindowTally],
    span: int,
    circular: bool,
    threads: int | None,
    progress: Progress | None,
) -> None:
    for batch in stream_batches(source, span, circular, progress, cut=True):
        is_small = len(batch.piece.codes) * len(tallies) < 2**22  # Not worth starting threads.
        add = partial(WindowTally.add, whole=batch)
        for _ in map_in_order(add, tallies, threads=1 if is_small else threads):
            pass


def _check_spacing(spacing: Any) -> int:
    if check_integer("spacing", spacing) > MAX_SPACING:
        raise LimitError(
            f"a spacing of {spacing} is past the limit of {MAX_SPACING:,} (MAX_SPACING)"
        )
    return int(spacing)


def check_pairs(alphabet: Alphabet, length: int, spacings: int) -> None:
    """Refuse more pairs than can have a count each."""
    if not spacings:
        raise UsageError("no spacing was given")
    if length > 12 or spacings * len(alphabet) ** (2 * length) > MAX_WORDS:
        raise LimitError(
            f"pairs of {length}-letter words at {spacings} spacings are past the limit of "
            f"{MAX_WORDS:,} counts; use shorter words or fewer spacings"
        )
