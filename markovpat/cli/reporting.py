"""The --report option."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from markovpat.cli.paths import OutputPath

if TYPE_CHECKING:
    from markovpat.report.writing import Result
    from markovpat.sequences.collection import Sequences
    from markovpat.table import Table


def add_report_argument(parser: ArgumentParser) -> None:
    """Add --report FILE.html, which is None when not given."""
    parser.add_argument(
        "--report",
        type=OutputPath,
        metavar="FILE.html",
        help="also write a self-contained page with pictures (needs the plot extra)",
    )


def check_report(arguments: Namespace) -> None:
    """Refuse --report before the work if it could not be drawn afterwards."""
    if getattr(arguments, "report", None) is not None:
        from markovpat.report.extra import check_plot_extra

        check_plot_extra()


def emit_report(
    result: Result,
    arguments: Namespace,
    *,
    sequences: Sequences | None = None,
    settings: Mapping[str, Any] | None = None,
) -> None:
    """Write the report if one was asked for. The options are those of `write_report`."""
    if arguments.report is not None:
        from markovpat.report.writing import write_report

        write_report(
            result,
            arguments.report,
            sequences=sequences,
            subject=", ".join(arguments.files),
            settings=settings,
            command=arguments.command_line,
        )


def emit_with_report(blocks: Iterable[Table], arguments: Namespace) -> None:
    """Write a word table that comes in blocks, then its report, without holding the table."""
    from markovpat.cli.emitting import emit_blocks
    from markovpat.report.digest import WordDigest

    digest = WordDigest()
    digested = map(digest.add, blocks)
    emit_blocks(digested, arguments)
    deque(digested, maxlen=0)  # A terminal takes only the first blocks.
    emit_report(digest, arguments)
