"""Patterns' sigmas against refitted models, and their p-values against simulated sequences."""

from random import Random

import numpy as np
import pytest
from support.patterns import random_model

import markovpat as mp
from markovpat.significance.patterns.counting import Mode
from markovpat.significance.patterns.layout import Layout
from markovpat.significance.patterns.scorer import PatternScorer
from markovpat.significance.patterns.syntax import parse_pattern
from markovpat.significance.tails import METHODS

pytestmark = pytest.mark.statistical

MODEL = random_model(7, "ACGT", 1)
CODON_MODEL = random_model(8, "ACGT", 2, period=3)
TRAINING_LENGTH = 2000 * 12


@pytest.fixture(scope="module")
def refitted():
    samples = (MODEL.simulate(TRAINING_LENGTH, seed=seed) for seed in range(250))
    return [mp.MarkovModel.fit(sample, 1).chain for sample in samples]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("text", "counting", "deviations"),
    [
        ("RGATCY", "overlapping", 8),
        ("WWWWWWWW", "overlapping", 8),
        ("AAN{1,3}TTT", "overlapping", -6),
        ("GCNGC", "non-overlapping", -6),
        ("GANTC", "presence", 6),
    ],
)
def test_sigma_is_the_spread_over_refitted_models(refitted, method, text, counting, deviations):
    layout = Layout.of(MODEL.simulate(200, records=300))
    scorer = PatternScorer(parse_pattern(text, MODEL.alphabet), layout, Mode(counting))
    expected, variance, _ = scorer.moments(MODEL.chain)
    observed = round(expected + deviations * np.sqrt(variance))
    tail = scorer.tail(MODEL.chain, observed, method)
    sigma = np.sqrt(MODEL.chain.estimation_variance(tail.gradient) / TRAINING_LENGTH)
    scores = [scorer.tail(chain, observed, method).score for chain in refitted]
    assert abs(tail.score) > 2
    assert sigma == pytest.approx(np.std(scores), rel=0.15)


def varied_patterns(count, variable):
    random, patterns = Random(0), set()
    while len(patterns) < count:
        letters = [*random.choices("ACGT", k=4), random.choice("RYKMSWACGT")]
        random.shuffle(letters)
        gap = random.choice(["", "N", "NNN", "N{1,2}" if variable else "NN"])
        patterns.add("".join(letters[:3]) + gap + "".join(letters[3:]))
    return sorted(patterns)


def check_calibration(pvalues):
    for level in (0.05, 0.01):
        assert 0.3 < np.mean(np.concatenate(pvalues) < level) / level < 1.5


@pytest.mark.parametrize("separate", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"counting": "overlapping", "circular": True},
        {"counting": "overlapping", "strands": "both"},
        {"counting": "non-overlapping"},
        {"counting": "presence"},
        {"codon": True},
        {"codon": True, "phase": 1},
    ],
    ids=lambda options: "-".join(map(str, options.values())),
)
def test_adjusted_pvalues_are_calibrated(options, separate):
    model = CODON_MODEL if "codon" in options else MODEL
    if "strands" in options:
        model = mp.MarkovModel.fit(model.simulate(100_000), 1, strands="both")
    patterns, pvalues = varied_patterns(60, variable="phase" not in options), []
    for seed in range(50):
        train = model.simulate(300, records=60, seed=1000 + seed) if separate else None
        sample = model.simulate(300, records=300, seed=seed)
        pvalues.append(mp.pattern_table(sample, patterns, 2, train=train, **options)["pvalue"])
    check_calibration(pvalues)


@pytest.mark.parametrize("text", ["GCAN{20}TTN{0,8}C", "GCAN{20,40}TTGN{20,40}CAT"])
def test_past_the_state_limit_auto_agrees_with_simulation(text):
    length, records = 2000, 30_000
    with pytest.raises(mp.LimitError):
        mp.pattern_statistic(MODEL, text, observed=1, sequence_length=length, method="exact")
    sites = mp.pattern_sites(MODEL.simulate(length, records=records, seed=99), text)
    counts = np.bincount(sites.stored("sequence").indices, minlength=records)
    for observed in np.quantile(counts, [0.9, 0.99]).astype(int).tolist():
        score = -np.log10(np.mean(counts >= observed))
        row = mp.pattern_statistic(MODEL, text, observed=observed, sequence_length=length)
        assert row.score == pytest.approx(score, abs=0.05 + 0.01 * score)
