"""Counting the words that a table asks for, and setting up the model that they are scored by."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from markovpat.errors import DataError, LimitError, UsageError, check_choice, check_integer
from markovpat.markov.counting import count_words, max_length
from markovpat.markov.model import MarkovModel, check_order
from markovpat.markov.windows import COUNTINGS, check_strands
from markovpat.markov.word_counts import WordCounts
from markovpat.sequences import sources
from markovpat.significance import null as nulls
from markovpat.significance.families import Family, Scope, Words
from markovpat.significance.word_moments import longest_word
from markovpat.significance.word_rows import ListedRows, Rows, possible_words, rows_of_counts

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from markovpat.parallel import Progress
    from markovpat.sequences.alphabet import Alphabet
    from markovpat.sequences.collection import Sequences
    from markovpat.sequences.sources import SequenceSource

MAX_WORD_LENGTH = 31


class Survey(NamedTuple):
    """Counted rows, the family that scores them, and the record that they are of, if only one."""

    rows: Rows
    family: Family
    record: str | None = None


class WordRequest(NamedTuple):
    """What to count and which model to use. `word_table` explains each option."""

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
    spacing: int | Iterable[int] | None = None
    alphabet: str | Alphabet | None = None
    mask_lowercase: bool = False
    threads: int | None = None
    progress: Progress | None = None
    executor: Executor | None = None

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> WordRequest:
        """Pick a request's options from among a call's."""
        return cls(**{name: options[name] for name in cls._fields if name in options})

    def surveys(self, sequences: SequenceSource) -> Iterator[Survey]:
        """One survey of all the sequences, or one of each record that has room for a word."""
        request = self.checked()
        alphabet = self.alphabet or alphabet_to_expect(self.model)
        source = sources.start(sequences, alphabet, self.mask_lowercase)
        request._check_against(source.alphabet)
        if self.train is not None:
            request = request._trained(self.train, source.alphabet)
        if not self.per_record:
            yield request._survey(source, source.alphabet)
            return
        loaded = _load(source)
        records, lengths = loaded.record_stretches()
        roomy = sorted(set(records[lengths >= self.length + self._period - 1].tolist()))
        if not roomy:
            raise _no_room(self.length)
        for record in roomy:
            survey = request._replace(progress=None)._survey(
                loaded[record : record + 1], loaded.alphabet
            )
            yield survey._replace(record=loaded.names[record])

    def lowered(self, survey: Survey, order: int) -> Survey:
        """A self-fitted survey under a model of the same order or a lower one."""
        training = survey.family.null.model.training
        assert training is not None
        null = self._replace(order=order)._null(training.shorter, survey.family.scope)
        return survey._replace(family=survey.family.under(null))

    def settings(self, survey: Survey) -> dict[str, Any]:
        """What was really used, with the options that are not at their defaults."""
        null, scope = survey.family.null, survey.family.scope
        settings: dict[str, Any] = {"length": self.length, "alphabet": str(scope.alphabet)}
        if self.per_record and self.model is None and self.train is None:
            settings |= {"order": "of each record", "training": null.training}
        else:
            settings |= null.settings
        settings |= {"strands": self.strands, "counting": self.counting}
        for name in ("circular", "phase", "per_record", "min_count", "spacing", "mask_lowercase"):
            if getattr(self, name) is not self._field_defaults[name]:
                settings[name] = getattr(self, name)
        return settings

    @property
    def _period(self) -> int:
        return nulls.model_period(self.model, self.codon, self.phase)

    @property
    def _spacings(self) -> list[int]:
        """Of a request that is checked, and for spaced pairs."""
        return cast(list[int], self.spacing)

    @property
    def _shortest_span(self) -> int:
        if self.spacing is None:
            return self.length
        return 2 * self.length + self._spacings[0]

    @property
    def _default_reach(self) -> int:
        """The length that the default order follows. For spaced pairs it fits each half."""
        return self.length if self.spacing is None else min(self.length + 1, 5)

    def checked(self) -> WordRequest:
        """Refuse what is wrong whatever the sequences hold."""
        request = self._replace(length=check_integer("length", self.length, 1))
        check_choice("counting", self.counting, COUNTINGS)
        nulls.check_model_options(self.order, self.model, self.train is not None, self.pseudocount)
        if self.min_count is not None:
            check_integer("min_count", self.min_count)
        if self._period > 1 and (self.spacing is not None or self.counting != "overlapping"):
            raise UsageError(
                "a word table under a codon model counts plain, overlapping words; "
                "use pattern_table, or the patterns command, for other counts"
            )
        if self.spacing is not None:
            from markovpat.significance.spaced_pairs import as_spacings

            request = request._replace(spacing=as_spacings(self.spacing))
        return request

    def _check_against(self, alphabet: Alphabet) -> None:
        check_strands(self.strands, alphabet)
        if self.length > (limit := min(longest_word(len(alphabet)), MAX_WORD_LENGTH)):
            raise LimitError(
                f"length {self.length} is past the limit of {limit} for the alphabet {alphabet}; "
                "score longer words as patterns"
            )
        if self.order is not None:
            check_order(self.order, alphabet, self._period)
        if self.model is None and self.train is None:
            nulls.check_self_fitted_order(self.order or 0, self._shortest_span)
        if self.length > max_length(alphabet) and (self.min_count == 0 or self.phase is not None):
            raise LimitError(
                f"past the limit of {max_length(alphabet)} letters, a table lists only words that "
                "occur, and in all phases together"
            )

    def _count(self, source: SequenceSource, length: int, **options: Any) -> WordCounts:
        return count_words(
            source,
            length,
            strands=self.strands,
            circular=self.circular,
            period=self._period,
            threads=self.threads,
            progress=self.progress,
            executor=self.executor,
            **options,
        )

    def _trained(self, train: SequenceSource, alphabet: Alphabet) -> WordRequest:
        """The request with a model in place of its training sequences, which are streamed once."""
        reach = self._default_reach
        longest = max(reach - 1, 1) if self.order is None else self.order + 1
        counts = self._count(
            train,
            min(longest, max_length(alphabet)),
            alphabet=alphabet,
            mask_lowercase=self.mask_lowercase,
        )
        model = nulls.fit_model(counts.shorter, reach, self.order, self.pseudocount)
        return self._replace(model=model, train=None, pseudocount=0)

    def _survey(self, source: SequenceSource, alphabet: Alphabet) -> Survey:
        is_dense = self.spacing is None and self.length <= max_length(alphabet)
        order = self.order if self.model is None else self.model.order
        if is_dense and self.counting != "presence" and (order or 0) < self.length:
            counts = self._count(source, self.length, counting=self.counting)
            scope = Scope(alphabet, counts.stretches, self.strands, self.counting, self.phase)
            null = self._null(counts.shorter, scope)
            rows = rows_of_counts(counts, self.phase, self.min_count or 0)
            return Survey(rows, Words(null, self.length, scope))
        return self._survey_loaded(_load(source), is_dense)

    def _survey_loaded(self, loaded: Sequences, is_dense: bool) -> Survey:
        """Survey in several passes: for records, spaced pairs, long words or a longer model."""
        from markovpat.significance.patterns.layout import Layout

        layout = Layout.of(loaded, self.circular)
        records = layout.records if self.counting == "presence" else None
        scope = Scope(
            loaded.alphabet, layout.stretches, self.strands, self.counting, self.phase, records
        )
        null = self._null(partial(self._count, loaded), scope)
        options: dict[str, Any] = {
            name: getattr(self, name)
            for name in ("strands", "counting", "circular", "threads", "progress")
        }
        if self.spacing is not None:
            from markovpat.significance.spaced_pairs import SpacedPairs

            pairs = SpacedPairs(null, self.length, scope, self._spacings, layout)
            return Survey(pairs.count(loaded, self.min_count or 0, **options), pairs)
        if is_dense:
            counts = self._count(loaded, self.length, counting=self.counting)
            rows = rows_of_counts(counts, self.phase, self.min_count or 0)
        else:
            from markovpat.markov.long_words import count_long_words

            found = count_long_words(loaded, self.length, min_count=self.min_count or 1, **options)
            rows = ListedRows(
                *found, possible_words(len(loaded.alphabet), self.length, self.strands)
            )
        return Survey(rows, Words(null, self.length, scope))

    def _null(self, count: nulls.Counter, scope: Scope) -> nulls.Null:
        if not scope.stretches.windows(self._shortest_span):
            raise _no_room(self._shortest_span)
        return nulls.choose_null(
            cache(count),
            length=self._default_reach,
            span=self._shortest_span,
            order=self.order,
            model=self.model,
            pseudocount=self.pseudocount,
        )


def alphabet_to_expect(model: MarkovModel | None) -> Alphabet | None:
    """A model's alphabet, unless it is DNA or RNA: the two read alike but are printed apart."""
    return None if model is None or model.alphabet.complementable else model.alphabet


def _load(source: SequenceSource) -> Sequences:
    from markovpat.sequences.collection import as_sequences

    return as_sequences(source)


def _no_room(length: int) -> DataError:
    return DataError(
        f"no sequence has {length} letters in a row, with no N or other break among them; "
        "use shorter words"
    )
