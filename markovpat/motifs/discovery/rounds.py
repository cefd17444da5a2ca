"""Finding several motifs: each round takes the best one left, and masks its sites.

A motif's E-value is one over the Bayes factor for a motif of any width, symmetry, matrix and sites.
Without a motif that factor has mean 1, so by Markov's inequality the E-value is below x with
probability at most x. The evidence of every candidate in every round is a lower bound on that one
factor, so the search cannot inflate it, however hard it tries.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from markovpat.motifs.discovery.chains import Candidate, Climber, Sites
from markovpat.motifs.discovery.control import log_contrast_pvalue
from markovpat.motifs.discovery.finishing import finish
from markovpat.motifs.discovery.likeness import distinct
from markovpat.motifs.discovery.search import FINALISTS, Search

if TYPE_CHECKING:
    from markovpat.motifs.discovery.settings import Settings
    from markovpat.motifs.discovery.text import Text
    from markovpat.parallel import Progress

SPARE_ROUNDS = 4  # For rounds that find a copy of an earlier motif, or one that the control shares.
MASKED_CHANCE = 0.25  # Doubtful sites are masked too, or they would come back as a weaker copy.
# Real sequences hold many true motifs that a control shares, and the search picks the most uneven.
LETTERS_PER_SHARED_MOTIF = 200
SIGNIFICANCE = 0.05


class Finding(NamedTuple):
    """A round's motif, with the natural log of its E-value and the sites to report."""

    candidate: Candidate
    log_evalue: float
    sites: Sites


def find_in_rounds(
    text: Text, search: Search, count: int, progress: Progress | None
) -> list[Finding]:
    """The best ``count`` motifs, or as many as there is room for."""
    settings, rounds = search.settings, count + SPARE_ROUNDS
    findings: list[Finding] = []
    settled = 0
    for _ in range(rounds):
        if progress is not None:
            progress("finding motifs", settled, count)
        space = text.searched.with_room_for(settings.shortest)
        if len(space.firsts) < (1 if settings.sites == "anr" else 2):
            break
        found = [finding.candidate for finding in findings]
        winner = search.best(space, text.null, found)
        candidate, sites = finish(winner, text, settings)
        is_new = all(distinct([form], found, 1, settings) for form in (winner, candidate))
        if is_new and len(sites.positions) and not candidate.has_faded:
            log_evalue = alone = -candidate.evidence
            if search.control is not None:
                contrast = log_contrast_pvalue(candidate, space, search.control, settings)
                tests = max(rounds * FINALISTS, space.size / LETTERS_PER_SHARED_MOTIF)
                log_evalue = max(alone, contrast + math.log(tests))
            findings.append(Finding(candidate, log_evalue, sites))
            shared_with_control = alone < math.log(SIGNIFICANCE) <= log_evalue
            settled += not shared_with_control
        if settled == count:
            break
        text = _masked(text, candidate, sites, settings)
    if progress is not None:
        progress("finding motifs", count, count)
    return sorted(findings, key=lambda finding: finding.log_evalue)[:count]


def _masked(text: Text, candidate: Candidate, sites: Sites, settings: Settings) -> Text:
    every = Climber(text.reported, settings._replace(sites="anr")).likely_sites(candidate)
    doubtful = every.positions[every.chances > MASKED_CHANCE]
    return text.without(np.concatenate([sites.positions, doubtful]), candidate.width, settings)
