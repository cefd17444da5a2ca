"""Reading sequences and counting their words, beside a plain C loop, KMC and Jellyfish."""

import ctypes
import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import markovpat as mp
from benchmarks.harness import (
    MARKOVPAT,
    Row,
    Usage,
    at_least,
    at_most,
    call,
    has_peer,
    run,
    run_peer,
    speedup,
)
from benchmarks.inputs import Inputs
from markovpat.sequences.collection import stream_sequences

# The ceiling: encoded bases with no breaks in, 32-bit counts out.
_PLAIN_LOOP = """
#include <stdint.h>
void count(const uint8_t *codes, int64_t size, int length, uint32_t *counts) {
    uint32_t word = 0, mask = (1u << 2 * length) - 1;
    for (int64_t i = 0; i < size; i++) {
        word = (word << 2 | codes[i]) & mask;
        if (i >= length - 1) counts[word]++;
    }
}
"""


def rows(inputs: Inputs) -> Iterator[Row]:
    yield from _reading(inputs)
    yield from _beside_a_plain_loop(inputs)
    yield from _beside_counters(inputs)
    yield from _memory(inputs)


def _reading(inputs: Inputs) -> Iterator[Row]:
    one_line = inputs.scratch / "one-line.fa"
    one_line.write_text(f">chromosome\n{mp.read_sequences(inputs.ecoli)[0] * 10}\n")
    files = {
        "a large genome": inputs.large_genome,
        "short reads in FASTQ": inputs.reads,
        "a chromosome on one line": one_line,
        "a proteome": inputs.proteome,
    }
    for name, path in files.items():
        usage = call(lambda path=path: deque(stream_sequences(path), maxlen=0))
        yield at_least(f"Reading {name}", path.stat().st_size / usage.wall / 1e9, 1, "GB/s")


def _beside_a_plain_loop(inputs: Inputs) -> Iterator[Row]:
    genome = mp.read_sequences(inputs.ecoli)
    library = _compile_plain_loop(inputs.scratch) if has_peer("cc") else None

    def count_plainly(length: int) -> None:
        counts, size = np.zeros(4**length, dtype=np.uint32), ctypes.c_int64(len(genome.codes) - 1)
        library.count(genome.codes.ctypes, size, length, counts.ctypes)

    for length, target in ((8, 0.7), (10, None), (12, None)):
        ours = call(lambda k=length: mp.count_words(genome, k, threads=1), repeats=9)
        theirs = library and call(lambda k=length: count_plainly(k), repeats=9)
        job = f"Counting {length}-mers of loaded E. coli, one thread"
        yield speedup(job, ours, "plain C loop", theirs, target)


def _compile_plain_loop(scratch: Path) -> ctypes.CDLL:
    library = scratch / "plain-loop.so"
    command = ["cc", "-O3", "-shared", "-fPIC", "-x", "c", "-o", library, "-"]
    subprocess.run(command, input=_PLAIN_LOOP, text=True, check=True)
    return ctypes.CDLL(str(library))


def _count(path: Path, length: int) -> Usage:
    """A whole process that counts words on both strands, and keeps the counts in memory."""
    function = (
        "counting import count_words" if length <= 12 else "long_words import count_long_words"
    )
    code = (
        f"from markovpat.markov.{function} as count; count({str(path)!r}, {length}, strands='both')"
    )
    return run([sys.executable, "-c", code])


def _beside_counters(inputs: Inputs) -> Iterator[Row]:
    threads, output = len(os.sched_getaffinity(0)), inputs.scratch / "counts"
    jobs = [
        ("12-mers of E. coli", inputs.ecoli, 12),
        ("31-mers of E. coli", inputs.ecoli, 31),
        ("12-mers of short reads", inputs.reads, 12),
        ("8-mers of a large genome", inputs.large_genome, 8),
        ("12-mers of a large genome", inputs.large_genome, 12),
    ]
    for job, path, length in jobs:
        ours, kind = _count(path, length), "-fq" if path.suffix == ".fq" else "-fm"
        options = [f"-k{length}", "-ci1", "-cs4000000000", kind, f"-t{threads}"]
        theirs = run_peer(["kmc", *options, path, output, inputs.scratch])
        yield speedup(f"Counting {job}, whole process", ours, "KMC", theirs)
        if path == inputs.ecoli:
            options = ["-C", "-m", length, "-s", "5M", "-t", threads, "-o", output]
            theirs = run_peer(["jellyfish", "count", *options, path])
            yield speedup("The same", ours, "Jellyfish", theirs)


def _memory(inputs: Inputs) -> Iterator[Row]:
    baseline = _count(inputs.virus, 1).megabytes
    extra = _count(inputs.ecoli, 12).megabytes - baseline
    yield Row("Counting 12-mers of E. coli, memory beyond a tiny job", f"{extra:.0f} MB")
    extra = _count(inputs.ecoli, 31).megabytes - baseline
    yield at_most("The same for 31-mers", extra / 4.64, 24, "bytes per letter")
    usage = _words_of_a_piped_genome(inputs, copies=10)
    letters = f"{3 * inputs.scale:g} Gb"
    yield Row(f"All 8-mers of {letters} of FASTA from a pipe", str(usage))
    yield at_most("The same, peak memory", usage.megabytes, 300, "MB")


def _words_of_a_piped_genome(inputs: Inputs, copies: int) -> Usage:
    """Feed the large genome in several times over, so that no such file need be written."""
    pipe, genome = inputs.scratch / "genome.pipe", inputs.large_genome
    pipe.unlink(missing_ok=True)
    os.mkfifo(pipe)

    def feed() -> None:
        with pipe.open("wb") as file:
            subprocess.run(["cat", *[genome] * copies], stdout=file, check=True)

    threading.Thread(target=feed, daemon=True).start()
    return run([*MARKOVPAT, "words", pipe, "-k", 8], repeats=1)
