"""markovpat simulate: draw sequences from a saved model."""

from argparse import ArgumentParser, Namespace

from markovpat.cli import common
from markovpat.cli.emitting import emit_text, on_terminal
from markovpat.cli.messages import progress
from markovpat.cli.paths import InputPath
from markovpat.markov.model import MarkovModel
from markovpat.markov.simulation import simulate_fasta


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model", type=InputPath, metavar="MODEL", help="a file from 'markovpat fit'"
    )
    parser.add_argument(
        "--length", type=int, required=True, metavar="N", help="letters in each record"
    )
    parser.add_argument(
        "--records", type=int, default=1, metavar="N", help="records to draw (default: 1)"
    )
    common.add_seed_argument(parser)
    common.add_output_argument(parser)


def run(arguments: Namespace) -> None:
    model = MarkovModel.load(arguments.model)
    pieces = simulate_fasta(
        model.chain,
        model.alphabet,
        arguments.length,
        arguments.records,
        arguments.seed,
        progress=None if on_terminal(arguments) else progress(),
    )
    emit_text(pieces, arguments)
