"""Plots of word, pattern and stability tables."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from markovpat.errors import check_integer
from markovpat.report.axes import (
    BLUE,
    GREEN,
    GREY,
    OVER,
    PLAIN,
    UNDER,
    WIDTH,
    label,
    legend_above,
    prepared,
)
from markovpat.report.digest import FEW_POINTS, distinct_points
from markovpat.report.words import (
    SIGNIFICANCE,
    check_columns,
    most_exceptional,
    row_names,
    significant,
)
from markovpat.table import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POINT_LABEL: dict[str, Any] = {
    **PLAIN,
    "va": "center",
    "fontsize": "small",
    "bbox": {"color": "white", "alpha": 0.8, "lw": 0, "pad": 1},
    "arrowprops": {"arrowstyle": "-", "lw": 0.6, "shrinkA": 0, "shrinkB": 1},
}


def plot_counts(table: Table, axes: Axes | None = None, *, labelled: int = 2) -> Axes:
    """Plot observed against expected counts, colouring the significant rows.

    Parameters
    ----------
    table : Table
        From `word_table` or `pattern_table`, of any size.
    axes : matplotlib.axes.Axes, optional
        Where to draw. By default, a new figure.
    labelled : int
        How many of the most exceptional rows to name, where there is room.

    Returns
    -------
    matplotlib.axes.Axes
    """
    check_columns(table, "observed", "expected", "adjusted_score", "qvalue")
    named = most_exceptional(table, check_integer("labelled", labelled))
    axes = prepared(axes)
    few = len(table) <= FEW_POINTS
    table = table[distinct_points(table)]
    over, under = significant(table)
    for rows, colour, name in (
        (~over & ~under, GREY, f"q ≥ {SIGNIFICANCE}"),
        (over, OVER, "over-represented"),
        (under, UNDER, "under-represented"),
    ):
        if rows.any():
            points, size = (table["expected"][rows], table["observed"][rows]), 22 if few else 7
            axes.scatter(*points, s=size, c=colour, lw=0, label=name, rasterized=not few)
    _count_scales(axes, table)
    _name_points(axes, named)
    legend_above(axes)
    return axes


def _count_scales(axes: Axes, table: Table) -> None:
    """Give both axes one scale, logarithmic above 1 so that a count of 0 still has a place."""
    counts = table["expected"], table["observed"]
    high = 1.6 * max(values.max(initial=2) for values in counts)
    low = min(values.min(initial=int(high)) for values in counts) / 1.6
    limits = (low if low > 1 else -0.2, high)
    ticks = np.outer(10.0 ** np.arange(14), [1] if high > 300 * max(low, 1) else [1, 2, 5]).ravel()
    ticks = np.r_[0, ticks]
    axes.set_xscale("symlog", linthresh=1, linscale=0.3)
    axes.set_yscale("symlog", linthresh=1, linscale=0.3)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ticks, [_short_count(tick) for tick in ticks])
    axes.plot(limits, limits, color="black", lw=0.7, ls="--")
    axes.set(xlim=limits, ylim=limits, xlabel="Expected count", ylabel="Observed count")


def _short_count(count: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if count >= size:
            return f"{count / size:g}{suffix}"
    return f"{count:g}"


def _name_points(axes: Axes, table: Table) -> None:
    """Write each name away from the diagonal, unless it would cover an earlier one."""
    to_fractions = axes.transData + axes.transAxes.inverted()
    taken: list[tuple[float, float]] = []
    for name, row in zip(row_names(table), table, strict=True):
        across, up = to_fractions.transform((row.expected, row.observed))
        above = row.observed >= row.expected
        leftwards = across > (0.3 if above else 0.7)
        x, y = across + (-0.05 if leftwards else 0.05), up if above else max(up - 0.12, 0.04)
        if all(abs(x - other_x) > 0.3 or abs(y - other_y) > 0.05 for other_x, other_y in taken):
            taken.append((x, y))
            axes.annotate(
                label(name),
                (row.expected, row.observed),
                xytext=(x, y),
                textcoords="axes fraction",
                ha="right" if leftwards else "left",
                **_POINT_LABEL,
            )


def scores_size(rows: int) -> tuple[float, float]:
    """A figure size, in inches, that leaves room for the name of each row."""
    return WIDTH, 1 + 0.18 * rows


def plot_scores(table: Table, axes: Axes | None = None, *, top: int = 20) -> Axes:
    """Plot the scores of the most exceptional rows, with bars of two sigma on either side.

    Parameters
    ----------
    table : Table
        From `word_table` or `pattern_table`.
    axes : matplotlib.axes.Axes, optional
        Where to draw. By default, a new figure.
    top : int
        How many rows to show, shared between both directions if the table has both.

    Returns
    -------
    matplotlib.axes.Axes
    """
    check_columns(table, "score", "sigma", "adjusted_score", "qvalue")
    shown = most_exceptional(table, check_integer("top", top, 1))
    axes = prepared(axes, scores_size(len(shown)))
    scores, places = shown["score"], np.arange(len(shown))
    finite = np.isfinite(scores)
    over, under = significant(shown)
    for kind, colour in ((over, OVER), (under, UNDER), (~over & ~under, GREY)):
        if (rows := kind & finite).any():
            bars = 2 * shown["sigma"][rows]
            axes.errorbar(scores[rows], places[rows], xerr=bars, fmt="o", c=colour, ms=4, capsize=2)
    for place in places[~finite]:
        edge = axes.get_yaxis_transform()
        axes.text(1, place, "impossible in the model", ha="right", va="center", transform=edge)
    axes.axvline(0, color="black", lw=0.7)
    axes.set_yticks(places, map(label, row_names(shown)), family="monospace", **PLAIN)
    axes.tick_params("y", length=0, labelsize="small")
    axes.grid(axis="y", color="0.92")
    axes.set(xlabel="Score ± 2 sigma", ylim=(len(shown) - 0.3, -0.7), axisbelow=True)
    return axes


def plot_stability(table: Table, axes: Axes | None = None) -> Axes:
    """Plot how well the top words survive estimation error at each order.

    Parameters
    ----------
    table : Table
        From `rank_stability`.
    axes : matplotlib.axes.Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    check_columns(table, "order", "true_positive_rate", "rank_accordance")
    axes = prepared(axes)
    table = table[np.argsort(table["order"])]
    orders = table["order"]
    axes.plot(orders, table["true_positive_rate"], "o-", color=BLUE, label="true-positive rate")
    axes.plot(orders, table["rank_accordance"], "s--", color=GREEN, label="rank accordance")
    axes.set_ylim(np.nanmin(table["rank_accordance"], initial=0) - 0.04, 1.04)
    axes.yaxis.set_major_formatter("{x:.0%}")
    axes.grid(axis="y", color="0.92")
    axes.set(xticks=orders, xlabel="Order of the model", ylabel="Agreement of the top words")
    legend_above(axes)
    return axes
