import math

import numpy as np
import pytest
from scipy.stats import binom

import markovpat as mp
from markovpat.sensitivity.sampling import SAMPLERS, Refitter

TOY = mp.MarkovModel([[0.3, 0.7], [0.6, 0.4]], alphabet="ab")
LENGTHS = {"sequence_length": 10_000, "training_length": 10_000}


def signed_gradient_of_the_paper(model, word, observed, mean):
    """-Q G: the derivative of the binomial score by the counts (equations 22, 24 and 28)."""
    order, index, contexts = model.order, model.alphabet.word_index, len(model.stationary)
    uses = np.zeros(len(mean))
    for start in range(len(word) - order):
        uses[contexts + index(word[start : start + order + 1])] += 1
        uses[index(word[start : start + order])] -= start > 0
    law = binom(LENGTHS["sequence_length"] - len(word) + 1, model.probability(word))
    if observed >= law.mean():
        slope = observed * law.pmf(observed) / law.sf(observed - 1)
    else:
        slope = (observed + 1) * law.pmf(observed + 1) / law.cdf(observed)
    return -slope / math.log(10) * uses / mean


@pytest.mark.parametrize("order", range(4))
def test_the_matrix_free_covariance_matches_the_papers_formula(order):
    transitions = np.random.default_rng(order).dirichlet(np.full(4, 8), 4**order)
    model = mp.MarkovModel(transitions)
    words, observed = ["ACGTAC", "CGTACG", "AAAAA", "GATTACA"], [12, 0, 40, 5]
    mean, covariance = mp.count_covariance(model, 10_000)
    gradients = np.array(
        [
            signed_gradient_of_the_paper(model, word, count, mean)
            for word, count in zip(words, observed, strict=True)
        ]
    )
    expected = gradients @ covariance @ gradients.T
    ours = mp.score_covariance(model, words, observed=observed, method="binomial", **LENGTHS)
    scale = np.sqrt(np.outer(np.diag(expected), np.diag(expected)))
    np.testing.assert_allclose(ours / scale, expected / scale, atol=1e-3)


def test_the_diagonal_is_sigma_squared():
    model = mp.MarkovModel.fit(
        mp.MarkovModel([0.3, 0.2, 0.2, 0.3]).simulate(9999), 1, strands="both"
    )
    options = {"sequence_length": 5000, "strands": "both"}
    counts = {"GGATG": 30, "G^ANTC": 2}
    covariance = mp.score_covariance(model, list(counts), observed=counts.values(), **options)
    rows = [mp.pattern_statistic(model, key, observed=counts[key], **options) for key in counts]
    np.testing.assert_allclose(np.diag(covariance), [row.sigma**2 for row in rows])


def test_the_required_length_is_the_least_that_reaches_sigma():
    options = {"observed": 1221, "sequence_length": 10_000, "method": "binomial"}
    letters = mp.required_training_length(TOY, "ababa", sigma=1, **options)
    assert letters == pytest.approx(6.10173**2 * 10_000, rel=1e-3)
    enough, short = (
        mp.pattern_statistic(TOY, "ababa", training_length=length, **options).sigma
        for length in (letters, letters - 1)
    )
    assert enough <= 1 < short


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_impossible_replicates_are_kept_and_reported(caplog, sampler):
    model = mp.MarkovModel([[0.9999, 0.0001], [0.5, 0.5]], alphabet="ab")
    scores = mp.simulate_scores(
        model, "aab", observed=3, replicates=400, sampler=sampler, **LENGTHS
    )
    impossible = np.count_nonzero(scores == np.inf)
    assert impossible + np.isfinite(scores).sum() == 400
    assert impossible / 400 == pytest.approx(math.exp(-1), abs=0.07)
    assert f"impossible under {impossible} of the 400" in caplog.text


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_refitted_codon_models_stay_in_phase(sampler):
    model = mp.CodonModel(np.random.default_rng(0).dirichlet(np.full(4, 5), (3, 4)))
    refit = Refitter(model, 10**6, sampler, 0).model(0)
    np.testing.assert_allclose(refit.transitions, model.transitions, atol=0.015)


def test_gaussian_counts_pooled_over_both_strands_give_sigma(ecoli):
    model = mp.MarkovModel.fit(ecoli, 3, strands="both")
    options = {"observed": 900, "sequence_length": 10**6, "strands": "both", "method": "binomial"}
    scores = mp.simulate_scores(model, "GCTGGTGG", replicates=800, sampler="gaussian", **options)
    sigma = mp.pattern_statistic(model, "GCTGGTGG", **options).sigma
    assert scores.std() == pytest.approx(sigma, rel=0.06)


def test_bad_requests_are_refused():
    never = mp.MarkovModel([[0, 1], [0.5, 0.5]], alphabet="ab")
    with pytest.raises(mp.DataError, match="impossible"):
        mp.required_training_length(never, "baa", observed=1, sequence_length=99, sigma=1)
    with pytest.raises(mp.UsageError, match="sigma"):
        mp.required_training_length(TOY, "baa", observed=1, sequence_length=99, sigma=0)
    with pytest.raises(mp.UsageError, match="as many counts"):
        mp.score_covariance(TOY, ["ab", "ba"], observed=[1], **LENGTHS)
    with pytest.raises(mp.UsageError, match="training_length"):
        mp.simulate_scores(TOY, "ab", observed=1, sequence_length=99)
    with pytest.raises(mp.LimitError, match="gaussian"):
        mp.simulate_scores(TOY, "ab", observed=1, sequence_length=99, training_length=10**12)
