"""``markovpat patterns``: the statistics of chosen words and patterns, and where they match."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import cast

import numpy as np

from markovpat.cli import common
from markovpat.cli.emitting import emit
from markovpat.cli.messages import progress
from markovpat.cli.model_options import add_model_arguments, model_options, note_model
from markovpat.cli.paths import InputPath, OutputPath
from markovpat.cli.reporting import add_report_argument, emit_report
from markovpat.errors import UsageError
from markovpat.files import open_output
from markovpat.sequences.collection import Sequences, as_sequences
from markovpat.significance.null import alphabet_to_expect
from markovpat.significance.pattern_table import pattern_table
from markovpat.significance.patterns.counting import Mode, Search
from markovpat.significance.patterns.lists import named_patterns
from markovpat.significance.patterns.request import Request
from markovpat.table import Labels


def configure(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    common.add_sequence_arguments(parser)
    # The two options share a list, so that rows keep the order of the command line.
    parser.add_argument(
        "-p",
        "--pattern",
        dest="patterns",
        action="append",
        metavar="PATTERN",
        help="such as GCTGGTGG, G^AATTC, 'GATC|CTAG', 'TTGACAN{15,19}TATAAT' or "
        "'N-{P}-[ST]-{P}'; may be repeated",
    )
    parser.add_argument(
        "--patterns",
        action="append",
        type=InputPath,
        metavar="FILE",
        help="a pattern on each line, after its name if any; or a table, FASTA or PROSITE file",
    )
    parser.add_argument(
        "--mismatches",
        type=int,
        default=0,
        metavar="N",
        help="letters of a match that may differ from the pattern (default: 0)",
    )
    add_model_arguments(parser)
    parser.add_argument(
        "--sites", type=OutputPath, metavar="FILE.bed", help="also list the matches that count"
    )
    common.add_output_argument(parser)
    add_report_argument(parser)


def run(arguments: Namespace) -> None:
    """Score the patterns, then list their sites if asked."""
    if not arguments.patterns:
        raise UsageError("give a pattern with -p, or a file of them with --patterns")
    options = model_options(arguments)
    alphabet = arguments.alphabet or alphabet_to_expect(options["model"])
    sequences = as_sequences(common.open_sequences(arguments), alphabet)
    # Read here because a file of patterns may be a pipe, which can be read only once.
    sources = [Path(each) if isinstance(each, InputPath) else each for each in arguments.patterns]
    patterns = [(name, each.text) for name, each in named_patterns(sources, sequences.alphabet)]
    table = pattern_table(
        sequences,
        patterns,
        mismatches=arguments.mismatches,
        **options,
    )
    note_model(table.settings)
    if arguments.sites is not None:
        mode = Mode(*(table.settings[option] for option in Mode._fields))
        strands = table.settings["strands"]
        request = Request.parse(patterns, sequences.alphabet, strands, arguments.mismatches, mode)
        with open_output(arguments.sites) as file:
            file.writelines(_bed_text(sequences, request, arguments.threads))
    emit(table, arguments)
    emit_report(table, arguments)


def _bed_text(sequences: Sequences, request: Request, threads: int | None) -> Iterator[bytes]:
    from markovpat.motifs.hit_files import bed_rows
    from markovpat.significance.pattern_sites import site_intervals

    names = [name or each.label for name, each in zip(request.names, request.given, strict=True)]
    search = Search(sequences, request.searched, request.mode, threads, progress())
    for sites in site_intervals(search, request):
        indices = cast(Labels, sites.stored("pattern")).indices
        yield bed_rows(sites, Labels(indices, names), np.zeros(len(sites), np.int64))
