"""Words that are more exceptional in one set of sequences than in another.

If a word is equally exceptional in both, its two counts are in the proportion of their expected
counts. Given their sum, the first is then binomial, apart from a factor of dispersion that comes
from clumping and from the estimation of the two models.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from markovpat.arrays import Floats, Integers, quotient, share
from markovpat.errors import LimitError
from markovpat.markov.counting import max_length
from markovpat.sequences import sources
from markovpat.significance.family_scores import FamilyScorer
from markovpat.significance.ranked_table import RankedTable
from markovpat.significance.ranking import check_selection, log10_pvalues
from markovpat.significance.scoring import Moments
from markovpat.significance.tails import Scores, binomial_scores
from markovpat.significance.word_request import WordRequest
from markovpat.significance.word_survey import Survey, lower_order, survey_words
from markovpat.table import Log10, Table

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from markovpat.parallel import Progress
    from markovpat.sequences.alphabet import Alphabet
    from markovpat.sequences.sources import SequenceSource

# A count that its own model all but determines still keeps this share of its variance.
_LEAST_VARIANCE = 0.05


def compare_words(
    first: SequenceSource,
    second: SequenceSource,
    length: int,
    order: int | None = None,
    *,
    pseudocount: float = 0,
    strands: str = "forward",
    counting: str = "overlapping",
    circular: bool = False,
    codon: bool = False,
    phase: int | None = None,
    top: int | None = None,
    direction: str = "over",
    alphabet: str | Alphabet | None = None,
    mask_lowercase: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> Table:
    """Test each word for being more exceptional in the first set than in the second.

    Each set has its own model, of one order, which by default is the one that suits the smaller.
    Words have up to 12 bases or 5 amino acids. The other parameters are those of `word_table`.

    Returns
    -------
    Table
        ``word``; ``observed_first``, ``expected_first``, ``observed_second`` and
        ``expected_second``; ``ratio``, the first set's ratio of observed to expected over the
        second's; and ``score`` to ``qvalue`` as in `word_table`, positive where that is above 1.
    """
    request = WordRequest.from_options(locals())
    return Table.concatenate(rank_comparison(first, second, request, top, direction).blocks())


def rank_comparison(
    first: SequenceSource,
    second: SequenceSource,
    request: WordRequest,
    top: int | None,
    direction: str,
) -> RankedTable:
    """The comparison, ready to be computed in blocks."""
    check_selection(top, direction)
    source = sources.start(first, request.alphabet, request.mask_lowercase)
    if request.length > (limit := max_length(source.alphabet)):
        raise LimitError(f"length {request.length} is past the limit of {limit} for a comparison")
    another = sources.start_another(
        second, source.alphabet, request.alphabet, request.mask_lowercase
    )
    unmasked = request._replace(mask_lowercase=False)  # Starting the sources has applied it.
    one, other = (next(survey_words(each, unmasked)) for each in (source, another))
    order = min(survey.family.null.model.order for survey in (one, other))
    one, other = (lower_order(survey, request, order) for survey in (one, other))
    smaller = min(one, other, key=lambda survey: survey.family.scope.stretches.letters)
    scorer = _ComparisonScorer(one, other, request.settings(smaller.family.null, source.alphabet))
    return RankedTable(scorer, top, direction, request.threads, request.progress)


class _Side(NamedTuple):
    """One set's counts and moments, and the variance of the logarithm of its expected counts."""

    observed: Integers
    moments: Moments
    error: Floats

    def dispersion(self, common_ratio: Floats, adjusted: bool) -> Floats:
        """The variance of log(observed / expected), over what a Poisson count would give."""
        expected, variance = self.moments[:2]
        plain = quotient(variance, expected, 1.0)
        if not adjusted:
            return np.maximum(plain, _LEAST_VARIANCE)
        explained = self.error * expected * np.minimum(common_ratio, 1)
        return np.maximum(plain - explained, _LEAST_VARIANCE * np.maximum(plain, 1))


class _Split:
    """How the occurrences of each word fall between the two sets."""

    def __init__(self, first: _Side, second: _Side) -> None:
        self.first, self.second = first, second
        expected = first.moments.expected + second.moments.expected
        self.total = first.observed + second.observed
        self.share = quotient(first.moments.expected, expected, 0.5)
        self._ratio = quotient(self.total, expected, 1.0)

    def dispersion(self, adjusted: bool) -> Floats:
        first, second = (
            side.dispersion(self._ratio, adjusted) for side in (self.first, self.second)
        )
        return (1 - self.share) * first + self.share * second

    def scores(self, adjusted: bool) -> Scores:
        """Binomial scores of the counts, measured in units of the dispersion."""
        dispersion, mean = self.dispersion(adjusted), self.total * self.share
        side = np.where(self.first.observed >= mean, 1.0, -1.0)
        # A tail takes in half a unit on its inner side, which must stay half an occurrence.
        surplus = np.maximum(np.abs(self.first.observed - mean) - (1 - dispersion) / 2, 1e-6)
        count, trials = (mean + side * surplus) / dispersion, self.total / dispersion
        # A word that is absent from both sets, or impossible in one, tells nothing.
        tells = (mean > 0) & (self.share < 1)
        return binomial_scores(count * tells, mean / dispersion * tells, trials)

    def z_scores(self) -> Floats:
        variance = self.dispersion(True) * self.total * self.share * (1 - self.share)
        surplus = self.first.observed - self.total * self.share
        return share(surplus, np.sqrt(variance))


class _ComparisonScorer:
    def __init__(self, first: Survey, second: Survey, settings: dict[str, Any]) -> None:
        self._sides = [(survey.rows, FamilyScorer(survey.family)) for survey in (first, second)]
        self._rows, self._family = first.rows, first.family
        self.block_size, self.tests = self._sides[0][1].block_size, first.rows.tests
        self.settings = settings

    def __len__(self) -> int:
        return len(self._rows)

    def adjusted(self, rows: slice) -> Floats:
        return self._split(rows).scores(adjusted=True).score

    def columns(self, rows: Integers, adjusted: Floats, qvalues: Floats) -> dict[str, Any]:
        split = self._split(rows)
        first, second = split.first, split.second
        score, slope = split.scores(adjusted=False)
        return self._family.labels(self._rows.take(rows)[0]) | {
            "observed_first": first.observed,
            "expected_first": first.moments.expected,
            "observed_second": second.observed,
            "expected_second": second.moments.expected,
            "ratio": quotient(
                first.observed * second.moments.expected,
                second.observed * first.moments.expected,
                1.0,
            ),
            "score": score,
            "sigma": slope * (1 - split.share) * np.sqrt(first.error + second.error),
            "z": split.z_scores(),
            "adjusted_score": adjusted,
            "pvalue": Log10(log10_pvalues(adjusted)),
            "qvalue": Log10(qvalues),
        }

    def _split(self, rows: Integers | slice) -> _Split:
        sides = []
        for listed, scorer in self._sides:
            members, observed = listed.take(rows)
            moments = scorer.moments(members)
            error = moments.estimation / scorer.family.null.training_windows
            sides.append(_Side(observed, moments, error))
        return _Split(*sides)
