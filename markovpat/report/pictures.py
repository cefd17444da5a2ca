"""Drawing a plot into the page itself."""

from __future__ import annotations

import io
import threading
import warnings
from base64 import b64encode
from collections.abc import Callable
from typing import TYPE_CHECKING

from markovpat.report.markup import Html, element

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Text stays text, so that the browser's fonts draw any script; a fixed salt makes pages repeatable.
_SVG_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "markovpat"}
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
_PIXELS_PER_INCH = 96

# Matplotlib's settings and its font cache are shared by all threads.
_drawing = threading.Lock()


def picture(
    plot: Callable[[Axes], object], size: tuple[float, float], subject: str, caption: str = ""
) -> Html:
    """A captioned figure of this size in inches, whatever the user's own matplotlib style is."""
    from matplotlib import style
    from matplotlib.figure import Figure

    svg = io.BytesIO()
    with _drawing, style.context(["default", _SVG_SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(figsize=size, layout="constrained")
        plot(figure.add_subplot())
        figure.savefig(svg, format="svg", dpi=200, metadata=_NO_METADATA)
    image = element(
        "img",
        src=f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}",
        alt=subject,
        width=f"{size[0] * _PIXELS_PER_INCH:.0f}",
    )
    if not caption:
        return element("figure", image)
    return element("figure", image, element("figcaption", element("b", f"{subject}. "), caption))
