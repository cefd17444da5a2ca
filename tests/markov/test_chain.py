import pickle

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from markovpat.errors import DataError
from markovpat.markov import recurrence
from markovpat.markov.chain import Chain
from markovpat.markov.graph import components, successor_table

SHAPES = [(2, 0, 1), (2, 1, 1), (4, 1, 1), (4, 4, 1), (3, 4, 1), (20, 1, 1), (4, 0, 3), (4, 3, 3)]


def random_chain(size, order, period, concentration=3.0):
    rows = period * size**order
    generator = np.random.default_rng(rows)
    return Chain(generator.dirichlet(np.full(size, concentration), rows), order, period)


def matrix_plainly(chain):
    matrix = np.zeros((chain.states, chain.states))
    for state in range(chain.states):
        phase, context = divmod(state, chain.contexts)
        for letter in range(chain.size):
            following = (context * chain.size + letter) % chain.contexts
            following += (phase + 1) % chain.period * chain.contexts
            matrix[state, following] += chain.transitions[state, letter]
    return matrix


def assert_solved(chain):
    matrix, law = matrix_plainly(chain), chain.stationary
    assert law.sum() == pytest.approx(1)
    np.testing.assert_allclose(law @ matrix, law, rtol=1e-9, atol=1e-18)
    expected = np.linalg.inv(np.eye(chain.states) - matrix + law) - law
    columns = np.random.default_rng(1).normal(size=(chain.states, 3))
    expected = (expected @ columns)[law > 0]
    tolerance = 1e-7 * np.abs(expected).max() + 1e-14
    np.testing.assert_allclose(chain.poisson(columns)[law > 0], expected, atol=tolerance)


@pytest.mark.parametrize("shape", SHAPES)
def test_steps_match_the_dense_matrix(shape):
    chain = random_chain(*shape)
    matrix = matrix_plainly(chain)
    vectors = np.random.default_rng(0).normal(size=(5, chain.states))
    np.testing.assert_allclose(chain.forward(vectors), vectors @ matrix, atol=1e-14)
    np.testing.assert_allclose(chain.forward(vectors[0]), vectors[0] @ matrix, atol=1e-14)
    np.testing.assert_allclose(chain.backward(vectors.T), matrix @ vectors.T, atol=1e-14)
    np.testing.assert_allclose(chain.backward(vectors[0]), matrix @ vectors[0], atol=1e-14)


@pytest.mark.parametrize("shape", SHAPES)
def test_stationary_law_and_poisson_equation_match_linear_algebra(shape):
    assert_solved(random_chain(*shape))


@pytest.mark.parametrize(
    "transitions",
    [
        [[0, 1], [1, 0]],
        [[1 - 1e-7, 1e-7], [3e-7, 1 - 3e-7]],
        [[1, 0], [0.5, 0.5]],
        [[0, 0.5, 0.5], [1, 0, 0], [1, 0, 0]],
    ],
    ids=["cycle", "slow", "absorbing", "periodic"],
)
def test_awkward_chains_are_solved(transitions):
    assert_solved(Chain(np.array(transitions, float), 1))


@pytest.mark.parametrize("exact_branches", [0, 5000])
def test_large_slow_chains_are_solved_by_both_sparse_routes(monkeypatch, exact_branches):
    monkeypatch.setattr(recurrence, "_EXACT_BRANCHES", exact_branches)
    transitions = np.random.default_rng(0).dirichlet(np.ones(2), 512)
    transitions[0], transitions[-1] = [1 - 1e-4, 1e-4], [1e-4, 1 - 1e-4]
    assert_solved(Chain(transitions, 9))


def test_separate_classes_share_the_law_but_have_no_poisson_solution():
    chain = Chain(np.eye(2), 1)
    assert chain.stationary.tolist() == [0.5, 0.5]
    with pytest.raises(DataError, match="never lead to each other"):
        chain.poisson(np.ones(2))


@pytest.mark.parametrize("seed", range(20))
def test_components_match_scipy(seed):
    weights = (np.random.default_rng(seed).random((81, 3)) < 0.45).astype(float)
    successors = successor_table(3, 4, 1)
    graph = np.zeros((81, 81))
    np.add.at(graph, (np.arange(81)[:, None], successors), weights)
    ours, theirs = components(weights, successors), connected_components(graph, connection="strong")
    assert np.array_equal(ours[:, None] == ours, theirs[1][:, None] == theirs[1])


@pytest.mark.parametrize("shape", [(3, 2, 1), (4, 1, 3)])
def test_influence_is_the_effect_of_one_more_transition(shape):
    chain = random_chain(*shape)
    weights = np.random.default_rng(2).normal(size=chain.states)
    influence = chain.influence(chain.stationary_gradient(weights))
    for state, letter in np.ndindex(influence.shape):
        counts = chain.frequencies.copy()
        counts[state, letter] += 1e-6
        moved = Chain(counts / counts.sum(axis=1, keepdims=True), chain.order, chain.period)
        change = weights @ (moved.stationary - chain.stationary) / 1e-6
        assert influence[state, letter] == pytest.approx(change, rel=1e-3, abs=1e-5)


def test_estimation_variance_of_a_letter_frequency_is_binomial():
    chain = Chain([[0.2, 0.8]], 0)
    gradients = np.array([[[1.0, 0.0]], [[0.0, 1.0]]])
    np.testing.assert_allclose(chain.estimation_variance(gradients), [0.8 / 0.2, 0.2 / 0.8])


def test_chain_pickles():
    chain = random_chain(4, 2, 1)
    assert np.array_equal(pickle.loads(pickle.dumps(chain)).fundamental, chain.fundamental)
