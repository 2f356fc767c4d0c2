"""The OPEN list: a queue, a stack or a priority queue of nodes. `buckets.py` has the compiled priority queue."""

import heapq
from typing import Any

import numpy as np

from tuiyan.core.columns import column, counters, extended
from tuiyan.core.native import native
from tuiyan.core.primitives import unsigned
from tuiyan.search.nodes import FIRST_CAPACITY, NoRoomError

END, MARK = range(2)


class _Line:
    """Nodes in the order in which they were pushed."""

    def __init__(self, compiled: bool, room: int) -> None:
        self.room = room
        self.items = column(compiled, max(FIRST_CAPACITY, 4 * room), np.int32)
        self.places = counters(compiled, 2)

    def push(self, node: int, priority: None) -> None:
        end = unsigned(self.places[END])
        if end == len(self.items):
            raise NoRoomError
        self.items[end] = node
        self.places[END] = end + 1

    def is_full(self) -> bool:
        return self.places[END] + self.room > len(self.items)

    def grow(self) -> None:
        self.items = extended(self.items, 2 * len(self.items))


@native
class Queue(_Line):
    """First in, first out. MARK is the front."""

    def is_empty(self) -> bool:
        return self.places[MARK] == self.places[END]

    def pop(self) -> int:
        self.places[MARK] += 1
        return self.items[unsigned(self.places[MARK] - 1)]


@native
class Stack(_Line):
    """Last in, first out, except that one node's children come out in their own order. MARK is where they begin."""

    def is_empty(self) -> bool:
        return self.places[END] == 0

    def pop(self) -> int:
        items, low, high = self.items, self.places[MARK], self.places[END] - 1
        top = self.places[MARK] = self.places[END] = high
        while low < high:
            items[unsigned(low)], items[unsigned(high)] = items[unsigned(high)], items[unsigned(low)]
            low, high = low + 1, high - 1
        return items[unsigned(top)]


class Heap:
    """Least priority first, and oldest first among equals."""

    def __init__(self) -> None:
        self.entries: list[tuple[Any, Any, int, int]] = []
        self.pushes = 0

    def is_empty(self) -> bool:
        return not self.entries

    def is_full(self) -> bool:
        return False

    def push(self, node: int, priority: tuple[Any, Any]) -> None:
        self.pushes += 1
        heapq.heappush(self.entries, (*priority, self.pushes, node))

    def pop(self) -> int:
        return heapq.heappop(self.entries)[-1]
