import io

import numpy as np
import pytest

import markovpat as mp
from markovpat.markov import simulation
from markovpat.markov.model import transition_counts
from markovpat.markov.simulation import Walker, simulate_fasta


def sparse_model(kind, letters, order):
    generator = np.random.default_rng(0)
    table = generator.dirichlet(np.ones(len(letters)), (kind.period, len(letters) ** order))
    table[:, ::3, 1] = 0
    table /= table.sum(axis=-1, keepdims=True)
    return kind(table if kind.period > 1 else table[0], alphabet=letters)


MODELS = [
    sparse_model(mp.MarkovModel, "ACGT", 0),
    sparse_model(mp.MarkovModel, "ACGT", 2),
    sparse_model(mp.MarkovModel, "ACDEFGHIKLMNPQRSTVWY", 1),
    sparse_model(mp.CodonModel, "ACGT", 1),
    sparse_model(mp.CodonModel, "ABC", 2),
]


def assert_drawn_from(chain, counts):
    expected = counts.sum(axis=1, keepdims=True) * chain.transitions
    possible = expected > 0
    assert not counts[~possible].any()
    freedom = possible.sum() - possible.any(axis=1).sum()
    statistic = ((counts - expected)[possible] ** 2 / expected[possible]).sum()
    assert statistic < freedom + 5 * np.sqrt(2 * freedom)
    variances = chain.estimation_variance(chain.stationary_gradient(np.eye(chain.states)))
    errors = counts.sum(axis=1) - counts.sum() * chain.stationary
    assert (np.abs(errors) <= 4.5 * np.sqrt(counts.sum() * variances) + 1).all()


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_simulated_letters_follow_the_model(model):
    counts = mp.count_words(model.simulate(300_000), model.order + 1, period=model.period)
    assert_drawn_from(model.chain, transition_counts(counts))


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_counted_walks_follow_the_model(model):
    counts = Walker(model.chain).count(300_000, np.random.default_rng(0))
    assert counts.sum() == 300_000
    assert_drawn_from(model.chain, counts)


@pytest.mark.parametrize("model", MODELS[1:], ids=repr)
@pytest.mark.parametrize("steps", [1000, 300_000])
def test_a_counted_walk_is_one_unbroken_path(model, steps):
    chain = model.chain
    for seed in range(5):
        counts = Walker(chain).count(steps, np.random.default_rng(seed))
        surplus = np.bincount(chain.successors.ravel(), counts.ravel()) - counts.sum(axis=1)
        assert counts.sum() == steps
        assert np.abs(surplus).sum() <= 2


@pytest.mark.parametrize("leak", [0, 1e-9])
def test_a_walk_stays_in_its_part_of_a_chain_that_does_not_mix(leak):
    chain = mp.MarkovModel([[1 - leak, leak], [leak, 1 - leak]], alphabet="ab").chain
    assert Walker(chain).count(300_000, np.random.default_rng(0)).max() == 300_000


def test_records_start_from_the_stationary_law():
    model = MODELS[1]
    counts = np.asarray(mp.count_words(model.simulate(2, records=100_000), 2))
    np.testing.assert_allclose(counts / 100_000, model.stationary, atol=0.005)


def test_a_long_record_is_unbroken_across_blocks(monkeypatch):
    whole = MODELS[3].simulate(1000).codes
    monkeypatch.setattr(simulation, "_BLOCK_LETTERS", 160)
    assert np.array_equal(MODELS[3].simulate(1000).codes, whole)


def test_the_seed_decides_the_letters():
    first, again, other = (MODELS[1].simulate(100, seed=seed).codes for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(("length", "records"), [(1, 3), (80, 2), (81, 5), (400, 2), (401, 1)])
def test_fasta_holds_the_same_records(monkeypatch, length, records):
    monkeypatch.setattr(simulation, "_BLOCK_LETTERS", 160)
    model = MODELS[1]
    text = b"".join(simulate_fasta(model.chain, model.alphabet, length, records, 7))
    read = mp.read_sequences(io.BytesIO(text), alphabet="dna")
    expected = model.simulate(length, records=records, seed=7)
    assert np.array_equal(read.codes, expected.codes)
    assert list(read.names) == list(expected.names)
    assert all(0 < len(line) <= 80 for line in text.splitlines())


def test_bad_sizes_are_refused():
    with pytest.raises(mp.UsageError, match="length"):
        MODELS[0].simulate(-1)
    with pytest.raises(mp.LimitError, match="MAX_SIMULATED_LETTERS"):
        MODELS[0].simulate(10**15)
