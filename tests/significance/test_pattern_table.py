import pickle
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from random import Random

import numpy as np
import pytest
from support.patterns import (
    PlainPattern,
    enumerated_law,
    random_model,
    random_pattern,
    random_records,
)

import markovpat as mp
from markovpat.significance.patterns.columns import Scoring

COUNTINGS = ["overlapping", "non-overlapping", "presence"]
METHODS = ["auto", "binomial", "gaussian", "compound-poisson", "large-deviations", "exact"]
STATISTICS = ["observed", "expected", "score", "sigma", "z", "adjusted_score"]


@pytest.fixture(scope="module")
def sample():
    return random_model(1, "ACGT", 2).simulate(2000, records=10)


def check_against_enumeration(random, plain, searched, model, lengths, options):
    letters = model.alphabet.letters
    mode = {name: options[name] for name in ("counting", "phase", "circular") if name in options}
    law = enumerated_law(searched, model, lengths, **mode)
    expected = np.arange(len(law)) @ law
    for _ in range(3):
        records = ["".join(random.choices(letters, k=length)) for length in lengths]
        observed = searched.count(records, letters, **mode)
        upper, lower = -np.log10(law[observed:].sum()), np.log10(law[: observed + 1].sum())
        score = upper if observed >= expected else lower
        for method, tolerance in ("exact", 1e-6), ("auto", 0.05 + 0.01 * abs(score)):
            (row,) = mp.pattern_table(
                records,
                plain.text,
                model=model,
                method=method,
                mismatches=plain.mismatches,
                **options,
            )
            assert row.observed == observed
            assert row.expected == pytest.approx(expected, rel=1e-8, abs=1e-12)
            if abs(observed - expected) > 1e-9:  # At the mean itself, rounding picks the tail.
                assert row.score == pytest.approx(score, abs=tolerance), (plain.text, method)


@pytest.mark.parametrize(("counting", "seed"), list(product(COUNTINGS, range(10))))
def test_exact_equals_enumeration(counting, seed):
    random = Random(f"{counting}{seed}")
    plain = random_pattern(random, "AB", size=3, anchors=seed >= 6, mismatches=int(seed % 3 == 2))
    model = random_model(seed, "AB", seed % 4)
    check_against_enumeration(random, plain, plain, model, [8, 5, 5, 2], {"counting": counting})


@pytest.mark.parametrize(("counting", "order"), list(product(COUNTINGS, range(3))))
def test_exact_equals_enumeration_on_both_strands(counting, order):
    random = Random(f"{counting}{order}")
    plain = random_pattern(random, "ACGT", size=2)
    model, options = random_model(order, "ACGT", order), {"counting": counting, "strands": "both"}
    check_against_enumeration(random, plain, plain.on_both_strands(), model, [5, 4, 3], options)


@pytest.mark.parametrize(("counting", "seed"), list(product(COUNTINGS, range(12))))
def test_exact_equals_enumeration_on_circles(counting, seed):
    random = Random(f"{counting}{seed}")
    plain = random_pattern(random, "AB", size=3, gaps=seed < 8, mismatches=int(seed % 3 == 2))
    model = random_model(seed, "AB", seed % 4)
    options = {"counting": counting, "circular": True}
    check_against_enumeration(random, plain, plain, model, [8, 6, 6, 2], options)


def test_a_match_through_the_origin_gives_way_to_one_that_ends_earlier():
    table = mp.pattern_table(["ACCG"], "A|GAC", 0, counting="non-overlapping", circular=True)
    assert table["observed"] == 1


@pytest.mark.parametrize("counting", COUNTINGS)
def test_a_search_that_restarts_is_not_at_the_start_again(counting):
    plain = PlainPattern([(True, [("A", 1, 1)], False), (False, [("B", 3, 3)], False)])
    options = {"counting": counting}
    check_against_enumeration(Random(0), plain, plain, random_model(0, "AB", 1), [9], options)


@pytest.mark.parametrize(("counting", "phase"), list(product(COUNTINGS, [None, 0, 1, 2])))
def test_exact_equals_enumeration_under_codon_models(counting, phase):
    random = Random(f"{counting}{phase}")
    plain = random_pattern(random, "AB", size=3, gaps=phase is None)
    model = random_model(3, "AB", random.randint(0, 2), period=3)
    options = {"counting": counting, "phase": phase}
    check_against_enumeration(random, plain, plain, model, [9, 7], options)


