"""The options of a search, checked against each other and against the sequences."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

from markovpat.errors import DataError, LimitError, UsageError, check_choice, check_integer
from markovpat.markov.windows import check_strands
from markovpat.motifs.motif import MAX_WIDTH
from markovpat.motifs.priors import DirichletMixture, PriorLike, choose_prior

if TYPE_CHECKING:
    from markovpat.sequences.alphabet import Alphabet
    from markovpat.sequences.collection import Sequences

SITES = ("oops", "zoops", "anr")
ALGORITHMS = ("gibbs", "em")
MAX_COUNT = 100
DEFAULT_RESTARTS, MAX_RESTARTS = 48, 100_000
MIN_WIDTH = 2
DEFAULT_WIDTHS = 6, 30
PALINDROME_SHARE = 0.05  # Of the prior. With more, chance palindromes crowd out weak real motifs.


class Settings(NamedTuple):
    """What `find_motifs` was asked for, with every default filled in."""

    alphabet: Alphabet
    shortest: int
    longest: int
    sites: str
    strands: str
    symmetries: tuple[bool, ...]
    """Whether a motif may be free (False), a palindrome (True), or either."""
    prior: DirichletMixture
    algorithm: str
    restarts: int
    word_starts: bool
    mask_repeats: bool
    order: int | None
    tilted: bool
    """Whether the background follows the local composition."""
    seed: int

    def log_shape_prior(self, tied: bool) -> float:
        """The log prior probability of any one width, with a symmetry."""
        share = PALINDROME_SHARE if tied else 1 - PALINDROME_SHARE
        widths = self.longest - self.shortest + 1
        return math.log((share if len(self.symmetries) > 1 else 1) / widths)


def check_settings(
    sequences: Sequences,
    *,
    width: int | tuple[int, int] | None,
    sites: str,
    strands: str | None,
    palindromes: bool | str,
    prior: PriorLike | None,
    algorithm: str,
    restarts: int,
    word_starts: bool,
    mask_repeats: bool,
    order: int | None,
    tilted: bool,
    seed: int,
) -> Settings:
    """Refuse what cannot be searched, and say why."""
    alphabet = sequences.alphabet
    check_choice("sites", sites, SITES)
    check_choice("algorithm", algorithm, ALGORITHMS)
    strands = default_strands(alphabet) if strands is None else strands
    check_strands(strands, alphabet)
    symmetries = _symmetries(palindromes, alphabet, strands)
    shortest, longest = _widths(width)
    longest = min(longest, _check_room(sequences, shortest, sites))
    return Settings(
        alphabet=alphabet,
        shortest=shortest,
        longest=longest,
        sites=sites,
        strands=strands,
        symmetries=symmetries,
        prior=choose_prior(prior, alphabet),
        algorithm=algorithm,
        restarts=check_limited("restarts", restarts, MAX_RESTARTS),
        word_starts=bool(word_starts),
        mask_repeats=bool(mask_repeats),
        order=order,
        tilted=tilted,
        seed=check_integer("seed", seed),
    )


def default_strands(alphabet: Alphabet) -> str:
    """Both strands of DNA, and the one that RNA and protein have."""
    return "both" if alphabet.name == "dna" else "forward"


def check_limited(name: str, value: Any, limit: int, minimum: int = 1) -> int:
    """Return an option as an int within its limits."""
    if (number := check_integer(name, value, minimum)) > limit:
        raise LimitError(f"{name} is limited to {limit:,}, got {number:,}")
    return number


def has_two_sites(sequences: Sequences, width: int, sites: str) -> bool:
    """Whether there is room for two sites, which is the least that makes a motif."""
    records, lengths = sequences.record_stretches()
    if sites == "anr":
        return bool((lengths // width).sum() > 1)
    holders = records[lengths >= width]
    return bool(len(holders) and holders[0] != holders[-1])


def _symmetries(palindromes: bool | str, alphabet: Alphabet, strands: str) -> tuple[bool, ...]:
    check_choice("palindromes", palindromes, ("auto", True, False))
    if palindromes == "auto":
        return (False, True) if strands == "both" else (False,)
    if palindromes and not alphabet.complementable:
        raise UsageError(
            f"palindromes need complementary letters, which {alphabet.name} sequences do not have; "
            "leave the option out"
        )
    return (bool(palindromes),)


def _widths(width: Any) -> tuple[int, int]:
    if width is None:
        return DEFAULT_WIDTHS
    if isinstance(width, range):
        raise UsageError(f"give a range of widths as (low, high), both included, got {width!r}")
    ends = width if isinstance(width, tuple | list) and len(width) == 2 else (width, width)
    shortest, longest = (check_limited("width", end, MAX_WIDTH, MIN_WIDTH) for end in ends)
    if shortest > longest:
        raise UsageError(f"a range of widths goes from low to high, got {shortest} to {longest}")
    return shortest, longest


def _check_room(sequences: Sequences, width: int, sites: str) -> int:
    """Make sure that two sites fit, and return the greatest width that fits anywhere."""
    if not len(lengths := sequences.stretches.lengths):
        raise DataError(
            "there is nothing to search: the sequences are empty, or all N or masked letters"
        )
    if lengths.max() < width:
        raise DataError(
            f"a motif of width {width} is longer than every sequence: the longest run of letters "
            f"has {lengths.max()}; give a smaller width"
        )
    if not has_two_sites(sequences, width, sites):
        if sites == "anr":
            raise DataError(f"the sequences have room for only one site of width {width}")
        raise DataError(
            f"sites={sites!r} compares sequences, but only a single sequence has room for width "
            f"{width}; give more sequences, or use 'anr' to look for repeats within one"
        )
    return int(lengths.max())
