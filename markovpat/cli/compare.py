"""markovpat compare: find words that are more exceptional in one set than in another."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from markovpat.cli import common, model_options
from markovpat.cli.emitting import emit_ranked
from markovpat.cli.paths import InputPath
from markovpat.significance.comparison import rank_comparison
from markovpat.significance.word_request import WordRequest


def configure(parser: ArgumentParser) -> None:
    for name in ("first", "second"):
        parser.add_argument(
            name, type=InputPath, metavar=name.upper(), help=f"the {name} set of sequences"
        )
    model_options.add_ranking_arguments(parser)
    model_options.add_counting_arguments(parser)
    common.add_reading_arguments(parser)
    common.add_output_argument(parser)


def run(arguments: Namespace) -> None:
    request = WordRequest.from_options(
        model_options.counting_options(arguments) | {"length": arguments.length}
    )
    first = common.open_sequences(arguments, [arguments.first])
    second = common.open_sequences(arguments, [arguments.second])
    table = rank_comparison(first, second, request, arguments.top, arguments.direction)
    model_options.note_model(table.settings)
    emit_ranked([table], arguments)