@pytest.mark.parametrize(
    "pattern",
    [
        "GAANNNNTTC",
        "RGATCY",
        "CCWGG",
        "GCNGC",
        "WWWWWW",
        "SSNNSS",
        "AAAN{2,6}TTT",
        "GCGCN{0,8}G",
        "TTGAN{5,7}TATA",
        "GCTGGTGG|AAAAAAAA",
    ],
)
@pytest.mark.parametrize("options", [{}, {"counting": "non-overlapping"}, {"strands": "both"}])
def test_auto_is_close_to_exact(ecoli, pattern, options):
    auto, exact = (
        mp.pattern_table(ecoli, pattern, 1, method=method, **options).row(0)
        for method in ("auto", "exact")
    )
    assert auto.score == pytest.approx(exact.score, abs=0.05 + 0.01 * abs(exact.score))
    assert auto.sigma == pytest.approx(exact.sigma, rel=0.1)
    assert auto.adjusted_score == exact.adjusted_score


def test_published_exact_scores(ecoli):
    table = mp.pattern_table(ecoli, ["GCTGGTGG", "G^AATTC", "(GC){4}"], 3, method="exact")
    assert table["observed"].tolist() == [499, 645, 192]
    assert table["score"] == pytest.approx([27.92832, -13.45826, -0.36772], abs=1e-3)


def test_the_toy_case_of_the_paper():
    model = mp.MarkovModel([[0.3, 0.7], [0.6, 0.4]], alphabet="ab")
    toy = {"observed": 1221, "sequence_length": 10_000}
    row = mp.pattern_statistic(model, "ababa", training_length=10_000, method="binomial", **toy)
    assert row.score == pytest.approx(43.742852, rel=1e-4)
    assert row.sigma == pytest.approx(6.102, rel=5e-3)
    given = mp.pattern_statistic(model, "ababa", method="exact", **toy)
    assert (given.score, given.sigma) == (pytest.approx(28.165027, abs=1e-3), 0)


@pytest.mark.parametrize("pattern", ["GATC", "GANN?TC"])
def test_a_statistic_is_the_row_of_a_table_with_a_separate_model(sample, pattern):
    model = mp.MarkovModel.fit(sample[1:], 1)
    (row,) = mp.pattern_table(sample[:1], pattern, model=model)
    assert row == mp.pattern_statistic(model, pattern, observed=row.observed, sequence_length=2000)


@pytest.mark.parametrize("options", [{}, {"strands": "both"}, {"circular": True}, {"codon": True}])
def test_words_agree_with_word_tables_by_either_route(sample, options, monkeypatch):
    words, options = ["AAAA", "ACGT", "CACA"], options | {"method": "exact"}
    expected = mp.word_table(sample, 4, 1, **options)
    tables = [mp.pattern_table(sample, words, 1, **options)]
    monkeypatch.setattr(Scoring, "word_length", lambda *_: 0)
    tables.append(mp.pattern_table(sample, words, 1, **options))
    for table, tolerance in zip(tables, [1e-6, 0.03], strict=True):
        for word, row in zip(words, table, strict=True):
            for name in STATISTICS:
                assert row[name] == pytest.approx(expected.row(word)[name], rel=tolerance), name


def test_each_pattern_gets_its_own_order_and_ignores_the_others(ecoli):
    patterns = ["GATC", "GAANNNNTTC", "CCWGG", "AN{5}T", "GCTGGTGG"]
    table = mp.pattern_table(ecoli, patterns)
    assert table.columns[:3] == ["pattern", "order", "observed"]
    assert table["pattern"].tolist() == patterns
    assert table["order"].tolist() == [2, 4, 3, 0, 4]
    assert table.settings["order"] == "0 to 4"
    alone = mp.pattern_table(ecoli, "CCWGG").row(0)
    assert all(alone[name] == table.row("CCWGG")[name] for name in STATISTICS)


@pytest.mark.parametrize("method", METHODS)
def test_a_fitted_model_gives_the_table_of_its_order(sample, method):
    patterns = ["GATC", "GRNN?YC"]
    by_model = mp.pattern_table(
        sample, patterns, model=mp.MarkovModel.fit(sample, 1), method=method
    )
    assert by_model == mp.pattern_table(sample, patterns, 1, method=method)
    assert by_model.settings["training"] == "self-fitted"
    assert np.all(by_model["sigma"] > 0)


@pytest.mark.parametrize("given", [False, True])
def test_a_row_per_record_equals_the_records_scored_apart(sample, given):
    records = {"first": sample[0], "empty": "", "second": sample[1][:500]}
    options = {"model": random_model(2, "ACGT", 1)} if given else {"order": 1}
    table = mp.pattern_table(records, ["GATC", "RNNYG"], per_record=True, **options)
    assert table["sequence"].tolist() == [name for name in records for _ in range(2)]
    assert table["expected"][2:4].tolist() == table["score"][2:4].tolist() == [0, 0]
    apart = mp.pattern_table([records["second"]], ["GATC", "RNNYG"], **options)
    assert table[4:][apart.columns] == apart


