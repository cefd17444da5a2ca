"""The check that the plotting libraries are installed."""

from importlib.util import find_spec

from markovpat.errors import UsageError


def check_plot_extra() -> None:
    """Say how to install the plotting libraries if they are missing, without importing them."""
    for name in ("matplotlib", "logomaker"):
        if find_spec(name) is None:
            raise UsageError(
                f"plots need {name} (the plot extra); run: pip install matplotlib logomaker"
            )
