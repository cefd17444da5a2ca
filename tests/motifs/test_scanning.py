import io
import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from support import plain_scanning as plain
from support.pieces import fasta, piece_size

import markovpat as mp
from markovpat.motifs import _search, replay, search
from markovpat.motifs.background import symmetrised
from markovpat.motifs.scoring import site_table

UNIFORM = mp.MarkovModel([0.25] * 4)
CHI = plain.word_motif("GCTGGTGG", "Chi")


@pytest.fixture(params=["vectors", "portable"])
def _each_path(request, monkeypatch):
    if request.param == "vectors" and not _search.HAS_VECTORS:
        pytest.skip("this CPU has no vector path")
    monkeypatch.setattr(_search, "HAS_VECTORS", request.param == "vectors")


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.mark.usefixtures("_each_path")
@pytest.mark.parametrize(
    ("width", "order", "pvalue"), [(1, 0, 0.5), (4, 1, 1), (5, 2, 0.02), (5, 4, 0.1)]
)
def test_hits_and_pvalues_equal_enumeration(random, width, order, pvalue):
    motif, background = plain.random_motif(random, width), plain.random_model(random, order)
    texts = {name: plain.random_text(random, 300, "ACGT" * 9 + "N") for name in "abc"}
    hits = mp.scan(motif, texts, pvalue=pvalue, background=background)
    symmetric = symmetrised(background)
    pvalues = plain.enumerated_pvalues(motif, symmetric)
    every = plain.windows(motif, texts, symmetric, both_strands=True)
    expected = [site for site in every if pvalues[site[-1]] <= pvalue + 1e-12]
    assert plain.sites(hits) == expected != []
    assert hits["pvalue"] == pytest.approx([pvalues[word] for word in hits["match"]], rel=1e-9)
    assert (hits["end"] - hits["start"] == width).all()


@pytest.mark.usefixtures("_each_path")
@pytest.mark.parametrize(
    ("alphabet", "width"),
    [("dna", 8), ("dna", 15), ("dna", 33), ("dna", 90), ("protein", 9), ("ab", 13), ("abcde", 8)],
)
def test_the_sieve_loses_no_hit(random, alphabet, width):
    motif = plain.random_motif(random, width, alphabet)
    letters = motif.alphabet.letters
    texts = {"long": plain.random_text(random, 5000, letters), "ends": motif.consensus, "none": ""}
    hits = mp.scan(motif, texts, pvalue=0.01)
    every = list(plain.windows(motif, texts, hits.settings["background"], alphabet == "dna"))
    assert plain.sites(hits) == [site for site in every if site[3] >= hits["score"].min()]
    assert 0.003 < len(hits) / len(every) < 0.03


def test_both_paths_agree_on_a_database(examples, ecoli, monkeypatch):
    motifs = mp.read_motifs(examples / "jaspar-vertebrates.jaspar.gz")
    texts = [ecoli[0][:20_000] + "N" * 300 + "A" * 200 + "CA" * 100]
    hits = mp.scan(motifs, texts)
    monkeypatch.setattr(_search, "HAS_VECTORS", False)
    assert len(hits) > 3000
    assert mp.scan(motifs, texts) == hits


def test_protein_pvalues_equal_enumeration(random):
    motif = plain.random_motif(random, 2, "protein")
    background = plain.random_model(random, 1, motif.alphabet.letters)
    pvalues = plain.enumerated_pvalues(motif, background)
    words = mp.Sequences(list(pvalues), alphabet="protein")
    hits = mp.scan(motif, words, pvalue=1, background=background)
    assert hits["pvalue"] == pytest.approx(list(pvalues.values()), rel=1e-9)


def test_pvalues_pass_the_range_of_a_float():
    motif = mp.Motif(np.eye(20)[np.arange(300) % 20], "protein")
    hits = mp.scan(motif, [motif.consensus], background="uniform")
    assert hits.log10("pvalue") == pytest.approx([-300 * np.log10(20)])


def test_more_hits_than_expected_are_all_kept():
    hits = mp.scan(plain.word_motif("A" * 9), ["A" * 40_000], background=UNIFORM)
    assert hits["start"].tolist() == list(range(40_000 - 8))


