import pickle
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import product
from multiprocessing import get_context
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.pieces import fasta, past_the_head, piece_size
from support.plain_counts import count_plainly, reverse_complement, stretch_lengths

import markovpat as mp
from markovpat.markov.long_words import count_long_words
from markovpat.markov.spaced_pairs import count_spaced_pairs
from markovpat.markov.windows import COUNTINGS, STRANDS
from markovpat.markov.word_counts import reverse_complements
from markovpat.sequences.alphabet import DNA
from markovpat.sequences.sources import SequenceFiles


def records(letters):
    texts = st.one_of(st.text(letters * 3 + "X", max_size=40), st.text(letters[::3], max_size=40))
    return st.lists(texts, min_size=1, max_size=5).filter(any)


modes = st.fixed_dictionaries(
    {
        "strands": st.sampled_from(STRANDS),
        "counting": st.sampled_from(COUNTINGS),
        "circular": st.booleans(),
    }
)
sizes = st.sampled_from([1, 2, 5, 16, 1000])
forms = st.sampled_from(["file", "list", "loaded"])


def in_form(texts, form, alphabet="dna"):
    if form == "file":
        return SequenceFiles(past_the_head(fasta(texts)), alphabet)
    return texts if form == "list" else mp.Sequences(texts, alphabet=alphabet)


def by_word(counts, alphabet, length, strands="forward"):
    """The words that occur, as `count_plainly` gives them."""
    merged = Counter()
    for index in np.flatnonzero(counts):
        word = alphabet.words(index, length).item().decode()
        merged[min(word, reverse_complement(word)) if strands == "both" else word] += counts[index]
    return merged


@settings(max_examples=200)
@given(records("ACGT"), st.integers(1, 5), modes, sizes, forms)
def test_counts_match_plain_python(texts, length, mode, size, form):
    with piece_size(size):
        counts = mp.count_words(in_form(texts, form), length, alphabet="dna", **mode)
    expected = count_plainly(texts, length, **mode)
    words = map("".join, product("ACGT", repeat=length))
    if mode["strands"] == "both":
        words = (min(word, reverse_complement(word)) for word in words)
    assert np.asarray(counts).tolist() == [expected[word] for word in words]
    for word, count in expected.items():
        assert counts[word.lower()] == count
    for shorter in range(1, length + 1):
        plain = count_plainly(texts, shorter, circular=mode["circular"])
        assert by_word(counts.shorter(shorter).forward, DNA, shorter) == plain
        assert counts.shorter(shorter).shorter(1) == counts.shorter(1)
        assert counts.stretches.windows(shorter) == plain.total()


@given(records("ACGT"), st.integers(1, 4), sizes, forms)
def test_stretches_are_whole_however_the_input_is_cut(texts, length, size, form):
    with piece_size(size):
        stretches = mp.count_words(in_form(texts, form), length, alphabet="dna").stretches
    assert dict(zip(stretches.lengths, stretches.counts, strict=True)) == stretch_lengths(texts)
    assert stretches == mp.Sequences(texts, alphabet="dna").stretches


@pytest.mark.parametrize("letters", ["ACGT", "ABC", "ACDEFGHIKLMNPQRSTVWY"])
@pytest.mark.parametrize("cached_words", [0, 2**20])
@settings(max_examples=15)
@given(st.data(), st.integers(1, 3), st.integers(1, 5), sizes)
def test_every_kernel_agrees_on_any_threads(letters, cached_words, data, length, threads, size):
    texts = data.draw(records(letters))
    with (
        piece_size(size),
        patch("markovpat.markov.tallies._CACHED_WORDS", cached_words),
        patch("markovpat.markov.counting._SERIAL_LETTERS", 0),
    ):
        counts = mp.count_words(texts, length, alphabet=letters, threads=threads)
    assert by_word(counts.forward, counts.alphabet, length) == count_plainly(texts, length)
    assert by_word(counts.shorter(1).forward, counts.alphabet, 1) == count_plainly(texts, 1)


