"""markovpat fit: fit a Markov model and save it."""

from argparse import ArgumentParser, Namespace

from markovpat.cli import common
from markovpat.cli.messages import note, progress
from markovpat.markov.codon import CodonModel
from markovpat.markov.model import MarkovModel, parameter_count
from markovpat.markov.windows import STRANDS


def configure(parser: ArgumentParser) -> None:
    common.add_sequence_arguments(parser)
    parser.add_argument(
        "-m", "--order", type=int, required=True, metavar="M", help="letters of context"
    )
    parser.add_argument(
        "--strands", choices=STRANDS, default="forward", help="strands to fit (default: forward)"
    )
    parser.add_argument(
        "--pseudocount",
        type=float,
        default=0,
        metavar="X",
        help="add this to the count of every transition (default: 0)",
    )
    parser.add_argument(
        "--codon", action="store_true", help="fit a codon model to records that start in frame"
    )
    parser.add_argument("--circular", action="store_true", help="records are circular")
    common.add_threads_argument(parser)
    common.add_output_argument(parser)


def run(arguments: Namespace) -> None:
    model = (CodonModel if arguments.codon else MarkovModel).fit(
        common.open_sequences(arguments),
        arguments.order,
        pseudocount=arguments.pseudocount,
        strands=arguments.strands,
        circular=arguments.circular,
        threads=arguments.threads,
        progress=progress(),
    )
    model.save(arguments.output)
    letters = model.training_length or 0
    each = letters / parameter_count(model.alphabet, model.order, model.period)
    note(
        f"Fitted a {'codon ' * arguments.codon}model of order {model.order}, strands "
        f"{model.strands}, to {letters:,} letters ({each:,.1f} per parameter)."
    )
