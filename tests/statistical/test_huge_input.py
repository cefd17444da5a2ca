import io

import pytest

import markovpat as mp

pytestmark = pytest.mark.statistical


class Repeated(io.RawIOBase):
    """A FASTA record whose body is one block many times over, made as it is read."""

    def __init__(self, block, copies):
        self.blocks = iter([b">huge\n", *[block] * copies])
        self.current = io.BytesIO()

    def readable(self):
        return True

    def readinto(self, buffer):
        if not (size := self.current.readinto(buffer)):
            self.current = io.BytesIO(next(self.blocks, b""))
            size = self.current.readinto(buffer)
        return size


@pytest.mark.parametrize("length", [4, 12])
def test_a_word_counted_more_than_two_to_the_32_times(length):
    run, copies = 2**20, 2**12 + 1
    counts = mp.count_words(Repeated(b"A" * run + b"C\n", copies), length)
    assert counts["A" * length] == (run - length + 1) * copies > 2**32
    assert counts["C" + "A" * (length - 1)] == copies - 1
    assert counts.stretches.lengths.tolist() == [(run + 1) * copies]
    assert counts.shorter(1).forward.tolist() == [run * copies, copies, 0, 0]
    assert counts.forward.sum() == counts.windows
