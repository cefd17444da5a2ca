import bz2
import gzip
import io
import lzma
import os
import threading
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.pieces import fasta, past_the_head, piece_size

import markovpat as mp
from markovpat.sequences.collection import stream_sequences
from markovpat.sequences.records import whole_records
from markovpat.sequences.sources import SequenceFiles, can_reread, start, stream_pieces

PROTEIN = "MKVLAAGIVGLLLAQPSEWDFHKTRNYC"
records = st.lists(st.text("ACGTN", max_size=30), min_size=1, max_size=5).filter(any)
sizes = st.sampled_from([1, 2, 3, 7, 50])


def read(text, **options):
    return mp.read_sequences(
        io.BytesIO(text.encode() if isinstance(text, str) else text), **options
    )


def fastq(texts, quality="@+>I#"):
    lines = (f"@r{n} x\n{text}\n+\n{(quality * 9)[: len(text)]}\n" for n, text in enumerate(texts))
    return "".join(lines).encode()


@given(records, sizes, st.sampled_from([fasta, fastq]), st.sampled_from([b"\n", b"\r\n", b"\r"]))
def test_records_match_dnaio_at_any_chunk_size(texts, size, write, newline):
    text = write(texts)
    with pytest.importorskip("dnaio").open(io.BytesIO(text)) as file:
        expected = [(record.id, record.sequence) for record in file]
    long_title = text.replace(b" ", b" " * 2**18, 1)  # The first chunk is always large.
    with piece_size(size):
        sequences = read(long_title.replace(b"\n", newline))
    assert list(zip(sequences.names, sequences, strict=True)) == expected


def test_a_genome_matches_dnaio(examples, ecoli):
    with pytest.importorskip("dnaio").open(examples / "ecoli-k12.fa.gz") as file:
        (record,) = file
    assert (list(ecoli.names), ecoli[0]) == ([record.id], record.sequence)


