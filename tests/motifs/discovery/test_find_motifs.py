import pickle
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations
from multiprocessing import get_context

import numpy as np
import pytest
from support.discovery import (
    are_alike,
    crp_hits,
    finds_lipocalin_motif,
    holds,
    planted,
    random_records,
)

import markovpat as mp
from markovpat.motifs.discovery import loading, search

WORD, OTHER = "TGACCGATTCCTAC", "CATGGTAGCAAG"
AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"


def best(records, **options):
    return mp.find_motifs(records, count=1, **options)[0]


def exact_sites(motif):
    return np.count_nonzero(motif.sites["match"] == motif.consensus)


def few_others(motif):
    """Random letters hold a near miss now and then, which may well be taken for a site."""
    return len(motif.sites) <= 1.05 * exact_sites(motif)


@pytest.mark.parametrize("options", [{}, {"width": 22}, {"algorithm": "em"}, {"sites": "oops"}])
def test_crp_is_found_significant_and_palindromic(examples, options):
    motif = best(examples / "crp.fa", **options)
    assert crp_hits(motif, examples) >= 17
    assert motif.palindromic
    assert motif.probabilities == pytest.approx(motif.probabilities[::-1, ::-1])
    assert motif.evalue < 1e-4


def test_both_lipocalin_motifs_are_found_in_all_five_proteins(examples):
    first, second = mp.find_motifs(examples / "lipocalin.fa", count=2)
    assert finds_lipocalin_motif(first, "A")
    assert finds_lipocalin_motif(second, "B")


def test_the_plain_site_sampler_climbs_from_random_sites():
    records, starts = planted(random_records(15, 300), WORD)
    plain = {"sites": "oops", "strands": "forward", "word_starts": False, "restarts": 1}
    motif = best(records, width=14, **plain)
    assert motif.sites["start"].tolist() == list(starts.values())
    assert motif.trace[0] < 0 < 50 < motif.trace.max()


@pytest.mark.parametrize("algorithm", ["gibbs", "em"])
def test_the_width_and_the_sites_come_from_the_data(algorithm):
    records, starts = planted(random_records(90, 100), WORD, every=3, flip=True)
    motif = best(records, algorithm=algorithm)
    assert holds(motif, WORD)
    assert (motif.width, motif.palindromic) == (len(WORD), False)
    assert motif.sites["start"].tolist() == list(starts.values())
    assert set(motif.sites["match"]) == {motif.consensus}
    assert set(motif.sites["strand"]) == {"+", "-"}


def test_a_range_of_widths_is_kept_to():
    records, _ = planted(random_records(40, 60), WORD)
    assert best(records, width=(16, 19)).width == 16
    assert best(records, width=(5, 8)).width == 8


@pytest.mark.parametrize(("sites", "expected"), [("oops", 20), ("zoops", 20), ("anr", 40)])
def test_each_model_reports_its_number_of_sites(sites, expected):
    halves = [planted(random_records(40, 50, seed), WORD, every=2, seed=seed)[0] for seed in (1, 2)]
    motif = best(list(map("".join, zip(*halves, strict=True))), sites=sites)
    assert holds(motif, WORD)
    assert exact_sites(motif) == expected
    assert motif.site_count == len(motif.sites) == 40 if sites == "oops" else few_others(motif)


def test_any_number_of_sites_are_found_in_a_single_sequence():
    records, _ = planted(random_records(30, 150), WORD)
    motif = best(["".join(records)], sites="anr")
    assert holds(motif, WORD)
    assert exact_sites(motif) == 30
    assert few_others(motif)


def test_rna_is_searched_on_one_strand_and_two_motifs_are_not_blended():
    records, _ = planted(random_records(60, 60), WORD, flip=True)
    motifs = mp.find_motifs([record.replace("T", "U") for record in records], count=2)
    assert {motif.consensus for motif in motifs} == {"UGACCGAUUCCUAC", "GUAGGAAUCGGUCA"}
    assert {strand for motif in motifs for strand in motif.sites["strand"]} == {"+"}


@pytest.mark.parametrize("word", ["TTGACGTCAA", "ATGACTCAT"])
def test_palindromes_are_recognised_refused_or_forced(word):
    records, _ = planted(random_records(30, 80), word, flip=True)
    assert best(records).palindromic
    assert not best(records, palindromes=False).palindromic
    assert best(planted(records, WORD)[0], palindromes=True).palindromic


