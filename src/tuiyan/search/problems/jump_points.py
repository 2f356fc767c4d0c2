"""Jump-point search (Harabor and Grastien, 2011), as a change of problem: A* itself is unchanged.

On a grid of equal costs, many paths differ only in the order of their moves. Keep just those that
move diagonally first (with four neighbours: vertically first), and a straight run needs a turn only
where it passes the end of a wall. Those cells are the jump points; a successor is the next one in
some direction. The cells at which a straight run stops are kept as bits, 64 to a word, in the order
in which a run meets them, so a run is a search for the next set bit.
"""

import dataclasses
import weakref
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tuiyan.core.native import native, with_memoryviews
from tuiyan.core.primitives import divide, trailing_zeros, unsigned
from tuiyan.search.nodes import NO_NODE
from tuiyan.search.problem import Problem, Successor
from tuiyan.search.problems.grid import DOWN, LEFT, MOVE_NAMES, RIGHT, UP, Cell, Grid
from tuiyan.search.problems.maze import COLUMN_STEPS, ROW_STEPS, Maze

ALL_MOVES = 0xFF
_stops_by_grid: weakref.WeakKeyDictionary[Grid, np.ndarray] = weakref.WeakKeyDictionary()


@native
class JumpPoints(Problem):
    def __init__(self, maze: Maze) -> None:
        self.maze = maze
        self.height = maze.grid.rows + 2
        self.row_steps, self.column_steps = ROW_STEPS, COLUMN_STEPS
        if maze.grid not in _stops_by_grid:
            _stops_by_grid[maze.grid] = _stops(maze.grid)
        self.stops = _stops_by_grid[maze.grid]
        # So few cells become nodes that hashing them beats clearing an array of the grid's size.
        self.traits = dataclasses.replace(maze.traits, size=None, equal_costs=False, hard=maze.suits_jump_points())

    def expand(self, nodes: Any, node: int) -> Iterator[Successor]:
        cell, parent = nodes.state(node), nodes.parent[unsigned(node)]
        return self.jumps(cell, ALL_MOVES if parent == NO_NODE else self.worth_trying(nodes.state(parent), cell))

    def successors(self, cell: int) -> Iterator[Successor]:
        return self.jumps(cell, ALL_MOVES)

    def jumps(self, cell: int, moves: int) -> Iterator[Successor]:
        maze = self.maze
        row, column = divide(cell, maze.grid.width)
        moves &= maze.moves(cell)
        while moves:
            move = unsigned(trailing_zeros(moves))
            moves &= moves - 1
            is_straight = move < 4 if maze.diagonal else move >= LEFT
            steps = self.run(row, column, move) if is_straight else self.sweep(row, column, move)
            if steps:
                length = maze.span(steps * self.row_steps[move], steps * self.column_steps[move])
                yield move, cell + steps * maze.offsets[move], length

    def worth_trying(self, previous: int, cell: int) -> int:
        """The moves that no equally short path makes in a preferred order, after coming from `previous`."""
        maze, width = self.maze, self.maze.grid.width
        (row, column), (from_row, from_column) = divide(cell, width), divide(previous, width)
        vertical, horizontal = (DOWN if row > from_row else UP), (RIGHT if column > from_column else LEFT)
        if row != from_row and column != from_column:
            return 1 << vertical | 1 << horizontal | 1 << _diagonal(vertical, horizontal)
        if row != from_row and not maze.diagonal:
            return 1 << vertical | 1 << LEFT | 1 << RIGHT
        onward, first_side = (vertical, LEFT) if row != from_row else (horizontal, UP)
        moves = 1 << onward
        for side in range(first_side, first_side + 2):
            if not maze.is_open(cell - maze.offsets[unsigned(onward)] + maze.offsets[unsigned(side)]):
                moves |= 1 << side | 1 << _diagonal(min(side, onward), max(side, onward))  # A wall has just ended.
        return moves

    def run(self, row: int, column: int, move: int) -> int:
        """The steps straight ahead to a jump point or the goal; 0 if a wall comes first."""
        maze, width = self.maze, self.maze.grid.width
        to_row, to_column = maze.targets[0] - row, maze.targets[1] - column
        if move >= LEFT:
            bit, ahead, aside = row * width + column, to_column, to_row
        else:
            bit, ahead, aside = column * self.height + row, to_row, to_column
        if move == UP or move == LEFT:  # noqa: SIM109 (a tuple test compiles to a loop)
            bit, ahead = self.height * width - 1 - bit, -ahead
        word = (bit + 1) >> 6
        stops = self.stops[move, unsigned(word)] & (-1 << ((bit + 1) & 63))
        while not stops:
            word += 1
            stops = self.stops[move, unsigned(word)]
        steps = 64 * word + trailing_zeros(stops) - bit
        if aside == 0 and 0 < ahead <= steps:
            return ahead
        return steps * maze.is_open(row * width + column + steps * maze.offsets[move])

    def sweep(self, row: int, column: int, move: int) -> int:
        """The steps diagonally (with four neighbours: vertically) to a cell from which a run finds something."""
        maze, down, right = self.maze, self.row_steps[move], self.column_steps[move]
        one = unsigned((DOWN if down > 0 else UP) if right else LEFT)
        other = unsigned(LEFT if right < 0 else RIGHT)
        cell, steps = row * maze.grid.width + column, 0
        while (
            maze.is_open(cell + maze.offsets[move])
            & maze.is_open(cell + down * maze.grid.width)
            & maze.is_open(cell + right)
        ):
            row, column, cell, steps = row + down, column + right, cell + maze.offsets[move], steps + 1
            if cell == maze.goals.lowest or self.run(row, column, one) | self.run(row, column, other):
                return steps
        return 0

    def initial(self) -> int:
        return self.maze.source

    def is_goal(self, cell: int) -> bool:
        return self.maze.is_goal(cell)

    def heuristic(self, cell: int) -> float:
        return self.maze.heuristic(cell)

    def interpreted(self) -> "JumpPoints":
        return with_memoryviews(self)

    def decode(self, cell: int) -> Cell:
        return self.maze.decode(cell)

    def decode_action(self, move: int) -> str:
        return MOVE_NAMES[move]

    def label(self, cell: int) -> str:
        return self.maze.label(cell)

    def path_cost(self, path: Any) -> float:
        return self.maze.path_cost(self._every_cell(path))

    def describe(self, path: Any) -> tuple[list[Cell], list[str]]:
        return self.maze.describe(self._every_cell(path))

    def _every_cell(self, path: Sequence[int]) -> np.ndarray:
        points = np.asarray(path)
        rows, columns = np.divmod(points, self.maze.grid.width)
        steps = np.maximum(abs(rows[1:] - rows[:-1]), abs(columns[1:] - columns[:-1]))
        return np.concatenate((points[:1], ((points[1:] - points[:-1]) // steps).repeat(steps))).cumsum()


def _diagonal(vertical: int, horizontal: int) -> int:
    return 4 + 2 * vertical + horizontal - LEFT


def _stops(grid: Grid) -> np.ndarray:
    """For up, down, left and right: a bit for each wall, and for each cell beside which a wall has just ended."""
    by_row = np.asarray(grid.is_open).view(np.bool_)
    by_column = by_row.reshape(-1, grid.width).T.ravel()
    stops = np.zeros((4, len(by_row) // 64 + 1), "<i8")
    for backward, cells, width in ((UP, by_column, grid.rows + 2), (LEFT, by_row, grid.width)):
        for move, ordered in ((backward, cells[::-1].copy()), (backward + 1, cells)):
            wall_ended = np.append(False, ordered[1:] > ordered[:-1])
            stop = ~ordered
            stop[width:] |= wall_ended[:-width]
            stop[:-width] |= wall_ended[width:]
            packed = np.packbits(stop, bitorder="little")
            stops[move].view(np.uint8)[: len(packed)] = packed
    return stops
