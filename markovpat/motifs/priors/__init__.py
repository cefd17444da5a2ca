"""What a column of a motif is expected to look like, before any site is seen."""

from markovpat.motifs.priors.choice import PriorLike, choose_prior
from markovpat.motifs.priors.mixture import DirichletMixture

__all__ = ["DirichletMixture", "PriorLike", "choose_prior"]