def test_motifs_and_their_files_may_be_mixed(tmp_path):
    path = tmp_path / "ap1.meme"
    mp.write_motifs(plain.word_motif("TGACTCAT", "AP-1"), path)
    hits = mp.scan([CHI, path, str(path)], ["GCTGGTGGTGACTCAT"], background=UNIFORM)
    assert hits["motif"].tolist() == ["Chi", "AP-1", "AP-1"]


def test_a_palindrome_is_reported_once():
    hits = mp.scan(plain.word_motif("TGACGTCA"), ["CCTGACGTCACC"], background=UNIFORM)
    assert [(hit.start, hit.strand) for hit in hits] == [(2, "+")]


def test_rna_is_scanned_on_one_strand():
    hits = mp.scan(CHI, ["GCUGGUGGAACCACCAGC"], background=UNIFORM)
    assert [(hit.strand, hit.match) for hit in hits] == [("+", "GCUGGUGG")]
    assert len(mp.scan(CHI, ["GCUGGUGGAACCACCAGC"], background=UNIFORM, strands="both")) == 2
    motif = mp.Motif(CHI.probabilities, "rna")
    assert len(mp.scan(motif, ["GCTGGTGGAACCACCAGC"], background=UNIFORM)) == 1


def test_an_at_rich_genome_does_not_flood_the_output():
    genome = mp.MarkovModel([0.42, 0.08, 0.08, 0.42]).simulate(500_000)
    motif = plain.word_motif("ATTTAAATATTA")
    assert len(mp.scan(motif, genome)) < 130
    assert len(mp.scan(motif, genome, background="uniform")) > 1500


def test_the_default_background_is_symmetric_and_of_the_whole_input():
    background = mp.scan(CHI, ["A" * 3000, "G" * 1000]).settings["background"]
    assert background.transitions[0] == pytest.approx(np.array([3025, 1025, 1025, 3025]) / 8100)


def test_a_short_motif_is_named_with_its_best_pvalue(caplog):
    hits = mp.scan([plain.word_motif("GAATTC"), CHI], ["GAATTCGCTGGTGG"], background=UNIFORM)
    assert hits["motif"].tolist() == ["Chi"]
    assert "GAATTC (0.00024)" in caplog.text
    assert "Chi" not in caplog.text


@pytest.mark.parametrize("texts", [["NNNNNNNNNNNN"], ["ACG"], ["ACGT" * 9]])
def test_no_hits_give_an_empty_table(texts):
    hits = mp.scan(CHI, texts, qvalues=True)
    assert len(hits) == 0
    assert hits.columns[-2:] == ["match", "qvalue"]


def test_discovered_sites_score_as_hits_do(random):
    motif, background = plain.random_motif(random, 12), symmetrised(plain.random_model(random, 2))
    sequences = background.simulate(20_000)
    hits = mp.scan(motif, sequences, pvalue=1e-3, background=background)
    table = site_table(motif, sequences, hits["start"], hits["strand"] == "-", background)
    assert plain.sites(table) == plain.sites(hits) != []
    assert table["pvalue"] == pytest.approx(hits["pvalue"], rel=1e-12)


@pytest.mark.parametrize("position", [-1, 3, 100])
def test_a_site_outside_its_record_is_refused(position):
    with pytest.raises(mp.UsageError, match="within one record"):
        site_table(CHI, mp.Sequences(["ACGTACGTAC", "ACGTACGT"]), [position], [True], UNIFORM)


def test_qvalues_are_benjamini_hochberg_for_each_motif(random):
    motifs = [plain.random_motif(random, 7, name="plain"), plain.word_motif("TGACGTCA")]
    texts = [plain.random_text(random, 3000) + (motifs[0].consensus + "TGACGTCA") * 5, "ACGTACGT"]
    hits = mp.scan(motifs, texts, pvalue=0.005, qvalues=True)
    for motif, strands in zip(motifs, (2, 1), strict=True):
        own = hits[hits["motif"] == motif.name]
        tests = strands * sum(len(text) - motif.width + 1 for text in texts)
        pvalues = own["pvalue"]
        bounds = np.array([pvalue * tests / (pvalues <= pvalue).sum() for pvalue in pvalues])
        expected = [min(1, bounds[pvalues >= pvalue].min()) for pvalue in pvalues]
        assert own["qvalue"] == pytest.approx(expected, rel=1e-5)
        assert min(expected) < 0.2


