import pickle

import numpy as np
import pytest
from support import plain_scanning as plain

import markovpat as mp
from markovpat.motifs.background import symmetrised
from markovpat.motifs.similarity import best_alignment


@pytest.fixture(scope="module")
def database(examples):
    return mp.read_motifs(examples / "jaspar-vertebrates.jaspar.gz")


def test_counts_survive_unequal_totals():
    motif = pickle.loads(pickle.dumps(mp.Motif.from_counts([[1, 2, 3, 4], [9, 0, 0, 3]])))
    assert (motif.name, motif.width, motif.site_count) == ("TA", 2, 11)
    assert motif.reverse_complement().counts == pytest.approx(
        np.array([[3, 0, 0, 9], [4, 3, 2, 1]])
    )


def test_palindromes_are_detected():
    assert plain.word_motif("GAATTC").palindromic
    assert not plain.word_motif("GAATTG").palindromic


@pytest.mark.parametrize(
    ("probabilities", "message"),
    [
        ([[1, 2, 3, 4]], "from_counts"),
        ([[0.5, 0.5]], "row of 4"),
        (np.empty((0, 4)), "row of 4"),
        ([[1.5, -0.5, 0, 0]], "not negative"),
        ([[np.nan, 1, 0, 0]], "finite"),
        ([[0, 0, 0, 0]], "only zeros"),
        ([[0.25] * 4] * 301, "at most 300"),
        ("GATC", "matrix of numbers"),
    ],
)
def test_bad_matrices_are_refused(probabilities, message):
    with pytest.raises(mp.UsageError, match=message):
        mp.Motif(probabilities)


def test_a_symmetrised_model_averages_the_strands():
    model = plain.random_model(np.random.default_rng(0), 2)
    mean = (model.probability("AAC") + model.probability("GTT")) / 2
    assert symmetrised(model).probability("AAC") == pytest.approx(mean)


def test_alignment_finds_offset_and_strand():
    whole = plain.word_motif("TTGACAGGCTAC")
    part = mp.Motif(whole.probabilities[3:11])
    assert best_alignment(whole, part) == pytest.approx((3, "+", 1, 8, (8 / 12) ** 0.5))
    assert best_alignment(part, whole)[:2] == (-3, "+")
    assert best_alignment(whole, part.reverse_complement())[:2] == (3, "-")
    assert best_alignment(whole, part.reverse_complement(), both_strands=False).correlation < 0.6


def test_noisy_copies_with_vague_flanks_get_their_names(database):
    random = np.random.default_rng(0)
    flank = np.full((4, 4), 0.25)
    for source in (motif for motif in database if motif.description in ("REST", "CTCF", "TP53")):
        rows = np.vstack([flank, source.reverse_complement().probabilities, flank])
        copy = mp.Motif.from_counts([random.multinomial(40, row) for row in rows], name="found")
        (named,) = mp.name_motifs(copy, database)
        assert named.known[:4] == (source.name, source.description, 4, "-")
        assert (named.name, named.description) == ("found", f"{source.name}/{source.description}")


def test_a_short_perfect_overlap_is_no_match():
    database = [plain.word_motif("GGCTAC"), plain.word_motif("CATTTTTTTTTT")]
    assert mp.name_motifs(plain.word_motif("TTGACAGGCTACCGCA"), database)[0].known is None


def test_random_motifs_rarely_get_a_name(database):
    random = np.random.default_rng(0)
    rows = np.concatenate([motif.probabilities for motif in database])
    motifs = [mp.Motif(random.permuted(random.choice(rows, 6 + n % 12), axis=1)) for n in range(96)]
    assert sum(motif.known is not None for motif in mp.name_motifs(motifs, database)) <= 9


def test_a_database_of_another_alphabet_is_refused(database):
    with pytest.raises(mp.UsageError, match="no protein motif"):
        mp.name_motifs(mp.Motif(np.eye(20), "protein"), database)
