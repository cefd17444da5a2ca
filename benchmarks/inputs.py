"""Seeded inputs that nothing was tuned to, written once into a scratch folder and then reused."""

import gzip
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared" / "data"
"""Data sets that cannot be shipped. A topic skips the rows that need one when it is absent."""

_BASES = np.frombuffer(b"ACGT", np.uint8)
_RESIDUES = np.frombuffer(b"ACDEFGHIKLMNPQRSTVWY", np.uint8)
_CHROMOSOME_LETTERS = 25_000_000


class Inputs:
    """Paths of uncompressed input files. ``scale`` multiplies the size of the generated ones."""

    def __init__(self, scratch: Path, scale: float = 1) -> None:
        self.scratch, self.scale = scratch, scale
        scratch.mkdir(parents=True, exist_ok=True)

    @property
    def ecoli(self) -> Path:
        """The example genome, uncompressed because some peers read gzip as text."""
        path = self.scratch / "ecoli-k12.fa"
        if not path.exists():
            path.write_bytes(gzip.decompress((ROOT / "examples/ecoli-k12.fa.gz").read_bytes()))
        return path

    @property
    def virus(self) -> Path:
        """One record of 5 kb."""
        return self._generated("virus.fa", _genome, 5_000)

    @property
    def bacterium(self) -> Path:
        """One record of 4 Mb, with biased codons."""
        return self._generated("bacterium.fa", _genome, 4_000_000)

    @property
    def large_genome(self) -> Path:
        """300 Mb in chromosomes, with lower-case repeats, microsatellites and runs of N."""
        return self._generated("large-genome.fa", _chromosomes, 300_000_000)

    @property
    def reads(self) -> Path:
        """A million FASTQ reads of 100 letters, a few of them N."""
        return self._generated("reads.fq", _reads, 1_000_000)

    @property
    def proteome(self) -> Path:
        """20,000 proteins, about 9 million residues in all."""
        return self._generated("proteome.fa", _proteins, 20_000)

    def _generated(self, name: str, generate: Callable[..., Iterator[bytes]], size: int) -> Path:
        size = max(1, round(size * self.scale))
        path = self.scratch / f"{size}-{name}"
        if not path.exists():
            partial = path.with_suffix(".partial")
            with partial.open("wb") as file:
                file.writelines(generate(np.random.default_rng(list(name.encode())), size))
            partial.replace(path)
        return path


def _fasta(name: str, letters: np.ndarray, width: int = 60) -> bytes:
    whole = len(letters) - len(letters) % width
    lines = np.pad(letters[:whole].reshape(-1, width), [(0, 0), (0, 1)], constant_values=ord("\n"))
    rest = letters[whole:].tobytes()
    return b">%s\n%s%s" % (name.encode(), lines.tobytes(), rest and rest + b"\n")


def _dna(random: np.random.Generator, length: int) -> np.ndarray:
    """Independent codons of uneven frequencies, so that no low order fits exactly."""
    codons = _BASES[np.indices((4, 4, 4)).reshape(3, -1).T]
    urn = codons[random.choice(64, 1 << 16, p=random.dirichlet(np.full(64, 4.0)))]
    return urn.take(random.integers(len(urn), size=length // 3 + 1), axis=0).ravel()[:length]


def _genome(random: np.random.Generator, length: int) -> Iterator[bytes]:
    yield _fasta("genome", _dna(random, length))


def _chromosomes(random: np.random.Generator, total: int) -> Iterator[bytes]:
    families = [_dna(random, length) | 0x20 for length in (300, 300, 300, 1_000, 6_000)]
    families += [np.frombuffer(unit * 30, np.uint8) for unit in (b"a", b"ca", b"ttaggg")]
    for number, offset in enumerate(range(0, total, _CHROMOSOME_LETTERS), 1):
        letters = _dna(random, min(_CHROMOSOME_LETTERS, total - offset))
        for start in random.integers(len(letters), size=len(letters) // 2_500):
            copy = families[random.integers(len(families))][: len(letters) - start]
            kept = random.random(len(copy)) > 0.1
            np.copyto(letters[start : start + len(copy)], copy, where=kept)
        for start in random.integers(len(letters), size=20):
            letters[start : start + random.integers(1 + len(letters) // 250)] = ord("N")
        yield _fasta(f"chr{number}", letters)


def _reads(random: np.random.Generator, count: int, length: int = 100) -> Iterator[bytes]:
    windows = np.lib.stride_tricks.sliding_window_view(_dna(random, 5_000_000), length)
    for number, start in enumerate(random.integers(len(windows), size=count)):
        read = windows[start].tobytes()
        if number % 50 == 0:
            read = read[: start % length] + b"N" + read[start % length + 1 :]
        yield b"@read%d\n%s\n+\n%s\n" % (number, read, b"I" * length)


def _proteins(random: np.random.Generator, count: int) -> Iterator[bytes]:
    frequencies = random.dirichlet(np.full(len(_RESIDUES), 5.0))
    for number, length in enumerate(random.lognormal(5.9, 0.65, count).astype(int) + 20):
        yield _fasta(f"protein{number}", random.choice(_RESIDUES, length, p=frequencies))
