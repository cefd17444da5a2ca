"""Drawing sequences from a chain, or only the counts of their transitions."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from markovpat.arrays import Floats, Integers
from markovpat.errors import DataError, LimitError, check_integer
from markovpat.markov._simulation import count_walk, count_walks, draw_letters, fill_cells
from markovpat.markov.chain import Chain
from markovpat.parallel import Progress
from markovpat.seeds import seed_sequence, seed_words
from markovpat.sequences.alphabet import BREAK, Alphabet
from markovpat.sequences.collection import Sequences

MAX_SIMULATED_LETTERS = 2**33
"""For sequences held in memory. `simulate_fasta` streams any number."""

_LINE_LETTERS = 80
_BLOCK_LETTERS = _LINE_LETTERS * 2**15
_BLOCK_RECORDS = 2**15
_WALK_STEPS = 2**22
_SHORT_WALK = 2**17
_PIECES = 8
# Eight exponential waits exceed 6 times their mean total with a chance of 2e-13.
_RETURN_MARGIN = 6


class Block(NamedTuple):
    """Letters of consecutive records, one to a row, from ``offset`` in each."""

    record: int
    offset: int
    codes: Integers


class Walker:
    """A chain laid out for drawing letters. Every walk starts a record from the stationary law."""

    def __init__(self, chain: Chain) -> None:
        self._chain, self._size, self._order = chain, chain.size, chain.order
        self._cells = np.empty((chain.transitions.size, 4), np.uint32)
        fill_cells(chain.transitions, chain.successors, self._cells)
        # A record starts in phase 0, so its first context is followed by this phase.
        self._first_state = chain.order % chain.period * chain.contexts
        self._cumulative = np.cumsum(chain.stationary[self._first_state :][: chain.contexts])

    def count(self, steps: int, generator: np.random.Generator) -> Floats:
        """``counts[state, letter]`` of a walk, whose letters are never held.

        A long walk is drawn as several pieces at once. They all start at the likeliest state, the
        hub, and all but the last go on until they are back there, so that they join into one walk.
        """
        counts, words = np.zeros(len(self._cells)), generator.bit_generator.random_raw(4)
        state = int(self._starts(1, generator)[0])

        def walk(state: int, limit: int, goal: int = -1) -> tuple[int, int]:
            left = limit
            while left and state != goal:
                stride = min(left, _WALK_STEPS)
                state, taken = count_walk(
                    self._cells, self._size, state, words, stride, goal, counts
                )
                left -= taken
            return state, left

        if steps > _SHORT_WALK and steps > 2 * self._reserve:
            hub = int(self._chain.stationary.argmax())
            state, steps = walk(state, steps, hub)
            each = max(steps - int(self._reserve), 0) // _PIECES
            states = np.full(_PIECES, state, np.int32)
            for done in range(0, each, stride := _WALK_STEPS // _PIECES):
                count_walks(
                    self._cells, self._size, states, words, min(stride, each - done), counts
                )
            state, *others = states.tolist()
            steps -= each * _PIECES
            for other in others:
                _, steps = walk(other, steps, hub)
        walk(state, steps)
        return counts.reshape(self._chain.transitions.shape)

    @cached_property
    def _reserve(self) -> float:
        """The steps kept for the pieces' returns: several times the mean that they need."""
        law = self._chain.stationary
        hub = law.argmax()
        try:
            wait = self._chain.poisson(np.arange(len(law)) == hub)[hub] / law[hub]
        except DataError:  # Some states never lead to the hub.
            return math.inf
        return _RETURN_MARGIN * _PIECES * (float(wait) + self._chain.period)

    def blocks(self, length: int, records: int, seed: int) -> Iterator[Block]:
        """Records in blocks of bounded size: several short ones, or a piece of a long one."""
        generator, words = np.random.default_rng(seed_sequence(seed, 0)), seed_words(seed, 1)
        together = min(max(_BLOCK_LETTERS // max(length, 1), 1), _BLOCK_RECORDS)
        for record in range(0, records, together):
            states = self._starts(min(together, records - record), generator)
            for offset in range(0, max(length, 1), _BLOCK_LETTERS):
                codes = np.empty((len(states), min(_BLOCK_LETTERS, length - offset)), np.uint8)
                spelt = 0 if offset else min(self._order, length)
                for place in range(spelt):
                    codes[:, place] = states // self._size ** (self._order - 1 - place) % self._size
                draw_letters(self._cells, self._size, states, words, codes[:, spelt:])
                yield Block(record, offset, codes)

    def _starts(self, count: int, generator: np.random.Generator) -> Integers:
        draws = generator.random(count) * self._cumulative[-1]
        contexts = np.searchsorted(self._cumulative[:-1], draws, side="right")
        return (self._first_state + contexts).astype(np.int32)


def simulate_sequences(
    chain: Chain, alphabet: Alphabet, length: int, records: int, seed: int
) -> Sequences:
    """Independent records, held in memory."""
    length, records = check_integer("length", length), check_integer("records", records, 1)
    if records * (length + 1) > MAX_SIMULATED_LETTERS:
        raise LimitError(
            f"at most {MAX_SIMULATED_LETTERS:,} letters (MAX_SIMULATED_LETTERS) are simulated in "
            "memory; the command 'markovpat simulate' streams any number"
        )
    codes = np.empty((records, length + 1), np.uint8)
    codes[:, -1] = BREAK
    for record, offset, block in Walker(chain).blocks(length, records, seed):
        codes[record : record + len(block), offset : offset + block.shape[1]] = block
    starts = np.arange(records + 1, dtype=np.int64) * (length + 1)
    names = [_record_name(record) for record in range(records)]
    return Sequences.from_codes(codes.ravel(), starts, names, alphabet)


def simulate_fasta(
    chain: Chain,
    alphabet: Alphabet,
    length: int,
    records: int,
    seed: int,
    progress: Progress | None = None,
) -> Iterator[bytes]:
    """The records of `simulate_sequences` as FASTA text, in pieces of bounded size."""
    length, records = check_integer("length", length), check_integer("records", records, 1)
    letters = alphabet.letters.encode().ljust(BREAK + 1, b"\n")
    for first, offset, block in Walker(chain).blocks(length, records, seed):
        if progress is not None:
            progress("simulating", first * length + offset + block.size, records * length)
        bodies = _break_lines(block)
        text, width = bodies.tobytes().translate(letters), bodies.shape[1]
        if offset:
            yield text
            continue
        yield b"".join(
            b">%b\n%b" % (_record_name(first + row).encode(), text[row * width : (row + 1) * width])
            for row in range(len(block))
        )


def _record_name(record: int) -> str:
    return f"simulated_{record + 1}"


def _break_lines(codes: Integers) -> Integers:
    """The rows with a BREAK after each line's worth of letters, and after the last letter."""
    records, length = codes.shape
    lines, rest = divmod(length, _LINE_LETTERS)
    result = np.full((records, lines + 1, _LINE_LETTERS + 1), BREAK, np.uint8)
    result[:, :lines, :-1] = codes[:, : length - rest].reshape(records, lines, _LINE_LETTERS)
    result[:, lines, :rest] = codes[:, length - rest :]
    return result.reshape(records, -1)[:, : length + lines + (rest > 0)]
