"""Limits on time and memory, and the pacing of resumable kernels.

Compiled code cannot be interrupted, so a kernel does a slice of its work and returns. Between
slices Python sees Ctrl-C, checks the limits, reports progress and grows buffers.
"""

import contextlib
import gc
import sys
import time
from collections.abc import Iterator
from typing import Any

MEGABYTE = 2**20
SLICE_SECONDS = 0.05


class Pacer:
    """Chooses how much work the next slice gets, so that a slice takes about SLICE_SECONDS."""

    def __init__(self, first_slice: int) -> None:
        self.slice = first_slice
        self._began = self._last = time.perf_counter()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._began

    def finished(self, work: int) -> None:
        """Note that the slice just run did this much work."""
        now = time.perf_counter()
        if work:
            fitting = int(work * SLICE_SECONDS / max(now - self._last, 1e-6))
            self.slice = max(1, min(fitting, 16 * self.slice))
        self._last = now


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """For making millions of lists with no cycles, which the garbage collector would go through again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def deep_size(value: Any, depth: int = 4) -> int:
    """Roughly the bytes that a Python state holds on to."""
    if isinstance(value, int) and -5 <= value <= 256:
        return 0  # Python shares these.
    size = sys.getsizeof(value)
    if depth and isinstance(value, tuple | frozenset | list | set):
        return size + sum(deep_size(item, depth - 1) for item in value)
    if depth and hasattr(value, "__dict__"):
        return size + deep_size(tuple(vars(value).values()), depth - 1)
    return size