@given(records("ACGT"), st.integers(1, 5), sizes, forms)
def test_counts_by_phase_match_plain_python(texts, length, size, form):
    with piece_size(size):
        counts = mp.count_words(in_form(texts, form), length, period=3, alphabet="dna")
    for shorter, phase in product(range(1, length + 1), range(3)):
        windows = [
            text[start : start + shorter] for text in texts for start in range(phase, len(text), 3)
        ]
        found = by_word(counts.shorter(shorter).forward[phase], DNA, shorter)
        assert found == count_plainly(windows, shorter)


@settings(max_examples=100)
@given(records("ACGT"), st.integers(1, 2), st.lists(st.integers(0, 9), min_size=1), modes, sizes)
def test_spaced_pairs_match_plain_python(texts, length, spacings, mode, size):
    with piece_size(size):
        counts = count_spaced_pairs(in_form(texts, "loaded"), length, spacings[:3], **mode)
    for spacing, pairs in zip(spacings[:3], counts, strict=True):
        found = by_word(pairs.reshape(-1), DNA, 2 * length, mode["strands"])
        assert found == count_plainly(texts, length, spacing=spacing, **mode)


@given(records("ABC"), st.integers(1, 3), st.sampled_from(COUNTINGS))
def test_spaced_pairs_in_another_alphabet(texts, length, counting):
    sequences = mp.Sequences(texts, alphabet="abc")
    pairs = count_spaced_pairs(sequences, length, [2], counting=counting).reshape(-1)
    expected = count_plainly(texts, length, spacing=2, counting=counting)
    assert by_word(pairs, sequences.alphabet, 2 * length) == expected


@settings(max_examples=200)
@given(
    records("ACGT"),
    st.sampled_from([1, 2, 3, 5, 13, 31]),
    modes,
    st.integers(1, 3),
    sizes,
    st.sampled_from([0, 2**14]),
)
def test_long_words_match_plain_python(texts, length, mode, min_count, size, hashed):
    with piece_size(size), patch("markovpat.markov.long_words._HASHED_WINDOWS", hashed):
        sequences = in_form(texts, "loaded")
        indices, counts = count_long_words(
            sequences, length, min_count=min_count, threads=1, **mode
        )
    expected = sorted(count_plainly(texts, length, **mode).items())
    found = list(zip(DNA.words(indices, length).astype(str), counts, strict=True))
    assert found == [(word, count) for word, count in expected if count >= min_count]


def test_long_protein_words():
    texts = ["MKVLWYYYYYYYYYYYYYYYYYYEEPQRSTXMKVLWYYYYYYYYYYYYYYY"]
    sequences = mp.Sequences(texts)
    indices, counts = count_long_words(sequences, 12)
    found = dict(zip(sequences.alphabet.words(indices, 12).astype(str), counts, strict=True))
    assert found == count_plainly(texts, 12)


@pytest.mark.parametrize("counting", COUNTINGS)
def test_sorting_and_tables_agree_on_a_genome(ecoli, counting):
    options = {"strands": "both", "counting": counting, "threads": 3}
    table = np.asarray(mp.count_words(ecoli, 11, **options))
    indices, counts = count_long_words(ecoli, 11, **options)
    words = np.flatnonzero(table)
    words = words[words <= reverse_complements(words, 11)]
    assert np.array_equal(indices, words)
    assert np.array_equal(counts, table[words])


@pytest.mark.parametrize("length", range(1, 10))
def test_strands_merge_at_every_length(ecoli, length):
    counts = mp.count_words(ecoli, length, strands="both")
    words = np.arange(4**length)
    partners = reverse_complements(words, length)
    expected = counts.forward + counts.forward[partners] * (partners != words)
    assert np.array_equal(counts, expected)


