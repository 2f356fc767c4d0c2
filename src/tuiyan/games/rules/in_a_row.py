"""Gomoku, and Connect Four on boards too large for one word: so many in a row, on any board.

A window is a line of as many cells as it takes to win. One that holds stones of only one side is worth more
to that side the more it holds. A position carries each side's total, updated at every move from a table of
the four lines through the new stone.
"""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from tuiyan.core.dice import Dice
from tuiyan.core.errors import whole_number
from tuiyan.core.native import native
from tuiyan.core.primitives import count_bits, item, replaced, trailing_zeros, unsigned
from tuiyan.games.game import Traits, not_a_state, require_integers
from tuiyan.games.rules.boards import BoardGame, Cell

# A word for each row; the number of stones; and the totals of the side to move and of the other.
Position = tuple[tuple[int, ...], int, int, int]
SECOND = 32  # In a row's word, the second player's stones are this much higher than the first's.
REACH = 4  # Cells that matter on each side of a stone. Rows are shifted by this, so that none is negative.
HALF = 2**SECOND - 1
ONE_SHORT, COMPLETE = 2**20, 2**32  # The worth of such windows, above any sum of lesser ones.
WIDEST = 12  # Moves tried in a position under a depth limit.
NO_LEADERS = (0,) * WIDEST
LINES = 64  # Room for the lines of one direction, in a playout.


