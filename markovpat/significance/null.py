"""The hypothesis that counts are scored against: a model, and how it relates to the data."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from markovpat.arrays import Floats
from markovpat.errors import UsageError, check_choice, check_integer
from markovpat.markov.model import MarkovModel, check_order, default_order, parameter_count
from markovpat.markov.word_counts import WordCounts, reverse_complements
from markovpat.sequences.alphabet import Alphabet

Counter = Callable[[int], WordCounts]
"""Gives the overlapping counts of some sequences at any length, on the strands and phases meant."""


class Null(NamedTuple):
    """A model, with what is needed to allow for its estimation.

    Attributes
    ----------
    model : MarkovModel
    training_windows : float
        Transitions on one strand of the training data; infinite for a model given outright.
    self_fitted : bool
        Whether the training data are the scored sequences.
    """

    model: MarkovModel
    training_windows: float = math.inf
    self_fitted: bool = False

    @classmethod
    def separate(cls, model: MarkovModel, training_length: int | None = None) -> Null:
        """The model as trained on another sample, which is as long as its own unless given."""
        if training_length is None:
            return cls(model, model.training_windows or math.inf)
        letters = check_integer("training_length", training_length, model.order + 1)
        return cls(model, letters - model.order)

    @property
    def known(self) -> bool:
        """Whether the model was given outright, and so has no error."""
        return math.isinf(self.training_windows)

    @property
    def training(self) -> str:
        """Where the model came from, as tables record it."""
        return "given" if self.known else "self-fitted" if self.self_fitted else "separate"

    @property
    def settings(self) -> dict[str, Any]:
        """How a table records its model."""
        model = self.model
        settings = {"order": model.order, "training": self.training}
        if model.training_length is not None:
            parameters = parameter_count(model.alphabet, model.order, model.period)
            settings["letters_per_parameter"] = round(model.training_length / parameters, 1)
        extras = {"codon": model.period > 1, "pseudocount": model.pseudocount}
        return settings | {name: value for name, value in extras.items() if value}

    @property
    def smoothed(self) -> Null | None:
        """What adjusted columns use if training missed a transition: no data is not certainty."""
        if self.known or self.self_fitted or self.model.smoothed is self.model:
            return None
        return self._replace(model=self.model.smoothed)

    def pooled(self, gradient: Floats) -> Floats:
        """A gradient by log π, for the estimator that was really used.

        A model of both strands pools each transition with its reverse complement, so that one more
        of either moves the estimate by the mean of their influences.
        """
        chain = self.model.chain
        if self.model.strands != "both":
            return gradient
        influence = chain.influence(gradient)
        flat = influence.reshape(*influence.shape[:-2], chain.transitions.size)
        mirror = reverse_complements(np.arange(flat.shape[-1]), chain.order + 1)
        mean = ((flat + flat[..., mirror]) / 2).reshape(influence.shape)
        weights = (mean * chain.transitions).sum(axis=-1)
        return chain.frequencies * mean + chain.stationary_gradient(weights)

    def estimation_variance(self, gradient: Floats) -> Floats:
        """v of an estimate with this gradient by log π: its variance times the training windows."""
        return self.model.chain.estimation_variance(self.pooled(gradient))

    def error_vectors(self, gradient: Floats) -> Floats:
        """Vectors that add as the gradients do, and whose squared lengths are their v."""
        chain = self.model.chain
        scaled = np.sqrt(chain.frequencies) * chain.influence(self.pooled(gradient))
        return scaled.reshape(*scaled.shape[:-2], -1)

    def sigma(self, slope: Floats | float, estimation: Floats) -> Floats:
        """The standard deviation of a score: Q √(v / n) in Nuel (2006), equation 23."""
        return slope * np.sqrt(estimation / self.training_windows)


def choose_null(
    scored: Counter,
    *,
    length: int,
    order: int | None = None,
    model: MarkovModel | None = None,
    training: Counter | None = None,
    pseudocount: float = 0,
    span: int | None = None,
) -> Null:
    """Fit or accept a model for patterns of ``length`` informative letters.

    The model is ``model`` if given, else fitted to ``training``, else to the scored sequences.
    ``span`` is the whole width of the pattern, if gaps make that more than ``length``.
    """
    check_model_options(order, model, training is not None, pseudocount)
    if model is None:
        model = fit_model(training or scored, length, order, pseudocount)
    alphabet = scored(1).alphabet
    if not model.alphabet.shares_codes(alphabet):
        raise UsageError(
            f"the model is on the letters {model.alphabet.letters}, but the sequences are on "
            f"{alphabet.letters}; if that was detected wrongly, name the alphabet"
        )
    null = Null.separate(model)
    if model.training is None or not _same_counts(model.training, scored):
        return null
    check_self_fitted_order(model.order, span or length)
    return null._replace(self_fitted=True)


def check_model_options(
    order: int | None, model: MarkovModel | None, trains: bool, pseudocount: float
) -> None:
    """Refuse a given model together with options for fitting one."""
    if order is not None:
        check_integer("order", order)
    if model is None:
        return
    if not isinstance(model, MarkovModel):
        raise UsageError(f"model must be a MarkovModel (see MarkovModel.load), got {model!r}")
    if order not in (None, model.order):
        raise UsageError(f"the model has order {model.order}, not {order}; leave the order out")
    if trains or pseudocount:
        raise UsageError("a given model is not fitted again; leave out train and pseudocount")


def check_self_fitted_order(order: int, length: int) -> None:
    """Refuse a model that has the scored counts among its own parameters."""
    if order >= length - 1:
        remedy = f"use order {length - 2} or less" if length > 1 else "use longer words"
        raise UsageError(
            f"a model of order {order} fitted to these sequences predicts every count of "
            f"{length}-letter words exactly, so none can stand out; {remedy}, or train the model "
            "on other sequences"
        )


def model_period(model: MarkovModel | None, codon: bool, phase: int | None) -> int:
    """3 for a codon model, given or asked for, and else 1."""
    check_choice("phase", phase, (None, 0, 1, 2))
    period = model.period if model is not None else 3 if codon else 1
    if period == 1 and (codon or phase is not None):
        raise UsageError("counts by phase need a codon model: ask for codon, or give such a model")
    return period


def alphabet_to_expect(model: MarkovModel | None) -> Alphabet | None:
    """A model's alphabet, unless it is DNA or RNA: the two read alike but are printed apart."""
    return None if model is None or model.alphabet.complementable else model.alphabet


def model_type(period: int) -> type[MarkovModel]:
    """The class of the models with this period."""
    if period == 1:
        return MarkovModel
    from markovpat.markov.codon import CodonModel

    return CodonModel


def fit_model(count: Counter, length: int, order: int | None, pseudocount: float) -> MarkovModel:
    """Fit a model of this order, or of the default order for patterns of this length."""
    letters = count(1)
    period = letters.period
    if order is None:
        order = default_order(letters.stretches.letters, letters.alphabet, length, period)
    check_order(order, letters.alphabet, period)
    return model_type(period).from_counts(count(order + 1), pseudocount)


def _same_counts(training: WordCounts, scored: Counter) -> bool:
    return training.stretches.letters == scored(1).stretches.letters and np.array_equal(
        training.forward, scored(training.length).forward
    )
