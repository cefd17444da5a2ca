"""Measure a process or a call, and state the result against its target.

A topic is a module in this folder with a generator ``rows``::

    def rows(inputs: Inputs) -> Iterator[Row]:
        ours = run([*MARKOVPAT, "words", inputs.ecoli, "-k", 10])
        theirs = run_peer(["sspatt", inputs.ecoli, "-l", 10, "-m", 1, "--all-words"])
        yield speedup("All 10-mers of E. coli", ours, "sspatt", theirs, target=2)
        yield at_most("The same, peak memory", ours.megabytes, 500, "MB")
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

MARKOVPAT = (sys.executable, "-m", "markovpat")
HEADER = "| Job | markovpat | Peer or ceiling | Ratio | Target | Met |\n|---|---|---|---|---|---|"
ENOUGH_SECONDS = 5
"""A job is not repeated once it has taken this long in all."""

missing_peers: set[str] = set()

# A child inherits its parent's peak memory, so a bare interpreter (about 9 MB) starts each job.
_LAUNCHER = """
import os, signal, sys, time
report, timeout, *command = sys.argv[1:]
start = time.perf_counter()
child = os.posix_spawnp(command[0], command, os.environ)
signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
signal.setitimer(signal.ITIMER_REAL, float(timeout))
_, status, used = os.wait4(child, 0)
with open(report, "w") as file:
    print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss, file=file)
sys.exit(status != 0)
"""


@dataclass(frozen=True, order=True)
class Usage:
    """What one run cost. The times are in seconds, and lower bounds if it timed out."""

    wall: float
    cpu: float
    megabytes: float
    timed_out: bool = False

    @property
    def duration(self) -> str:
        return f"{'over ' * self.timed_out}{_duration(self.wall)}"

    def __str__(self) -> str:
        if self.timed_out:
            return self.duration
        return f"{self.duration} (CPU {_duration(self.cpu)}, {self.megabytes:,.0f} MB)"


@dataclass(frozen=True)
class Row:
    """One line of the report. ``met`` is None without a target or without the peer."""

    job: str
    ours: str
    reference: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = "" if self.met is None else "yes" if self.met else "**no**"
        cells = (self.job, self.ours, self.reference, self.ratio, self.target, verdict)
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def run(
    command: Sequence[object], *, output: Path | None = None, repeats: int = 3, timeout: float = 120
) -> Usage:
    """Time a whole process, its standard output going to ``output`` or to a temporary file."""
    return _best(lambda: _run_once(list(map(str, command)), output, timeout), repeats)


def has_peer(program: str) -> bool:
    """Whether a program is on PATH. The report ends with the names of those that were not."""
    if shutil.which(program) is None:
        missing_peers.add(program)
    return program not in missing_peers


def run_peer(command: Sequence[object], **options) -> Usage | None:
    """Like `run`, but give None when the program is not on PATH."""
    return run(command, **options) if has_peer(str(command[0])) else None


def call(function: Callable[[], object], *, repeats: int = 3, loops: int = 1) -> Usage:
    """Time one call, as the mean of ``loops``. Memory is the growth of this process's peak."""

    def once() -> Usage:
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak to the present size.
        before, wall, cpu = _peak_megabytes(), time.perf_counter(), time.process_time()
        for _ in range(loops):
            function()
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        return Usage(wall / loops, cpu / loops, _peak_megabytes() - before)

    return _best(once, repeats)


def speedup(
    job: str, ours: Usage, peer: str, theirs: Usage | None, target: float | None = 2
) -> Row:
    """Compare wall times. A target of 0.7 asks for 70% of the speed of the peer or ceiling."""
    wanted = "" if target is None else f"≥ {target:.3g}×"
    if theirs is None:
        return Row(job, str(ours), f"{peer}: not found", target=wanted)
    ratio = theirs.wall / ours.wall
    shown = "" if ours.timed_out else f"{'over ' * theirs.timed_out}{_number(ratio)}×"
    met = None if target is None else ratio >= target and not ours.timed_out
    return Row(job, str(ours), f"{peer}: {theirs}", shown, wanted, met)


def at_most(job: str, value: float, limit: float, unit: str) -> Row:
    """Compare a figure with its upper limit."""
    return Row(job, f"{_number(value)} {unit}", target=f"≤ {limit:g} {unit}", met=value <= limit)


def at_least(job: str, value: float, limit: float, unit: str) -> Row:
    """Compare a figure with its lower limit."""
    return Row(job, f"{_number(value)} {unit}", target=f"≥ {limit:g} {unit}", met=value >= limit)


def _best(measure: Callable[[], Usage], repeats: int) -> Usage:
    start, usages = time.perf_counter(), [measure()]
    while len(usages) < repeats and time.perf_counter() - start < ENOUGH_SECONDS:
        usages.append(measure())
    return min(usages)


def _run_once(command: list[str], output: Path | None, timeout: float) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "usage")
        launcher = [sys.executable, "-IS", "-c", _LAUNCHER, report, str(timeout)]
        with (output or Path(folder, "output")).open("wb") as file:
            job = subprocess.run([*launcher, *command], stdout=file, stderr=subprocess.PIPE)
        figures = report.read_text().split() if report.exists() else [0, 0, 0]
    wall, cpu, kilobytes = map(float, figures)
    if job.returncode and wall < timeout:
        raise RuntimeError(f"{' '.join(command)} failed:\n{job.stderr.decode(errors='replace')}")
    return Usage(wall, cpu, kilobytes * 1024 / 1e6, timed_out=wall >= timeout)


def _peak_megabytes() -> float:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{_number(seconds * 1e6)} µs"
    return f"{_number(seconds * 1e3)} ms" if seconds < 1 else f"{_number(seconds)} s"
