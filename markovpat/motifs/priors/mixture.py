"""The Dirichlet mixture, of which a plain Dirichlet prior is the case with one component."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from markovpat.errors import LimitError, UsageError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from markovpat.files import PathLike
    from markovpat.sequences.alphabet import Alphabet
    from markovpat.sequences.sources import SequenceSource

MAX_COMPONENTS = 200
MIN_ALPHA, MAX_ALPHA = 1e-9, 1e6


class DirichletMixture:
    """A prior on the letter probabilities of a column.

    Parameters
    ----------
    alphas : array_like, shape (letters,) or (components, letters)
        Each component's pseudocounts, with the letters in alphabetical order.
    weights : array_like, shape (components,), optional
        The probability of each component. They are normalised, and equal by default.
    """

    def __init__(self, alphas: ArrayLike, weights: ArrayLike | None = None) -> None:
        try:
            self.alphas = np.array(alphas, dtype=np.float64, ndmin=2)
            given = np.ones(len(self.alphas)) if weights is None else np.array(weights, np.float64)
        except (TypeError, ValueError) as error:
            raise UsageError(f"a prior is made of numbers: {error}") from None
        if self.alphas.ndim != 2 or not self.alphas.size or given.shape != self.alphas.shape[:1]:
            raise UsageError(
                "a prior needs a row of pseudocounts and a weight for each component, "
                f"got shapes {self.alphas.shape} and {given.shape}"
            )
        if len(given) > MAX_COMPONENTS:
            raise LimitError(f"a prior has at most {MAX_COMPONENTS} components, got {len(given)}")
        if not MIN_ALPHA <= self.alphas.min() <= self.alphas.max() <= MAX_ALPHA:
            raise UsageError(f"a prior's pseudocounts must be from {MIN_ALPHA:g} to {MAX_ALPHA:g}")
        if not 1e-100 < given.min() <= given.max() < 1e100:
            raise UsageError("the weights of a prior's components must be positive")
        self.weights = given / given.sum()
        self.alphas.flags.writeable = self.weights.flags.writeable = False

    @staticmethod
    def load(path: PathLike) -> DirichletMixture:
        """Read a UCSC ``.comp`` or a MEME ``.plib`` file, told apart by their content."""
        from markovpat.motifs.priors.storage import read_mixture

        return read_mixture(path)

    def save(self, path: PathLike) -> None:
        """Write a UCSC ``.comp`` file."""
        from markovpat.motifs.priors.storage import write_mixture

        write_mixture(self, path)

    @staticmethod
    def fit(
        alignments: Iterable[SequenceSource],
        components: int = 9,
        *,
        alphabet: str | Alphabet | None = None,
        seed: int = 0,
    ) -> DirichletMixture:
        """Fit a mixture to the columns of trusted alignments, by maximum likelihood.

        Parameters
        ----------
        alignments : list
            Each alignment is an aligned FASTA file or a list of rows, all of one length. Gaps and
            unknown letters are left out of their column.
        components : int
        alphabet : str, optional
            Detected from the first alignment when omitted.
        seed : int
            Chooses the columns that the components start from.
        """
        from markovpat.motifs.priors.fitting import column_counts, fit_columns

        return fit_columns(column_counts(alignments, alphabet), components, seed)

    def __repr__(self) -> str:
        components, letters = self.alphas.shape
        return f"<DirichletMixture: {components} x {letters} pseudocounts>"
