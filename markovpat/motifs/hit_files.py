"""Tables of hits as lines of TSV, BED6 or GFF3."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import cast

import numpy as np

from markovpat.motifs.formats.text import one_word
from markovpat.motifs.motif import Motif
from markovpat.table import Column, Labels, Table

FORMATS = ("tsv", "bed", "gff3")

_BED_NAME_LENGTH = 255
_UNSAFE_IN_SEQID = re.compile(r"[^a-zA-Z0-9.:^*$@!+_?|-]")
_UNSAFE_IN_ATTRIBUTE = re.compile(r"[\x00-\x1f\x7f%;=&,]")
# The TSV formatter would quote a cell with a quotation mark, which neither format understands.
# Both are rid of control characters by then, so one of those can stand in for it.
_QUOTE = "\x01"


class HitWriter:
    """Formats the hits of some motifs. Threads may share it."""

    def __init__(self, format: str, motifs: Sequence[Motif]) -> None:
        self._format = format
        label = _attributes if format == "gff3" else _bed_name
        self._motifs = [label(motif).replace('"', _QUOTE) for motif in motifs]
        self._stranded = motifs[0].alphabet.complementable

    def header(self, hits: Table) -> bytes:
        """What comes before the first hit."""
        return {"tsv": hits.tsv_header(), "bed": b"", "gff3": b"##gff-version 3\n"}[self._format]

    def rows(self, hits: Table) -> bytes | memoryview:
        """A line for each hit."""
        if self._format == "tsv" or not len(hits):
            return hits.tsv_rows()
        text = self._bed(hits) if self._format == "bed" else self._gff3(hits)
        return text.replace(_QUOTE.encode(), b'"')

    def _bed(self, hits: Table) -> bytes:
        columns: dict[str, Column] = {
            "chrom": _sequences(hits, lambda name: one_word(name).replace('"', _QUOTE)),
            "start": hits["start"],
            "end": hits["end"],
            "name": self._motif_labels(hits),
            "score": np.rint(np.minimum(-10 * hits.log10("pvalue"), 1000)).astype(np.int64),
            "strand": self._strands(hits),
        }
        return bytes(Table(columns).tsv_rows())

    def _gff3(self, hits: Table) -> bytes:
        columns: dict[str, Column] = {
            "seqid": _sequences(hits, lambda name: _escaped(name, _UNSAFE_IN_SEQID) or "."),
            "source": _constant("markovpat", hits),
            "type": _constant("nucleotide_motif" if self._stranded else "sequence_motif", hits),
            "start": hits["start"] + 1,
            "end": hits["end"],
            "score": hits["score"],
            "strand": self._strands(hits),
            "phase": _constant(".", hits),
            "attributes": self._motif_labels(hits),
        }
        for name in ("pvalue", "qvalue", "match"):
            if name in hits:
                columns |= {f"{name} key": _constant(f";{name}=", hits), name: hits.stored(name)}
        # The attributes are formatted as cells of their own, then joined by dropping their tabs.
        text = np.frombuffer(Table(columns).tsv_rows(), dtype=np.uint8)
        tabs = np.flatnonzero(text == ord("\t")).reshape(len(hits), -1)
        return np.delete(text, tabs[:, 8:].ravel()).tobytes()

    def _motif_labels(self, hits: Table) -> Labels:
        return Labels(cast(Labels, hits.stored("motif")).indices, self._motifs)

    def _strands(self, hits: Table) -> Column:
        return hits.stored("strand") if self._stranded else _constant(".", hits)


def _constant(text: str, hits: Table) -> Labels:
    return Labels(np.zeros(len(hits), dtype=np.int64), [text])


def _sequences(hits: Table, escape: Callable[[str], str]) -> Labels:
    labels = cast(Labels, hits.stored("sequence")).compact()
    return Labels(labels.indices, [escape(name) for name in labels.names])


def _bed_name(motif: Motif) -> str:
    return one_word(motif.name)[:_BED_NAME_LENGTH]


def _attributes(motif: Motif) -> str:
    values = {"Name": motif.name, "Alias": motif.description}
    return ";".join(
        f"{key}={_escaped(value, _UNSAFE_IN_ATTRIBUTE)}" for key, value in values.items() if value
    )


def _escaped(text: str, unsafe: re.Pattern[str]) -> str:
    def percent(match: re.Match[str]) -> str:
        return "".join(f"%{byte:02X}" for byte in match[0].encode(errors="replace"))

    return unsafe.sub(percent, text)
