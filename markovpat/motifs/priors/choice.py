"""The prior of a search, from what the user gave or by default."""

from __future__ import annotations

import os
from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from markovpat.errors import UsageError
from markovpat.motifs.priors.mixture import DirichletMixture

if TYPE_CHECKING:
    from markovpat.sequences.alphabet import Alphabet

PriorLike: TypeAlias = DirichletMixture | float | Sequence[float] | str | os.PathLike[str]

PROTEIN_PRIOR = os.path.join(os.path.dirname(__file__), "recode3.20comp")


def choose_prior(prior: PriorLike | None, alphabet: Alphabet) -> DirichletMixture:
    """Make a mixture from a file, a pseudocount or one for each letter, and check its size."""
    size = len(alphabet)
    if prior is None:
        prior = PROTEIN_PRIOR if alphabet.name == "protein" else _default(size)
    if isinstance(prior, str | os.PathLike):
        prior = DirichletMixture.load(prior)
    elif not isinstance(prior, DirichletMixture):
        prior = DirichletMixture(np.full(size, prior) if isinstance(prior, Real) else prior)
    if prior.alphas.shape[1] != size:
        raise UsageError(
            f"the prior is for {prior.alphas.shape[1]} letters, "
            f"but the sequences have {size} ({alphabet.letters})"
        )
    return prior


def _default(size: int) -> DirichletMixture:
    """Columns that insist on one letter, that prefer one or two, and that hardly care.

    The first two strengths are those that fit the columns of JASPAR's vertebrate motifs, with the
    letters treated alike. The third is for the spacer between the halves of a dimer's site.
    """
    strengths, weights = [0.28, 1.6, 16], [0.4, 0.45, 0.15]
    return DirichletMixture(np.outer(strengths, np.full(size, 1 / size)), weights)
