"""Motif files: MEME, JASPAR, TRANSFAC and HOMER.

Each format's module has ``recognises(lines)``, ``parse(lines)`` and ``render(motifs)``.
"""

from __future__ import annotations

from pathlib import PurePath

from markovpat import files
from markovpat.errors import UsageError, check_choice
from markovpat.motifs.formats import homer, jaspar, meme, transfac
from markovpat.motifs.formats.text import read_lines
from markovpat.motifs.motif import Motif, MotifSource, as_motifs

# In the order of detection. JASPAR is last because its raw layout has no mark of its own.
FORMATS = {"meme": meme, "transfac": transfac, "homer": homer, "jaspar": jaspar}
_SUFFIXES = {".jaspar": "jaspar", ".transfac": "transfac", ".homer": "homer", ".motif": "homer"}


def read_motifs(path: files.PathLike, *, format: str | None = None) -> list[Motif]:
    """Read every motif in a file.

    Parameters
    ----------
    path : str or path
        A MEME, JASPAR, TRANSFAC or HOMER file, or the text output of MEME or STREME. It may be
        compressed, and "-" is standard input.
    format : {"meme", "jaspar", "transfac", "homer"}, optional
        Detected from the content when omitted.

    Returns
    -------
    list of Motif
        In the order of the file. A malformed motif raises `FormatError`; none is skipped.
    """
    check_choice("format", format, [None, *FORMATS])
    lines = read_lines(path, "motifs")
    if format is not None:
        return FORMATS[format].parse(lines)
    for module in FORMATS.values():
        if module.recognises(lines):
            return module.parse(lines)
    raise lines[0].unexpected("motifs in MEME, JASPAR, TRANSFAC or HOMER format")


def write_motifs(motifs: MotifSource, path: files.PathLike, format: str | None = None) -> None:
    """Write motifs to a file, which appears whole or not at all.

    Parameters
    ----------
    motifs : Motif, the path of a motif file, or a list of these
    path : str or path
        Compressed if its suffix says so; "-" is standard output.
    format : {"meme", "jaspar", "transfac", "homer"}, optional
        By default MEME, unless the suffix is .jaspar, .transfac, .homer or .motif.
    """
    check_choice("format", format, [None, *FORMATS])
    if not (motifs := as_motifs(motifs)):
        raise UsageError("there are no motifs to write")
    named = [_SUFFIXES[suffix] for suffix in PurePath(path).suffixes[-2:] if suffix in _SUFFIXES]
    lines = FORMATS[format or (named[-1] if named else "meme")].render(motifs)
    text = "".join(f"{line}\n" for line in lines)
    with files.open_output(path) as output:
        output.write(text.encode(errors="replace"))
