"""markovpat words: rank every word of one length."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from itertools import chain

from markovpat.cli import common, model_options
from markovpat.cli.emitting import emit_ranked
from markovpat.cli.ranges import integer_range
from markovpat.cli.reporting import add_report_argument, emit_with_report
from markovpat.significance.word_request import WordRequest
from markovpat.significance.word_table import rank_words


def configure(parser: ArgumentParser) -> None:
    model_options.add_ranking_arguments(parser)
    model_options.add_model_arguments(parser)
    parser.add_argument(
        "--min-count", type=int, metavar="N", help="list only the words that occur this often"
    )
    parser.add_argument(
        "--spacing",
        type=integer_range,
        metavar="LOW-HIGH",
        help="score pairs of words with this many letters between them, such as 0-20",
    )
    common.add_sequence_arguments(parser)
    common.add_output_argument(parser)
    add_report_argument(parser)


def run(arguments: Namespace) -> None:
    own = {name: getattr(arguments, name) for name in ("length", "min_count", "spacing")}
    request = WordRequest.from_options(model_options.model_options(arguments) | own)
    sequences = common.open_sequences(arguments)
    tables = rank_words(sequences, request, arguments.method, arguments.top, arguments.direction)
    first = next(tables)
    model_options.note_model(first.settings)
    if arguments.report is None:
        emit_ranked(chain([first], tables), arguments)
    else:
        blocks = (block for table in chain([first], tables) for block in table.blocks())
        emit_with_report(blocks, arguments)
