from dataclasses import replace

import numpy as np
import pytest

import markovpat as mp
from markovpat.motifs.scoring import site_table
from markovpat.report import plot_positions
from markovpat.report.sites import place_sites

Figure = pytest.importorskip("matplotlib.figure").Figure

UNIFORM = mp.MarkovModel([[0.25] * 4], alphabet="dna")
MOTIF = mp.Motif(np.tile([0.4, 0.3, 0.2, 0.1], (12, 1)))


def texts(lengths):
    random = np.random.default_rng(0)
    return ["".join(random.choice(list("ACGT"), length)) for length in lengths]


def sites_at(sequences, offsets):
    """One site in each record, on alternate strands."""
    reverse = np.arange(len(sequences)) % 2 == 1
    return site_table(MOTIF, sequences, sequences.starts[:-1] + offsets, reverse, UNIFORM)


def assert_traced_back(sequences, offsets):
    places = place_sites(sites_at(sequences, offsets), sequences)
    assert places.records.tolist() == list(range(len(sequences)))
    assert places.offsets.tolist() == offsets
    assert places.reverse.tolist() == [index % 2 == 1 for index in range(len(sequences))]


def test_sites_are_traced_to_records_that_share_a_name(tmp_path):
    path = tmp_path / "same.fa"
    path.write_text("".join(f">peak\n{text}\n" for text in texts([50, 80, 60, 50])))
    assert_traced_back(mp.read_sequences(path), [30, 30, 0, 38])


def test_sites_are_traced_to_regions_on_either_strand(tmp_path):
    (tmp_path / "genome.fa").write_text(f">chr1\n{texts([1000])[0]}\n")
    regions = [(100, 200, "+"), (150, 250, "+"), (500, 560, "-"), (700, 790, "-")]
    lines = (f"chr1\t{start}\t{end}\t.\t0\t{strand}\n" for start, end, strand in regions)
    (tmp_path / "peaks.bed").write_text("".join(lines))
    sequences = mp.read_sequences(tmp_path / "genome.fa", regions=tmp_path / "peaks.bed")
    assert_traced_back(sequences, [20, 70, 5, 61])


def test_sites_of_other_sequences_are_refused():
    sites = sites_at(mp.Sequences(texts([50])), [30])
    with pytest.raises(mp.DataError, match="not in these sequences"):
        place_sites(sites, mp.Sequences(texts([20])))


def drawn(lengths, offsets):
    sequences = mp.Sequences(texts(lengths))
    motif = replace(MOTIF, sites=sites_at(sequences, offsets))
    return plot_positions(motif, sequences, Figure().add_subplot())


def test_a_few_records_are_mapped_one_by_one():
    _, forward, reverse = drawn([50, 80], [30, 4]).collections
    boxes = [boxes.get_paths()[0].get_extents() for boxes in (forward, reverse)]
    assert [(box.x0, box.x1, round(box.y0)) for box in boxes] == [(30, 42, 0), (4, 16, 1)]


@pytest.mark.parametrize(("lengths", "middle"), [([200] * 50, 100), (range(100, 200, 2), 50)])
def test_central_sites_of_many_records_fill_the_middle_bin(lengths, middle):
    bars = drawn(lengths, [(length - 12) // 2 for length in lengths]).patches
    filled = [bar for bar in bars if bar.get_height()]
    assert [bar.get_height() for bar in filled] == [25, 25]
    assert all(bar.get_x() < middle < bar.get_x() + bar.get_width() for bar in filled)
