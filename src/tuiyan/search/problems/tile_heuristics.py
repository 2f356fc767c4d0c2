"""Estimates of the moves that a sliding puzzle still needs. None of them counts the blank."""

import bisect
import functools
import itertools
from collections.abc import Sequence

import numpy as np

from tuiyan.core.native import native
from tuiyan.core.primitives import unsigned
from tuiyan.search.problems.board import Board, Tiles, read


@native
class TileSum:
    """A sum over the tiles: 1 for each that is misplaced, or each one's Manhattan distance from home."""

    def __init__(self, goal: Tiles, columns: int, manhattan: bool) -> None:
        self.cells = len(goal)
        row, column = np.divmod(np.arange(self.cells), columns)
        home = np.argsort(goal)[:, None]
        distance = abs(row - row[home]) + abs(column - column[home])
        distance[0] = 0
        self.price = (distance if manhattan else np.minimum(distance, 1)).ravel()  # By tile, then cell.

    def estimate(self, board: Board) -> int:
        total = 0
        for cell in range(self.cells):
            total += self.price[unsigned(read(board, cell) * self.cells + cell)]
        return total


@native
class LinearConflict:
    """Manhattan distance, plus 2 for each tile that must leave its home row or column to let others pass."""

    def __init__(self, goal: Tiles, columns: int) -> None:
        self.manhattan = TileSum(goal, columns, manhattan=True)
        self.rows, self.columns = len(goal) // columns, columns
        self.home_row, self.home_column = np.divmod(np.argsort(goal), columns)
        self.home_row[0] = self.home_column[0] = -1
        self.detours = _detours(max(self.rows, columns))

    def estimate(self, board: Board) -> int:
        total = self.manhattan.estimate(board)
        for row in range(self.rows):
            total += self.in_line(board, row * self.columns, 1, self.columns, row, self.home_row, self.home_column)
        for column in range(self.columns):
            total += self.in_line(board, column, self.columns, self.rows, column, self.home_column, self.home_row)
        return total

    def in_line(
        self,
        board: Board,
        first: int,
        stride: int,
        count: int,
        line: int,
        home_line: np.ndarray,
        home_place: np.ndarray,
    ) -> int:
        order = 0  # In base 6: where each tile that belongs in this line belongs, counted from 1.
        for place in range(count):
            tile = unsigned(read(board, first + place * stride))
            order = 6 * order + (home_line[tile] == line) * (home_place[tile] + 1)
        return self.detours[unsigned(order)]


@functools.cache
def _detours(length: int) -> np.ndarray:
    lines = itertools.product(range(6), repeat=length)
    return np.array([2 * _must_leave([place for place in line if place]) for line in lines])


def _must_leave(places: Sequence[int]) -> int:
    """All but a longest increasing subsequence."""
    ends: list[int] = []
    for place in places:
        length = bisect.bisect_left(ends, place)
        ends[length : length + 1] = [place]
    return len(places) - len(ends)
