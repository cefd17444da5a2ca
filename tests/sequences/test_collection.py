import io
import pickle
import sys

import numpy as np
import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import given
from hypothesis import strategies as st

import markovpat as mp
from markovpat.sequences.alphabet import BREAK, DNA, PROTEIN, RNA, as_alphabet
from markovpat.sequences.collection import as_sequences
from markovpat.sequences.stretches import Stretches

TEXTS = {"a": "ACGTNAC", "b": "", "c": "TTGA"}


def biopython_records(texts=TEXTS, molecule="DNA"):
    annotations = {"molecule_type": molecule}
    return [SeqRecord(Seq(text), name, annotations=annotations) for name, text in texts.items()]


@pytest.mark.parametrize(
    "source",
    [
        TEXTS,
        list(TEXTS.items()),
        biopython_records(),
        iter(biopython_records()),
        {name: Seq(text) for name, text in TEXTS.items()},
        {"a": b"acgt nac\n", "b": "--", "c": "TT-GA"},
    ],
)
def test_every_form_gives_the_same_records(source):
    sequences = pickle.loads(pickle.dumps(mp.Sequences(source)))
    assert dict(zip(sequences.names, sequences, strict=True)) == TEXTS
    assert sequences.codes.tolist() == [0, 1, 2, 3, BREAK, 0, 1, BREAK, BREAK, 3, 3, 2, 0, BREAK]
    assert sequences.lengths.tolist() == [7, 0, 4]
    assert not sequences.codes.flags.writeable


def test_selection():
    sequences = mp.Sequences(TEXTS)
    assert (sequences["c"], sequences[-3]) == ("TTGA", "ACGTNAC")
    assert list(sequences[::-2]) == list(sequences[[2, 0]]) == ["TTGA", "ACGTNAC"]
    assert sequences[sequences.lengths > 0].names == ["a", "c"]
    assert len(sequences[:0]) == len(sequences[[]]) == 0
    assert mp.count_words(sequences[:0], 2).windows == 0
    with pytest.raises(IndexError):
        sequences[[3]]


def test_stretches_by_record():
    sequences = mp.Sequences(TEXTS)
    assert [part.tolist() for part in sequences.record_stretches()] == [[0, 0, 2], [4, 2, 4]]
    assert sequences.stretches == Stretches([2, 4], [1, 2])
    both = sequences.stretches + Stretches.single(4, circular=True)
    assert (both.letters, both.windows(3), both.circular) == (14, 8, True)


def test_many_short_records_keep_their_numbers():
    sequences = mp.Sequences(["ACGNT"] * 10_000)
    assert (sequences.names[0], sequences.names[-1]) == ("sequence1", "sequence10000")
    assert sequences.stretches == Stretches([1, 3], [10_000, 10_000])


def test_loaded_sequences_are_not_copied_and_keep_their_kind():
    sequences = mp.Sequences(["ACGT"])
    assert as_sequences(sequences, DNA) is sequences
    assert as_sequences(sequences, "rna")[0] == "ACGU"
    with pytest.raises(mp.UsageError, match="protein is needed"):
        as_sequences(sequences, PROTEIN)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("ACGTACGT", r"put a sequence in a list: \['ACGTACGT'\]"),
        ("acgt" * 10_000, "in a list"),
        (">a\nACGT\n", "StringIO"),
        ([], "no sequences"),
        ({}, "no sequences"),
        (7, "got int"),
        (["ACGT", None], "sequence2: expected a str"),
        ({"x": "ACGTACGT", "y": "AC GJT"}, "y, character 5: 'J'"),
        (["AC\0GT"], "character 3: the byte 0x00"),
        (SeqRecord(Seq(None, 5), "x"), "no letters"),
    ],
    ids=range(10),
)
def test_mistakes_are_explained(source, message):
    with pytest.raises(mp.MarkovpatError, match=message):
        mp.Sequences(source)


@pytest.mark.parametrize(
    ("codes", "starts"), [([0, 1], [0, 2]), ([4, BREAK], [0, 2]), ([0, BREAK], [0, 1])]
)
def test_codes_that_kernels_could_not_trust_are_refused(codes, starts):
    with pytest.raises(mp.UsageError):
        mp.Sequences.from_codes(codes, starts, None, DNA)


def test_alphabets_by_name_and_by_letters():
    assert [as_alphabet(text) for text in ("DNA", "tgca", "ACGU")] == [DNA, DNA, RNA]
    assert (as_alphabet("ba").letters, as_alphabet("ba").complementable) == ("AB", False)
    for wrong in ("a", "aA", "a>", "nucleotide", 4):
        with pytest.raises(mp.UsageError):
            as_alphabet(wrong)


@given(st.sampled_from([DNA, PROTEIN, as_alphabet("ab")]), st.data())
def test_words_and_indices_round_trip(alphabet, data):
    word = data.draw(st.text(alphabet.letters, min_size=1, max_size=14))
    assert alphabet.words(np.array([alphabet.word_index(word)]), len(word)) == [word.encode()]
    assert alphabet.decode(alphabet.encode(word.lower())) == word


def annotated(format):
    text = io.StringIO()
    SeqIO.write(biopython_records({"a": "ACGTNAC" * 20, "c": "TTGA"}), text, format)
    return text.getvalue()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("format", ["genbank", "embl"])
def test_annotated_formats(format, newline):
    sequences = mp.read_sequences(io.BytesIO(annotated(format).replace("\n", newline).encode()))
    assert list(zip(sequences.names, sequences, strict=True)) == [
        ("a", "ACGTNAC" * 20),
        ("c", "TTGA"),
    ]


@pytest.mark.parametrize("format", ["genbank", "embl"])
def test_annotated_files_that_are_cut_short_or_lack_biopython(format, monkeypatch):
    text = annotated(format)
    with pytest.raises(mp.FormatError, match=r"line \d+: .*truncated"):
        mp.read_sequences(io.StringIO(text[:-5]))
    monkeypatch.setitem(sys.modules, "Bio", None)
    with pytest.raises(mp.FormatError, match=r"the bio extra.*pip install biopython"):
        mp.read_sequences(io.StringIO(text))
