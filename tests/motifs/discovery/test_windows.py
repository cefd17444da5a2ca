"""Scoring windows: each path against plain arithmetic, and against the other."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.discovery import (
    log_background,
    planted,
    random_records,
    reverse_complement,
    skewed_background,
    space_of,
)

import markovpat as mp
from markovpat.motifs.discovery._expectation import Fitter
from markovpat.motifs.discovery._profile import Profile
from markovpat.motifs.discovery._sampler import Sampler
from markovpat.motifs.discovery._windows import HAS_AVX2, Windows
from markovpat.motifs.priors import choose_prior
from markovpat.seeds import seed_words

DNA = mp.Sequences(["A"], alphabet="dna").alphabet
PRIOR = choose_prior(None, DNA)


@pytest.mark.parametrize("vectorised", [False, True])
@given(record=st.text("ACGTACGTN", max_size=60), width=st.integers(2, 20))
def test_scores_are_the_plain_log_likelihood_ratios(vectorised, record, width):
    background = skewed_background()
    space = space_of(mp.Sequences(["ACG", record], alphabet="dna"), background, "both")
    profile = Profile(PRIOR, width)
    profile.load(np.random.default_rng(width).gamma(0.5, 6, (width, 4)), False)
    logs = np.log(profile.probabilities())
    scores = Windows(space, vectorised).slot_scores(1, profile)
    assert len(scores) >= len(record) - width + 1
    for start, pair in enumerate(scores):
        word = record[start : start + width]
        if len(word) < width or "N" in word:
            assert pair.max() < -1e29
            continue
        plain = [logs[range(width), DNA.encode(w)].sum() for w in (word, reverse_complement(word))]
        cost = log_background(record, start, width, background)
        assert pair == pytest.approx(np.array(plain) - cost, abs=1e-3)


@pytest.mark.skipif(not HAS_AVX2, reason="this CPU has only the portable path")
@pytest.mark.parametrize("strands", ["forward", "both"])
def test_both_paths_give_the_very_same_chain(strands):
    records, _ = planted(random_records(30, 83), "TGACGCATT", every=2)
    space = space_of(mp.Sequences(records), skewed_background(), strands)
    results = []
    for vectorised in (False, True):
        parts = Windows(space, vectorised), Profile(PRIOR, 20), 6
        sampler, fitter, trace = Sampler(*parts, False), Fitter(*parts, "zoops"), np.zeros(60)
        sampler.restart(seed_words(1), 9)
        sampler.scatter(10, False)
        sampler.run(trace, 60, 6)
        fitter.load(sampler.counts(), False, 10)
        results.append((trace.tolist(), sampler.sites()[0].tolist(), fitter.step()[0]))
    assert results[0] == results[1]


def test_a_very_wide_motif_neither_overflows_nor_underflows():
    (word,) = random_records(1, 300, seed=1)
    records, starts = planted(random_records(12, 700), word)
    (motif,) = mp.find_motifs(records, width=300, count=1, sites="oops", restarts=8)
    assert motif.sites["start"].tolist() == list(starts.values())
    assert -3000 < motif.log10_evalue < -1000
    assert np.isfinite(motif.trace).all()


def test_sites_are_drawn_from_all_of_a_long_sequence():
    background = mp.MarkovModel([0.25] * 4)
    space = space_of(background.simulate(1_000_000), background, "both")
    sampler, draws = Sampler(Windows(space), Profile(PRIOR, 8), 8, True), []
    sampler.restart(seed_words(0))
    sampler.scatter(8, False)
    for _ in range(60):
        assert np.isfinite(sampler.step(False))
        draws.append(sampler.sites()[0][0])
    assert np.histogram(draws, 4, (0, 1_000_000))[0].min() >= 6
