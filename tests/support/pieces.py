"""Tiny pieces, so that short test sequences cross as many boundaries as a genome does."""

import io
from unittest.mock import patch


def piece_size(size):
    """Within this context, files are read and records are cut this many bytes at a time."""
    return patch("markovpat.sequences.records.PIECE_SIZE", size)


def fasta(texts, width=7):
    lines = []
    for number, text in enumerate(texts):
        lines.append(f">r{number} a description")
        lines += [text[start : start + width] for start in range(0, len(text), width)]
    return "\n".join([*lines, ""]).encode()


def past_the_head(text):
    """A file whose text starts after the first chunk, which is large whatever the piece size."""
    return io.BytesIO(b";" + b"-" * (2**18 - 2) + b"\n" + text)
