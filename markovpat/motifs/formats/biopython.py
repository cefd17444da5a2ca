"""Converting motifs to and from ``Bio.motifs``."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from markovpat.errors import UsageError
from markovpat.motifs.background import letter_frequencies
from markovpat.motifs.motif import Motif


def from_biopython(motif: Any) -> Motif:
    """Our form of a Biopython motif: its counts, names and E-value."""
    if getattr(motif, "counts", None) is None:
        raise UsageError(f"expected a Motif or a Bio.motifs motif, got {type(motif).__name__}")
    letters = sorted(motif.alphabet, key=str.upper)
    # A TRANSFAC motif is a dictionary of its keyed lines; a JASPAR one has a matrix_id.
    keyed = [motif.get("AC"), motif.get("ID")] if isinstance(motif, dict) else []
    titles = dict.fromkeys(filter(None, [*keyed, getattr(motif, "matrix_id", None), motif.name]))
    name, description, *_ = [*titles, "", ""]
    evalue = getattr(motif, "evalue", None)
    return Motif.from_counts(
        np.array([motif.counts[letter] for letter in letters]).T,
        "".join(letters).upper(),
        name=name,
        description=description,
        log10_evalue=math.log10(evalue) if evalue else None,
    )


def to_biopython(motif: Motif) -> Any:
    """Biopython's form of a motif: a JASPAR one, since only that class has both names."""
    try:
        from Bio.motifs import jaspar
    except ImportError:
        raise UsageError(
            "this needs Biopython (the bio extra); run: pip install biopython"
        ) from None
    letters = motif.alphabet.letters
    counts = dict(zip(letters, motif.counts.T.tolist(), strict=True))
    converted = jaspar.Motif(motif.name, motif.description or motif.name, letters, counts=counts)
    converted.evalue = motif.evalue
    if motif.background is not None:
        frequencies = letter_frequencies(motif.background).tolist()
        converted.background = dict(zip(letters, frequencies, strict=True))
    return converted
