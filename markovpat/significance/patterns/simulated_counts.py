"""The count of a frequent pattern, in sequences simulated from the model."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from markovpat.arrays import Floats
from markovpat.markov.chain import Chain
from markovpat.markov.simulation import simulate_sequences
from markovpat.sequences.collection import Sequences
from markovpat.significance.patterns.counting import Mode, Sites, all_sites
from markovpat.significance.patterns.growth import Growth
from markovpat.significance.patterns.layout import Layout
from markovpat.significance.patterns.pattern import Pattern

_SIMULATED_PER_LETTER = 32
_FEWEST_LETTERS, _MOST_LETTERS, _BLOCK_LETTERS = 2**25, 2**27, 2**21
_FEWEST_MATCHES = 400


class Simulation:
    """Records long enough to show both how a count sets out and how it goes on."""

    def __init__(self, pattern: Pattern, chain: Chain, layout: Layout, mode: Mode) -> None:
        self._pattern, self._chain, self._mode = pattern, chain, mode._replace(circular=False)
        enough = max(2048, 12 * pattern.longest)
        self._length = 6 * math.ceil(min(int(layout.lengths.max()) + pattern.shortest, enough) / 6)
        letters = _SIMULATED_PER_LETTER * layout.stretches.letters
        self._letters = min(max(letters, _FEWEST_LETTERS), _MOST_LETTERS)

    def growth(self) -> Growth | None:
        """The moments of the count in every prefix of a record, if enough matches show them."""
        length = self._length
        counts, squares, records = np.zeros(length + 1), np.zeros(length + 1), 0
        for block, sites in self._blocks(self._letters, length):
            earlier = np.arange(len(sites.ends)) - np.searchsorted(sites.records, sites.records)
            counts += np.bincount(sites.ends, minlength=length + 1)
            squares += np.bincount(sites.ends, 2 * earlier + 1, minlength=length + 1)
            records += len(block)
        if counts.sum() < _FEWEST_MATCHES:
            return None
        mean = counts.cumsum() / records
        variance = np.maximum(squares.cumsum() / records - mean**2, 0)
        # Slopes are taken over whole codons, from where the record's start no longer matters.
        settled = min(3 * self._pattern.longest, length // 2)
        later = length - settled
        if self._mode.counting == "presence":
            # No sample shows that a match is certain, so half a record is held to lack one.
            mean *= records / (records + 0.5)
            hazard = math.log((1 - mean[settled]) / (1 - mean[-1])) / later
            return Growth(mean, variance, hazard, 0.0, counts.sum() ** -0.5)
        error = math.sqrt(variance[-1] / records) / mean[-1]
        # A self-fitted model may explain nearly all of the variance, so that must not fall short.
        variance *= 1 + 2 * math.sqrt(2 / records)
        spread = max(variance[-1] - variance[settled], 0) / later
        return Growth(mean, variance, (mean[-1] - mean[settled]) / later, spread, error)

    def response(self, gradient: Floats, growth: Growth) -> float:
        """d log rate of matches / d log of an estimate with this gradient.

        It is the slope of the records' counts on what each record would make of that estimate.
        """
        influence, length = self._chain.influence(gradient), self._length
        if presence := self._mode.counting == "presence":
            # Records that are sure to hold a match would show nothing.
            length = min(length, int(np.searchsorted(growth.mean, 0.6)))
        counts, estimates = [], []
        for block, sites in self._blocks(self._letters // 8, length):
            counts.append(np.bincount(sites.records, minlength=len(block)))
            estimates.append(self._mean_influence(block, influence))
        count, estimate = np.concatenate(counts), np.concatenate(estimates)
        mean = count.mean()
        # This is d mean / d log rate, times the variance that a slope is divided by.
        scale = estimate.var() * (
            -(1 - mean) * math.log1p(-mean) if presence and mean < 1 else mean
        )
        return float(np.mean(count * (estimate - estimate.mean())) / scale) if scale else 0.0

    def _blocks(self, letters: int, length: int) -> Iterator[tuple[Sequences, Sites]]:
        records = _BLOCK_LETTERS // length
        for seed in range(max(letters // _BLOCK_LETTERS, 1)):
            block = simulate_sequences(self._chain, self._pattern.alphabet, length, records, seed)
            yield block, all_sites(block, self._pattern, self._mode, measured=False)

    def _mean_influence(self, block: Sequences, influence: Floats) -> Floats:
        chain, codes = self._chain, block.codes.reshape(len(block), -1)[:, :-1]
        steps = max(codes.shape[1] - chain.order, 0)
        transitions = (np.arange(steps, dtype=np.int32) + chain.order) % chain.period
        for place in range(chain.order + 1):
            transitions = transitions * chain.size + codes[:, place : place + steps]
        return influence.ravel()[transitions].sum(axis=1) / max(steps, 1)
