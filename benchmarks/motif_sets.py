"""Sets of sequences with known answers for motif discovery, and the finders that are compared."""

import hashlib
import tarfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np

import markovpat as mp
from benchmarks.harness import has_peer, run
from benchmarks.inputs import ROOT, SHARED
from markovpat.motifs.similarity import best_alignment

MOTIF_COUNT = 3
PEER_TIMEOUT = 900
PEERS = {
    "meme": ["-dna", "-revcomp", "-mod", "zoops", "-text", "-nostatus", "-nmotifs"],
    "streme": ["--dna", "--text", "--verbosity", "1", "--nmotifs"],
}
ACCURACY_OPTIONS = {"meme": ["-minw", 6, "-maxw", 30, "-markov_order", 2], "streme": []}
"""Our range of widths, and the background order that STREME has by default."""


def peer_command(peer: str, path: Path, count: int = MOTIF_COUNT) -> list[object]:
    """A peer on both strands, otherwise with its defaults."""
    return [peer, *(["--p"] if peer == "streme" else []), path, *PEERS[peer], count]


def peer_output(peer: str, path: Path, count: int = MOTIF_COUNT) -> Path | None:
    """A peer's text output. MEME takes minutes, so outputs are kept beside their inputs."""
    digest = hashlib.sha256(path.read_bytes()).hexdigest()[:8]
    output = path.with_suffix(f".{digest}.{peer}{count}")
    if not output.exists():
        if not has_peer(peer):
            return None
        partial = output.with_suffix(f".{peer}-partial")
        command = peer_command(peer, path, count) + ACCURACY_OPTIONS[peer]
        try:
            run(command, output=partial, repeats=1, timeout=PEER_TIMEOUT)
        except RuntimeError:  # STREME refuses the smallest sets, which counts as finding nothing.
            partial.write_bytes(b"")
        partial.replace(output)
    return output


def peer_motifs(output: Path) -> list[mp.Motif]:
    """The motifs in a peer's output."""
    return mp.read_motifs(output) if "\nMOTIF" in output.read_text() else []


@cache
def jaspar() -> dict[str, mp.Motif]:
    """The vertebrate motifs, by identifier."""
    return {m.name: m for m in mp.read_motifs(ROOT / "examples/jaspar-vertebrates.jaspar.gz")}


def core_correlation(found: mp.Motif, answer: mp.Motif) -> float:
    """The mean column correlation over the answer's core, or 0 if much of the core is missed."""
    probabilities = answer.probabilities
    bits = 2 + (probabilities * np.log2(probabilities + 1e-9)).sum(axis=1)
    first, last = np.flatnonzero(bits >= min(0.5, bits.max()))[[0, -1]]
    alignment = best_alignment(mp.Motif(probabilities[first : last + 1]), found)
    return alignment.correlation if alignment.overlap >= min(0.75 * (last + 1 - first), 10) else 0


def pieces(
    genome: mp.Sequences, length: int, count: int, random: np.random.Generator
) -> np.ndarray:
    """The codes of random pieces that do not overlap and hold no N."""
    rows = genome.codes[: len(genome.codes) // length * length].reshape(-1, length)
    rows = rows[(rows < 4).all(axis=1)]
    return rows[random.choice(len(rows), count, replace=False)]


def planted_sets(
    genome: mp.Sequences, folder: Path, records: int, rate: float, count: int, length: int = 200
) -> Iterator[tuple[Path, mp.Motif]]:
    """Pieces of a genome, a share of which hold a site of a randomly chosen JASPAR motif."""
    folder.mkdir(exist_ok=True)
    motifs = list(jaspar().values())
    for number in range(count):
        random = np.random.default_rng([records, round(100 * rate), number])
        motif = motifs[random.integers(len(motifs))]
        rows = pieces(genome, length, records, random)
        bounds = motif.probabilities.cumsum(axis=1)[:, :3]
        for row in random.choice(records, round(rate * records), replace=False):
            site = (random.random((motif.width, 1)) > bounds).sum(axis=1)
            start = random.integers(length - motif.width + 1)
            rows[row, start : start + motif.width] = site if random.integers(2) else 3 - site[::-1]
        path = folder / f"{records}-{round(100 * rate)}-{number}.fa"
        path.write_text(
            "".join(f">s{i}\n{genome.alphabet.decode(r)}\n" for i, r in enumerate(rows))
        )
        yield path, motif


def tompa_sets(folder: Path, background: str) -> Iterator[tuple[Path, set[tuple[str, int]]]]:
    """Each set of Tompa et al. (2005) in one background, with the letters of its known sites."""
    folder.mkdir(exist_ok=True)
    answers: dict[str, set[tuple[str, int]]] = {}
    for line in (SHARED / "motifs/tompa/answers.tsv").read_text().splitlines()[1:]:
        name, sequence, start, end = line.split("\t")
        answers.setdefault(name, set()).update((sequence, p) for p in range(int(start), int(end)))
    with tarfile.open(SHARED / "motifs/tompa/datasets.tar.gz") as archive:
        for member in archive:
            path = folder / Path(member.name).name
            if member.isfile() and path.stem.endswith(background):
                path.write_bytes(archive.extractfile(member).read())
                yield path, answers.get(path.stem, set())


def shuffled(sequences: Iterable[str], keep_pairs: bool, seed: int) -> list[str]:
    """Shuffle each record, keeping its letters or, by Altschul and Erickson's walk, its pairs."""
    shuffle = Random(seed).shuffle
    if keep_pairs:
        return [_walk_pairs(record, shuffle) for record in sequences]
    records = [list(record) for record in sequences]
    for record in records:
        shuffle(record)
    return ["".join(record) for record in records]


def _walk_pairs(record: str, shuffle: Callable[[list[str]], None]) -> str:
    """Walk the record's pairs in a random order, again and again until a walk uses them all."""
    while True:
        exits = defaultdict(list)
        for letter, following in pairwise(record):
            exits[letter].append(following)
        for letters in exits.values():
            shuffle(letters)
        walk = [record[0]]
        while exits[walk[-1]]:
            walk.append(exits[walk[-1]].pop())
        if len(walk) == len(record):
            return "".join(walk)
