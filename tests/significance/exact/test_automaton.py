import numpy as np
import pytest
from support.enumeration import match_ends, random_words

from markovpat.errors import LimitError, UsageError
from markovpat.significance.exact.automaton import MAX_STATES, Automaton


def ends_found(automaton, text):
    state, ends = 0, []
    for end, letter in enumerate(text, 1):
        state = automaton.successors[state, letter]
        ends += [end] * bool(automaton.accepting[state])
    return ends


@pytest.mark.parametrize("seed", range(20))
def test_matches_are_those_of_a_plain_search(seed):
    random = np.random.default_rng(seed)
    words, text = random_words(random, 3, longest=5), tuple(random.integers(3, size=300).tolist())
    automaton = Automaton.from_words(words, 3)
    for form in (automaton, automaton.minimised()):
        assert ends_found(form, text) == match_ends(text, words)
        assert ends_found(form.non_overlapping(), text) == match_ends(text, words, False)


def test_minimising_merges_equivalent_states_and_drops_unreachable_ones():
    ends_in_one = Automaton([[2, 1], [2, 1], [0, 1], [3, 3]], [False, True, False, True], span=1)
    assert ends_in_one.minimised().successors.tolist() == [[0, 1], [0, 1]]


def test_minimising_keeps_closing_states_apart():
    automaton = Automaton([[0, 1], [0, 1]], [False, False], [False, True], span=1)
    assert automaton.minimised().closing.tolist() == [False, True]


@pytest.mark.parametrize("successors", [[[0, 2], [0, 1]], [[0, -1], [0, 1]], [[0, 0]], [0, 1]])
def test_a_malformed_automaton_is_refused(successors):
    with pytest.raises(UsageError):
        Automaton(successors, [False, True], span=1)


def test_too_many_states_are_refused():
    with pytest.raises(LimitError, match="50,000"):
        Automaton.from_words([np.zeros(MAX_STATES, dtype=np.uint8)], 2)
