"""Improving candidate motifs, by the Gibbs sampler or by EM, and weighing their evidence."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from markovpat.motifs.discovery._expectation import Fitter
from markovpat.motifs.discovery._profile import Profile
from markovpat.motifs.discovery._sampler import Sampler
from markovpat.motifs.discovery._windows import Windows

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from markovpat.arrays import Flags, Floats, Integers
    from markovpat.motifs.discovery.settings import Settings
    from markovpat.motifs.discovery.space import SearchSpace

PIECE = 100  # Under "anr" the sampler looks for one site in each piece of this many letters.
PATIENCE = 9  # Sweeps without a better state, after which a chain has converged.
STEPS_PER_REFRAMING = 3
SETTLED = 0.05  # Nats. A smaller gain ends EM.


class Candidate(NamedTuple):
    """A motif in the making.

    Attributes
    ----------
    counts : ndarray, shape (width, letters)
        All zero for a chain that is to start from random sites.
    tied : bool
        Whether it is a palindrome.
    density : float
        Its expected sites per letter, which carries over from a sample to the whole.
    evidence : float
        A lower bound on the log Bayes factor for a motif of this width and symmetry.
    trace : tuple of float
        The log likelihood ratio after each sweep, or the evidence after each EM step, so far.
    """

    counts: Floats
    tied: bool
    density: float
    evidence: float = -math.inf
    trace: tuple[float, ...] = ()

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self.counts)


class Sites(NamedTuple):
    """Possible sites: where each starts, whether it is reversed, and its probability."""

    positions: Integers
    reverse: Flags
    chances: Floats


class Climber:
    """The kernels for one space. A climber belongs to one thread."""

    def __init__(self, space: SearchSpace, settings: Settings) -> None:
        self.settings, self.letters, self.slots = settings, space.size, len(space.firsts)
        profile, windows = Profile(settings.prior, settings.longest), Windows(space)
        self.fitter = Fitter(windows, profile, settings.shortest, settings.sites)
        if settings.sites == "anr":
            windows = Windows(space.in_pieces(max(PIECE, 2 * settings.longest)))
        self.sampler = Sampler(windows, profile, settings.shortest, settings.sites == "oops")

    def advance(self, start: Candidate, sweeps: int, stream: NDArray[np.uint64]) -> Candidate:
        """Run the chosen algorithm until it converges, or for ``sweeps``."""
        self.sampler.restart(stream, *self._rate_prior(start))
        if self.settings.algorithm == "gibbs":
            return self.maximise(self._sample(start, sweeps), 2)
        if not start.counts.any():
            self.sampler.scatter(len(start.counts), start.tied)
            start = start._replace(counts=self.sampler.counts())
        return self.maximise(start, sweeps, reframes=True)

    def maximise(self, start: Candidate, steps: int, reframes: bool = False) -> Candidate:
        """Make EM steps, and return the candidate that had the best evidence."""
        fitter, best, bounds = self.fitter, start._replace(evidence=-math.inf), []
        fitter.load(start.counts, start.tied, start.density * self.letters)
        # Without evidence, EM fades a motif out. It is more use to keep it, as a guess.
        fewest = max(start.density * self.letters * 0.7, 2)
        for step in range(steps):
            flanks = reframes and step % STEPS_PER_REFRAMING == 0
            bound, counts = fitter.step(flanks)
            bounds.append(bound)
            settled = bound < best.evidence + SETTLED
            if step and bound < 0 and fitter.expected_sites < fewest:
                break
            if bound > best.evidence:
                best = Candidate(counts, start.tied, fitter.expected_sites / self.letters, bound)
            if flanks and (reframed := fitter.reframed(start.tied))[1] > SETTLED:
                fitter.load(reframed[0], start.tied, fitter.expected_sites)
            elif settled and flanks == reframes:
                break
        traced = tuple(bounds) if self.settings.algorithm == "em" else ()
        return best._replace(trace=start.trace + traced)

    def with_symmetry(self, candidate: Candidate, tied: bool) -> tuple[Candidate, float]:
        """The best free or tied span of a candidate's sites, and what it gains on the candidate."""
        self.fitter.load(candidate.counts, candidate.tied, candidate.density * self.letters)
        self.fitter.step(True)
        counts, gain = self.fitter.reframed(tied, len(candidate.counts) + 6)
        return candidate._replace(counts=counts, tied=tied), gain

    def likely_sites(self, candidate: Candidate) -> Sites:
        """The best window of each slot, or under "anr" every window that beats its neighbours."""
        self.fitter.load(candidate.counts, candidate.tied, candidate.density * self.letters)
        return Sites(*self.fitter.likely_sites())

    def _rate_prior(self, start: Candidate) -> tuple[float, float]:
        return 1 + min(KEEP, start.density * self.letters), 1

    def _sample(self, start: Candidate, sweeps: int) -> Candidate:
        if start.counts.any():
            self.sampler.place(start.counts, start.tied, start.density * self.letters)
        else:
            self.sampler.scatter(len(start.counts), start.tied)
        trace = np.empty(sweeps)
        made = self.sampler.run(trace, PATIENCE, HOLD if start.evidence == -math.inf else 0, GROW)
        counts = self.sampler.counts()
        density = counts[0].sum() / self.letters
        return Candidate(counts, start.tied, density, trace=(*start.trace, *trace[:made].tolist()))


KEEP = 8
HOLD = 6
GROW = True
