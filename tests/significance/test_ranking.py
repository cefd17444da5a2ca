import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

from markovpat.significance.ranking import Ranking, log10_pvalues, log10_qvalues, rank_keys

SCORES = st.lists(st.floats(-30, 30, width=32) | st.sampled_from([0.0, -0.0, 2.5]), min_size=1)


def ranking_of(scores, **options):
    return Ranking(rank_keys(np.array(scores).__getitem__, len(scores), 3), **options)


@given(SCORES)
def test_rows_are_sorted_by_score_and_then_by_position(scores):
    ranking = ranking_of(scores)
    assert ranking.rows().tolist() == sorted(range(len(scores)), key=lambda row: -scores[row])
    assert ranking.scores().tolist() == sorted(scores, reverse=True)


@given(SCORES)
def test_qvalues_equal_scipys(scores):
    expected = false_discovery_control(10 ** log10_pvalues(np.array(scores)))
    assert 10 ** log10_qvalues(np.array(scores)) == pytest.approx(expected, rel=1e-9, abs=0)


@given(SCORES, st.integers(1, 5), st.sampled_from(["over", "under", "both"]))
def test_a_selection_keeps_the_whole_rankings_qvalues(scores, top, direction):
    whole, some = ranking_of(scores), ranking_of(scores, top=top, direction=direction)
    ranks = np.arange(len(scores))
    kept = (ranks < top) * (direction != "under") | (ranks[::-1] < top) * (direction != "over")
    assert some.rows().tolist() == whole.rows()[kept].tolist()
    assert some.log10_qvalues.tolist() == whole.log10_qvalues[kept].tolist()


def test_rows_that_are_not_listed_still_count_as_tests():
    qvalues = ranking_of([9.0, -6.0], tests=1000).log10_qvalues
    assert 10**qvalues == pytest.approx([2e-9 * 1000, 2e-6 * 500])


def test_infinite_scores_come_first():
    ranking = ranking_of([3.0, np.inf])
    assert ranking.rows().tolist() == [1, 0]
    assert ranking.log10_qvalues[0] == -np.inf
