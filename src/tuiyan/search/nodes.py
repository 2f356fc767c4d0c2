"""Where a search keeps its nodes. A node is an index into columns of state, parent, g and status."""

import math
from typing import Any

import numpy as np

from tuiyan.core.columns import column, counters, extended, state_rows
from tuiyan.core.native import compiled, native, pack
from tuiyan.core.primitives import read_row, scramble, unsigned, write_row
from tuiyan.search.problem import State

NO_NODE = -1
NEW, OPEN, CLOSED = range(3)
USED, WAITING, PEAK = range(3)
FIRST_CAPACITY = 512


class NoRoomError(Exception):
    """A state had more successors than the room that was left for them."""


class Nodes:
    """The columns, and what every kind of search does with them."""

    def __init__(self, is_compiled: bool, capacity: int) -> None:
        self.g = column(is_compiled, capacity, np.float64)
        self.parent = column(is_compiled, capacity, np.int32)
        self.status = counters(is_compiled, capacity, np.uint8)
        self.counts = counters(is_compiled, 3)

    def find(self, state: State) -> int:
        """The node for a state: a new one, of infinite cost, unless the state is recognised."""
        raise NotImplementedError

    def state(self, node: int) -> State:
        raise NotImplementedError

    def cost(self, node: int) -> float:
        return self.g[unsigned(node)]

    def is_new(self, node: int) -> bool:
        return self.status[unsigned(node)] == NEW

    def is_closed(self, node: int) -> bool:
        return self.status[unsigned(node)] == CLOSED

    def is_on_path(self, state: State, node: int) -> bool:
        """Whether a child would close a loop. Only tree search has to look."""
        return False

    def is_empty(self) -> bool:
        return self.counts[WAITING] == 0 and self.counts[PEAK] == 0

    def is_full(self) -> bool:
        return False

    def open(self, node: int, parent: int, g: float) -> None:
        node = unsigned(node)
        self.counts[WAITING] += self.status[node] != OPEN
        self.g[node], self.parent[node], self.status[node] = g, parent, OPEN

    def close(self, node: int) -> None:
        self.counts[PEAK] = max(self.counts[PEAK], self.counts[WAITING])
        self.counts[WAITING] -= 1
        self.status[unsigned(node)] = CLOSED
        self._release_after(node)

    def _release_after(self, node: int) -> None:
        pass

    def clear(self) -> None:
        raise NotImplementedError

    def grow(self) -> None:
        raise NotImplementedError


@native
class DenseNodes(Nodes):
    """Graph search over states that are the integers below `size`: each state is its own node."""

    def __init__(self, size: int) -> None:
        super().__init__(True, size)
        self.g.fill(math.inf)

    def find(self, state: int) -> int:
        return state

    def state(self, node: int) -> int:
        return node

    def clear(self) -> None:
        for node in range(len(self.g)):
            self.g[node], self.status[node] = math.inf, NEW


class ListedNodes(Nodes):
    """Nodes numbered as they are made, with a column of their states."""

    def __init__(self, is_compiled: bool, start: State, room: int) -> None:
        capacity = max(FIRST_CAPACITY, 4 * room)
        super().__init__(is_compiled, capacity)
        self.room = room
        self.like = start
        self.states = state_rows(is_compiled, capacity, start)

    def state(self, node: int) -> State:
        return read_row(self.states, node, self.like)

    def is_full(self) -> bool:
        return self.counts[USED] + self.room > len(self.g)

    def clear(self) -> None:
        self.counts[USED] = 0

    def _add(self, state: State) -> int:
        node = unsigned(self.counts[USED])
        if node == len(self.g):
            raise NoRoomError
        self.counts[USED] += 1
        write_row(self.states, node, state, self.like)
        self.g[node], self.status[node] = math.inf, NEW
        return node

    def grow(self) -> None:
        capacity = 2 * len(self.g)
        for name in ("g", "parent", "status", "states"):
            setattr(self, name, extended(getattr(self, name), capacity))


class DictNodes(ListedNodes):
    """Interpreted graph search over any hashable states."""

    def __init__(self, start: State, room: int) -> None:
        super().__init__(False, start, room)
        self.known: dict[State, int] = {}

    def find(self, state: State) -> int:
        node = self.known.get(state)
        if node is None:
            node = self.known[state] = self._add(state)
        return node

    def clear(self) -> None:
        self.counts[USED] = 0
        self.known.clear()


@native
class HashedNodes(ListedNodes):
    """Compiled graph search: an open-addressed table of node + 1, at most half full."""

    def __init__(self, start: State, room: int) -> None:
        super().__init__(True, start, 1 << room.bit_length())
        self.slots = np.zeros(2 * len(self.g), np.int32)

    def find(self, state: State) -> int:
        slot = self._slot(state)
        if not self.slots[slot]:
            self.slots[slot] = self._add(state) + 1
        return self.slots[slot] - 1

    def _slot(self, state: State) -> int:
        mask = len(self.slots) - 1
        slot = unsigned(scramble(state) & mask)
        while self.slots[slot] and self.state(self.slots[slot] - 1) != state:
            slot = unsigned((slot + 1) & mask)
        return slot

    def clear(self) -> None:
        self.counts[USED] = 0
        for slot in range(len(self.slots)):
            self.slots[slot] = 0

    def grow(self) -> None:
        super().grow()
        self.slots = np.zeros(2 * len(self.g), np.int32)
        for first in range(0, self.counts[USED], 2**20):  # In slices, for Ctrl-C.
            compiled(_rehash)(pack(self), first, min(first + 2**20, int(self.counts[USED])))


def _rehash(nodes: HashedNodes, first: int, last: int) -> None:
    mask = len(nodes.slots) - 1
    for node in range(first, last):
        slot = scramble(nodes.state(node)) & mask
        while nodes.slots[slot]:
            slot = (slot + 1) & mask
        nodes.slots[slot] = node + 1


@native
class TreeNodes(ListedNodes):
    """Tree search: every child is a new node. Depth-first, only the path and its siblings are kept."""

    def __init__(self, is_compiled: bool, start: State, room: int, avoids_loops: bool, depth_first: bool) -> None:
        super().__init__(is_compiled, start, room)
        self.avoids_loops = avoids_loops
        self.depth_first = depth_first

    def find(self, state: State) -> int:
        return self._add(state)

    def is_on_path(self, state: State, node: int) -> bool:
        while self.avoids_loops and node != NO_NODE:
            if self.state(node) == state:
                return True
            node = self.parent[unsigned(node)]
        return False

    def _release_after(self, node: int) -> None:
        # Siblings are made together, so whatever follows them descends from one that is finished with.
        if self.depth_first:
            used = self.counts[USED]
            while self.parent[unsigned(used - 1)] != self.parent[unsigned(node)]:
                used -= 1
            self.counts[USED] = used


def trace(nodes: Nodes, node: int, path: Any) -> int:
    """Write the states from `node` back to the root into `path`, as far as they fit. Returns how many there are."""
    length = 0
    while node != NO_NODE:
        if length < len(path):
            state = nodes.state(node)
            write_row(path, length, state, state)
        length += 1
        node = nodes.parent[unsigned(node)]
    return length
