"""The cubes as search problems, and Kociemba's two phases on the one IDA* loop.

Phase 1 reaches a cube that has no twists or flips, and has its middle edges in the middle. Phase 2 solves that with the
moves that keep it so. If the two together are too long, phase 1 goes on to its next answer.
"""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from tuiyan.core.native import native
from tuiyan.core.primitives import prefetch, unsigned
from tuiyan.search.algorithms import deepening_search
from tuiyan.search.cubes import tables
from tuiyan.search.cubes.stickers import Pieces
from tuiyan.search.cubes.tables import EVERY, KEEPING, distances, move_table, number
from tuiyan.search.frontiers import Stack
from tuiyan.search.meter import Meter
from tuiyan.search.nodes import TreeNodes
from tuiyan.search.problem import Problem, Successor, Traits
from tuiyan.search.rules import CURRENT, NEXT, Bound

NO_MOVE, LONGEST_SECOND, ROOM = 18, 10, 256


@native
class SmallCube(Problem):
    """The 2×2×2. Its table is of the whole cube, so the heuristic is exact."""

    traits = Traits(equal_costs=True, quality="consistent")

    def __init__(self, cube: Pieces, moves: tuple[int, ...]) -> None:
        parts = tables.SMALL_ORDER, tables.SMALL_TWIST
        self.start, self.moves = tuple(number(each, cube) for each in parts), np.array(moves)
        self.orders, self.twists, self.table = (
            move_table(parts[0], moves),
            move_table(parts[1], moves),
            distances(*parts, moves),
        )

    def successors(self, state: Any) -> Iterator[Successor]:
        for n in range(len(self.moves)):
            yield self.moves[n], (int(self.orders[state[0], n]), int(self.twists[state[1], n])), 1

    def is_goal(self, state: Any) -> bool:
        return state == (0, 0)

    def heuristic(self, state: Any) -> float:
        return int(self.table[state[0], state[1]])


@native
class Allowed(Bound):
    """A bound whose limit can change."""

    def __init__(self) -> None:
        super().__init__(True, False, 0, 0, False)
        self.limit = np.zeros(1)

    def can_loosen(self) -> bool:
        return self.values[NEXT] <= self.limit[0]


