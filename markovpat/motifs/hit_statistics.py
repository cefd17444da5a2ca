"""What hits say when taken together: their q-values, and whether each motif is enriched."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, cast

import numpy as np

from markovpat.errors import UsageError
from markovpat.motifs.hit_moments import check_size, hit_moments
from markovpat.parallel import Progress, map_in_order, with_progress
from markovpat.significance.null import Null, choose_null
from markovpat.significance.ranking import log10_qvalues
from markovpat.significance.scoring import Moments, statistic_columns
from markovpat.significance.tails import geometric_clumps, matched_scores
from markovpat.table import Labels, Log10, Table

if TYPE_CHECKING:
    from markovpat.arrays import Floats, Integers
    from markovpat.markov.model import MarkovModel
    from markovpat.markov.word_counts import WordCounts
    from markovpat.motifs.scanner import Scanner
    from markovpat.sequences.stretches import Stretches


def with_qvalues(hits: Table, scanner: Scanner, stretches: Stretches) -> Table:
    """Add Benjamini-Hochberg q-values, for each motif over every window and strand tried."""
    motifs = cast(Labels, hits.stored("motif")).indices
    pvalues, qvalues = hits.log10("pvalue"), np.empty(len(hits))
    ends = np.cumsum(np.bincount(motifs, minlength=len(scanner.motifs)))
    groups = np.split(np.argsort(motifs, kind="stable"), ends[:-1])
    for rows, motif, matrices in zip(groups, scanner.motifs, scanner.matrices, strict=True):
        if len(rows):
            tests = len(matrices) * stretches.windows(motif.width)
            qvalues[rows] = _log10_qvalues(pvalues[rows], tests)
    return hits.with_columns(qvalue=Log10(qvalues))


def _log10_qvalues(log10_pvalues: Floats, tests: int) -> Floats:
    # Scaling the p-values stands for the tests that gave no hit.
    scaled = np.minimum(log10_pvalues + math.log10(tests / len(log10_pvalues)), 0)
    # These take scores, in single precision, and double each tail to make it two-sided.
    return np.maximum(log10_qvalues(math.log10(2) - scaled), log10_pvalues)


class Enrichment:
    """What the background predicts of each motif's number of hits in the counted sequences."""

    def __init__(
        self,
        scanner: Scanner,
        background: MarkovModel,
        counts: WordCounts,
        threads: int | None,
        progress: Progress | None,
    ) -> None:
        self._names, model = scanner.scorer.names, background.smoothed
        jobs = list(zip(scanner.matrices, scanner.slacks, strict=True))
        for motif, slack in zip(scanner.motifs, scanner.slacks, strict=True):
            check_size(motif.name, motif.width, slack, model.chain)
        self._null = _null(scanner, model, counts)
        rows = map_in_order(
            lambda job: hit_moments(*job, self._null, counts.stretches), jobs, threads=threads
        )
        moments = list(with_progress(rows, progress, "predicting hits", len(jobs)))
        expected, variance, estimation, growth = np.array(moments, dtype=float).T.copy()
        clumps = geometric_clumps(expected, variance)
        clumps[-1] = growth
        self._moments = Moments(expected, variance, estimation, clumps)

    def table(self, observed: Integers, settings: dict[str, object]) -> Table:
        """Score each motif's number of hits."""
        moments, null = self._moments, self._null
        score, slope = matched_scores(observed, moments.expected, moments.variance, moments.clumps)
        sigma = null.sigma(slope, moments.estimation)
        columns = statistic_columns(observed, moments, null, score=score, sigma=sigma)
        names = Labels(np.arange(len(self._names)), self._names)
        return Table({"motif": names, **columns}, {**settings, "training": null.training})


def _null(scanner: Scanner, model: MarkovModel, counts: WordCounts) -> Null:
    """The hypothesis for all the motifs, which the narrowest that can have hits must allow."""
    pairs = zip(scanner.motifs, scanner.matrices, strict=True)
    searched = [(motif.width, motif.name) for motif, matrices in pairs if matrices]
    width, name = min(searched, default=(model.order + 2, ""))
    try:
        return choose_null(counts.shorter, length=width, model=model)
    except UsageError as error:
        raise UsageError(f"motif {name} is too narrow to test for enrichment: {error}") from None
