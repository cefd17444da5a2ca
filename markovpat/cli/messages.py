"""Notes and progress on standard error."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markovpat.parallel import Progress

_QUIET_SECONDS = 0.5  # Work that ends sooner shows no progress.
_REDRAW_SECONDS = 0.1


class _ProgressLine:
    """One line of a terminal, redrawn in place."""

    def __init__(self) -> None:
        self._next_draw = time.monotonic() + _QUIET_SECONDS
        self._width = 0

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if done == total:
            self.draw("")
        elif time.monotonic() >= self._next_draw:
            self._next_draw = time.monotonic() + _REDRAW_SECONDS
            self.draw(f"{stage}: {done / total:.0%}" if total else f"{stage}: {done:,}")

    def draw(self, text: str) -> None:
        if text or self._width:
            # The cursor rests at the left, so that a logged warning writes over the line.
            print(text.ljust(self._width), end="\r", file=sys.stderr, flush=True)
            self._width = len(text)


_line = _ProgressLine()


def progress() -> Progress | None:
    """What to pass as ``progress=``: a progress line on a terminal, and None elsewhere."""
    return _line if sys.stderr.isatty() else None


def erase_progress() -> None:
    """Clear the progress line, before other text goes to the terminal."""
    _line.draw("")


def note(text: str) -> None:
    """Tell the user something, apart from the results."""
    erase_progress()
    print(text, file=sys.stderr)
