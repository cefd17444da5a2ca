from collections import Counter

import numpy as np
import pytest
from scipy.stats import false_discovery_control
from support.words import random_model

import markovpat as mp
from markovpat.significance.tails import METHODS

COLUMNS = ["word", "observed", "expected", "ratio", "score", "sigma", "z", "adjusted_score"]
COLUMNS += ["pvalue", "qvalue"]
MODEL = random_model(np.random.default_rng(0), 2)
SAMPLE = MODEL.simulate(3000, records=10, seed=1)


def reverse_complement(word):
    return word[::-1].translate(str.maketrans("ACGT", "TGCA"))


def plain_counts(texts, length):
    return Counter(text[at : at + length] for text in texts for at in range(len(text) - length + 1))


def has_no_nan(table):
    return not any(np.isnan(table[name]).any() for name in COLUMNS[1:])


def test_columns_order_and_settings():
    table = mp.word_table(SAMPLE, 5)
    assert table.columns == COLUMNS
    assert Counter(dict(zip(table["word"], table["observed"], strict=True))) == plain_counts(
        SAMPLE, 5
    )
    ranks = list(zip(-table["adjusted_score"], table["word"], strict=True))
    assert len(ranks) == 4**5 and ranks == sorted(ranks)
    assert table["expected"].sum() == pytest.approx(10 * 2996)
    assert table["qvalue"] == pytest.approx(false_discovery_control(table["pvalue"]))
    assert table.settings.items() >= {"order": 1, "training": "self-fitted"}.items()


def test_words_that_differ_only_by_rounding_tie():
    table = mp.word_table(["ACGGTCATTGCAAGTC"], 6, model=mp.MarkovModel([0.1, 0.2, 0.3, 0.4]))
    anagrams = [word for word in table["word"] if word in ("ACGTTG", "AGCTTG", "ATTCGG", "CAGTTG")]
    assert anagrams == sorted(anagrams)


@pytest.mark.parametrize(
    ("direction", "rows"), [("over", np.r_[:7]), ("under", np.r_[-7:0]), ("both", np.r_[:7, -7:0])]
)
def test_top_keeps_rows_of_the_whole_table(direction, rows):
    assert mp.word_table(SAMPLE, 5, top=7, direction=direction) == mp.word_table(SAMPLE, 5)[rows]


def test_threads_change_nothing():
    assert mp.word_table(SAMPLE, 8, threads=1) == mp.word_table(SAMPLE, 8, threads=3)


def test_both_strands_share_a_row_and_a_palindrome_counts_once():
    table, counts = mp.word_table(SAMPLE, 4, 2, strands="both"), plain_counts(SAMPLE, 4)
    assert len(table) == 136
    for row in table:
        assert row.word <= reverse_complement(row.word)
        assert row.observed == sum(
            counts[word] for word in {row.word, reverse_complement(row.word)}
        )
    flipped = mp.word_table(list(map(reverse_complement, SAMPLE)), 4, 2, strands="both")
    assert flipped["score"] == pytest.approx(table["score"])


def test_a_model_of_the_same_sequences_is_self_fitted(tmp_path):
    mp.MarkovModel.fit(SAMPLE, 2).save(tmp_path / "model.json")
    expected = mp.word_table(SAMPLE, 5, 2)
    assert mp.word_table(SAMPLE, 5, model=mp.MarkovModel.load(tmp_path / "model.json")) == expected
    assert mp.word_table(SAMPLE, 5, 2, train=SAMPLE) == expected


def test_estimation_narrows_a_self_fitted_count_and_widens_a_separate_one():
    own = mp.word_table(SAMPLE, 4, 2)
    model = mp.MarkovModel.fit(SAMPLE, 2)
    given = mp.word_table(SAMPLE, 4, model=mp.MarkovModel(model.transitions))
    assert not given["sigma"].any()
    assert given["adjusted_score"] == pytest.approx(given["score"])
    for word in own["word"][:5]:
        separate = mp.pattern_statistic(
            model, word, observed=own.row(word).observed, sequence_length=29_973
        )
        assert separate.z < given.row(word).z < own.row(word).z
        assert separate.adjusted_score < given.row(word).score < own.row(word).adjusted_score


@pytest.mark.parametrize("method", METHODS)
def test_a_transition_that_training_missed_is_not_certainty(method):
    training = [SAMPLE[0].replace("ACG", "ATG")]
    row = mp.word_table(["TTACGTT" + SAMPLE[1][:60]], 5, 2, train=training, method=method).row(
        "TACGT"
    )
    assert row.expected == 0 and row.score == np.inf
    assert 0 < row.adjusted_score < 4 and np.isfinite(row.z)


def test_a_transition_that_training_always_took_is_not_certainty_either():
    row = mp.word_table([SAMPLE[0]], 4, 1, train=["A" * 12]).row("AAAA")
    assert row.expected == 2997 and -6 < row.adjusted_score < 0


@pytest.mark.parametrize(
    "text", ["A" * 200, "ACGT" * 100, "AC" * 40 + "G", "ACGGT", SAMPLE[0][:300] + "A" * 500]
)
@pytest.mark.parametrize("strands", ["forward", "both"])
@pytest.mark.parametrize("order", [0, 3])
def test_degenerate_input_gives_finite_scores(text, strands, order):
    table = mp.word_table([text], 5, order, strands=strands, alphabet="dna")
    assert has_no_nan(table)
    assert np.isfinite(table["score"]).all() and np.isfinite(table["adjusted_score"]).all()


