"""The statistics of chosen patterns, in sequences or from a count alone."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from markovpat.errors import UsageError, check_choice, check_integer
from markovpat.markov.model import MarkovModel
from markovpat.parallel import Progress, map_in_order
from markovpat.sequences.collection import as_sequences
from markovpat.sequences.sources import SequenceSource, start_another
from markovpat.significance.null import Null, alphabet_to_expect, check_model_options, model_period
from markovpat.significance.patterns.columns import Job, Scoring, plan_jobs
from markovpat.significance.patterns.counting import Mode, Search
from markovpat.significance.patterns.layout import Layout
from markovpat.significance.patterns.lists import PatternSource
from markovpat.significance.patterns.nulls import ModelChoice, word_counter
from markovpat.significance.patterns.request import Request
from markovpat.significance.ranking import log10_qvalues
from markovpat.significance.tails import METHODS
from markovpat.table import Column, Labels, Log10, Row, Table

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from markovpat.sequences.alphabet import Alphabet


def pattern_table(
    sequences: SequenceSource,
    patterns: PatternSource,
    order: int | None = None,
    *,
    model: MarkovModel | None = None,
    train: SequenceSource | None = None,
    pseudocount: float = 0,
    method: str = "auto",
    strands: str = "forward",
    counting: str = "overlapping",
    mismatches: int = 0,
    circular: bool = False,
    codon: bool = False,
    phase: int | None = None,
    per_record: bool = False,
    alphabet: str | Alphabet | None = None,
    mask_lowercase: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> Table:
    """Count patterns, and score each count against a Markov model.

    Parameters
    ----------
    sequences : Sequences, paths, file object, list of str, dict or Biopython records
    patterns : str, list of str, dict of str by name, or pathlib.Path of a file of patterns
        Words, IUPAC codes, classes, gaps and alternatives (``"TTGACAN{15,19}TATAAT"``,
        ``"[AG]GGAGG"``, ``"GATC|CTAG"``), PROSITE patterns, or sites with their cut marks.
    order : int, optional
        Of the model to fit. By default each pattern gets its own, from its informative letters.
    model : MarkovModel, optional
        A model to use as it is.
    train : sequences, optional
        What to fit the model to, in place of the scored sequences.
    pseudocount : float
        Added to the count of every transition of a fitted model.
    method : {"auto", "binomial", "gaussian", "compound-poisson", "large-deviations", "exact"}
    strands : {"forward", "both"}
        With "both", a pattern and its reverse complement are one pattern.
    counting : {"overlapping", "non-overlapping", "presence"}
        Count every position where a match ends; or only matches that start after the last one
        counted; or the records that hold a match.
    mismatches : int
        How many letters of a match may differ from the pattern.
    circular : bool
        Whether matches run on from the end of each record to its start.
    codon : bool
        Whether to fit a `CodonModel`, for records that are coding sequences in frame.
    phase : {0, 1, 2}, optional
        With a codon model, count only the matches that start at this position of a codon.
    per_record : bool
        Whether to score each record apart, under its own model unless one is given or trained.
    alphabet, mask_lowercase
        As in `read_sequences`.
    threads, progress, executor
        As in `count_words`.

    Returns
    -------
    Table
        A row for each pattern in the order given, or for each record and pattern: ``pattern``,
        ``name`` if any has one, ``sequence`` if per record, ``order``,
        and the statistics of `word_table`.

    Examples
    --------
    >>> table = pattern_table(["GAATTCGGATCCGAATTC"], {"EcoRI": "G^AATTC", "BstYI": "RGATCY"})
    >>> table["observed"].tolist()
    [2, 1]
    """
    check_choice("method", method, METHODS)
    check_model_options(order, model, train is not None, pseudocount)
    period = model_period(model, codon, phase)
    loaded = as_sequences(sequences, alphabet or alphabet_to_expect(model), mask_lowercase)
    mode = Mode(counting, bool(circular), phase)
    request = Request.parse(patterns, loaded.alphabet, strands, mismatches, mode)
    counter = partial(
        word_counter, strands=strands, circular=mode.circular, period=period, threads=threads
    )
    training = None
    if train is not None:
        source = start_another(train, loaded.alphabet, alphabet, mask_lowercase)
        training = counter(as_sequences(source))
    choice = ModelChoice(order, model, training, pseudocount, per_record)
    search = Search(loaded, request.searched, mode, threads, progress, executor)
    observed = search.by_record() if per_record else search.totals()[None]
    by_order: dict[int, Null] = {}

    def jobs() -> Iterator[Job]:
        for record, counts in enumerate(observed):
            sample = loaded[record : record + 1] if per_record else loaded
            layout = Layout.of(sample, mode.circular)
            for null, indices in choice.nulls(request.given, counter(sample)):
                if not null.known or null.model.order not in by_order:
                    by_order[null.model.order] = null
                scoring = Scoring(null, layout, mode, strands, method)
                yield from plan_jobs(scoring, request.given, indices, counts, record * len(counts))

    statistics = _score(jobs(), observed.shape, progress, executor)
    records, indices = np.divmod(np.arange(observed.size), len(request.given))
    labels = request.labels(indices)
    if per_record:
        labels["sequence"] = Labels(records, loaded.names)
    settings = {"method": method, "strands": strands, "mismatches": mismatches, **mode._asdict()}
    return Table(labels | statistics, _model_settings(by_order) | settings)


def _model_settings(by_order: dict[int, Null]) -> dict[str, Any]:
    """The settings of the model of highest order, with the range of orders if there are several."""
    lowest, highest = min(by_order), max(by_order)
    settings = by_order[highest].settings
    return settings if lowest == highest else settings | {"order": f"{lowest} to {highest}"}


def _score(
    jobs: Iterator[Job],
    shape: tuple[int, ...],
    progress: Progress | None,
    executor: Executor | None,
) -> dict[str, Column]:
    """The jobs' columns in the order of their rows, with q-values over each record's."""
    parts, done = [], 0
    # Scoring is mostly small steps under the GIL, which threads would only fight over.
    for part in map_in_order(Job.run, jobs, threads=1, executor=executor):
        parts.append(part)
        done += len(part)
        if progress is not None:
            progress("scoring", done, shape[0] * shape[1])
    table = Table.concatenate(parts)
    table = table[np.argsort(table["row"])]
    columns = {name: table.stored(name) for name in table.columns[1:]}
    qvalues = [log10_qvalues(row) for row in table["adjusted_score"].reshape(shape).copy()]
    return columns | {"qvalue": Log10(np.concatenate(qvalues))}


def pattern_statistic(
    model: MarkovModel,
    pattern: str,
    *,
    observed: int,
    sequence_length: int,
    training_length: int | None = None,
    method: str = "auto",
    strands: str = "forward",
    counting: str = "overlapping",
    mismatches: int = 0,
    circular: bool = False,
    phase: int | None = None,
) -> Row:
    """Score a count of one pattern in one sequence, without the sequence.

    Parameters
    ----------
    model : MarkovModel
        Its training data are taken as a sample apart from the scored sequence.
    pattern : str
    observed : int
        The pattern's count.
    sequence_length : int
        The letters in the scored sequence.
    training_length : int, optional
        The letters that the model was fitted to. By default the model's own, and no limit (so
        that ``sigma`` is 0) if it was given outright.
    method, strands, counting, mismatches, circular, phase
        As in `pattern_table`.

    Returns
    -------
    Row
        The columns of `pattern_table`, as attributes.

    Examples
    --------
    >>> model = MarkovModel([[0.3, 0.7], [0.6, 0.4]], alphabet="ab")
    >>> row = pattern_statistic(
    ...     model, "ababa", observed=1221, sequence_length=10_000, training_length=10_000,
    ...     method="binomial",
    ... )
    >>> round(row.score, 2), round(row.sigma, 2)
    (43.74, 6.1)
    """
    check_choice("method", method, METHODS)
    if model is None:
        raise UsageError("pattern_statistic needs a model; see MarkovModel.fit")
    check_model_options(None, model, False, 0)
    model_period(model, False, phase)
    if not isinstance(pattern, str):
        raise UsageError(f"a pattern must be a string, got {pattern!r}")
    mode = Mode(counting, bool(circular), phase)
    (given,) = Request.parse(pattern, model.alphabet, strands, mismatches, mode).given
    length = check_integer("sequence_length", sequence_length, 1)
    most = length if circular else max(length - given.shortest + 1, 0)
    most = min(most, 1) if counting == "presence" else most
    if check_integer("observed", observed) > most:
        raise UsageError(f"{length:,} letters hold at most {most:,} matches, not {observed:,}")
    null = Null.separate(model, training_length)
    scoring = Scoring(null, Layout.single(length, mode.circular), mode, strands, method)
    cells: dict[str, Any] = {"pattern": given.label, "order": model.order}
    for name, column in scoring.columns([given], np.array([observed])).items():
        cells[name] = column[0] if isinstance(column, Log10) else column.item()
    return Row(cells)
