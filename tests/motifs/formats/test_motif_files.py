import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import plain_scanning as plain

import markovpat as mp

DATA = Path(__file__).parent / "data"
FORMATS = ["meme", "jaspar", "transfac", "homer"]
MEME = "MEME version 4\nALPHABET= ACGT\nMOTIF a\n"
AP1 = "AP-1(bZIP)/ThioMac-PU.1-ChIP-Seq(GSE21512)/Homer"
MATRIX = "letter-probability matrix:"


@pytest.fixture(scope="module")
def database(examples):
    return mp.read_motifs(examples / "jaspar-vertebrates.jaspar.gz")


@pytest.fixture
def read(tmp_path):
    def read_text(text, name="motifs.txt", reader=mp.read_motifs):
        (tmp_path / name).write_bytes(text.encode())
        return reader(tmp_path / name)

    return read_text


@pytest.mark.parametrize(
    ("file", "count", "name", "consensus", "sites"),
    [
        ("minimal-dna.meme", 2, "KRP", "TGTGATCGAGGTCACACTT", 17),
        ("meme3-full-dna.txt", 1, "1", "CTCAATCGTA", 10),
        ("jaspar-raw.pfm", 1, "jaspar-raw", "GCCCATATATGG", 46),
        ("transfac.dat", 2, "motif1", "CAACAGGTGGTG", 5),
        ("transfac-jaspar.transfac", 1, "MA0056.1", "TGGGGA", 20),
        ("homer-known.motif", 1, AP1, "ATGACTCATC", 20),
    ],
)  # fmt: skip
def test_real_files_are_read(read, file, count, name, consensus, sites):
    text = (DATA / file).read_text()
    for motifs in (mp.read_motifs(DATA / file), read("\ufeff" + text.replace("\n", "\r\n"), file)):
        first = motifs[0]
        assert (len(motifs), first.name, first.consensus) == (count, name, consensus)
        assert first.site_count == pytest.approx(sites)


@pytest.mark.parametrize("format", FORMATS)
def test_a_database_survives_each_format(database, tmp_path, format):
    motifs = database[::4]
    mp.write_motifs(motifs, tmp_path / f"out.{format}.gz")
    again = mp.read_motifs(tmp_path / f"out.{format}.gz", format=format)
    for ours, copy in zip(motifs, again, strict=True):
        assert copy.name == ours.name
        assert copy.description == ("" if format == "homer" else ours.description)
        tolerance = 0.003 if format == "homer" else 2e-6
        assert np.abs(copy.probabilities - ours.probabilities).max() < tolerance
        if format in ("jaspar", "transfac"):
            assert np.abs(copy.counts - ours.counts).max() < 1e-6


@pytest.mark.parametrize("format", FORMATS)
def test_names_stay_text(tmp_path, format):
    names = ["a\nMOTIF b", "//\n>c\t1\t2", "w= 3 width= 2", 'é"#', "same", "same", " ", "P0 A"]
    motifs = [replace(plain.word_motif("GATC"), name=name, description=name) for name in names]
    mp.write_motifs(motifs, tmp_path / "out", format=format)
    again = mp.read_motifs(tmp_path / "out")
    assert [motif.consensus for motif in again] == ["GATC"] * len(names)
    assert again[3].name == 'é"#'
    assert again[5].name == ("same_2" if format == "meme" else "same")


@pytest.mark.parametrize("format", ["meme", "transfac"])
@pytest.mark.parametrize("alphabet", ["rna", "protein", "ab1"])
def test_other_alphabets_survive(tmp_path, format, alphabet):
    motif = plain.random_motif(np.random.default_rng(0), 5, alphabet)
    mp.write_motifs(motif, tmp_path / "out", format=format)
    (copy,) = mp.read_motifs(tmp_path / "out")
    assert (copy.alphabet, copy.consensus) == (motif.alphabet, motif.consensus)


@pytest.mark.parametrize("format", ["jaspar", "homer"])
def test_proteins_are_refused_where_they_do_not_fit(tmp_path, format):
    with pytest.raises(mp.UsageError, match="only nucleotides"):
        mp.write_motifs(mp.Motif(np.eye(20), "protein"), tmp_path / "out", format=format)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", ["jaspar", "transfac"])
def test_biopython_reads_rna_motifs(tmp_path, format):
    biopython = pytest.importorskip("Bio.motifs")
    mp.write_motifs(mp.Motif(np.eye(4), "rna"), tmp_path / "out", format=format)
    with (tmp_path / "out").open() as file:
        assert biopython.read(file, format).consensus == "ACGT"


