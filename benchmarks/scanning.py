"""Scanning on one core beside lightmotif and MOODS, and the command's memory on 3 Gb.

Our time runs from loaded sequences and counts to a table of hits, with their p-values and text.
The peers get their matrices, thresholds and encoded sequence for nothing, and give positions only.
"""

import importlib
import logging
import shlex
from collections.abc import Callable, Iterator
from types import ModuleType

import numpy as np

import markovpat as mp
from benchmarks.harness import MARKOVPAT, Row, at_most, call, missing_peers, run, speedup
from benchmarks.inputs import ROOT, Inputs
from markovpat.motifs.scanner import Scanner
from markovpat.motifs.scoring import DEFAULT_PVALUE, PSEUDOCOUNT, STEPS_PER_BIT

JASPAR = ROOT / "examples/jaspar-vertebrates.jaspar.gz"
CTCF = "MA0139.2"

Matrices = list[tuple[np.ndarray, float]]
"""Scores in bits by position and letter, for each strand of each motif, with their thresholds."""


def rows(inputs: Inputs) -> Iterator[Row]:
    logging.getLogger("markovpat").setLevel(logging.ERROR)  # Some motifs are too short to hit.
    database = mp.read_motifs(JASPAR)
    ctcf = [motif for motif in database if motif.name == CTCF]
    genome = mp.read_sequences(inputs.ecoli)
    yield from _beside_peers("CTCF in E. coli", ctcf, genome, loops=10)
    yield from _beside_peers("1,019 JASPAR motifs in E. coli", database, genome, loops=1)

    fitted = call(lambda: mp.scan(ctcf, genome, threads=1), loops=10)
    yield Row("Scan, CTCF in E. coli, fitting the background too", str(fitted))
    command = [*MARKOVPAT, "scan", JASPAR]
    whole = run([*command, inputs.ecoli, "--threads", 1])
    yield Row("`markovpat scan`, 1,019 JASPAR motifs in E. coli, one thread", str(whole))

    copies = [str(inputs.large_genome)] * 10
    pipeline = f"cat {shlex.join(copies)} | {shlex.join(map(str, command))} - --motif {CTCF}"
    for job, words in [
        ("CTCF in 3 Gb of files", [*command, *copies, "--motif", CTCF]),
        ("CTCF in 3 Gb of standard input", ["sh", "-c", pipeline]),
        ("1,019 JASPAR motifs in 300 Mb", [*command, copies[0], "-o", "/dev/null"]),
    ]:
        usage = run(words, repeats=1)
        yield Row(f"`markovpat scan`, {job}", str(usage))
        yield at_most("The same, peak memory", usage.megabytes, 300, "MB")


def _beside_peers(
    job: str, motifs: list[mp.Motif], genome: mp.Sequences, loops: int
) -> Iterator[Row]:
    background = mp.scan(motifs[:1], genome).settings["background"]
    ours = call(lambda: mp.scan(motifs, genome, background=background, threads=1), loops=loops)
    matrices = _matrices(motifs, background)
    for name, prepare in [("lightmotif", _lightmotif), ("MOODS.scan", _moods)]:
        module = _import_peer(name)
        theirs = module and call(prepare(module, matrices, genome[0]), loops=loops)
        yield speedup(f"Scan, {job}, one core", ours, name.partition(".")[0], theirs)


def _matrices(motifs: list[mp.Motif], background: mp.MarkovModel) -> Matrices:
    """The matrices that we search, each shifted so that its best site scores 0."""
    scanner = Scanner(motifs, background, DEFAULT_PVALUE, "both", PSEUDOCOUNT)
    return [
        (-losses / STEPS_PER_BIT, -(slack + 0.5) / STEPS_PER_BIT)
        for sides, slack in zip(scanner.matrices, scanner.slacks, strict=True)
        for losses in sides
    ]


def _import_peer(name: str) -> ModuleType | None:
    try:
        return importlib.import_module(name)
    except ImportError:
        missing_peers.add(name)
        return None


def _lightmotif(lightmotif: ModuleType, matrices: Matrices, text: str) -> Callable[[], object]:
    striped = lightmotif.stripe(text)
    prepared = [
        (lightmotif.ScoringMatrix(dict(zip("ACGT", scores.T.tolist(), strict=True))), threshold)
        for scores, threshold in matrices
    ]
    return lambda: [
        [hit.position for hit in lightmotif.scan(matrix, striped, threshold=threshold)]
        for matrix, threshold in prepared
    ]


def _moods(moods: ModuleType, matrices: Matrices, text: str) -> Callable[[], object]:
    scanner = moods.Scanner(7)
    thresholds = [threshold for _, threshold in matrices]
    scanner.set_motifs([scores.T.tolist() for scores, _ in matrices], [0.25] * 4, thresholds)
    return lambda: scanner.scan(text)
