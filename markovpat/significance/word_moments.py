"""The moments of word counts in bulk, with no automaton and no covariance matrix."""

from __future__ import annotations

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from markovpat.arrays import Floats, Integers
from markovpat.markov.chain import Chain
from markovpat.sequences.stretches import Stretches
from markovpat.significance._word_moments import Overlaps, WordKernel
from markovpat.significance.scoring import Moments

# Z's distant part is tabulated whole up to this many states. Past that, only for the contexts that
# some other reaches with this chance in `order` steps: elsewhere it moves sigma by under 1%.
_ALL_COLUMNS = 300
_STICKY = 0.02
_DISTANT_ENTRIES = 2**19

_tables: WeakKeyDictionary[Chain, tuple[Floats, Floats, Integers, Floats]] = WeakKeyDictionary()


def longest_word(size: int) -> int:
    """The most letters that fit one integer: 31 bases, or 12 amino acids."""
    return 63 // (size - 1).bit_length()


def windows_by_phase(stretches: Stretches, length: int, period: int) -> Floats:
    """How many windows start in each phase, for stretches that start in phase 0."""
    windows = stretches.windows_each(length)
    return np.array(
        [(windows + period - 1 - phase) // period @ stretches.counts for phase in range(period)],
        dtype=np.float64,
    )


class WordMoments:
    """Moments of the overlapping counts of words of one length, given by their indices.

    Parameters
    ----------
    chain : Chain
    length : int
        From the chain's order up to `longest_word`.
    stretches : Stretches
        Where the words are counted.
    strands : {"forward", "both"}
    symmetric : bool
        Whether the chain was fitted to both strands.
    phase : int, optional
        For a periodic chain: count only the words that start in this phase.
    """

    def __init__(
        self,
        chain: Chain,
        length: int,
        stretches: Stretches,
        *,
        strands: str = "forward",
        symmetric: bool = False,
        phase: int | None = None,
    ) -> None:
        both = strands == "both"
        if not max(chain.order, 1) <= length <= longest_word(chain.size):
            raise ValueError(f"no closed form for {length} letters at order {chain.order}")
        if phase not in (None, *range(chain.period)) or ((both or symmetric) and chain.size != 4):
            raise ValueError("the phase or the strands do not suit the chain")
        self._chain, self._length, self._stretches = chain, length, stretches
        windows = windows_by_phase(stretches, length, chain.period)
        self._options = (chain, length, windows, phase, both, symmetric)

    def expected(self, words: Integers) -> Floats:
        """The expected counts alone, which is far quicker for a new chain."""
        expected = np.empty(len(words))
        WordKernel(*self._options).fill_expected(self._checked(words), expected)
        return expected

    def __call__(self, words: Integers, overlaps: Overlaps = Overlaps.NET) -> Moments:
        """All the moments. ``overlaps`` says what the clumps describe."""
        moments = np.empty((7, len(words)))
        scratch = np.zeros(self._chain.transitions.size + 2 * self._chain.states)
        self._kernel.fill_moments(self._checked(words), overlaps, scratch, moments)
        return Moments(moments[0], moments[1], moments[2], moments[3:])

    def _checked(self, words: Integers) -> Integers:
        words = np.ascontiguousarray(words, dtype=np.int64).view(np.uint64)
        if len(words) and int(words.max()) >= self._chain.size**self._length:
            raise ValueError(f"{words.max()} is not the index of a word of {self._length} letters")
        return words

    @cached_property
    def _kernel(self) -> WordKernel:
        spans = np.arange(self._length, 2 * self._length + 1)
        lengths, closed = self._stretches.lengths, self._stretches.closed
        pairs = np.maximum(lengths - np.outer(spans - 1, ~closed), 0) @ self._stretches.counts
        kernel = WordKernel(*self._options)
        kernel.prepare(*_chain_tables(self._chain), pairs / max(pairs[0], 1))
        return kernel


def _chain_tables(chain: Chain) -> tuple[Floats, Floats, Integers, Floats]:
    """1 / μπ - 1 / μ, 1 / μ, and Σ_{t>=order} (Π^t - μ) / μ for the columns where it matters."""
    if chain not in _tables:
        state_rarity = _reciprocal(chain.stationary)
        states = np.arange(chain.states) if chain.states <= _ALL_COLUMNS else _sticky_states(chain)
        column_of = np.full(chain.states, -1, dtype=np.int32)
        column_of[states] = np.arange(len(states))
        distant: Floats = np.zeros((chain.states, len(states)))
        if len(states):
            distant[states, column_of[states]] = state_rarity[states]
            for _ in range(chain.order):
                distant = chain.backward(distant)
            distant = chain.poisson(distant)
        rarity = _reciprocal(chain.frequencies) - state_rarity[:, None]
        _tables[chain] = rarity, state_rarity, column_of, distant.T.ravel()
    return _tables[chain]


def _sticky_states(chain: Chain) -> Integers:
    """The states that can stay likely after the context has turned over, likeliest first."""
    best = (chain.stationary > 0).astype(np.float64)
    for _ in range(chain.order):
        moves = (best[:, None] * chain.transitions).reshape(chain.period, chain.size, -1)
        best = np.roll(moves.max(axis=1), 1, axis=0).ravel()
    sticky = np.flatnonzero(best > _STICKY)
    return sticky[np.argsort(-best[sticky], kind="stable")[: _DISTANT_ENTRIES // chain.states]]


def _reciprocal(chances: Floats) -> Floats:
    return np.divide(1, chances, out=np.zeros(chances.shape), where=chances > 1e-300)
