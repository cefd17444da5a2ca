import io
import math
from collections import Counter

import numpy as np
import pytest

import markovpat as mp

RECORDS = ["ACGTTGCATGCCGATNNAGGCTTAACGACGTTTGCA", "TTGACA", "GA", "C"]


def log_likelihood_plainly(records, order, period):
    def letters(longest):
        for record in records:
            for end, letter in enumerate(record):
                context = record[:end].split("N")[-1]
                if letter != "N":
                    yield end % period, context[max(len(context) - longest, 0) :], letter

    total = 0
    for phase, context, letter in letters(order):
        after = Counter(seen[2] for seen in letters(len(context)) if seen[:2] == (phase, context))
        total += math.log(after[letter] / after.total())
    return total


@pytest.mark.parametrize("codon", [False, True])
def test_every_order_is_judged_on_all_the_letters(codon):
    period = 3 if codon else 1
    table = mp.order_table(RECORDS, 4, codon=codon)
    likelihoods = np.array([log_likelihood_plainly(RECORDS, order, period) for order in range(5)])
    parameters = period * 3 * 4 ** np.arange(5)
    np.testing.assert_allclose(table["log_likelihood"], likelihoods)
    np.testing.assert_allclose(table["letters_per_parameter"], 43 / parameters)
    np.testing.assert_allclose(table["aic"], 2 * parameters - 2 * likelihoods)
    np.testing.assert_allclose(table["bic"], math.log(43) * parameters - 2 * likelihoods)


def test_bic_finds_the_order_that_made_the_data():
    model = mp.MarkovModel(np.random.default_rng(0).dirichlet(np.full(4, 5), 16))
    table = mp.order_table(model.simulate(50_000))
    assert table["order"].tolist() == list(range(7))
    assert table["bic"].argmin() == 2


def test_a_stream_gives_the_same_table():
    text = "".join(f">{number}\n{record * 9}\n" for number, record in enumerate(RECORDS))
    streamed = mp.order_table(io.BytesIO(text.encode()))
    assert streamed == mp.order_table([record * 9 for record in RECORDS])


def test_bad_requests_are_refused():
    with pytest.raises(mp.LimitError, match="order 11"):
        mp.order_table(RECORDS, 12)
    with pytest.raises(mp.DataError):
        mp.order_table(["NNNN"])
