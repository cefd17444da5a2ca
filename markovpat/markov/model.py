"""The Markov model that users fit, store and simulate."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from markovpat.arrays import Floats
from markovpat.errors import DataError, LimitError, UsageError, check_integer
from markovpat.markov.chain import Chain
from markovpat.markov.counting import count_words
from markovpat.markov.fitting import add_reverse_strand, fit_chain
from markovpat.markov.transitions import checked_transitions
from markovpat.markov.word_counts import WordCounts
from markovpat.sequences import sources
from markovpat.sequences.alphabet import Alphabet

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from markovpat.files import PathLike
    from markovpat.parallel import Progress
    from markovpat.sequences.collection import Sequences
    from markovpat.sequences.sources import SequenceSource

MAX_TRANSITIONS = 2**24
MAX_PSEUDOCOUNT = 1e15
LETTERS_PER_PARAMETER = 2000


class MarkovModel:
    """A stationary Markov model: the law of each letter given the ``order`` letters before it.

    Fit one with `fit`, read one with `load`, or give its transitions outright.

    Parameters
    ----------
    transitions : array of shape (size**order, size)
        One row for each context, in alphabetical order, with the probability of each next letter.
        A single row of letter frequencies is a model of order 0.
    alphabet : str or Alphabet, optional
        "dna", "rna", "protein" or the letters. Four columns default to DNA and 20 to protein.
        Letters out of alphabetical order give the order of the rows and columns, which are sorted.

    Attributes
    ----------
    alphabet : Alphabet
    chain : Chain
        The model in the form that statistics work on.
    training : WordCounts or None
        The counts of words of ``order + 1`` letters that it was fitted to.
    pseudocount : float

    Examples
    --------
    >>> model = MarkovModel([[0.3, 0.7], [0.6, 0.4]], alphabet="ab")
    >>> round(model.probability("ababa"), 7)
    0.0814154
    """

    period: ClassVar[int] = 1
    _phase_axis: ClassVar[tuple[int, ...]] = ()

    def __init__(self, transitions: ArrayLike, alphabet: str | Alphabet | None = None) -> None:
        rows, self.alphabet, order = checked_transitions(transitions, alphabet, self._phase_axis)
        self.chain = Chain(rows, check_order(order, self.alphabet, self.period), self.period)
        self.training: WordCounts | None = None
        self.pseudocount = 0.0

    @classmethod
    def fit(
        cls,
        sequences: SequenceSource,
        order: int,
        *,
        pseudocount: float = 0,
        strands: str = "forward",
        circular: bool = False,
        alphabet: str | Alphabet | None = None,
        mask_lowercase: bool = False,
        threads: int | None = None,
        progress: Progress | None = None,
        executor: Executor | None = None,
    ) -> Self:
        """Fit a model by maximum likelihood.

        Parameters
        ----------
        sequences : paths, Sequences, or anything that Sequences takes
        order : int
            Letters of context, from 0.
        pseudocount : float
            Added to the count of every transition.
        strands : {"forward", "both"}
            With "both", a word and its reverse complement get the same probability.
        circular : bool
            Whether each record's end is followed by its start.
        alphabet, mask_lowercase, threads, progress, executor
            As in `count_words`.
        """
        pseudocount = check_pseudocount(pseudocount)
        source = sources.start(sequences, alphabet, mask_lowercase)
        counts = count_words(
            source,
            check_order(order, source.alphabet, cls.period) + 1,
            strands=strands,
            circular=circular,
            period=cls.period,
            threads=threads,
            progress=progress,
            executor=executor,
        )
        return cls.from_counts(counts, pseudocount=pseudocount)

    @classmethod
    def from_counts(cls, counts: WordCounts, pseudocount: float = 0) -> Self:
        """Fit a model of order ``counts.length - 1`` to the overlapping counts of words."""
        pseudocount, counts = check_pseudocount(pseudocount), counts.shorter(counts.length)
        cls._check_training(counts)
        return cls._fitted(counts, pseudocount, transition_counts(counts) + pseudocount)

    @classmethod
    def _check_training(cls, counts: WordCounts) -> None:
        order = counts.length - 1
        check_order(order, counts.alphabet, cls.period)
        if counts.period != cls.period:
            raise UsageError(f"{cls.__name__} needs counts made with period={cls.period}")
        if not counts.forward.any(axis=-1).all():
            raise DataError(
                f"order {order} needs at least {order + cls.period} letters in a row, with no N "
                "or other break among them; lower the order or give more sequence"
            )

    @classmethod
    def _fitted(cls, training: WordCounts, pseudocount: float, weights: Floats) -> Self:
        model = cls.__new__(cls)
        model.alphabet, model.training, model.pseudocount = training.alphabet, training, pseudocount
        model.chain = fit_chain(
            weights, training.length - 1, cls.period, symmetric=training.strands == "both"
        )
        return model

    @cached_property
    def smoothed(self) -> MarkovModel:
        """The model with half a count for each transition that training never saw.

        A model given outright is returned as it is: its zeros are meant.
        """
        if self.training is None or self.pseudocount > 0:
            return self
        counts = transition_counts(self.training)
        return self if counts.all() else self._fitted(self.training, 0.0, np.maximum(counts, 0.5))

    @property
    def order(self) -> int:
        """Letters of context."""
        return self.chain.order

    @property
    def strands(self) -> str:
        """The strands that the model was fitted to: "forward" or "both"."""
        return "forward" if self.training is None else self.training.strands

    @property
    def transitions(self) -> Floats:
        """The probability of each letter (last axis) after each context, both alphabetical."""
        return self.chain.transitions.reshape(*self._phase_axis, -1, self.chain.size)

    @property
    def stationary(self) -> Floats:
        """The long-run frequency of each context."""
        return self.period * self.chain.stationary.reshape(*self._phase_axis, -1)

    @property
    def training_length(self) -> int | None:
        """Letters in the training data, or None if the model was given outright."""
        return None if self.training is None else self.training.stretches.letters

    @property
    def training_windows(self) -> int | None:
        """Transitions on one strand of the training data, or None if given outright."""
        return None if self.training is None else self.training.windows

    def probability(self, word: str) -> float:
        """The chance that the word starts at a given position."""
        return float(self._phase_probabilities(word).mean())

    def _phase_probabilities(self, word: str) -> Floats:
        """The word's probability for each phase of its first letter."""
        chain, codes = self.chain, self.alphabet.encode(word).tolist()
        prefix = 0
        for code in codes[: self.order]:
            prefix = prefix * chain.size + code
        phases = (np.arange(self.period) + self.order) % self.period
        prefixes = chain.size ** min(len(codes), self.order)
        laws = chain.stationary.reshape(self.period, prefixes, -1)
        probabilities = self.period * laws[phases, prefix].sum(axis=1)
        states = phases * chain.contexts + prefix
        for code in codes[self.order :]:
            probabilities *= chain.transitions[states, code]
            states = chain.successors[states, code]
        return probabilities

    def simulate(self, length: int, *, records: int = 1, seed: int = 0) -> Sequences:
        """Draw independent records of ``length`` letters, each started from the stationary law."""
        from markovpat.markov.simulation import simulate_sequences

        return simulate_sequences(self.chain, self.alphabet, length, records, seed)

    def save(self, path: PathLike) -> None:
        """Write the model as JSON, compressed if the path's suffix says so."""
        from markovpat.markov.storage import write_model

        write_model(self, path)

    @staticmethod
    def load(path: PathLike) -> MarkovModel:
        """Read a model that `save` wrote. A codon model comes back as a `CodonModel`."""
        from markovpat.markov.storage import read_model

        return read_model(path)

    def __repr__(self) -> str:
        origin = "given" if self.training is None else f"fitted to {self.training_length:,} letters"
        strands = ", both strands" if self.strands == "both" else ""
        return (
            f"<{type(self).__name__} of order {self.order} on {self.alphabet.letters}, "
            f"{origin}{strands}>"
        )


