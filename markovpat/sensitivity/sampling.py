"""Refitting a model to training data drawn from itself, by the two routes of Nuel (2006)."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from markovpat.arrays import Flags, Floats
from markovpat.errors import LimitError, UsageError, check_choice, check_integer
from markovpat.markov.chain import Chain
from markovpat.markov.graph import row_sums
from markovpat.markov.model import MarkovModel
from markovpat.markov.simulation import Walker
from markovpat.markov.word_counts import WordCounts
from markovpat.parallel import Progress, blocks_of, map_in_order, with_progress
from markovpat.seeds import seed_sequence
from markovpat.sequences.stretches import Stretches

if TYPE_CHECKING:
    from concurrent.futures import Executor

Result = TypeVar("Result")

SAMPLERS = ("sequences", "gaussian")
MAX_REPLICATES = 10**7
MAX_TRAINING_LENGTH = 10**18
MAX_WALK_LETTERS = 10**10
"""For one replicate of the sequence sampler."""

# From this mean, a count is 20 standard deviations from 0 and its skew is negligible.
_GAUSSIAN_COUNT = 400
# Below this many visits, it matters that a context is left exactly as often as it is entered.
_RARE_VISITS = 30
_BATCH_COST = 10**7
# Only the main thread hears Ctrl-C, so walks that take over a second or so stay there.
_UNINTERRUPTED_LETTERS = 3 * 10**8


def check_model(model: object) -> None:
    """Refuse anything but a model."""
    if not isinstance(model, MarkovModel):
        raise UsageError(f"model must be a MarkovModel, got {type(model).__name__}")


def training_windows(model: MarkovModel, training_length: int | None) -> int:
    """The transitions in one record of this length, or by default in the model's own data."""
    check_model(model)
    if training_length is None:
        if model.training_windows is None:
            raise UsageError("this model was given outright, so training_length must be given")
        return model.training_windows
    length = check_integer("training_length", training_length, model.order + model.period)
    if length > MAX_TRAINING_LENGTH:
        raise LimitError(
            f"training_length may be at most {MAX_TRAINING_LENGTH:.0e} (MAX_TRAINING_LENGTH)"
        )
    return length - model.order


def check_sampling(replicates: int, sampler: str, seed: int) -> None:
    """Refuse bad options of a simulation, before any work is done."""
    if check_integer("replicates", replicates, 1) > MAX_REPLICATES:
        raise LimitError(f"replicates may be at most {MAX_REPLICATES:,} (MAX_REPLICATES)")
    check_choice("sampler", sampler, SAMPLERS)
    check_integer("seed", seed)


