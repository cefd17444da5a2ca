import pickle
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import markovpat as mp
from markovpat.markov.model import default_order
from markovpat.sequences.alphabet import DNA, PROTEIN

TOY = [[0.3, 0.7], [0.6, 0.4]]
RECORDS = st.lists(
    st.lists(st.sampled_from(["A", "C", "G", "T", "N", "AAAAAAAA", "CACACACA"]), max_size=25).map(
        "".join
    ),
    min_size=1,
    max_size=5,
)


def random_dna(length, seed=0):
    return "".join(np.random.default_rng(seed).choice(list("ACGT"), length, p=[0.3, 0.2, 0.1, 0.4]))


def all_words(length):
    return ["".join(word) for word in product("ACGT", repeat=length)]


def windows(text, length):
    return [text[start : start + length] for start in range(len(text) - length + 1)]


def reverse_complement(word):
    return word[::-1].translate(str.maketrans("ACGT", "TGCA"))


def assert_stationary(chain):
    np.testing.assert_allclose(chain.transitions.sum(axis=1), 1)
    assert chain.stationary.sum() == pytest.approx(1)
    np.testing.assert_allclose(chain.forward(chain.stationary), chain.stationary, atol=1e-12)


def test_the_toy_model_of_the_paper():
    model = mp.MarkovModel(TOY, alphabet="ab")
    assert (model.order, model.training_length, model.strands) == (1, None, "forward")
    np.testing.assert_allclose(model.stationary, [6 / 13, 7 / 13], rtol=1e-12)
    assert model.probability("ababa") == pytest.approx(0.0814154, rel=1e-6)
    assert model.smoothed is model


def test_letters_out_of_order_name_the_rows_and_columns():
    model = mp.MarkovModel([[0.4, 0.6], [0.7, 0.3]], alphabet="ba")
    np.testing.assert_allclose(model.transitions, TOY)


@pytest.mark.parametrize(
    ("transitions", "alphabet", "message"),
    [
        (TOY, None, "alphabet="),
        (TOY, "dna", "a column for each"),
        ([[0.5, 0.5]] * 3, "ab", "a power of 2"),
        ([[0.5, 0.6], [0.5, 0.5]], "ab", "row 0 sums to 1.1"),
        ([[np.nan, 0.5], [0.5, 0.5]], "ab", "probabilities"),
        ([[-0.5, 1.5], [0.5, 0.5]], "ab", "probabilities"),
        ([[1.0], [0.5, 0.5]], "ab", "rectangular"),
        ([], "ab", "shape"),
    ],
)
def test_bad_transitions_are_refused(transitions, alphabet, message):
    with pytest.raises(mp.UsageError, match=message):
        mp.MarkovModel(transitions, alphabet=alphabet)


@pytest.mark.parametrize(("order", "pseudocount"), [(0, 0), (1, 0), (2, 0), (2, 0.5), (5, 1)])
def test_fitting_is_maximum_likelihood(order, pseudocount):
    text = random_dna(3000)
    seen = Counter(windows(text, order + 1))
    counts = np.reshape([seen[word] for word in all_words(order + 1)], (-1, 4)) + pseudocount
    model = mp.MarkovModel.fit([text], order, pseudocount=pseudocount)
    np.testing.assert_allclose(model.transitions, counts / counts.sum(axis=1, keepdims=True))
    assert (model.training_length, model.training_windows) == (3000, 3000 - order)
    assert_stationary(model.chain)


@pytest.mark.parametrize("kind", [mp.MarkovModel, mp.CodonModel])
@pytest.mark.parametrize("length", [1, 2, 3, 4])
def test_probabilities_of_one_length_sum_to_one(kind, length):
    model = kind.fit([random_dna(900)], 2)
    assert sum(map(model.probability, all_words(length))) == pytest.approx(1)


@given(RECORDS, st.integers(0, 4), st.sampled_from(["forward", "both", "codons"]))
def test_any_data_give_one_stationary_law_in_which_they_are_possible(records, order, variant):
    stretches = [stretch for record in records for stretch in record.split("N")]
    assume(max(map(len, stretches)) >= order + 3)
    if variant == "codons":
        model = mp.CodonModel.fit(records, order, alphabet="dna")
    else:
        model = mp.MarkovModel.fit(records, order, strands=variant, alphabet="dna")
    assert_stationary(model.chain)
    assert all(model.probability(stretch) > 0 for stretch in stretches if len(stretch) > order)
    assert np.isfinite(model.chain.fundamental).all()
    assert model.smoothed.transitions.all()


