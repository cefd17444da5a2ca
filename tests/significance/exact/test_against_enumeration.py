"""Scores and moments against laws that were worked out text by text, or letter by letter."""

from functools import reduce

import numpy as np
import pytest
from support.enumeration import (
    enumerated_law,
    match_ends,
    random_chain,
    random_words,
    score_of,
    stepwise_log_law,
)

from markovpat.markov.chain import Chain
from markovpat.sequences.stretches import Stretches
from markovpat.significance.exact import circles
from markovpat.significance.exact.automaton import Automaton
from markovpat.significance.exact.moments import count_moments
from markovpat.significance.exact.presence import RecordKinds
from markovpat.significance.exact.tails import exact_score, large_deviation_score


def assert_scores_match(log_law, automaton, chain, stretches, counts=None, **options):
    values, law = np.arange(len(log_law)), np.exp(log_law)
    expected, variance, _ = count_moments(automaton, chain, stretches, **options)
    assert expected == pytest.approx(law @ values, rel=1e-9)
    assert variance == pytest.approx(law @ (values - expected) ** 2, rel=1e-5, abs=1e-6)
    for observed in map(int, values if counts is None else counts):
        tail = exact_score(automaton, chain, stretches, observed, **options)
        assert tail.score == pytest.approx(score_of(log_law, observed, expected), abs=1e-5)
        assert np.isfinite(tail.gradient).all()


def logarithm(law):
    with np.errstate(divide="ignore"):
        return np.log(np.append(np.trim_zeros(law, "b"), 0))


def random_case(seed, longest=4):
    random = np.random.default_rng(seed)
    order, period = int(random.integers(3)), int(random.choice([1, 1, 3]))
    chain = random_chain(random, 2, order, period, zeros=random.choice([0, 0.3]))
    return random, chain, random_words(random, 2, longest)


@pytest.mark.parametrize("overlapping", [True, False])
@pytest.mark.parametrize("seed", range(12))
def test_counts_in_several_stretches(seed, overlapping):
    _, chain, words = random_case(seed)
    automaton = Automaton.from_words(words, 2)
    automaton = automaton if overlapping else automaton.non_overlapping()
    laws = [
        enumerated_law(chain, length, lambda text: len(match_ends(text, words, overlapping)))
        for length in (2, 8)
    ]
    law = reduce(np.convolve, [laws[0], laws[0], laws[1]])
    assert_scores_match(logarithm(law), automaton, chain, Stretches([2, 8], [2, 1]))


@pytest.mark.parametrize("seed", range(12))
def test_presence_in_broken_records(seed):
    _, chain, words = random_case(seed)
    records = [[7], [7], [3, 5], [2], [5, 5, 1], [5]]
    absent = {
        length: enumerated_law(chain, length, lambda text: len(match_ends(text, words)))[0]
        for length in (1, 2, 3, 5, 7)
    }
    chances = [min(np.prod([absent[length] for length in record]), 1) for record in records]
    law = reduce(np.convolve, [[chance, round(1 - chance, 14)] for chance in chances])
    numbers = [number for number, record in enumerate(records) for _ in record]
    grouped = RecordKinds.from_stretches(np.concatenate(records), numbers)
    assert_scores_match(logarithm(law), Automaton.from_words(words, 2), chain, grouped)


@pytest.mark.parametrize("phase", range(3))
def test_counts_in_one_phase(phase):
    chain, words = random_chain(np.random.default_rng(phase), 2, 1, period=3), [(0, 1), (1, 1, 1)]
    law = enumerated_law(
        chain, 10, lambda text: sum((end - 1) % 3 == phase for end in match_ends(text, words))
    )
    automaton = Automaton.from_words(words, 2)
    assert_scores_match(logarithm(law), automaton, chain, Stretches.single(10), phase=phase)