def may_follow(move: int, last: int) -> bool:
    """Not the same face again; and of opposite faces, which commute, only one order."""
    return last == NO_MOVE or (move // 3 != last // 3 and move // 3 + 3 != last // 3)


@functools.cache
def _options(moves: tuple[int, ...]) -> np.ndarray:
    """After each move, the places in `moves` of those that may follow; then −1."""
    return np.array(
        [([n for n, move in enumerate(moves) if may_follow(move, last)] + [-1] * 19)[:19] for last in range(19)]
    )


class Phase(Problem):
    """A state is three coordinates, the last move and the depth."""

    def __init__(self, parts: tuple[Any, Any, Any], moves: tuple[int, ...]) -> None:
        self.origin, self.moves, self.bound = np.array([0, 0, 0, NO_MOVE]), np.array(moves), Allowed()
        self.a, self.b, self.c = (move_table(each, moves) for each in parts)
        self.ac, self.bc = distances(parts[0], parts[2], moves), distances(parts[1], parts[2], moves)
        self.nodes, self.stack = TreeNodes(True, (0,) * 5, ROOM, False, True), Stack(True, ROOM)
        self.options = _options(moves)

    def initial(self) -> Any:
        return self.origin[0], self.origin[1], self.origin[2], self.origin[3], self.origin[3] * 0

    def successors(self, state: Any) -> Iterator[Successor]:
        a, b, c, last, depth = state
        for n in range(len(self.moves)):  # So that the waits for the tables overlap.
            column = self.c[unsigned(c), n]
            prefetch(self.ac, np.int64(self.a[unsigned(a), n]) * self.ac.shape[1] + column)
            prefetch(self.bc, np.int64(self.b[unsigned(b), n]) * self.bc.shape[1] + column)
        for n in self.options[unsigned(last)]:
            if n < 0:
                break
            a2, b2, c2 = (
                self.a[unsigned(a), unsigned(n)],
                self.b[unsigned(b), unsigned(n)],
                self.c[unsigned(c), unsigned(n)],
            )
            yield n, (np.int64(a2), np.int64(b2), np.int64(c2), self.moves[unsigned(n)], depth + 1), 1

    def nearly(self, state: Any) -> int:
        return max(self.ac[unsigned(state[0]), unsigned(state[2])], self.bc[unsigned(state[1]), unsigned(state[2])])

    def read_path(self, node: int, path: np.ndarray, first: int) -> int:
        """Write the moves that led here, from place `first` on. Returns where they end."""
        end = first + self.nodes.state(node)[4]
        for place in range(end - 1, first - 1, -1):
            path[place], node = self.nodes.state(node)[3], self.nodes.parent[node]
        return end


@native
class First(Phase):
    def __init__(self, cube: Pieces) -> None:
        super().__init__(parts := (tables.TWIST, tables.FLIP, tables.SLICE), EVERY)
        self.origin[:3], self.ab = [number(each, cube) for each in parts], distances(parts[0], parts[1], EVERY)

    def heuristic(self, state: Any) -> float:
        """The largest table is the slowest to read, so it is asked only if the others let the state pass."""
        least = self.nearly(state)
        return (
            least
            if least + state[4] > self.bound.values[CURRENT]
            else max(least, self.ab[unsigned(state[0]), unsigned(state[1])])
        )

    def is_goal(self, state: Any) -> bool:
        """Only at the bound, or shorter answers would be found again; and only if the last move was needed."""
        is_new = state[3] == NO_MOVE or (state[3] % 9 > 2 and state[3] % 3 != 1)
        return state[0] + state[1] + state[2] == 0 and state[4] == self.bound.values[CURRENT] and is_new


@native
class Second(Phase):
    def __init__(self, cube: Pieces) -> None:
        super().__init__((tables.CORNERS, tables.LAYERS, tables.MIDDLE), KEEPING)
        self.pieces, self.scratch = np.append(cube.corners, cube.edges + 8), np.zeros(20, np.int64)
        self.effects = _effects()

    def heuristic(self, state: Any) -> float:
        return self.nearly(state)

    def is_goal(self, state: Any) -> bool:
        return state[0] + state[1] + state[2] == 0

    def begin(self, path: np.ndarray, length: int, most: int) -> None:
        """From where these moves lead, with so many more allowed."""
        self.origin[0], self.origin[2] = self.rank(path, length, 0, 8), self.rank(path, length, 16, 20)
        self.origin[3], self.bound.limit[0] = path[length - 1] if length else NO_MOVE, most
        self.bound.values[NEXT], self.stack.places[:] = self.ac[self.origin[0], self.origin[2]], 0
        if self.bound.can_loosen():
            self.origin[1] = self.rank(path, length, 8, 16)
            self.bound.values[NEXT] = self.nearly(self.initial())

    def rank(self, path: np.ndarray, length: int, first: int, last: int) -> int:
        """The number, among all orders, of the pieces in these slots after the moves."""
        for slot in range(first, last):
            source = slot
            for place in range(length - 1, -1, -1):
                source = self.effects[unsigned(path[place]), unsigned(source)]
            self.scratch[slot] = self.pieces[unsigned(source)]
        rank = 0
        for slot in range(first, last):
            rank *= last - slot
            for later in range(slot + 1, last):
                rank += self.scratch[later] < self.scratch[slot]
        return rank


@functools.cache
def _effects() -> np.ndarray:
    return np.array([np.append(each.corners, each.edges + 8) for each in tables.effects()])


def two_phases(
    first: First, second: Second, path: np.ndarray, meter: Meter, unpaused: Meter, recorder: Any, most: int
) -> int:
    """The length of the next answer of at most `most` moves, which is left in `path`; or FAILED, or PAUSED."""
    while True:
        node = deepening_search(first, first.bound, first.stack, first.nodes, meter, recorder)
        if node < 0:
            return node
        length = first.read_path(node, path, 0)
        second.begin(path, length, min(most - length, LONGEST_SECOND))
        node = deepening_search(second, second.bound, second.stack, second.nodes, unpaused, recorder)
        if node >= 0:
            return second.read_path(node, path, length)
