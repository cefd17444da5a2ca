"""Exact and large-deviation scores for many words of one length."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from markovpat.arrays import Flags, Floats, Integers
from markovpat.errors import UsageError, check_choice
from markovpat.markov.chain import Chain
from markovpat.markov.word_counts import reverse_complements
from markovpat.parallel import blocks_of, map_in_order
from markovpat.sequences.stretches import Stretches
from markovpat.significance.exact import _renewal
from markovpat.significance.exact.automaton import Automaton
from markovpat.significance.exact.circles import is_listed
from markovpat.significance.exact.presence import RecordKinds
from markovpat.significance.exact.tails import exact_score, large_deviation_score
from markovpat.significance.null import Null
from markovpat.significance.word_moments import WordMoments

_METHODS = {"exact": exact_score, "large-deviations": large_deviation_score}
_WORDS_PER_CALL = 2048
# The renewal kernel's sigma drifts as matches cover more of the letters, and far sooner for a word
# that is little more than one context of the model.
_MAX_COVERAGE, _MAX_CONTEXT_COVERAGE = 0.3, 0.05
# A chain has mixed once Π^k is within the first figure of μ, relatively. The second will do for
# a word if the kernel has no room for more lags.
_MIXED, _NEARLY_MIXED = 1e-7, 1e-5
_COLUMN_CELLS = 2**18


def word_scores(
    null: Null,
    stretches: Stretches | RecordKinds,
    words: ArrayLike,
    length: int,
    observed: ArrayLike,
    *,
    method: str = "exact",
    strands: str = "forward",
    counting: str = "overlapping",
    phase: int | None = None,
    threads: int | None = None,
) -> tuple[Floats, Floats]:
    """Score words by their exact tails or by large deviations.

    Most words go through their renewal equation. An automaton is built for the rest: the most
    frequent words, those with very long clumps, and all words under a periodic or slowly mixing
    chain or counted by presence.

    Parameters
    ----------
    null : Null
    stretches : Stretches or RecordKinds
        Where the words are counted. With ``RecordKinds``, counts are of records that hold the word.
    words, observed : array of int
        The words' indices, and their counts.
    length : int
    method : {"exact", "large-deviations"}
    strands : {"forward", "both"}
        With "both", a word's reverse complement counts as the word.
    counting : str
        Matches may overlap unless this is "non-overlapping".
    phase : int, optional
        For a periodic chain: count only the words that start in this phase.
    threads : int, optional

    Returns
    -------
    score, variance : ndarray
        ``variance`` is sigma squared, times the number of training windows.
    """
    check_choice("method", method, _METHODS)
    words, observed = np.asarray(words, dtype=np.uint64), np.asarray(observed, dtype=float)
    if words.shape != observed.shape or words.ndim != 1 or not (observed >= 0).all():
        raise UsageError("each word needs one count, which cannot be negative")
    if len(words) and int(words.max()) >= null.model.chain.size**length:
        raise UsageError(f"{words.max()} is not the index of a word of {length} letters")
    overlapping = counting != "non-overlapping"
    job = _Job(null, stretches, length, method, strands == "both", overlapping, phase)
    results = np.full((2, len(words)), np.nan)
    renewable = np.flatnonzero(job.suits_renewal(words, observed))
    # The chain's powers are found again for each batch, so a large chain takes large batches.
    batch = 16 * max(_WORDS_PER_CALL, job.chain.states)
    for start in range(0, len(renewable), batch):
        rows = renewable[start : start + batch]
        results[:, rows] = job.by_renewal(words[rows], observed[rows], threads)
    rows = np.flatnonzero(np.isnan(results[0]))
    # Python's share of a small product's work is too large for threads to help.
    threads = threads if job.chain.states > 200 else 1
    tasks = zip(words[rows].tolist(), observed[rows].astype(np.int64).tolist(), strict=True)
    for row, result in zip(
        rows, map_in_order(job.by_automaton, tasks, threads=threads), strict=True
    ):
        results[:, row] = result
    return results[0], results[1]


def word_automaton(word: int, length: int, size: int, both: bool, overlapping: bool) -> Automaton:
    """The automaton of a word, by its index, or with ``both`` of it and its reverse complement."""
    codes = [word // size**place % size for place in reversed(range(length))]
    members = [codes, [3 - code for code in reversed(codes)]] if both else [codes]
    automaton = Automaton.from_words(members, size)
    return automaton if overlapping else automaton.non_overlapping()


@dataclass
class _Job:
    """What the words of one call share."""

    null: Null
    stretches: Stretches | RecordKinds
    length: int
    method: str
    both: bool
    overlapping: bool
    phase: int | None

    @property
    def chain(self) -> Chain:
        return self.null.model.chain

    def by_automaton(self, task: tuple[int, int]) -> tuple[float, float]:
        word, observed = task
        chain = self.chain
        automaton = word_automaton(word, self.length, chain.size, self.both, self.overlapping)
        phase = None if self.phase is None else (self.phase + self.length - 1) % chain.period
        tail = _METHODS[self.method](automaton, chain, self.stretches, observed, phase=phase)
        return tail.score, float(self.null.estimation_variance(tail.gradient))

    def suits_renewal(self, words: Integers, observed: Floats) -> Flags:
        chain = self.chain
        if (
            isinstance(self.stretches, RecordKinds)
            or chain.period > 1
            or is_listed(self.stretches.lengths, self.stretches.closed, chain.size).any()
            or not max(chain.order, 1) <= self.length <= _renewal.MAX_LENGTH
        ):
            return np.zeros(len(words), dtype=bool)
        windows = self.stretches.windows(self.length)
        expected = WordMoments(chain, self.length, self.stretches).expected(words)
        matches = np.maximum(observed, expected * (1 + self.both))
        coverage = _MAX_COVERAGE if self.length > chain.order + 1 else _MAX_CONTEXT_COVERAGE
        return matches * self.length < coverage * windows

    def by_renewal(self, words: Integers, observed: Floats, threads: int | None) -> Floats:
        paired = self.both or self.null.model.strands == "both"
        members = [words, reverse_complements(words, self.length)] if paired else [words]
        sets = np.column_stack(members)
        returns = _returns(self.chain, sets, self.length)
        results = np.empty((2, len(words)))
        calls = blocks_of(len(words), _WORDS_PER_CALL)
        score = partial(self._score_rows, sets, returns, observed, results)
        for _ in map_in_order(score, calls, threads=threads):
            pass
        results[:, np.abs(returns[..., -1]).max(axis=(1, 2)) > _NEARLY_MIXED] = np.nan
        return results

    def _score_rows(
        self, sets: Integers, returns: Floats, observed: Floats, results: Floats, rows: slice
    ) -> None:
        symmetric = self.null.model.strands == "both"
        law = _renewal.RenewalLaw(
            self.chain, self.length, self._histogram, self.overlapping, self.both, symmetric
        )
        law.score(
            sets[rows], returns[rows], observed[rows], self.method == "exact", *results[:, rows]
        )

    @cached_property
    def _histogram(self) -> Floats:
        """For each k: the stretches with k windows, those with more, and their further windows."""
        assert isinstance(self.stretches, Stretches)
        windows, last = self.stretches.windows_each(self.length), _renewal.MAX_STEPS
        exactly = np.bincount(np.minimum(windows, last + 1), self.stretches.counts, last + 2)
        more = np.cumsum(exactly[::-1])[-2::-1]
        further = self.stretches.windows(self.length) - (np.cumsum(more) - more)
        return np.array([exactly[:-1], more, further])


def _returns(chain: Chain, sets: Integers, length: int) -> Floats:
    """``[row, l, i, k]``: Π^k / μ - 1, from the last context of word l to the first of word i."""
    lasts = (sets % np.uint64(chain.contexts)).astype(np.intp)
    firsts = (sets // np.uint64(chain.size ** (length - chain.order))).astype(np.intp)
    targets, columns = np.unique(firsts, return_inverse=True)
    columns = columns.reshape(firsts.shape)
    width = max(_COLUMN_CELLS // chain.states, 1)
    lags: list[Floats] = []
    for start in range(0, len(targets), width):
        rows, members = np.nonzero((columns >= start) & (columns < start + width))
        cells = lasts[rows], columns[rows, members, None] - start
        for lag, deviations in enumerate(_deviations(chain, targets[start : start + width])):
            if lag == len(lags):
                lags.append(np.zeros((*sets.shape, sets.shape[1])))
            lags[lag][rows, :, members] = deviations[cells]
    return np.stack(lags, axis=-1)


def _deviations(chain: Chain, targets: Integers) -> Iterator[Floats]:
    """Some columns of Π^k / μ - 1 for k = 0, 1, 2..., until the chain has mixed."""
    shares = chain.stationary[targets]
    columns: Floats = np.zeros((chain.states, len(targets)))
    columns[targets, np.arange(len(targets))] = 1 / np.where(shares > 0, shares, np.inf)
    columns -= shares > 0
    for lag in range(_renewal.MAX_RETURNS):
        yield columns
        if lag > chain.order and lag % 2 and max(columns.max(), -columns.min()) < _MIXED:
            return
        columns = chain.backward(columns)
