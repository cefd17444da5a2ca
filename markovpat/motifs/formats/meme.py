"""The MEME minimal motif format, which is also the core of MEME's and STREME's text output."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from markovpat.errors import UsageError
from markovpat.markov.model import MarkovModel
from markovpat.motifs.background import letter_frequencies, uniform
from markovpat.motifs.formats.text import (
    Line,
    is_number,
    labelled_alphabet,
    one_word,
    sections,
)
from markovpat.motifs.motif import DEFAULT_SITE_COUNT, ROW_SUM_TOLERANCE, Motif
from markovpat.sequences.alphabet import DNA, PROTEIN, Alphabet
from markovpat.table.display import format_log10

_LARGEST_LOG10 = 300  # Other programs read an E-value as a float.
_VERSION = re.compile(r"MEME\s+version\s")
_MOTIF = re.compile(r"MOTIF(\s|$)")
_MATRIX = re.compile(r"(letter-probability|log-odds)\s+matrix")
_AFTER_ROWS = re.compile(rf"---|\*\*\*|URL|{_MATRIX.pattern}")
_PAIR = re.compile(r"\b(\w{1,8})\s*=\s*(\S+)")


def recognises(lines: list[Line]) -> bool:
    """Whether some line is one that only MEME files have."""
    return any(_VERSION.match(line.text) or _MATRIX.match(line.text) for line in lines)


def parse(lines: list[Line]) -> list[Motif]:
    """The motifs of a MEME file, or of several that were joined end to end."""
    if lines[0].text.startswith(("<?xml", "<!DOCTYPE")):
        raise lines[0].error("expected MEME's text output (meme.txt), got its XML or HTML")
    start, parts = sections(lines, (bool(_VERSION.match(line.text)) for line in lines))
    motifs = [motif for part in (start, *parts) for motif in _parse_part(part)]
    if not motifs:
        raise lines[-1].error("the file ends without a MOTIF line")
    return motifs


def _parse_part(lines: list[Line]) -> Iterator[Motif]:
    header, records = sections(lines, (bool(_MOTIF.match(line.text)) for line in lines))
    for line in header:
        if _MATRIX.match(line.text):
            raise line.error("expected a MOTIF line before this matrix")
    alphabet, background = _alphabet(header), _background(header)
    if alphabet is None and background is not None:
        alphabet = background.alphabet
    for line in header:
        if line.text.startswith("Background") and background and background.alphabet != alphabet:
            raise line.error("the background's letters are not those of the ALPHABET line")
    for record in records:
        yield _motif(record, alphabet, background)


def _alphabet(header: list[Line]) -> Alphabet | None:
    for index, line in enumerate(header):
        if match := re.match(r"ALPHABET\s*=\s*(\S+)", line.text):
            return labelled_alphabet(list(match[1]), line)[0]
        if line.text.startswith("ALPHABET"):
            block = takewhile(
                lambda row: not row.text.startswith(("END ALPHABET", "***")), header[index + 1 :]
            )
            # A letter is 'A "name" colour', or two of those round "~". Lines with "=" are aliases.
            entries = (re.sub(r'"[^"]*"', "", row.text) for row in block)
            halves = (half for entry in entries if "=" not in entry for half in entry.split("~"))
            return labelled_alphabet([half.strip()[:1] for half in halves], line)[0]
    return None


def _background(header: list[Line]) -> MarkovModel | None:
    for index, line in enumerate(header):
        if not line.text.startswith("Background letter frequencies"):
            continue
        labels, frequencies = [], []
        for row in takewhile(lambda row: re.match(r"\S\s", row.text), header[index + 1 :]):
            fields = row.text.split()
            labels += fields[::2]
            frequencies += row.numbers(fields[1::2], len(fields[::2]))
        if abs(sum(frequencies) - 1) > ROW_SUM_TOLERANCE:
            raise line.error(f"the background frequencies sum to {sum(frequencies):g}, not 1")
        alphabet, order = labelled_alphabet(labels, line)
        return MarkovModel([np.array(frequencies)[order] / sum(frequencies)], alphabet=alphabet)
    return None


def _motif(record: list[Line], alphabet: Alphabet | None, background: MarkovModel | None) -> Motif:
    title = record[0]
    words = re.split(r"\swidth\s*=", title.text)[0].split()[1:]
    if not words:
        raise title.error("expected a name after MOTIF")
    kind, (header, *lines) = _matrix_lines(record)
    pairs = dict(_PAIR.findall(title.text) + _PAIR.findall(header.text))
    lines = _rows(header, lines, pairs.get("w"))
    alphabet = alphabet or (PROTEIN if len(lines[0].text.split()) == len(PROTEIN) else DNA)
    if kind == "log-odds":
        matrix = _from_log_odds(lines, alphabet, background)
    else:
        matrix = [_probabilities(line, len(alphabet)) for line in lines]
    sites = pairs.get("nsites") or pairs.get("sites") or "0"
    log10_evalue = header.log10(pairs.get("E", "0"))
    with header.blamed():
        return Motif(
            matrix,
            alphabet,
            name=words[0],
            description=" ".join(words[1:]),
            # Databases write 0 for a count or an E-value that they do not have.
            site_count=header.numbers([sites])[0] or DEFAULT_SITE_COUNT,
            log10_evalue=log10_evalue if math.isfinite(log10_evalue) else None,
            background=background,
        )


def _matrix_lines(record: list[Line]) -> tuple[str, list[Line]]:
    """The kind of the record's matrix, probabilities for choice, and the lines from its header."""
    starts: dict[str, int] = {}
    for index, line in enumerate(record):
        if (match := _MATRIX.match(line.text)) and starts.setdefault(match[1], index) != index:
            raise line.error("expected a MOTIF line before this matrix")
    if not starts:
        raise record[0].error("this motif has no 'letter-probability matrix:' line")
    kind = "letter-probability" if "letter-probability" in starts else "log-odds"
    return kind, record[starts[kind] :]


