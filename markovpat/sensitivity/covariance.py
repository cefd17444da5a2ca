"""The exact law, to second order, of the counts that estimate a model."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from markovpat.arrays import Floats
from markovpat.errors import LimitError, UsageError
from markovpat.markov.chain import Chain
from markovpat.markov.model import MarkovModel
from markovpat.sensitivity._covariance import fill_covariance
from markovpat.sensitivity.sampling import training_windows

MAX_COVARIANCE_ROWS = 10_000


class _Lags(NamedTuple):
    """Sums of P(t) = Π^t - μ over the lags t below ``lags``."""

    lags: int
    power: Floats  # P(lags)
    plain: Floats  # Σ P(t)
    weighted: Floats  # Σ (lags - t) P(t)

    def then(self, later: _Lags) -> _Lags:
        return _Lags(
            self.lags + later.lags,
            self.power @ later.power,
            self.plain + self.power @ later.plain,
            self.weighted + float(later.lags) * self.plain + self.power @ later.weighted,
        )


def count_covariance(
    model: MarkovModel, training_length: int | None = None
) -> tuple[Floats, Floats]:
    """The mean and covariance of the word counts in one sequence drawn from a model.

    These are E and C of Nuel (2006), exact at any length.

    Parameters
    ----------
    model : MarkovModel
        Of order m.
    training_length : int, optional
        Letters in the sequence. By default, as many as the model was fitted to.

    Returns
    -------
    mean : ndarray of shape (size**m + size**(m + 1),)
        The words of m letters, then those of m + 1, each in alphabetical order. At order 0, the
        first entry is the empty word, whose count does not vary.
    covariance : ndarray, square, in the same order
    """
    windows, chain = training_windows(model, training_length), model.chain
    if chain.period > 1:
        raise UsageError("count_covariance takes a MarkovModel, not a codon model")
    rows = chain.states + chain.transitions.size
    if rows > MAX_COVARIANCE_ROWS:
        raise LimitError(
            f"order {model.order} needs a covariance matrix of {rows:,} rows, past the limit of "
            f"{MAX_COVARIANCE_ROWS:,} (MAX_COVARIANCE_ROWS); score_covariance and sigma need none"
        )
    mean = np.concatenate(
        [(windows + 1.0) * chain.stationary, float(windows) * chain.frequencies.ravel()]
    )
    covariance = np.empty((rows, rows))
    lag_sums = _lag_sums(chain, windows - 1)
    fill_covariance(
        chain.transitions, chain.successors, chain.stationary, lag_sums, windows, covariance
    )
    return mean, covariance


def _lag_sums(chain: Chain, lags: int) -> Floats:
    """The weighted sums for ``lags`` and the next two, by doubling until the chain has mixed."""
    centring = np.eye(chain.states) - chain.stationary
    block = one = _Lags(1, chain.backward(centring), centring, centring)
    total = _Lags(0, centring, 0 * centring, 0 * centring)
    while rest := lags - total.lags:
        if np.abs(block.power).max() < 1e-18:
            weighted = block.weighted + float(rest - block.lags) * block.plain
            total = total.then(_Lags(rest, 0 * centring, block.plain, weighted))
            break
        if rest & block.lags:
            total = total.then(block)
        block = block.then(block)
    longer = total.then(one)
    return np.stack([total.weighted, longer.weighted, longer.then(one).weighted])
