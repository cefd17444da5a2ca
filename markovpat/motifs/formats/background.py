"""MEME background files: the joint frequency of every word of 1 to order + 1 letters."""

from __future__ import annotations

import io
from itertools import product
from typing import Any

import numpy as np

from markovpat import files
from markovpat.errors import FormatError
from markovpat.markov.model import MarkovModel, check_order
from markovpat.motifs.background import check_background
from markovpat.motifs.formats.text import Line, labelled_alphabet, read_lines
from markovpat.motifs.motif import ROW_SUM_TOLERANCE

_SMALLEST = 1e-30  # The format forbids a frequency of 0.


def read_background(path: files.PathLike) -> MarkovModel:
    """Read a MEME background file, of frequencies or of counts, as a Markov model.

    Parameters
    ----------
    path : str or path
        It may be compressed. A file that `MarkovModel.save` wrote is loaded as that.

    Returns
    -------
    MarkovModel
        Its order is one less than the longest word. The file does not say how much data it came
        from, so the model is taken as exact.
    """
    lines = read_lines(path, "word frequencies")
    if lines[0].text.startswith("{"):
        return _saved_model(lines)
    entries = _entries(lines)
    alphabet, _ = labelled_alphabet([word for word in entries if len(word) == 1], lines[0])
    for word, (_, line) in entries.items():
        if not set(word) <= set(alphabet.letters):
            raise line.error(f"expected a word of {alphabet.letters}, got {word[:40]!r}")
    longest = max(entries, key=len)
    with entries[longest][1].blamed():
        check_order(len(longest) - 1, alphabet)

    # A file of counts leaves out the words that were never seen, which get half a count here.
    counted = all(value.is_integer() for value, _ in entries.values())
    weights = []
    for word in map("".join, product(alphabet.letters, repeat=len(longest))):
        if word not in entries and not counted:
            raise FormatError(f"the word {word} is missing", lines[-1].source, lines[-1].number)
        weights.append(entries[word][0] if word in entries else 0)
    if not counted and abs(sum(weights) - 1) > ROW_SUM_TOLERANCE:
        raise entries[longest][1].error(
            f"the frequencies of the words of this length sum to {sum(weights):g}, not 1"
        )
    table = np.maximum(weights, 0.5 if counted else _SMALLEST).reshape(-1, len(alphabet))
    # Rounding leaves the shorter words' frequencies slightly off these sums, so they go unused.
    with lines[0].blamed():
        return MarkovModel(table / table.sum(axis=1, keepdims=True), alphabet)


def _saved_model(lines: list[Line]) -> MarkovModel:
    """Load a model from the lines that were read, since a pipe cannot be read again."""
    file: Any = io.BytesIO("\n".join(line.text for line in lines).encode())
    try:
        return MarkovModel.load(file)
    except FormatError as error:
        number = error.line and lines[error.line - 1].number
        raise FormatError(error.cause, lines[0].source, number) from None


def _entries(lines: list[Line]) -> dict[str, tuple[float, Line]]:
    entries: dict[str, tuple[float, Line]] = {}
    for line in lines:
        fields = line.text.partition("#")[0].upper().split()
        if len(fields) != 2:
            raise line.unexpected("a word and its frequency")
        if fields[0] in entries:
            raise line.error(f"the word {fields[0][:40]} is given twice")
        entries[fields[0]] = line.numbers(fields[1:])[0], line
    if len(next(iter(entries))) != 1:
        raise lines[0].unexpected("the frequencies of single letters first")
    return entries


def write_background(background: MarkovModel, path: files.PathLike) -> None:
    """Write a Markov model as a MEME background file.

    Parameters
    ----------
    background : MarkovModel
    path : str or path
        Compressed if its suffix says so; "-" is standard output.
    """
    letters = check_background(background).alphabet.letters
    joint = background.smoothed.chain.frequencies
    with files.open_output(path) as output:
        for length in range(1, background.order + 2):
            frequencies = np.maximum(joint.reshape(len(letters) ** length, -1).sum(1), _SMALLEST)
            words = map("".join, product(letters, repeat=length))
            rows = map("{} {:.9e}\n".format, words, frequencies.tolist())
            output.write(f"# order {length - 1}\n{''.join(rows)}".encode())
