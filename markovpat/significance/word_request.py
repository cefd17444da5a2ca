"""The options of a word table: what is counted, and which model it is scored against."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from markovpat.errors import LimitError, UsageError, check_choice, check_integer
from markovpat.markov.counting import max_length
from markovpat.markov.model import MarkovModel, check_order, check_pseudocount
from markovpat.markov.windows import COUNTINGS, check_strands
from markovpat.significance.null import (
    Null,
    check_model_options,
    check_self_fitted_order,
    model_period,
)
from markovpat.significance.word_moments import longest_word

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from markovpat.parallel import Progress
    from markovpat.sequences.alphabet import Alphabet
    from markovpat.sequences.sources import SequenceSource

MAX_WORD_LENGTH = 31


class WordRequest(NamedTuple):
    """The checked options of `word_table`, which explains them. `from_options` makes one."""

    length: int
    order: int | None = None
    model: MarkovModel | None = None
    train: SequenceSource | None = None
    pseudocount: float = 0
    strands: str = "forward"
    counting: str = "overlapping"
    circular: bool = False
    codon: bool = False
    phase: int | None = None
    per_record: bool = False
    min_count: int | None = None
    spacing: list[int] | None = None
    alphabet: str | Alphabet | None = None
    mask_lowercase: bool = False
    threads: int | None = None
    progress: Progress | None = None
    executor: Executor | None = None

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> WordRequest:
        """Pick these options from among a call's, and refuse what no sequences could make right."""
        given = {name: options[name] for name in cls._fields if name in options}
        given["length"] = check_integer("length", given["length"], 1)
        for name in ("order", "phase", "min_count"):
            if given.get(name) is not None:
                given[name] = check_integer(name, given[name])
        for name in ("circular", "codon", "per_record", "mask_lowercase"):
            given[name] = bool(given.get(name))
        given["spacing"] = _spacings(given.get("spacing"))
        request = cls(**given)
        request._check_combination()
        return request

    @property
    def period(self) -> int:
        """3 under a codon model, and else 1."""
        return model_period(self.model, self.codon, self.phase)

    @property
    def shortest_span(self) -> int:
        """The fewest letters that an occurrence covers."""
        return self.length if self.spacing is None else 2 * self.length + self.spacing[0]

    @property
    def modelled_length(self) -> int:
        """The length that the default order follows. For spaced pairs it fits each half."""
        return self.length if self.spacing is None else min(self.length + 1, 5)

    @property
    def fits_scored(self) -> bool:
        """Whether the model is yet to be fitted, and to the scored sequences."""
        return self.model is None and self.train is None

    def _check_combination(self) -> None:
        check_choice("counting", self.counting, COUNTINGS)
        check_pseudocount(self.pseudocount)
        check_model_options(self.order, self.model, self.train is not None, self.pseudocount)
        is_separate_phase = self.phase is not None and self.counting != "overlapping"
        if self.period > 1 and (self.spacing is not None or is_separate_phase):
            raise UsageError(
                "under a codon model, a word table has no spaced pairs, and counts in one phase "
                "are overlapping; use pattern_table, or the patterns command, for those"
            )

    def check_alphabet(self, alphabet: Alphabet) -> None:
        """Refuse what cannot be done in this alphabet."""
        check_strands(self.strands, alphabet)
        if self.length > (limit := min(longest_word(len(alphabet)), MAX_WORD_LENGTH)):
            raise LimitError(
                f"length {self.length} is past the limit of {limit} for the alphabet {alphabet}; "
                "score longer words as patterns"
            )
        if self.order is not None:
            check_order(self.order, alphabet, self.period)
        if self.fits_scored:
            check_self_fitted_order(self.order or 0, self.shortest_span)
        if self.length > max_length(alphabet) and (self.min_count == 0 or self.phase is not None):
            raise LimitError(
                f"past the limit of {max_length(alphabet)} letters, a table lists only words that "
                "occur, and in all phases together"
            )

    def settings(self, null: Null, alphabet: Alphabet) -> dict[str, Any]:
        """What was really used, with the options that are not at their defaults."""
        settings: dict[str, Any] = {"length": self.length, "alphabet": str(alphabet)}
        settings |= null.settings
        if self.per_record and self.fits_scored:
            settings["order"] = "of each record"
            del settings["letters_per_parameter"]
        settings |= {"strands": self.strands, "counting": self.counting}
        for name in ("circular", "phase", "per_record", "min_count", "spacing", "mask_lowercase"):
            if getattr(self, name) is not self._field_defaults[name]:
                settings[name] = getattr(self, name)
        return settings


def _spacings(spacing: int | Iterable[int] | None) -> list[int] | None:
    if spacing is None:
        return None
    from markovpat.markov.spaced_pairs import as_spacings

    return as_spacings(spacing)
