"""The search for one motif: a tournament in which ever fewer chains run for ever longer.

Random starts run first in a nursery of a few sequences, where they are cheap and a common motif
shows as well as anywhere. The best of them meet the word starts in short heats on a larger sample.
A few finalists run to convergence, and the winner is refined on everything.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from markovpat.motifs.discovery.chains import Candidate, Climber
from markovpat.motifs.discovery.chimeras import larger_part
from markovpat.motifs.discovery.control import log_contrast_pvalue
from markovpat.motifs.discovery.likeness import distinct
from markovpat.motifs.discovery.palindromes import accepts_tying
from markovpat.motifs.discovery.starts import random_starts, word_start
from markovpat.motifs.discovery.words import exceptional_words
from markovpat.parallel import map_in_order
from markovpat.seeds import seed_sequence

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from markovpat.arrays import Integers
    from markovpat.markov.model import MarkovModel
    from markovpat.motifs.discovery.settings import Settings
    from markovpat.motifs.discovery.space import SearchSpace

SAMPLE_LETTERS = 500_000
CONVINCING = 10  # Nats of evidence.
NURSERY_LETTERS, NURSERY_SLOTS = 10_000, 20  # It has at least as many of each.
SAMPLE_PIECE = 2_000  # A longer record is sampled in pieces.
WORD_STARTS, FINALISTS = 24, 4
NURSERY_SWEEPS, HEAT_SWEEPS, FINAL_SWEEPS, EM_STEPS = 30, 6, 30, 20
VAGUENESS_COST, SITES_BONUS = 8, 2  # See _rank. Of those tried, best on weak planted motifs.
HOPELESS_NATS, HOPELESS_SHARE = 30, 0.5  # No chain makes up for a loss by tying as large as this.
MAX_SPLITS = 3
_TASK_LETTERS = 4_000_000


class Search:
    """Finds one motif after another, carrying each round's runners-up into the next."""

    def __init__(
        self,
        settings: Settings,
        control: SearchSpace | None,
        threads: int | None,
        executor: Executor | None,
    ) -> None:
        self.settings, self.control = settings, control
        self._threads, self._executor = threads, executor
        self._random = np.random.default_rng(seed_sequence(settings.seed))
        self._runners_up: list[Candidate] = []

    def best(self, space: SearchSpace, null: MarkovModel, found: Sequence[Candidate]) -> Candidate:
        """The best motif in a space, refined on all of it; if possible, unlike those found."""
        settings = self.settings
        # A letter costs more with a wide motif, or an alphabet that the vector kernel cannot take.
        cost = max(settings.longest / 30, 1) * (1 if len(settings.alphabet) == 4 else 3)
        sample = self._sample(space, SAMPLE_LETTERS / cost)
        words = []
        if settings.word_starts:
            words = exceptional_words(space, self.control, null, settings, WORD_STARTS)
        starts = [word_start(word, space, settings) for word in words]
        winner = self._finals(sample, self._heats(sample, self._runners_up + starts), found)
        if sample is not space and winner.evidence < CONVINCING:
            # A motif may be too rare to show in the sample, and yet plain in the whole.
            field = self._on_everything(space, [winner, *starts[: WORD_STARTS // 2]])
            (winner,) = distinct(field, found, 1, settings) or field[:1]
        if sample is not space:
            winner = Climber(space, settings).maximise(winner, EM_STEPS, reframes=True)
        return winner

    def _finals(
        self, sample: SearchSpace, field: list[Candidate], found: Sequence[Candidate]
    ) -> Candidate:
        finalists = distinct(field, found, FINALISTS, self.settings) or field[:1]
        finalists = self._race(sample, finalists, FINAL_SWEEPS, final=True)
        if self.control is not None:
            control = self._sample(self.control, SAMPLE_LETTERS)
            finalists.sort(key=partial(self._contrast, sample, control))
        winner, *others = distinct(finalists, found, FINALISTS, self.settings) or finalists[:1]
        self._runners_up = [other._replace(trace=()) for other in others]
        return self._unblended(winner, sample)

    def _on_everything(self, space: SearchSpace, starts: list[Candidate]) -> list[Candidate]:
        """Give each start a few EM steps. This stays local: the space is too large to send."""

        def climb(start: Candidate) -> Candidate:
            return Climber(space, self.settings).maximise(start, 3, reframes=True)

        return sorted(map_in_order(climb, starts, threads=self._threads), key=_rank)

    def _heats(self, sample: SearchSpace, starts: list[Candidate]) -> list[Candidate]:
        settings, slot_letters = self.settings, min(sample.size / len(sample.firsts), SAMPLE_PIECE)
        nursery = self._sample(sample, max(NURSERY_LETTERS, NURSERY_SLOTS * slot_letters))
        restarts = random_starts(nursery, settings, settings.restarts, self._random)
        if nursery is sample:
            return self._race(sample, starts + restarts, NURSERY_SWEEPS)
        grown = distinct(self._race(nursery, restarts, NURSERY_SWEEPS), [], FINALISTS, settings)
        return self._race(sample, starts + [one._replace(trace=()) for one in grown], HEAT_SWEEPS)

    def _unblended(self, candidate: Candidate, sample: SearchSpace) -> Candidate:
        climber = Climber(sample, self.settings)
        for _ in range(MAX_SPLITS if candidate.evidence > 0 else 0):
            part = larger_part(candidate, climber.likely_sites(candidate), sample, self.settings)
            if part is None:
                break
            candidate = climber.maximise(part, 5, reframes=True)
        return candidate

    def _contrast(self, sample: SearchSpace, control: SearchSpace, candidate: Candidate) -> float:
        log_pvalue = log_contrast_pvalue(candidate, sample, control, self.settings)
        return max(log_pvalue, -candidate.evidence)

    def _sample(self, space: SearchSpace, letters: float) -> SearchSpace:
        """About so many letters of a space, or the space itself if it is not much larger."""
        if space.size <= 1.25 * letters:
            return space
        pieces = space.in_pieces(SAMPLE_PIECE).with_room_for(self.settings.shortest)
        order = self._random.permutation(len(pieces.firsts))
        count = np.cumsum(pieces.usable[order]).searchsorted(letters)
        sample = pieces.sample(np.sort(order[:count])).with_room_for(self.settings.shortest)
        return sample if len(sample.firsts) > 1 else space

    def _race(
        self, space: SearchSpace, starts: list[Candidate], sweeps: int, final: bool = False
    ) -> list[Candidate]:
        """Run a chain from each start, on a random stream of its own. The best come first."""
        streams = self._random.integers(1, 2**64, (len(starts), 4), dtype=np.uint64)
        entries = list(zip(starts, streams, strict=True))
        step = max(_TASK_LETTERS // (sweeps * space.size), 1)
        tasks = (entries[first : first + step] for first in range(0, len(entries), step))
        run = partial(_run_chains, space, self.settings, sweeps, final)
        batches = map_in_order(run, tasks, threads=self._threads, executor=self._executor)
        return sorted((end for batch in batches for end in batch), key=_rank)


def _rank(candidate: Candidate) -> tuple[bool, float]:
    """Most evidence first, but a little in favour of sharp columns and many sites.

    A vague or rare motif changes the background little, so its evidence is never very low, and it
    would beat any real motif that is too weak to be significant.
    """
    laws = candidate.frequencies()
    bonus = SITES_BONUS * math.log1p(candidate.site_count)
    entropy = -(laws * np.log(laws)).sum() / candidate.width
    return candidate.has_faded, VAGUENESS_COST * entropy - bonus - candidate.evidence


def _run_chains(
    space: SearchSpace,
    settings: Settings,
    sweeps: int,
    final: bool,
    entries: list[tuple[Candidate, Integers]],
) -> list[Candidate]:
    climber = Climber(space, settings)
    run = partial(_run_final, climber) if final else climber.advance
    return [run(start, sweeps, stream) for start, stream in entries]


def _run_final(climber: Climber, start: Candidate, sweeps: int, stream: Integers) -> Candidate:
    """Run a finalist to convergence, then do the same with the other symmetry, and choose."""
    best = min(start, climber.advance(start, sweeps, stream), key=_rank)
    best = climber.maximise(best, EM_STEPS, reframes=True)
    if len(climber.settings.symmetries) == 1:
        return best
    other, gain = climber.with_other_symmetry(best)
    if other.tied and -gain > HOPELESS_NATS + HOPELESS_SHARE * best.evidence:
        return best
    other = climber.maximise(climber.advance(other, sweeps // 2, stream), EM_STEPS, reframes=True)
    if best.has_faded or other.has_faded:
        return min(best, other, key=_rank)
    free, tied = (other, best) if best.tied else (best, other)
    return tied if accepts_tying(free, tied, climber.settings) else free
