"""What a network reads: binary planes, and the eight symmetries of the board."""

import functools
from typing import Any

import numpy as np

from tuiyan.core.errors import whole_number
from tuiyan.go.board import BLACK, CHANGES, EMPTY, MOVER, PLY, WHITE, Board
from tuiyan.go.position import Position

LIBERTY_PLANES = 4


def planes(position: Position, history: int = 8) -> np.ndarray:
    """Of 0 and 1, with the shape (2 × history + 5, size, size):

    Black's stones now, a move ago, and so on; White's likewise; all ones if Black is to move; and the stones whose
    chains have 1, 2, 3, and 4 or more liberties. Before the first move, the board is as it was set up.
    """
    count, size = 2 * whole_number("history", history, 1, 64) + 1 + LIBERTY_PLANES, position.size
    found = np.zeros((count, size * size), np.uint8)
    write_planes(position.board, history, found.data)
    return found.reshape(count, size, size)


def write_planes(board: Board, history: int, found: Any) -> None:
    for move in range(board.size * board.size):
        point = board.point_of[move]
        stone, liberties = board.stones[point], min(board.liberties_at(point), LIBERTY_PLANES)
        for age in range(history):
            found[age, move], found[history + age, move] = stone == BLACK, stone == WHITE
        found[2 * history, move] = board.counts[MOVER] == BLACK
        for count in range(1, LIBERTY_PLANES + 1):
            found[2 * history + count, move] = stone != EMPTY and liberties == count
    end = board.counts[CHANGES]
    for undone in range(1, min(history, board.counts[PLY] + 1)):
        first = board.firsts[board.counts[PLY] - undone]
        for place in range(first, end):
            point, colour = board.changes[place] >> 2, board.changes[place] & 3
            for age in range(undone, history):
                found[(colour - BLACK) * history + age, board.move_of[point]] ^= 1
        end = first


def turned(grids: np.ndarray, symmetry: int) -> np.ndarray:
    """The last two axes, turned left by `symmetry` quarters; from 4 to 7, mirrored first."""
    is_mirrored, quarters = divmod(whole_number("symmetry", symmetry, 0, 7), 4)
    return np.rot90(np.flip(grids, -1) if is_mirrored else grids, quarters, (-2, -1))


@functools.cache
def turned_moves(size: int) -> np.ndarray:
    """`turned_moves(size)[symmetry, move]` is where `turned` takes a move. A pass stays a pass."""
    grid = np.arange(size * size).reshape(size, size)
    table = np.array([[*np.argsort(turned(grid, symmetry).ravel()), size * size] for symmetry in range(8)])
    table.flags.writeable = False
    return table
