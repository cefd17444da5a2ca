"""Scanning sequences for known motifs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from markovpat.errors import UsageError
from markovpat.files import PathLike
from markovpat.markov.counting import count_words
from markovpat.markov.model import MarkovModel
from markovpat.markov.windows import check_strands
from markovpat.markov.word_counts import WordCounts
from markovpat.motifs.background import given_background, steadied, symmetrised
from markovpat.motifs.motif import Motif, MotifSource, as_motifs
from markovpat.motifs.replay import Replay
from markovpat.motifs.scanner import Hits, Scanner
from markovpat.motifs.scoring import DEFAULT_PVALUE, PSEUDOCOUNT
from markovpat.parallel import Progress, map_in_order, thread_count
from markovpat.sequences import sources
from markovpat.sequences.alphabet import DNA
from markovpat.sequences.collection import Sequences
from markovpat.table import Table

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from markovpat.motifs.hit_statistics import Enrichment
    from markovpat.sequences.sources import SequenceSource

Result = TypeVar("Result")

_TABLE_THREADS = 8  # More would only hold more text in memory, waiting for one writer.


def scan(
    motifs: MotifSource,
    sequences: SequenceSource,
    *,
    pvalue: float = DEFAULT_PVALUE,
    background: MarkovModel | PathLike | None = None,
    order: int | None = None,
    strands: str | None = None,
    pseudocount: float = PSEUDOCOUNT,
    qvalues: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> Table:
    """Find every site of some motifs whose p-value is at most a threshold.

    Parameters
    ----------
    motifs : Motif, the path of a motif file, or a list of these
    sequences : Sequences, paths, file object, list of str, dict or Biopython records
        Files are streamed, so only the hits have to fit in memory.
    pvalue : float
        The threshold, for one window on one strand.
    background : MarkovModel, path or "uniform", optional
        By default it is fitted to the sequences, on both strands for DNA. A path names a saved
        model or a MEME background file. To scan both strands, it is made symmetric.
    order : int, optional
        The order of the fitted background; 0 by default.
    strands : {"both", "forward"}, optional
        By default both for DNA, and forward for RNA and proteins.
    pseudocount : float
        Sites' worth of background letters that are added to each position of a motif.
    qvalues : bool
        Whether to add a ``qvalue`` column, computed for each motif on its own.
    threads : int, optional
    progress : callable, optional
        Called with a stage, the work done, and the total or None.
    executor : concurrent.futures.Executor, optional
        Searches blocks of sequence in place of threads.

    Returns
    -------
    Table
        ``motif``, ``sequence``, ``start``, ``end``, ``strand``, ``score`` (in bits, to 0.01),
        ``pvalue`` and ``match``, in order of sequence, start, motif and strand. Coordinates are
        0-based and half-open. ``settings["background"]`` is the model that was used.

    Examples
    --------
    >>> motif = Motif.from_counts([[9 * (a == b) for b in "ACGT"] for a in "GCTGGTGG"], name="Chi")
    >>> hits = scan(motif, {"read": "TTCCACCAGCAA"}, background="uniform")
    >>> hits[0].start, hits[0].strand, hits[0].match
    (2, '-', 'GCTGGTGG')
    """
    options = pvalue, background, order, strands, pseudocount, threads, progress, executor
    with Scan(motifs, sequences, *options, counted=qvalues) as run:
        return run.table(qvalues)


def motif_enrichment(
    motifs: MotifSource,
    sequences: SequenceSource,
    *,
    pvalue: float = DEFAULT_PVALUE,
    background: MarkovModel | PathLike | None = None,
    order: int | None = None,
    strands: str | None = None,
    pseudocount: float = PSEUDOCOUNT,
    threads: int | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> Table:
    """Score each motif's number of hits against the number that the background predicts.

    The parameters are those of `scan`, and ``pvalue`` is the threshold of a hit.

    Returns
    -------
    Table
        A row for each motif, in the order given, with the columns of `pattern_table`: ``motif``,
        ``observed``, ``expected``, ``ratio``, ``score``, ``sigma``, ``z``, ``adjusted_score``,
        ``pvalue`` and ``qvalue``.
    """
    options = pvalue, background, order, strands, pseudocount, threads, progress, executor
    with Scan(motifs, sequences, *options, counted=True) as run:
        enrichment = run.enrichment()
        for _ in run.hits():
            pass
        return enrichment.table(run.observed, run.settings)


class Scan(ExitStack):
    """One run of `scan`, for callers that stream its hits. Use it in a ``with`` statement.

    ``counted`` says that q-values or enrichment will be asked for, which takes a second pass over
    the sequences even if the background is given.

    Attributes
    ----------
    observed : ndarray of int64
        How many hits of each motif have been yielded.
    """

    def __init__(
        self,
        motifs: MotifSource,
        sequences: SequenceSource,
        pvalue: float,
        background: MarkovModel | PathLike | None,
        order: int | None,
        strands: str | None,
        pseudocount: float,
        threads: int | None,
        progress: Progress | None,
        executor: Executor | None = None,
        *,
        counted: bool,
    ) -> None:
        super().__init__()
        _check_thresholds(pvalue, pseudocount)
        self.motifs = _load_motifs(motifs)
        self._given = given_background(background, order, self.motifs[0].alphabet)
        self._order = self._given.order if self._given else int(order or 0)
        self._pvalue, self._pseudocount = float(pvalue), float(pseudocount)
        self._threads, self._progress, self._executor = thread_count(threads), progress, executor
        self._source = _start(sequences, self.motifs)
        if counted or self._given is None:
            self._source = Replay(self._source, self)
        self._dna = self.motifs[0].alphabet == self._source.alphabet == DNA
        self.strands = ("both" if self._dna else "forward") if strands is None else strands
        check_strands(self.strands, self._source.alphabet)
        self.observed = np.zeros(len(self.motifs), dtype=np.int64)

    @cached_property
    def _counts(self) -> WordCounts:
        strands = "both" if self._dna else self.strands
        options: dict[str, Any] = {"threads": self._threads, "progress": self._progress}
        return count_words(self._source, self._order + 1, strands=strands, **options)

    @cached_property
    def background(self) -> MarkovModel:
        """The model that scores and p-values are taken against."""
        if self._given is None:
            return steadied(self._counts)
        return symmetrised(self._given) if self.strands == "both" else self._given

    @cached_property
    def scanner(self) -> Scanner:
        """The motifs with their thresholds."""
        return Scanner(self.motifs, self.background, self._pvalue, self.strands, self._pseudocount)

    @property
    def settings(self) -> dict[str, Any]:
        """The options that are really used."""
        return {
            "pvalue": self._pvalue,
            "order": self.background.order,
            "strands": self.strands,
            "pseudocount": self._pseudocount,
            "background": self.background,
        }

    def hits(self) -> Iterator[Hits]:
        """Yield the hits in order, in at least one group."""
        for hits in self.scanner.hits(self._source, self._threads, self._progress, self._executor):
            self.observed += self.scanner.motif_counts(hits)
            yield hits
        if not self.observed.any():
            yield self.no_hits()

    def no_hits(self) -> Hits:
        """An empty group, whose table has the columns of any other."""
        nothing = Sequences.from_codes([], [0], [], self._source.alphabet)
        return Hits(nothing, *np.empty((2, 0), dtype=np.int64))

    def map_tables(
        self, function: Callable[[Table], Result], groups: Iterable[Hits]
    ) -> Iterator[Result]:
        """Apply a function to the table of each group, in threads that run beside the search's."""
        scanner, threads = self.scanner, min((self._threads + 1) // 2, _TABLE_THREADS)
        return map_in_order(lambda hits: function(scanner.table(hits)), groups, threads=threads)

    def table(self, qvalues: bool) -> Table:
        """The table of all the hits."""
        stretches = self._counts.stretches if qvalues else None
        table = Table.concatenate(self.map_tables(lambda rows: rows, self.hits()))
        table.settings = self.settings
        if stretches is None:
            return table
        from markovpat.motifs.hit_statistics import with_qvalues

        return with_qvalues(table, self.scanner, stretches)

    def enrichment(self) -> Enrichment:
        """What the background predicts of ``observed``."""
        from markovpat.motifs.hit_statistics import Enrichment

        return Enrichment(
            self.scanner, self.background, self._counts, self._threads, self._progress
        )


def _check_thresholds(pvalue: Any, pseudocount: Any) -> None:
    if not isinstance(pvalue, Real) or not 0 < float(pvalue) <= 1:
        raise UsageError(f"pvalue must be above 0 and at most 1, got {pvalue!r}")
    if not isinstance(pseudocount, Real) or not 1e-12 <= float(pseudocount) <= 1e12:
        raise UsageError(f"pseudocount must be from 1e-12 to 1e12, got {pseudocount!r}")


def _load_motifs(source: MotifSource) -> list[Motif]:
    if not (motifs := as_motifs(source)):
        raise UsageError("no motifs were given")
    if len(alphabets := {str(motif.alphabet) for motif in motifs}) > 1:
        listed = " and ".join(sorted(alphabets))
        raise UsageError(f"the motifs have the alphabets {listed}; scan for each kind on its own")
    return motifs


def _start(sequences: SequenceSource, motifs: list[Motif]) -> sources.StartedSource:
    alphabet = motifs[0].alphabet
    source = sources.start(sequences, alphabet if alphabet.name == "custom" else None)
    if not source.alphabet.shares_codes(alphabet):
        raise UsageError(
            f"the motifs are {alphabet}, but the sequences are {source.alphabet}; if that was "
            "detected wrongly, name their alphabet when reading them"
        )
    return source
