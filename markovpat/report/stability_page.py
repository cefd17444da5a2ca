"""What a report says about a study of rank stability."""

from __future__ import annotations

import math

import numpy as np

from markovpat.report.axes import WIDTH
from markovpat.report.markup import (
    Findings,
    Html,
    definitions,
    element,
    folded,
    grid,
    paragraph,
    section,
    side_by_side,
)
from markovpat.report.pictures import picture
from markovpat.report.table_plots import plot_stability
from markovpat.sensitivity.advice import stability_advice
from markovpat.sensitivity.stability import StabilityTable

LISTED_WORDS = 100

_MEANINGS = {
    "true_positive_rate": "The share of the top words that are still on top after refitting.",
    "rank_accordance": "Kendall's tau over the words of both lists: 1 if the rankings are the "
    "same, and below 0 if the lists have little in common.",
    "letters_per_parameter": "How much data there is for each free parameter of the model.",
    "impossible_words": "The mean number of words that occur, but that a refitted model rules out.",
    "retention": "A word's chance of staying in the list.",
}


def stability_findings(table: StabilityTable) -> Findings:
    """Describe a table from `rank_stability`."""
    plot = picture(
        lambda axes: plot_stability(table, axes),
        (WIDTH, 3.6),
        "Rank stability against order",
        "A higher order has more parameters to estimate from the same data.",
    )
    found = section(
        "What was found",
        paragraph(stability_advice(table), style="lead"),
        side_by_side(plot, definitions(_MEANINGS)),
        grid(table),
        element("h3", "The top words, and their chance of staying"),
        *(_top_words(table, order) for order in table["order"].tolist()),
    )
    return Findings("Stability of the top words", [found, _confidence(table)], table.settings)


def _top_words(table: StabilityTable, order: int) -> Html:
    words = table.words[table.words["order"] == order]
    firm = np.count_nonzero(words["retention"] >= 0.9)
    summary = f"Order {order}: {firm:,} of {len(words):,} stay at least 9 times in 10"
    return folded(summary, grid(words[:LISTED_WORDS][[c for c in words.columns if c != "order"]]))


def _confidence(table: StabilityTable) -> Html:
    replicates = table.settings["replicates"]
    return section(
        "How sure we are",
        paragraph(
            f"At each order the fitted model was taken as true, and refitted {replicates:,} times "
            "to random counts such as another sample of the same size would give. The words were "
            "ranked again by score under each refit, with their observed counts held fixed."
        ),
        paragraph(
            "Each figure is a mean over those refits. The standard error of a rate is at most "
            f"{50 / math.sqrt(replicates):.2g} percentage points."
        ),
        paragraph(
            "This measures estimation error alone. A low order ranks words steadily, but may "
            "describe the sequences poorly."
        ),
    )
