"""The options that say what is counted and which model it is scored against."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from typing import Any

from markovpat.cli import common
from markovpat.cli.messages import note, progress
from markovpat.cli.paths import InputPath
from markovpat.markov.model import LETTERS_PER_PARAMETER, MarkovModel
from markovpat.markov.windows import COUNTINGS
from markovpat.significance.ranking import DIRECTIONS
from markovpat.significance.tails import METHODS

_ORIGINS = {
    "self-fitted": "fitted to these sequences",
    "separate": "fitted to other sequences",
    "given": "given outright",
}


def add_counting_arguments(parser: ArgumentParser) -> None:
    """Add the options that every table of counts has."""
    parser.add_argument(
        "-m",
        "--order",
        type=int,
        metavar="M",
        help="letters of context in the model (default: the highest that the data support)",
    )
    common.add_fitting_arguments(parser)
    parser.add_argument(
        "--counting",
        choices=COUNTINGS,
        default="overlapping",
        metavar="MODE",
        help="overlapping (default), non-overlapping, or presence: the records that hold it",
    )
    parser.add_argument(
        "--phase", type=int, choices=range(3), help="count only at this position of a codon"
    )
    common.add_threads_argument(parser)


def counting_options(arguments: Namespace) -> dict[str, Any]:
    """The library's keyword options for `add_counting_arguments`."""
    names = ("order", "pseudocount", "strands", "counting", "circular", "codon", "phase", "threads")
    return {name: getattr(arguments, name) for name in names} | {"progress": progress()}


def add_model_arguments(parser: ArgumentParser) -> None:
    """Add the counting options, the method, and the other sources of a model."""
    add_counting_arguments(parser)
    parser.add_argument(
        "--method",
        choices=METHODS,
        default="auto",
        metavar="NAME",
        help=f"how scores are computed: {', '.join(METHODS)} (default: auto)",
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--train",
        type=InputPath,
        action="append",
        metavar="FILE",
        help="fit the model to these sequences; may be repeated",
    )
    source.add_argument(
        "--model", type=InputPath, metavar="FILE", help="use a model from 'markovpat fit'"
    )
    parser.add_argument("--per-record", action="store_true", help="score each record apart")


def model_options(arguments: Namespace) -> dict[str, Any]:
    """The library's keyword options for `add_model_arguments`."""
    return counting_options(arguments) | {
        "method": arguments.method,
        "train": arguments.train and common.open_sequences(arguments, arguments.train),
        "model": arguments.model and MarkovModel.load(arguments.model),
        "per_record": arguments.per_record,
    }


def add_ranking_arguments(parser: ArgumentParser) -> None:
    """Add the word length, and the choice of rows from a ranked table."""
    parser.add_argument(
        "-k", "--length", type=int, required=True, metavar="K", help="letters per word"
    )
    parser.add_argument("--top", type=int, metavar="N", help="keep only the first N words")
    parser.add_argument(
        "--direction",
        choices=DIRECTIONS,
        default="over",
        help="the end of the ranking that --top keeps (default: over-represented)",
    )


def note_model(settings: Mapping[str, Any]) -> None:
    """State the order and strands in one line, and in another if the order is too high."""
    order, strands = settings["order"], settings["strands"]
    kind = "Codon model" if settings.get("codon") else "Model"
    origin = f"{kind} of order {order}, {_ORIGINS[settings['training']]}"
    if order == "of each record":
        origin = f"{kind} fitted to each record, of the order in its rows"
    note(f"{origin}; {'both strands' if strands == 'both' else 'forward strand'}.")
    each = settings.get("letters_per_parameter", LETTERS_PER_PARAMETER)
    if order and each < LETTERS_PER_PARAMETER:
        note(
            f"Order {order} is too high for a stable ranking: it has {each:,g} letters per "
            f"parameter, where {LETTERS_PER_PARAMETER:,} are advised; see 'markovpat stability'."
        )
