"""Plain ways to the law of a pattern's count, and random cases to try them on."""

from itertools import product

import numpy as np

from markovpat.markov.chain import Chain
from markovpat.significance.exact.automaton import Automaton


def random_chain(random, size, order, period=1, zeros=0.0, concentration=2.0):
    transitions = random.dirichlet(np.full(size, concentration), period * size**order)
    transitions[:, 1:] *= random.random((len(transitions), size - 1)) >= zeros
    return Chain(transitions / transitions.sum(axis=1, keepdims=True), order, period)


def random_words(random, size, longest=4):
    lengths = random.integers(1, longest + 1, random.integers(1, 4))
    return [tuple(random.integers(size, size=length).tolist()) for length in lengths]


def dna_automaton(*words):
    return Automaton.from_words([["ACGT".index(letter) for letter in word] for word in words], 4)


def match_ends(text, words, overlapping=True):
    ends, free = [], 0
    for end in range(1, len(text) + 1):
        if any(end - len(word) >= free and text[end - len(word) : end] == word for word in words):
            ends.append(end)
            free = 0 if overlapping else end
    return ends


def enumerated_law(chain, length, count):
    """The law of ``count(text)``, over every text of this length."""
    law = np.zeros(length + 2)
    for text in product(range(chain.size), repeat=length):
        states, chances = (
            np.arange(chain.contexts),
            chain.stationary[: chain.contexts] * chain.period,
        )
        for letter in text:
            chances = chances * chain.transitions[states, letter]
            states = chain.successors[states, letter]
        law[count(text)] += chances.sum()
    return law


def stepwise_log_law(automaton, chain, length, most):
    """The log probability of each count below ``most``, then of the rest, letter by letter."""
    logs = np.full((automaton.states, chain.states, most + 1), -np.inf)
    with np.errstate(divide="ignore"):
        logs[0, : chain.contexts, 0] = np.log(chain.stationary[: chain.contexts] * chain.period)
        moves = np.log(chain.transitions)
    targets = automaton.successors[:, None, :], chain.successors[None, :, :]
    for _ in range(length):
        moved = np.full_like(logs, -np.inf)
        np.logaddexp.at(moved, targets, logs[:, :, None, :] + moves[None, :, :, None])
        hits = moved[automaton.accepting]
        hits[..., -2] = np.logaddexp(hits[..., -2], hits[..., -1])
        hits[..., -1] = -np.inf
        moved[automaton.accepting] = np.roll(hits, 1, axis=-1)
        logs = moved
    return np.logaddexp.reduce(logs.reshape(-1, most + 1))


def score_of(log_law, observed, expected):
    if observed >= expected * (1 - 1e-12):
        return -np.logaddexp.reduce(log_law[observed:], initial=-np.inf) / np.log(10)
    return np.logaddexp.reduce(log_law[: observed + 1]) / np.log(10)