def test_meme_keeps_background_and_tiny_evalues(tmp_path):
    background = mp.MarkovModel([0.3, 0.2, 0.1, 0.4])
    motif = replace(plain.word_motif("GATC"), log10_evalue=-2707.5, background=background)
    mp.write_motifs(motif, tmp_path / "out")
    (copy,) = mp.read_motifs(tmp_path / "out")
    assert copy.log10_evalue == pytest.approx(np.log10(3.2) - 2708)
    assert copy.background.transitions == pytest.approx(background.transitions)


def test_the_homer_threshold_is_in_natural_logarithms(database, tmp_path):
    mp.write_motifs(database[0], tmp_path / "out.motif")
    (copy,) = mp.read_motifs(tmp_path / "out.motif")
    scores = np.zeros(1)
    for row in np.log(copy.probabilities / 0.25):
        scores = np.add.outer(scores, row).ravel()
    assert (scores >= copy.homer_threshold).mean() == pytest.approx(1e-4, rel=0.15)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (f"{MEME}{MATRIX}\n0 0 1 0\n.95 0 0 0\n\nURL x\n" * 2, ["a", "a"]),
        (f"{MEME}{MATRIX} w= 2 nsites= 2.5 S= 1e-9\n0 0 1 0\n1 0 0 0\n*****\nCPU: x\n", ["a"]),
        (f"{MEME}log-odds matrix: w= 2 n= 9\n-900 -900 200 -900\n200 -9 -9 -9\n", ["a"]),
        (f'MEME version 5\nALPHABET "x" DNA-LIKE\nA "Ade nine" CC0000 ~ T\nC ~ G\nN = ACGT\n'
         f"END ALPHABET\nMOTIF a\n{MATRIX}\n0 0 1 0\n1 0 0 0", ["a"]),
        (">a\nT[0 0]\ng [9 0]\nC [ 0 0 ]\nA  [0.5 9]\n>b x\n0 9\n0 0\n9 0\n0 0", ["a", "b"]),
        ("ID a\nPO t g c a\n00 0 9 0 0 G\n1\t0\t0\t0\t9\n", ["a"]),
        (">\ta b\t-1.5\t-1e3\n0 0 9 0\n9 0 0 0\n", ["a b"]),
    ],
)  # fmt: skip
def test_dialects_are_read(read, text, names):
    assert [(motif.name, motif.consensus) for motif in read(text)] == [(n, "GA") for n in names]


def test_jaspar_sites_are_counted(read):
    (motif,) = read(">MA1 Arnt 1\nccGAt\n>MA1 Arnt 2\nG\nT\n", "MA1.sites")
    assert (motif.name, motif.counts.tolist()) == ("MA1", [[0, 0, 2, 0], [1, 0, 0, 1]])


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("\n\n", None, "empty"),
        ("hello\n", 1, "MEME, JASPAR, TRANSFAC or HOMER"),
        (">chr1\nACGTACGT\n", 2, "file of sequences"),
        ("MEME version 4\n", 1, "without a MOTIF"),
        (f"{MEME}MOTIF b\n{MATRIX}\n1 0 0 0\n", 3, "no 'letter-probability"),
        (f"{MEME}{MATRIX} w= 2\n1 0 0 0\n", 4, "expected 2 rows"),
        (f"{MEME}{MATRIX} w= 1\n1 0 0 0\n1 0 0 0\n", 4, "expected 1 rows"),
        (f"{MEME}{MATRIX}\n1 0 0 0\n{MATRIX}\n1 0 0 0\n", 6, "expected a MOTIF line"),
        (f"{MEME}{MATRIX}\n1 0 0 0\n1 0 0\n", 6, "expected 4 numbers, got 3"),
        (f"{MEME}{MATRIX}\n1 0 0 0\nnan 0 0 0\n", 6, "expected a number"),
        (f"{MEME}{MATRIX}\n.5 0 0 0\n", 5, "sum to 1"),
        (f"{MEME}{MATRIX} nsites= 1e308\n1 0 0 0\n", 4, "number of sites"),
        (f"{MEME}{MATRIX} E= x\n1 0 0 0\n", 4, "expected a number"),
        (">a\nA [1 2]\nC [1 2]\nG [1]\nT [1 2]\n", 4, "expected 2 numbers"),
        (">a\nA [1]\nC [1]\nG [1]\n>b\n", 1, "expected 4 rows"),
        (">a\nA [1]\nC [1]\nG [1]\nG [1]\n", 1, "each letter once"),
        (">a\nA [1]\nC [1]\nG [1]\nT [1", 5, "closing bracket"),
        (">a\nA [1]\nC [-1]\nG [1]\nT [1]\n", 3, "at least 0"),
        (">a\nA [0]\nC [0]\nG [0]\nT [0]\n", 1, "only zeros"),
        ("ID a\n//\nID b\nP0 A C G T\n01 1 1 1 1\n//\n", 1, "no matrix"),
        ("ID a\nP0 A C G T\n01 1 1 1 1\nID b\nP0 A C G T\n01 1 1 1 1\n", 5, "expected '//'"),
        ("ID a\nP0 A C G T\n01 1 1 1 1\n03 1 1 1 1\n", 4, "expected row 2"),
        ("ID a\nP0 A C G T\n01 1 1 1 1\n//\nID b\n", 5, "no matrix"),
        (">A\ta\t1\n1 0 0 0\n>C\tb\n0 1 0 0\n", 3, "a threshold"),
        (">A\ta\t1\n1 0 0 0\n>C\tb\t1\n", 3, "no rows"),
    ],
)
def test_errors_name_their_line(read, text, line, message):
    with pytest.raises(mp.FormatError, match=message) as caught:
        read(text)
    assert caught.value.line == line


