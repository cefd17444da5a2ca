"""From a search's winner to the matrix and the sites that are reported.

The tilted background keeps a search honest, but it takes some of the sites in a like composition
for chance, which biases the matrix. So the last steps use a Markov model alone.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from markovpat.motifs.background import letter_frequencies
from markovpat.motifs.discovery.chains import Candidate, Climber, Sites

if TYPE_CHECKING:
    from markovpat.motifs.discovery.settings import Settings
    from markovpat.motifs.discovery.space import SearchSpace
    from markovpat.motifs.discovery.text import Text

FLANK_BITS = 0.2  # Thousands of sites give evidence for columns that say less, to no one's benefit.
FINAL_STEPS = 2  # More would let near misses vote themselves in.
RELEARNING_STEPS = 5
UNTYING_STEPS, UNTYING_LETTERS = 20, 300_000  # Fewer steps on more letters, where they do less.


def finish(winner: Candidate, text: Text, settings: Settings) -> tuple[Candidate, Sites]:
    """The final counts of a motif, and the sites that are more likely than not."""
    final = locator = _trimmed(winner, text, settings)
    space = text.reported.with_room_for(settings.shortest)
    if winner.evidence > 0:  # Without evidence, more steps would only fade the motif out.
        final, space = _unlearnt(final, space, text, settings)
        once_each = Climber(space._replace(room=text.searched.room), settings)
        final = locator = once_each.iterate(final, FINAL_STEPS)
    climber = Climber(space, settings)
    if final.tied and settings.strands == "both" and winner.evidence > 0:
        # A dimer's site often has one strong half and one weak, which only a free matrix can say.
        steps = min(UNTYING_LETTERS // space.size + FINAL_STEPS, UNTYING_STEPS)
        locator = climber.iterate(final._replace(tied=False), steps)
    positions, reverse, chances = climber.likely_sites(locator)
    # Few sites of a weak motif are more likely than not, but it should still show its best.
    count = max(np.count_nonzero(chances > 0.5), round(chances.sum() / 2), 2)
    likeliest = np.argsort(-chances, kind="stable")[:count]
    kept = likeliest[np.argsort(positions[likeliest])]
    if winner.has_faded:
        words = space.site_letters(positions[kept], reverse[kept], final.width)
        final = final._replace(counts=np.eye(len(settings.alphabet))[words].sum(axis=0))
    return final, Sites(positions[kept], reverse[kept] & (not final.tied), chances[kept])


def _unlearnt(
    motif: Candidate, space: SearchSpace, text: Text, settings: Settings
) -> tuple[Candidate, SearchSpace]:
    """Refit a background that has learnt an abundant motif, and so explains its sites away.

    Letter frequencies cannot learn it, so they find the sites to leave out of the new fit.
    """
    sites = round(motif.density * space.size)
    if not text.null.order or not text.is_swayed_by(sites * motif.width, settings):
        return motif, space
    climber = Climber(space._replace(cost_sums=text.costs_under(text.fitted(0))), settings)
    located = climber.iterate(motif, RELEARNING_STEPS)
    positions, _, chances = climber.likely_sites(located)
    null = text.fitted(settings.order, positions[chances > 0.5], motif.width)
    space = space._replace(cost_sums=text.costs_under(null))
    return located if null.order < text.null.order else motif, space


def _trimmed(candidate: Candidate, text: Text, settings: Settings) -> Candidate:
    """The span of columns with the most information beyond ``FLANK_BITS`` each."""
    laws, width = candidate.frequencies(), candidate.width
    bits = (laws * np.log2(laws / letter_frequencies(text.null.smoothed))).sum(axis=1)
    sums, edges = np.concatenate([[0], np.cumsum(bits - FLANK_BITS)]), np.arange(width + 1)
    allowed = edges - edges[:, None] >= settings.shortest
    if candidate.tied:
        allowed &= edges + edges[:, None] == width
    first, stop = divmod(np.where(allowed, sums - sums[:, None], -np.inf).argmax(), width + 1)
    return candidate._replace(counts=candidate.counts[first:stop])
