"""Draw the README's picture: the 8-letter words of E. coli, on both strands.

Run it as ``python examples/draw_ecoli_words.py docs/images/ecoli-words.png``.
"""

import argparse
from pathlib import Path

from matplotlib.figure import Figure

import markovpat as mp
from markovpat.report import plot_counts, plot_scores

CHI = "CCACCAGC"  # On both strands, GCTGGTGG shares the row of its reverse complement.

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("picture", type=Path, help="the PNG file to write")
path = parser.parse_args().picture

table = mp.word_table(Path(__file__).with_name("ecoli-k12.fa.gz"), 8, strands="both")

figure = Figure(figsize=(8.6, 3.4), layout="constrained")
left, right = figure.subplots(1, 2)
plot_counts(table, left)
plot_scores(table[:12], right).set_title("The most over-represented words", fontsize="medium")
chi, rank = table.row(CHI), table["word"].tolist().index(CHI)
right.text(chi.score + 2 * chi.sigma + 3, rank, "Chi (GCTGGTGG)", va="center", backgroundcolor="w")
figure.savefig(path, dpi=150)
