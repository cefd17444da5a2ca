"""How much of a list of top words is owed to the model's estimation error."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from markovpat.arrays import Floats, Integers
from markovpat.errors import DataError, UsageError, check_choice, check_integer
from markovpat.markov.counting import count_words
from markovpat.markov.model import MarkovModel, check_order, parameter_count
from markovpat.markov.word_counts import WordCounts
from markovpat.sensitivity._ranks import count_inversions
from markovpat.sensitivity.sampling import Refitter, check_sampling
from markovpat.sensitivity.top_words import Contenders, SeenWords
from markovpat.sequences import sources
from markovpat.significance.families import Scope
from markovpat.significance.null import check_self_fitted_order, model_type
from markovpat.significance.tails import METHODS
from markovpat.significance.word_rows import rows_of_counts
from markovpat.table import Table

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from markovpat.parallel import Progress
    from markovpat.sequences.sources import SequenceSource

# The default orders stop here: far fewer than any list survives.
_FEWEST_LETTERS_PER_PARAMETER = 40
_SLOW_METHODS = ("exact", "large-deviations")


class StabilityTable(Table):
    """The result of `rank_stability`: a row for each order.

    Attributes
    ----------
    words : Table
        Each order's list: ``order``, ``rank``, ``word``, ``observed``, ``score``, and
        ``retention``, the share of the replicates whose list holds the word.
    """

    def __init__(self, columns: Mapping[str, Any], settings: Mapping[str, Any], words: Table):
        super().__init__(columns, settings)
        self.words = words

    def __reduce__(self) -> tuple[Any, ...]:
        return StabilityTable, (*super().__reduce__()[1], self.words)


@dataclass(frozen=True)
class _Tally:
    """Sums over replicates: each listed word's returns, Kendall's tau and the impossible words."""

    retained: Integers
    accordance: float
    impossible: int

    def __add__(self, other: _Tally) -> _Tally:
        return _Tally(
            self.retained + other.retained,
            self.accordance + other.accordance,
            self.impossible + other.impossible,
        )


def rank_stability(
    sequences: SequenceSource,
    length: int,
    orders: int | Iterable[int] | None = None,
    *,
    top: int = 100,
    replicates: int = 1000,
    sampler: str = "gaussian",
    method: str = "auto",
    strands: str = "forward",
    codon: bool = False,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> StabilityTable:
    """Measure how well the most over-represented words survive refitting the model.

    At each order, the model fitted to the sequences is taken as true, and gives the reference list.
    Each replicate draws as much training data from it, refits, and ranks the same counts again by
    ``score``. These are Tables 4 and 5 of Nuel (2006).

    Parameters
    ----------
    sequences : paths, Sequences, or anything that Sequences takes
    length : int
        Letters per word.
    orders : int or iterable of int, optional
        Each at most ``length - 2``. By default, all that leave 40 letters for each parameter.
    top : int
        Words in a list.
    replicates : int
    sampler : {"gaussian", "sequences"}
        As in `simulate_scores`.
    method, strands, codon
        As in `word_table`.
    seed : int
    threads, progress, executor
        As in `count_words`. The executor gets batches of replicates.

    Returns
    -------
    StabilityTable
        ``order``; ``letters_per_parameter``; and three means over the replicates:
        ``true_positive_rate``, the share of the reference list that is found again;
        ``rank_accordance``, Kendall's tau over the words of both lists; and ``impossible_words``,
        the words that occur but that the refitted model cannot produce, which are not ranked.
    """
    check_choice("method", method, METHODS)
    check_sampling(replicates, sampler, seed)
    length, top = check_integer("length", length, 1), check_integer("top", top, 1)
    period, source = 3 if codon else 1, sources.start(sequences)
    chosen = [] if orders is None else _checked_orders(orders, length, source, period)
    work: dict[str, Any] = {"threads": threads, "progress": progress, "executor": executor}
    counts = count_words(source, length, strands=strands, period=period, **work)
    orders, seen = chosen or _default_orders(counts), _seen_words(counts, method, top)
    cost = 5 * len(seen.words) + top * (10**5 if method in _SLOW_METHODS else 300)
    lists, tallies = [], []
    for order in orders:
        model = model_type(period).from_counts(counts.shorter(order + 1))
        contenders, refitter = Contenders(seen, model, top), Refitter(model, None, sampler, seed)
        batches = refitter.run(partial(_compare, contenders), replicates, cost, **work)
        tallies.append(sum(batches[1:], batches[0]))
        lists.append(_word_list(contenders, tallies[-1].retained / replicates))
    columns = {
        "order": orders,
        "letters_per_parameter": [_letters_per_parameter(counts, order) for order in orders],
        "true_positive_rate": [tally.retained.mean() / replicates for tally in tallies],
        "rank_accordance": [tally.accordance / replicates for tally in tallies],
        "impossible_words": [tally.impossible / replicates for tally in tallies],
    }
    settings = {"length": length, "top": top, "replicates": replicates, "sampler": sampler}
    settings |= {"method": method, "strands": strands, "codon": codon, "seed": seed}
    return StabilityTable(columns, settings, Table.concatenate(lists))


def _checked_orders(
    orders: Any, length: int, source: sources.StartedSource, period: int
) -> list[int]:
    chosen = []
    for order in orders if isinstance(orders, Iterable) else [orders]:
        check_self_fitted_order(check_order(order, source.alphabet, period), length)
        chosen.append(int(order))
    if not chosen:
        raise UsageError("orders is empty; give one or more")
    return list(dict.fromkeys(chosen))


def _letters_per_parameter(counts: WordCounts, order: int) -> float:
    return counts.stretches.letters / parameter_count(counts.alphabet, order, counts.period)


def _default_orders(counts: WordCounts) -> list[int]:
    check_self_fitted_order(0, counts.length)
    return [
        order
        for order in range(counts.length - 1)
        if not order or _letters_per_parameter(counts, order) >= _FEWEST_LETTERS_PER_PARAMETER
    ]


def _seen_words(counts: WordCounts, method: str, top: int) -> SeenWords:
    words, observed = rows_of_counts(counts, None, min_count=1).take(slice(None))
    if len(words) <= top:
        raise DataError(
            f"only {len(words):,} different words of {counts.length} letters occur, so a list of "
            f"the top {top:,} could never change; lower top or use longer words"
        )
    scope = Scope(counts.alphabet, counts.stretches, counts.strands)
    return SeenWords(words, observed, counts.length, scope, method)


def _word_list(contenders: Contenders, retention: Floats) -> Table:
    seen, rows, model = contenders.seen, contenders.rows, contenders.model
    return Table(
        {
            "order": np.full(len(rows), model.order),
            "rank": np.arange(1, len(rows) + 1),
            "word": model.alphabet.words(seen.words[rows], seen.length),
            "observed": seen.observed[rows],
            "score": contenders.scores,
            "retention": retention,
        }
    )


def _compare(contenders: Contenders, models: Iterable[MarkovModel]) -> _Tally:
    """Set each model's list against the reference list."""
    top, reference = contenders.top, contenders.rows
    retained, unions, impossible = np.zeros(top, np.int64), [], 0
    for model in models:
        found = contenders.best(model)
        retained += np.isin(reference, found.rows[:top], kind="sort")
        dropped = found.rows[top:][np.isin(found.rows[top:], reference, kind="sort")]
        unions.append(np.concatenate([found.rows[:top], dropped]))
        impossible += found.impossible
    rows = np.unique(np.concatenate(unions))
    scores = contenders.seen.scores(contenders.model, rows)
    ranks = np.argsort(np.argsort(-scores, kind="stable"))
    accordance = sum(kendall_tau(ranks[np.searchsorted(rows, union)]) for union in unions)
    return _Tally(retained, accordance, impossible)


def kendall_tau(ranks: Integers) -> float:
    """Kendall's tau between distinct ranks and the order that they are listed in."""
    pairs = len(ranks) * (len(ranks) - 1) // 2
    tree = np.zeros(len(ranks) + 1, np.int64)
    return 1 - 2 * count_inversions(np.argsort(ranks).astype(np.int64), tree) / max(pairs, 1)
