"""markovpat orders: compare model orders by likelihood, AIC and BIC."""

from argparse import ArgumentParser, Namespace

from markovpat.cli import common
from markovpat.cli.emitting import emit
from markovpat.cli.messages import note, progress
from markovpat.sensitivity.advice import order_advice
from markovpat.sensitivity.orders import order_table


def configure(parser: ArgumentParser) -> None:
    common.add_sequence_arguments(parser)
    parser.add_argument(
        "--max-order",
        type=int,
        metavar="M",
        help="highest order to try (default: the highest with 4 letters per parameter)",
    )
    parser.add_argument("--codon", action="store_true", help="compare codon models")
    common.add_threads_argument(parser)
    common.add_output_argument(parser)


def run(arguments: Namespace) -> None:
    table = order_table(
        common.open_sequences(arguments),
        arguments.max_order,
        codon=arguments.codon,
        threads=arguments.threads,
        progress=progress(),
    )
    emit(table, arguments)
    note(order_advice(table))
