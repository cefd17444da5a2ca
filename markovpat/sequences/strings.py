"""Encoding sequences that are already in memory: strings, and other libraries' records."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import Any

import numpy as np

from markovpat.errors import DataError, UsageError
from markovpat.sequences import records
from markovpat.sequences._parser import INVALID
from markovpat.sequences.alphabet import BREAK, Alphabet
from markovpat.sequences.encoding import SAMPLE_SIZE, Composition, Encoding, code_table
from markovpat.sequences.packed import Names, starts_of
from markovpat.sequences.records import Records

# Marks that stand in the translated text until they are found and dealt with.
_STRAY, _END = 253, 254


def read_strings(items: Iterable[Any], encoding: Encoding) -> Iterator[Records]:
    """Yield the pieces of strings, records, (name, sequence) pairs, or a mapping by name."""
    count = 0
    for names, texts in _batches(items.items() if isinstance(items, Mapping) else items):
        text = "\0".join([*texts, ""]).encode(errors="replace")
        if count == 0 and (cause := encoding.settle(_sample(text))):
            raise DataError(cause)
        batch = _encode(text, texts, names, encoding)
        if cause := encoding.find_misfit(batch):
            raise DataError(cause)
        yield from records.cut(batch)
        count += len(texts)


def _batches(items: Iterable[Any]) -> Iterator[tuple[Names, list[str]]]:
    """Group the items by about a piece's worth of letters."""
    items, count, step = iter(items), 0, 1
    names: list[bytes] = []
    texts: list[str] = []
    size = 0
    while group := list(islice(items, step)):
        group_names, group = _unpack_all(group, count + 1)
        names.append(group_names.lines)
        texts += group
        added = sum(map(len, group)) + len(group)
        count, size = count + len(group), size + added
        step = max(1, min(8 * step, 4096, step * records.PIECE_SIZE // added))
        if size >= records.PIECE_SIZE:
            yield Names(b"".join(names)), texts
            names, texts, size = [], [], 0
    if texts:
        yield Names(b"".join(names)), texts


def _unpack_all(items: list[Any], first: int) -> tuple[Names, list[str]]:
    """The names and the letters of items, with no Python step for each if they are plain str."""
    kinds = set(map(type, items))
    if kinds == {str}:
        return Names.numbered(first, len(items)), items
    is_named = kinds == {tuple} and set(map(len, items)) == {2}
    if not is_named or set(map(type, map(itemgetter(1), items))) != {str}:
        items = [_unpack(item, number) for number, item in enumerate(items, first)]
    return Names.of(map(itemgetter(0), items)), list(map(itemgetter(1), items))


def _unpack(item: Any, number: int) -> tuple[object, str]:
    """The name and the letters of one item."""
    name: object = f"sequence{number}"
    if isinstance(item, tuple) and len(item) == 2:
        name, item = item
        return name, _unpack(item, number)[1]
    if hasattr(item, "seq"):  # Biopython's SeqRecord.
        given, item = getattr(item, "id", None), item.seq
        name = name if given in (None, "", "<unknown id>") else given
    elif hasattr(item, "sequence"):  # The records of dnaio and pysam.
        name, item = getattr(item, "id", None) or item.name, item.sequence
    if isinstance(item, str):
        return name, item
    if not isinstance(item, bytes | bytearray) and not hasattr(item, "defined"):
        raise UsageError(f"{name}: expected a str or a sequence record, got {type(item).__name__}")
    if not getattr(item, "defined", True):  # Biopython's Seq, when only its length is known.
        raise DataError(f"{name}: the record has a length but no letters")
    return name, bytes(item).decode(errors="replace")


def _sample(text: bytes) -> Composition:
    sample = Composition()
    for start in range(0, len(text), SAMPLE_SIZE):
        sample.add(text[start : start + SAMPLE_SIZE])
        if sample.is_enough:
            break
    return sample


@lru_cache(maxsize=32)
def _translation(alphabet: Alphabet, mask_lowercase: bool) -> tuple[bytes, bytes]:
    """The arguments of `bytes.translate` that encode text and drop blanks and gaps."""
    table = code_table(alphabet, mask_lowercase)
    dropped = bytes(np.flatnonzero(table < INVALID).tolist()) + b"\r\n"
    return bytes([_END, *np.where(table < 0, _STRAY, table)[1:].tolist()]), dropped


def _encode(text: bytes, texts: list[str], names: Names, encoding: Encoding) -> Records:
    """Encode the texts, given also as one text in which a null ends each."""
    translation = _translation(encoding.alphabet, encoding.mask_lowercase)
    translated = bytearray(text).translate(*translation)
    codes = np.frombuffer(translated, dtype=np.uint8)
    ends = np.flatnonzero(codes == _END)
    if _STRAY in translated or len(ends) != len(texts):
        raise _stray_error(texts, names, translation, encoding)
    codes[ends] = BREAK
    return Records(codes, starts_of(np.diff(ends, prepend=-1)), names, encoding.alphabet)


def _stray_error(
    texts: list[str], names: Names, translation: tuple[bytes, bytes], encoding: Encoding
) -> DataError:
    table, dropped = translation
    allowed = bytes(byte for byte in range(256) if table[byte] not in (_STRAY, _END)) + dropped
    for name, text in zip(names, texts, strict=True):
        encoded = text.encode(errors="replace")
        if strays := encoded.translate(None, allowed):
            place = len(encoded[: encoded.index(strays[0])].decode(errors="replace")) + 1
            return DataError(f"{name}, character {place}: {encoding.describe_stray(strays[0])}")
    raise AssertionError("the stray byte is in none of the texts")
