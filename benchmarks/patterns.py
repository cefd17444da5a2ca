"""Patterns: many restriction sites at once, gapped patterns, PROSITE, and single small calls."""

from collections.abc import Iterator
from itertools import cycle, product
from random import Random

import markovpat as mp
from benchmarks.harness import MARKOVPAT, Row, at_most, call, run
from benchmarks.inputs import ROOT, Inputs

_COMPLEMENTS = str.maketrans("ACGTRYKMSWBDHVN", "TGCAYRMKSWVHDBN")
_SIGNATURES = [
    "N-{P}-[ST]-{P}",
    "[AG]-x(4)-G-K-[ST]",
    "[RK]-x(2,3)-[DE]-x(2,3)-Y",
    "C-x(2,4)-C-x(3)-[LIVMFYWC]-x(8)-H-x(3,5)-H",
    "L-x(6)-L-x(6)-L-x(6)-L",
    "[KRHQSA]-[DENQ]-E-L>",
]


def restriction_sites(count: int) -> list[str]:
    """The example's enzymes, then distinct sites of the same kinds: half degenerate or gapped."""
    lines = (ROOT / "examples/restriction-sites.tsv").read_text().splitlines()[1:]
    sites, random = dict.fromkeys(line.split("\t")[1] for line in lines), Random(0)

    def half(length: int, codes: str = "") -> str:
        return "".join(random.choices("ACGT" * 3 + codes, k=length))

    while len(sites) < count:
        left = half(random.choice([2, 3, 3, 3, 4]), random.choice(["", "RYKMSW"]))
        gap = "N" * random.choice([0, 0, 0, 1, 2, 4, 5, 6, 7, 9])
        right = left.translate(_COMPLEMENTS)[::-1] if random.random() < 0.6 else half(3)
        sites[left + gap + right] = None
    return list(sites)


def rows(inputs: Inputs) -> Iterator[Row]:
    listed = inputs.scratch / "thousand-sites.txt"
    listed.write_text("\n".join(restriction_sites(1000)))
    command = [*MARKOVPAT, "patterns", inputs.ecoli]
    for strands in ("forward", "both"):
        usage = run([*command, "--patterns", listed, "--strands", strands])
        yield at_most(f"1,000 restriction sites in E. coli, strands {strands}", usage.wall, 2, "s")
        yield at_most("The same, peak memory", usage.megabytes, 500, "MB")

    genome = mp.read_sequences(inputs.ecoli)
    model, length = mp.MarkovModel.fit(genome, 3), int(genome.lengths[0])
    words = cycle(
        ["".join(word) for word in Random(0).sample(list(product("ACGT", repeat=8)), 999)]
    )
    usage = call(
        lambda: mp.pattern_statistic(model, next(words), observed=80, sequence_length=length),
        loops=999,
    )
    yield at_most("pattern_statistic, a new 8-mer at order 3", usage.wall * 1e6, 200, "µs")

    for job, options in {
        "ACGN{20}CGT in E. coli, past the state limit": ["-p", "ACGN{20}CGT"],
        "The same, non-overlapping": ["-p", "ACGN{20}CGT", "--counting", "non-overlapping"],
        "TTGACAN{15,19}TATAAT, 2 mismatches, both strands": [
            *["-p", "TTGACAN{15,19}TATAAT", "--mismatches", 2, "--strands", "both"]
        ],
    }.items():
        yield Row(job, str(run([*command, *options])))

    signatures = [option for signature in _SIGNATURES for option in ("-p", signature)]
    usage = run([*MARKOVPAT, "patterns", inputs.proteome, *signatures, "--counting", "presence"])
    yield Row("6 PROSITE signatures in a proteome, presence", str(usage))
    enzymes = ["--patterns", ROOT / "examples/restriction-sites.tsv", "--strands", "both"]
    for name in ("virus", "reads", "large_genome"):
        usage = run([*MARKOVPAT, "patterns", getattr(inputs, name), *enzymes])
        yield Row(f"77 restriction sites, both strands: {name.replace('_', ' ')}", str(usage))
