"""A sliding puzzle's board in three integers: five bits a cell, twelve cells a word."""

from collections.abc import Sequence

from tuiyan.core.primitives import divide

Board = tuple[int, int, int]
Tiles = tuple[int, ...]  # Row by row; 0 is the blank.
EMPTY: Board = (0, 0, 0)
BLANK = 25  # After the last cell of a 5 x 5 board comes the blank's position.


def read(board: Board, cell: int) -> int:
    word, place = divide(cell, 12)
    return (board[0] if word == 0 else board[1] if word == 1 else board[2]) >> 5 * place & 31


def add(board: Board, cell: int, amount: int) -> Board:
    word, place = divide(cell, 12)
    amount <<= 5 * place
    return board[0] + (word == 0) * amount, board[1] + (word == 1) * amount, board[2] + (word == 2) * amount


def encode(tiles: Sequence[int]) -> Board:
    board = add(EMPTY, BLANK, tiles.index(0))
    for cell, tile in enumerate(tiles):
        board = add(board, cell, tile)
    return board