def test_anchored_matches():
    chain = random_chain(np.random.default_rng(0), 2, 1)
    stretches, records = Stretches([6], [3]), RecordKinds.from_stretches([6] * 3, range(3))
    starts_with_01 = Automaton(
        [[1, 3], [3, 2], [3, 3], [3, 3]], [False, False, True, False], span=2
    )
    has_00_or_ends_in_1 = Automaton(
        [[1, 3], [2, 3], [2, 3], [1, 3]], [0, 0, 1, 0], [0, 0, 0, 1], span=2
    )
    for automaton, count in [
        (starts_with_01, lambda text: int(text[:2] == (0, 1))),
        (has_00_or_ends_in_1, lambda text: len(match_ends(text, [(0, 0)])) + text[-1]),
    ]:
        one = enumerated_law(chain, 6, count)
        assert_scores_match(logarithm(reduce(np.convolve, [one] * 3)), automaton, chain, stretches)
        present = reduce(np.convolve, [[one[0], 1 - one[0]]] * 3)
        assert_scores_match(logarithm(present), automaton, chain, records)


def test_a_long_circle_is_a_window_on_an_endless_sequence(monkeypatch):
    monkeypatch.setattr(circles, "MAX_LISTED", 2**7)
    chain, word = random_chain(np.random.default_rng(1), 2, 1), (0, 1, 0)
    law = enumerated_law(chain, 10, lambda text: len(match_ends(text, [word])))
    automaton = Automaton.from_words([word], 2)
    assert_scores_match(logarithm(law), automaton, chain, Stretches.single(8, circular=True))


@pytest.mark.parametrize("seed", range(25))
def test_every_part_of_the_range_in_a_longer_stretch(seed):
    random, chain, words = random_case(seed, longest=9)
    automaton = Automaton.from_words(words, 2)
    automaton = (automaton if seed % 3 else automaton.non_overlapping()).minimised()
    log_law = stepwise_log_law(automaton, chain, 90, 91)
    least, *_, most = np.flatnonzero(np.isfinite(log_law)).repeat(2)
    mean = int(np.exp(log_law) @ np.arange(92))
    counts = {0, 1, 2, least, mean, mean + 1, most, most + 1, *random.integers(most + 1, size=3)}
    assert_scores_match(log_law, automaton, chain, Stretches.single(90), counts)


@pytest.mark.parametrize(
    ("words", "transitions", "observed"),
    [
        ([(0,) * 18], [[0.3, 0.7]], 150),  # One long clump
        ([(0, 1) * 9], [[0.3, 0.7]], 70),
        ([(0, 1, 1, 1, 0, 1, 1, 1, 1, 1), (0,) * 16], [[0.3, 0.7]], 140),  # A trough
        ([(1, 0, 1, 0, 1, 1)], [[0.9995, 0.0005], [0.001, 0.999]], 3),  # Slow mixing
        ([(0, 1, 0, 1)], [[0, 1], [1, 0]], 0),  # A periodic chain
    ],
)
def test_laws_that_do_not_settle(words, transitions, observed):
    automaton, chain = Automaton.from_words(words, 2), Chain(transitions, len(transitions) - 1)
    tail = exact_score(automaton, chain, Stretches.single(4200), observed)
    log_law = stepwise_log_law(automaton.minimised(), chain, 4200, observed + 1)
    assert tail.score == pytest.approx(score_of(log_law, observed, tail.expected), abs=1e-4)


@pytest.mark.parametrize("observed", [150, 190, 201, 202, 260])
def test_counts_that_come_in_pairs(observed):
    chain = Chain([[0, 1, 0], [0.2, 0, 0.8], [0.2, 0, 0.8]], 1)
    automaton = Automaton.from_words([(0,), (1,)], 3)
    log_law = stepwise_log_law(automaton, chain, 600, 601)
    assert_scores_match(log_law, automaton, chain, Stretches.single(600), [observed])


@pytest.mark.parametrize("seed", range(6))
def test_large_deviations_are_the_chernoff_bound(seed):
    from scipy.optimize import minimize_scalar

    random = np.random.default_rng(seed)
    chain, automaton = random_chain(random, 3, 1), Automaton.from_words([(0, 1, 0), (2, 2)], 3)
    log_law, observed = stepwise_log_law(automaton, chain, 60, 61), int(random.integers(1, 40))
    bound = minimize_scalar(
        lambda tilt: np.logaddexp.reduce(log_law + tilt * (np.arange(62) - observed))
    )
    tail = large_deviation_score(automaton, chain, Stretches.single(60), observed)
    sign = np.sign(observed - tail.expected)
    assert tail.score == pytest.approx(-sign * bound.fun / np.log(10), abs=1e-6)