@pytest.mark.parametrize(
    "options",
    [
        {"strands": "both"},
        {"counting": "non-overlapping"},
        {"counting": "presence", "strands": "both"},
        {"circular": True},
        {"codon": True},
        {"codon": True, "phase": 1},
        {"method": "gaussian"},
        {"method": "large-deviations"},
    ],
)
def test_rows_agree_with_pattern_tables(options):
    table = mp.word_table(SAMPLE, 6, 1, top=4, direction="both", **options)
    patterns = mp.pattern_table(SAMPLE, table["word"].tolist(), 1, **options)
    assert table["observed"].tolist() == patterns["observed"].tolist()
    assert table["expected"] == pytest.approx(patterns["expected"], rel=2e-3)
    for name in ("score", "z", "adjusted_score"):
        assert table[name] == pytest.approx(patterns[name], rel=0.02, abs=0.05)
    assert table["sigma"] == pytest.approx(patterns["sigma"], rel=0.15, abs=0.01)


def test_a_given_model_may_be_longer_than_the_words():
    model = random_model(np.random.default_rng(1), 3)
    table = mp.word_table(SAMPLE, 2, model=model)
    assert table["expected"] == pytest.approx(
        [29_990 * model.probability(w) for w in table["word"]]
    )


def test_long_words_list_those_that_occur_and_allow_for_the_rest():
    repeat = "ACGGATTACAGGCTTAACCGT"
    texts = [text[:1000] + repeat + text[1000:] for text in SAMPLE]
    table = mp.word_table(texts, 21, 1)
    assert dict(zip(table["word"], table["observed"], strict=True)) == plain_counts(texts, 21)
    assert table["word"][0] == repeat
    assert table.log10("qvalue")[0] == pytest.approx(table.log10("pvalue")[0] + 21 * np.log10(4))
    frequent = mp.word_table(texts, 21, 1, min_count=3)
    assert frequent["word"].tolist() == table["word"][table["observed"] >= 3].tolist()


def test_proteins():
    texts = random_model(np.random.default_rng(2), 0, "protein").simulate(500, records=20)
    assert len(mp.word_table(texts, 3)) == 8000
    assert has_no_nan(mp.word_table(texts, 12))


def test_each_record_gets_its_own_model():
    records = {"first": SAMPLE[0], "short": "ACG", "second": SAMPLE[1]}
    table = mp.word_table(records, 4, 1, per_record=True, top=5)
    assert table["sequence"].tolist() == ["first"] * 5 + ["second"] * 5
    assert table[5:][COLUMNS] == mp.word_table([SAMPLE[1]], 4, 1, top=5)


@pytest.mark.parametrize(
    ("length", "options", "error", "message"),
    [
        (4, {"order": 3}, mp.UsageError, "predicts every count"),
        (1, {}, mp.UsageError, "use longer words"),
        (4, {"model": mp.MarkovModel.fit(SAMPLE, 3)}, mp.UsageError, "predicts every count"),
        (3, {"model": mp.MarkovModel.fit(SAMPLE, 5)}, mp.UsageError, "predicts every count"),
        (4, {"model": MODEL, "order": 1}, mp.UsageError, "has order 2"),
        (4, {"model": MODEL, "train": SAMPLE}, mp.UsageError, "not fitted again"),
        (4, {"model": "model.json"}, mp.UsageError, "MarkovModel.load"),
        (4, {"model": mp.MarkovModel([0.5, 0.5], "ab")}, mp.UsageError, "ab|AB"),
        (32, {}, mp.LimitError, "limit of 31"),
        (20, {"order": 15}, mp.LimitError, "order 11"),
        (20, {"min_count": 0}, mp.LimitError, "only words that occur"),
        (4, {"phase": 1}, mp.UsageError, "codon model"),
        (4, {"method": "best"}, mp.UsageError, "method must be"),
        (4, {"top": 0}, mp.UsageError, "top must be"),
        (4.5, {}, mp.UsageError, "length must be"),
    ],
)
def test_refusals(length, options, error, message):
    with pytest.raises(error, match=message):
        mp.word_table(SAMPLE, length, **options)


def test_sequences_shorter_than_the_words_are_refused():
    with pytest.raises(mp.DataError, match="no sequence has 8 letters in a row"):
        mp.word_table(["ACGTNACGTAC"], 8)


@pytest.mark.parametrize("counting", ["non-overlapping", "presence"])
def test_codon_models_take_every_counting_mode(counting):
    model = mp.CodonModel(np.random.default_rng(0).dirichlet([4] * 4, (3, 16)))
    genes, options = model.simulate(300, records=200), {"codon": True, "counting": counting}
    table = mp.word_table(genes, 5, 2, top=4, direction="both", **options)
    exact = mp.pattern_table(genes, table["word"].tolist(), 2, method="exact", **options)
    assert table["observed"].tolist() == exact["observed"].tolist()
    assert table["expected"] == pytest.approx(exact["expected"], rel=1e-3)
    assert table["score"] == pytest.approx(exact["score"], rel=0.01, abs=0.05)


def test_a_table_per_record_states_its_options_and_reports_progress_by_record():
    steps = []
    table = mp.word_table(
        ["ATGGCTAAAGCTGCTTAA", "ATGAAAGCTAAATAA"],
        3,
        codon=True,
        pseudocount=1,
        per_record=True,
        progress=lambda *step: steps.append(step),
    )
    assert (table.settings["codon"], table.settings["pseudocount"]) == (True, 1)
    assert steps == [("scoring records", 1, 2), ("scoring records", 2, 2)]
