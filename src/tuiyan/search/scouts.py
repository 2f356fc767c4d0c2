"""A scout hears from the compiled priority queue which nodes are coming, and may prepare for them."""

from typing import Any

import numpy as np

from tuiyan.core.native import native
from tuiyan.core.primitives import prefetch, unsigned

CACHED_ROADS = 2**18  # A network with fewer is in the cache already.


@native
class NoScout:
    def expect(self, entries: np.ndarray, coming: np.ndarray, count: int) -> None:
        pass


@native
class RoadScout:
    """Fetches what expanding some places will read, so that on a large network the waits for memory overlap."""

    def __init__(self, first: np.ndarray, head: np.ndarray, length: np.ndarray, nodes: Any) -> None:
        self.first, self.head, self.length = first, head, length
        self.g, self.parent, self.status = nodes.g, nodes.parent, nodes.status

    def expect(self, entries: np.ndarray, coming: np.ndarray, count: int) -> None:
        if len(self.head) < CACHED_ROADS:
            return
        for turn in range(count):
            place = entries[unsigned(coming[turn])].node
            prefetch(self.first, place)
            prefetch(self.g, place)
            prefetch(self.status, place)
        for turn in range(count):
            road = self.first[unsigned(entries[unsigned(coming[turn])].node)]
            prefetch(self.head, road)
            prefetch(self.length, road)
            prefetch(self.length, road + 4)
        for turn in range(count):
            place = unsigned(entries[unsigned(coming[turn])].node)
            for road in range(self.first[place], self.first[place + 1]):
                prefetch(self.g, self.head[unsigned(road)])
