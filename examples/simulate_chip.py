"""Simulate a ChIP experiment for the tutorial: a genome with CTCF sites, and peaks around some.

Nothing here is a measurement. The genome is drawn from a Markov model of E. coli, and the sites
from JASPAR's matrix for CTCF. The script writes genome.fa, peaks.bed and planted.bed.
"""

import argparse
from pathlib import Path

import numpy as np

import markovpat as mp

EXAMPLES = Path(__file__).parent
CHROMOSOMES, LENGTH = ("chr1", "chr2"), 1_000_000
SLOT, PEAK_WIDTH = 2_000, 200  # Each slot of a chromosome holds at most one site and one peak.
SITE_CHANCE = 0.6
PEAK_CHANCE_AT_SITE, PEAK_CHANCE_ELSEWHERE = 0.7, 0.2


def draw_site(motif: mp.Motif, random: np.random.Generator) -> str:
    letters = list(motif.alphabet.letters)
    return "".join(random.choice(letters, p=row) for row in motif.probabilities)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, help="where to write the three files")
folder = parser.parse_args().folder

database = mp.read_motifs(EXAMPLES / "jaspar-vertebrates.jaspar.gz")
(ctcf,) = (motif for motif in database if motif.name == "MA0139.2")
by_strand = {"+": ctcf, "-": ctcf.reverse_complement()}
model = mp.MarkovModel.fit(EXAMPLES / "ecoli-k12.fa.gz", 2, strands="both")
random = np.random.default_rng(0)

genome, peaks, planted = [], [], []
for name, text in zip(CHROMOSOMES, model.simulate(LENGTH, records=len(CHROMOSOMES)), strict=True):
    letters = list(text)
    for start in range(SLOT // 2, LENGTH, SLOT):
        has_site = random.random() < SITE_CHANCE
        if has_site:
            end, strand = start + ctcf.width, random.choice(list(by_strand))
            letters[start:end] = draw_site(by_strand[strand], random)
            planted.append(f"{name}\t{start}\t{end}\tCTCF\t0\t{strand}\n")
        if random.random() < (PEAK_CHANCE_AT_SITE if has_site else PEAK_CHANCE_ELSEWHERE):
            left = start - random.integers(PEAK_WIDTH // 4, 3 * PEAK_WIDTH // 4)
            peaks.append(f"{name}\t{left}\t{left + PEAK_WIDTH}\tpeak{len(peaks) + 1}\n")
    genome.append(f">{name}\n{''.join(letters)}\n")

folder.mkdir(parents=True, exist_ok=True)
for file, lines in {"genome.fa": genome, "peaks.bed": peaks, "planted.bed": planted}.items():
    (folder / file).write_text("".join(lines))
print(f"{len(planted)} sites and {len(peaks)} peaks in {len(genome) * LENGTH:,} bases")
