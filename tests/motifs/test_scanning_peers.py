"""Hits against FIMO's and MOODS's, which may differ only by rounding at the threshold."""

import numpy as np
import pytest

import markovpat as mp

FREQUENCIES = [0.3, 0.2, 0.2, 0.3]
NAMES = ["MA0139.2", "MA0002.3", "MA0143.5", "MA0138.3"]


@pytest.fixture(scope="module")
def text(ecoli):
    return ecoli[0][:400_000]


@pytest.fixture(scope="module")
def motifs(examples):
    database = mp.read_motifs(examples / "jaspar-vertebrates.jaspar.gz")
    return {motif.name: motif for motif in database}


def our_hits(motif, text, pvalue):
    hits = mp.scan(motif, [text], pvalue=pvalue, background=mp.MarkovModel(FREQUENCIES))
    return {(hit.start, hit.end, hit.strand): hit for hit in hits}


@pytest.mark.parametrize("name", NAMES)
def test_hits_equal_those_of_moods(motifs, text, name):
    scan, tools = pytest.importorskip("MOODS.scan"), pytest.importorskip("MOODS.tools")
    motif = motifs[name]
    counts = (motif.probabilities.T * motif.site_count).tolist()
    matrix = tools.log_odds(counts, FREQUENCIES, 0.1, 2)
    threshold = tools.threshold_from_p(matrix, FREQUENCIES, 3e-4)
    found = scan.scan_dna(
        text, [matrix, tools.reverse_complement(matrix)], FREQUENCIES, [threshold] * 2
    )
    theirs = {
        (hit.pos, hit.pos + motif.width, strand): hit.score
        for strand, hits in zip("+-", found, strict=True)
        for hit in hits
    }
    ours = {place: hit.score for place, hit in our_hits(motif, text, 3e-4).items()}
    rounding = 0.005 * motif.width
    assert len(ours.keys() & theirs.keys()) > 100
    for place in ours.keys() | theirs.keys():
        assert ours.get(place, threshold) == pytest.approx(
            theirs.get(place, threshold), abs=rounding
        )


@pytest.mark.parametrize("name", NAMES)
def test_hits_equal_those_of_fimo(motifs, text, tmp_path, name):
    common = pytest.importorskip("pymemesuite.common")
    fimo = pytest.importorskip("pymemesuite.fimo").FIMO(both_strands=True, threshold=3e-4)
    path, motif = tmp_path / "motif.meme", motifs[name]
    mp.write_motifs(motif, path)
    with path.open("rb") as file:
        read = common.MotifFile(file).read()
    background = common.Background(read.alphabet, common.Array(FREQUENCIES))
    sequences = [common.Sequence(text, name=b"text")]
    found = fimo.score_motif(read, sequences, background).matched_elements
    theirs = {
        (min(hit.start, hit.stop) - 1, max(hit.start, hit.stop), hit.strand): hit for hit in found
    }
    ours = our_hits(motif, text, 3e-4)
    assert len(ours.keys() & theirs.keys()) > 100
    for place in ours.keys() | theirs.keys():
        # FIMO rounds scores to a grid of its own.
        pvalues = [hits[place].pvalue if place in hits else 3e-4 for hits in (ours, theirs)]
        assert abs(np.log(pvalues[0] / pvalues[1])) < 0.1
        if place in ours and place in theirs:
            assert ours[place].score == pytest.approx(theirs[place].score, abs=0.015 * motif.width)
