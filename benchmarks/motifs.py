"""Motif discovery beside MEME and STREME.

``python -m benchmarks motifs`` runs the quick parts. ``python -m benchmarks.motifs PART...`` runs
any of them. The first run of ``planted`` and ``tompa`` takes MEME over an hour; the peers' outputs
are then kept in the scratch folder.
"""

import argparse
import gzip
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import markovpat as mp
from benchmarks import motif_sets
from benchmarks.harness import (
    HEADER,
    MARKOVPAT,
    Row,
    at_least,
    at_most,
    call,
    run,
    run_peer,
    speedup,
)
from benchmarks.inputs import ROOT, SHARED, Inputs
from benchmarks.motif_sets import PEERS, core_correlation, peer_command, peer_motifs, peer_output
from markovpat.motifs.discovery._profile import Profile
from markovpat.motifs.discovery._sampler import Sampler
from markovpat.motifs.discovery._windows import HAS_AVX2, Windows
from markovpat.motifs.discovery.space import build_space
from markovpat.motifs.priors import choose_prior
from markovpat.seeds import seed_words

CHIP = SHARED / "motifs/chip"
PLANTED = {20: ([1, 0.5], 20), 100: ([0.5, 0.2], 10), 500: ([0.2], 4), 2000: ([0.1], 2)}
"""For each number of sequences: the shares that hold a site, and the sets made of each."""
RECOVERED = 0.8, 0.9
NULL_RUNS = {(10, 100): 200, (100, 200): 48, (1000, 200): 16, (5000, 200): 16}


def rows(inputs: Inputs) -> Iterator[Row]:
    for part in (kernel, speed, scaling, answers):
        yield from part(inputs)


