"""What the plots share: their colours, their axes, and labels that stay plain text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from markovpat.report.extra import check_plot_extra
from markovpat.table.display import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, VERMILION, GREEN, ORANGE = "#0072b2", "#d55e00", "#009e73", "#e69f00"
GREY = "#98a2ad"
OVER, UNDER = VERMILION, BLUE

PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Text properties that keep matplotlib from reading a name such as "$1_$" as a formula."""

WIDTH = 5.0  # Inches: two fit across a page, and one is still legible on a phone.

_LABEL_LETTERS = 28


def prepared(axes: Axes | None, size: tuple[float, float] = (WIDTH, 3.6)) -> Axes:
    """The caller's axes, or those of a new pyplot figure of this size in inches."""
    check_plot_extra()
    if axes is None:
        from matplotlib import pyplot

        _, axes = pyplot.subplots(figsize=size, layout="constrained")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def label(name: str) -> str:
    """A name on one line, and short enough to leave room for the plot."""
    text = printable(name)
    return text if len(text) <= _LABEL_LETTERS else text[: _LABEL_LETTERS - 1] + "…"


def legend_above(axes: Axes) -> None:
    """Put the legend in one row above the plot, where it can hide no data."""
    axes.legend(
        *axes.get_legend_handles_labels(),
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=3,
        frameon=False,
        fontsize="small",
        borderaxespad=0,
        handletextpad=0.3,
        columnspacing=1,
    )
