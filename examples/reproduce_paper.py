"""Reproduce Figures 1 to 3 and Tables 1 to 5 of Nuel (2006), beside the published values.

G. Nuel, "Pattern statistics on Markov chains and sensitivity to parameter estimation", Algorithms
for Molecular Biology 1:17. docs/paper.md explains each difference.

The exit status is 1 if a score or sigma of Table 1 or 2 misses its reference value.
"""

import argparse
import math
import sys
from pathlib import Path

import numpy as np
from scipy import stats

import markovpat as mp

ECOLI = Path(__file__).with_name("ecoli-k12.fa.gz")
TOY = mp.MarkovModel([[0.3, 0.7], [0.6, 0.4]], alphabet="ab")
TOY_CASE = {"observed": 1221, "sequence_length": 10_000, "training_length": 10_000}
WORD = "ACGTACGT"

# For each order from 1: the paper's S, σ, simulated mean and simulated σ; then S and σ to more
# places, from a slow program that shares no code with markovpat.
TABLE_1 = [
    (35.57, 0.28, 35.57, 0.27, 35.5672, 0.27661),
    (31.61, 0.49, 31.60, 0.50, 31.6059, 0.48922),
    (46.75, 1.04, 46.77, 1.03, 46.7533, 1.04190),
    (45.33, 1.74, 45.32, 1.81, 45.3281, 1.74469),
    (62.27, 3.45, 62.36, 3.34, 62.2695, 3.45762),
]
TABLE_2 = [
    (42.48, 0.38, 42.47, 0.40, 42.4824, 0.37863),
    (44.62, 0.78, 44.62, 0.81, 44.6156, 0.77772),
    (55.96, 1.49, 56.02, 1.52, 55.9558, 1.49233),
    (55.06, 3.39, 55.48, 3.48, 55.0593, 3.38796),
    (56.49, 10.35, 57.21, 9.09, 56.4865, 10.36103),
]
SCORE_TOLERANCE, SIGMA_TOLERANCE = 1e-4, 0.005
TABLE_3 = {
    "binomial": (56.05, 1.47),
    "compound-poisson": (55.42, 1.45),
    "large-deviations": (54.27, 1.43),
}
# True-positive and rank-accordance rates in percent, for orders 1 to 6.
TABLE_4 = [(99.0, 99.0), (98.0, 95.5), (97.9, 91.5), (94.4, 83.9), (82.1, 68.0), (47.6, 36.5)]
TABLE_5 = [(95.5, 92.6), (93.6, 85.4), (90.4, 79.8), (81.8, 66.5), (66.0, 45.1), (25.0, 11.0)]


def start_table(title, *columns):
    print(f"\n{title}\n")
    print_row(*columns)
    print("|---" * len(columns) + "|")


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def beside(ours, published, places=2):
    return f"{ours:.{places}f} ({published:.{places}f})"


def toy_statistic(**changes):
    return mp.pattern_statistic(TOY, "ababa", method="binomial", **TOY_CASE | changes)


def toy_scores(sampling, **changes):
    return mp.simulate_scores(TOY, "ababa", method="binomial", **TOY_CASE | sampling | changes)


def toy_sigma_from_covariance(training_length):
    """Equation 23 with the exact C: σ = Q √(GᵀCG)."""
    mean, covariance = mp.count_covariance(TOY, training_length)
    gradient = np.array([-1, -2, 0, 2, 2, 0]) / mean  # Of a, b, aa, ab, ba and bb, for ababa.
    count, law = TOY_CASE["observed"], stats.binom(10_000 - 4, TOY.probability("ababa"))
    slope = count * law.pmf(count) / (law.sf(count - 1) * math.log(10))
    return slope * math.sqrt(gradient @ covariance @ gradient)


def figure_1(sampling):
    row, scores = toy_statistic(), toy_scores(sampling, replicates=10 * sampling["replicates"])
    law = stats.norm(row.score, row.sigma)
    start_table("Figure 1: the toy case", "S", "σ", "simulated mean", "simulated σ", "KS distance")
    print_row(
        beside(row.score, 43.74285, 5),
        beside(row.sigma, 6.10208, 5),
        f"{scores.mean():.2f}",
        f"{scores.std():.2f}",
        beside(stats.kstest(scores, law.cdf).statistic, 0.023, 3),
    )

    def draw(axes):
        grid = np.linspace(scores.min(), scores.max(), 200)
        axes.hist(scores, 50, density=True, color="0.8", label="refitted models")
        axes.plot(grid, law.pdf(grid), label="N(S, σ²)")
        axes.set(title="Figure 1", xlabel="estimated score", ylabel="density")

    return draw


def figure_2(sampling):
    start_table("Figure 2: σ against the count", "observed", "S", "σ", "simulated σ")
    points = []
    for count in range(900, 1901, 200):
        row = toy_statistic(observed=count)
        points.append((row.score, row.sigma, toy_scores(sampling, observed=count).std()))
        print_row(count, *(f"{value:.2f}" for value in points[-1]))

    def draw(axes):
        rows = [toy_statistic(observed=count) for count in range(900, 1901, 20)]
        axes.plot([row.score for row in rows], [row.sigma for row in rows], label="delta method")
        axes.plot(*np.array(points).T[[0, 2]], "o", label="refitted models")
        axes.set(title="Figure 2", xlabel="score", ylabel="σ")

    return draw


