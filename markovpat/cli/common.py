"""The arguments that several commands share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from markovpat.cli.paths import InputPath, OutputFolder, OutputPath

if TYPE_CHECKING:
    from markovpat.sequences.sources import SequenceFiles


def add_sequence_arguments(parser: ArgumentParser) -> None:
    """Add FILE... and the options for reading it."""
    parser.add_argument(
        "files",
        nargs="+",
        type=InputPath,
        metavar="FILE",
        help="FASTA, FASTQ or plain sequence, compressed or not; - is standard input",
    )
    add_reading_arguments(parser)
    parser.add_argument(
        "--regions", type=InputPath, metavar="BED", help="read only these parts of the sequences"
    )


def add_reading_arguments(parser: ArgumentParser) -> None:
    """Add the options that apply to every sequence file of a command."""
    parser.add_argument(
        "--alphabet", help="dna, rna, protein, or the letters themselves (default: detected)"
    )
    parser.add_argument(
        "--mask-lowercase", action="store_true", help="skip lower-case letters, such as repeats"
    )


def open_sequences(arguments: Namespace, paths: list[str] | None = None) -> SequenceFiles:
    """The sequences of FILE..., or of other ``paths``, to which --regions does not apply."""
    from markovpat.sequences.sources import SequenceFiles

    return SequenceFiles(
        arguments.files if paths is None else paths,
        alphabet=arguments.alphabet,
        mask_lowercase=arguments.mask_lowercase,
        regions=arguments.regions if paths is None else None,
    )


def add_fitting_arguments(parser: ArgumentParser) -> None:
    """Add the options of fitting a model, apart from its order."""
    from markovpat.markov.windows import STRANDS

    add = parser.add_argument
    add(
        "--pseudocount",
        type=float,
        default=0,
        metavar="X",
        help="add this to the count of every transition (default: 0)",
    )
    add("--strands", choices=STRANDS, default="forward", help="where to count (default: forward)")
    add("--circular", action="store_true", help="records are circular")
    add("--codon", action="store_true", help="fit a codon model to records that start in frame")


def add_output_argument(parser: ArgumentParser) -> None:
    """Add -o FILE, which is "-" when not given."""
    parser.add_argument(
        "-o",
        "--output",
        type=OutputPath,
        default="-",
        metavar="FILE",
        help="write here, compressed if it ends in .gz, .bz2, .xz or .zst "
        "(default: standard output)",
    )


def add_output_folder_argument(parser: ArgumentParser, *files: str) -> None:
    """Add -o DIR, for a command that makes the folder and writes these files in it."""

    class Folder(OutputFolder):
        FILES = files

    parser.add_argument(
        "-o", "--output", type=Folder, metavar="DIR", help=f"write {' and '.join(files)} here"
    )


def add_threads_argument(parser: ArgumentParser) -> None:
    """Add --threads."""
    parser.add_argument(
        "--threads", type=int, metavar="N", help="threads to use (default: the available CPUs)"
    )


def add_seed_argument(parser: ArgumentParser) -> None:
    """Add --seed."""
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="seed of the random draws (default: 0)"
    )
