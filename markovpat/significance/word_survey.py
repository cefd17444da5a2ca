"""Counting the words that a table asks for, and setting up the model that they are scored by."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from markovpat.errors import DataError
from markovpat.markov.counting import count_words, max_length
from markovpat.markov.word_counts import WordCounts
from markovpat.parallel import with_progress
from markovpat.sequences import sources
from markovpat.significance.families import Family, Scope, Words
from markovpat.significance.null import Counter, Null, alphabet_to_expect, choose_null, fit_model
from markovpat.significance.word_request import WordRequest
from markovpat.significance.word_rows import ListedRows, Rows, possible_words, rows_of_counts

if TYPE_CHECKING:
    from markovpat.sequences.alphabet import Alphabet
    from markovpat.sequences.collection import Sequences
    from markovpat.sequences.sources import SequenceSource


class Survey(NamedTuple):
    """Counted rows, the family that scores them, and the record that they are of, if only one."""

    rows: Rows
    family: Family
    record: str | None = None


def survey_words(sequences: SequenceSource, request: WordRequest) -> Iterator[Survey]:
    """One survey of all the sequences, or one of each record that has room for a word."""
    alphabet = request.alphabet or alphabet_to_expect(request.model)
    source = sources.start(sequences, alphabet, request.mask_lowercase)
    request.check_alphabet(source.alphabet)
    if request.train is not None:
        request = _trained(request, request.train, source.alphabet)
    if request.per_record:
        yield from _survey_records(request, source)
    else:
        yield _survey(request, source, source.alphabet)


def lower_order(survey: Survey, request: WordRequest, order: int) -> Survey:
    """A self-fitted survey under a model of the same order or a lower one."""
    training = survey.family.null.model.training
    assert training is not None
    null = _null(request._replace(order=order), training.shorter, survey.family.scope)
    return survey._replace(family=survey.family.under(null))


def _trained(request: WordRequest, train: SequenceSource, alphabet: Alphabet) -> WordRequest:
    """The request with a model in place of its training sequences, which are streamed once."""
    length, order = request.modelled_length, request.order
    longest = max(length - 1, 1) if order is None else order + 1
    source = sources.start_another(train, alphabet, request.alphabet, request.mask_lowercase)
    counts = _count(request, source, min(longest, max_length(alphabet)))
    model = fit_model(counts.shorter, length, order, request.pseudocount)
    return request._replace(model=model, train=None, pseudocount=0)


def _survey_records(request: WordRequest, source: SequenceSource) -> Iterator[Survey]:
    loaded = _load(source)
    records, lengths = loaded.record_stretches()
    room = request.shortest_span + request.period - 1
    roomy = sorted(set(records[lengths >= room].tolist()))
    if not roomy:
        raise _no_room(room)
    quiet = request._replace(progress=None)
    for record in with_progress(roomy, request.progress, "scoring records", len(roomy)):
        survey = _survey(quiet, loaded[record : record + 1], loaded.alphabet)
        yield survey._replace(record=loaded.names[record])


def _survey(request: WordRequest, source: SequenceSource, alphabet: Alphabet) -> Survey:
    if not _one_pass_suffices(request, alphabet):
        return _survey_loaded(request, _load(source))
    counts = _count(request, source, request.length, request.counting)
    scope = Scope(alphabet, counts.stretches, request.strands, request.counting, request.phase)
    words = Words(_null(request, counts.shorter, scope), request.length, scope)
    return Survey(rows_of_counts(counts, request.phase, request.min_count or 0), words)


def _one_pass_suffices(request: WordRequest, alphabet: Alphabet) -> bool:
    """Whether the words' counts tell all that the model and the scope need."""
    order = (request.order or 0) if request.model is None else request.model.order
    return (
        request.spacing is None
        and order < request.length <= max_length(alphabet)
        and request.counting != "presence"
        and (request.counting == "overlapping" or request.period == 1)
    )


def _survey_loaded(request: WordRequest, loaded: Sequences) -> Survey:
    from markovpat.significance.patterns.layout import Layout

    layout = Layout.of(loaded, request.circular)
    records = layout.records if request.counting == "presence" else None
    scope = Scope(
        loaded.alphabet, layout.stretches, request.strands, request.counting, request.phase, records
    )
    null = _null(request, partial(_count, request, loaded), scope)
    if request.spacing is None:
        return Survey(_word_rows(request, loaded), Words(null, request.length, scope))
    from markovpat.significance.spaced_pairs import SpacedPairs

    pairs = SpacedPairs(null, request.length, scope, request.spacing, layout)
    rows = pairs.count(loaded, request.min_count or 0, **_counting_options(request))
    return Survey(rows, pairs)


def _word_rows(request: WordRequest, loaded: Sequences) -> Rows:
    length, min_count = request.length, request.min_count or 0
    if length <= max_length(loaded.alphabet):
        counts = _count(request, loaded, length, request.counting)
        return rows_of_counts(counts, request.phase, min_count)
    from markovpat.markov.long_words import count_long_words

    found = count_long_words(loaded, length, min_count=min_count or 1, **_counting_options(request))
    return ListedRows(*found, possible_words(len(loaded.alphabet), length, request.strands))


def _counting_options(request: WordRequest) -> dict[str, Any]:
    """The options that every counter takes."""
    names = ("strands", "counting", "circular", "threads", "progress")
    return {name: getattr(request, name) for name in names}


def _count(
    request: WordRequest, source: SequenceSource, length: int, counting: str = "overlapping"
) -> WordCounts:
    options: dict[str, Any] = _counting_options(request) | {"counting": counting}
    period = request.period if counting == "overlapping" else 1
    return count_words(source, length, period=period, executor=request.executor, **options)


def _null(request: WordRequest, count: Counter, scope: Scope) -> Null:
    if not scope.stretches.windows(request.shortest_span):
        raise _no_room(request.shortest_span)
    return choose_null(
        cache(count),
        length=request.modelled_length,
        span=request.shortest_span,
        order=request.order,
        model=request.model,
        pseudocount=request.pseudocount,
    )


def _load(source: SequenceSource) -> Sequences:
    from markovpat.sequences.collection import as_sequences

    return as_sequences(source)


def _no_room(length: int) -> DataError:
    return DataError(
        f"no sequence has {length} letters in a row, with no N or other break among them; "
        "use shorter words"
    )