def test_counts_by_phase_add_up(sample):
    tables = [mp.pattern_table(sample, "GAYN", 1, codon=True, phase=p) for p in (None, 0, 1, 2)]
    for name in ("observed", "expected"):
        assert tables[0][name] == pytest.approx(sum(table[name] for table in tables[1:]))


def test_unseen_transitions_give_an_infinite_score_but_a_modest_adjusted_one():
    row = mp.pattern_table(["ACGTTGCA" * 3], "TTN?G", 1, train=["ACGTGCAAGCTAGGC" * 20]).row(0)
    assert (row.expected, row.score) == (0, np.inf)
    assert 0 < row.adjusted_score < 8


@pytest.mark.parametrize("method", ["compound-poisson", "large-deviations", "exact"])
def test_past_the_state_limit_only_auto_answers(sample, method):
    with pytest.raises(mp.LimitError, match=r"ACN\{40\}GT.*auto"):
        mp.pattern_table(sample, "ACN{40}GT", method=method)
    assert abs(mp.pattern_table(sample, "ACN{40}GT", 2).row(0).z) < 4


def test_results_do_not_depend_on_threads_or_an_executor(sample):
    patterns = ["GATC", "GRNN?YC", "<A"]
    table = mp.pattern_table(sample, patterns, threads=1)
    with ProcessPoolExecutor(1) as executor:
        assert table == mp.pattern_table(sample, patterns, threads=3, executor=executor)
    assert pickle.loads(pickle.dumps(table)) == table


@pytest.mark.parametrize(
    ("patterns", "options", "message"),
    [
        ([], {}, "at least one pattern"),
        ("NNNN", {}, "matches everywhere"),
        (__file__, {}, "is a file"),
        ([7], {}, "must be a string"),
        ("NNGATCN", {"order": 3}, "predicts every count"),
        ("GATC", {"counting": "all"}, "counting must be"),
        ("GATC", {"mismatches": -1}, "mismatches must be"),
        ("GATC", {"phase": 0}, "codon model"),
        ("GAN?TC", {"phase": 0, "codon": True}, "one length"),
        ("<GATC", {"circular": True}, "circle"),
    ],
)
def test_mistakes_are_named(sample, patterns, options, message):
    with pytest.raises(mp.UsageError, match=message):
        mp.pattern_table(sample, patterns, **options)


def test_dna_does_not_train_a_model_for_proteins(sample):
    with pytest.raises(mp.DataError, match="looks like"):
        mp.pattern_table(["MKWLPEQRGDFF" * 9], "R-G-D", train=sample)


def test_masked_letters_do_not_train(sample):
    masked, plain = [sample[1] + "a" * 500], [sample[1]]
    tables = [
        mp.pattern_table([sample[0]], "GANTC", train=train, mask_lowercase=True)
        for train in (masked, plain)
    ]
    assert tables[0]["expected"] == tables[1]["expected"]


def test_a_count_that_cannot_fit_is_refused():
    with pytest.raises(mp.UsageError, match="at most 7 matches"):
        mp.pattern_statistic(random_model(0, "ACGT", 1), "GATC", observed=8, sequence_length=10)


@pytest.mark.parametrize(("counting", "circular"), list(product(COUNTINGS, [False, True])))
def test_sites_are_the_matches_that_count(counting, circular):
    random = Random(counting)
    records = random_records(random, "ACGT" * 5 + "N", 6, 80)
    plain = random_pattern(random, "ACGT", size=3, gaps=False)
    options = {"counting": counting, "circular": circular, "strands": "both"}
    sites = mp.pattern_sites(records, plain.text, **options)
    spans = [
        (f"sequence{number}", *span)
        for number, record in enumerate(records, 1)
        for span in sorted(plain.on_both_strands().sites(record, "ACGT", counting, circular))
    ]
    assert [(site.sequence, site.start, site.end) for site in sites] == spans
    assert all(plain.count([match], "ACGT") for match in sites["match"])
    assert mp.pattern_table(records, plain.text, 0, **options)["observed"] == len(sites)


def test_the_default_order_stays_within_the_limit_on_cells(ecoli, monkeypatch):
    monkeypatch.setattr("markovpat.significance.patterns.nulls.MAX_CELLS", 2 * 31 * 100)
    table = mp.pattern_table(ecoli, ["TTGACAN{15,19}TATAAT", "GCTGGTGG"], strands="both")
    assert table["order"].tolist() == [3, 4]
