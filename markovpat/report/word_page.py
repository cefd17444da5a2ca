"""What a report says about a word table or a pattern table."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from markovpat.markov.model import LETTERS_PER_PARAMETER
from markovpat.report.digest import LISTED_ROWS, WordDigest
from markovpat.report.markup import (
    Findings,
    Html,
    code,
    counted,
    definitions,
    element,
    folded,
    grid,
    paragraph,
    section,
    side_by_side,
    tiles,
)
from markovpat.report.pictures import picture
from markovpat.report.table_plots import plot_counts, plot_scores, scores_size
from markovpat.report.words import SIGNIFICANCE, most_exceptional, row_names, significant
from markovpat.table import Table
from markovpat.table.display import format_log10, format_number

PLOTTED_ROWS = 20

_TITLES = {"word": "Exceptional words", "pattern": "Pattern counts", "motif": "Motif enrichment"}
_MEANINGS = {
    "order": "How many preceding letters the model looks at.",
    "observed": "The count in the sequences.",
    "expected": "The count that the Markov model predicts.",
    "ratio": "Observed over expected.",
    "score": "Minus log10 of the chance of a count this high or, with a minus sign, this low, "
    "if the fitted model were the true one. A score of 6 is one chance in a million.",
    "sigma": "The standard deviation of the score that comes from estimating the model.",
    "adjusted_score": "The score, allowing for estimation.",
    "qvalue": "The lowest false discovery rate at which this row is significant, in a "
    "two-sided test of the adjusted score.",
}


def word_findings(digest: WordDigest) -> Findings:
    """Describe a table from `word_table`, `pattern_table` or `motif_enrichment`."""
    table = digest.rows()
    noun = next((name for name in _TITLES if name in table), "word")
    title = _TITLES[noun]
    if not len(table):
        return Findings(
            title, [section("What was found", paragraph(f"No {noun} is listed."))], table.settings
        )
    # These two restate the adjusted score, and would push the q-value off the page.
    table = table[[name for name in table.columns if name not in ("z", "pvalue")]]
    listed = most_exceptional(table, LISTED_ROWS)
    shown = most_exceptional(listed, PLOTTED_ROWS)
    meanings = {name: text for name, text in _MEANINGS.items() if name in table}
    found = section(
        "What was found",
        _headline(table, noun),
        _scope(table.settings, noun),
        _totals(digest, table, noun),
        _pictures(table, shown, noun),
        *_listing(table, listed, shown, noun),
        folded("What the columns mean", definitions(meanings)),
    )
    return Findings(
        title, [found, section("How sure we are", *_confidence(shown, noun))], table.settings
    )


def _headline(table: Table, noun: str) -> Html:
    parts: list[str] = []
    for direction, mask in zip(("over", "under"), significant(table), strict=True):
        if len(rows := np.flatnonzero(mask)):
            best = table[[rows[np.abs(table["adjusted_score"][rows]).argmax()]]]
            row = best.row(0)
            expected = f"{row.expected:,.0f}" if row.expected >= 100 else f"{row.expected:.3g}"
            parts += [
                f"The most significantly {direction}-represented {noun} listed is ",
                code(row_names(best)[0]),
                f", with a count of {row.observed:,} where {expected} would be "
                f"expected (q = {format_log10(row.log10('qvalue'))}). ",
            ]
    nothing = f"No {noun} listed departs significantly from the model (q < {SIGNIFICANCE})."
    return paragraph(*(parts or [nothing]), style="lead")


def _scope(settings: Mapping[str, Any], noun: str) -> Html:
    """What a reader must know to take the counts the right way."""
    remarks = {
        ("strands", "forward"): "Counts are of the sequences as written, on one strand.",
        ("strands", "both"): f"Each row counts a {noun} together with its reverse complement.",
        ("counting", "non-overlapping"): "Occurrences that overlap an earlier one do not count.",
        ("counting", "presence"): f"A count is the number of records that hold the {noun}.",
        ("per_record", True): "Each record is scored, and given its q-values, on its own.",
    }
    made = (text for (name, value), text in remarks.items() if settings.get(name) == value)
    return paragraph(" ".join(made), style="faint")


def _totals(digest: WordDigest, table: Table, noun: str) -> Html:
    figures = {f"{noun}s listed": f"{digest.listed:,}"}
    over = table["adjusted_score"] >= 0
    for direction, passed, side in (("over", digest.over, over), ("under", digest.under, ~over)):
        # A table cut to one end says nothing about the other.
        if side.any():
            figures[f"of them {direction}-represented at q < {SIGNIFICANCE}"] = f"{passed:,}"
    if isinstance(order := table.settings.get("order"), int):
        figures["order of the Markov model"] = str(order)
    return tiles(figures)


def _pictures(table: Table, shown: Table, noun: str) -> Html:
    width, height = scores_size(len(shown))
    return side_by_side(
        picture(
            lambda axes: plot_scores(shown, axes),
            (width, height),
            f"The most exceptional {noun}s",
            "In order of adjusted score. Each bar shows how far the score could move if the "
            "model were fitted to another sample of the same size. "
            f"Grey marks q ≥ {SIGNIFICANCE}.",
        ),
        picture(
            lambda axes: plot_counts(table, axes),
            (width, max(height, 3.6)),
            "Observed against expected",
            f"Each point is a {noun}. On the dashed line, a count is what the model predicts.",
        ),
    )


def _listing(table: Table, listed: Table, shown: Table, noun: str) -> list[Html]:
    if len(shown) == len(table):
        return [element("h3", f"Every {noun} listed"), grid(table)]
    more = (
        f"All {len(table)}" if len(listed) == len(table) else f"The {len(listed)} most exceptional"
    )
    return [
        element("h3", f"{len(shown)} {noun}s from the ends of the ranking"),
        grid(shown),
        folded(f"{more} {noun}s", grid(listed)),
    ]


def _confidence(shown: Table, noun: str) -> list[Html]:
    passed = int(np.logical_or(*significant(shown)).sum())
    verdict = (
        f"Significant at q < {SIGNIFICANCE}: {passed} of {counted(len(shown), noun)} plotted. "
    )
    return [
        paragraph(
            element("b", verdict),
            f"The q-values allow for the number of {noun}s tested, and for any error that comes "
            "from estimating the model.",
        ),
        paragraph(_estimation_error(shown, noun)),
        *(paragraph(text, style="caution") for text in _cautions(shown, noun)),
        paragraph(
            f"A significant {noun} is one that the model does not explain, and a model of order m "
            "knows only the counts of words of m + 1 letters. Repeats, codon usage and mixed "
            "composition can all make a count exceptional, so significance alone shows no function."
        ),
    ]


def _estimation_error(shown: Table, noun: str) -> str:
    shown = shown[np.isfinite(shown["score"]) & np.isfinite(shown["sigma"])]
    if shown.settings.get("training") == "given":
        return "The model was given outright, so it has no estimation error and sigma is 0."
    if len(shown) < 2:
        return "Sigma tells how far a score could move with another sample to fit the model to."
    sigma, size = np.median(shown["sigma"]), np.median(np.abs(shown["score"]))
    return (
        f"Among these {noun}s the median sigma is {format_number(sigma)}, beside a median score of "
        f"{format_number(size)} in absolute value. Where two bars overlap, estimation error alone "
        "could swap the two ranks."
    )


def _cautions(shown: Table, noun: str) -> Iterator[str]:
    letters = shown.settings.get("letters_per_parameter", LETTERS_PER_PARAMETER)
    if shown.settings.get("order") and letters < LETTERS_PER_PARAMETER:
        yield (
            f"The order is too high for a stable ranking: the model has {letters:,g} letters per "
            f"parameter, where {LETTERS_PER_PARAMETER:,} are advised."
        )
    if impossible := int(np.isinf(shown["score"]).sum()):
        yield (
            f"The fitted model rules out {impossible} of the counts plotted, which makes "
            "the score infinite. Rely on the adjusted score there, or lower the order."
        )
