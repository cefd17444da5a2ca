"""Turning sequences into the spaces in which motifs are sought and their sites reported."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from markovpat.motifs.discovery.costs import fit_background
from markovpat.motifs.discovery.repeats import without_copies, without_tandem_repeats
from markovpat.motifs.discovery.space import SearchSpace, build_space
from markovpat.sequences.collection import Sequences

if TYPE_CHECKING:
    from markovpat.arrays import Integers
    from markovpat.markov.model import MarkovModel
    from markovpat.motifs.discovery.settings import Settings

NOTABLE_SHARE = 0.3


class Text(NamedTuple):
    """Sequences made ready for a search.

    Attributes
    ----------
    searched : SearchSpace
        What counts as evidence: each repeated segment only once.
    reported : SearchSpace
        Where sites are reported: in every copy.
    background : MarkovModel
    """

    searched: SearchSpace
    reported: SearchSpace
    background: MarkovModel

    def without(self, positions: Integers, width: int) -> Text:
        """The text with some sites masked."""
        searched, reported = (space.without(positions, width) for space in self[:2])
        return Text(searched, reported, self.background)


def prepare(
    sequences: Sequences,
    settings: Settings,
    background: MarkovModel | None,
    order: int | None = None,
) -> Text:
    """Mask repeats, and fit a background to the rest unless one is given."""
    alphabet, plain = sequences.alphabet, sequences
    if settings.mask_repeats:
        codes = without_tandem_repeats(sequences.codes, len(alphabet))
        plain = Sequences.from_codes(codes, sequences.starts, sequences.names, alphabet)
    fitted = background or fit_background(plain if plain.stretches.letters else sequences, order)
    searched = reported = build_space(sequences, plain, fitted, settings)
    if not settings.mask_repeats:
        return Text(searched, reported, fitted)
    if alphabet.complementable:
        searched = reported.restricted(without_copies(plain.codes, settings.longest))
    if not searched.with_room_for(settings.shortest).holds_two_sites(settings):
        # Sequences that are all alike or all repeats leave no other motif to protect.
        return prepare(sequences, settings._replace(mask_repeats=False), background, order)
    if (share := 1 - np.count_nonzero(searched.room) / searched.size) > NOTABLE_SHARE:
        import logging

        logging.getLogger(__name__).warning(
            "%.0f%% of the letters are tandem repeats or copies of other sequences, and give no "
            "evidence for a motif; turn off mask_repeats to count them",
            100 * share,
        )
    return Text(searched, reported, fitted)
