"""Spreading work over threads or an executor, and reporting its progress."""

from __future__ import annotations

import math
import os
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cache
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from markovpat.errors import check_integer

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Task = TypeVar("Task")
Result = TypeVar("Result")

Progress = Callable[[str, int, int | None], None]
"""Called with the stage's name, the work done, and the total when it is known."""

# An executor's size is unknown to us: this many tasks in flight keep a modest cluster busy.
_EXECUTOR_TASKS = 64


@cache
def _container_cpus(root: str | os.PathLike[str] = "/sys/fs/cgroup") -> float:
    """The CPU quota of this container under cgroup v2 or v1, or infinity."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        fields: list[str] = []
        try:
            for name in names:
                # Importing pathlib would add 4 ms to every command.
                with open(f"{root}/{name}", encoding="ascii") as file:
                    fields += file.read().split()
        except OSError:
            continue
        quota, period = fields
        return math.inf if quota in ("max", "-1") else math.ceil(int(quota) / int(period))
    return math.inf


def thread_count(threads: int | None = None) -> int:
    """The number of threads to use: by default, the CPUs that this process may run on."""
    if threads is not None:
        return check_integer("threads", threads, 1)
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(min(cpus or 1, _container_cpus()))


def blocks_of(rows: int, size: int) -> list[slice]:
    """Consecutive slices that cover the rows; one empty slice if there are none."""
    return [slice(start, min(start + size, rows)) for start in range(0, max(rows, 1), size)]


class _Parcel:
    """Carries a value between processes as one pickle.

    Dask would otherwise rebuild arrays inside its network buffer, at any address, and the kernels
    need them aligned.
    """

    def __init__(self, value: Any) -> None:
        self.value = value

    def __getstate__(self) -> bytes:
        return pickle.dumps(self.value, pickle.HIGHEST_PROTOCOL)

    def __setstate__(self, state: bytes) -> None:
        self.value = pickle.loads(state)


def _run_task(parcel: _Parcel) -> _Parcel:
    function, task = parcel.value
    return _Parcel(function(task))


def map_in_order(
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    *,
    threads: int | None = None,
    executor: Executor | None = None,
) -> Iterator[Result]:
    """Yield ``function(task)`` for each task in order, with only a few tasks ahead in memory.

    The pool lives for one call, because a pool that outlives a fork hangs in the child. Running
    tasks cannot be interrupted, so each should take well under a second.
    """
    threads = thread_count(threads)
    tasks = iter(tasks)
    if executor is None:
        first = list(islice(tasks, min(threads, 2)))
        alone, tasks = len(first) < 2, chain(iter(first), tasks)
        del first
        if alone:
            yield from map(function, tasks)
            return
    with ExitStack() as stack:
        ahead = _EXECUTOR_TASKS
        if executor is None:
            from concurrent.futures import ThreadPoolExecutor

            executor, ahead = stack.enter_context(ThreadPoolExecutor(threads)), 2 * threads
        pending: deque[Future[_Parcel]] = deque()
        stack.callback(lambda: [future.cancel() for future in pending])
        for task in tasks:
            pending.append(executor.submit(_run_task, _Parcel((function, task))))
            if len(pending) > ahead:
                yield pending.popleft().result().value
        while pending:
            yield pending.popleft().result().value


def with_progress(
    steps: Iterable[Result], progress: Progress | None, stage: str, total: int | None
) -> Iterator[Result]:
    """Pass the steps through, telling ``progress`` of each."""
    for done, step in enumerate(steps, 1):
        if progress is not None:
            progress(stage, done, total)
        yield step