def transition_counts(counts: WordCounts) -> Floats:
    """Word counts as ``[state, letter]``, with the reverse strand's added if they are of both."""
    order = counts.length - 1
    by_phase = counts.forward.reshape(counts.period, -1)
    # A word is counted in the phase of its first letter, and a state has the phase of its last.
    phases = (np.arange(counts.period) - order) % counts.period
    table = by_phase[phases].reshape(-1, len(counts.alphabet)).astype(np.float64)
    return add_reverse_strand(table, order) if counts.strands == "both" else table


def parameter_count(alphabet: Alphabet, order: int, period: int = 1) -> int:
    """The free parameters of a model."""
    return period * len(alphabet) ** order * (len(alphabet) - 1)


def highest_order(alphabet: Alphabet, period: int = 1) -> int:
    """The highest order within `MAX_TRANSITIONS`."""
    return int(math.log(MAX_TRANSITIONS / period + 0.5, len(alphabet))) - 1


def check_order(order: Any, alphabet: Alphabet, period: int = 1) -> int:
    """Return the order as an int, refusing one whose model could not be held."""
    order, highest = check_integer("order", order), highest_order(alphabet, period)
    if order > highest:
        raise LimitError(
            f"a model holds at most {MAX_TRANSITIONS:,} transitions (MAX_TRANSITIONS), which is "
            f"order {highest} on {len(alphabet)} letters; got order {order}"
        )
    return order


def default_order(letters: float, alphabet: Alphabet, length: int, period: int = 1) -> int:
    """The highest order up to ``length - 2`` that leaves 2,000 letters per parameter, or 0."""
    for order in range(min(length - 2, highest_order(alphabet, period)), 0, -1):
        if letters >= LETTERS_PER_PARAMETER * parameter_count(alphabet, order, period):
            return order
    return 0


def check_pseudocount(pseudocount: Any) -> float:
    """Return the pseudocount as a float, refusing what is not a number in range."""
    is_number = isinstance(pseudocount, int | float | np.integer | np.floating)
    if not (is_number and 0 <= pseudocount <= MAX_PSEUDOCOUNT):
        raise UsageError(
            f"pseudocount must be a number from 0 to {MAX_PSEUDOCOUNT:g}, got {pseudocount!r}"
        )
    return float(pseudocount)
