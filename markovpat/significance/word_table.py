"""Every word of one length, ranked by how exceptional its count is."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from markovpat.arrays import Floats, Integers
from markovpat.errors import check_choice
from markovpat.significance.family_scores import FamilyScorer
from markovpat.significance.ranked_table import RankedTable
from markovpat.significance.ranking import check_selection
from markovpat.significance.tails import METHODS
from markovpat.significance.word_request import WordRequest
from markovpat.significance.word_survey import Survey, survey_words
from markovpat.table import Labels, Table

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from markovpat.markov.model import MarkovModel
    from markovpat.parallel import Progress
    from markovpat.sequences.alphabet import Alphabet
    from markovpat.sequences.sources import SequenceSource


def word_table(
    sequences: SequenceSource,
    length: int,
    order: int | None = None,
    *,
    model: MarkovModel | None = None,
    train: SequenceSource | None = None,
    pseudocount: float = 0,
    method: str = "auto",
    strands: str = "forward",
    counting: str = "overlapping",
    circular: bool = False,
    codon: bool = False,
    phase: int | None = None,
    per_record: bool = False,
    min_count: int | None = None,
    spacing: int | Iterable[int] | None = None,
    top: int | None = None,
    direction: str = "over",
    alphabet: str | Alphabet | None = None,
    mask_lowercase: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> Table:
    """Count all the words of one length, and score each count against a Markov model.

    Parameters
    ----------
    sequences : Sequences, paths, file object, list of str, dict or Biopython records
    length : int
        Letters per word: up to 31 bases or 12 amino acids. Past 12 bases or 5 amino acids, only
        the words that occur are listed.
    order : int, optional
        Of the model to fit. By default the highest, up to ``length - 2``, that leaves 2,000
        letters per parameter.
    model : MarkovModel, optional
        A model to use as it is.
    train : sequences, optional
        What to fit the model to, in place of the scored sequences.
    pseudocount : float
        Added to the count of every transition of a fitted model.
    method : {"auto", "binomial", "gaussian", "compound-poisson", "large-deviations", "exact"}
        How ``score`` and ``sigma`` are computed. "auto" is within 0.05 + 1% of "exact".
    strands : {"forward", "both"}
        With "both", a word and its reverse complement share the row of the first in the alphabet.
    counting : {"overlapping", "non-overlapping", "presence"}
    circular : bool
        As in `count_words`.
    codon : bool
        Whether to fit a `CodonModel`, for records that are coding sequences in frame.
    phase : {0, 1, 2}, optional
        With a codon model, count only the words that start at this position of a codon.
    per_record : bool
        Whether to give each record a table of its own, under its own model unless one is given or
        trained. The tables follow each other, and a ``sequence`` column tells them apart.
    min_count : int, optional
        List only the words that occur this often. Q-values still allow for all possible words.
    spacing : int, (lowest, highest) or list of int, optional
        Score pairs of words with this many letters between them, in place of single words.
    top : int, optional
        Keep only this many words from the end, or each of the ends, that ``direction`` names.
    direction : {"over", "under", "both"}
    alphabet, mask_lowercase
        As in `read_sequences`.
    threads, progress, executor
        As in `count_words`.

    Returns
    -------
    Table
        ``word``, ``observed``, ``expected``, ``ratio``, ``score``, ``sigma``, ``z``,
        ``adjusted_score``, ``pvalue`` and ``qvalue``, from the highest adjusted score down.

    Examples
    --------
    >>> word_table(["GATCGATCGATCTTGATCAAGATC"], 4, top=1)["word"].tolist()
    ['GATC']
    """
    request = WordRequest.from_options(locals())
    tables = rank_words(sequences, request, method, top, direction)
    return Table.concatenate(block for table in tables for block in table.blocks())


def rank_words(
    sequences: SequenceSource, request: WordRequest, method: str, top: int | None, direction: str
) -> Iterator[RankedTable]:
    """The one table of a request, or one for each record, ready to be computed in blocks."""
    check_choice("method", method, METHODS)
    check_selection(top, direction)
    progress = None if request.per_record else request.progress
    for survey in survey_words(sequences, request):
        settings = request.settings(survey.family.null, survey.family.scope.alphabet)
        scorer = _SurveyScorer(survey, method, settings)
        yield RankedTable(scorer, top, direction, request.threads, progress)


class _SurveyScorer:
    def __init__(self, survey: Survey, method: str, settings: dict[str, Any]) -> None:
        self._rows, self._family, self._record = survey
        self._scorer = FamilyScorer(survey.family, method)
        self.block_size, self.tests = self._scorer.block_size, survey.rows.tests
        self.settings = settings | {"method": method}

    def __len__(self) -> int:
        return len(self._rows)

    def adjusted(self, rows: slice) -> Floats:
        return self._scorer.adjusted(*self._rows.take(rows))

    def columns(self, rows: Integers, adjusted: Floats, qvalues: Floats) -> dict[str, Any]:
        members, observed = self._rows.take(rows)
        columns: dict[str, Any] = self._family.labels(members)
        if self._record is not None:
            columns["sequence"] = Labels(np.zeros(len(rows), np.int64), [self._record])
            columns["order"] = np.full(len(rows), self._family.null.model.order)
        return columns | self._scorer.columns(members, observed, adjusted, qvalues)
