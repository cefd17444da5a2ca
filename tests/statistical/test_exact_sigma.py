"""Sigma of exact and large-deviation word scores, against the spread over refitted models."""

import numpy as np
import pytest

from markovpat import MarkovModel
from markovpat.sequences.alphabet import DNA
from markovpat.sequences.stretches import Stretches
from markovpat.significance.exact.words import word_scores
from markovpat.significance.null import Null

pytestmark = pytest.mark.statistical

ORDER = 2
TRAINING_LETTERS = 2000 * 3 * 4**ORDER
COUNTS = {"GCTGGTGG": 90, "AAAAAAAA": 150, "ACACACAC": 30, "GCGCGCGC": 3, "ACGTACGT": 25}


@pytest.mark.parametrize("method", ["exact", "large-deviations"])
@pytest.mark.parametrize(
    ("fitted", "strands", "counting"),
    [
        ("forward", "forward", "overlapping"),
        ("both", "both", "overlapping"),
        ("both", "forward", "overlapping"),
        ("forward", "both", "non-overlapping"),
    ],
)
def test_sigma_is_the_spread_over_refitted_models(ecoli, method, fitted, strands, counting):
    def scored(model):
        null, words = Null.separate(model, TRAINING_LETTERS), list(map(DNA.word_index, COUNTS))
        options = {"method": method, "strands": strands, "counting": counting}
        score, variance = word_scores(
            null, Stretches.single(500_000), words, 8, list(COUNTS.values()), **options
        )
        return score, null.sigma(1.0, variance)

    truth = MarkovModel.fit(ecoli, ORDER, strands=fitted)
    samples = (truth.simulate(TRAINING_LETTERS, seed=seed) for seed in range(500))
    refitted = [scored(MarkovModel.fit(sample, ORDER, strands=fitted))[0] for sample in samples]
    score, sigma = scored(truth)
    assert (np.abs(score) > 2).all()
    assert sigma == pytest.approx(np.std(refitted, axis=0), rel=0.1)
