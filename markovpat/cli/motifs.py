"""Discover the motifs that sequences share, with an E-value for each."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from markovpat.cli import common
from markovpat.cli.background_option import add_background_argument
from markovpat.cli.messages import erase_progress, note, progress
from markovpat.cli.paths import InputPath
from markovpat.cli.ranges import integer_range
from markovpat.cli.reporting import add_report_argument, emit_report
from markovpat.files import open_output
from markovpat.markov.windows import STRANDS
from markovpat.motifs.discovery import find_motifs
from markovpat.motifs.discovery.loading import load_limited
from markovpat.motifs.discovery.rounds import SIGNIFICANCE
from markovpat.motifs.discovery.settings import (
    ALGORITHMS,
    DEFAULT_RESTARTS,
    DEFAULT_WIDTHS,
    SITES,
    default_strands,
)
from markovpat.motifs.formats import read_motifs, write_motifs
from markovpat.motifs.known import comparable, name_motifs
from markovpat.motifs.motif import Motif
from markovpat.motifs.summary import is_significant, summary_table
from markovpat.table import Table
from markovpat.table.display import as_text

MOTIF_FILE, SITE_FILE = "motifs.meme", "sites.tsv"
PALINDROMES = {"auto": "auto", "yes": True, "no": False}
_PASSED_ON = ("count", "sites", "prior", "background", "order", "algorithm", "restarts", "seed")


def configure(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument
    common.add_sequence_arguments(parser)
    common.add_output_folder_argument(parser, MOTIF_FILE, SITE_FILE)
    widths = "a width such as 22, or a range (default: {}-{})".format(*DEFAULT_WIDTHS)
    add("-w", "--width", type=integer_range, metavar="W", help=widths)
    add("-n", "--count", type=int, default=3, metavar="N", help="motifs to find (default: 3)")
    add(
        "--sites",
        choices=SITES,
        default="zoops",
        help="sites per sequence: oops is one, zoops (default) at most one, anr any number",
    )
    add("--strands", choices=STRANDS, help="default: both for DNA, else forward")
    add("--palindromes", choices=PALINDROMES, default="auto", help="default: test each motif")
    add("--control", type=InputPath, metavar="FILE", help="sequences that lack the motifs sought")
    add("--known", type=InputPath, metavar="FILE", help="a motif file to name the motifs from")
    _add_model_arguments(parser)
    _add_search_arguments(parser)
    add_report_argument(parser)


def _add_model_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_background_argument(parser)
    add("-m", "--order", type=int, metavar="M", help="background's order (default: by BIC)")
    add(
        "--prior",
        type=_number_or_path,
        metavar="FILE",
        help="a Dirichlet mixture (.comp or .plib), or a pseudocount for each letter",
    )
    add(
        "--no-mask-repeats",
        dest="mask_repeats",
        action="store_false",
        help="search tandem repeats, and count every copy of a duplicated segment",
    )


def _add_search_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--algorithm", choices=ALGORITHMS, default="gibbs", help="default: gibbs")
    add(
        "--restarts",
        type=int,
        default=DEFAULT_RESTARTS,
        metavar="N",
        help="random starts for each motif (default: %(default)s)",
    )
    add(
        "--no-word-starts",
        dest="word_starts",
        action="store_false",
        help="start chains only at random, not from exceptional words too",
    )
    common.add_seed_argument(parser)
    common.add_threads_argument(parser)


def _number_or_path(text: str) -> float | InputPath:
    try:
        return float(text)
    except ValueError:
        return InputPath(text)


def run(arguments: Namespace) -> None:
    """Search, write the files, and print the summary."""
    sequences = load_limited(common.open_sequences(arguments))
    known = arguments.known and comparable(read_motifs(arguments.known), sequences.alphabet)
    options: dict[str, Any] = {name: getattr(arguments, name) for name in _PASSED_ON}
    options |= {
        "width": arguments.width and (arguments.width[0], arguments.width[-1]),
        "strands": arguments.strands or default_strands(sequences.alphabet),
        "word_starts": arguments.word_starts,
        "mask_repeats": arguments.mask_repeats,
        "palindromes": PALINDROMES[arguments.palindromes],
    }
    control = arguments.control and common.open_sequences(arguments, [arguments.control])
    motifs = find_motifs(
        sequences, control=control, threads=arguments.threads, progress=progress(), **options
    )
    if known is not None:
        motifs = name_motifs(motifs, known)
    assert motifs[0].background is not None
    options["order"] = motifs[0].background.order
    strands = "both strands" if options["strands"] == "both" else "forward strand"
    note(f"{len(sequences):,} sequences, {strands}, background of order {options['order']}")
    if arguments.output is not None:
        _write(motifs, arguments.output)
    _print_summary(motifs, arguments)
    settings = {name: value for name, value in options.items() if value is not None}
    emit_report(motifs, arguments, sequences=sequences, settings=settings)


def _write(motifs: list[Motif], folder: str) -> None:
    """Write the sites first but put them in place last, so that a failure leaves neither file."""
    sites = Table.concatenate(motif.sites for motif in motifs if motif.sites is not None)
    os.makedirs(folder, exist_ok=True)
    with open_output(os.path.join(folder, SITE_FILE)) as file:
        file.write(sites.tsv_header())
        file.write(sites.tsv_rows())
        file.flush()
        write_motifs(motifs, os.path.join(folder, MOTIF_FILE))


def _print_summary(motifs: list[Motif], arguments: Namespace) -> None:
    summary = summary_table(motifs, known=arguments.known is not None)
    if sys.stdout.isatty():
        erase_progress()
        print(as_text(summary, len(summary)), flush=True)
    else:
        summary.write("-")
    if not any(map(is_significant, motifs)):
        note(f"No motif is significant (E < {SIGNIFICANCE}): these may well be chance.")
    if len(motifs) < arguments.count:
        note(f"The sequences had room for only {len(motifs)} of {arguments.count} motifs.")
    if arguments.output is None:
        note(f"Add -o DIR to save {MOTIF_FILE} and {SITE_FILE}.")