@pytest.mark.parametrize(
    "text",
    [
        ">a\nACGTAC\nGT\n>b\nTTGA\n",
        ">a\nacgtACGT\n>b\nttga",
        "\ufeff>a\r\nACGTACGT\r\n\ufeff>b\r\nTTGA\r\n\x1a",
        "\n\n>a\n\nACGT\n \nACGT\n\n >b\nTTGA\n\n",
        ";comment\n# more\n>a\n;note\nACGT ; half way\nACGT\n> b\nTTGA\n",
        ">a\n  1 ACGT\u00a0AC\t6\n  7 GT 8\n>b\nTTGA\n",
        ">a β-galactosidase > 5'\nAC--GT.AC~GT\n>b\tx\n--TTGA--\n",
        b">a caf\xe9\nACGTACGT\n>b\nTTGA\n",
        "Exported peaks, 2 May\n\n>a\nACGTACGT\n>b\nTTGA\n",
        ">a " + "GATTACA " * 400_000 + "\nACGTACGT\n>b\nTTGA\n",
        "@a\nACGT\nACGT\n+a\n@III\n+III\n\n@b\nTTGA\n+\n>>>>",
    ],
    ids=range(11),
)
def test_the_layout_of_a_file_changes_nothing(text):
    sequences = read(text)
    assert list(zip(sequences.names, sequences, strict=True)) == [("a", "ACGTACGT"), ("b", "TTGA")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ACGT\nacgt\n", {"sequence1": "ACGTACGT"}),
        ("  1 acgtacgtac gt\n 13 ttga\n", {"sequence1": "ACGTACGTACGTTTGA"}),
        ("MKVLAAGIVG LLLAQPSEWD\nFHKTRNYC*\n", {"sequence1": PROTEIN + "X"}),
        ("ACGTAC\n>b\nTTGA\n", {"sequence1": "ACGTAC", "b": "TTGA"}),
        (">\nAC\n>x\n>\nRYKMACGTACGT", {"sequence1": "AC", "x": "", "sequence3": "NNNNACGTACGT"}),
        ("@a\nAC.GT\n+\nIIIII\n@b\n\n+\n\n", {"a": "ACNGT", "b": ""}),
    ],
)
def test_odd_records(text, expected):
    sequences = read(text)
    assert dict(zip(sequences.names, sequences, strict=True)) == expected


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_archives_are_read_whole_or_refused(compress, tmp_path):
    path = tmp_path / "reads.txt"
    path.write_bytes(compress(b">a\nACGT\n") + compress(b">b\nTTGA\n"))
    assert list(mp.read_sequences(path)) == ["ACGT", "TTGA"]
    path.write_bytes(compress(fasta(["ACGT" * 100]))[:-9])
    with pytest.raises(mp.FormatError, match=r"reads\.txt: .*cut short"):
        mp.read_sequences(path)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", None, "no sequence"),
        (">a\n>b\n---\n", None, "no sequence"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", None, "binary"),
        (">a\nACGT\n".encode("utf-16"), None, "UTF-16"),
        (">a\nACGTACGT\r\nACGTEACGT\n", 3, "'E' is not a letter of the alphabet dna"),
        (">a\nACGT?ACGT\n", 2, r"'\?'"),
        (">a\nACGT;ACGT\n", 2, "';'"),
        (">a\nACGTéACGT\n", 2, "0xC3"),
        (">a\nACGT>b\nACGT\n", 2, "new line"),
        (">a\n40 40 38 12\n>b\n0.5 0.25 NA 1e-5\n", None, "numbers"),
        ("@a\nACGT\n+\nII", 4, "truncated"),
        ("@a\nACGT\n", 2, "truncated"),
        ("@a\nACGT\n+\nIIIII\n", 4, "differ in number"),
        ("@a\nACGT\n+\nIIII\nACGT\n", 5, "title"),
        ("@a\nACGT\n@b\nACGT\n+\nIIII\n", 3, "'@'"),
        ("##gff-version 3\n##FASTA\n>a\nACGT\n", 1, "GFF"),
        ("chr\t.\tgene\t1\t9\t.\t+\t.\tID=a\n", 1, "not a sequence"),
        ("@HD\tVN:1.6\n", 1, "SAM"),
        (">P1;CRAB\nAlpha crystallin\nMDITIHNPLI*\n", 1, "PIR"),
        ("name,sequence\na,ACGT\n", 1, "not a sequence"),
        ("name\tsequence\nspa\tACGTACGTACGTACGTACGTACGTACGTACGTACGTACGT\n", 1, "not a sequence"),
        ("ACTB\nGAPDH\nMYC\n", 2, "not a sequence"),
        ("chr1\t100\t200\n", 1, "not a sequence"),
        ("AAAA\t12\nAAAC\t7\n", 2, "not a sequence"),
        ("the cat sat in the hat\n", 1, "not a sequence"),
        ("Alice\nDave\n", 1, "not a sequence"),
        ("hello world\n", 1, "not a sequence"),
        ("> quoted\nyou could not look for our own book out of doors\n", None, "not clearly"),
    ],
)
def test_what_is_not_a_sequence_file_is_refused(text, line, cause):
    with pytest.raises(mp.FormatError, match=cause) as caught:
        read(text)
    assert (caught.value.source, caught.value.line) == ("file object", line)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("size", [1, 2, 3, 1000])
def test_lines_are_counted_across_chunks(size, newline):
    text = newline.join([">a", "ACGT", "", ">b x", "ACGTAC", "ACJT"]).encode()
    with piece_size(size), pytest.raises(mp.FormatError, match="line 7: 'J'"):
        mp.read_sequences(past_the_head(text))


@pytest.mark.parametrize(
    ("texts", "alphabet"),
    [
        (["ACGT"], "dna"),
        (["acguuagc"], "rna"),
        (["ACGTRYKMSWBDHVN"], "dna"),
        (["N" * 50], "dna"),
        (["N" * 3_000_000 + "ACGU"], "rna"),
        (["GATTACA", PROTEIN], "protein"),
        (["MKV"], "protein"),
        (["X" * 500 + PROTEIN + "BZUO*"], "protein"),
    ],
    ids=range(8),
)
def test_alphabets_are_detected(texts, alphabet):
    assert mp.Sequences(texts).alphabet.name == alphabet
    assert read(fasta(texts, 60)).alphabet.name == alphabet


def test_a_doubtful_alphabet_is_an_error_and_naming_it_is_the_remedy():
    late_protein = fasta(["GATC" * 100_000, PROTEIN], 400_000)
    with pytest.raises(mp.FormatError, match=r"line 4: 'L'.*alphabet='protein'"):
        read(late_protein)
    assert read(late_protein, alphabet="protein")[1] == PROTEIN
    with pytest.raises(mp.DataError, match="not clearly"):
        mp.Sequences(["GAVMA"])


