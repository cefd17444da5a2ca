"""The motif: a probability for each letter at each position."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from markovpat.errors import LimitError, UsageError
from markovpat.files import PathLike
from markovpat.sequences.alphabet import Alphabet, as_alphabet

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from markovpat.arrays import Floats
    from markovpat.markov.model import MarkovModel
    from markovpat.table import Table

MAX_WIDTH = 300
DEFAULT_SITE_COUNT = 20.0  # What MEME assumes of a matrix that does not say.
ROW_SUM_TOLERANCE = 0.1  # Also MEME's: published matrices are rounded to as few as two digits.


class KnownMatch(NamedTuple):
    """The database motif that a motif resembles most, and their ``Alignment``."""

    name: str
    description: str
    offset: int
    strand: str
    correlation: float


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Motif:
    """A position probability matrix, with what is known of its origin.

    Parameters
    ----------
    probabilities : array_like, shape (width, letters)
        A row for each position, with the letters in alphabetical order. Rows are normalised.
    alphabet : str or Alphabet
        "dna", "rna", "protein", or the letters.
    name, description : str
        The identifier (by default the consensus) and free text, such as "MA0139.2" and "CTCF".
    site_count : float
        The number of sites behind the matrix, which sets the weight of a pseudocount.
    log10_evalue : float, optional
        The significance given by the search that found the motif.
    palindromic : bool, optional
        Whether the motif is its own reverse complement. Detected when omitted.
    sites, trace, background : optional
        From `find_motifs`: the table of sites, the sampler's trace, and the background model.
    known : KnownMatch, optional
        From `name_motifs`.
    position_totals : array_like, optional
        The number of letters counted at each position, if it differs from ``site_count``.
    homer_threshold : float, optional
        The threshold of a HOMER file, kept only to be written again.
    """

    probabilities: Floats
    alphabet: Alphabet
    name: str
    description: str
    site_count: float
    log10_evalue: float | None
    palindromic: bool
    sites: Table | None
    trace: Any
    background: MarkovModel | None
    known: KnownMatch | None
    position_totals: Floats | None
    homer_threshold: float | None

    def __init__(
        self,
        probabilities: ArrayLike,
        alphabet: str | Alphabet = "dna",
        *,
        name: str = "",
        description: str = "",
        site_count: float = DEFAULT_SITE_COUNT,
        log10_evalue: float | None = None,
        palindromic: bool | None = None,
        sites: Table | None = None,
        trace: Any = None,
        background: MarkovModel | None = None,
        known: KnownMatch | None = None,
        position_totals: ArrayLike | None = None,
        homer_threshold: float | None = None,
    ) -> None:
        alphabet = as_alphabet(alphabet)
        matrix, sums = _normalised(probabilities, alphabet)
        if (errors := np.abs(sums - 1)).max() > ROW_SUM_TOLERANCE:
            raise UsageError(
                f"the probabilities at position {errors.argmax() + 1} sum to "
                f"{sums[errors.argmax()]:g}, not 1; for counts, use Motif.from_counts"
            )
        if not 1e-3 <= site_count <= 1e15:
            raise UsageError(f"the number of sites must be from 0.001 to 1e15, got {site_count!r}")
        if palindromic is None:
            palindromic = alphabet.complementable and _is_symmetric(matrix)
        vars(self).update(
            probabilities=matrix,
            alphabet=alphabet,
            name=str(name) or _consensus(matrix, alphabet),
            description=description,
            site_count=site_count,
            log10_evalue=log10_evalue,
            palindromic=bool(palindromic),
            sites=sites,
            trace=trace,
            background=background,
            known=known,
            position_totals=None if position_totals is None else np.array(position_totals, float),
            homer_threshold=homer_threshold,
        )

    @classmethod
    def from_counts(
        cls, counts: ArrayLike, alphabet: str | Alphabet = "dna", **details: Any
    ) -> Motif:
        """Make a motif from counts of shape (width, letters). Other arguments are `Motif`'s."""
        matrix, totals = _normalised(counts, as_alphabet(alphabet))
        # Files of counts often hold probabilities instead, which are not those of a single site.
        if np.abs(totals - 1).max() > ROW_SUM_TOLERANCE:
            details = {"site_count": float(totals.mean()), "position_totals": totals, **details}
        return cls(matrix, alphabet, **details)

    @classmethod
    def from_biopython(cls, motif: Any) -> Motif:
        """Convert a ``Bio.motifs.Motif``."""
        from markovpat.motifs.formats.biopython import from_biopython

        return from_biopython(motif)

    def to_biopython(self) -> Any:
        """Convert to a ``Bio.motifs.Motif``, which needs the ``bio`` extra."""
        from markovpat.motifs.formats.biopython import to_biopython

        return to_biopython(self)

    @property
    def width(self) -> int:
        """The number of positions."""
        return len(self.probabilities)

    @property
    def counts(self) -> Floats:
        """The count of each letter at each position."""
        totals = self.position_totals
        return self.probabilities * (self.site_count if totals is None else totals[:, None])

    @property
    def consensus(self) -> str:
        """The most probable letter at each position."""
        return _consensus(self.probabilities, self.alphabet)

    @property
    def evalue(self) -> float | None:
        """The E-value, if there is one. Below 1e-308 only ``log10_evalue`` can hold it."""
        if self.log10_evalue is None:
            return None
        return 10.0**self.log10_evalue if self.log10_evalue < 308 else math.inf

    def reverse_complement(self) -> Motif:
        """The motif as read on the other strand, without its sites and its known match."""
        if not self.alphabet.complementable:
            raise UsageError(f"a {self.alphabet.name} motif has no reverse complement")
        totals = None if self.position_totals is None else self.position_totals[::-1]
        flipped = self.probabilities[::-1, ::-1]
        return replace(self, probabilities=flipped, position_totals=totals, sites=None, known=None)

    def __repr__(self) -> str:
        title = f"{self.name} {self.description}".strip()
        return f"<Motif {title}: {self.consensus}, {self.site_count:g} sites>"


