"""Run a job in a process of its own, whose memory and CPU time are capped."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

needs_caps = pytest.mark.skipif(
    sys.platform != "linux" or platform.machine() != "x86_64" or "ASAN_OPTIONS" in os.environ,
    reason="only Linux caps the address space, and sanitizers and emulators reserve far more",
)

# Each thread reserves address space that it never uses, so the job gets two CPUs at most.
_PRELUDE = """
import os, resource
resource.setrlimit(resource.RLIMIT_AS, ({size}, {size}))
resource.setrlimit(resource.RLIMIT_CPU, ({seconds}, {seconds}))
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])

import numpy as np
import markovpat as mp

ECOLI, CRP, LIPOCALIN = "ecoli-k12.fa.gz", "crp.fa", "lipocalin.fa"
UNIFORM = mp.MarkovModel([[0.25] * 4], "dna")


def simulate_scores(**options):
    return mp.simulate_scores(UNIFORM, "GATC", observed=3, sequence_length=1000, **options)


def random_motif(width):
    return mp.Motif(np.random.default_rng(0).dirichlet([0.5] * 4, width))

"""


def run_capped(code, *, megabytes, seconds):
    """Run code in examples/, after the definitions above, and return the finished process."""
    root = Path(__file__).parents[2]
    return subprocess.run(
        [sys.executable, "-c", _PRELUDE.format(size=megabytes << 20, seconds=seconds) + code],
        cwd=root / "examples",
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
