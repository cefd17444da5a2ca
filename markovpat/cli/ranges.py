"""Ranges of whole numbers on the command line."""

from argparse import ArgumentTypeError


def integer_range(text: str) -> tuple[int, int]:
    """The lowest and highest of a range such as "0-20". One number is both."""
    ends = text.split("-")
    if len(ends) > 2 or not all(map(str.isdecimal, ends)) or int(ends[0]) > int(ends[-1]):
        raise ArgumentTypeError(f"expected a number, or a range such as 2-8, got {text!r}")
    return int(ends[0]), int(ends[-1])
