"""The errors that mean a mistake in the input or the request, as opposed to a bug of ours."""

from collections.abc import Collection
from numbers import Integral
from typing import Any


class MarkovpatError(ValueError):
    """The base of every error that markovpat raises on purpose."""


class UsageError(MarkovpatError):
    """An argument is wrong, whatever the data."""


class LimitError(UsageError):
    """A request is past one of the stated limits."""


class PatternError(UsageError):
    """A pattern is malformed at ``pattern[index]``."""

    def __init__(self, cause: str, pattern: str, index: int) -> None:
        super().__init__(cause, pattern, index)
        self.cause, self.pattern, self.index = cause, pattern, index

    def __str__(self) -> str:
        pointer = " " * self.index + "^"
        return f"pattern, character {self.index + 1}: {self.cause}\n  {self.pattern}\n  {pointer}"


class DataError(MarkovpatError):
    """The data are well formed but cannot answer the request."""


class FormatError(DataError):
    """A file is malformed. ``line`` counts from 1, and is None when no line is to blame."""

    def __init__(self, cause: str, source: str, line: int | None = None) -> None:
        super().__init__(cause, source, line)
        self.cause, self.source, self.line = cause, source, line

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}, line {self.line}"
        return f"{place}: {self.cause}"


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    """Refuse an option that is not one of its choices."""
    if value not in list(choices):
        listed = ", ".join(map(repr, choices))
        raise UsageError(f"{name} must be one of {listed}, got {value!r}")


def check_integer(name: str, value: Any, minimum: int = 0) -> int:
    """Return an option as an int, refusing other types and values below the minimum."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise UsageError(f"{name} must be an integer of at least {minimum}, got {value!r}")
    return int(value)
