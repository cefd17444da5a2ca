"""Run the main job on an installed markovpat: python smoke.py EXAMPLES_FOLDER."""

import subprocess
import sys
import sysconfig
from pathlib import Path

import markovpat as mp

assert "site-packages" in Path(mp.__file__).parts, f"{mp.__file__} is not an installed copy"
for name in mp.__all__:
    getattr(mp, name)

genome = Path(sys.argv[1], "ecoli-k12.fa.gz")
command = [Path(sysconfig.get_path("scripts"), "markovpat"), "words", genome, "-k8", "--top=20"]
lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
words = [line.split("\t")[0] for line in lines[1:]]
assert len(words) == 20
assert words == list(mp.word_table(genome, 8, top=20)["word"])

chi = mp.word_table(genome, 8, 1, method="binomial").row("GCTGGTGG")
assert chi.observed == 499
assert abs(chi.score - 240.7) < 0.1
# Proteins need the default prior, which is a data file inside the package.
assert mp.find_motifs(Path(sys.argv[1], "lipocalin.fa"), count=1)
print(f"markovpat {mp.__version__} works on Python {sys.version.split()[0]}")
