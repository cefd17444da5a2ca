"""Every command on every generated input, at its usual size and at ten times that.

Most of these jobs have no peer. Their ceiling is a process that only reads the input and counts
its letters, which no command can beat.
"""

from collections.abc import Iterator
from pathlib import Path

import markovpat as mp
from benchmarks.harness import MARKOVPAT, Row, Usage, call, run
from benchmarks.inputs import ROOT, Inputs

JASPAR = ROOT / "examples/jaspar-vertebrates.jaspar.gz"
INPUTS = {
    "virus": "Virus",
    "bacterium": "Bacterium",
    "large_genome": "Large genome",
    "reads": "Reads",
    "proteome": "Proteome",
}


def rows(inputs: Inputs) -> Iterator[Row]:
    larger = Inputs(inputs.scratch, 10 * inputs.scale)
    for name, label in INPUTS.items():
        paths = getattr(inputs, name), getattr(larger, name)
        for path in paths:  # No job should pay for the first read from the disk.
            _command(path, ["fit", "{}", "-m", 0])
        ceilings = [_command(path, ["fit", "{}", "-m", 0]) for path in paths]
        for job, words in _jobs(name == "proteome", inputs.scratch).items():
            usual, large = (_command(path, words) for path in paths)
            yield Row(
                f"{label}: {job}",
                f"{usual}; ten times the input: {large}",
                f"reading: {ceilings[0].duration}; {ceilings[1].duration}",
                f"{ceilings[0].wall / usual.wall:.2f}×; {ceilings[1].wall / large.wall:.2f}×",
            )
    yield from _small_calls(inputs)


def _command(path: Path, words: list[object]) -> Usage:
    return run([*MARKOVPAT, *(path if word == "{}" else word for word in words)], repeats=2)


def _jobs(is_protein: bool, scratch: Path) -> dict[str, list[object]]:
    if is_protein:
        length, strands, pattern = 3, [], "C-x(2,4)-C-x(3)-[LIVMFYWC]-x(8)-H-x(3,5)-H"
        motifs = [scratch / "lipocalin.meme"]
        mp.write_motifs(mp.find_motifs(ROOT / "examples/lipocalin.fa", count=1), motifs[0])
    else:
        length, strands, pattern = 8, ["--strands", "both"], "TTGACAN{15,19}TATAAT"
        motifs = [JASPAR, "--motif", "CTCF"]
    counted = ["-k", length, *strands]
    return {
        "`words`": ["words", "{}", *counted],
        "`compare`, with itself": ["compare", "{}", "{}", *counted],
        "`patterns`, one with a gap": ["patterns", "{}", "-p", pattern, *strands],
        "`orders`": ["orders", "{}"],
        "`stability`, 100 replicates": [
            *["stability", "{}", *counted, "--orders", "0-1", "--replicates", 100]
        ],
        "`scan`": ["scan", motifs[0], "{}", *motifs[1:]],
    }


def _small_calls(inputs: Inputs) -> Iterator[Row]:
    """The functions whose cost does not follow the size of a sequence file."""
    model = mp.MarkovModel.fit(inputs.bacterium, 4)
    counted = {"sequence_length": 4_000_000, "training_length": 4_000_000}
    motifs, copy = mp.read_motifs(JASPAR), inputs.scratch / "copy"
    words = ["GCTGGTGG", "GAANNNNTTC", "ACGTACGT"]
    for job, function in {
        "`score_covariance` of three patterns": lambda: mp.score_covariance(
            model, words, observed=[200, 900, 10], **counted
        ),
        "`required_training_length`": lambda: mp.required_training_length(
            model, words[0], observed=200, sequence_length=4_000_000, sigma=0.5
        ),
        "`simulate_scores`, 1,000 Gaussian replicates": lambda: mp.simulate_scores(
            model, words[0], observed=200, sampler="gaussian", **counted
        ),
        "Saving and loading a model of order 4": lambda: (
            model.save(copy),
            mp.MarkovModel.load(copy),
        ),
        "`read_motifs`, all of JASPAR": lambda: mp.read_motifs(JASPAR),
        "`write_motifs`, the same": lambda: mp.write_motifs(motifs, copy, format="meme"),
        "`name_motifs`, ten against the same": lambda: mp.name_motifs(motifs[:10], motifs),
        "`motif_enrichment`, one motif in the bacterium": lambda: mp.motif_enrichment(
            motifs[100], inputs.bacterium
        ),
        "`pattern_sites`, one enzyme in the bacterium": lambda: mp.pattern_sites(
            inputs.bacterium, "GGTCTC(1/5)", strands="both"
        ),
    }.items():
        yield Row(job, str(call(function)))
