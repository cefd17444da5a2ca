"""Fitting and simulating models, and the studies of estimation error. No peer does the latter."""

from collections.abc import Iterator
from functools import partial

import markovpat as mp
from benchmarks.harness import MARKOVPAT, Row, at_least, at_most, call, run
from benchmarks.inputs import Inputs
from markovpat.sensitivity.sampling import Refitter


def rows(inputs: Inputs) -> Iterator[Row]:
    genome = mp.read_sequences(inputs.ecoli)
    yield from _models(inputs, genome)
    for order in (1, 4, 6, 8):
        refitter = Refitter(mp.MarkovModel.fit(genome, order), 50_000_000, "sequences", seed=0)
        speed = 50 / call(partial(refitter.counts, 0)).cpu
        job = f"Simulating and counting a training sequence at order {order}, one core"
        yield at_least(job, speed, 150, "M letters/s")
    usage = call(partial(mp.count_covariance, mp.MarkovModel.fit(genome, 4)))
    yield at_most("Covariance of the counts at order 4", usage.wall, 1, "s")
    usage = run([*MARKOVPAT, "stability", inputs.ecoli, "-k", 8, "--orders", "1-6"])
    job = "Rank stability of E. coli's 8-mers, orders 1 to 6, 1,000 replicates"
    yield at_most(job, usage.wall, 60, "s")
    yield at_most("The same, peak memory", usage.megabytes, 500, "MB")
    yield Row("Orders 0 to 9 of E. coli", str(run([*MARKOVPAT, "orders", inputs.ecoli])))


def _models(inputs: Inputs, genome: mp.Sequences) -> Iterator[Row]:
    usage = call(partial(mp.MarkovModel.from_counts, mp.count_words(genome, 7)), loops=50)
    yield Row("Fitting order 6 to E. coli's counts", str(usage))
    yield Row(
        "Fitting order 10 to a 5 kb virus", str(call(partial(mp.MarkovModel.fit, inputs.virus, 10)))
    )
    path = inputs.scratch / "ecoli-order-3.json"
    mp.MarkovModel.fit(genome, 3).save(path)
    usage = run([*MARKOVPAT, "simulate", path, "--length", 100_000_000])
    yield Row("Simulating 100 Mb to a FASTA file", str(usage))
