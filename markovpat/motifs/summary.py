"""A table with one row for each discovered motif."""

from __future__ import annotations

import math
from collections.abc import Sequence

from markovpat.motifs.discovery.rounds import SIGNIFICANCE
from markovpat.motifs.motif import Motif
from markovpat.table import Log10, Table


def is_significant(motif: Motif) -> bool:
    """Whether the motif has an E-value, and one that chance does not explain."""
    return motif.log10_evalue is not None and motif.log10_evalue < math.log10(SIGNIFICANCE)


def summary_table(motifs: Sequence[Motif], *, known: bool = False) -> Table:
    """Describe each motif, with a column for its match in a database if ``known``."""
    logarithms = [math.nan if each.log10_evalue is None else each.log10_evalue for each in motifs]
    table = Table(
        {
            "motif": [motif.name for motif in motifs],
            "consensus": [motif.consensus for motif in motifs],
            "width": [motif.width for motif in motifs],
            "sites": [round(motif.site_count) for motif in motifs],
            "palindromic": ["yes" if motif.palindromic else "no" for motif in motifs],
            "evalue": Log10(logarithms),
            "verdict": [f"{'' if is_significant(each) else 'not '}significant" for each in motifs],
        }
    )
    names = [motif.description or "-" for motif in motifs]
    return table.with_columns(known=names) if known else table