class InARow(BoardGame):
    def __init__(self, rows: int, columns: int, length: int) -> None:
        self.rows, self.columns, self.length, self.cells = rows, columns, length, rows * columns
        self.inside = (2**columns - 1) << REACH
        self.before, self.gained = _worth_tables(length)
        self.traits = Traits(
            can_repeat=False,
            largest_score=self.cells,
            decisive=1,
            selective=not self.falls,
            branching=self.cells,
            scratch=8 * LINES + self.cells,
        )

    def start(self) -> Position:
        return (0,) * self.rows, 0, 0, 0

    def empty(self, board: tuple[int, ...], row: int) -> int:
        word = item(board, row)
        return (self.inside & ~(word | word >> SECOND)) >> REACH

    def moves(self, position: Position) -> Iterator[int]:
        for row in range(1 if self.falls else self.rows):
            empty = self.empty(position[0], row)
            while empty:
                yield row * self.columns + trailing_zeros(empty)
                empty &= empty - 1

    def landing(self, board: tuple[int, ...], move: int) -> Cell:
        if not self.falls:
            return move // self.columns, move % self.columns
        row = self.rows - 1
        while row and not self.empty(board, row) >> move & 1:
            row -= 1
        return row, move

    def play(self, position: Position, move: int) -> Position:
        board, count, own, other = position
        row, column = self.landing(board, move)
        gained, spoiled, _ = self.effects(board, row, column, count & 1)
        stone = 1 << column + REACH + SECOND * (count & 1)
        return replaced(board, row, item(board, row) | stone), count + 1, other - spoiled, own + gained

    def effects(self, board: tuple[int, ...], row: int, column: int, side: int) -> tuple[int, int, int]:
        """What a stone here gains, what it spoils for the other side, and what it would have gained that side."""
        # For each direction, the nine cells of the line: their stones, as in a row, and which are on the board.
        both = (item(board, row) >> column) & (0x1FF | 0x1FF << SECOND)
        upright = falling = rising = 0
        inside_upright = inside_falling = inside_rising = 0
        for step in range(max(REACH - row, 0), min(2 * REACH + 1, self.rows + REACH - row)):
            word, inside = item(board, row + step - REACH) >> column, self.inside >> column
            upright |= (word >> REACH & (1 | 1 << SECOND)) << step
            falling |= word & (1 | 1 << SECOND) << step
            rising |= word & (1 | 1 << SECOND) << 2 * REACH - step
            inside_upright |= 1 << step
            inside_falling |= inside & 1 << step
            inside_rising |= inside & 1 << 2 * REACH - step
        gained = spoiled = denied = 0
        for stones, inside in (
            (both, self.inside >> column),
            (upright, inside_upright),
            (falling, inside_falling),
            (rising, inside_rising),
        ):
            own, other = _around(stones >> SECOND * side), _around(stones >> SECOND * (1 - side))
            outside = _around(~inside)
            gained += int(self.gained[unsigned(own << 8 | other | outside)])
            spoiled += int(self.before[unsigned(other << 8 | own | outside)])
            denied += int(self.gained[unsigned(other << 8 | own | outside)])
        return gained, spoiled, denied

    def is_over(self, position: Position) -> bool:
        return position[3] >= COMPLETE or position[1] == self.cells

    def score(self, position: Position) -> int:
        if position[3] < COMPLETE:
            return 0
        return -((self.cells + 2 - position[1]) >> 1) if self.falls else -1

    def evaluate(self, position: Position) -> float:
        _, _, own, other = position
        if own >= ONE_SHORT and not self.falls:
            return 0.99
        lead = 3 * _tamed(own) - 2 * _tamed(other)  # Having the move is worth half as much again.
        return 0.98 * lead / (abs(lead) + 1000)

    def key(self, position: Position) -> tuple[int, ...]:
        return position[0]

    def bounds(self, position: Position) -> tuple[float, float]:
        most = (self.cells + 1 - position[1]) >> 1 if self.falls else 1
        return -most, most

    def ranked_moves(self, position: Position, to_end: bool) -> Iterator[tuple[int, float]]:
        """Under a depth limit, only the few most promising cells near a stone."""
        board, count, own, other = position
        is_selective = not (to_end or self.falls)
        leaders = NO_LEADERS  # rank × 1024 + move, in descending order.
        if is_selective and not count:
            leaders = replaced(leaders, 0, 1024 + self.rows // 2 * self.columns + self.columns // 2)
        for row in range(1 if self.falls else self.rows):
            cells = self.empty(board, row) & (self.near_stones(board, row) if is_selective else -1)
            while cells:
                move = row * self.columns + trailing_zeros(cells)
                cells &= cells - 1
                landing, column = self.landing(board, move)
                gained, _, denied = self.effects(board, landing, column, count & 1)
                rank = 1 + 3 * _tamed(gained) + 2 * _tamed(denied)
                if is_selective:
                    leaders = _with_leader(leaders, rank * 1024 + move)
                else:
                    yield move, rank
        # With a win to take or to stop, nothing else matters.
        for place in range(1 if max(own, other) >= ONE_SHORT else WIDEST):
            leader = item(leaders, place)
            if leader:
                yield leader & 1023, leader >> 10

    def near_stones(self, board: tuple[int, ...], row: int) -> int:
        words = 0
        for other in range(max(row - 2, 0), min(row + 3, self.rows)):
            words |= item(board, other)
        stones = (words | words >> SECOND) & HALF
        return (stones | stones << 1 | stones << 2 | stones >> 1 | stones >> 2) >> REACH

    def is_within_reach(self, position: Position) -> bool:
        return self.cells - position[1] <= (36 if self.falls else 16)

    def check(self, position: Position) -> None:
        if not isinstance(position, tuple) or len(position) != 4:
            raise not_a_state(position)
        require_integers(position[0], self.rows)
        require_integers(position[1:], 3)
        is_inside = not any(
            word & ~(self.inside | self.inside << SECOND) or word & word >> SECOND for word in position[0]
        )
        if not is_inside or sum(map(count_bits, position[0])) != position[1]:
            raise not_a_state(position)

    def stones(self, position: Position) -> dict[Cell, int]:
        return {
            (row, column): side
            for row, word in enumerate(position[0])
            for side in (0, 1)
            for column in range(self.columns)
            if word >> column + REACH + SECOND * side & 1
        }

    def mover(self, position: Position) -> int:
        return position[1] % 2


@native
class WideConnectFour(InARow):
    falls = True

    def __init__(self, rows: int, columns: int) -> None:
        super().__init__(rows, columns, 4)


@native
class Gomoku(InARow):
    """Freestyle, on `size` lines from 5 to 19: five or more in a row wins, and scores 1. Moves are named like "h8"."""

    def __init__(self, size: int = 15) -> None:
        size = whole_number("size", size, 5, 19)
        super().__init__(size, size, 5)

    def playout(self, position: Position, dice: Dice, scratch: Any) -> tuple[float, int]:
        """On a word for each line of the board, in `scratch`, followed by the empty cells."""
        if self.is_over(position):
            return self.reward(position), 0
        for line in range(8 * LINES):
            scratch[line] = 0
        free = 0
        for row in range(self.rows):
            word, empty = item(position[0], row), self.empty(position[0], row)
            while word:
                bit = trailing_zeros(word)
                _put(scratch, bit >> 5, row, (bit & 31) - REACH)
                word &= word - 1
            while empty:
                scratch[unsigned(8 * LINES + free)], free = row << 5 | trailing_zeros(empty), free + 1
                empty &= empty - 1
        for played in range(free):
            chosen, last = unsigned(8 * LINES + dice.below(free - played)), unsigned(8 * LINES + free - played - 1)
            cell, scratch[chosen] = scratch[chosen], scratch[last]
            if _put(scratch, (position[1] + played) & 1, cell >> 5, cell & 31):
                return 0.0, played + 1
        return 0.5, free


def _put(lines: Any, side: int, row: int, column: int) -> int:
    """Returns something other than 0 if the stone makes five."""
    first, fives = 4 * LINES * side, 0
    for line, place in (
        (row, column),
        (LINES + column, row),
        (2 * LINES + row + column, row),
        (3 * LINES + 32 + row - column, row),
    ):
        stones = lines[unsigned(first + line)] = lines[unsigned(first + line)] | 1 << place
        pairs = stones & stones >> 1
        fives |= pairs & pairs >> 2 & stones >> 4
    return fives


def _around(line: int) -> int:
    """The nine cells of a line, without the middle one."""
    return line & 0xF | line >> 1 & 0xF0


def _tamed(worth: int) -> int:
    """With a window that is one short as only a few times the next lesser kind."""
    return (worth & (ONE_SHORT - 1)) + 150 * (worth >> 20)


def _with_leader(leaders: tuple[int, ...], newcomer: int) -> tuple[int, ...]:
    if newcomer > item(leaders, WIDEST - 1):
        for place in range(WIDEST):
            leader = item(leaders, place)
            leaders, newcomer = replaced(leaders, place, max(leader, newcomer)), min(leader, newcomer)
    return leaders


@functools.cache
def _worth_tables(length: int) -> tuple[np.ndarray, np.ndarray]:
    """By a side's stones and the blocked cells around an empty cell: its windows' worth, and what a stone adds."""
    worth = np.array([*[0, 1, 7, 45][: length - 1], ONE_SHORT, COMPLETE])
    own, blocked = np.divmod(np.arange(2**16), 2**8)
    before, after = np.zeros((2, 2**16), np.int64)
    for first in range(REACH - length + 1, REACH + 1):
        window = _around((2**length - 1) << first)
        count, is_open = np.bitwise_count(own & window), (blocked & window) == 0
        before, after = before + worth[count] * is_open, after + worth[count + 1] * is_open
    return before, after - before
