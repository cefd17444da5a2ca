"""Refitting a model to training data drawn from itself, by the two routes of Nuel (2006)."""

from __future__ import annotations

import numpy as np

from markovpat.arrays import Flags, Floats
from markovpat.errors import LimitError, UsageError, check_choice, check_integer
from markovpat.markov.chain import Chain
from markovpat.markov.fitting import add_reverse_strand, fit_chain
from markovpat.markov.graph import row_sums
from markovpat.markov.model import MarkovModel
from markovpat.markov.simulation import Walker
from markovpat.seeds import seed_sequence

SAMPLERS = ("sequences", "gaussian")
MAX_TRAINING_LENGTH = 10**18
MAX_WALK_LETTERS = 10**10
"""For one replicate of the sequence sampler."""

# From this mean, a count is 20 standard deviations from 0 and its skew is negligible.
_GAUSSIAN_COUNT = 400
# Below this many visits, it matters that a context is left exactly as often as it is entered.
_RARE_VISITS = 30


def training_windows(model: MarkovModel, training_length: int | None) -> int:
    """The transitions in one record of this length, or by default in the model's own data."""
    if not isinstance(model, MarkovModel):
        raise UsageError(f"model must be a MarkovModel, got {type(model).__name__}")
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


class Refitter:
    """Gives the chain that each replicate of the training data would have estimated.

    Replicates are fitted as the model was, with its strands and pseudocount. Each has a random
    stream of its own, so it comes out the same whichever worker computes it.
    """

    def __init__(self, model: MarkovModel, windows: int, sampler: str, seed: int) -> None:
        check_choice("sampler", sampler, SAMPLERS)
        if sampler == "sequences" and windows > MAX_WALK_LETTERS:
            raise LimitError(
                f"the sequence sampler draws at most {MAX_WALK_LETTERS:,} letters a replicate "
                "(MAX_WALK_LETTERS); the gaussian sampler takes any length"
            )
        self._chain, self._windows, self._seed = model.chain, windows, check_integer("seed", seed)
        self._symmetric, self._pseudocount = model.strands == "both", model.pseudocount
        # So short a walk is itself linear in the number of parameters.
        short = windows <= 4 * _RARE_VISITS * np.count_nonzero(model.chain.stationary)
        self._walker = Walker(model.chain) if sampler == "sequences" or short else None
        self.cost = (windows if self._walker else 0) + 20 * model.chain.transitions.size
        """The work of one replicate, in the time that it takes to draw a letter."""

    def counts(self, replicate: int) -> Floats:
        """``counts[state, letter]`` on one strand of a replicate."""
        generator = np.random.default_rng(seed_sequence(self._seed, self._chain.order, replicate))
        if self._walker is not None:
            return self._walker.count(self._windows, generator)
        return _gaussian_counts(self._chain, self._windows, generator)

    def chain(self, replicate: int) -> Chain:
        """The chain fitted to a replicate."""
        counts, order = self.counts(replicate), self._chain.order
        if self._symmetric:
            counts = add_reverse_strand(counts, order)
        counts += self._pseudocount
        return fit_chain(counts, order, self._chain.period, symmetric=self._symmetric)


def _gaussian_counts(chain: Chain, windows: int, generator: np.random.Generator) -> Floats:
    """Counts that give the estimated model its right law, without the covariance matrix C.

    Given how often each context is visited, the letters that follow are independent multinomial
    draws, and the estimate depends on nothing else. So are independent counts whose variance is
    their mean, given their row's total. C's correlations arise from the flow of these errors
    between contexts, which fitting restores when it finds the stationary law.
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
