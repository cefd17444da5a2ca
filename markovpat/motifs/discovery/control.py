"""Whether a motif is commoner in the sequences than in their control."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from markovpat.motifs.discovery.chains import Candidate, Climber
from markovpat.significance.tails import binomial_scores

if TYPE_CHECKING:
    from markovpat.motifs.discovery.settings import Settings
    from markovpat.motifs.discovery.space import SearchSpace

THRESHOLDS = 0.1, 0.5, 0.9  # Probabilities above which a window counts as a site.
POOLED_STEPS = 2


def log_contrast_pvalue(
    candidate: Candidate, space: SearchSpace, control: SearchSpace, settings: Settings
) -> float:
    """The log p-value of the motif's sites falling as they do, were they as dense in both sets.

    The matrix was learnt from the first set and flatters it, so it is refitted to the two together.
    """
    spaces = space, control
    climbers = [Climber(part, settings._replace(sites="anr")) for part in spaces]
    for _ in range(POOLED_STEPS):
        counts = np.sum([climber.maximise(candidate, 1).counts for climber in climbers], axis=0)
        density = counts[0].sum() / (space.size + control.size)
        candidate = Candidate(counts, candidate.tied, density)
    own, other = (
        (climber.likely_sites(candidate).chances[:, None] > THRESHOLDS).sum(axis=0)
        for climber in climbers
    )
    windows = [np.count_nonzero(part.room >= candidate.width) for part in spaces]
    expected = (own + other) * windows[0] / max(sum(windows), 1)
    if not (excess := own > expected).any():
        return 0.0
    score = binomial_scores(own[excess], expected[excess], (own + other)[excess]).score.max()
    return min(math.log(len(THRESHOLDS)) - score * math.log(10), 0.0)
