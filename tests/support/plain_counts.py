"""Counting words and spaced pairs the plain way, on strings."""

import re
from collections import Counter


def reverse_complement(word):
    return word[::-1].translate(str.maketrans("ACGT", "TGCA"))


def straighten(text, span):
    """A circle as a line: opened at its first break if it has one, else read round again."""
    if "X" in text or not text:
        return text[text.find("X") :] + text[: text.find("X")]
    return (text * span)[: len(text) + span - 1]


def count_plainly(
    texts, length, *, spacing=None, strands="forward", counting="overlapping", circular=False
):
    """Counts by word, or by the two words of a pair joined. X is the only break.

    On both strands a word's occurrences go to it or its reverse complement, whichever is first.
    """
    span = length if spacing is None else 2 * length + spacing
    counts = Counter()
    for text in texts:
        text, free_from = straighten(text, span) if circular else text, {}
        for start in range(len(text) - span + 1):
            window = text[start : start + span]
            word = window if spacing is None else window[:length] + window[-length:]
            word = min(word, reverse_complement(word)) if strands == "both" else word
            if "X" in window or start < free_from.get(word, 0):
                continue
            counts[word] += 1
            pause = {"overlapping": 0, "non-overlapping": span, "presence": len(text)}[counting]
            free_from[word] = start + pause
    return counts


def stretch_lengths(texts):
    return Counter(len(run) for text in texts for run in re.findall("[^X]+", text))
