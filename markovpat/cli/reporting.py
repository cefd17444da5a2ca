"""The --report option."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from markovpat.cli.paths import OutputPath

if TYPE_CHECKING:
    from markovpat.motifs.motif import Motif
    from markovpat.sequences.collection import Sequences
    from markovpat.table import Table


def add_report_argument(parser: ArgumentParser) -> None:
    """Add --report FILE.html, which is None when not given."""
    parser.add_argument(
        "--report",
        type=OutputPath,
        metavar="FILE.html",
        help="also write a self-contained page with pictures (needs markovpat[plot])",
    )


def check_report(arguments: Namespace) -> None:
    """Refuse --report before the work if it could not be drawn afterwards."""
    if getattr(arguments, "report", None) is not None:
        from markovpat.report.extra import check_plot_extra

        check_plot_extra()


def emit_report(
    result: Table | Sequence[Motif],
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
