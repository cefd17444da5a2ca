"""Lists of patterns with optional names, from arguments or from files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from markovpat.errors import FormatError, UsageError
from markovpat.files import read_text
from markovpat.sequences.alphabet import Alphabet
from markovpat.significance.patterns.pattern import Pattern
from markovpat.significance.patterns.syntax import parse_pattern

PatternSource: TypeAlias = (
    str | os.PathLike[str] | Mapping[str, str] | Iterable[str | tuple[str, str] | os.PathLike[str]]
)
"""A pattern; a ``Path`` to a file of them; a list of these or of (name, pattern); or a dict."""

_PATTERN_HEADING = re.compile(
    r"(recognition|restriction)?[ _.-]?(pattern|site|sequence|seq|motif|word|consensus)s?", re.I
)
_NAME_HEADING = re.compile(r"(\w+[ _.-])?(name|enzyme|id|label|accession)s?", re.I)
_LINE = re.compile(r".*\n")
# A table's row runs on through a line break in a quoted cell.
_ROW = re.compile(r'[ \t]*#.*\n|(?:(?<![^\s,;])"(?:[^"]|"")*+"(?![^\s,;])|.)*+\n')
_SKIPPED = re.compile(r'[\s,;"]*$|[\s"]*#')
# A comma within brackets is a gap's, and a space before cut offsets or beside | is the pattern's.
_SEPARATORS = [
    re.compile(r"\t"),
    re.compile(r";"),
    re.compile(r",(?![^(){}\[\]]*[)}\]])"),
    re.compile(r"(?<![|,\s])\s+(?![|\s]|\([-−+]?\d+/[^)]*\)(?:\s|$))"),
]
# How many rows are tried to tell the column of patterns from that of names.
_SAMPLED_ROWS = 50


class _Entry(NamedTuple):
    line: int
    name: str
    text: str


_Row: TypeAlias = tuple[int, list[str]]


def named_patterns(
    source: PatternSource, alphabet: Alphabet, mismatches: int = 0
) -> list[tuple[str, Pattern]]:
    """Parse patterns in the order given. One with no name gets an empty one."""
    items: Iterable[Any] = [source]
    if isinstance(source, Iterable) and not isinstance(source, str | bytes):
        items = source.items() if isinstance(source, Mapping) else source
    named = []
    for item in items:
        if isinstance(item, os.PathLike):
            named += _read_patterns(os.fspath(item), alphabet, mismatches)
        else:
            name, text = item if isinstance(item, tuple) and len(item) == 2 else ("", item)
            if isinstance(text, str) and "." in text and os.path.isfile(text):
                raise UsageError(
                    f"{text} is a file, not a pattern; give it as a pathlib.Path (--patterns)"
                )
            named.append((str(name), parse_pattern(text, alphabet, mismatches)))
    if not named:
        raise UsageError("give at least one pattern")
    return named


def _read_patterns(path: str, alphabet: Alphabet, mismatches: int) -> list[tuple[str, Pattern]]:
    text = read_text(path)
    lines = _lines(text, _LINE)
    if any(line.startswith("PA   ") for _, line in lines):
        entries = _prosite_entries(lines)
    elif lines and lines[0][1].lstrip().startswith(">"):
        entries = _fasta_entries(lines)
    else:
        entries = _table_entries(_lines(text, _ROW), alphabet)
    named = []
    for line, name, written in entries:
        if name.startswith('"') and name.count('"') == 1:
            raise FormatError("a quotation mark is never closed", path, line)
        try:
            named.append((" ".join(name.split()), parse_pattern(written, alphabet, mismatches)))
        except UsageError as error:
            raise FormatError(str(error), path, line) from None
    if not named:
        raise FormatError("no patterns here; write one to a line, after its name if any", path)
    return named


def _lines(text: str, line: re.Pattern[str]) -> list[tuple[int, str]]:
    """The lines that hold something other than a comment, with their numbers."""
    lines, number = [], 1
    for found in line.findall(text + "\n"):
        if not _SKIPPED.match(found):
            lines.append((number, found[:-1]))
        number += found.count("\n")
    return lines


def _prosite_entries(lines: list[tuple[int, str]]) -> list[_Entry]:
    """The ``PA`` lines of each record, joined, under the name on its ``ID`` line."""
    entries = [_Entry(0, "", "")]
    for number, line in lines:
        key, value = line[:2], line[2:].strip()
        if key in ("ID", "//"):
            entries.append(_Entry(0, value.split(";")[0], ""))
        elif key == "PA":
            first, name, text = entries[-1]
            entries[-1] = _Entry(first or number, name, text + value)
    return [entry for entry in entries if entry.text]


def _fasta_entries(lines: list[tuple[int, str]]) -> list[_Entry]:
    entries: list[_Entry] = []
    for number, line in lines:
        line = line.strip()
        if line.startswith(">"):
            entries.append(_Entry(number, "".join(line[1:].split()[:1]), ""))
        else:
            entries[-1] = entries[-1]._replace(text=entries[-1].text + line)
    return entries


def _table_entries(lines: list[tuple[int, str]], alphabet: Alphabet) -> list[_Entry]:
    for index, (_, header) in enumerate(lines[:_SAMPLED_ROWS]):
        cells = _cells(header)
        column, names = _heading(cells, _PATTERN_HEADING), _heading(cells, _NAME_HEADING)
        if column is None:
            continue
        # Beside a pattern, "site" or "motif" is a name. Headings may spell proteins by chance.
        others = (cell for cell in cells if not _PATTERN_HEADING.fullmatch(cell))
        if names is not None or not any(_letters(cell, alphabet) for cell in others):
            rows = [(number, _cells(line, header)) for number, line in lines[index + 1 :]]
            return [_entry(row, column, names) for row in rows]
    rows = [(number, _cells(line)) for number, line in lines]
    column = max((1, -1, 0), key=lambda column: _evidence(rows, column, alphabet))
    return [_entry(row, column, None) for row in rows]


def _cells(line: str, header: str = "") -> list[str]:
    """Split a line as the header is split, or else at its own strongest separator."""
    bare = _without_quotes(line)
    separators = [separator for separator in _SEPARATORS if separator.search(bare.strip())]
    heading = _without_quotes(header).strip()
    shared = [each for each in _SEPARATORS if each.search(heading) and each.search(bare)]
    separator, *_ = shared or separators or _SEPARATORS
    # Under a header, a leading tab stands for an empty first cell.
    indent = 0 if shared and separator is _SEPARATORS[0] else len(bare) - len(bare.lstrip())
    cuts = separator.finditer(bare.rstrip(), indent)
    bounds = [0, *(edge for cut in cuts for edge in cut.span()), len(line)]
    return [
        _unquoted(line[start:stop]) for start, stop in zip(bounds[::2], bounds[1::2], strict=True)
    ]


def _without_quotes(line: str) -> str:
    """The line with what is in double quotes blanked out, so that it is not split."""
    return re.sub(r'"[^"]*"', lambda quoted: "_" * len(quoted[0]), line)


def _unquoted(cell: str) -> str:
    quoted = re.fullmatch(r'\s*"(.*)"\s*', cell, re.DOTALL)
    return (quoted[1].replace('""', '"') if quoted else cell).strip()


def _heading(cells: list[str], heading: re.Pattern[str]) -> int | None:
    return next((index for index, cell in enumerate(cells) if heading.fullmatch(cell)), None)


def _letters(cell: str, alphabet: Alphabet) -> int:
    """The informative letters of a cell that is a pattern, and otherwise 0."""
    try:
        return parse_pattern(cell, alphabet).informative_letters
    except UsageError:
        return 0


def _evidence(rows: list[_Row], column: int, alphabet: Alphabet) -> tuple[int, int]:
    """How many of a column's cells are patterns, and then how many do not look like names."""
    cells = [_entry(row, column, None).text for row in rows[:_SAMPLED_ROWS]]
    patterns = [cell for cell in cells if _letters(cell, alphabet)]
    return len(patterns), sum(len(cell) > 3 and not cell[-1].isdigit() for cell in patterns)


def _entry(row: _Row, column: int, names: int | None) -> _Entry:
    line, cells = row
    if len(cells) == 1 or (names is None and sum(map(bool, cells)) == 1):
        return _Entry(line, "", "".join(cells))
    cells = cells + [""] * (max(column, names or 0) + 1 - len(cells))
    name = " ".join(filter(None, cells[:column] or cells[1:])) if names is None else cells[names]
    return _Entry(line, name, cells[column])
