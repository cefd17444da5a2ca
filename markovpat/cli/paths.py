"""Argument types for files, and the checks that they get before any work starts."""

# Every command loads this module, and pathlib is slow to import.

from __future__ import annotations

import os
import stat
from argparse import Namespace
from collections.abc import Hashable, Iterator

from markovpat.errors import UsageError
from markovpat.files import STANDARD_OUTPUT, check_writable


class InputPath(str):
    """The argparse type of a file that the command reads."""


class OutputPath(str):
    """The argparse type of a file that the command writes."""


class OutputFolder(str):
    """The base of an argparse type for a folder in which the command writes ``FILES``."""

    FILES: tuple[str, ...] = ()


def check_paths(arguments: Namespace) -> None:
    """Refuse missing inputs, unwritable outputs, and outputs that would overwrite each other."""
    values = list(_values(arguments))
    inputs = [value for value in values if isinstance(value, InputPath)]
    outputs: list[str] = [value for value in values if isinstance(value, OutputPath)]
    for folder in values:
        if isinstance(folder, OutputFolder):
            outputs += [os.path.join(folder, name) for name in folder.FILES]
    if inputs.count(InputPath("-")) > 1:
        raise UsageError("standard input can be read only once, but '-' is given more than once")
    for path in inputs:
        if path != "-":
            os.stat(path)
    _check_distinct(inputs, outputs)
    made = [os.path.abspath(value) for value in values if isinstance(value, OutputFolder)]
    for output in outputs:
        check_writable(_first_to_create(output, made))


def _values(arguments: Namespace) -> Iterator[object]:
    for value in vars(arguments).values():
        yield from value if isinstance(value, list) else [value]


def _first_to_create(path: str, made: list[str]) -> str:
    """The output itself or, if the command will make its folder, the outermost missing one."""
    if path in STANDARD_OUTPUT or os.path.dirname(os.path.abspath(path)) not in made:
        return path
    while not os.path.lexists(folder := os.path.dirname(os.path.abspath(path))):
        path = folder
    return path


def _check_distinct(inputs: list[InputPath], outputs: list[str]) -> None:
    read = {_identity(0 if path == "-" else path) for path in inputs} - {None}
    written: set[Hashable] = set()
    for path in outputs:
        standard = path in STANDARD_OUTPUT
        identity = _identity(1) or "-" if standard else _identity(path)
        name = "standard output" if standard else path
        if identity in read:
            raise UsageError(f"{name} is also an input; choose another output")
        if identity is not None and identity in written:
            raise UsageError(f"two outputs would go to {name}; give each its own file")
        written.add(identity)


def _identity(file: str | int) -> Hashable:
    """What every name of one regular file shares, or None for a device or a pipe."""
    try:
        status = os.stat(file)
    except OSError:
        return os.path.realpath(file) if isinstance(file, str) else None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
