import numpy as np
import pytest
from support.discovery import log_column

import markovpat as mp
from markovpat.motifs.discovery._profile import Profile
from markovpat.motifs.priors import DirichletMixture, choose_prior
from markovpat.sequences.alphabet import DNA, PROTEIN

COMP = "comment= two kinds\nMixture= 3\nAlpha= 1 .1 .2 .3 .4\n\nMixture= 1\nAlpha= 8 2 2 2 2\n"
PLIB = (
    "Alphabet= TGCA\nNumDistr= 2\nNumber= 0\nMixture= 0.75\nB= 1\nAlpha= .4 .3 .2 .1\n"
    "FullUpdate= 1\nNumber= 1\nMixture= 0.25\nB= 8\nAlpha= .25 .25 .25 .25\nComment= B= flat\n"
)


def load(tmp_path, text):
    (tmp_path / "prior").write_text(text)
    return DirichletMixture.load(tmp_path / "prior")


@pytest.mark.parametrize("text", [COMP, PLIB])
def test_both_formats_give_the_same_mixture_which_survives_saving(tmp_path, text):
    load(tmp_path, text).save(tmp_path / "saved.comp")
    mixture = DirichletMixture.load(tmp_path / "saved.comp")
    assert mixture.weights.tolist() == [0.75, 0.25]
    assert mixture.alphas.tolist() == [[0.1, 0.2, 0.3, 0.4], [2, 2, 2, 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">crp\nACGT\n", "line 1: expected a Dirichlet mixture"),
        ("Mixture= 1\n", "line 1: this component has no Alpha"),
        ("Mixture= 1\nAlpha= 1 1 1 1\n", "line 2: expected the sum"),
        ("Mixture= 1\nAlpha= 2 1 0 1\n", "line 2: expected positive"),
        ("Mixture= 1\nAlpha= 2 1 x\n", "line 2: expected a number"),
        ("Mixture= 0\nAlpha= 2 1 1\n", "must be positive"),
        ("NumDistr= 3\n" + COMP, "line 1: expected 3 components, got 2"),
        (COMP + "Mixture= 1\nAlpha= 2 1 1\n", "line 7: expected 4 pseudocounts"),
    ],
)
def test_a_malformed_file_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(mp.FormatError, match=message):
        load(tmp_path, text)


@pytest.mark.parametrize("prior", [0, -1, float("nan"), [[1, 2], [3]], [], {}])
def test_bad_pseudocounts_are_refused(prior):
    with pytest.raises(mp.UsageError):
        choose_prior(prior, DNA)


def test_a_number_is_the_pseudocount_of_every_letter():
    profile = Profile(choose_prior(0.5, DNA), 1)
    profile.load(np.array([[6.0, 2, 0, 0]]), False)
    assert profile.probabilities()[0] == pytest.approx([0.65, 0.25, 0.05, 0.05])


def test_the_protein_mixture_predicts_exactly_and_knows_that_leucine_suggests_isoleucine():
    prior, seen = choose_prior(None, PROTEIN), PROTEIN.encode("LLVLM").tolist()
    assert prior.alphas.shape == (20, 20)
    profile = Profile(prior, 1)
    profile.load(np.bincount(seen, minlength=20)[None].astype(float), False)
    before = log_column(seen, prior.weights, prior.alphas)
    after = [log_column([*seen, letter], prior.weights, prior.alphas) for letter in range(20)]
    assert profile.log_marginal == pytest.approx(before)
    assert profile.probabilities()[0] == pytest.approx(np.exp(np.array(after) - before), rel=1e-5)
    isoleucine, aspartate = profile.probabilities()[0, PROTEIN.encode("ID")]
    assert isoleucine > 20 * aspartate


def test_fitting_recovers_the_mixture_behind_gapped_alignments(tmp_path):
    random, alphas = np.random.default_rng(0), np.array([[4, 0.3, 0.3, 0.3], [0.2, 2, 2, 0.2]])
    laws = [random.dirichlet(alphas[int(index % 4 == 0)]) for index in range(1600)]
    matrix = np.array([random.choice(list("ACGT"), 20, p=law) for law in laws]).T
    matrix[random.random(matrix.shape) < 0.1] = "-"
    rows = ["".join(row) for row in matrix]
    path = tmp_path / "first.fa"
    path.write_text("".join(f">row-{n}.1\n{row[:800]}\n" for n, row in enumerate(rows)))
    fitted = DirichletMixture.fit([path, [row[800:] for row in rows]], 2)
    order = np.argsort(-fitted.weights)
    assert fitted.weights[order] == pytest.approx([0.75, 0.25], abs=0.02)
    assert fitted.alphas[order] == pytest.approx(alphas, rel=0.25)


@pytest.mark.parametrize(
    ("alignments", "message"),
    [
        ([["ACGT", "ACG"]], "one length"),
        ([["AAAA", "AAAA"]], "different columns"),
        ([], "at least"),
    ],
)
def test_fitting_refuses_what_is_not_enough_of_an_alignment(alignments, message):
    with pytest.raises(mp.MarkovpatError, match=message):
        DirichletMixture.fit(alignments, 2)
