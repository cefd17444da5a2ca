"""Fitting a Dirichlet mixture to the columns of alignments (Brown et al. 1993)."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from markovpat.arrays import Floats
from markovpat.errors import DataError, LimitError, UsageError, check_integer
from markovpat.files import read_text
from markovpat.motifs.priors.mixture import MAX_COMPONENTS, DirichletMixture
from markovpat.seeds import seed_sequence
from markovpat.sequences.alphabet import Alphabet
from markovpat.sequences.collection import as_sequences
from markovpat.sequences.sources import SequenceSource

MAX_ITERATIONS = 500
TOLERANCE = 1e-6  # Of the log likelihood of an average column.
ALPHA_RANGE = 1e-4, 1e4  # A letter that no column holds must stay possible.
_GAPS = str.maketrans("-.", "**")


def column_counts(
    alignments: Iterable[SequenceSource], alphabet: str | Alphabet | None
) -> NDArray[np.int64]:
    """The letters of every column that has at least two."""
    if isinstance(alignments, str | os.PathLike):
        alignments = [alignments]
    columns = []
    for number, alignment in enumerate(alignments, 1):
        rows = as_sequences(_with_gaps_kept(alignment), alphabet)
        alphabet = rows.alphabet
        if len(lengths := np.unique(rows.lengths)) != 1:
            raise DataError(
                f"the rows of alignment {number} must be of one length, gaps included, "
                f"got lengths {', '.join(map(str, lengths[:5]))}"
            )
        matrix = rows.codes.reshape(len(rows), -1)
        columns.append(np.stack([(matrix == code).sum(axis=0) for code in range(len(alphabet))], 1))
    if not columns:
        raise UsageError("fitting a prior needs at least one alignment")
    counts = np.concatenate(columns)
    return counts[counts.sum(axis=1) > 1]


def _with_gaps_kept(alignment: Any) -> SequenceSource:
    """Turn gaps, which reading would drop, into stops, which keep their place."""
    if isinstance(alignment, str) and alignment.isupper() and not os.path.exists(alignment):
        raise UsageError("each alignment is a file or a list of rows; put these rows in a list")
    if isinstance(alignment, str | os.PathLike):
        file = io.BytesIO(read_text(alignment).translate(_GAPS).encode())
        file.name = os.fspath(alignment)
        return file
    rows = alignment.values() if isinstance(alignment, Mapping) else alignment
    return [str(getattr(row, "seq", row)).translate(_GAPS) for row in rows]


def fit_columns(counts: NDArray[np.int64], components: int, seed: int) -> DirichletMixture:
    """Maximise the columns' likelihood by EM, with Minka's fixed point for the pseudocounts."""
    if (components := check_integer("components", components, 1)) > MAX_COMPONENTS:
        raise LimitError(f"a prior has at most {MAX_COMPONENTS} components, got {components}")
    columns, repeats = np.unique(counts, axis=0, return_counts=True)
    if len(columns) < components:
        raise DataError(
            f"{components} components need as many different columns of two letters or more, got "
            f"{len(columns)}; give more alignments, each as a list of rows, or fewer components"
        )
    alphas, weights = _spread_out(columns, components, seed), np.full(components, 1 / components)
    terms, before = _Terms(columns), -np.inf
    for _ in range(MAX_ITERATIONS):
        joint = np.log(weights) + terms.log_marginals(alphas)
        marginals = np.logaddexp.reduce(joint, axis=1)
        shares = np.exp(joint - marginals[:, None]) * repeats[:, None] + 1e-12
        weights, alphas = shares.sum(axis=0) / shares.sum(), terms.improved(alphas, shares)
        if (likelihood := np.average(marginals, weights=repeats)) - before < TOLERANCE:
            break
        before = likelihood
    return DirichletMixture(alphas, weights)


def _spread_out(columns: NDArray[np.int64], components: int, seed: int) -> Floats:
    """Start each component from a column, drawn by its distance from those drawn before."""
    random = np.random.default_rng(seed_sequence(seed))
    laws = columns / columns.sum(axis=1, keepdims=True)
    distances, chosen = np.full(len(laws), 2.0), []
    for _ in range(components):
        chosen.append(laws[random.choice(len(laws), p=distances / distances.sum())])
        distances = np.minimum(distances, np.square(laws - chosen[-1]).sum(axis=1) + 1e-9)
    return np.array(chosen) * 2 + laws.mean(axis=0) + ALPHA_RANGE[0]


class _Terms:
    """The distinct (letter, count) pairs of some columns, so that each gamma is taken only once.

    A column's total counts as one more letter, whose terms are subtracted.
    """

    def __init__(self, columns: NDArray[np.int64]) -> None:
        from scipy.sparse import csr_array

        extended = np.column_stack([columns, columns.sum(axis=1)])
        rows, letters = np.nonzero(extended)
        self.kinds = extended.shape[1]
        keys, terms = np.unique(extended[rows, letters] * self.kinds + letters, return_inverse=True)
        self.counts, self.letters = np.divmod(keys, self.kinds)
        self.members = csr_array((np.ones(len(rows)), (rows, terms)))

    def log_marginals(self, alphas: Floats) -> Floats:
        """The log probability of each column under each component."""
        from scipy.special import gammaln

        own = self._alphas(alphas)
        signs = np.where(self.letters == self.kinds - 1, -1, 1)[:, None]
        return self.members @ (signs * (gammaln(own + self.counts[:, None]) - gammaln(own)))

    def improved(self, alphas: Floats, shares: Floats) -> Floats:
        """Pseudocounts that make the columns likelier, given each component's share of each."""
        from scipy.special import digamma

        own, pulls = self._alphas(alphas), np.zeros((self.kinds, len(alphas)))
        slopes = digamma(own + self.counts[:, None]) - digamma(own)
        np.add.at(pulls, self.letters, (self.members.T @ shares) * slopes)
        return np.clip(alphas * (pulls[:-1] / pulls[-1]).T, *ALPHA_RANGE)

    def _alphas(self, alphas: Floats) -> Floats:
        return np.vstack([alphas.T, alphas.sum(axis=1)])[self.letters]
