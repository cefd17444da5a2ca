"""The pieces of a page. Every string is escaped unless it is already `Html`."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape
from typing import Any, NamedTuple

from markovpat.table import Table
from markovpat.table.display import as_html, printable


class Html(str):
    """Markup that this module built, as opposed to text."""


class Findings(NamedTuple):
    """The part of a report that depends on the analysis."""

    title: str
    sections: list[Html]
    settings: Mapping[str, Any]


def element(tag: str, *children: str, style: str = "", **attributes: str) -> Html:
    """An element with these children. ``style`` is its class in the style sheet."""
    if style:
        attributes["class"] = style
    opening = tag + "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    content = "".join(c if isinstance(c, Html) else escape(printable(c)) for c in children)
    return Html(f"<{opening}>" if tag == "img" else f"<{opening}>{content}</{tag}>")


def code(text: str) -> Html:
    """A word, a name or an option within a sentence."""
    return element("code", text)


def paragraph(*children: str, style: str = "") -> Html:
    """A paragraph."""
    return element("p", *children, style=style)


def section(heading: str, *children: Html) -> Html:
    """A part of the page under its heading."""
    return element("section", element("h2", heading), *children)


def side_by_side(*children: Html) -> Html:
    """Columns on a wide screen, and a stack on a narrow one."""
    return element("div", *children, style="columns")


def tiles(figures: Mapping[str, str]) -> Html:
    """A row of headline figures, by caption."""
    boxes = (element("div", element("b", value), caption) for caption, value in figures.items())
    return element("div", *boxes, style="tiles")


def definitions(entries: Mapping[str, str]) -> Html:
    """Terms and what they stand for."""
    pairs = ((element("dt", term), element("dd", text)) for term, text in entries.items())
    return element("dl", *(part for pair in pairs for part in pair))


def folded(summary: str, *children: Html) -> Html:
    """Detail that opens on a click."""
    return element("details", element("summary", summary), *children)


def grid(table: Table) -> Html:
    """Every row of a table, which scrolls sideways where the screen is too narrow."""
    return element("div", Html(as_html(table, len(table))), style="scroll", tabindex="0")


def counted(number: int, noun: str) -> str:
    """Such as "1 word" or "1,200 words"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
