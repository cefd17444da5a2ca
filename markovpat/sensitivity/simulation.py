"""The law of a score over refitted models, by simulation."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from markovpat.arrays import Floats
from markovpat.markov.model import MarkovModel
from markovpat.sensitivity.sampling import Refitter, check_sampling
from markovpat.significance.pattern_table import pattern_statistic
from markovpat.table import Row

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from markovpat.parallel import Progress

# In the time that it takes to draw a letter. It is set high, for the methods on automata.
_SCORING_COST = 10**6


def simulate_scores(
    model: MarkovModel,
    pattern: str,
    *,
    observed: int,
    sequence_length: int,
    training_length: int | None = None,
    replicates: int = 1000,
    sampler: str = "sequences",
    method: str = "auto",
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> Floats:
    """Score one count under models refitted to training data that are drawn from a model.

    The standard deviation of the result is what ``sigma`` approximates.

    Parameters
    ----------
    model : MarkovModel
        Taken as true. Replicates are fitted with its order, strands and pseudocount.
    pattern, observed, sequence_length, method
        As in `pattern_statistic`.
    training_length : int, optional
        Letters of training data in each replicate. By default, the model's own.
    replicates : int
    sampler : {"sequences", "gaussian"}
        Draw each training sequence letter by letter, or draw its counts at once, in a time that
        does not grow with its length. Both give the same law, for small counts too.
    seed : int
    threads, progress, executor
        As in `count_words`. The executor gets batches of replicates.
    **options
        ``strands``, ``counting`` and the other options of `pattern_statistic`.

    Returns
    -------
    ndarray of shape (replicates,)
        A replicate whose training data lack a transition that the pattern needs makes it
        impossible. Its score is then infinite (0 if ``observed`` is), and a warning counts them.
    """
    check_sampling(replicates, sampler, seed)
    refitter = Refitter(model, training_length, sampler, seed)
    statistic: Callable[[MarkovModel], Row] = partial(
        pattern_statistic,
        pattern=pattern,
        observed=observed,
        sequence_length=sequence_length,
        method=method,
        **options,
    )
    statistic(model)  # Bad options are refused here, before any worker starts.
    batches = refitter.run(
        partial(_scores_and_means, statistic),
        replicates,
        _SCORING_COST,
        threads=threads,
        progress=progress,
        executor=executor,
    )
    scores, means = np.concatenate(batches).T.copy()
    if impossible := replicates - np.count_nonzero(means):
        import logging

        logging.getLogger(__name__).warning(
            "%s is impossible under %d of the %d refitted models, which score it as %s; a lower "
            "order or a pseudocount would avoid that",
            pattern,
            impossible,
            replicates,
            "infinite" if observed else 0,
        )
    return scores


def _scores_and_means(
    statistic: Callable[[MarkovModel], Row], models: Iterable[MarkovModel]
) -> Floats:
    return np.array([(row.score, row.expected) for row in map(statistic, models)])
