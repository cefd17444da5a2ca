"""What happens before any chain runs: repeats, the background, samples and word starts."""

import numpy as np
import pytest
from support.discovery import (
    planted,
    random_records,
    reverse_complement,
    settings_of,
    skewed_background,
    space_of,
)

import markovpat as mp
from markovpat.motifs.discovery.costs import cost_sums, fit_background
from markovpat.motifs.discovery.repeats import without_copies, without_tandem_repeats
from markovpat.motifs.discovery.words import GAP, exceptional_words


def masked_share(records, mask):
    sequences = mp.Sequences(records)
    masked = mask(sequences.codes) != sequences.codes
    return np.add.reduceat(masked, sequences.starts[:-1]) / sequences.lengths


@pytest.mark.parametrize("repeat", ["A" * 12, "CA" * 7, "TTAGGG" * 5, "A" * 8 + "G" + "A" * 8])
def test_tandem_repeats_are_masked_and_their_flanks_are_not(repeat):
    record = f"GCTGATCGT{repeat}GTCCGATGC"
    (share,) = masked_share([record], lambda codes: without_tandem_repeats(codes, 4))
    assert len(repeat) <= round(share * len(record)) <= len(repeat) + 3


@pytest.mark.parametrize("word", ["ACGTACGTACGT", "GGGGCGGGG", "TATATAAA", "AGGTCAAAGGTCA"])
def test_a_motif_that_repeats_itself_a_little_is_not_masked(word):
    assert not masked_share([word], lambda codes: without_tandem_repeats(codes, 4)).any()


def test_only_the_later_copies_of_a_segment_are_masked():
    first, other = random_records(2, 200)
    mutated = "".join("A" if index % 17 == 0 else letter for index, letter in enumerate(first))
    records = [first, other, mutated, reverse_complement(other), first[:28]]
    shares = masked_share(records, lambda codes: without_copies(codes, 30))
    assert shares[:2].tolist() == [0, 0]
    assert shares[2:].min() > 0.8


def test_a_wide_conserved_motif_is_not_taken_for_copies():
    records, _ = planted(random_records(100, 100), random_records(1, 30, seed=1)[0])
    assert not masked_share(records, lambda codes: without_copies(codes, 30)).any()


@pytest.mark.parametrize("order", [0, 1, 2, 3])
def test_the_background_has_the_order_of_the_data(order):
    rows = np.random.default_rng(0).dirichlet([10] * 4, 4**order)
    assert fit_background(mp.MarkovModel(rows).simulate(200, records=200), None).order == order


def test_the_tilt_follows_an_odd_record_and_leaves_ordinary_ones_alone():
    sequences = mp.Sequences(random_records(40, 200) + random_records(1, 200, letters="GGGCCCAT"))
    sums = cost_sums(sequences, mp.MarkovModel([0.25] * 4), True, 1).astype(np.int64)
    costs = np.diff(sums[sequences.starts]) / 2**16 / 200
    assert np.median(costs[:-1]) == pytest.approx(np.log(4), abs=1e-4)
    assert costs[-1] == pytest.approx(1.255, abs=0.06)


def test_a_sample_keeps_letters_and_costs_and_ends_sites_at_its_cuts():
    space = space_of(mp.Sequences(random_records(3, 90)), skewed_background(), "both").in_pieces(30)
    sample = space.sample(np.array([1, 5]))
    for new, old in zip(sample.firsts, space.firsts[[1, 5]], strict=True):
        assert (sample.letters[new:][:30] == space.letters[old:][:30]).all()
        assert (np.diff(sample.cost_sums[new:][:31]) == np.diff(space.cost_sums[old:][:31])).all()
        assert sample.room[new:][:31].tolist() == list(range(30, -1, -1))


def words_of(records, control=None):
    sequences, background = mp.Sequences(records), mp.MarkovModel([0.25] * 4)
    spaces = [
        part and space_of(mp.Sequences(part), background, "both") for part in (records, control)
    ]
    words = exceptional_words(*spaces, background, settings_of(sequences), 3)
    texts = ["".join("N" if code == GAP else "ACGT"[code] for code in w.letters) for w in words]
    return [min(text, reverse_complement(text)) for text in texts]


def test_word_starts_include_an_exceptional_word_and_a_spaced_pair():
    records, _ = planted(random_records(200, 100), "ACGGTTCA", every=4, flip=True)
    spacers = iter(random_records(200, 11, seed=1))
    records = [r + f"CGG{next(spacers)}CCG" * (i % 3 == 0) for i, r in enumerate(records)]
    assert {"ACGGTTCA", "CGG" + "N" * 11 + "CCG"} <= set(words_of(records))


def test_a_word_that_the_control_shares_starts_no_chain():
    control, _ = planted(random_records(200, 100, seed=1), "ACGGTTCA")
    records, _ = planted(random_records(200, 100), "ACGGTTCA")
    records = [record + "CATTGACC" * (index % 5 == 0) for index, record in enumerate(records)]
    assert "ACGGTTCA" in words_of(records)
    assert "CATTGACC" in words_of(records, control)
