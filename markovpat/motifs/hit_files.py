"""Tables of hits as lines of TSV, BED6 or GFF3."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, cast

import numpy as np

from markovpat.motifs.formats.text import one_word
from markovpat.table import Column, Labels, Table

if TYPE_CHECKING:
    from markovpat.arrays import Integers
    from markovpat.motifs.motif import Motif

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
        self._motifs = [_attributes(motif) if format == "gff3" else motif.name for motif in motifs]
        self._stranded = motifs[0].alphabet.complementable

    def header(self, hits: Table) -> bytes:
        """What comes before the first hit."""
        return {"tsv": hits.tsv_header(), "bed": b"", "gff3": b"##gff-version 3\n"}[self._format]

    def rows(self, hits: Table) -> bytes | memoryview:
        """A line for each hit."""
        if self._format == "tsv" or not len(hits):
            return hits.tsv_rows()
        if not self._stranded:
            hits = hits.with_columns(strand=_constant(".", hits))
        motifs = Labels(cast(Labels, hits.stored("motif")).indices, self._motifs)
        if self._format == "gff3":
            return self._gff3(hits, motifs)
        scores = np.rint(np.minimum(-10 * hits.log10("pvalue"), 1000)).astype(np.int64)
        return bed_rows(hits, motifs, scores)

    def _gff3(self, hits: Table, motifs: Labels) -> bytes:
        columns: dict[str, Column] = {
            "seqid": _relabelled(hits.stored("sequence"), _seqid),
            "source": _constant("markovpat", hits),
            "type": _constant("nucleotide_motif" if self._stranded else "sequence_motif", hits),
            "start": hits["start"] + 1,
            "end": hits["end"],
            "score": hits["score"],
            "strand": hits.stored("strand"),
            "phase": _constant(".", hits),
            "attributes": motifs,
        }
        for name in ("pvalue", "qvalue", "match"):
            if name in hits:
                columns |= {f"{name} key": _constant(f";{name}=", hits), name: hits.stored(name)}
        # The attributes are formatted as cells of their own, then joined by dropping their tabs.
        text = np.frombuffer(Table(columns).tsv_rows(), dtype=np.uint8)
        tabs = np.flatnonzero(text == ord("\t")).reshape(len(hits), -1)
        return np.delete(text, tabs[:, 8:].ravel()).tobytes().replace(_QUOTE.encode(), b'"')


def bed_rows(hits: Table, names: Labels, scores: Integers) -> bytes:
    """BED6 lines for a table with ``sequence``, ``start``, ``end`` and ``strand``."""
    columns: dict[str, Column] = {
        "chrom": _relabelled(hits.stored("sequence"), _bed_text),
        "start": hits["start"],
        "end": hits["end"],
        "name": _relabelled(names, lambda name: _bed_text(name)[:_BED_NAME_LENGTH]),
        "score": scores,
        "strand": hits.stored("strand"),
    }
    return bytes(Table(columns).tsv_rows()).replace(_QUOTE.encode(), b'"')


def _bed_text(name: str) -> str:
    return one_word(name).replace('"', _QUOTE)


def _relabelled(column: Column, escape: Callable[[str], str]) -> Labels:
    labels = cast(Labels, column).compact()
    # Names seldom need escaping, and one look at all of them is far quicker than a call for each.
    fit = all(labels.names) and max(map(len, labels.names), default=0) <= _BED_NAME_LENGTH
    if fit and not _UNSAFE_IN_SEQID.search("".join(labels.names)):
        return labels
    return Labels(labels.indices, [escape(name) for name in labels.names])


def _constant(text: str, hits: Table) -> Labels:
    return Labels(np.zeros(len(hits), dtype=np.int64), [text])


def _attributes(motif: Motif) -> str:
    values = {"Name": motif.name, "Alias": motif.description}
    pairs = (
        f"{key}={_escaped(text, _UNSAFE_IN_ATTRIBUTE)}" for key, text in values.items() if text
    )
    return ";".join(pairs).replace('"', _QUOTE)


def _seqid(name: str) -> str:
    return _escaped(name, _UNSAFE_IN_SEQID) or "."


def _escaped(text: str, unsafe: re.Pattern[str]) -> str:
    def percent(match: re.Match[str]) -> str:
        return "".join(f"%{byte:02X}" for byte in match[0].encode(errors="replace"))

    return unsafe.sub(percent, text)
