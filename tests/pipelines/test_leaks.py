"""Repeated calls keep no memory. Set MARKOVPAT_LEAK_CALLS=10000 for the full check."""

import ctypes
import gc
import logging
import os
import sys

import numpy as np
import pytest
from support.calls import CALLS

REPEATS = int(os.environ.get("MARKOVPAT_LEAK_CALLS", 40))
ROUNDS = 4

mallinfo = getattr(ctypes.CDLL(None), "mallinfo2", None) if sys.platform == "linux" else None
pytestmark = pytest.mark.skipif(mallinfo is None, reason="needs glibc's account of the heap")


class Heap(ctypes.Structure):
    _fields_ = (("fields", ctypes.c_size_t * 10),)


def in_use():
    """The number of Python's small objects, and the bytes in arrays and everything else."""
    gc.collect()
    # The attribute cache keeps up to 4,096 names alive.
    getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()
    mallinfo.restype = Heap
    fields = mallinfo().fields
    mapped, allocated = fields[4], fields[7]
    return sys.getallocatedblocks(), mapped + allocated


def least_growth_per_call(call):
    """A cache stops growing in some round, whereas a leak grows in all of them."""
    call()
    gc.freeze()  # So that each collection looks only at what is new.
    logging.disable()  # pytest would keep the records.
    try:
        usage = [in_use()]
        for _ in range(ROUNDS):
            for _ in range(REPEATS // ROUNDS):
                call()
            usage.append(in_use())
    finally:
        logging.disable(logging.NOTSET)
        gc.unfreeze()
    return np.diff(usage, axis=0).min(axis=0) / (REPEATS // ROUNDS)


@pytest.mark.parametrize("name", CALLS)
def test_a_call_leaks_nothing(name):
    objects, size = least_growth_per_call(CALLS[name])
    assert objects < 1
    assert size < 16