@pytest.mark.parametrize("kept_bytes", [0, 300_000, 1 << 25])
@pytest.mark.parametrize("source", ["path", "pipe"])
def test_streams_give_the_hits_of_loaded_sequences(
    random, tmp_path, monkeypatch, kept_bytes, source
):
    motifs = [plain.random_motif(random, width, name=str(width)) for width in (5, 30, 9)]
    texts = [plain.random_text(random, length) for length in (270_000, 3, 0, 40, 9000)]
    path = tmp_path / "input.fa"
    path.write_bytes(fasta(texts, 60))
    expected = mp.scan(motifs, mp.read_sequences(path), pvalue=0.02, order=1, threads=1)
    monkeypatch.setattr(replay, "KEPT_BYTES", kept_bytes)
    monkeypatch.setattr(search, "_BLOCK_LETTERS", 5000)
    with piece_size(211):
        stream = path if source == "path" else io.BytesIO(path.read_bytes())
        assert mp.scan(motifs, stream, pvalue=0.02, order=1, threads=3) == expected


def test_hits_come_by_position_then_motif_then_strand(random):
    motifs = [plain.random_motif(random, 6, name=name) for name in "ba"]
    hits = mp.scan(motifs, {"z": "ACGTACGTAC", "y": "TTGACAGG"}, pvalue=1)
    keys = [(hit.sequence != "z", hit.start, hit.motif != "b", hit.strand != "+") for hit in hits]
    assert keys == sorted(set(keys))
    assert len(keys) == 2 * 2 * (5 + 3)


def test_regions_give_genome_coordinates(tmp_path):
    genome = {"chr1": "A" * 20 + "GCTGGTGG" + "A" * 20, "chr2": "A" * 9 + "CCACCAGC" + "A" * 20}
    regions = tmp_path / "peaks.bed"
    regions.write_text("chr2\t5\t30\tfirst\t0\t-\nchr1\t15\t40\tsecond\t0\t+\n")
    hits = mp.scan(CHI, mp.read_sequences(genome, regions=regions), background=UNIFORM)
    assert [(hit.sequence, hit.start, hit.end, hit.strand, hit.match) for hit in hits] == [
        ("chr2", 9, 17, "-", "GCTGGTGG"),
        ("chr1", 20, 28, "+", "GCTGGTGG"),
    ]


def test_an_executor_gives_the_same_table(ecoli):
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as executor:
        hits = mp.scan(CHI, ecoli, executor=executor)
    assert hits == mp.scan(CHI, ecoli) == pickle.loads(pickle.dumps(hits))
    assert (hits["match"] == "GCTGGTGG").sum() == 1008


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pvalue": 0}, "pvalue must be"),
        ({"pvalue": float("nan")}, "pvalue must be"),
        ({"pseudocount": 0}, "pseudocount must be"),
        ({"strands": "minus"}, "strands must be"),
        ({"order": 7}, "order 6 on 4 letters"),
        ({"order": 1, "background": UNIFORM}, "has order 0, not 1"),
        ({"background": [0.25] * 4}, "must be a MarkovModel"),
        ({"background": mp.MarkovModel([0.5, 0, 0, 0.5])}, "never gives the letter C"),
        ({"background": mp.MarkovModel([0.05] * 20)}, "background is protein"),
        ({"sequences": ["MKWVLDTDYKNYEEFFLL"]}, "sequences are protein"),
        ({"motifs": []}, "no motifs"),
        ({"motifs": ["GATC"]}, "expected a Motif"),
        ({"motifs": {"chi": CHI}}, "got dict"),
        ({"motifs": [CHI, mp.Motif(np.eye(20), "protein")]}, "dna and protein"),
    ],
)
def test_mistakes_are_explained(options, message):
    with pytest.raises(mp.UsageError, match=message):
        mp.scan(**{"motifs": CHI, "sequences": ["ACGTACGTACGT"], **options})
