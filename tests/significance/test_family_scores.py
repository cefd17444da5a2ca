import numpy as np
import pytest
from support.words import awkward_words, random_model, within_tolerance, word_family

from markovpat.significance.family_scores import FamilyScorer
from markovpat.significance.null import Null

LAYOUTS = [[5 * 10**6], [3 * 10**9], [1000], [100] * 10_000, [36] * 1000, range(500, 3000, 50)]


def awkward_counts(random, moments, most):
    """Counts near their means, far from them, absent and tiny."""
    mean, size = moments.expected, len(moments.expected)
    kinds = [
        mean + random.normal(0, 3, size) * np.sqrt(moments.variance),
        mean * np.exp(random.normal(0, 1.2, size)),
        mean + np.exp(random.uniform(0, 6, size)),
        random.integers(0, 8, size),
    ]
    return np.choose(random.integers(4, size=size), kinds).clip(0, most).astype(np.int64)


@pytest.mark.parametrize("counting", ["overlapping", "non-overlapping", "presence"])
@pytest.mark.parametrize("strands", ["forward", "both"])
@pytest.mark.parametrize("length", [3, 5, 8, 12, 20])
def test_auto_keeps_its_tolerance(counting, strands, length):
    random = np.random.default_rng([length, len(counting), len(strands)])
    for lengths in map(list, LAYOUTS):
        model = random_model(random, random.integers(3))
        family = word_family(model, length, lengths, strands, counting)
        scorer = FamilyScorer(family)
        words = awkward_words(random, length, 3 if counting == "presence" else 15)
        most = len(lengths) if counting == "presence" else sum(lengths) // (4 * length)
        moments = scorer.moments(words)
        observed = awkward_counts(random, moments, most)
        score, exact = (
            scorer.scores(words, observed, moments)[0],
            family.slow_scores(words, observed, "exact")[0],
        )
        assert within_tolerance(score, exact).all()
        assert np.isfinite(scorer.adjusted(words, observed)).all()


@pytest.mark.parametrize("self_fitted", [False, True])
def test_adjusted_scores_meet_the_plain_ones_as_training_grows(self_fitted):
    random = np.random.default_rng(0)
    family = word_family(random_model(random, 2), 8, [10**6], "both")
    scorer = FamilyScorer(family.under(Null(family.null.model, 1e14, self_fitted)))
    words = awkward_words(random, 8, 50)
    columns = scorer.columns(words, awkward_counts(random, scorer.moments(words), 2000))
    assert columns["adjusted_score"] == pytest.approx(columns["score"], rel=1e-4, abs=1e-4)