def _rows(header: Line, lines: list[Line], stated_width: str | None) -> list[Line]:
    rows = list(takewhile(lambda line: not _AFTER_ROWS.match(line.text), lines))
    if not rows:
        raise header.error("this matrix has no rows")
    if stated_width is None:
        return rows
    width = int(header.numbers([stated_width])[0])
    found = len(rows[:width]) + sum(is_number(line.text.split()[0]) for line in rows[width:])
    if found != width:
        raise header.error(f"expected {width} rows, as w= says, got {found}")
    return rows[:width] or rows


def _probabilities(line: Line, size: int) -> list[float]:
    row = line.numbers(line.text.split(), size)
    if abs(sum(row) - 1) > ROW_SUM_TOLERANCE:
        raise line.error(f"expected probabilities that sum to 1, got a sum of {sum(row):g}")
    return row


def _from_log_odds(
    lines: list[Line], alphabet: Alphabet, background: MarkovModel | None
) -> list[list[float]]:
    bits = np.array([line.signed_numbers(line.text.split(), len(alphabet)) for line in lines]) / 100
    weights = np.exp2(bits - bits.max(axis=1, keepdims=True))
    if background is not None:
        weights *= letter_frequencies(background)
    return (weights / np.maximum(weights.sum(axis=1, keepdims=True), math.ulp(0))).tolist()


def render(motifs: list[Motif]) -> Iterator[str]:
    """The lines of a MEME file. Every optional field is written, because Biopython needs them."""
    alphabet, background = motifs[0].alphabet, motifs[0].background
    if any(motif.alphabet != alphabet for motif in motifs):
        raise UsageError("a MEME file has one alphabet, and these motifs have several")
    yield from ("MEME version 4", "")
    if alphabet.name == "custom":
        yield from ('ALPHABET "custom"', *alphabet.letters, "END ALPHABET", "")
    else:
        yield from (f"ALPHABET= {alphabet.letters}", "")
    if alphabet.complementable:
        yield from ("strands: + -" if alphabet == DNA else "strands: +", "")
    frequencies = letter_frequencies((background or uniform(alphabet)).smoothed)
    yield "Background letter frequencies"
    yield " ".join(map("{} {:.6f}".format, alphabet.letters, frequencies))
    for motif, name in zip(motifs, _unique_names(motifs), strict=True):
        yield from ("", f"MOTIF {name} {motif.description and _token(motif.description)}".rstrip())
        yield (
            f"letter-probability matrix: alength= {len(alphabet)} w= {motif.width} "
            f"nsites= {max(1, round(motif.site_count))} E= {_evalue_text(motif.log10_evalue)}"
        )
        yield from ("".join(f" {value:.6f}" for value in row) for row in motif.probabilities)


def _token(text: str) -> str:
    return one_word(text).replace("=", "_")


def _unique_names(motifs: list[Motif]) -> Iterator[str]:
    """Names with a number added to each repeat, since the MEME Suite skips a repeated name."""
    names = [_token(motif.name) for motif in motifs]
    taken, copies = set(names), dict.fromkeys(names, 0)
    for name in names:
        copies[name] += 1
        while copies[name] > 1 and f"{name}_{copies[name]}" in taken:
            copies[name] += 1
        yield name if copies[name] == 1 else f"{name}_{copies[name]}"


def _evalue_text(log10_evalue: float | None) -> str:
    return "0" if log10_evalue is None else format_log10(min(log10_evalue, _LARGEST_LOG10))
