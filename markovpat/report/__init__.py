"""Plots and the HTML report. They need the ``plot`` extra, which loads on first use."""

from markovpat.report.motif_plots import plot_logo, plot_positions, plot_trace
from markovpat.report.table_plots import plot_counts, plot_scores, plot_stability
from markovpat.report.writing import write_report

__all__ = [
    "plot_counts",
    "plot_logo",
    "plot_positions",
    "plot_scores",
    "plot_stability",
    "plot_trace",
    "write_report",
]