def kernel(inputs: Inputs) -> Iterator[Row]:
    """Whole sweeps of the sampler: updating, scoring and drawing."""
    model = mp.MarkovModel([0.25] * 4)
    for length in (200, 1000):
        sequences = model.simulate(length, records=500_000 // length)
        space = build_space(sequences, sequences, model, "both")
        for path in ["AVX2"] * HAS_AVX2 + ["portable"]:
            profile = Profile(choose_prior(None, sequences.alphabet), 16)
            sampler = Sampler(Windows(space, path == "AVX2"), profile, 16, True)
            sampler.restart(seed_words(0))
            sampler.scatter(16, False)
            seconds = call(lambda sampler=sampler: sampler.step(False), loops=50).cpu
            rate = 2 * sequences.stretches.windows(16) / seconds / 1e6
            job = f"Sampler at width 16, sequences of {length:,}, {path}"
            yield (
                Row(job, f"{rate:.0f} M/s")
                if path == "portable"
                else at_least(job, rate, 500, "M/s")
            )


def speed(inputs: Inputs) -> Iterator[Row]:
    """The whole process, for the same number of motifs."""
    jobs = [("CRP", ROOT / "examples/crp.fa", "meme", 1)]
    jobs += [(name, path, "streme", 3) for name, path, _ in _chip_sets(inputs)]
    for name, path, peer, target in jobs:
        for count in (3,) if name == "sox2" else (1, 3):
            ours = run([*MARKOVPAT, "motifs", path, "-n", count, "-o", inputs.scratch / "motifs"])
            theirs = run_peer(peer_command(peer, path, count), timeout=300)
            yield speedup(f"{name}, {count} motif{'s' * (count > 1)}", ours, peer, theirs, target)
        if name == "sox2" and theirs is not None:
            yield at_most(
                "The same, peak memory", ours.megabytes, round(theirs.megabytes / 4), "MB"
            )


def scaling(inputs: Inputs) -> Iterator[Row]:
    """CPU time for ten times the sequences, a fifth of which hold a site."""
    genome = mp.MarkovModel.fit(inputs.ecoli, 2).simulate(10_000_000)
    before = None
    for records in (50, 500, 5_000, 50_000):
        path, _ = next(motif_sets.planted_sets(genome, inputs.scratch / "scaling", records, 0.2, 1))
        usage = run([*MARKOVPAT, "motifs", path], repeats=1)
        if before is not None:
            job = f"{records:,} × 200 in {usage}, over a tenth as many"
            yield at_most(job, usage.cpu / before.cpu, 10, "times")
        before = usage


def answers(inputs: Inputs) -> Iterator[Row]:
    """The first motif of each ChIP set against the factor's matrices in JASPAR."""
    for name, path, known in _chip_sets(inputs):
        motif = mp.find_motifs(path)[0]
        answer = max(known, key=lambda answer: core_correlation(motif, answer))
        yield at_least(f"{name} against {answer.name}", core_correlation(motif, answer), 0.9, "")
        yield at_most(f"{name}, log10 E-value", motif.log10_evalue, -1.3, "")


def planted(inputs: Inputs) -> Iterator[Row]:
    """JASPAR motifs in pieces of E. coli, recovered if any of three motifs matches."""
    genome, folder = mp.read_sequences(inputs.ecoli), inputs.scratch / "planted"
    for records, (rates, count) in PLANTED.items():
        scores: dict[str, list[float]] = {finder: [] for finder in ("markovpat", *PEERS)}
        for rate in rates:
            for path, answer in motif_sets.planted_sets(genome, folder, records, rate, count):
                found = {
                    peer: peer_motifs(out) for peer in PEERS if (out := peer_output(peer, path))
                }
                for finder, motifs in {"markovpat": mp.find_motifs(path), **found}.items():
                    scores[finder].append(max([0, *(core_correlation(m, answer) for m in motifs)]))
        for least in RECOVERED:
            recovered = {name: sum(s >= least for s in got) for name, got in scores.items() if got}
            job = f"{len(rates) * count} sets of {records:,} × 200, recovered at r ≥ {least}"
            yield _against_peers(job, recovered, "d")


def tompa(inputs: Inputs) -> Iterator[Row]:
    """The nucleotide correlation of each finder's first motif, over the sets in real promoters."""
    if not (SHARED / "motifs/tompa").exists():
        return
    tables: dict[str, np.ndarray] = {}
    for path, known in motif_sets.tompa_sets(inputs.scratch / "tompa", "r"):
        sequences = mp.read_sequences(path)
        (motif,) = mp.find_motifs(
            sequences, count=1, sites="zoops" if len(sequences) > 1 else "anr"
        )
        called = {"markovpat": _covered((s.sequence, s.start, s.end) for s in motif.sites)}
        for peer in PEERS:
            if output := peer_output(peer, path, 1):
                called[peer] = _peer_letters(peer, output, sequences)
        for finder, letters in called.items():
            cells = [len(letters & known), len(letters - known), len(known - letters)]
            tables[finder] = tables.get(finder, 0) + np.array([*cells, sequences.lengths.sum()])
    correlations = {finder: _correlation(*table.astype(float)) for finder, table in tables.items()}
    yield _against_peers("Tompa sets, nucleotide correlation", correlations, ".3f", target=False)


def null(inputs: Inputs) -> Iterator[Row]:
    """Runs without a motif that report one: simulated at orders 0 to 3, or shuffled two ways."""
    genome = mp.read_sequences(inputs.ecoli)
    models = [mp.MarkovModel.fit(genome, order) for order in range(4)]
    real = mp.read_sequences(CHIP / "sox2.fa.gz") if CHIP.exists() else genome
    for (records, length), runs in NULL_RUNS.items():
        least = []
        for seed in range(runs):
            if seed % 2:
                pieces = motif_sets.pieces(real, length, records, np.random.default_rng(seed))
                sequences = motif_sets.shuffled(
                    map(real.alphabet.decode, pieces), seed % 4 > 1, seed
                )
            else:
                sequences = models[seed // 2 % 4].simulate(length, records=records, seed=seed)
            least.append(mp.find_motifs(sequences, seed=seed)[0].evalue)
        job = f"{runs} runs on {records:,} × {length} with E < 0.05 (least: {min(least):.2g})"
        yield at_most(job, 100 * np.mean(np.array(least) < 0.05), 7, "%")


def _chip_sets(inputs: Inputs) -> Iterator[tuple[str, Path, list[mp.Motif]]]:
    """Each set, uncompressed for the peers, with its answers."""
    if not CHIP.exists():
        return
    known = motif_sets.jaspar()
    for line in (CHIP / "answers.tsv").read_text().splitlines()[1:]:
        name, identifiers, _ = line.split("\t")
        (source,), path = CHIP.glob(f"{name}.fa*"), inputs.scratch / f"{name}.fa"
        content = source.read_bytes()
        path.write_bytes(gzip.decompress(content) if source.suffix == ".gz" else content)
        yield name, path, [known[identifier] for identifier in identifiers.split(",")]


def _against_peers(job: str, figures: dict[str, float], form: str, target: bool = True) -> Row:
    ours = figures.pop("markovpat")
    peers = ", ".join(f"{peer}: {figure:{form}}" for peer, figure in figures.items())
    met = ours >= max(figures.values()) if target and figures else None
    return Row(job, f"{ours:{form}}", peers, target="≥ each" * target, met=met)


def _covered(sites: Iterator[tuple[str, int, int]]) -> set[tuple[str, int]]:
    return {(name, place) for name, start, end in sites for place in range(start, end)}


def _peer_letters(peer: str, output: Path, sequences: mp.Sequences) -> set[tuple[str, int]]:
    """MEME lists its sites. STREME gives only their number, so take that many of the best."""
    if not (motifs := peer_motifs(output)):
        return set()
    if peer == "meme":
        listed = re.findall(r"^(\S+) +[+-] +(\d+) +\S+e-\d+ ", output.read_text(), re.MULTILINE)
        return _covered((name, int(at) - 1, int(at) - 1 + motifs[0].width) for name, at in listed)
    hits = mp.scan(motifs[0], sequences, pvalue=1e-3)
    best = hits[np.argsort(-hits["score"], kind="stable")[: round(motifs[0].site_count)]]
    return _covered((hit.sequence, hit.start, hit.end) for hit in best)


def _correlation(both: float, only_called: float, only_known: float, letters: float) -> float:
    called, known = both + only_called, both + only_known
    spread = called * known * (letters - called) * (letters - known)
    return (both * letters - called * known) / spread**0.5


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (kernel, speed, scaling, answers, planted, tompa, null)
    }
    parser = argparse.ArgumentParser(prog="python -m benchmarks.motifs", description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    scratch = Path(tempfile.gettempdir(), "markovpat-benchmarks")
    parser.add_argument("--scratch", type=Path, default=scratch)
    arguments = parser.parse_args()
    print(HEADER)
    for name in arguments.parts:
        for row in parts[name](Inputs(arguments.scratch)):
            print(row, flush=True)
