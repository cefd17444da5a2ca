"""From a search's winner to the matrix and the sites that are reported.

The tilted background keeps a search honest, but it takes some of the sites in a like composition
for chance, which biases the matrix. So the last steps use the Markov model alone.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from markovpat.motifs.background import letter_frequencies
from markovpat.motifs.discovery.chains import Candidate, Climber, Sites

if TYPE_CHECKING:
    from markovpat.motifs.discovery.settings import Settings
    from markovpat.motifs.discovery.text import Text

FLANK_BITS = 0.2  # Thousands of sites give evidence for columns that say less, to no one's benefit.
_STEPS = 2, 20
_STEP_LETTERS = 300_000  # Many sites need few steps.


def finish(candidate: Candidate, text: Text, settings: Settings) -> tuple[Candidate, Sites]:
    """The final counts of a motif, and the sites that are more likely than not."""
    reported = text.reported.with_room_for(settings.shortest)
    climber = Climber(reported, settings)
    # Without evidence, more steps would only fade the motif out.
    steps = int(np.clip(_STEP_LETTERS // reported.size, *_STEPS)) * (candidate.evidence > 0)
    once_each = Climber(reported._replace(room=text.searched.room), settings)
    final = locator = once_each.iterate(_trimmed(candidate, text, settings), steps)
    if final.tied and settings.strands == "both":
        # A dimer's site often has one strong half and one weak, which only a free matrix can say.
        locator = climber.iterate(final._replace(tied=False), steps)
    positions, reverse, chances = climber.likely_sites(locator)
    # Few sites of a weak motif are more likely than not, but it should still show its best.
    count = max(np.count_nonzero(chances > 0.5), round(chances.sum() / 2), 2)
    likeliest = np.argsort(-chances, kind="stable")[:count]
    kept = likeliest[np.argsort(positions[likeliest])]
    if final.has_faded:
        words = reported.site_letters(positions[kept], reverse[kept], final.width)
        final = final._replace(counts=np.eye(len(settings.alphabet))[words].sum(axis=0))
    return final, Sites(positions[kept], reverse[kept] & (not final.tied), chances[kept])


def _trimmed(candidate: Candidate, text: Text, settings: Settings) -> Candidate:
    """Drop the columns at either end that are hardly different from the background."""
    laws = candidate.frequencies()
    bits = (laws * np.log2(laws / letter_frequencies(text.background.smoothed))).sum(axis=1)
    first, stop, step = 0, candidate.width, 1 + candidate.tied
    while stop - first - step >= settings.shortest and min(bits[[first, stop - 1]]) < FLANK_BITS:
        left = candidate.tied or bits[first] <= bits[stop - 1]
        first, stop = first + left, stop - (candidate.tied or not left)
    return candidate._replace(counts=candidate.counts[first:stop])
