"""Word tables, spaced pairs and comparisons, beside SPatt and RSAT."""

import sys
from collections.abc import Iterator
from pathlib import Path

import markovpat as mp
from benchmarks.harness import MARKOVPAT, Row, Usage, at_most, call, run, run_peer, speedup
from benchmarks.inputs import Inputs


def words(*options: object) -> Usage:
    return run([*MARKOVPAT, "words", *options], repeats=5)


def spatt(program: str, path: object, length: int, order: int, *options: object) -> Usage | None:
    alphabet = () if "-a" in options else ("-a", "acgt:tgca")
    command = [program, path, *alphabet, "-l", length, "-m", order, "--all-words", *options]
    return run_peer(command, repeats=5, timeout=60)


def rows(inputs: Inputs) -> Iterator[Row]:
    yield from _ecoli(inputs)
    yield from _overheads(inputs)
    yield from _other_tables(inputs)
    yield from _other_inputs(inputs)


def _ecoli(inputs: Inputs) -> Iterator[Row]:
    path, genome = inputs.ecoli, mp.read_sequences(inputs.ecoli)
    theirs = spatt("sspatt", path, 8, 4)
    yield speedup("All 8-mers of E. coli", words(path, "-k", 8), "sspatt", theirs, None)
    ours = call(lambda: mp.word_table(genome, 8), repeats=9)
    yield speedup("The same by `word_table`, on loaded sequences", ours, "sspatt", theirs, 4)
    yield speedup("All 10-mers", words(path, "-k", 10), "sspatt", spatt("sspatt", path, 10, 4))
    theirs, whole = spatt("sspatt", path, 12, 4), words(path, "-k", 12)
    yield speedup("All 12-mers", whole, "sspatt", theirs, 4)
    yield at_most("The same, peak memory", whole.megabytes, 1000, "MB")
    top = words(path, "-k", 12, "--top", 100)
    yield speedup("The top 100 12-mers", top, "sspatt", theirs, 8)
    yield at_most("The same, peak memory", top.megabytes, 500, "MB")


def _overheads(inputs: Inputs) -> Iterator[Row]:
    # The command starts no BLAS threads, so neither may the import that it is set against.
    bare = "import os; os.environ.setdefault('OPENBLAS_NUM_THREADS', '1'); import numpy"
    numpy = run([sys.executable, "-c", bare], repeats=20)
    ours = run([*MARKOVPAT, "words", inputs.virus, "-k", 6, "--top", 5], repeats=20)
    extra = 1000 * (ours.wall - numpy.wall)
    yield at_most("A whole run on a 5 kb virus, less importing NumPy", extra, 40, "ms")
    low, high = (words(inputs.ecoli, "-k", 8, "-m", order) for order in (1, 6))
    yield at_most("All 8-mers at order 6, over order 1", high.wall / low.wall, 1.5, "×")
    genome = mp.read_sequences(inputs.ecoli)
    low, high = (call(lambda m=m: mp.word_table(genome, 8, m), repeats=9) for m in (1, 6))
    yield at_most("The same by `word_table`", high.wall / low.wall, 1.5, "×")


def _other_tables(inputs: Inputs) -> Iterator[Row]:
    rsat = ["dyad-analysis", "-i", inputs.ecoli, "-format", "fasta", "-l", 3, "-spacing", "0-20"]
    rsat += ["-bg", "monads", "-1str", "-ovlp", "-type", "any", "-return", "occ,proba", "-sort"]
    ours = words(inputs.ecoli, "-k", 3, "--spacing", "0-20")
    yield speedup("Pairs of 3-mers 0 to 20 apart", ours, "RSAT", run_peer(rsat), 20)
    letters = mp.count_words(inputs.large_genome, 1).stretches.letters
    ours = run([*MARKOVPAT, "words", inputs.large_genome, "-k", 31, "--top", 100], repeats=1)
    yield Row("The top 100 31-mers of the large genome", str(ours))
    yield at_most("The same, memory for each letter", ours.megabytes * 1e6 / letters, 24, "bytes")
    ours = run([*MARKOVPAT, "compare", inputs.ecoli, inputs.bacterium, "-k", 10])
    theirs = spatt("sspatt", inputs.ecoli, 10, 4)
    yield speedup("`compare` of two bacteria, 10-mers", ours, "sspatt on one", theirs, 1)


def _other_inputs(inputs: Inputs) -> Iterator[Row]:
    protein = ("-a", "acdefghiklmnpqrstvwy")
    jobs = [
        ("5 kb virus, 10-mers", inputs.virus, 10, 0, (), ()),
        ("Bacterium, 10-mers at order 6", inputs.bacterium, 10, 6, (), ()),
        (
            "Bacterium, 10-mers on both strands",
            inputs.bacterium,
            10,
            4,
            ("--strands", "both"),
            ["-b"],
        ),
        ("Large genome, 8-mers", inputs.large_genome, 8, 6, (), ()),
        ("Large genome, 11-mers", inputs.large_genome, 11, 7, (), ()),
        ("Reads, 10-mers", _as_fasta(inputs.reads), 10, 4, (), ()),
        ("Proteome, 5-mers", inputs.proteome, 5, 1, (), protein),
    ]
    for job, path, length, order, our_options, their_options in jobs:
        ours = words(path, "-k", length, "-m", order, *our_options)
        yield speedup(job, ours, "sspatt", spatt("sspatt", path, length, order, *their_options))


def _as_fasta(fastq: Path) -> Path:
    """SPatt reads no FASTQ."""
    path = fastq.with_suffix(".fa")
    if not path.exists():
        lines = fastq.read_bytes().splitlines(keepends=True)
        path.write_bytes(b"".join(b">read\n" + line for line in lines[1::4]))
    return path
