"""What a report says about discovered motifs."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from markovpat.motifs.discovery.rounds import SIGNIFICANCE
from markovpat.motifs.motif import Motif
from markovpat.motifs.summary import is_significant, summary_table
from markovpat.report import motif_plots
from markovpat.report.markup import (
    Findings,
    Html,
    code,
    counted,
    element,
    folded,
    grid,
    paragraph,
    section,
    side_by_side,
    tiles,
)
from markovpat.report.pictures import picture
from markovpat.report.sites import place_sites
from markovpat.sequences.collection import Sequences, as_sequences
from markovpat.sequences.sources import SequenceSource
from markovpat.table.display import format_log10

LISTED_SITES = 50

_VERDICT = ("evalue", "verdict")


def motif_findings(motifs: Sequence[Motif], source: SequenceSource | None) -> Findings:
    """Describe motifs, with the places of their sites if the sequences are given."""
    if not motifs:
        return Findings("Motifs", [section("What was found", paragraph("No motif was found."))], {})
    sequences = None if source is None else as_sequences(source, motifs[0].alphabet)
    overview = summary_table(motifs, known=any(motif.known for motif in motifs))
    details = [_motif_section(motif, sequences) for motif in motifs]
    if any(motif.log10_evalue is None for motif in motifs):  # Such as those of a database.
        overview = overview[[name for name in overview.columns if name not in _VERDICT]]
        return Findings("Motifs", [section("Summary", grid(overview)), *details], {})
    found = section("What was found", _headline(motifs, sequences), grid(overview))
    return Findings("Motifs", [found, *details, _confidence()], {})


def _headline(motifs: Sequence[Motif], sequences: Sequences | None) -> Html:
    parts: list[str] = []
    if sequences is not None:
        letters = counted(int(sequences.lengths.sum()), "letter")
        parts.append(
            f"The search covered {counted(len(sequences), 'sequence')}, {letters} in all. "
        )
    passed = list(filter(is_significant, motifs))
    parts.append(
        f"Of {counted(len(motifs), 'motif')} found, {len(passed) or 'none'} "
        f"{'are' if len(passed) > 1 else 'is'} significant (E < {SIGNIFICANCE})."
    )
    if passed:
        best = passed[0]
        parts += [" The best is ", code(best.consensus)]
        if best.known is not None:
            parts.append(f", which resembles {best.known.description or best.known.name}")
        parts.append(".")
    return paragraph(*parts, style="lead")


def _motif_section(motif: Motif, sequences: Sequences | None) -> Html:
    parts = []
    if motif.log10_evalue is not None and not is_significant(motif):
        text = "Not significant: sequences with no motif could give one this good by chance."
        parts.append(paragraph(text, style="caution"))
    parts += [_logos(motif), _figures(motif, sequences)]
    if motif.known is not None:
        known = f"{motif.known.name} {motif.known.description}".strip()
        strand = " on the reverse strand" if motif.known.strand == "-" else ""
        detail = f"{strand}, with a mean column correlation of {motif.known.correlation:.2f}."
        parts.append(paragraph("The closest known motif is ", element("b", known), detail))
    parts.append(side_by_side(*_diagnostics(motif, sequences)))
    if motif.sites is not None and len(motif.sites):
        best = motif.sites[np.argsort(-motif.sites["score"], kind="stable")[:LISTED_SITES]]
        which = "The sites" if len(best) == len(motif.sites) else f"The {len(best)} best sites"
        note = "Coordinates are 0-based and half-open, as in BED. The match reads along the motif."
        columns = [name for name in best.columns if name != "motif"]
        parts.append(folded(which, grid(best[columns]), paragraph(note, style="faint")))
    return section(motif.name, *parts)


def _logos(motif: Motif) -> Html:
    def logo(shown: Motif, subject: str) -> Html:
        size = motif_plots.logo_size(shown)
        return picture(lambda axes: motif_plots.plot_logo(shown, axes), size, subject)

    forward = logo(motif, f"Logo of {motif.consensus}")
    if motif.palindromic or motif.alphabet.name != "dna":
        return forward
    reverse = logo(motif.reverse_complement(), "Logo of the reverse complement")
    return element("div", forward, folded("Reverse complement", reverse))


def _figures(motif: Motif, sequences: Sequences | None) -> Html:
    figures = {}
    if motif.log10_evalue is not None:
        figures["E-value"] = format_log10(motif.log10_evalue)
    figures["sites"] = f"{motif.site_count:,.0f}"
    if sequences is not None and motif.sites is not None:
        holders = len(np.unique(place_sites(motif.sites, sequences).records))
        figures["of the sequences have a site"] = f"{holders / len(sequences):.0%}"
    figures[f"bits in {motif.width} positions"] = f"{motif_plots.information(motif).sum():.1f}"
    return tiles(figures)


def _diagnostics(motif: Motif, sequences: Sequences | None) -> list[Html]:
    pictures = []
    size = motif_plots.SMALL_SIZE
    if sequences is not None and motif.sites is not None:
        size = motif_plots.positions_size(sequences)
        caption = "Sites that gather in one place, such as a peak's summit, support the motif."
        pictures.append(
            picture(
                lambda axes: motif_plots.plot_positions(motif, sequences, axes),
                size,
                "Where the sites lie",
                caption,
            )
        )
    if motif.trace is not None:
        caption = "A chain that has found its motif climbs, then stays level."
        pictures.append(
            picture(
                lambda axes: motif_plots.plot_trace(motif, axes),
                size,
                "The sampler's trace",
                caption,
            )
        )
    return pictures


def _confidence() -> Html:
    return section(
        "How sure we are",
        paragraph(
            "The E-value allows for the whole search: in sequences drawn from the background, the "
            "chance of an E-value below x is at most x. The search always returns its best "
            f"candidates, so disregard those with an E-value of {SIGNIFICANCE} or more."
        ),
        paragraph(
            "A significant motif is one that the background does not explain. Repeats and "
            "duplicated sequences give such motifs too. A site's p-value measures its fit to the "
            "motif that was learnt from it, so it is not independent evidence."
        ),
    )
