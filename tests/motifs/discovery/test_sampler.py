"""The kernels against the model, on cases small enough to enumerate."""

from collections import Counter

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import chi2
from support.discovery import log_ratios, random_records, skewed_background, space_of

import markovpat as mp
from markovpat.motifs.discovery._expectation import Fitter
from markovpat.motifs.discovery._profile import Profile
from markovpat.motifs.discovery._sampler import Sampler
from markovpat.motifs.discovery._windows import Windows
from markovpat.motifs.priors import DirichletMixture
from markovpat.seeds import seed_words

RECORDS = ["TACGTACA", "ACGTNACG", "GACGT"]
SINGLE = DirichletMixture([0.3, 0.5, 0.2, 0.4])
MIXTURE = DirichletMixture([[0.1, 0.2, 0.1, 0.3], [3, 1, 2, 0.5]], [0.6, 0.4])
CASES = {
    "lecture": (3, SINGLE, "forward", True, False),
    "mixture on both strands": (4, MIXTURE, "both", True, False),
    "zoops": (3, MIXTURE, "forward", False, False),
    "tied": (4, SINGLE, "both", True, True),
    "tied mixture with a centre": (3, MIXTURE, "both", False, True),
}


def enumerated(case):
    width, prior, strands, required, tied = CASES[case]
    sequences, background = mp.Sequences(RECORDS), skewed_background()
    ratios = log_ratios(
        RECORDS, width, prior, background, strands=strands, required=required, tied=tied
    )
    return ratios, space_of(sequences, background, strands)


def state_of(sampler, space):
    positions, reverse = sampler.sites()
    sites = zip(positions.tolist(), space.firsts.tolist(), reverse.tolist(), strict=True)
    return tuple(None if place < 0 else (place - first, flip) for place, first, flip in sites)


@pytest.mark.parametrize("shifts", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_visits_match_the_exact_posterior(case, shifts):
    width, prior, _, required, tied = CASES[case]
    ratios, space = enumerated(case)
    sampler = Sampler(Windows(space), Profile(prior, width), width, required)
    sampler.restart(seed_words(0))
    sampler.scatter(width, tied)
    visits, draws = Counter(), 8_000
    for _ in range(draws):
        for _ in range(12):  # Thinning makes the visits as good as independent.
            ratio = sampler.step(shifts)
        visits[state := state_of(sampler, space)] += 1
        assert abs(ratio - ratios[state]) < 1e-3
    logs = np.array(list(ratios.values()))
    expected = draws * np.exp(logs - logsumexp(logs))
    observed = np.array([visits[state] for state in ratios])
    common = expected > 5
    statistic = ((observed - expected)[common] ** 2 / expected[common]).sum()
    assert chi2.sf(statistic, common.sum()) > 1e-3


@pytest.mark.parametrize("case", CASES)
def test_evidence_is_below_the_exact_bayes_factor_and_near_it(case):
    width, prior, _, required, tied = CASES[case]
    ratios, space = enumerated(case)
    exact = logsumexp(list(ratios.values()))
    fitter = Fitter(Windows(space), Profile(prior, width), width, "oops" if required else "zoops")
    bounds = []
    for counts in np.random.default_rng(0).gamma(0.3, 5, (20, width, 4)):
        fitter.load(counts, tied, 2)
        bounds += [fitter.step()[0] for _ in range(8)]
    assert exact - 3 < max(bounds) <= exact + 1e-3


def test_any_number_of_sites_never_overlap():
    sequences = mp.Sequences(["ACACACACACACGGTACACACAC"])
    space = space_of(sequences, skewed_background(), "both")
    fitter = Fitter(Windows(space), Profile(SINGLE, 4), 4, "anr")
    fitter.load(50.0 * np.eye(4)[[0, 1, 0, 1]], False, 3)
    positions = np.sort(fitter.likely_sites()[0])
    assert len(positions) >= 2
    assert np.diff(positions).min() >= 4


def test_a_phase_shift_frees_a_chain_that_sweeps_cannot():
    word = "GATTACAGCTCC"
    records = [flank[:15] + word + flank[15:] for flank in random_records(30, 30)]
    sequences = mp.Sequences(records)
    space = space_of(sequences, skewed_background(), "forward")
    counts = sum(np.eye(4)[sequences.alphabet.encode(record[17:29])] for record in records)
    for shifts, start in [(False, 17), (True, 15)]:
        sampler = Sampler(Windows(space), Profile(SINGLE, 12), 12, True)
        sampler.restart(seed_words(0))
        sampler.place(counts, False, 30)
        for _ in range(10):
            sampler.step(shifts)
        assert set(sampler.sites()[0] - space.firsts) == {start}
