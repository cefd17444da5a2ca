"""The search for one motif: a tournament in which ever fewer chains run for ever longer."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from markovpat.motifs.discovery.chains import Candidate, Climber
from markovpat.motifs.discovery.likeness import distinct
from markovpat.motifs.discovery.palindromes import accepts_tying
from markovpat.motifs.discovery.starts import random_starts, word_starts
from markovpat.parallel import map_in_order
from markovpat.seeds import seed_sequence

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from numpy.typing import NDArray

    from markovpat.markov.model import MarkovModel
    from markovpat.motifs.discovery.settings import Settings
    from markovpat.motifs.discovery.space import SearchSpace

SAMPLE_LETTERS = 500_000
NURSERY_LETTERS = 20_000
SAMPLE_PIECE = 2_000
WORD_STARTS = 24
FINALISTS = 4
NURSERY_SWEEPS, HEAT_SWEEPS, FINAL_SWEEPS = 30, 6, 30
RESTARTS = 100
EM_STEPS = 20
_TASK_LETTERS = 4_000_000


class Search:
    """Finds one motif after another, carrying each round's runners-up into the next."""

    FINALISTS = FINALISTS

    def __init__(
        self,
        settings: Settings,
        background: MarkovModel,
        control: SearchSpace | None,
        threads: int | None,
        executor: Executor | None,
    ) -> None:
        self.settings, self.background, self.control = settings, background, control
        self.threads, self.executor = threads, executor
        self.random = np.random.default_rng(seed_sequence(settings.seed))
        self.runners_up: list[Candidate] = []

    def best(self, space: SearchSpace, found: Sequence[Candidate]) -> Candidate:
        """The best motif in a space, refined on all of it; if possible, unlike those found."""
        settings = self.settings
        sample = self._sample(space, SAMPLE_LETTERS)
        nursery = self._sample(sample, NURSERY_LETTERS)
        starts = self.runners_up
        if settings.word_starts:
            starts = starts + word_starts(space, self.background, settings, WORD_STARTS)
        restarts = random_starts(nursery, settings, settings.restarts or RESTARTS, self.random)
        if nursery is sample:
            field = self._race(sample, starts + restarts, NURSERY_SWEEPS)
        else:
            grown = distinct(self._race(nursery, restarts, NURSERY_SWEEPS), [], FINALISTS, settings)
            field = self._race(sample, starts + grown, HEAT_SWEEPS)
        finalists = distinct(field, found, FINALISTS, settings) or field[:1]
        finalists = self._race(sample, finalists, FINAL_SWEEPS, polish=True)
        winner, *self.runners_up = distinct(finalists, found, FINALISTS, settings) or finalists[:1]
        if sample is space:
            return winner
        return Climber(space, settings).maximise(winner, EM_STEPS, reframes=True)

    def _sample(self, space: SearchSpace, letters: int) -> SearchSpace:
        if space.size <= 1.25 * letters:
            return space
        pieces = space.in_pieces(SAMPLE_PIECE)
        order = self.random.permutation(len(pieces.firsts))
        count = np.cumsum(pieces.usable[order]).searchsorted(letters)
        return pieces.sample(np.sort(order[:count]))

    def _race(
        self, space: SearchSpace, starts: list[Candidate], sweeps: int, polish: bool = False
    ) -> list[Candidate]:
        """Run a chain from each start, on a random stream of its own. The best come first."""
        streams = self.random.integers(1, 2**64, (len(starts), 4), dtype=np.uint64)
        entries = list(zip(starts, streams, strict=True))
        step = max(_TASK_LETTERS // (sweeps * space.size), 1)
        tasks = (entries[first : first + step] for first in range(0, len(entries), step))
        run = partial(_run_chains, space, self.settings, sweeps, polish)
        batches = map_in_order(run, tasks, threads=self.threads, executor=self.executor)
        return sorted((end for batch in batches for end in batch), key=_rank)


def _rank(candidate: Candidate) -> tuple[bool, float]:
    return candidate.counts[0].sum() < 1.5, -candidate.evidence


def _run_chains(
    space: SearchSpace,
    settings: Settings,
    sweeps: int,
    polish: bool,
    entries: list[tuple[Candidate, NDArray[np.uint64]]],
) -> list[Candidate]:
    climber = Climber(space, settings)
    if not polish:
        return [climber.advance(start, sweeps, stream) for start, stream in entries]
    return [_polish(climber, start, sweeps, stream) for start, stream in entries]


def _polish(
    climber: Climber, start: Candidate, sweeps: int, stream: NDArray[np.uint64]
) -> Candidate:
    """Run a finalist to convergence, and keep the other symmetry if its evidence is greater."""
    best = min(start, climber.advance(start, sweeps, stream), key=_rank)
    best = climber.maximise(best, EM_STEPS, reframes=True)
    if len(climber.settings.symmetries) == 1:
        return best
    other, gain = climber.with_symmetry(best, not best.tied)
    if not best.tied and gain < -0.3 * best.evidence - 30:
        return best
    other = climber.maximise(climber.advance(other, sweeps // 2, stream), EM_STEPS, reframes=True)
    free, tied = (other, best) if best.tied else (best, other)
    return tied if accepts_tying(free, tied, climber.settings.prior) else free
