from itertools import product
from random import Random

import numpy as np
import pytest
from support.patterns import random_pattern, random_records

import markovpat as mp
from markovpat.errors import LimitError
from markovpat.sequences.alphabet import DNA, PROTEIN
from markovpat.significance.patterns import matching
from markovpat.significance.patterns.counting import Mode, Search
from markovpat.significance.patterns.recogniser import compile_automaton
from markovpat.significance.patterns.syntax import parse_pattern

COUNTINGS = ["overlapping", "non-overlapping", "presence"]


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(matching, "_PIECE_LETTERS", 150)


def check_sites(plains, records, letters, mode):
    sequences = mp.Sequences(records, alphabet=letters)
    patterns = [parse_pattern(p.text, sequences.alphabet, p.mismatches) for p in plains]
    search = Search(sequences, patterns, mode, threads=1)
    found = [[] for _ in plains]
    for index, sites in search.sites():
        found[index] += zip(*(column.tolist() for column in sites[:3]), strict=True)
    for plain, sites in zip(plains, found, strict=True):
        expected = [
            (number, *span)
            for number, record in enumerate(records)
            for span in plain.sites(record, letters, *mode)
        ]
        assert sites == expected, plain
    assert search.totals().tolist() == search.by_record().sum(axis=0).tolist() == [*map(len, found)]


@pytest.mark.parametrize(("counting", "circular"), list(product(COUNTINGS, [False, True])))
@pytest.mark.parametrize("letters", ["AB", "ACGT", "ACDEF"])
def test_sites_equal_a_plain_matchers(counting, circular, letters):
    random = Random(f"{counting}{circular}{letters}")
    records = random_records(random, letters * 8 + "X", 12, 12)
    records += random_records(random, letters * 8 + "X", 2, 300)
    plains = [
        random_pattern(random, letters, anchors=not circular and trial % 2, mismatches=trial % 3)
        for trial in range(12)
    ]
    check_sites(plains, records, letters, Mode(counting, circular))


@pytest.mark.parametrize(("counting", "phase"), list(zip(COUNTINGS, range(3), strict=True)))
def test_sites_by_phase_equal_a_plain_matchers(counting, phase):
    random = Random(phase)
    plains = [random_pattern(random, "ACGT", gaps=False) for _ in range(8)]
    check_sites(
        plains, random_records(random, "ACGT", 5, 200), "ACGT", Mode(counting, False, phase)
    )


def test_a_gap_may_be_longer_than_a_piece():
    sequences = mp.Sequences(["T" * 333 + "AC" + "T" * 700 + "GG" + "T" * 50])
    patterns = [parse_pattern(f"ACN{{{gap}}}GG", DNA) for gap in ("700", "699", "0,900")]
    assert Search(sequences, patterns, Mode()).totals().tolist() == [1, 0, 1]


def test_the_end_of_a_protein_comes_before_its_stop():
    sequences = mp.Sequences(["MAAKDEL*", "MKDELAA", "MKDEL", "MKDELXA"], alphabet="protein")
    search = Search(sequences, [parse_pattern("K-D-E-L>", PROTEIN)], Mode())
    assert search.by_record().ravel().tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize("seed", range(30))
def test_the_automaton_accepts_where_matches_end(seed):
    random = Random(seed)
    plain = random_pattern(random, "ACGT", anchors=seed % 2, mismatches=seed % 3)
    automaton = compile_automaton(parse_pattern(plain.text, DNA, plain.mismatches))
    for record in random_records(random, "ACGT", 20, 15):
        state, ends = 0, []
        for end, code in enumerate(DNA.encode(record), 1):
            state = automaton.successors[state, code]
            if automaton.accepting[state] or (end == len(record) and automaton.closing[state]):
                ends.append(end)
        assert ends == [end for _, end in plain.spans(record, "ACGT")]
    assert not np.any(automaton.accepting & automaton.closing)


def test_an_automaton_past_the_limit_is_refused():
    with pytest.raises(LimitError, match="states"):
        compile_automaton(parse_pattern("AN{60}C", DNA))
