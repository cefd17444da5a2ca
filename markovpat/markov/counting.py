"""Counting every word of one length, in one streaming pass."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from markovpat.errors import FormatError, LimitError, UsageError, check_choice, check_integer
from markovpat.markov.tallies import StretchTally, word_tally
from markovpat.markov.windows import COUNTINGS, STRANDS, Batch, check_strands, stream_batches
from markovpat.markov.word_counts import WordCounts
from markovpat.parallel import Progress, map_in_order, thread_count, with_progress
from markovpat.sequences import sources
from markovpat.sequences.alphabet import Alphabet
from markovpat.sequences.encoding import describe_mismatch
from markovpat.sequences.sources import SequenceFiles, SequenceSource

if TYPE_CHECKING:
    from concurrent.futures import Executor

MAX_WORDS = 4**12
"""The most words that get a count each: 12 bases, or 5 amino acids."""

# One thread reads for all, and cannot feed more than these.
_MAX_THREADS = 8
# Starting threads takes as long as counting this many letters into a small table.
_SERIAL_LETTERS = 2**23


def max_length(alphabet: Alphabet) -> int:
    """The length of the longest words that `count_words` takes in this alphabet."""
    return max(length for length in range(25) if len(alphabet) ** length <= MAX_WORDS)


def count_words(
    sequences: SequenceSource,
    length: int,
    *,
    strands: str = "forward",
    counting: str = "overlapping",
    circular: bool = False,
    period: int = 1,
    alphabet: str | Alphabet | None = None,
    mask_lowercase: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> WordCounts:
    """Count all the words of one length. Files are streamed, so they may be of any size.

    Parameters
    ----------
    sequences : Sequences, paths, file object, list of str, dict or Biopython records
    length : int
        Letters per word: up to 12 bases or 5 amino acids.
    strands : {"forward", "both"}
        With "both", a word and its reverse complement are one pattern.
    counting : {"overlapping", "non-overlapping", "presence"}
        Count every occurrence; or only those that start after the end of the last one counted;
        or the records that hold the word.
    circular : bool
        Whether words run on from the end of each record to its start.
    period : {1, 3}
        With 3, count by phase: the position of a word's first letter in its record, modulo 3.
    alphabet, mask_lowercase
        As in `read_sequences`.
    threads : int, optional
    progress : callable, optional
        Called with a stage, the work done, and the total or None.
    executor : concurrent.futures.Executor, optional
        Counts several files side by side. Its workers must see them at the same paths.

    Examples
    --------
    >>> count_words(["GATCGATC", "gatNc"], 3)["GAT"]
    3
    """
    length = check_integer("length", length, 1)
    _check_options(strands, counting, circular, period)
    source = sources.start(sequences, alphabet, mask_lowercase)
    check_strands(strands, source.alphabet)
    if length > (limit := max_length(source.alphabet)):
        raise LimitError(
            f"length {length} is past the limit of {limit} for the alphabet {source.alphabet}: "
            f"a table holds at most {MAX_WORDS:,} words"
        )
    options: dict[str, Any] = {
        "strands": strands,
        "counting": counting,
        "circular": circular,
        "period": period,
    }
    # Every task sends back a whole table, so large tables mean fewer tasks of more files.
    most_tasks = 4 * MAX_WORDS // len(source.alphabet) ** length
    if executor is not None and (groups := sources.separate_files(source, most_tasks)):
        count = partial(count_words, length=length, threads=1, **options)
        return _count_files(count, groups, progress, executor)
    threads = min(thread_count(threads), _MAX_THREADS)
    batches = stream_batches(source, length, bool(circular), progress)
    return _count_batches(batches, source.alphabet, length, strands, counting, period, threads)


def _check_options(strands: str, counting: str, circular: bool, period: int) -> None:
    check_choice("strands", strands, STRANDS)
    check_choice("counting", counting, COUNTINGS)
    check_choice("period", check_integer("period", period, 1), (1, 3))
    if period > 1 and (strands != "forward" or counting != "overlapping" or circular):
        raise UsageError(
            "codon models and counts by phase are of overlapping words, on the forward strand of "
            "linear records"
        )


def _count_batches(
    batches: Iterator[Batch],
    alphabet: Alphabet,
    length: int,
    strands: str,
    counting: str,
    period: int,
    threads: int,
) -> WordCounts:
    """Read, and tally whatever depends on order, in this thread, while others count the words."""
    words = word_tally(len(alphabet), length, period, threads)
    stretches = StretchTally(len(alphabet), length, period)
    separate = None
    if counting != "overlapping":
        from markovpat.markov.separate import WindowTally

        kept = np.zeros(len(alphabet) ** length, dtype=np.int64)
        separate = WindowTally(len(alphabet), length, 0, strands, counting, kept)

    def tasks() -> Iterator[tuple[Batch, int]]:
        for whole in batches:
            stretches.add(whole)
            is_small = whole.position + len(whole.piece.codes) < _SERIAL_LETTERS
            for batch in whole.split(length):
                if is_small and words.parts == 1:
                    words.add(batch, 0)
                else:
                    yield from ((batch, part) for part in range(words.parts))
            if separate is not None:
                separate.add(whole)

    for _ in map_in_order(lambda task: words.add(*task), tasks(), threads=threads):
        pass
    lengths, endings = stretches.total()
    counts = WordCounts(alphabet, length, words.total(), lengths, strands, endings=endings)
    if separate is None:
        return counts
    return replace(counts, forward=separate.counts, counting=counting, overlapping=counts.forward)


def _count_files(
    count: Callable[[SequenceFiles], WordCounts],
    groups: list[SequenceFiles],
    progress: Progress | None,
    executor: Executor,
) -> WordCounts:
    results = map_in_order(count, groups, executor=executor)
    results = with_progress(results, progress, "counting files", len(groups))
    total = next(results)
    for group, counts in zip(groups[1:], results, strict=True):
        if counts.stretches.letters and (
            cause := describe_mismatch(counts.alphabet, total.alphabet)
        ):
            raise FormatError(cause, group.paths[0])
        if counts.alphabet.shares_codes(total.alphabet):
            total += replace(counts, alphabet=total.alphabet)
    return total
