import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.calls import run_all

TIMEOUT = 300


@pytest.fixture(scope="module")
def expected():
    return run_all()


def run_python(code):
    """Run code in a new interpreter that can import the tests' helpers."""
    code = f"import sys; sys.path.append({str(Path(__file__).parent.parent)!r})\n{code}"
    job = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=TIMEOUT)
    assert job.returncode == 0, job.stderr.decode()
    return job


def test_threads_that_share_their_inputs_get_the_same_results(expected):
    with ThreadPoolExecutor(4) as pool:
        futures = [pool.submit(run_all) for _ in range(4)]
    assert [future.result() for future in futures] == [expected] * 4


def test_threads_may_race_through_the_first_imports_and_empty_caches():
    run_python("""
from concurrent.futures import ThreadPoolExecutor
from support.calls import CALLS, contents
sys.setswitchinterval(1e-5)
with ThreadPoolExecutor(len(CALLS)) as pool:
    raced = list(pool.map(lambda call: call(), CALLS.values()))
assert contents(raced) == contents([call() for call in CALLS.values()])
""")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")  # NumPy's BLAS keeps threads.
@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_a_daemonic_child_of_a_process_that_used_threads_gets_the_same_results(expected, method):
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(run_all).get(TIMEOUT) == expected


def test_the_library_prints_nothing_and_leaves_the_process_as_it_was():
    job = run_python("""
import logging, os, random, signal, threading
import numpy as np
from support.calls import run_all

def state():
    return (
        dict(os.environ), logging.root.handlers[:], signal.getsignal(signal.SIGINT),
        threading.active_count(), np.geterr(), random.getstate(), repr(np.random.get_state()),
    )

logging.root.addHandler(logging.NullHandler())
before = state()
run_all()
assert state() == before
""")
    assert (job.stdout, job.stderr) == (b"", b"")
