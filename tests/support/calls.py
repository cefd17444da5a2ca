"""One small call of each public function, and a way to compare whatever they return."""

import io
from functools import cache

import numpy as np

import markovpat as mp

SITE = "TTGACAGCTAGC"
SCORED = {"observed": 9, "sequence_length": 1_000, "training_length": 2_000}


@cache
def texts():
    """Twelve records that each hold SITE."""
    flanks = np.random.default_rng(0).choice(list("ACGT"), (12, 2, 20), p=[0.3, 0.2, 0.2, 0.3])
    return ["".join(left) + SITE + "".join(right) for left, right in flanks]


@cache
def sequences():
    return mp.Sequences(texts())


@cache
def model():
    return mp.MarkovModel.fit(sequences(), 1)


@cache
def motif():
    return mp.Motif(0.05 + 0.8 * np.eye(4)[["ACGT".index(base) for base in SITE]], name="site")


def fasta():
    return io.BytesIO("".join(f">{n}\n{text}\n" for n, text in enumerate(texts())).encode())


# These take threads= and executor=. They share their inputs, as the threads of a server would.
SPLIT_CALLS = {
    "count_words": lambda **how: mp.count_words(sequences(), 3, strands="both", **how),
    "MarkovModel": lambda **how: mp.MarkovModel.fit(sequences(), 2, **how),
    "CodonModel": lambda **how: mp.CodonModel.fit(sequences(), 1, **how),
    "word_table": lambda **how: mp.word_table(sequences(), 3, model=model(), **how),
    "pattern_table": lambda **how: mp.pattern_table(sequences(), ["GANTC", "TTN{1,3}AA"], **how),
    "pattern_sites": lambda **how: mp.pattern_sites(sequences(), ["TTGACW"], **how),
    "compare_words": lambda **how: mp.compare_words(texts()[:6], texts()[6:], 2, **how),
    "order_table": lambda **how: mp.order_table(sequences(), 2, **how),
    "simulate_scores": lambda **how: mp.simulate_scores(
        model(), "GATC", **SCORED, replicates=4, **how
    ),
    "rank_stability": lambda **how: mp.rank_stability(
        sequences(), 3, [0], top=5, replicates=4, method="binomial", **how
    ),
    "find_motifs": lambda **how: mp.find_motifs(sequences(), width=12, count=1, restarts=2, **how),
    "scan": lambda **how: mp.scan(motif(), sequences(), **how),
    "motif_enrichment": lambda **how: mp.motif_enrichment(motif(), sequences(), **how),
}
CALLS = SPLIT_CALLS | {
    "read_sequences": lambda: mp.read_sequences(fasta()),
    "Sequences": lambda: model().simulate(100, records=2),
    "WordCounts": lambda: mp.count_words(fasta(), 3).shorter(2),
    "Alphabet": lambda: sequences().alphabet,
    "DirichletMixture": lambda: mp.DirichletMixture([[1, 1, 1, 1], [4, 1, 1, 1]], [3, 1]),
    "Motif": lambda: motif().reverse_complement(),
    "Table": lambda: mp.Table({"word": np.array(["AC", "GT"]), "score": np.array([0.5, -2])}),
    "pattern_statistic": lambda: mp.pattern_statistic(model(), "GATC", **SCORED, method="exact"),
    "count_covariance": lambda: mp.count_covariance(model(), 1_000),
    "score_covariance": lambda: mp.score_covariance(
        model(), ["GATC", "AAAT"], **{**SCORED, "observed": [9, 1]}
    ),
    "required_training_length": lambda: mp.required_training_length(
        model(), "GATC", observed=9, sequence_length=1_000, sigma=0.1
    ),
    "read_motifs": lambda: mp.read_motifs(io.BytesIO(b">a\n1 2\n3 4\n5 6\n7 8\n")),
    "read_background": lambda: mp.read_background(io.BytesIO(b"A .3\nC .2\nG .2\nT .3\n")),
    "name_motifs": lambda: mp.name_motifs([motif()], [motif()]),
}


def run_all():
    """The contents of every call's result, with two threads where the work splits."""
    return {
        name: contents(call(threads=2) if name in SPLIT_CALLS else call())
        for name, call in CALLS.items()
    }


def contents(result):
    """What a user can see of a result, as plain values that compare exactly."""
    match result:
        case mp.Table():
            return [repr(result.settings), *(contents(result[name]) for name in result.columns)]
        case mp.Sequences():
            return [list(result.names), list(result), repr(result)]
        case mp.MarkovModel():
            return contents([result.transitions, result.stationary, result.training, repr(result)])
        case mp.Motif():
            return contents([result.probabilities, result.sites, result.log10_evalue, repr(result)])
        case mp.WordCounts() | np.ndarray():
            return repr(np.asarray(result).tolist())  # As text, so that NaN equals NaN.
        case list() | tuple():
            return list(map(contents, result))
    return repr(result)
