"""The three-periodic model, for coding sequences."""

from __future__ import annotations

from typing import ClassVar

from markovpat.errors import check_choice
from markovpat.markov.model import MarkovModel


class CodonModel(MarkovModel):
    """A Markov model with its own transitions for each of the three positions in a codon.

    Every record is read in frame from its first letter, which has phase 0. The interface is that of
    `MarkovModel`, with a leading axis for the phase of the letter that comes next:
    ``transitions[phase, context, letter]``, and ``stationary[phase, context]``, in which each phase
    sums to 1. From order 2, the model holds the codon usage of its training data.

    Parameters
    ----------
    transitions : array of shape (3, size**order, size)
    alphabet : str or Alphabet, optional
    """

    period: ClassVar[int] = 3
    _phase_axis: ClassVar[tuple[int, ...]] = (3,)

    def probability(self, word: str, *, phase: int | None = None) -> float:
        """The chance that the word starts at a position of this phase, or at one of any phase."""
        if phase is None:
            return super().probability(word)
        check_choice("phase", phase, range(self.period))
        return float(self._phase_probabilities(word)[int(phase)])
