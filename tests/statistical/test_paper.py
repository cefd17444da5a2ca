"""The simulation studies of Nuel (2006), on the genome that is shipped."""

import numpy as np
import pytest
from scipy.stats import ks_2samp

import markovpat as mp
from markovpat.sensitivity.sampling import SAMPLERS

pytestmark = pytest.mark.statistical

TOY = mp.MarkovModel([[0.3, 0.7], [0.6, 0.4]], alphabet="ab")
LENGTHS = {"sequence_length": 10_000, "training_length": 10_000}
SIMULATED_SIGMA = {1: 0.27, 2: 0.50, 3: 1.03, 4: 1.81, 5: 3.34}


@pytest.mark.parametrize(
    ("order", "sampler"), [*((order, "gaussian") for order in SIMULATED_SIGMA), (4, "sequences")]
)
def test_simulated_sigma_matches_table_1(ecoli, order, sampler):
    model = mp.MarkovModel.fit(ecoli, order)
    options = {"observed": 150, "sequence_length": model.training_length, "method": "binomial"}
    scores = mp.simulate_scores(model, "ACGTACGT", sampler=sampler, **options)
    assert scores.std() == pytest.approx(SIMULATED_SIGMA[order], rel=0.1)


@pytest.mark.parametrize(
    ("word", "order", "options"),
    [
        ("ACGTACGT", 2, {}),
        ("ACGTACGT", 3, {"strands": "both"}),
        ("ACTAGTAC", 4, {}),
        ("GCTAGCTG", 5, {}),
    ],
)
def test_the_samplers_agree_even_on_small_counts(ecoli, word, order, options):
    model = mp.MarkovModel.fit(ecoli, order, **options)
    options = {"observed": 30, "sequence_length": 200_000, "training_length": 200_000, **options}
    first, second = (
        mp.simulate_scores(model, word, sampler=sampler, method="binomial", **options)
        for sampler in SAMPLERS
    )
    assert ks_2samp(first, second).pvalue > 0.01
    assert np.isinf(first).mean() == pytest.approx(np.isinf(second).mean(), abs=0.05)


@pytest.mark.parametrize("method", ["auto", "binomial", "exact"])
def test_the_covariance_matches_refitted_models_in_size_and_sign(method):
    patterns, observed = ["ababa", "babab", "bbbb"], [1221, 700, 450]
    covariance = mp.score_covariance(TOY, patterns, observed=observed, method=method, **LENGTHS)
    options = {"method": method, "replicates": 1000, "sampler": "gaussian", "threads": 1, **LENGTHS}
    scores = [
        mp.simulate_scores(TOY, pattern, observed=count, **options)
        for pattern, count in zip(patterns, observed, strict=True)
    ]
    assert np.sign(np.mean(scores, axis=1)).tolist() == [1, -1, 1]
    assert covariance[0, 1] > 0 > covariance[0, 2]
    np.testing.assert_allclose(np.cov(scores), covariance, rtol=0.15)


def test_rank_stability_matches_an_independent_reproduction_of_table_4(ecoli):
    table = mp.rank_stability(ecoli, 8, range(1, 7), method="binomial", replicates=200)
    rates, taus = [99.8, 98.4, 97.1, 93.7, 86.1, 54.1], [98.7, 95.0, 91.4, 85.6, 69.0, 17.8]
    np.testing.assert_allclose(100 * table["true_positive_rate"], rates, atol=3)
    np.testing.assert_allclose(100 * table["rank_accordance"], taus, atol=3)


def test_aic_chooses_order_6(ecoli):
    assert mp.order_table(ecoli)["aic"].argmin() == 6
