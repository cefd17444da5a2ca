"""Plots of a motif: its logo, the sampler's trace, and where its sites lie."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from markovpat.arrays import Floats
from markovpat.errors import UsageError
from markovpat.report.axes import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PLAIN,
    VERMILION,
    WIDTH,
    label,
    legend_above,
    prepared,
)
from markovpat.report.sites import Places, place_sites
from markovpat.sequences.collection import Sequences, as_sequences
from markovpat.sequences.sources import SequenceSource

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from markovpat.motifs.motif import Motif

SMALL_SIZE = (WIDTH, 2.6)
MAPPED_RECORDS = 30
"""Up to this many records are drawn one by one, and more as a histogram."""

_STRANDS, _COLOURS = ("forward strand", "reverse strand"), [BLUE, ORANGE]
_BASE_COLOURS = {"A": GREEN, "C": BLUE, "G": ORANGE, "TU": VERMILION}
# Polar, amide, basic and acidic residues. The hydrophobic ones stay dark.
_RESIDUE_COLOURS = {"CGSTY": GREEN, "NQ": "#cc79a7", "HKR": BLUE, "DE": VERMILION}
_OTHER_COLOUR = "#30363d"
_VISIBLE_BITS = 0.005  # A lower letter would cover no pixel, and each takes a millisecond.


def logo_size(motif: Motif) -> tuple[float, float]:
    """A figure size, in inches, that gives the letters a good shape."""
    return min(1 + 0.3 * motif.width, 11), 1.9


def plot_logo(motif: Motif, axes: Axes | None = None) -> Axes:
    """Draw a sequence logo, in bits of information over equally likely letters.

    Parameters
    ----------
    motif : Motif
    axes : matplotlib.axes.Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    axes = prepared(axes, logo_size(motif))
    from logomaker import Glyph

    groups = _RESIDUE_COLOURS if motif.alphabet.name == "protein" else _BASE_COLOURS
    colours = {letter: colour for letters, colour in groups.items() for letter in letters}
    heights = motif.probabilities * information(motif)[:, None]
    for position, stack in enumerate(heights, 1):
        floor = 0.0
        for code in np.argsort(stack, kind="stable"):
            letter, ceiling = motif.alphabet.letters[code], floor + stack[code]
            if stack[code] > _VISIBLE_BITS:
                colour = colours.get(letter, _OTHER_COLOUR)
                Glyph(position, letter, floor, ceiling, ax=axes, color=colour, font_weight="bold")
            floor = ceiling
    step = 1 if motif.width <= 25 else 5 if motif.width <= 100 else 25
    most = np.log2(len(motif.alphabet))
    axes.set_xticks(range(step, motif.width + 1, step))
    axes.set_yticks(range(int(most) + 1))
    axes.tick_params("x", length=0, labelsize="small")
    axes.set(xlim=(0.4, motif.width + 0.6), ylim=(0, most), ylabel="Bits")
    return axes


def information(motif: Motif) -> Floats:
    """The bits of information at each position, over equally likely letters."""
    probabilities = motif.probabilities
    logarithms = np.log2(np.where(probabilities > 0, probabilities, 1))
    return np.log2(len(motif.alphabet)) + (probabilities * logarithms).sum(axis=1)


def plot_trace(motif: Motif, axes: Axes | None = None) -> Axes:
    """Plot the log likelihood ratio of the motif's chain after each sweep, or each EM step.

    Parameters
    ----------
    motif : Motif
        From `find_motifs`.
    axes : matplotlib.axes.Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    if motif.trace is None:
        raise UsageError(f"motif {motif.name} has no trace; only find_motifs gives one")
    axes = prepared(axes, SMALL_SIZE)
    axes.plot(np.arange(1, len(motif.trace) + 1), motif.trace, ".-", color=BLUE, lw=1.2, ms=3)
    axes.locator_params("x", integer=True)
    axes.set(xlabel="Sweep", ylabel="Log likelihood ratio")
    return axes


def positions_size(sequences: Sequences) -> tuple[float, float]:
    """A figure size, in inches, that suits the number of records."""
    if len(sequences) > MAPPED_RECORDS:
        return SMALL_SIZE
    return WIDTH, max(SMALL_SIZE[1], 0.9 + 0.16 * len(sequences))


def plot_positions(motif: Motif, sequences: SequenceSource, axes: Axes | None = None) -> Axes:
    """Plot where a motif's sites lie: a map of a few records, or a histogram over many.

    Parameters
    ----------
    motif : Motif
        From `find_motifs`.
    sequences : sequences
        Those that were searched.
    axes : matplotlib.axes.Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    if motif.sites is None:
        raise UsageError(f"motif {motif.name} has no sites; only find_motifs gives them")
    sequences = as_sequences(sequences, motif.alphabet)
    places = place_sites(motif.sites, sequences)
    axes = prepared(axes, positions_size(sequences))
    draw = _draw_map if len(sequences) <= MAPPED_RECORDS else _draw_histogram
    draw(axes, places, motif.width, sequences)
    if places.reverse.any():
        legend_above(axes)
    return axes


def _draw_map(axes: Axes, places: Places, width: int, sequences: Sequences) -> None:
    from matplotlib.collections import PolyCollection

    rows = range(len(sequences))
    axes.hlines(rows, 0, sequences.lengths, color=GREY, lw=1, zorder=0)
    for reverse, (name, colour) in enumerate(zip(_STRANDS, _COLOURS, strict=True)):
        if (sites := places.reverse == reverse).any():
            corners = [(0, -0.3), (width, -0.3), (width, 0.3), (0, 0.3)]
            boxes = np.c_[places.offsets, places.records][sites, None] + corners
            # The outline keeps a site visible on a record that is thousands of times longer.
            axes.add_collection(PolyCollection(boxes, color=colour, lw=0.6, label=name))
    axes.set_yticks(rows, map(label, sequences.names), **PLAIN)
    axes.tick_params("y", length=0, labelsize="small")
    axes.spines["left"].set_visible(False)
    axes.set(xlim=(0, sequences.lengths.max()), ylim=(len(rows) - 0.4, -0.6), xlabel="Position")


def _draw_histogram(axes: Axes, places: Places, width: int, sequences: Sequences) -> None:
    lengths = sequences.lengths
    room = lengths[places.records] - width + 1
    bins = int(np.clip(np.sqrt(len(room)), 5, 30))
    if (lengths == lengths[0]).all():
        # Bins of whole positions, or some would hold more possible starts than others.
        starts = int(lengths[0]) - width + 1
        step = -(-starts // bins)
        edges = np.arange(0, starts + step, step) + width / 2 - 0.5
        positions = places.offsets + width / 2
        axes.set(xlim=(0, lengths[0]), xlabel="Position of the site's middle")
    else:
        edges = np.linspace(0, 100, bins + 1)
        positions = 100 * (places.offsets + 0.5) / room
        axes.set(xlim=(0, 100), xlabel="Position along the sequence (%)")
    by_strand = [positions[~places.reverse], positions[places.reverse]]
    axes.hist(by_strand, edges.tolist(), stacked=True, color=_COLOURS, label=_STRANDS, rwidth=0.9)
    axes.locator_params("y", integer=True)
    axes.set_ylabel("Sites")
