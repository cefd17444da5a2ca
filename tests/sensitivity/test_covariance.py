from itertools import product

import numpy as np
import pytest

import markovpat as mp

TOY = mp.MarkovModel([[0.3, 0.7], [0.6, 0.4]], alphabet="ab")


def moments_by_enumeration(model, length):
    letters, order = model.alphabet.letters, model.order
    words = ["".join(word) for size in (order, order + 1) for word in product(letters, repeat=size)]
    texts = ["".join(text) for text in product(letters, repeat=length)]
    chances = np.array([model.probability(text) for text in texts])
    counts = np.array(
        [
            [sum(text.startswith(word, start) for start in range(length + 1)) for word in words]
            for text in texts
        ]
    )
    mean = chances @ counts
    return mean, (counts - mean).T * chances @ (counts - mean)


def test_the_toy_case_matches_equations_65_to_69():
    mean, covariance = mp.count_covariance(TOY, 10_000)
    np.testing.assert_allclose(mean, [4615.4, 5384.6, 1384.5, 3230.4, 3230.4, 2153.6], atol=0.05)
    np.testing.assert_allclose(covariance[0, :2], [1338.28, -1338.28], atol=0.005)
    np.testing.assert_allclose(covariance[0, 2:], [1146.9, 191.2, 191.2, -1529.2], atol=0.05)
    np.testing.assert_allclose(covariance[1], -covariance[0])
    transitions = [
        [1536.8, -390.0, -390.0, -756.9],
        [-390.0, 581.2, 581.0, -772.2],
        [-390.0, 581.0, 581.2, -772.2],
        [-756.9, -772.2, -772.2, 2301.4],
    ]
    np.testing.assert_allclose(covariance[2:, 2:], transitions, atol=0.05)


@pytest.mark.parametrize("extra", [1, 2, 3, 6])
@pytest.mark.parametrize(
    ("letters", "order"), [("ab", 0), ("abc", 0), ("ab", 1), ("ab", 2), ("ab", 3)]
)
def test_moments_match_enumeration(letters, order, extra):
    size = len(letters)
    transitions = np.random.default_rng(order).dirichlet(np.ones(size), size**order)
    model = mp.MarkovModel(transitions, alphabet=letters)
    expected = moments_by_enumeration(model, order + extra)
    for ours, plain in zip(mp.count_covariance(model, order + extra), expected, strict=True):
        np.testing.assert_allclose(ours, plain, atol=1e-11)


@pytest.mark.parametrize("transitions", [[[0, 1], [1, 0]], [[1, 0], [0, 1]], [[1, 0], [0.5, 0.5]]])
def test_chains_that_never_mix_match_enumeration(transitions):
    model = mp.MarkovModel(transitions, alphabet="ab")
    expected = moments_by_enumeration(model, 9)[1]
    np.testing.assert_allclose(mp.count_covariance(model, 9)[1], expected, atol=1e-11)


def test_the_covariance_grows_linearly_to_any_length():
    short, long = (mp.count_covariance(TOY, length)[1] / length for length in (10**7, 10**17))
    np.testing.assert_allclose(short, long, rtol=1e-5)


def test_bad_requests_are_refused():
    with pytest.raises(mp.LimitError, match="MAX_COVARIANCE_ROWS"):
        mp.count_covariance(mp.MarkovModel(np.full((4**6, 4), 0.25)), 10**6)
    with pytest.raises(mp.UsageError, match="training_length"):
        mp.count_covariance(TOY)
    with pytest.raises(mp.UsageError, match="training_length"):
        mp.count_covariance(TOY, 1)