def test_a_near_palindrome_is_not_tied():
    motif = best(planted(random_records(40, 60), "ACCAGATGGT", flip=True)[0])
    assert holds(motif, "ACCAGATGGT")
    assert not motif.palindromic


def test_several_motifs_come_best_first_and_none_is_a_copy():
    records, _ = planted(planted(random_records(100, 120), OTHER, 3, seed=1)[0], WORD, flip=True)
    motifs = mp.find_motifs(records, count=4)
    assert holds(motifs[0], WORD)
    assert holds(motifs[1], OTHER)
    assert [motif.evalue < 0.05 for motif in motifs] == [True, True, False, False]
    assert sorted(motifs, key=lambda motif: motif.log10_evalue) == motifs
    assert not any(are_alike(*pair) for pair in combinations(motifs, 2))


@pytest.mark.parametrize("repeat", ["A" * 20, "CA" * 12, random_records(1, 70, seed=5)[0]])
def test_repeats_do_not_win_unless_asked_for(repeat):
    records, _ = planted(planted(random_records(80, 250), repeat, 2, seed=1)[0], WORD, every=3)
    assert holds(best(records), WORD)
    assert not holds(best(records, mask_repeats=False, background="uniform"), WORD)


def test_a_motif_that_the_control_shares_is_not_significant():
    control, _ = planted(random_records(100, 100, seed=1), WORD)
    records, _ = planted(planted(random_records(100, 100), WORD)[0], OTHER, every=3, seed=1)
    assert holds(best(records), WORD)
    first, *others = mp.find_motifs(records, control=control)
    assert holds(first, OTHER)
    assert first.evalue < 0.05 < min(motif.evalue for motif in others)


def test_a_motif_that_fills_its_sequences_leaves_no_false_ones_behind():
    records, _ = planted(random_records(400, 60), WORD + OTHER)
    first, second = mp.find_motifs(records, count=2)
    assert holds(first, WORD + OTHER)
    assert (first.width, second.evalue > 0.05) == (26, True)


def test_short_reads_full_of_a_motif_give_its_sites_and_nothing_else():
    records, starts = planted(random_records(3000, 16), WORD[:8], flip=True)
    first, *others = mp.find_motifs(records)
    assert holds(first, WORD[:8])
    assert len(first.sites) >= 0.95 * len(starts)
    assert all(motif.evalue > 0.05 for motif in others)


def test_a_long_element_in_most_sequences_is_a_motif_and_not_a_repeat():
    motif = best(planted(random_records(20, 200), random_records(1, 45, seed=1)[0])[0])
    assert (motif.width, motif.site_count, motif.evalue < 0.05) == (30, 20, True)


@pytest.mark.parametrize(("letters", "length"), [(AMINO_ACIDS, 100), ("ACGT", 40)])
def test_duplicate_records_make_no_motif(letters, length):
    records = random_records(20, length, letters=letters)
    assert best(records + records[:2]).evalue > 0.05


def test_unknown_masked_and_short_sequences_hold_no_sites():
    records, starts = planted(random_records(30, 80), WORD)
    extra = ["", "ACG", "N" * 50, WORD[:5] + "N" + WORD[6:], "GCGCTT" + WORD.lower() + "AGGCAT"]
    motif = best(records + extra, mask_lowercase=True)
    assert motif.sites["start"].tolist() == list(starts.values())


def test_identical_sequences_are_searched_after_all():
    assert best(random_records(1, 80) * 6).site_count == 6


def test_fewer_motifs_come_back_when_there_is_no_room():
    assert len(mp.find_motifs([WORD] * 5, width=14)) == 1


@pytest.mark.parametrize("every", [10, 75])
def test_a_large_set_is_sampled_and_refined_on_everything(monkeypatch, every):
    monkeypatch.setattr(search, "SAMPLE_LETTERS", 10_000)
    records, starts = planted(random_records(1500, 100), WORD, every, flip=True)
    motif = best(records)
    assert holds(motif, WORD)
    assert motif.sites["start"][motif.sites["match"] == motif.consensus].tolist() == [
        *starts.values()
    ]


