"""Run the named topics, or all of them, and print a Markdown table for each. Needs Linux."""

import argparse
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks import harness
from benchmarks.inputs import Inputs


def main() -> int:
    modules = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    topics = [module.stem for module in modules if "\ndef rows(" in module.read_text("utf-8")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", default=topics, help=", ".join(topics))
    parser.add_argument("--scale", type=float, default=1, help="size of the generated inputs")
    parser.add_argument(
        "--scratch",
        type=Path,
        default=Path(tempfile.gettempdir(), "markovpat-benchmarks"),
        help="folder for inputs and outputs (default: %(default)s)",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.topics) - set(topics):
        parser.error(f"no topic named {unknown.pop()}; choose from {', '.join(topics)}")

    inputs, missed = Inputs(arguments.scratch, arguments.scale), 0
    for topic in arguments.topics:
        print(f"## {topic.replace('_', ' ').capitalize()}\n\n{harness.HEADER}")
        for row in import_module(f"benchmarks.{topic}").rows(inputs):
            print(row, flush=True)
            missed += row.met is not None and not row.met
        print()
    if harness.missing_peers:
        print(f"Peers not found: {', '.join(sorted(harness.missing_peers))}.")
    print(f"Targets missed: {missed}.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
