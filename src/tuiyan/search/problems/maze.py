"""Finding a way through a grid."""

from collections.abc import Iterator
from typing import Any, final

import numpy as np

from tuiyan.core.native import native, with_memoryviews
from tuiyan.core.primitives import divide, trailing_zeros, unsigned
from tuiyan.search.problem import Problem, Successor, Traits
from tuiyan.search.problems.goals import Goals
from tuiyan.search.problems.grid import DIAGONAL, MOVE_NAMES, MOVES, Cell, Grid, is_cell

MOST_GOALS_TO_MEASURE = 32
JUMP_FROM_CELLS = 10_000
ROW_STEPS, COLUMN_STEPS = np.array(MOVES).T
_NAME_BY_STEP = np.array(
    [dict(zip(MOVES, MOVE_NAMES, strict=True)).get((r, c)) for r in (-1, 0, 1) for c in (-1, 0, 1)]
)


@final
@native
class Maze(Problem):
    """From `start` to `goal` (one cell, or a list of them), over the cells where `open_cells` is True.

    A move costs 1, or the entry of `costs` for the cell entered. With `diagonal`, a diagonal move
    costs √2 times that, and may not cut a wall's corner.
    """

    def __init__(self, open_cells: Any, start: Cell, goal: Any, diagonal: bool = False, costs: Any = None) -> None:
        grid = self.grid = open_cells if isinstance(open_cells, Grid) else Grid(open_cells, costs)
        self.diagonal = bool(diagonal)
        self.source = grid.number(start, "start")
        is_many = isinstance(goal, list | set | tuple | np.ndarray) and not is_cell(goal)
        self.goals = Goals([grid.number(cell, "goal") for cell in (goal if is_many else [goal])])
        measured = self.goals.listed if self.goals.count <= MOST_GOALS_TO_MEASURE else []
        self.targets = np.array([n for goal in measured for n in divmod(goal, grid.width)], np.int64)
        self.offsets = ROW_STEPS * grid.width + COLUMN_STEPS
        self.traits = Traits(
            size=len(grid.is_open),
            finite=True,
            equal_costs=not (self.diagonal or grid.weighted),
            quality="consistent",
            informed=bool(measured),
            branching=8,
            ties="newest",  # Many cells tie. This follows one path to the end instead of trying them all.
        )

    def between(self, start: Cell, goal: Any) -> "Maze":
        """Another problem on the same grid, which is not prepared again."""
        return Maze(self.grid, start, goal, self.diagonal)

    @property
    def start(self) -> Cell:
        return self.decode(self.source)

    def initial(self) -> int:
        return self.source

    def successors(self, cell: int) -> Iterator[Successor]:
        moves = self.moves(cell)
        while moves:
            move = trailing_zeros(moves)
            moves &= moves - 1
            there = unsigned(cell + self.offsets[unsigned(move)])
            length = DIAGONAL if move >= 4 else 1.0
            yield move, there, length * self.grid.costs[there] if self.grid.weighted else length

    def moves(self, cell: int) -> int:
        """The legal moves, as one bit each. Worked out without branches, which walls would make unpredictable."""
        width = self.grid.width
        up, down, left, right = (
            self.is_open(cell - width),
            self.is_open(cell + width),
            self.is_open(cell - 1),
            self.is_open(cell + 1),
        )
        moves = up | down << 1 | left << 2 | right << 3
        if self.diagonal:
            moves |= (up & left & self.is_open(cell - width - 1)) << 4
            moves |= (up & right & self.is_open(cell - width + 1)) << 5
            moves |= (down & left & self.is_open(cell + width - 1)) << 6
            moves |= (down & right & self.is_open(cell + width + 1)) << 7
        return moves

    def is_open(self, cell: int) -> int:
        return unsigned(self.grid.is_open[unsigned(cell)])

    def is_goal(self, cell: int) -> bool:
        return self.goals.includes(cell)

    def heuristic(self, cell: int) -> float:
        """The distance to the nearest goal if there were no walls: Manhattan, or octile with diagonals."""
        if not len(self.targets):
            return 0.0
        row, column = divide(cell, self.grid.width)
        nearest, other = self.span(row - self.targets[0], column - self.targets[1]), 2
        while other < len(self.targets):
            span = self.span(row - self.targets[unsigned(other)], column - self.targets[unsigned(other + 1)])
            nearest, other = min(nearest, span), other + 2
        return nearest * self.grid.cheapest

    def span(self, rows: int, columns: int) -> float:
        rows, columns = abs(rows), abs(columns)
        return rows + columns + (DIAGONAL - 2) * min(rows, columns) if self.diagonal else float(rows + columns)

    def allows_jump_points(self) -> bool:
        return not self.grid.weighted and self.goals.count == 1

    def suits_jump_points(self) -> bool:
        """On a small grid A* is as quick, and its working is the one that a course expects."""
        return self.allows_jump_points() and len(self.grid.is_open) >= JUMP_FROM_CELLS

    def interpreted(self) -> "Maze":
        return with_memoryviews(self)

    def decode(self, cell: int) -> Cell:
        row, column = divmod(cell, self.grid.width)
        return row - 1, column - 1

    def decode_action(self, move: int) -> str:
        return MOVE_NAMES[move]

    def label(self, cell: int) -> str:
        return "({},{})".format(*self.decode(cell))

    def describe(self, path: Any) -> tuple[list[Cell], list[str]]:
        rows, columns = np.divmod(np.asarray(path) - (self.grid.width + 1), self.grid.width)
        steps = 3 * rows + columns
        return list(zip(rows.tolist(), columns.tolist(), strict=True)), _NAME_BY_STEP[
            steps[1:] - steps[:-1] + 4
        ].tolist()