def test_large_tables_carry_counts_past_a_byte():
    counts = mp.count_words(["A" * 1010 + "C" + "T" * 266], 11)
    assert (counts["A" * 11], counts["T" * 11], counts.forward.sum()) == (1000, 256, 1267)


def test_published_counts_of_e_coli(examples):
    counts = mp.count_words(examples / "ecoli-k12.fa.gz", 12)
    assert counts.shorter(8)["GCTGGTGG"] == 499
    assert counts.shorter(6)["GAATTC"] == 645
    assert counts.shorter(4)["GATC"] == 19120
    assert counts.windows == counts.forward.sum() == 4_639_675 - 11


@pytest.mark.parametrize("counting", COUNTINGS)
def test_counts_add_and_pickle(counting):
    first, second = ["ACGTNAAAAC", "GG"], ["AAAAAGT"]
    parts = [mp.count_words(texts, 3, counting=counting) for texts in (first, second)]
    total, whole = pickle.loads(pickle.dumps(sum(parts))), first + second
    assert total == mp.count_words(whole, 3, counting=counting)
    assert total.shorter(2) == mp.count_words(whole, 2)
    with pytest.raises(mp.UsageError, match="different kinds"):
        parts[0] + mp.count_words(first, 2)


def test_an_executor_counts_files_as_one_pass_does(tmp_path):
    paths = [tmp_path / f"{number}.fa" for number in range(4)]
    for path, text in zip(paths, ["ACGTTGCA", "ACGUUU", "NNNN", "GATTACANGAT"], strict=True):
        path.write_text(f">a\n{text}\n>b\n{text[::-1]}\n")
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        counts = mp.count_words(paths, 3, strands="both", executor=executor)
    assert counts == mp.count_words(paths, 3, strands="both")
    assert counts.shorter(1) == mp.count_words(paths, 1, strands="both")


def test_an_executor_refuses_files_of_two_kinds(tmp_path):
    (tmp_path / "protein.fa").write_text(">a\nMKVLEEPQ\n")
    (tmp_path / "dna.fa").write_text(">a\nACGTACGT\n")
    with ThreadPoolExecutor(2) as executor, pytest.raises(mp.FormatError, match=r"dna\.fa"):
        mp.count_words([tmp_path / "protein.fa", tmp_path / "dna.fa"], 2, executor=executor)


def test_progress_is_told_of_the_letters():
    calls = []
    with piece_size(4):
        mp.count_words(["ACGT" * 10], 2, progress=lambda *call: calls.append(call))
    done = [call[1] for call in calls]
    assert done == sorted(done)
    assert done[-1] == 41


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: mp.count_words(["ACGT"], 13), mp.LimitError, "limit of 12"),
        (lambda: mp.count_words(["ACGT"], 10**30), mp.LimitError, "limit of 12"),
        (lambda: mp.count_words(["MKVLE"], 6), mp.LimitError, "limit of 5"),
        (lambda: count_long_words(["ACGT"], 32), mp.LimitError, "limit of 31"),
        (lambda: count_spaced_pairs(["ACGT"], 6, range(2)), mp.LimitError, "16,777,216"),
        (lambda: count_spaced_pairs(["ACGT"], 2, range(10**12)), mp.LimitError, "1,000"),
        (lambda: mp.count_words(["ACGT"], 0), mp.UsageError, "at least 1"),
        (lambda: mp.count_words(["MKVLE"], 2, strands="both"), mp.UsageError, "needs DNA"),
        (lambda: mp.count_words(["ACGT"], 2, period=3, circular=True), mp.UsageError, "phase"),
        (lambda: mp.count_words(["ACGT"], 2)["ACG"], mp.UsageError, "2 letters"),
        (lambda: mp.count_words(["ACGT"], 2)["AN"], mp.UsageError, "'N'"),
        (lambda: mp.count_words(["ACGT"], 2).shorter(3), mp.UsageError, "cannot give"),
    ],
)
def test_bad_requests_are_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()
