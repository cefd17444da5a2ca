import itertools
import math
import os
import threading
from concurrent.futures import Future, ThreadPoolExecutor

import pytest

from markovpat import parallel
from markovpat.errors import UsageError
from markovpat.parallel import map_in_order, thread_count, with_progress


@pytest.mark.parametrize(
    ("files", "cpus"),
    [
        ({}, math.inf),
        ({"cpu.max": "max 100000\n"}, math.inf),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "10000 100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, math.inf),
        ({"cpu/cpu.cfs_quota_us": "200000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 2),
    ],
)
def test_the_quota_is_read_under_either_version_of_cgroups(tmp_path, files, cpus):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert parallel._container_cpus(tmp_path) == cpus


@pytest.mark.parametrize(("allowed", "quota", "threads"), [(3, math.inf, 3), (64, 2, 2), (1, 8, 1)])
def test_the_default_is_the_lesser_of_affinity_and_quota(monkeypatch, allowed, quota, threads):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(allowed), raising=False)
    monkeypatch.setattr(parallel, "_container_cpus", lambda: quota)
    assert thread_count() == threads
    assert thread_count(5) == 5


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_the_default_follows_a_real_change_of_affinity():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert thread_count() == 1
    finally:
        os.sched_setaffinity(0, allowed)


def test_no_threads_is_refused():
    with pytest.raises(UsageError, match="threads"):
        thread_count(0)


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("tasks", [0, 1, 2, 100])
def test_every_task_gives_one_result(threads, tasks):
    assert list(map_in_order(str, range(tasks), threads=threads)) == list(map(str, range(tasks)))


def test_results_keep_their_order_when_a_later_task_ends_first():
    second_ended = threading.Event()

    def work(task):
        assert task == 1 or second_ended.wait(60)
        second_ended.set()
        return task

    assert list(map_in_order(work, [0, 1], threads=2)) == [0, 1]


def test_an_endless_source_is_read_only_a_little_ahead_and_no_thread_outlives_the_call():
    before, source = set(threading.enumerate()), itertools.count()
    results = map_in_order(abs, source, threads=2)
    assert next(results) == 0
    results.close()
    assert next(source) <= 5
    assert set(threading.enumerate()) <= before


def test_a_failure_reaches_the_caller_and_cancels_the_waiting_tasks():
    futures = [Future() for _ in range(3)]
    futures[0].set_exception(UsageError("from a worker"))

    unused = iter(futures)

    class Stalled:
        def submit(self, function, task):
            return next(unused)

    with pytest.raises(UsageError, match="from a worker"):
        list(map_in_order(abs, range(3), executor=Stalled()))
    assert [future.cancelled() for future in futures] == [False, True, True]


def test_an_executor_runs_even_a_lone_task_and_is_left_open():
    with ThreadPoolExecutor(1) as executor:
        [worker] = map_in_order(lambda _: threading.get_ident(), [0], executor=executor)
        assert worker == executor.submit(threading.get_ident).result()


def test_progress_hears_of_each_step():
    heard = []
    assert list(with_progress("ab", lambda *step: heard.append(step), "stage", 2)) == ["a", "b"]
    assert heard == [("stage", 1, 2), ("stage", 2, 2)]
