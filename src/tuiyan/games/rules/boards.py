"""What games with stones on a grid have in common: names of moves, and how a position is shown."""

import re
import string
from typing import Any

import numpy as np

from tuiyan.games.game import Game, Move, State

Cell = tuple[int, int]  # (row, column), from the top left.


class BoardGame(Game):
    """A move is `row * columns + column`, and "a1" names the top left. Where stones fall, a move is a column."""

    rows: int
    columns: int
    falls = False

    def stones(self, state: State) -> dict[Cell, int]:
        """0 for the first player's, and 1 for the second's."""
        raise NotImplementedError

    def mover(self, state: State) -> int:
        raise NotImplementedError

    def sides(self, states: Any) -> np.ndarray:
        """For each state, or row of a compiled one: 1 for the mover's stones on one grid, and the other's on a
        second.
        """
        found = np.zeros((len(states), 2, self.rows, self.columns), np.uint8)
        for grids, state in zip(
            found, map(tuple, states.tolist()) if isinstance(states, np.ndarray) else states, strict=True
        ):
            mover = self.mover(state)
            for (row, column), side in self.stones(state).items():
                grids[side ^ mover, row, column] = 1
        return found

    def cell(self, state: State, move: Move) -> Cell | None:
        """Where a move puts its stone. None for a pass."""
        if self.falls:
            return self.rows - 1 - sum(column == move for _, column in self.stones(state)), move
        return divmod(move, self.columns) if move < self.rows * self.columns else None

    def name(self, state: State, move: Move) -> str:
        if self.falls:
            return str(move + 1)
        row, column = divmod(move, self.columns)
        return f"{string.ascii_lowercase[column]}{row + 1}" if row < self.rows else "pass"

    def coordinates(self) -> tuple[list[str], list[str]]:
        """The names of the rows and of the columns."""
        columns = [str(c + 1) if self.falls else string.ascii_lowercase[c] for c in range(self.columns)]
        return [] if self.falls else [str(row + 1) for row in range(self.rows)], columns

    def split(self, text: str) -> list[str]:
        if self.falls:
            return re.findall(r"[^\s,;、]" + "+" * (self.columns > 9), text)
        return re.findall(r"(?i)pass|[a-z][0-9]+|[^\s,;、]+", text)

    def label(self, state: State) -> str:
        if self.rows * self.columns > 16:
            return ""
        stones = self.stones(state)
        return "\n".join(
            " ".join("XO·"[stones.get((row, c), 2)] for c in range(self.columns)) for row in range(self.rows)
        )