@pytest.mark.parametrize("texts", [(PROTEIN, "ACGTACGT"), ("ACGTACGT", PROTEIN)])
def test_files_of_two_kinds_are_refused(texts):
    with pytest.raises(mp.FormatError, match="the input before it is"):
        mp.read_sequences([io.BytesIO(fasta([text])) for text in texts])


def test_options():
    assert read(">a\nACgtAU\n", mask_lowercase=True, alphabet="dna")[0] == "ACNNAT"
    assert read("abba\nab*b\n", alphabet="ab")[0] == "ABBAABNB"
    assert read("0110\n", alphabet="01")[0] == "0110"
    with pytest.raises(mp.FormatError, match="'2'"):
        read(">a\n0120\n", alphabet="01")


def test_several_files_and_text_files(tmp_path):
    paths = [tmp_path / "a.fa", tmp_path / "b.fq"]
    paths[0].write_bytes(fasta(["ACGT"]))
    paths[1].write_bytes(fastq(["UUGA"]))
    for sequences in (mp.read_sequences(*paths), mp.Sequences([str(path) for path in paths])):
        assert list(sequences) == ["ACGT", "TTGA"]
    assert mp.read_sequences(io.StringIO(">é\nACGT\n")).names == ["é"]
    with pytest.raises(FileNotFoundError):
        mp.Sequences(["a_missing_file.fa"])


def test_a_slow_pipe_is_read_whole_and_once(monkeypatch):
    reading, writing = os.pipe()

    def trickle():
        with open(writing, "wb", buffering=0) as pipe:
            for byte in fasta(["GATTACA", PROTEIN]):
                pipe.write(bytes([byte]))

    threading.Thread(target=trickle).start()
    with open(reading) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        source = start("-")
        assert (source.alphabet.name, can_reread(source)) == ("protein", False)
        assert list(mp.Sequences(source)) == ["GATTACA", PROTEIN]


@given(records, sizes, st.integers(0, 6), st.booleans())
def test_pieces_overlap_and_know_their_place(texts, size, overlap, is_loaded):
    source = mp.Sequences(texts) if is_loaded else SequenceFiles(past_the_head(fasta(texts)))
    names = [f"sequence{n + 1}" if is_loaded else f"r{n}" for n in range(len(texts))]
    rebuilt, continues = {}, False
    with piece_size(size):
        for piece in stream_sequences(source, overlap):
            assert piece.resumed == continues
            continues, offsets = piece.continues, piece.locate(piece.starts[:-1])[1]
            for name, offset, text in zip(piece.names, offsets, piece, strict=True):
                known = rebuilt.get(name, "")
                assert offset == max(0, len(known) - overlap)
                assert text.startswith(known[offset:])
                rebuilt[name] = known[:offset] + text
    assert rebuilt == dict(zip(names, texts, strict=True))


@given(records, sizes)
def test_batches_hold_whole_records(texts, size):
    with piece_size(size):
        batches = list(whole_records(stream_pieces(past_the_head(fasta(texts)))))
    assert [text for batch in batches for text in mp.Sequences(batch)] == texts


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*">@+;\n\r \0ACGTNE1-é", "LOCUS  x", "//", "ACGT\n"])), sizes)
def test_any_text_gives_valid_records_or_our_own_error(tokens, size):
    text = "".join(tokens).encode()
    for file in (io.BytesIO(text), past_the_head(text)):
        with piece_size(size), suppress(mp.FormatError):
            sequences = mp.read_sequences(file)
            assert len(sequences.names) == len(sequences)
            assert np.all(sequences.codes[sequences.starts[1:] - 1] == 255)


def test_a_record_of_bases_among_proteins_is_refused_unless_the_alphabet_is_named():
    records = {"kinase": "MKVLEQWHFDSRIPY" * 60, "silk": "GA" * 100, "gene": "ATGGCN" * 20}
    text = "".join(f">{name}\n{letters}\n" for name, letters in records.items())
    for source in (records, io.StringIO(text)):
        with pytest.raises(mp.DataError, match="gene looks like DNA"):
            mp.read_sequences(source)
    assert len(mp.read_sequences(records, alphabet="protein")) == 3


@pytest.mark.parametrize("text", ["abbbab" * 50, "aaaab" * 50, "abcdb" * 50])
def test_the_first_latin_letters_are_not_taken_for_dna_or_protein(text):
    with pytest.raises(mp.DataError, match="name the alphabet"):
        mp.Sequences([text])
