"""The methods of scoring: their speed beside SPatt's, and their error against the exact score."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np

import markovpat as mp
from benchmarks.harness import MARKOVPAT, Row, at_most, call, run, run_peer, speedup
from benchmarks.inputs import Inputs

METHODS = ("auto", "binomial", "gaussian", "compound-poisson", "large-deviations", "exact")
PATTERNS = [
    "RGATCY",
    "GCCNNNNNGGC",
    "GAANNNNTTC",
    "CCWGG",
    "GNTGGTGG",
    "TTGACAN{3,6}TAT",
    "[AG]GGAGG",
    "GATC|CTAG",
    "WWWWWWWWWW",
    "RYRYRYRY",
    "AAAAN{0,4}TTTT",
    "SSSSSSSS",
]
# Words that repeat a unit of up to 4 letters have the longest clumps.
REPEATS = sorted(
    {("".join(unit) * 4)[:10] for size in (3, 4) for unit in product("ACGT", repeat=size)}
)


def rows(inputs: Inputs) -> Iterator[Row]:
    genome = mp.read_sequences(inputs.ecoli)
    yield from _beside_spatt(inputs)
    yield from _exact_speed(inputs, genome)
    text = genome[0]
    fragments = mp.Sequences([text[start : start + 30] for start in range(0, len(text), 30)])
    for job, table in {
        "4-mers, order 1": partial(mp.word_table, genome, 4, 1),
        "8-mers, order 3": partial(mp.word_table, genome, 8, 3),
        "7-mers, order 2, records of 30": partial(mp.word_table, fragments, 7, 2),
        "Repeats of 10 letters, order 2": partial(mp.pattern_table, genome, REPEATS, 2),
        "Degenerate and gapped patterns, order 2": partial(mp.pattern_table, genome, PATTERNS, 2),
    }.items():
        yield from _errors(job, table)


def _beside_spatt(inputs: Inputs) -> Iterator[Row]:
    for method, peer, length, order, target in [
        ("large-deviations", "ldspatt", 8, 1, 10),
        ("compound-poisson", "cpspatt", 10, 1, 2),
        ("gaussian", "gspatt", 10, 1, 2),
    ]:
        options = ["-k", length, "-m", order, "--method", method]
        ours = run([*MARKOVPAT, "words", inputs.ecoli, *options])
        theirs = run_peer([peer, inputs.ecoli, "-l", length, "-m", order, "--all-words"])
        yield speedup(f"All {length}-mers of E. coli, {method}", ours, peer, theirs, target)


def _exact_speed(inputs: Inputs, genome: mp.Sequences) -> Iterator[Row]:
    """Reading the genome is part of each job that is set beside the peer's."""
    for word, order in [("ACGTACGT", 1), ("ACGTACGT", 3)]:
        job = f"{word} in E. coli at order {order}, exact"
        theirs = run_peer(["xspatt", inputs.ecoli, "-m", order, "-p", word.lower()], repeats=1)
        ours = call(partial(mp.pattern_table, inputs.ecoli, word, order, method="exact"))
        yield speedup(f"{job}, library call", ours, "xspatt", theirs, 100)
        options = ["-p", word, "-m", order, "--method", "exact"]
        ours = run([*MARKOVPAT, "patterns", inputs.ecoli, *options])
        yield speedup(f"{job}, whole process", ours, "xspatt", theirs, None)
    usage = call(partial(mp.word_table, genome, 8, 3, method="exact", threads=1), repeats=1)
    yield Row("All 8-mers of E. coli at order 3, exact, one thread", str(usage))
    hardest = ["GCTGGTGG", "AAAAAAAA", "GCGCGCGC", "CAGCAGCA", "CTAGCTAG", "CGCTGGCG"]
    slowest = max(
        run([*MARKOVPAT, "patterns", inputs.ecoli, "-p", word, "-m", 3, "--method", "exact"]).wall
        for word in hardest
    )
    yield at_most(
        "The slowest of six extreme 8-mers at order 3, exact, whole process", slowest, 1, "s"
    )


def _errors(job: str, table: Callable[..., mp.Table]) -> Iterator[Row]:
    """Each method's misses of 0.05 + 1% of the exact score, its worst error, and its cost."""
    exact = _scores(table(method="exact"))
    costs = {method: call(partial(table, method=method, threads=1)).cpu for method in METHODS}
    for method in METHODS:
        scores = _scores(table(method=method))
        excess = np.abs(scores - exact) / (0.05 + 0.01 * np.abs(exact))
        worst = excess.argmax()
        yield Row(
            f"{job}: {method}",
            f"{np.sum(excess > 1):,} of {len(exact):,} miss, CPU {costs[method] * 1e3:,.0f} ms",
            f"worst: {scores[worst]:.2f} for the exact {exact[worst]:.2f}",
            f"{costs[method] / costs['auto']:.1f}× the time of auto",
            "no miss" if method == "auto" else "",
            bool(excess.max() <= 1) if method == "auto" else None,
        )


def _scores(table: mp.Table) -> np.ndarray:
    """The scores in alphabetical order, which is the same for every method."""
    return table["score"][np.argsort(table[table.columns[0]])]
