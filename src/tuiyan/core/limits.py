"""Limits on time and memory, and the pacing of resumable kernels.

Compiled code cannot be interrupted, so a kernel does a slice of its work and returns. Between
slices Python sees Ctrl-C, checks the limits, reports progress and grows buffers.
"""

import contextlib
import gc
import math
import sys
import time
from collections.abc import Iterator
from typing import Any

MEGABYTE = 2**20
TIME_LIMIT, MEMORY_LIMIT = 60.0, 1024  # The defaults, in seconds and megabytes.
SLICE_SECONDS = 0.05


class Pacer:
    """Chooses how much work the next slice gets, so that a slice takes about SLICE_SECONDS."""

    def __init__(self, first_slice: int) -> None:
        self.slice = first_slice
        self._began = self._last = time.perf_counter()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._began

    def finished(self, work: int, deadline: float = math.inf) -> None:
        """Note that the slice just run did this much work. The next should not run far past `deadline`."""
        now = time.perf_counter()
        if work:
            fitting = int(
                work * max(min(SLICE_SECONDS, deadline - now), SLICE_SECONDS / 50) / max(now - self._last, 1e-6)
            )
            self.slice = max(1, min(fitting, 16 * self.slice))
        self._last = now


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """For reading rows or importing libraries: objects that all last, and that it would go through again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def own_size(value: Any, other: Any) -> int:
    """The bytes that a Python value holds on to, apart from what it shares with another."""
    shared = _parts(other)
    return sum(sys.getsizeof(part) for key, part in _parts(value).items() if key not in shared)


def _parts(value: Any, depth: int = 6) -> dict[int, Any]:
    found: dict[int, Any] = {}
    level = [value]
    for _ in range(depth):
        fresh = {id(part): part for part in level if id(part) not in found and not callable(part)}
        found |= fresh
        level = gc.get_referents(*fresh.values())
    return found
