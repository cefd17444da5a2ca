"""The ``markovpat`` command: choose a subcommand, run it, and turn failures into exit codes."""

from __future__ import annotations

import argparse
import gc
import os
import signal
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import NoReturn

from markovpat import __version__
from markovpat.cli.messages import erase_progress, note
from markovpat.cli.paths import check_paths
from markovpat.cli.reporting import check_report
from markovpat.errors import MarkovpatError, UsageError

# Each is a module of this package, with configure(parser) and run(arguments).
COMMANDS = {
    "words": "rank every word of one length by how exceptional its count is",
    "patterns": "score chosen words and patterns",
    "compare": "find words that are more exceptional in one set than in another",
    "fit": "fit a Markov model and save it",
    "simulate": "draw sequences from a saved model",
    "orders": "compare model orders by likelihood, AIC and BIC",
    "stability": "measure how well the top words survive estimation error",
    "motifs": "discover motifs by Gibbs sampling",
    "scan": "find the sites of known motifs",
}

DATA_FAILURE = 1
USAGE_FAILURE = 2
SIGNALLED = 128  # Shells add the signal's number to this.

# A fixed width spares argparse from importing shutil, and three compression libraries with it.
_Formatter = partial(argparse.RawDescriptionHelpFormatter, width=80, max_help_position=28)


class _Parser(argparse.ArgumentParser):
    """A parser whose complaints are one line, like every other error."""

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see '{self.prog} --help'")


def _top_parser() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:<11}{summary}" for name, summary in COMMANDS.items())
    parser = _Parser(
        prog="markovpat",
        usage="markovpat COMMAND [options]",
        description=f"Word statistics under Markov models, and motifs.\n\ncommands:\n{listing}",
        epilog="'markovpat COMMAND --help' lists the options of a command.",
        formatter_class=_Formatter,
    )
    parser.add_argument("--version", action="version", version=f"markovpat {__version__}")
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help=argparse.SUPPRESS)
    return parser


def _run_command(words: Sequence[str]) -> None:
    name = _top_parser().parse_args(words[:1]).command
    command = import_module(f"markovpat.cli.{name}")
    summary = COMMANDS[name]
    parser = _Parser(
        prog=f"markovpat {name}",
        description=f"{summary[0].upper()}{summary[1:]}.",
        formatter_class=_Formatter,
    )
    command.configure(parser)
    arguments = parser.parse_intermixed_args(words[1:])
    arguments.command_line = ["markovpat", *words]
    check_paths(arguments)
    check_report(arguments)
    command.run(arguments)
    sys.stdout.flush()


def _fail(message: object, status: int) -> int:
    note(f"markovpat: error: {message}")
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, given without the program's name, and return its exit code.

    Warnings need no set-up: when no handler is configured, `logging` prints them to standard error.
    """
    words = sys.argv[1:] if argv is None else [os.fspath(word) for word in argv]
    if not words:
        _top_parser().print_help(sys.stderr)
        return USAGE_FAILURE
    try:
        _run_command(words)
    except UsageError as error:
        return _fail(error, USAGE_FAILURE)
    except MarkovpatError as error:
        return _fail(error, DATA_FAILURE)
    except BrokenPipeError:
        return DATA_FAILURE
    except OSError as error:
        place = "" if error.filename is None else f"{error.filename}: "
        return _fail(f"{place}{error.strerror or error}", DATA_FAILURE)
    except MemoryError:
        return _fail("out of memory; allow more, or ask for a smaller job", DATA_FAILURE)
    except KeyboardInterrupt:
        return SIGNALLED + signal.SIGINT
    finally:
        erase_progress()
    return 0


class _Signalled(BaseException):
    """Unwinds on a scheduler's signal, as Ctrl-C does, so that a partial output is removed."""


def _terminate(number: int, frame: object) -> NoReturn:
    raise _Signalled(number)


def launch() -> NoReturn:
    """Run `main` as a process of its own, which is free to change process-wide settings."""
    # Our own threads do the parallel work, and OpenBLAS would spin up more as NumPy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage, so frequent collections only slow the start.
    gc.set_threshold(200_000)
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number is not None and signal.getsignal(number) == signal.SIG_DFL:  # Respect nohup.
            signal.signal(number, _terminate)
    try:
        status = main()
    except _Signalled as received:
        status = SIGNALLED + received.args[0]
    if status:
        # Python flushes standard output as it exits, which could fail again or block.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    gc.freeze()  # The exit then skips its collections.
    sys.exit(status)