def figure_3():
    start_table("Figure 3: σ against the training length", "n", "with the exact C", "Q √(v / n)")
    points = []
    for length in (100, 300, 1000, 5000, 10_000, 100_000, 1_000_000):
        sigma = toy_statistic(training_length=length).sigma
        points.append((length, toy_sigma_from_covariance(length), sigma))
        print_row(f"{length:,}", *(f"{value:.4f}" for value in points[-1][1:]))

    def draw(axes):
        lengths, exact, approximate = np.array(points).T
        axes.loglog(lengths, approximate, label="Q √(v / n)")
        axes.loglog(lengths, exact, "o", label="exact covariance")
        axes.set(title="Figure 3", xlabel="training length n", ylabel="σ")

    return draw


def save_figures(drawings, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3.4), layout="constrained")
    for axes, draw in zip(figure.subplots(1, len(drawings)), drawings, strict=True):
        draw(axes)
        axes.legend(frameon=False, fontsize="small")
    figure.savefig(path)


def sigma_table(title, genome, observed, published, sampling):
    """Print Table 1 or 2, and return whether S and σ match their reference values."""
    start_table(title, "order", "S", "σ", "simulated mean", "simulated σ", "impossible")
    errors = []
    for order, (*paper, score, sigma) in enumerate(published, 1):
        model = mp.MarkovModel.fit(genome, order)
        case = {"observed": observed, "sequence_length": model.training_length}
        row = mp.pattern_statistic(model, WORD, method="binomial", **case)
        scores = mp.simulate_scores(model, WORD, method="binomial", **case, **sampling)
        finite = scores[np.isfinite(scores)]
        ours = row.score, row.sigma, finite.mean(), finite.std()
        print_row(order, *map(beside, ours, paper), len(scores) - len(finite))
        errors.append((abs(row.score / score - 1), abs(row.sigma / sigma - 1)))
    score_error, sigma_error = np.max(errors, axis=0)
    matches = score_error <= SCORE_TOLERANCE and sigma_error <= SIGMA_TOLERANCE
    print(
        f"\nLargest relative error against the reference values: S {score_error:.1e} (allowed "
        f"{SCORE_TOLERANCE:.0e}), σ {sigma_error:.2%} (allowed {SIGMA_TOLERANCE:.1%}): "
        f"{'passed' if matches else 'FAILED'}."
    )
    return matches


def method_table(genome, sampling):
    start_table(
        "Table 3: M. genitalium at order 3", "method", "S", "σ", "simulated mean", "simulated σ"
    )
    model = mp.MarkovModel.fit(genome, 3)
    for method, paper in TABLE_3.items():
        case = {"observed": 30, "sequence_length": model.training_length, "method": method}
        row = mp.pattern_statistic(model, WORD, **case)
        scores = mp.simulate_scores(model, WORD, **case, **sampling)
        simulated = map(beside, (scores.mean(), scores.std()), paper)
        print_row(method, f"{row.score:.2f}", f"{row.sigma:.2f}", *simulated)


def stability_table(title, genome, published, sampling, chosen_order):
    columns = "letters per parameter", "true positives, %", "rank accordance, %", "impossible words"
    start_table(title, "order", *columns)
    table = mp.rank_stability(genome, 8, range(1, 7), method="binomial", **sampling)
    for row, (rate, accordance) in zip(table, published, strict=True):
        print_row(
            row.order,
            f"{row.letters_per_parameter:,.0f}",
            beside(100 * row.true_positive_rate, rate, 1),
            beside(100 * row.rank_accordance, accordance, 1),
            f"{row.impossible_words:.1f}",
        )
    print(f"\nAIC chooses order {mp.order_table(genome)['aic'].argmin()} ({chosen_order}).")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "mycoplasma", nargs="?", help="M. genitalium G37 (NC_000908.2), for Tables 2, 3 and 5"
    )
    parser.add_argument("--figures", metavar="IMAGE", help="draw the figures (needs matplotlib)")
    parser.add_argument("--replicates", type=int, default=1000)
    parser.add_argument("--sampler", choices=("gaussian", "sequences"), default="gaussian")
    arguments = parser.parse_args()
    sampling = {"replicates": arguments.replicates, "sampler": arguments.sampler}
    ecoli = mp.read_sequences(ECOLI)
    mycoplasma = arguments.mycoplasma and mp.read_sequences(arguments.mycoplasma)

    print("The paper's values are in brackets.")
    drawings = [figure_1(sampling), figure_2(sampling), figure_3()]
    if arguments.figures:
        save_figures(drawings, arguments.figures)
    matches = sigma_table("Table 1: E. coli", ecoli, 150, TABLE_1, sampling)
    if mycoplasma:
        matches &= sigma_table("Table 2: M. genitalium", mycoplasma, 30, TABLE_2, sampling)
        method_table(mycoplasma, sampling)
    stability_table("Table 4: E. coli", ecoli, TABLE_4, sampling, chosen_order=6)
    if mycoplasma:
        stability_table("Table 5: M. genitalium", mycoplasma, TABLE_5, sampling, chosen_order=5)
    else:
        print("\nFor Tables 2, 3 and 5, give the path of the M. genitalium genome.")
    return 0 if matches else 1


if __name__ == "__main__":
    sys.exit(main())