@given(RECORDS, st.integers(0, 3), st.sampled_from([0, 0.5]))
def test_a_model_of_both_strands_is_symmetric(records, order, pseudocount):
    records = [*records, "GATTACA"]
    model = mp.MarkovModel.fit(
        records, order, strands="both", pseudocount=pseudocount, alphabet="dna"
    )
    for word in windows(random_dna(30), order + 3):
        mirrored = model.probability(reverse_complement(word))
        assert model.probability(word) == pytest.approx(mirrored, rel=1e-11)


@pytest.mark.parametrize("copies", [1, 200])
def test_a_poly_a_tail_does_not_absorb_the_stationary_law(copies):
    bodies = [random_dna(500, seed).replace("A", "G") for seed in range(copies)]
    model = mp.MarkovModel.fit([body + "A" * 30 for body in bodies], 3)
    assert model.probability("AAA") == pytest.approx(28 / 528, rel=0.02)


@pytest.mark.parametrize("options", [{}, {"pseudocount": 0.1}, {"strands": "both"}])
def test_poly_a_tails_that_are_seldom_left_do_not_absorb_it_either(options):
    transcripts = [random_dna(500, seed).replace("AA", "AC") + "A" * 50 for seed in range(300)]
    model = mp.MarkovModel.fit([*transcripts, "CAAAAAC"], 4, **options)
    counts = mp.count_words(transcripts, 4, strands=model.strands)
    share = counts["AAAA"] / counts.windows / (2 if model.strands == "both" else 1)
    assert model.probability("AAAA") == pytest.approx(share, rel=0.03)
    assert model.smoothed.probability("AAAA") == pytest.approx(share, rel=0.03)


def test_a_virus_at_order_10_keeps_its_observed_frequencies():
    text = random_dna(5000)
    model = mp.MarkovModel.fit([text], 10)
    for word, count in Counter(windows(text, 10)).most_common(50):
        assert model.probability(word) == pytest.approx(count / 5000)


def test_a_context_never_seen_takes_the_row_of_its_suffix():
    model = mp.MarkovModel.fit(["ACACAGACAC"], 2, alphabet="dna")
    assert model.stationary[DNA.word_index("TA")] == 0
    np.testing.assert_allclose(model.transitions[DNA.word_index("TA")], [0, 0.75, 0.25, 0])


def test_a_codon_model_holds_the_codon_usage():
    codons = np.random.default_rng(0).choice(["ATG", "GCC", "TTA", "GCA"], 4000)
    model = mp.CodonModel.fit(["".join(codons)], 2)
    assert model.transitions.shape == (3, 16, 4)
    np.testing.assert_allclose(model.stationary.sum(axis=1), 1)
    assert model.probability("GCC", phase=0) == pytest.approx(np.mean(codons == "GCC"), rel=0.01)
    assert model.probability("GCC", phase=1) == 0
    again = mp.CodonModel(model.transitions)
    np.testing.assert_allclose(again.stationary, model.stationary, atol=1e-12)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"order": 4}, mp.DataError, "at least 5 letters"),
        ({"order": -1}, mp.UsageError, "order"),
        ({"order": 40}, mp.LimitError, "11"),
        ({"order": 1, "pseudocount": -1}, mp.UsageError, "pseudocount"),
        ({"order": 1, "pseudocount": np.nan}, mp.UsageError, "pseudocount"),
    ],
)
def test_bad_fits_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        mp.MarkovModel.fit(["ACGTNACGT"], **options)


def test_default_order_leaves_2000_letters_per_parameter():
    assert default_order(4_639_675, DNA, 8) == 4
    assert default_order(4_639_675, DNA, 4) == 2
    assert default_order(580_076, DNA, 8) == 3
    assert default_order(580_076, DNA, 8, period=3) == 2
    assert default_order(5000, DNA, 8) == default_order(10**9, DNA, 1) == 0
    assert default_order(9_000_000, PROTEIN, 5) == 1


def test_models_pickle():
    model = mp.CodonModel.fit([random_dna(300)], 1)
    again = pickle.loads(pickle.dumps(model))
    assert np.array_equal(again.transitions, model.transitions)
    assert again.training == model.training
