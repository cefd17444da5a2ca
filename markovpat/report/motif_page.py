"""What a report says about discovered motifs."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from markovpat.motifs.motif import Motif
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
from markovpat.report.words import SIGNIFICANCE
from markovpat.sequences.collection import Sequences, SequenceSource, as_sequences
from markovpat.table import Log10, Table
from markovpat.table.display import format_log10

LISTED_SITES = 50


def motif_findings(motifs: Sequence[Motif], source: SequenceSource | None) -> Findings:
    """Describe motifs, with the places of their sites if the sequences are given."""
    if not motifs:
        return Findings("Motifs", [section("What was found", paragraph("No motif was found."))], {})
    sequences = None if source is None else as_sequences(source, motifs[0].alphabet)
    found = section("What was found", _headline(motifs, sequences), grid(_overview(motifs)))
    details = [_motif_section(rank, motif, sequences) for rank, motif in enumerate(motifs, 1)]
    return Findings("Motifs", [found, *details, _confidence()], {})


def _is_significant(motif: Motif) -> bool:
    return motif.log10_evalue is not None and motif.log10_evalue < math.log10(SIGNIFICANCE)


def _headline(motifs: Sequence[Motif], sequences: Sequences | None) -> Html:
    parts: list[str] = []
    if sequences is not None:
        letters = counted(int(sequences.lengths.sum()), "letter")
        parts.append(
            f"The search covered {counted(len(sequences), 'sequence')}, {letters} in all. "
        )
    passed = list(filter(_is_significant, motifs))
    parts.append(
        f"Significant at E < {SIGNIFICANCE}: {len(passed)} of {counted(len(motifs), 'motif')}."
    )
    if passed:
        best = passed[0]
        parts += [" The best is ", code(best.consensus)]
        if best.known is not None:
            parts.append(f", which resembles {best.known.description or best.known.name}")
        parts.append(".")
    return paragraph(*parts, style="lead")


def _known_name(motif: Motif) -> str:
    return "" if motif.known is None else f"{motif.known.name} {motif.known.description}".strip()


def _overview(motifs: Sequence[Motif]) -> Table:
    evalues = [np.nan if motif.log10_evalue is None else motif.log10_evalue for motif in motifs]
    table = Table(
        {
            "motif": [str(rank) for rank in range(1, len(motifs) + 1)],
            "consensus": [motif.consensus for motif in motifs],
            "width": [motif.width for motif in motifs],
            "sites": [round(motif.site_count) for motif in motifs],
            "evalue": Log10(evalues),
            "significant": ["yes" if _is_significant(motif) else "no" for motif in motifs],
        }
    )
    known = list(map(_known_name, motifs))
    return table.with_columns(resembles=known) if any(known) else table


def _motif_section(rank: int, motif: Motif, sequences: Sequences | None) -> Html:
    parts = []
    if motif.log10_evalue is not None and not _is_significant(motif):
        text = "Not significant: the search finds motifs this good in sequences that have none."
        parts.append(paragraph(text, style="caution"))
    parts += [_logos(motif), _figures(motif, sequences)]
    if motif.known is not None:
        strand = " on the reverse strand" if motif.known.strand == "-" else ""
        detail = f"{strand}, with a mean column correlation of {motif.known.correlation:.2f}."
        parts.append(
            paragraph("The closest known motif is ", element("b", _known_name(motif)), detail)
        )
    parts.append(side_by_side(*_diagnostics(motif, sequences)))
    if motif.sites is not None and len(motif.sites):
        best = motif.sites[np.argsort(-motif.sites["score"], kind="stable")[:LISTED_SITES]]
        which = "The sites" if len(best) == len(motif.sites) else f"The {len(best)} best sites"
        note = "Coordinates are 0-based and half-open, as in BED. The match reads along the motif."
        columns = [name for name in best.columns if name != "motif"]
        parts.append(folded(which, grid(best[columns]), paragraph(note, style="faint")))
    return section(f"Motif {rank}: {motif.name}", *parts)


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
    shape = f"{motif.width} {'palindromic ' * motif.palindromic}positions"
    figures[f"bits in {shape}"] = f"{motif_plots.information(motif).sum():.1f}"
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
            "The E-value is the number of motifs this good that the same search would be expected "
            "to find in sequences with no motif. The search always returns its best candidates, "
            f"so disregard those with an E-value of {SIGNIFICANCE} or more."
        ),
        paragraph(
            "A significant motif is one that the background does not explain. Repeats and "
            "duplicated sequences give such motifs too. A site's p-value measures its fit to the "
            "motif that was learnt from it, so it is not independent evidence."
        ),
    )