@pytest.mark.parametrize(
    ("format", "dialect"),
    [
        ("meme", "minimal"),
        ("jaspar", "jaspar"),
        ("transfac", "transfac"),
        ("homer", "pfm-four-columns"),
    ],
)
def test_biopython_reads_what_we_write(database, tmp_path, format, dialect):
    motifs = pytest.importorskip("Bio.motifs")
    mp.write_motifs(database[:20], tmp_path / "out", format=format)
    with (tmp_path / "out").open() as file:
        theirs = [mp.Motif.from_biopython(motif) for motif in motifs.parse(file, dialect)]
    for ours, copy in zip(database[:20], theirs, strict=True):
        assert ours.name in copy.name
        assert np.abs(copy.probabilities - ours.probabilities).max() < 0.003 + 1 / ours.site_count


def test_pymemesuite_reads_what_we_write(database, tmp_path):
    common = pytest.importorskip("pymemesuite.common")
    mp.write_motifs(database, tmp_path / "out")
    with (tmp_path / "out").open("rb") as file:
        motifs = list(iter(common.MotifFile(file).read, None))
    theirs = [(motif.accession.decode(), motif.name.decode(), motif.width) for motif in motifs]
    assert theirs == [(motif.name, motif.description, motif.width) for motif in database]


def test_biopython_motifs_convert_both_ways(database):
    motifs = pytest.importorskip("Bio.motifs")
    converted = database[0].to_biopython()
    assert (converted.name, str(converted.consensus)) == ("Runx1", database[0].consensus)
    copy = mp.Motif.from_biopython(converted)
    assert (copy.name, copy.description) == ("MA0002.3", "Runx1")
    assert copy.counts == pytest.approx(database[0].counts)
    assert len(mp.scan(motifs.create(["GCTGGTGG"] * 3), ["AGCTGGTGGA"], background="uniform")) == 1


@pytest.mark.parametrize("order", [0, 2])
def test_backgrounds_survive_their_file(tmp_path, order):
    model = plain.random_model(np.random.default_rng(0), order)
    mp.write_background(model, tmp_path / "out.bg")
    assert mp.read_background(tmp_path / "out.bg").transitions == pytest.approx(model.transitions)
    lines = (tmp_path / "out.bg").read_text().splitlines()
    for word, frequency in (line.split() for line in lines if line[0] != "#"):
        assert float(frequency) == pytest.approx(model.probability(word))
    model.save(tmp_path / "model.json")
    assert mp.read_background(tmp_path / "model.json").order == order


def test_a_saved_model_is_read_once_as_a_background(tmp_path):
    model = plain.random_model(np.random.default_rng(0), 1)
    model.save(tmp_path / "model.json")
    pipe = io.BytesIO((tmp_path / "model.json").read_bytes())
    assert mp.read_background(pipe).transitions == pytest.approx(model.transitions)


def test_a_background_of_counts_may_omit_words(read):
    model = read("b 4 # note\n\na 7\naa 3\nab 3\nba 2\n", reader=mp.read_background)
    assert model.transitions.tolist() == [[0.5, 0.5], [0.8, 0.2]]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("A .5\nB .5\nAA .4\nAB .3\nBA .3\n", 5, "BB is missing"),
        ("A .5\nB .5\nAC .4\n", 3, "a word of AB"),
        ("A .5\nA .5\n", 2, "twice"),
        ("A .5\nB .1\n", 1, "sum to 0.6"),
        ("A .5\nB\n", 2, "a word and its frequency"),
        (f"A .5\nB .5\n{'A' * 40} 1\n", 3, "MAX_TRANSITIONS"),
    ],
)
def test_background_errors_name_their_line(read, text, line, message):
    with pytest.raises(mp.FormatError, match=message) as caught:
        read(text, reader=mp.read_background)
    assert caught.value.line == line
