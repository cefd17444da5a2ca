"""One self-contained HTML page for a result."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from markovpat import __version__
from markovpat.errors import UsageError
from markovpat.files import PathLike, open_output
from markovpat.motifs.motif import MotifSource, as_motifs
from markovpat.report.digest import WordDigest
from markovpat.report.extra import check_plot_extra
from markovpat.report.markup import Findings, Html, definitions, element, paragraph, section
from markovpat.report.motif_page import motif_findings
from markovpat.report.stability_page import stability_findings
from markovpat.report.style import STYLE
from markovpat.report.word_page import word_findings
from markovpat.sensitivity.stability import StabilityTable
from markovpat.table import Table

if TYPE_CHECKING:
    from markovpat.sequences.sources import SequenceSource

Result: TypeAlias = Table | WordDigest | MotifSource

# The policy has the browser enforce what the page promises: no script, and no network.
_HEAD = f"""<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>{STYLE}</style>
"""


def write_report(
    result: Result,
    path: PathLike,
    *,
    sequences: SequenceSource | None = None,
    subject: str = "",
    settings: Mapping[str, Any] | None = None,
    command: Sequence[str] = (),
) -> None:
    """Write an HTML page: what was found, how sure it is, and how to reproduce it.

    Parameters
    ----------
    result : Table, or motifs
        From `word_table`, `pattern_table`, `motif_enrichment`, `rank_stability` or `find_motifs`.
    path : path
        The page, which is written whole or not at all.
    sequences : sequences, optional
        Those that were searched for motifs. With them, the page shows where the sites lie.
    subject : str, optional
        What was analysed, shown under the title.
    settings : mapping, optional
        Options to list, beside a table's own ``settings``.
    command : list of str, optional
        The command line that gave the result.
    """
    check_plot_extra()
    findings = _findings(result, sequences)
    listed = {**findings.settings, **(settings or {})}
    page = [
        element("title", f"{findings.title}: {subject}" if subject else findings.title),
        element("header", element("h1", findings.title), paragraph(subject)),
        element("main", *findings.sections, _reproduction(listed, command)),
    ]
    with open_output(path) as file:
        file.write((_HEAD + "\n".join(page) + "\n</html>\n").encode())


def _findings(result: Result, sequences: SequenceSource | None) -> Findings:
    if isinstance(result, WordDigest):
        return word_findings(result)
    if not isinstance(result, Table):
        return motif_findings(as_motifs(result), sequences)
    if isinstance(result, StabilityTable):
        return stability_findings(result)
    if all(
        name in result for name in ("observed", "expected", "sigma", "adjusted_score", "qvalue")
    ):
        digest = WordDigest()
        digest.add(result)
        return word_findings(digest)
    raise UsageError("a report needs a word, pattern or stability table, or a list of motifs")


def _reproduction(settings: Mapping[str, Any], command: Sequence[str]) -> Html:
    shown = {name: _setting(value) for name, value in settings.items() if value is not None}
    return section(
        "How to reproduce it",
        *([element("pre", shlex.join(command))] if command else []),
        definitions({**shown, "markovpat": __version__}),
    )


def _setting(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list | tuple | range) else str(value)
