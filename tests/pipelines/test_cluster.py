"""Work sent to a real Dask cluster, on the loopback interface, equals a local run."""

from operator import attrgetter

import numpy as np
import pytest
from support.calls import SCORED, SPLIT_CALLS, contents, model, motif, sequences

import markovpat as mp
from markovpat.parallel import map_in_order

distributed = pytest.importorskip("distributed")


class CountingExecutor:
    """Counts the tasks, since a call that ignored its executor would give the right result too."""

    def __init__(self, executor):
        self.executor, self.tasks = executor, 0

    def submit(self, *arguments):
        self.tasks += 1
        return self.executor.submit(*arguments)


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            host="127.0.0.1",
            dashboard_address=None,
            n_workers=2,
            threads_per_worker=1,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def tasks_for_an_equal_result(call, client):
    executor = CountingExecutor(client.get_executor())
    assert contents(call(executor=executor)) == contents(call(threads=1))
    return executor.tasks


@pytest.mark.parametrize("name", SPLIT_CALLS)
def test_every_call_that_takes_an_executor_gives_the_local_result(name, client):
    call = SPLIT_CALLS[name]
    assert contents(call(executor=client.get_executor())) == contents(call(threads=1))


def test_arrays_arrive_aligned_in_both_directions(client):
    arrays, executor = [np.arange(size) for size in range(1, 300, 7)], client.get_executor()
    assert all(map_in_order(attrgetter("flags.aligned"), arrays, executor=executor))
    assert all(array.flags.aligned for array in map_in_order(np.cumsum, arrays, executor=executor))


def test_many_files_are_counted_apart(client, tmp_path):
    paths = [tmp_path / f"{number}.fa" for number in range(5)]
    for seed, path in enumerate(paths):
        path.write_text(f">{seed}\n{model().simulate(2_000, seed=seed)[0]}\n")
    assert tasks_for_an_equal_result(lambda **how: mp.count_words(paths, 4, **how), client) > 1


@pytest.mark.parametrize("sampler", ["sequences", "gaussian"])
def test_replicates_are_simulated_apart(client, sampler):
    def call(**how):
        options = {**SCORED, "training_length": 100_000, "method": "binomial"}
        return mp.simulate_scores(
            model(), "GATC", **options, replicates=300, sampler=sampler, **how
        )

    assert tasks_for_an_equal_result(call, client) > 1


def test_motif_restarts_run_apart(client):
    def call(**how):
        return mp.find_motifs(sequences(), count=2, restarts=8, **how)

    assert tasks_for_an_equal_result(call, client) > 1


def test_a_genome_is_scanned_in_pieces(client, examples):
    genomes = [examples / "ecoli-k12.fa.gz"] * 2
    assert tasks_for_an_equal_result(lambda **how: mp.scan(motif(), genomes, **how), client) > 1


def test_a_workers_error_arrives_with_its_file_and_line(client, tmp_path):
    good, bad = tmp_path / "good.fa", tmp_path / "bad.fa"
    good.write_text(">a\nACGTACGT\n")
    bad.write_text(">b\nACGT\nAC$GT\n")
    with pytest.raises(mp.FormatError, match=r"bad\.fa, line 3"):
        mp.count_words([good, bad], 2, executor=client.get_executor())
