"""Checking a table of transitions that is given outright."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from markovpat.arrays import Floats
from markovpat.errors import UsageError
from markovpat.markov.graph import row_sums
from markovpat.sequences.alphabet import Alphabet, as_alphabet

# Published matrices are rounded to two or three places.
_ROW_SUM_TOLERANCE = 0.025


def checked_transitions(
    transitions: ArrayLike, letters: str | Alphabet | None, phase_axis: tuple[int, ...]
) -> tuple[Floats, Alphabet, int]:
    """The transitions as ``[state, letter]`` in alphabetical order, their alphabet and order."""
    rows = _normalised(_as_rows(transitions, phase_axis))
    alphabet = _alphabet_of(rows.shape[1], letters)
    size, contexts = len(alphabet), len(rows) // math.prod(phase_axis)
    order = round(math.log(contexts, size))
    if size**order != contexts:
        raise UsageError(
            f"transitions need a row for each context, a power of {size}, got {contexts}"
        )
    if isinstance(letters, str) and letters.lower() != alphabet.name:
        table, ranks = rows.reshape(-1, *[size] * (order + 1)), np.argsort(alphabet.encode(letters))
        for axis in range(1, table.ndim):
            table = table.take(ranks, axis)
        rows = table.reshape(rows.shape)
    return rows, alphabet, order


def _as_rows(transitions: ArrayLike, phase_axis: tuple[int, ...]) -> Floats:
    try:
        table = np.array(transitions, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise UsageError("transitions must be a rectangular array of numbers") from None
    axes = len(phase_axis)
    if not table.size or table.ndim - axes not in (1, 2) or table.shape[:axes] != phase_axis:
        expected = ", ".join([*map(str, phase_axis), "contexts", "letters"])
        raise UsageError(f"transitions must have shape ({expected}), got {table.shape}")
    return table.reshape(-1, table.shape[-1])


def _normalised(rows: Floats) -> Floats:
    if not ((rows >= 0) & (rows <= 1)).all():
        raise UsageError("transitions must be probabilities, from 0 to 1")
    totals = row_sums(rows)
    errors = np.abs(totals - 1)
    if errors[worst := errors.argmax()] > _ROW_SUM_TOLERANCE:
        raise UsageError(
            f"each row of transitions must sum to 1, but row {worst} sums to {totals[worst]:g}"
        )
    # Rows that are right to rounding stay as they are, so that a saved model loads unchanged.
    return rows / np.where(errors > 1e-15, totals, 1)[:, None]


def _alphabet_of(size: int, letters: str | Alphabet | None) -> Alphabet:
    if letters is None and size not in (4, 20):
        raise UsageError(f"transitions have {size} columns; name their letters with alphabet=")
    alphabet = as_alphabet(("dna" if size == 4 else "protein") if letters is None else letters)
    if len(alphabet) != size:
        raise UsageError(
            f"transitions need a column for each of the {len(alphabet)} letters "
            f"{alphabet.letters}, got {size}"
        )
    return alphabet
