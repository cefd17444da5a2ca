import pickle
from concurrent.futures import ProcessPoolExecutor
from itertools import permutations
from multiprocessing import get_context

import numpy as np
import pytest
from scipy.stats import kendalltau

import markovpat as mp
from markovpat.sensitivity import sampling
from markovpat.sensitivity.advice import stability_advice
from markovpat.sensitivity.sampling import Refitter
from markovpat.sensitivity.stability import kendall_tau


@pytest.fixture(scope="module")
def samples(ecoli):
    text = ecoli[0][:120_000]
    return {
        "genome": [text],
        "virus": [text[:3000]],
        "repeats": [text[:40_000] + "A" * 300 + "CA" * 200 + text[:50] * 30 + text[-9000:]],
        "reads": [text[start : start + 30] for start in range(0, 90_000, 30)],
    }


def ranking_plainly(sequences, length, model, **options):
    """Every word that occurs and is possible, by falling score."""
    table = mp.word_table(sequences, length, model=model, **options)
    table = table[(table["observed"] > 0) & (table["expected"] > 0)]
    return table["word"][np.lexsort((table["word"], -table["score"].astype(np.float32)))].tolist()


@pytest.mark.parametrize(
    ("sample", "order", "options"),
    [
        ("genome", 1, {}),
        ("genome", 2, {"method": "binomial"}),
        ("genome", 3, {"strands": "both"}),
        ("genome", 5, {}),
        ("genome", 2, {"method": "gaussian"}),
        ("genome", 2, {"method": "compound-poisson"}),
        ("genome", 1, {"codon": True}),
        ("virus", 0, {}),
        ("virus", 4, {}),
        ("repeats", 2, {}),
        ("reads", 3, {}),
    ],
)
def test_pruning_changes_nothing(samples, sample, order, options):
    sequences, top, replicates = mp.Sequences(samples[sample]), 20, 4
    table = mp.rank_stability(sequences, 7, order, top=top, replicates=replicates, **options)
    kind = mp.CodonModel if options.get("codon") else mp.MarkovModel
    model = kind.fit(sequences, order, strands=options.get("strands", "forward"))
    reference = ranking_plainly(sequences, 7, model, **options)
    true_rank = {word: rank for rank, word in enumerate(reference)}
    retained, taus, impossible = [], [], []
    for refit in map(Refitter(model, None, "gaussian", 0).model, range(replicates)):
        ranking = ranking_plainly(sequences, 7, refit, **options)
        retained.append([word in ranking[:top] for word in reference[:top]])
        both = {*ranking[:top], *reference[:top]}
        ranks = [true_rank[word] for word in ranking if word in both]
        taus.append(kendalltau(ranks, range(len(ranks))).statistic)
        impossible.append(len(reference) - len(ranking))
    assert table.words["word"].tolist() == reference[:top]
    np.testing.assert_allclose(table.words["retention"], np.mean(retained, axis=0))
    row = table.row(0)
    assert row.true_positive_rate == pytest.approx(np.mean(retained))
    assert row.rank_accordance == pytest.approx(np.mean(taus))
    assert row.impossible_words == np.mean(impossible)


def test_kendall_tau_matches_scipy():
    for ranks in permutations([3, 7, 8, 20]):
        assert kendall_tau(np.array(ranks)) == pytest.approx(kendalltau(ranks, range(4)).statistic)


@pytest.mark.parametrize("sampler", sampling.SAMPLERS)
def test_threads_and_executors_give_the_same_numbers(monkeypatch, samples, sampler):
    monkeypatch.setattr(sampling, "_BATCH_COST", 10**5)
    model = mp.MarkovModel.fit(samples["genome"], 2)

    def results(seed=3, **work):
        work |= {"replicates": 9, "sampler": sampler, "seed": seed}
        table = mp.rank_stability(samples["genome"], 6, [1, 3], **work)
        scores = mp.simulate_scores(model, "GANTC", observed=400, sequence_length=10**5, **work)
        return table, table.words, scores.tolist()

    expected = results(threads=1)
    assert results(threads=2) == expected
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        assert results(executor=executor) == expected
    assert all(ours != other for ours, other in zip(expected, results(seed=4), strict=True))


def test_the_result_pickles_with_its_words(samples):
    table = mp.rank_stability(samples["virus"], 5, replicates=2, top=5)
    assert table["order"].tolist() == [0, 1, 2]
    assert pickle.loads(pickle.dumps(table)).words == table.words


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"orders": [1, 4]}, mp.UsageError, "order 3 or less"),
        ({"orders": []}, mp.UsageError, "empty"),
        ({"orders": range(10**12)}, mp.UsageError, "order 3 or less"),
        ({"orders": "1-3"}, mp.UsageError, "integer"),
        ({"top": 2000}, mp.DataError, "lower top"),
        ({"replicates": 0}, mp.UsageError, "replicates"),
        ({"replicates": 10**12}, mp.LimitError, "MAX_REPLICATES"),
        ({"sampler": "other"}, mp.UsageError, "sampler"),
    ],
)
def test_bad_requests_are_refused(samples, options, error, message):
    with pytest.raises(error, match=message):
        mp.rank_stability(samples["virus"], 5, **options)


@pytest.mark.parametrize(
    ("rates", "advice"),
    [
        ([0.99, 0.93, 0.8], "Order 2 is the highest at which 90% of the top 50 words"),
        ([0.99, 0.95, 0.91], "Order 3 is the highest tried"),
        ([0.7, 0.6, 0.5], "the best is order 1, with 70.0%"),
    ],
)
def test_advice_names_the_highest_trusted_order(rates, advice):
    table = mp.Table({"order": [1, 2, 3], "true_positive_rate": rates}, {"top": 50})
    assert advice in stability_advice(table)
