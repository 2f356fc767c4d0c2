"""Connect Four on bitboards. Each column is a run of bits from the bottom up, with a spare bit on top."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tuiyan.core.dice import Dice
from tuiyan.core.errors import whole_number
from tuiyan.core.native import native
from tuiyan.core.primitives import count_bits, trailing_zeros
from tuiyan.games.game import Traits, not_a_state, require_integers
from tuiyan.games.rules.boards import BoardGame
from tuiyan.games.rules.in_a_row import WideConnectFour

# The stones of the side to move; all stones; the empty cells that would win for the side to move, and for the other.
Position = tuple[int, int, int, int]
LOST = -1  # In place of the other side's threats, once it has four in a row.


@native
class ConnectFour(BoardGame):
    """On 4 to 12 `rows` and `columns`. A move is a column, from 0; its name counts from 1. A win scores 1 with one's
    last stone, and 1 more for each stone to spare.
    """

    falls = True

    def __new__(cls, rows: int = 6, columns: int = 7) -> Any:
        whole_number("rows", rows, 4, 12), whole_number("columns", columns, 4, 12)
        return super().__new__(cls) if (rows + 1) * columns <= 62 else WideConnectFour(rows, columns)

    def __init__(self, rows: int = 6, columns: int = 7) -> None:
        self.rows, self.columns, self.height, self.cells = rows, columns, rows + 1, rows * columns
        self.bottom = sum(1 << column * self.height for column in range(columns))
        self.board = self.bottom * (2**rows - 1)
        self.top_rows = self.bottom * sum(1 << row for row in range(rows - 1, -1, -2))  # Every other row from the top.
        self.traits = Traits(
            can_repeat=False, largest_score=self.cells, decisive=1, cheap_moves=True, branching=columns
        )

    def start(self) -> Position:
        return 0, 0, 0, 0

    def column(self, move: int) -> int:
        return ((1 << self.rows) - 1) << move * self.height

    def playable(self, stones: int) -> int:
        return (stones + self.bottom) & self.board

    def moves(self, position: Position) -> Iterator[int]:
        playable = self.playable(position[1])
        for move in range(self.columns):
            if playable & self.column(move):
                yield move

    def play(self, position: Position, move: int) -> Position:
        own, stones, own_threats, other_threats = position
        cell = self.playable(stones) & self.column(move)
        threats = LOST if cell & own_threats else self.threats(own | cell) & ~stones & ~cell
        return own ^ stones, stones | cell, other_threats & ~cell, threats

    def threats(self, own: int) -> int:
        """The cells that would complete a four."""
        height = self.height
        upright = own << 1 & own << 2 & own << 3
        return (upright | _gaps(own, height) | _gaps(own, height - 1) | _gaps(own, height + 1)) & self.board

    def is_over(self, position: Position) -> bool:
        return position[3] == LOST or position[1] == self.board

    def score(self, position: Position) -> int:
        return -((self.cells + 2 - count_bits(position[1])) >> 1) if position[3] == LOST else 0

    def evaluate(self, position: Position) -> float:
        """Threats, above all in the rows that zugzwang gives to their owner, and stones near the middle."""
        own, stones, own_threats, other_threats = position
        own_rows = self.top_rows if (self.cells - count_bits(stones)) & 1 else ~self.top_rows
        total = 4 * (count_bits(own_threats) - count_bits(other_threats))
        total += 8 * (count_bits(own_threats & own_rows) - count_bits(other_threats & ~own_rows))
        for move in range(self.columns):
            lead = 2 * count_bits(own & self.column(move)) - count_bits(stones & self.column(move))
            total += lead * min(move, self.columns - 1 - move)
        return max(-127, min(total, 127)) / 128

    # What makes exact search fast.

    def key(self, position: Position) -> int:
        return position[0] + position[1]

    def safe_cells(self, position: Position) -> int:
        """The moves after which the other side cannot win at once."""
        playable, other_threats = self.playable(position[1]), position[3]
        forced = playable & other_threats
        return 0 if forced & (forced - 1) else (forced or playable) & ~(other_threats >> 1)

    def bounds(self, position: Position) -> tuple[float, float]:
        empty = self.cells - count_bits(position[1])
        if self.playable(position[1]) & position[2]:
            return (empty + 1) >> 1, (empty + 1) >> 1
        if not self.safe_cells(position):
            return -(empty >> 1), -(empty >> 1)
        return -(max(empty - 2, 0) >> 1), min((empty - 1) >> 1, self.against_following(position, empty))

    def against_following(self, position: Position, empty: int) -> int:
        """The most that the side to move can score if the other always plays on top of its stone (Allis's claimeven).

        The follower then gets every other cell, counting down from the top of each column. With an odd number
        of empty cells it needs a threat in one of the remaining rows, from which to count down in that column.
        """
        own, stones, _, other_threats = position
        playable, followers = self.playable(stones), self.top_rows
        if empty & 1:
            odd_threats = other_threats & ~followers & ~playable
            if not odd_threats:
                return self.cells
            lowest = odd_threats & -odd_threats
            tops = (self.bottom << self.rows) & -lowest
            top = tops & -tops
            followers ^= top - (top >> self.rows)
        followers &= ~stones & ~playable
        reachable = self.below(other_threats & followers)  # The follower wins before any higher cell is played.
        mine, theirs = (own | ~stones & ~followers & reachable) & self.board, own ^ stones | followers
        their_fours = 0
        for step in (self.height, self.height - 1, self.height + 1):
            fours = _fours(theirs, step)
            if _fours(mine, step) & self.below(fours):  # A four of theirs beneath mine is completed first.
                return self.cells
            their_fours |= fours
        if _fours(mine, 1):
            return self.cells
        unplayed = count_bits(self.board & ~reachable & ~(other_threats & followers & (reachable << 1)))
        return -1 - (unplayed >> 1) if their_fours | other_threats & followers else 0

    def below(self, cells: int) -> int:
        """In each column, the cells beneath the lowest of these."""
        capped = cells | self.bottom << self.rows
        return (capped - self.bottom) & ~capped

    def ranked_moves(self, position: Position, to_end: bool) -> Iterator[tuple[int, float]]:
        own, stones, own_threats, other_threats = position
        cells = self.playable(stones)
        if to_end:
            cells = cells & own_threats or self.safe_cells(position) or cells & other_threats or cells
        useful = self.below(other_threats << 1) & ~stones  # The game ends before play gets above their threat.
        while cells:
            cell = cells & -cells
            cells ^= cell
            move = trailing_zeros(cell) * (1024 // self.height + 1) >> 10
            threats = self.threats(own | cell) & useful
            at_once = threats & self.playable(stones | cell)
            rank = 16 * count_bits(threats) - abs(2 * move + 1 - self.columns) + 1000 * (cell & own_threats != 0)
            rank += 250 * ((at_once & (at_once - 1) | at_once << 1 & threats) != 0)  # Two cannot both be stopped.
            yield move, rank - 20 * (cell << 1 & own_threats != 0)  # Playing under one's own threat gives it up.

    def playout(self, position: Position, dice: Dice, scratch: Any) -> tuple[float, int]:
        if self.is_over(position):
            return self.reward(position), 0
        own, stones, height, played = position[0], position[1], self.height, 0
        while stones != self.board:
            cell = self.playable(stones) & self.column(dice.below(self.columns))
            if cell:
                moved, played = own | cell, played + 1
                if _fours(moved, 1) | _fours(moved, height) | _fours(moved, height - 1) | _fours(moved, height + 1):
                    return 0.0, played
                own, stones = own ^ stones, stones | cell
        return 0.5, played

    # How people see it.

    def check(self, position: Position) -> None:
        require_integers(position, 4)
        own, stones = position[:2]
        if own & ~stones or stones & ~self.board or self.playable(stones) & stones:
            raise not_a_state(position)

    def stones(self, position: Position) -> dict[tuple[int, int], int]:
        own, stones, mover = position[0], position[1], self.mover(position)
        cells = (bit for bit in range(self.height * self.columns) if stones >> bit & 1)
        return {(self.rows - 1 - bit % self.height, bit // self.height): mover ^ (not own >> bit & 1) for bit in cells}

    def sides(self, states: Any) -> np.ndarray:
        own, stones = np.array(states, np.int64).T[:2]
        bits = np.arange(self.columns) * self.height + np.arange(self.rows)[::-1, None]
        return (np.column_stack([own, own ^ stones])[:, :, None, None] >> bits & 1).astype(np.uint8)

    def mover(self, position: Position) -> int:
        return count_bits(position[1]) % 2


def _fours(stones: int, step: int) -> int:
    """The first cell of each four in a row in this direction."""
    pairs = stones & stones >> step
    return pairs & pairs >> 2 * step


def _gaps(stones: int, step: int) -> int:
    before, after = stones << step & stones << 2 * step, stones >> step & stones >> 2 * step
    return before & (stones << 3 * step | stones >> step) | after & (stones >> 3 * step | stones << step)