class Refitter:
    """Gives the model that each replicate of the training data would have estimated.

    Replicates are fitted as the model was, with its strands and pseudocount. Each has a random
    stream of its own, so it comes out the same whichever worker computes it.
    """

    def __init__(self, model: MarkovModel, training_length: int | None, sampler: str, seed: int):
        self._model, self._seed = model, seed
        self._windows = training_windows(model, training_length)
        if sampler == "sequences" and self._windows > MAX_WALK_LETTERS:
            raise LimitError(
                f"the sequence sampler draws at most {MAX_WALK_LETTERS:,} letters a replicate "
                "(MAX_WALK_LETTERS); the gaussian sampler takes any length"
            )
        walks = sampler == "sequences" or _needs_a_walk(model.chain, self._windows)
        self._walker = Walker(model.chain) if walks else None

    def counts(self, replicate: int) -> Floats:
        """``counts[state, letter]`` on one strand of a replicate."""
        generator = np.random.default_rng(seed_sequence(self._seed, self._model.order, replicate))
        if self._walker is not None:
            return self._walker.count(self._windows, generator)
        counts = _gaussian_counts(self._model.chain, self._windows, generator)
        return self._balanced(counts) if self._model.strands == "both" else counts

    def _balanced(self, counts: Floats) -> Floats:
        """Counts whose contexts are left as often as they are entered, as in a real sequence.

        A fit to one strand ignores each context's total. Pooling two strands does not, since it
        adds up counts from different contexts.
        """
        frequencies = self._fitted(counts, "forward", 0).chain.frequencies
        return np.maximum(np.rint(float(self._windows) * frequencies), 1) * (counts > 0)

    def model(self, replicate: int) -> MarkovModel:
        """The model fitted to a replicate."""
        return self._fitted(self.counts(replicate), self._model.strands, self._model.pseudocount)

    def _fitted(self, counts: Floats, strands: str, pseudocount: float) -> MarkovModel:
        model = self._model
        by_phase = counts.astype(np.int64).reshape(model.period, -1)
        # States have the phase of a word's last letter, and word counts that of its first.
        forward = np.roll(by_phase, -model.order, axis=0) if model.period > 1 else by_phase[0]
        stretches = Stretches.single(int(forward.sum()) + model.order)
        words = WordCounts(model.alphabet, model.order + 1, forward, stretches, strands)
        return model.from_counts(words, pseudocount)

    def run(
        self,
        study: Callable[[Iterable[MarkovModel]], Result],
        replicates: int,
        cost: int,
        *,
        threads: int | None,
        progress: Progress | None,
        executor: Executor | None,
    ) -> list[Result]:
        """The results of a study on each batch of refitted models, in order.

        ``cost`` is the study's work for one model, in the time that it takes to draw a letter.
        """
        walk = self._windows if self._walker else 0
        size = max(_BATCH_COST // (cost + walk + 20 * self._model.chain.transitions.size), 1)
        batches = [range(replicates)[block] for block in blocks_of(replicates, size)]
        if walk > _UNINTERRUPTED_LETTERS:
            threads = 1
        task = partial(self._run_batch, study)
        results = map_in_order(task, batches, threads=threads, executor=executor)
        return list(with_progress(results, progress, f"order {self._model.order}", len(batches)))

    def _run_batch(self, study: Callable[[Iterable[MarkovModel]], Result], batch: range) -> Result:
        return study(map(self.model, batch))


def _needs_a_walk(chain: Chain, windows: int) -> bool:
    """Whether the data are too few for drawing counts to be either quicker or right."""
    if windows <= 4 * _RARE_VISITS * np.count_nonzero(chain.stationary):
        return True
    # A repeat that is entered a few times, for long, has a count that is far from Gaussian.
    staying = row_sums(chain.transitions * (chain.successors == np.arange(chain.states)[:, None]))
    visits = float(windows) * chain.stationary
    sticky = (staying > 0.75) & (visits >= _RARE_VISITS) & (visits * (1 - staying) < _RARE_VISITS)
    return bool((sticky & (staying < 1 - 1e-12)).any()) and windows <= MAX_WALK_LETTERS


def _gaussian_counts(chain: Chain, windows: int, generator: np.random.Generator) -> Floats:
    """Counts that give the estimated model its right law, without the covariance matrix C.

    Given how often each context is visited, the letters that follow are independent multinomial
    draws, and one strand's estimate depends on nothing else. So are independent counts whose
    variance is their mean, given their row's total. C's correlations arise from the flow of these
    errors between contexts, which fitting restores when it finds the stationary law.
    """
    means = float(windows) * chain.frequencies
    counts = np.rint(means + np.sqrt(means) * generator.standard_normal(means.shape))
    small = means < _GAUSSIAN_COUNT
    counts[small] = generator.poisson(means[small])
    rare = row_sums(means) < _RARE_VISITS
    if rare.any():
        counts[rare] = 0
        _walk_through(counts, chain, rare, generator)
    return counts


def _walk_through(
    counts: Floats, chain: Chain, rare: Flags, generator: np.random.Generator
) -> None:
    """Follow each transition into a rare context, letter by letter, until it leaves them."""
    successors, moves = chain.successors, counts
    while True:
        entering = rare[successors] & (moves > 0)
        states, slots = np.unique(successors[entering], return_inverse=True)
        if not len(states):
            return
        arrivals = np.bincount(slots, moves[entering]).astype(np.int64)
        moves = generator.multinomial(arrivals, chain.transitions[states]).astype(np.float64)
        counts[states] += moves
        successors = chain.successors[states]
