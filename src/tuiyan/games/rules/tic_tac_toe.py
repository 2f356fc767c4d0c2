"""Tic-tac-toe."""

from collections.abc import Iterator

import numpy as np

from tuiyan.core.native import native
from tuiyan.core.primitives import count_bits
from tuiyan.games.game import Traits, not_a_state, require_integers
from tuiyan.games.rules.boards import BoardGame, Cell

Position = tuple[int, int]  # A bit for each cell of the side to move, and of the other.
LINES = (0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124)
WIN = 100  # Stands for the textbook's infinity.


@native
class TicTacToe(BoardGame):
    """A move is a cell from 0 to 8, named "a1" to "c3". A win scores 100."""

    rows = columns = 3
    traits = Traits(can_repeat=False, decisive=WIN, branching=9)

    def start(self) -> Position:
        return 0, 0

    def moves(self, position: Position) -> Iterator[int]:
        for cell in range(9):
            if not (position[0] | position[1]) >> cell & 1:
                yield cell

    def play(self, position: Position, cell: int) -> Position:
        return position[1], position[0] | 1 << cell

    def is_over(self, position: Position) -> bool:
        return position[0] | position[1] == 0o777 or self.score(position) != 0

    def score(self, position: Position) -> int:
        for line in LINES:
            if position[1] & line == line:
                return -WIN
        return 0

    def evaluate(self, position: Position) -> int:
        """The lines still open to the side to move, less those open to the other."""
        return open_lines(position[1]) - open_lines(position[0])

    def ranked_moves(self, position: Position, to_end: bool) -> Iterator[tuple[int, float]]:
        for cell in self.moves(position):
            child = self.play(position, cell)
            yield cell, -self.score(child) - self.evaluate(child)

    def check(self, position: Position) -> None:
        require_integers(position, 2)
        if position[0] & position[1] or (position[0] | position[1]) >> 9:
            raise not_a_state(position)

    def stones(self, position: Position) -> dict[Cell, int]:
        return {
            divmod(n, 3): self.mover(position) ^ side for side in (0, 1) for n in range(9) if position[side] >> n & 1
        }

    def mover(self, position: Position) -> int:
        return count_bits(position[0] | position[1]) % 2


class SymmetricTicTacToe(TicTacToe):
    """Of moves that differ only by a turn or a reflection of the board, just the first, as textbooks draw it."""

    def moves(self, position: Position) -> Iterator[int]:
        board = np.array([(position[0] >> cell & 1) - (position[1] >> cell & 1) for cell in range(9)])
        turns = [np.rot90(np.arange(9).reshape(3, 3), times) for times in range(4)]
        same = [view.ravel() for turn in turns for view in (turn, turn.T) if (board[view.ravel()] == board).all()]
        return (cell for cell in super().moves(position) if cell == min(view[cell] for view in same))


def open_lines(opponent: int) -> int:
    count = 0
    for line in LINES:
        count += not opponent & line
    return count
