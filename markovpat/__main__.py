"""Run the command line as ``python -m markovpat``."""

from markovpat.cli.main import launch

launch()
