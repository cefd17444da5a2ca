"""markovpat stability: measure how well the top words survive estimation error."""

from argparse import ArgumentParser, Namespace
from itertools import chain

from markovpat.cli import common
from markovpat.cli.emitting import emit
from markovpat.cli.messages import note, progress
from markovpat.cli.paths import OutputPath
from markovpat.cli.ranges import integer_range
from markovpat.cli.reporting import add_report_argument, emit_report
from markovpat.markov.windows import STRANDS
from markovpat.sensitivity.advice import stability_advice
from markovpat.sensitivity.sampling import SAMPLERS
from markovpat.sensitivity.stability import rank_stability
from markovpat.significance.tails import METHODS


def order_ranges(text: str) -> list[range]:
    """Read orders written as 3, 1-6 or 0,2-4."""
    return [range(low, high + 1) for low, high in map(integer_range, text.split(","))]


def configure(parser: ArgumentParser) -> None:
    common.add_sequence_arguments(parser)
    add = parser.add_argument
    add("-k", "--length", type=int, required=True, metavar="K", help="letters per word")
    add(
        "-m",
        "--orders",
        type=order_ranges,
        metavar="LIST",
        help="orders to try, such as 1-6 or 2,4 (default: up to K - 2, as far as the data allow)",
    )
    add("--top", type=int, default=100, metavar="N", help="words in the list (default: 100)")
    add("--replicates", type=int, default=1000, metavar="N", help="refits (default: 1000)")
    add(
        "--sampler",
        choices=SAMPLERS,
        default="gaussian",
        help="draw training sequences, or just their counts (default: gaussian)",
    )
    add("--method", choices=METHODS, default="auto", metavar="NAME", help="as in 'markovpat words'")
    add("--strands", choices=STRANDS, default="forward", help="strands to count (default: forward)")
    add("--codon", action="store_true", help="use codon models, for records that start in frame")
    add(
        "--words",
        type=OutputPath,
        metavar="FILE",
        help="also write each top word's chance of staying in the list",
    )
    common.add_seed_argument(parser)
    common.add_threads_argument(parser)
    common.add_output_argument(parser)
    add_report_argument(parser)


def run(arguments: Namespace) -> None:
    table = rank_stability(
        common.open_sequences(arguments),
        arguments.length,
        arguments.orders and chain.from_iterable(arguments.orders),
        top=arguments.top,
        replicates=arguments.replicates,
        sampler=arguments.sampler,
        method=arguments.method,
        strands=arguments.strands,
        codon=arguments.codon,
        seed=arguments.seed,
        threads=arguments.threads,
        progress=progress(),
    )
    emit(table, arguments)
    if arguments.words is not None:
        table.words.write(arguments.words)
    emit_report(table, arguments)
    note(stability_advice(table))