@pytest.mark.parametrize("letters", [AMINO_ACIDS, "01", "XYZ"])
def test_other_alphabets(letters):
    (word,) = random_records(1, 20, seed=3, letters=letters)
    records, _ = planted(random_records(30, 70, letters=letters), word)
    assert word in best(records, alphabet=letters).consensus


def test_sites_score_as_a_scan_scores_them(examples):
    motif = best(examples / "crp.fa")
    hits = mp.scan(motif, examples / "crp.fa", pvalue=0.02, background=motif.background)
    scanned = {(hit.sequence, hit.start): (hit.score, hit.pvalue) for hit in hits}
    for site in motif.sites:
        assert scanned[site.sequence, site.start] == pytest.approx((site.score, site.pvalue))


def test_the_seed_alone_decides_the_result():
    records, _ = planted(random_records(150, 150), WORD, every=4)

    def found(**options):
        motifs = pickle.loads(pickle.dumps(mp.find_motifs(records, count=2, **options)))
        return [(m.probabilities.tolist(), m.log10_evalue, m.trace.tolist()) for m in motifs]

    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        assert found(threads=1) == found(threads=3) == found(executor=executor) != found(seed=1)


def test_progress_reaches_its_total(examples):
    calls = []
    mp.find_motifs(examples / "crp.fa", count=2, progress=lambda *call: calls.append(call[1:]))
    assert calls == [(0, 2), (1, 2), (2, 2)]


@pytest.mark.parametrize(
    ("records", "options", "error", "message"),
    [
        (["ACGTACGT"] * 3, {"width": 9}, mp.DataError, "longer than every sequence"),
        ([WORD * 5], {"sites": "oops"}, mp.DataError, "only a single sequence"),
        ([WORD[:10]], {"sites": "anr"}, mp.DataError, "only one site"),
        (["N" * 30] * 3, {}, mp.DataError, "all N"),
        ([AMINO_ACIDS] * 2, {"palindromes": True}, mp.UsageError, "complementary letters"),
        ([AMINO_ACIDS] * 2, {"strands": "both"}, mp.UsageError, "strand"),
        ([WORD] * 2, {"width": (9, 7)}, mp.UsageError, "low to high"),
        ([WORD] * 2, {"width": 1}, mp.UsageError, "at least 2"),
        ([WORD] * 2, {"width": 301}, mp.LimitError, "limited to 300"),
        ([WORD] * 2, {"count": 0}, mp.UsageError, "at least 1"),
        ([WORD] * 2, {"sites": "tcm"}, mp.UsageError, "sites must be one of"),
        ([WORD] * 2, {"prior": [1, 1]}, mp.UsageError, "prior is for 2 letters"),
        ([WORD] * 2, {"control": ["NNNN"]}, mp.DataError, "control"),
    ],
)
def test_impossible_requests_say_why(records, options, error, message):
    with pytest.raises(error, match=message):
        mp.find_motifs(records, **options)


@pytest.mark.parametrize("form", [list, mp.Sequences])
def test_too_many_letters_are_refused(monkeypatch, form):
    monkeypatch.setattr(loading, "MAX_LETTERS", 100)
    with pytest.raises(mp.LimitError, match="MAX_LETTERS"):
        mp.find_motifs(form(random_records(3, 50)))


@pytest.mark.parametrize("seed", range(25))
def test_odd_little_inputs_give_motifs_or_a_clear_error(seed):
    random = np.random.default_rng(seed)
    letters = ["ACGT", "ACGTN", "AAAAC", "A"][random.integers(4)]
    records = [random_records(1, random.integers(40), n, letters)[0] for n in range(seed % 6 + 2)]
    options = {
        "sites": ["oops", "zoops", "anr"][random.integers(3)],
        "width": [None, 2, 7, (3, 40)][random.integers(4)],
        "palindromes": ["auto", True, False][random.integers(3)],
        "algorithm": ["gibbs", "em"][random.integers(2)],
    }
    try:
        motifs = mp.find_motifs(records, alphabet="dna", **options)
    except mp.DataError as error:
        assert "room" in str(error) or "longer than" in str(error)
    else:
        assert motifs
        assert all(len(motif.sites) and np.isfinite(motif.log10_evalue) for motif in motifs)
