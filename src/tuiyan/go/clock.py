"""Canadian byo-yomi, as GTP describes it, and how long to think."""

import math
from dataclasses import dataclass

from tuiyan.go.board import EMPTIES
from tuiyan.go.position import Position

LAG = 0.15  # Seconds that a move costs besides the search.


@dataclass
class Clock:
    """After the main time, each `period` must last for `stones` moves. With no period, the main time is all."""

    left: float
    period: float
    stones: int
    stones_left: int = 0  # 0 during the main time.

    def allowance(self, position: Position) -> float:
        if self.period and not self.stones:
            return math.inf
        if self.stones_left:
            seconds = self.left / self.stones_left
        else:
            moves_to_come = position.board.counts[EMPTIES] / 3 + 12
            seconds = self.left / moves_to_come + (self.period / self.stones if self.period else 0)
        return max(0.85 * seconds - LAG, 0.001)

    def spend(self, seconds: float) -> None:
        """A controller that sends `time_left` overrules this."""
        self.left -= seconds
        if not self.stones_left and self.left <= 0 and self.period:
            self.left, self.stones_left = self.left + self.period, self.stones
        if self.stones_left == 1:
            self.left, self.stones_left = self.period, self.stones
        elif self.stones_left:
            self.stones_left -= 1
