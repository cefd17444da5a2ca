import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.pieces import fasta, past_the_head, piece_size
from support.plain_counts import reverse_complement

import markovpat as mp
from markovpat.sequences.collection import stream_sequences
from markovpat.sequences.sources import SequenceFiles

GENOME = ["ACGTTGCAAGGCTNAACCGTAGCTAGGATC", "TTGACAGCTAGCTCAGTCCTAGGTATAATG"]
intervals = st.tuples(
    st.integers(0, 1), st.lists(st.integers(0, 30), min_size=2, max_size=2), st.sampled_from("+-.")
)


def cut(bed, genome=GENOME):
    return mp.read_sequences(io.BytesIO(fasta(genome)), regions=io.BytesIO(bed.encode()))


def along(text, is_reverse):
    return reverse_complement(text) if is_reverse else text


@given(st.lists(intervals, min_size=1, max_size=6), st.sampled_from([1, 4, 11, 1000]))
def test_regions_are_slices_and_sites_in_them_get_genome_coordinates(regions, size):
    bed = "".join(
        f"r{n}\t{min(ends)}\t{max(ends)}\t.\t0\t{strand}\n" for n, ends, strand in regions
    )
    files = SequenceFiles(past_the_head(fasta(GENOME)), regions=io.BytesIO(bed.encode()))
    with piece_size(size):
        peaks = mp.Sequences(files)
        pieces = list(stream_sequences(peaks, overlap=2))
    assert list(peaks) == [
        along(GENOME[n][min(ends) : max(ends)], strand == "-") for n, ends, strand in regions
    ]
    for piece in [peaks[::-1], *pieces]:
        text = piece.alphabet.decode(piece.codes)
        places = [place for place in range(len(text) - 2) if "N" not in text[place : place + 3]]
        names, *spans = piece.locate_spans(places, 3)
        for place, index, start, end, reverse in zip(places, names.indices, *spans, strict=True):
            chromosome = GENOME[int(names.names[index][1:])]
            assert along(chromosome[start:end], reverse) == text[place : place + 3]


@pytest.mark.parametrize(
    "bed",
    [
        "r1\t0\t6\nr0\t2\t5\tpeak\n",
        "\ufefftrack name=x\r\nbrowser position r0:1-5\r\n# note\r\nr1 0 6\r\n\r\nr0  2 5 peak",
        "chrom\tchromStart\tchromEnd\nr1\t0\t6\t.\t0\t.\t5.1\t-1\t-1\t3\nr0\t2\t5\tpeak\t\t\n",
    ],
)
def test_bed_dialects(bed):
    peaks = cut(bed)
    assert dict(zip(peaks.names, peaks, strict=True)) == {"r1:0-6": "TTGACA", "peak": "GTT"}
    assert np.array_equal(peaks.locate([0, 7])[1], [0, 2])


@pytest.mark.parametrize(
    ("bed", "message"),
    [
        ("r0\t0\t5\nchr1\t0\t5\n", "line 2: no sequence is named 'chr1'; the first are 'r0', 'r1'"),
        ("r0\t0\t31\n", "line 1: the region ends at 31, but r0 has 30 letters"),
        ("r0\t0\t999999999999999\n", "has 30 letters"),
        ("r0\t5\t2\n", "before its start"),
        ("r0\t-1\t2\n", "expected BED"),
        ("r0\t.\tgene\t1\t9\t.\t+\t.\tID=a\n", "expected BED"),
        ("# nothing\n", "no region"),
    ],
)
def test_bad_regions_are_refused(bed, message):
    with pytest.raises(mp.FormatError, match=message):
        cut(bed)


def test_regions_need_one_sequence_of_the_name_and_a_strand_that_exists():
    with pytest.raises(mp.FormatError, match="more than one sequence is named 'a'"):
        mp.read_sequences(io.BytesIO(b">a\nACGT\n>a\nACGT\n"), regions=io.BytesIO(b"a 0 2"))
    with pytest.raises(mp.FormatError, match="needs DNA or RNA"):
        cut("r0\t0\t3\t.\t0\t-\n", ["MKVLEEPQ"])
