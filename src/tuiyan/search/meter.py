"""Counting a search's work, and telling it when to pause."""

import math
from typing import Any

from tuiyan.core.columns import counters
from tuiyan.core.native import native

EXPANDED, GENERATED, PAUSE_AT, CURRENT = range(4)


class BadNumberError(Exception):
    """A step cost or heuristic value was negative or NaN. Compiled code cannot say more."""


@native
class Meter:
    def __init__(self, compiled: bool) -> None:
        self.counts = counters(compiled, 4)

    def needs_pause(self, frontier: Any, nodes: Any) -> bool:
        return self.counts[EXPANDED] >= self.counts[PAUSE_AT] or frontier.is_full() or nodes.is_full()

    def count_expanded(self, node: int) -> None:
        self.counts[EXPANDED] += 1
        self.counts[CURRENT] = node

    def count_generated(self, step: float) -> None:
        if not (step >= 0 and step < math.inf):
            raise BadNumberError
        self.counts[GENERATED] += 1

    def generated(self) -> int:
        return self.counts[GENERATED]
