"""Splitting a candidate that is two motifs laid over each other.

Two sharp motifs in different sequences can explain more together, as one matrix with two letters
in many columns, than either does alone. Their blend shows in the sites, where the letter in one
column gives away the others.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from markovpat.motifs.discovery._profile import Profile

if TYPE_CHECKING:
    from markovpat.arrays import Floats
    from markovpat.motifs.discovery.chains import Candidate, Sites
    from markovpat.motifs.discovery.settings import Settings
    from markovpat.motifs.discovery.space import SearchSpace

SPLITTING_GAIN = 1  # Nats a site. The columns of one real motif depend on each other far less.
_MAX_SITES = 300


def larger_part(
    candidate: Candidate, sites: Sites, space: SearchSpace, settings: Settings
) -> Candidate | None:
    """The commoner of the two nucleotide motifs in a candidate, or None if it is a single one."""
    likely = np.flatnonzero(sites.chances > 0.5)[:_MAX_SITES]
    if candidate.tied or not settings.alphabet.complementable or not len(likely):
        return None
    words = space.site_letters(sites.positions[likely], sites.reverse[likely], candidate.width)
    letters = np.eye(4)[words]
    whole = letters.sum(axis=0)
    # One split for each column: the sites that have its commonest letter, and the others.
    members = letters[:, np.arange(candidate.width), whole.argmax(axis=1)]
    parts = np.ascontiguousarray(np.einsum("sk,scl->kcl", members, letters))
    profile = Profile(settings.prior, candidate.width)

    def log_marginal(counts: Floats) -> float:
        profile.load(counts, False)
        return profile.log_marginal

    def split_marginal(part: Floats) -> float:
        sizes = np.array([part[0].sum(), len(letters) - part[0].sum()]) + 1e-9
        return (
            log_marginal(part) + log_marginal(whole - part) + sizes @ np.log(sizes / len(letters))
        )

    part = max(parts, key=split_marginal)
    if split_marginal(part) - log_marginal(whole) < SPLITTING_GAIN * len(letters):
        return None
    part = max(part, whole - part, key=np.sum)
    return candidate._replace(counts=part, density=candidate.density * part[0].sum() / len(letters))
