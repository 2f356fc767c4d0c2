"""A rectangle of cells, kept flat inside a border of walls so that no move needs a bounds test."""

import math
from typing import Any

import numpy as np

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import say
from tuiyan.core.native import native

Cell = tuple[int, int]  # (row, column), from the top left.
MOVES = ((-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))
MOVE_NAMES = ("up", "down", "left", "right", "up-left", "up-right", "down-left", "down-right")
UP, DOWN, LEFT, RIGHT = range(4)
MOST_CELLS = 2**27
# √2 to 36 binary places. Sums of it are exact, so equally long paths really tie.
DIAGONAL = round(math.sqrt(2) * 2**36) / 2**36
NO_COSTS = np.zeros(0)


@native
class Grid:
    """`open_cells` is True where one may walk. `costs` gives the price of entering each cell."""

    def __init__(self, open_cells: Any, costs: Any = None) -> None:
        cells = _matrix(open_cells, "open_cells")
        if cells.dtype != np.bool_ and not np.isin(cells, (0, 1)).all():
            raise InputError(say("open_cells must be True or False. Give the cells' costs as costs=."), "open_cells")
        self.rows, self.columns = cells.shape
        self.width = self.columns + 2
        self.is_open = _bordered(cells, np.uint8)
        self.weighted = costs is not None
        self.costs, self.cheapest = NO_COSTS, 1.0
        if costs is not None:
            self._set_costs(_matrix(costs, "costs"), cells.astype(bool))

    def _set_costs(self, costs: np.ndarray, cells: np.ndarray) -> None:
        if costs.shape != cells.shape:
            raise InputError(say("costs must have the shape of the maze, {shape}.", shape=str(cells.shape)), "costs")
        if len(bad := np.argwhere(cells & ~((costs >= 0) & (costs < math.inf)))):
            cell = tuple(bad[0].tolist())
            message = say(
                "Cell {cell} costs {cost}. A cost must be finite and not negative.",
                cell=str(cell),
                cost=str(costs[cell]),
            )
            raise InputError(message, "costs")
        self.costs = _bordered(costs, np.float64)
        self.cheapest = float(costs[cells].min()) if cells.any() else 1.0

    def number(self, cell: Any, field: str) -> int:
        """The flat position of an open cell."""
        if not is_cell(cell):
            raise InputError(say("A cell is (row, column), not {value}.", value=quoted(cell)), field)
        row, column = int(cell[0]), int(cell[1])
        if not (0 <= row < self.rows and 0 <= column < self.columns):
            message = say(
                "Cell {cell} is outside the maze, which has {rows} rows and {columns} columns, counted from 0.",
                cell=str((row, column)),
                rows=self.rows,
                columns=self.columns,
            )
            raise InputError(message, field)
        if not self.is_open[position := (row + 1) * self.width + column + 1]:
            raise InputError(say("Cell {cell} is a wall.", cell=str((row, column))), field)
        return position

    def unbordered(self, flat: Any) -> np.ndarray:
        return np.asarray(flat).reshape(-1, self.width)[1:-1, 1:-1]


def is_cell(value: Any) -> bool:
    is_pair = isinstance(value, tuple | list | np.ndarray) and len(value) == 2
    return is_pair and isinstance(value[0], int | np.integer) and isinstance(value[1], int | np.integer)


def _matrix(value: Any, field: str) -> np.ndarray:
    try:
        matrix = np.asarray(value)
    except ValueError:  # Ragged.
        matrix = np.zeros(0)
    if matrix.ndim != 2 or not matrix.size or matrix.dtype.kind not in "biuf":
        raise InputError(say("{field} must be a rectangle of numbers.", field=field), field)
    if matrix.size > MOST_CELLS:
        raise InputError(say("A maze may have at most {most:,} cells.", most=MOST_CELLS), field)
    return matrix


def _bordered(matrix: np.ndarray, dtype: Any) -> np.ndarray:
    bordered = np.zeros((matrix.shape[0] + 2, matrix.shape[1] + 2), dtype)
    bordered[1:-1, 1:-1] = matrix
    return bordered.ravel()
