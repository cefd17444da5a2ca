"""``markovpat scan``: the sites of known motifs, as TSV, BED or GFF3."""

from __future__ import annotations

import re
from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Iterator

from markovpat.cli import common
from markovpat.cli.background_option import add_background_argument
from markovpat.cli.emitting import emit, emit_blocks, emit_text, on_terminal
from markovpat.cli.messages import note, progress
from markovpat.cli.paths import InputPath, OutputPath
from markovpat.errors import UsageError
from markovpat.markov.windows import STRANDS
from markovpat.motifs.background import letter_frequencies
from markovpat.motifs.formats import read_motifs
from markovpat.motifs.hit_files import FORMATS, HitWriter
from markovpat.motifs.motif import Motif
from markovpat.motifs.scanning import Scan
from markovpat.motifs.scoring import DEFAULT_PVALUE, PSEUDOCOUNT
from markovpat.parallel import blocks_of
from markovpat.table.table import BLOCK_ROWS


def configure(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument
    add("motifs", type=InputPath, metavar="MOTIFS", help="a MEME, JASPAR, TRANSFAC or HOMER file")
    common.add_sequence_arguments(parser)
    add(
        "--motif",
        action="append",
        metavar="NAME",
        help="use only the motifs with this name, description or known match; may be repeated",
    )
    add(
        "--pvalue",
        type=float,
        default=DEFAULT_PVALUE,
        metavar="P",
        help="report sites with at most this p-value (default: 1e-4)",
    )
    add_background_argument(parser)
    add("-m", "--order", type=int, metavar="M", help="order of the fitted background (default: 0)")
    add("--strands", choices=STRANDS, help="default: both for DNA, else forward")
    add(
        "--pseudocount",
        type=float,
        default=PSEUDOCOUNT,
        metavar="C",
        help=f"added to each position of a motif (default: {PSEUDOCOUNT})",
    )
    add("--qvalues", action="store_true", help="add q-values, which holds all hits in memory")
    add(
        "--enrichment",
        type=OutputPath,
        metavar="FILE",
        help="also write a table that scores each motif's number of hits",
    )
    add("--format", choices=FORMATS, help="default: by the suffix of -o, else tsv")
    common.add_output_argument(parser)
    common.add_threads_argument(parser)


def run(arguments: Namespace) -> None:
    """Scan, writing the hits as they are found."""
    format = arguments.format or _format_of(arguments.output)
    if format == "bed" and arguments.qvalues:
        raise UsageError("BED has no column for q-values; use --format tsv or gff3")
    with Scan(
        _selected(read_motifs(arguments.motifs), arguments.motif),
        common.open_sequences(arguments),
        pvalue=arguments.pvalue,
        background=arguments.background,
        order=arguments.order,
        strands=arguments.strands,
        pseudocount=arguments.pseudocount,
        threads=arguments.threads,
        progress=progress(),
        counted=arguments.qvalues or arguments.enrichment is not None,
    ) as scan:
        note(_summary(scan))
        enrichment = None if arguments.enrichment is None else scan.enrichment()
        _emit_hits(scan, format, arguments)
        if not scan.observed.any():
            note(f"No site has a p-value of {arguments.pvalue:g} or less.")
        if enrichment:
            enrichment.table(scan.observed, scan.settings).write(arguments.enrichment)


def _emit_hits(scan: Scan, format: str, arguments: Namespace) -> None:
    if format != "tsv" or not on_terminal(arguments):
        emit_text(_text(scan, HitWriter(format, scan.motifs), arguments), arguments)
    elif arguments.qvalues:
        emit(scan.table(qvalues=True), arguments)
    else:
        hits = scan.hits()
        emit_blocks(map(scan.scanner.table, hits), arguments)
        if arguments.enrichment is not None:
            deque(hits, maxlen=0)  # A terminal takes only the first rows, but all must be counted.


def _format_of(output: str) -> str:
    match = re.search(r"\.(bed|gff)3?(\.gz|\.bz2|\.xz|\.zst)?$", output.lower())
    return {"bed": "bed", "gff": "gff3"}[match[1]] if match else "tsv"


def _selected(motifs: list[Motif], names: list[str] | None) -> list[Motif]:
    if names is None:
        return motifs
    titles = [_titles(motif) for motif in motifs]
    every = {key: title for each in titles for key, title in each.items()}
    for name in names:
        if name.casefold() not in every:
            from difflib import get_close_matches

            close = [every[key] for key in get_close_matches(name.casefold(), every)]
            hint = f"did you mean {' or '.join(close)}?" if close else f"one is {motifs[0].name}"
            raise UsageError(f"no motif is named {name!r}; {hint}")
    wanted = {name.casefold() for name in names}
    return [motif for motif, each in zip(motifs, titles, strict=True) if wanted & each.keys()]


def _titles(motif: Motif) -> dict[str, str]:
    """What selects a motif, by its lower case: "MA0139.2", "MA0139" or "CTCF", for instance.

    A discovered motif is described by its match, as in "MA0139.2/CTCF".
    """
    unversioned = re.sub(r"\.\d+$", "", motif.name)
    titles = motif.name, unversioned, motif.description, *motif.description.split("/")
    return {title.casefold(): title for title in titles if title}


def _summary(scan: Scan) -> str:
    background = scan.background
    letters = zip(background.alphabet.letters, letter_frequencies(background), strict=True)
    frequencies = ", ".join(f"{letter} {frequency:.3f}" for letter, frequency in letters)
    shown = f" ({frequencies})" if len(background.alphabet) <= 4 else ""
    strands = "both strands" if scan.strands == "both" else "forward strand"
    return f"Background of order {background.order}{shown}, {strands}."


def _text(scan: Scan, writer: HitWriter, arguments: Namespace) -> Iterator[bytes | memoryview]:
    if arguments.qvalues:
        table = scan.table(qvalues=True)
        yield writer.header(table)
        yield from (writer.rows(table[block]) for block in blocks_of(len(table), BLOCK_ROWS))
    else:
        yield writer.header(scan.scanner.table(scan.no_hits()))
        yield from scan.map_tables(writer.rows, scan.hits())
