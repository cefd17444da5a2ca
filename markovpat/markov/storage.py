"""The model file: versioned JSON, described in docs/models.md.

A fitted model is stored as its training counts and fitted again on loading. That reproduces it
exactly, and keeps what estimation error needs.
"""

from __future__ import annotations

import json
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from markovpat.errors import DataError, FormatError, MarkovpatError, check_choice
from markovpat.files import PathLike, open_output, read_text
from markovpat.markov.codon import CodonModel
from markovpat.markov.model import MarkovModel, check_order
from markovpat.markov.windows import check_strands
from markovpat.markov.word_counts import WordCounts
from markovpat.sequences.alphabet import Alphabet, as_alphabet
from markovpat.sequences.stretches import Stretches

FORMAT = "markovpat-model"
VERSION = 1
MAX_STORED_LETTERS = 2**50
"""Counts up to here stay exact in floating point, on both strands."""

_KINDS = {int: "an integer", str: "text", list: "a list", dict: "an object"}


def write_model(model: MarkovModel, path: PathLike) -> None:
    """Write the file, with a line for each field."""
    fields: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "alphabet": str(model.alphabet),
        "order": model.order,
        "period": model.period,
    }
    if model.training is None:
        fields["transitions"] = model.transitions.tolist()
    else:
        stretches = model.training.stretches
        fields["strands"], fields["pseudocount"] = model.strands, model.pseudocount
        fields["stretches"] = {
            "lengths": stretches.lengths.tolist(),
            "counts": stretches.counts.tolist(),
            "circular": stretches.closed.astype(int).tolist(),
        }
        fields["counts"] = model.training.forward.ravel().tolist()
    lines = ",\n".join(f'  "{name}": {json.dumps(value)}' for name, value in fields.items())
    with open_output(path) as file:
        file.write(f"{{\n{lines}\n}}\n".encode())


def read_model(path: PathLike) -> MarkovModel:
    """Read the file, raising FormatError for anything that is not a consistent model."""
    text = read_text(path)
    name = os.fspath(path) if isinstance(path, str | os.PathLike) else "file object"
    try:
        fields = json.loads(text, parse_float=_number)
    except (ValueError, RecursionError) as error:
        cause = f"not a model file, which is JSON ({getattr(error, 'msg', 'too large a value')})"
        line = getattr(error, "lineno", None)
        raise FormatError(f"{cause}; make one with 'markovpat fit'", name, line) from None
    try:
        return _model(fields)
    except MarkovpatError as error:
        raise FormatError(str(error), name) from None


def _number(text: str) -> float:
    """JSON has one kind of number, and some programs write 3 as 3.0."""
    value = float(text)
    return int(value) if value.is_integer() else value


def _model(fields: Any) -> MarkovModel:
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise DataError(f'a model file has "format": "{FORMAT}"; make one with \'markovpat fit\'')
    if (version := _field(fields, "version", int)) != VERSION:
        raise DataError(f"this release reads version {VERSION}, not {version}; upgrade markovpat")
    letters, period = _field(fields, "alphabet", str), _field(fields, "period", int)
    check_choice("period", period, (1, 3))
    alphabet, kind = as_alphabet(letters), MarkovModel if period == 1 else CodonModel
    order = check_order(_field(fields, "order", int), alphabet, period)
    if ("counts" in fields) == ("transitions" in fields):
        raise DataError('a model has either "counts" or "transitions"')
    if "counts" in fields:
        training = _training(fields, alphabet, order, period)
        return kind.from_counts(training, fields.get("pseudocount", 0))
    model = kind(_field(fields, "transitions", list), letters)
    if model.order != order:
        raise DataError(f'"order" is {order}, but the transitions are of order {model.order}')
    return model


def _training(fields: dict[str, Any], alphabet: Alphabet, order: int, period: int) -> WordCounts:
    strands = _field(fields, "strands", str)
    check_strands(strands, alphabet)
    if period > 1 and strands != "forward":
        raise DataError("a codon model is of the forward strand")
    counts, stretches = _integers(fields, "counts"), _stretches(_field(fields, "stretches", dict))
    words, windows = period * len(alphabet) ** (order + 1), stretches.windows(order + 1)
    if len(counts) != words:
        raise DataError(f'order {order} needs {words:,} "counts", got {len(counts):,}')
    if (total := counts.sum(dtype=np.float64)) != windows:
        raise DataError(f'"counts" sum to {total:,.0f}, but "stretches" hold {windows:,} words')
    forward = counts.reshape(period, -1) if period > 1 else counts
    return WordCounts(alphabet, order + 1, forward, stretches, strands)


def _stretches(fields: dict[str, Any]) -> Stretches:
    lengths, counts, circular = (
        _integers(fields, name) for name in ("lengths", "counts", "circular")
    )
    if not len(lengths) == len(counts) == len(circular):
        raise DataError('the three lists in "stretches" must be of one length')
    if lengths.astype(np.float64) @ counts > MAX_STORED_LETTERS:
        raise DataError(f'"stretches" may hold at most {MAX_STORED_LETTERS:,} letters')
    return Stretches(lengths, counts, circular)


def _field(fields: dict[str, Any], name: str, kind: type) -> Any:
    if type(fields.get(name)) is not kind:
        raise DataError(f'"{name}" must be present, and be {_KINDS[kind]}')
    return fields[name]


def _integers(fields: dict[str, Any], name: str) -> NDArray[np.int64]:
    values = _field(fields, name, list)
    if set(map(type, values)) != {int} or min(values) < 0 or max(values) > MAX_STORED_LETTERS:
        raise DataError(f'"{name}" must list integers from 0 to {MAX_STORED_LETTERS:,}')
    return np.array(values, np.int64)
