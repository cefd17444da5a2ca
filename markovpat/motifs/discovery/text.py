"""Turning sequences into the spaces in which motifs are sought and their sites reported."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from markovpat.motifs.discovery.costs import cost_sums, fit_background
from markovpat.motifs.discovery.repeats import (
    is_shared_element,
    without_copies,
    without_duplicates,
    without_tandem_repeats,
)
from markovpat.motifs.discovery.settings import Settings, has_two_sites
from markovpat.motifs.discovery.space import PADDING, SearchSpace, build_space
from markovpat.sequences.collection import Sequences

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from markovpat.arrays import Integers
    from markovpat.markov.model import MarkovModel

NOTABLE_SHARE = 0.3  # Masking more of the letters than this earns a warning.
REFITTING_SHARE = 0.03


class Text(NamedTuple):
    """Sequences made ready for a search.

    Attributes
    ----------
    sequences : Sequences
    searched : SearchSpace
        What counts as evidence: each repeated segment only once, under the tilted ``null``.
    reported : SearchSpace
        Where sites are reported: in every copy, under ``null`` alone.
    background, null : MarkovModel
        They are one model, unless a motif took up so many letters that the rest needed another.
    """

    sequences: Sequences
    searched: SearchSpace
    reported: SearchSpace
    background: MarkovModel
    null: MarkovModel

    def without(self, positions: Integers, width: int, settings: Settings) -> Text:
        """The text with some sites masked."""
        searched = self.searched.without(positions, width)
        text = self._replace(searched=searched, reported=self.reported.without(positions, width))
        if not text.is_swayed_by(len(positions) * width, settings):
            return text
        # A model that learnt those sites fits the rest so badly that any matrix would beat it.
        null = text.fitted(settings.order)
        tilted = cost_sums(text._as_sequences(searched), null, True, PADDING)
        return text._replace(
            searched=searched._replace(cost_sums=tilted),
            reported=text.reported._replace(cost_sums=text.costs_under(null)),
            null=null,
        )

    def is_swayed_by(self, letters: int, settings: Settings) -> bool:
        """Whether sites with so many letters would bend a background that was fitted to them."""
        return (
            settings.tilted
            and 0 < REFITTING_SHARE * int(np.count_nonzero(self.searched.room)) < letters
        )

    def fitted(
        self, order: int | None, positions: Integers | None = None, width: int = 0
    ) -> MarkovModel:
        """A model of the searched letters outside some sites, or ``null`` if too few are left."""
        rest = self.searched if positions is None else self.searched.without(positions, width)
        if rest.room.max() <= (order or 0):
            return self.null
        return fit_background(self._as_sequences(rest), order)

    def costs_under(self, model: MarkovModel) -> NDArray[np.uint32]:
        """The cost sums of the reported letters under a model, without any tilt."""
        return cost_sums(self._as_sequences(self.reported), model, False, PADDING)

    def _as_sequences(self, space: SearchSpace) -> Sequences:
        return _recoded(self.sequences, space.codes()[:-PADDING])


def prepare(sequences: Sequences, settings: Settings, background: MarkovModel | None) -> Text:
    """Mask repeats, and fit a background to the rest unless one is given."""
    plain, unique = _without_repeats(sequences, settings)
    background = background or fit_background(unique, settings.order)
    reported = build_space(sequences, plain, background, settings.strands)
    searched = reported.restricted(unique.codes)
    if settings.tilted:
        searched = searched._replace(cost_sums=cost_sums(unique, background, True, PADDING))
    return Text(sequences, searched, reported, background, background)


def _without_repeats(sequences: Sequences, settings: Settings) -> tuple[Sequences, Sequences]:
    """The sequences without tandem repeats, and without long copies too."""
    if not settings.mask_repeats:
        return sequences, sequences
    plain = _recoded(sequences, without_tandem_repeats(sequences.codes, len(sequences.alphabet)))
    codes = plain.codes
    if sequences.alphabet.complementable:
        codes = without_copies(codes, settings.longest)
        if is_shared_element(plain, codes):
            codes = plain.codes
    unique = _recoded(sequences, without_duplicates(sequences, codes, settings.longest))
    if not has_two_sites(unique, settings.shortest, settings.sites):
        # Sequences that are all alike or all repeats leave no other motif to protect.
        return sequences, sequences
    if (share := 1 - unique.stretches.letters / sequences.stretches.letters) > NOTABLE_SHARE:
        import logging

        logging.getLogger(__name__).warning(
            "%.0f%% of the letters are tandem repeats or copies of other sequences, and give no "
            "evidence for a motif; turn off the masking of repeats to count them",
            100 * share,
        )
    return plain, unique


def _recoded(sequences: Sequences, codes: Integers) -> Sequences:
    return Sequences.from_codes(codes, sequences.starts, sequences.names, sequences.alphabet)
