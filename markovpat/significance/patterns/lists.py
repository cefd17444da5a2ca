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
# A comma within brackets is a gap's, and a space before cut offsets or beside | is the pattern's.
_SEPARATORS = {
    "\t": r"\t",
    ";": r";",
    ",": r",(?![^(){}\[\]]*[)}\]])",
    " ": r"(?<![|,\s])\s+(?![|\s]|\([-−+]?\d+/[^)]*\)(?:\s|$))",
}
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
            named.append((str(name), parse_pattern(text, alphabet, mismatches)))
    if not named:
        raise UsageError("give at least one pattern")
    return named


def _read_patterns(path: str, alphabet: Alphabet, mismatches: int) -> list[tuple[str, Pattern]]:
    lines = [
        (number, line)
        for number, line in enumerate(read_text(path).split("\n"), 1)
        if line.strip(' \t,;"') and not line.lstrip(' \t"').startswith("#")
    ]
    if any(line.startswith("PA   ") for _, line in lines):
        entries = _prosite_entries(lines)
    elif lines and lines[0][1].lstrip().startswith(">"):
        entries = _fasta_entries(lines)
    else:
        entries = _table_entries(lines, alphabet)
    named = []
    for line, name, text in entries:
        try:
            named.append((name, parse_pattern(text, alphabet, mismatches)))
        except UsageError as error:
            raise FormatError(str(error), path, line) from None
    if not named:
        raise FormatError("no patterns here; write one to a line, after its name if any", path)
    return named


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
    rows = [(number, _cells(line)) for number, line in lines]
    for index, (_, cells) in enumerate(rows[:_SAMPLED_ROWS]):
        column = _heading(cells, _PATTERN_HEADING)
        # Beside a pattern, "site" or "motif" is a name. Headings may spell proteins by chance.
        others = [cell for cell in cells if not _PATTERN_HEADING.fullmatch(cell)]
        named = _heading(cells, _NAME_HEADING) is not None
        if column is not None and (named or not any(_letters(cell, alphabet) for cell in others)):
            names = _heading(cells, _NAME_HEADING)
            return [_entry(row, column, names) for row in rows[index + 1 :]]
    column = max((1, -1, 0), key=lambda column: _evidence(rows, column, alphabet))
    return [_entry(row, column, None) for row in rows]


def _cells(line: str) -> list[str]:
    """Split a line at its strongest separator, leaving what is in double quotes whole."""
    bare = re.sub(r'"[^"]*"', lambda quoted: "_" * len(quoted[0]), line).rstrip()
    indent = len(bare) - len(bare.lstrip())
    for separator in _SEPARATORS.values():
        if cuts := list(re.compile(separator).finditer(bare, indent)):
            break
    bounds = [0, *(edge for cut in cuts for edge in cut.span()), len(line)]
    cells = (
        line[start:stop].strip() for start, stop in zip(bounds[::2], bounds[1::2], strict=True)
    )
    return [cell[1:-1].replace('""', '"').strip() if cell[:1] == '"' else cell for cell in cells]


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
    filled = [cell for cell in cells if cell]
    if len(cells) == 1 or (names is None and len(filled) == 1):
        return _Entry(line, "", filled[0])
    cells = cells + [""] * (max(column, names or 0) + 1 - len(cells))
    name = " ".join(filter(None, cells[:column] or cells[1:])) if names is None else cells[names]
    return _Entry(line, name, cells[column])
