"""Keeping the memory that one training step frees for the next."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

# The numbers of two settings in glibc's malloc.h.
_TRIM_THRESHOLD = -1
_MMAP_THRESHOLD = -3
_LARGEST_BLOCK = 2**25


@contextmanager
def reused_memory() -> Iterator[None]:
    """Stop glibc from handing freed memory back to the system, for the length of the block.

    Otherwise the system must supply the memory again in every step, page by page, which is slow
    on a virtual machine. ``benchmarks/tricks.py`` measures the gain. Afterwards the thresholds are
    the highest that glibc would reach by itself. Other C libraries are left alone.
    """
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_MMAP_THRESHOLD, _LARGEST_BLOCK)
    mallopt(_TRIM_THRESHOLD, 2**30)
    try:
        yield
    finally:
        mallopt(_TRIM_THRESHOLD, 2 * _LARGEST_BLOCK)
