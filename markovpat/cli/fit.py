"""markovpat fit: fit a Markov model and save it."""

from argparse import ArgumentParser, Namespace

from markovpat.cli import common
from markovpat.cli.messages import note, progress
from markovpat.markov.codon import CodonModel
from markovpat.markov.model import MarkovModel, parameter_count


def configure(parser: ArgumentParser) -> None:
    common.add_sequence_arguments(parser)
    parser.add_argument(
        "-m", "--order", type=int, required=True, metavar="M", help="letters of context"
    )
    common.add_fitting_arguments(parser)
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