MotifSource: TypeAlias = Motif | PathLike | Iterable[Motif | PathLike]


def as_motifs(source: MotifSource) -> list[Motif]:
    """A list of motifs from one or several items: each ours, Biopython's, or a motif file."""
    single = isinstance(source, str | os.PathLike | dict) or hasattr(source, "counts")
    items: Any = source if isinstance(source, Iterable) and not single else [source]
    return [motif for item in items for motif in _motifs_of(item)]


def _motifs_of(item: Any) -> list[Motif]:
    if not isinstance(item, str | os.PathLike):
        return [item if isinstance(item, Motif) else Motif.from_biopython(item)]
    if isinstance(item, str) and item.isalpha() and item.isupper() and not os.path.exists(item):
        raise UsageError(
            f"expected a Motif or a motif file, got {item[:40]!r}; to find a word or a consensus, "
            "use pattern_sites"
        )
    from markovpat.motifs.formats import read_motifs

    return read_motifs(item)


def _normalised(values: ArrayLike, alphabet: Alphabet) -> tuple[Floats, Floats]:
    """A checked, read-only copy of a matrix whose rows sum to 1, and their sums before."""
    try:
        matrix = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise UsageError(f"a motif must be a matrix of numbers: {error}") from None
    if matrix.ndim != 2 or matrix.shape[1] != len(alphabet) or not len(matrix):
        raise UsageError(
            f"a motif needs a row of {len(alphabet)} numbers ({alphabet.letters}) for each "
            f"position, got shape {matrix.shape}"
        )
    if len(matrix) > MAX_WIDTH:
        raise LimitError(f"a motif has at most {MAX_WIDTH} positions, got {len(matrix)}")
    if not 0 <= matrix.min() <= matrix.max() < 1e100:
        raise UsageError("the numbers of a motif must be finite and not negative")
    sums = matrix.sum(axis=1)
    if not sums.all():
        raise UsageError(f"position {sums.argmin() + 1} of the motif holds only zeros")
    matrix /= sums[:, None]
    matrix.flags.writeable = False
    return matrix, sums


def _is_symmetric(matrix: Floats) -> bool:
    return bool(np.abs(matrix - matrix[::-1, ::-1]).max() < 1e-9)


def _consensus(matrix: Floats, alphabet: Alphabet) -> str:
    return alphabet.decode(matrix.argmax(axis=1).astype(np.uint8))
