"""The ``--background`` option, which ``motifs`` and ``scan`` share."""

from __future__ import annotations

from argparse import ArgumentParser

from markovpat.cli.paths import InputPath


def add_background_argument(parser: ArgumentParser) -> None:
    """Add --background, which is a file or the word "uniform"."""
    parser.add_argument(
        "--background",
        type=lambda text: text if text == "uniform" else InputPath(text),
        metavar="FILE",
        help="a model from 'markovpat fit', a MEME background file, or 'uniform' "
        "(default: fitted to the sequences)",
    )
