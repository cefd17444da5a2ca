"""Improving candidate motifs, by the Gibbs sampler or by EM, and weighing their evidence."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from markovpat.motifs.discovery._expectation import Fitter
from markovpat.motifs.discovery._profile import Profile
from markovpat.motifs.discovery._sampler import Sampler
from markovpat.motifs.discovery._windows import Windows

if TYPE_CHECKING:
    from markovpat.arrays import Flags, Floats, Integers
    from markovpat.motifs.discovery.settings import Settings
    from markovpat.motifs.discovery.space import SearchSpace

PIECE = 100  # Under "anr" the sampler looks for one site in each piece of this many letters.
PATIENCE = 9  # Sweeps without a better state, after which a chain has converged.
BURN_IN = 6  # Sweeps in which a new chain may not narrow, or it would before it found anything.
SCATTERED_FACTOR = 8  # A chain from wholly random sites needs this many times as long.
IMAGINED_SITES = 8  # In the sampler's prior on the rate, so that a young chain does not die out.
KEPT_SHARE = 0.7  # Of the sites that a motif without evidence started EM with.
CENTRE_REACH = 6  # Half columns past a free motif's ends at which a palindrome's centre may lie.
STEPS_PER_REFRAMING = 3
SETTLED_NATS, SETTLED_SHARE = 0.05, 5e-4  # A gain below either ends EM.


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
        A lower bound on the log Bayes factor, for any motif against none.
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

    @property
    def site_count(self) -> float:
        """The expected number of sites behind the counts."""
        return float(self.counts[0].sum())

    @property
    def has_faded(self) -> bool:
        """Whether too few sites are left to make a motif."""
        return self.site_count < 1.5

    def frequencies(self) -> Floats:
        """The share of each letter in each column, which is never quite 0."""
        counts = (self.counts + self.counts[::-1, ::-1] if self.tied else self.counts) + 1e-9
        return counts / counts.sum(axis=1, keepdims=True)


class Sites(NamedTuple):
    """Possible sites: where each starts, whether it is reversed, and its probability."""

    positions: Integers
    reverse: Flags
    chances: Floats


class Climber:
    """The kernels for one space. A climber belongs to one thread."""

    def __init__(self, space: SearchSpace, settings: Settings) -> None:
        self.settings, self._space, self._letters = settings, space, space.size
        self._profile = Profile(settings.prior, settings.longest)
        self._fitter = Fitter(Windows(space), self._profile, settings.shortest, settings.sites)

    @cached_property
    def _sampler(self) -> Sampler:
        space, settings = self._space, self.settings
        if settings.sites == "anr":
            space = space.in_pieces(max(PIECE, 2 * settings.longest))
        return Sampler(Windows(space), self._profile, settings.shortest, settings.sites == "oops")

    def advance(self, start: Candidate, sweeps: int, stream: Integers) -> Candidate:
        """Run the chosen algorithm until it converges, or for ``sweeps``."""
        sampler, sites, patience = self._sampler, start.density * self._letters, PATIENCE
        sampler.restart(stream, 1 + min(sites, IMAGINED_SITES))
        if scattered := not start.counts.any():
            sampler.scatter(start.width, start.tied)
            start = start._replace(counts=sampler.counts())
            sweeps, patience = SCATTERED_FACTOR * sweeps, SCATTERED_FACTOR * patience
        if self.settings.algorithm == "em":
            return self.maximise(start, sweeps, reframes=True)
        if not scattered:
            sampler.place(start.counts, start.tied, sites)
        trace = np.empty(sweeps)
        made = sampler.run(trace, patience, BURN_IN if start.evidence == -math.inf else 0)
        counts, traced = sampler.counts(), (*start.trace, *trace[:made].tolist())
        end = Candidate(counts, start.tied, counts[0].sum() / self._letters, trace=traced)
        return self.maximise(end, 2)

    def maximise(self, start: Candidate, steps: int, reframes: bool = False) -> Candidate:
        """Make EM steps, and return the candidate that had the best evidence."""
        fitter, best, bounds = self._load(start), start._replace(evidence=-math.inf), []
        # Without evidence, EM fades a motif out. It is more use to keep it, as a guess.
        fewest = max(KEPT_SHARE * fitter.expected_sites, 2)
        for step in range(steps):
            flanks = reframes and step % STEPS_PER_REFRAMING == 0
            bound, counts = fitter.step(flanks)
            bound += self.settings.log_shape_prior(start.tied)
            if step and bound < 0 and fitter.expected_sites < fewest:
                break
            bounds.append(bound)
            negligible = max(SETTLED_NATS, SETTLED_SHARE * bound)
            settled = bound < best.evidence + negligible
            if bound > best.evidence:
                best = Candidate(counts, start.tied, fitter.expected_sites / self._letters, bound)
            if flanks and (reframed := fitter.reframed(start.tied))[1] > negligible:
                fitter.load(reframed[0], start.tied, fitter.expected_sites)
            elif settled and (flanks or not reframes):
                break
        sampled = self.settings.algorithm == "gibbs" and start.trace
        return best._replace(trace=start.trace if sampled else (*start.trace, *bounds))

    def iterate(self, start: Candidate, steps: int) -> Candidate:
        """Make so many EM steps, whatever they do to the evidence."""
        fitter, counts = self._load(start), start.counts
        for _ in range(steps):
            _, counts = fitter.step()
        return start._replace(counts=counts, density=fitter.expected_sites / self._letters)

    def with_other_symmetry(self, candidate: Candidate) -> tuple[Candidate, float]:
        """The best free span of a palindrome's sites, or the reverse, and what it gains."""
        fitter = self._load(candidate)
        fitter.step(True)
        counts, gain = fitter.reframed(not candidate.tied, candidate.width + CENTRE_REACH)
        return candidate._replace(counts=counts, tied=not candidate.tied), gain

    def likely_sites(self, candidate: Candidate) -> Sites:
        """The best window of each slot, or under "anr" every window that beats its neighbours."""
        return Sites(*self._load(candidate).likely_sites())

    def _load(self, candidate: Candidate) -> Fitter:
        self._fitter.load(candidate.counts, candidate.tied, candidate.density * self._letters)
        return self._fitter
