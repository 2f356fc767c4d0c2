"""Go as a tree search sees it: one board, played down from the root again for each simulation."""

from collections.abc import Iterator
from typing import Any, Self

from tuiyan.core.dice import Dice
from tuiyan.core.native import native, with_memoryviews
from tuiyan.core.primitives import unsigned
from tuiyan.games.game import Game, Traits
from tuiyan.go.board import BLACK, EMPTIES, MOVER, PASS, PASSES, PLY, eye_owners
from tuiyan.go.position import Position

DEEPEST, LONGEST = 2, 3  # The most moves in the tree and in a playout, for each point of the board.


@native
class Walk(Game):
    """A state is the number of moves since the root. Only the root and the latest state are good."""

    traits = Traits(can_repeat=False)

    def __init__(self, root: Position, compensation: float) -> None:
        self.position = root
        self.area, self.compensation, self.eyes = root.size**2, compensation, eye_owners()
        self.board = root.board.copy((DEEPEST + LONGEST) * self.area)
        self.root, self.root_ply = self.board.memory.copy(), len(root.turns)

    def prepared(self, is_compiled: bool) -> Self:
        return self if is_compiled else with_memoryviews(self)

    def go_to(self, state: int) -> None:
        if state == 0 and self.board.counts[PLY] != self.root_ply:
            self.board.go_back_to(self.root)

    def moves(self, state: int) -> Iterator[int]:
        self.go_to(state)
        for move in range(self.area + 1):
            if self.board.is_legal(self.board.point_of[move], self.board.counts[MOVER]):
                yield move

    def play(self, state: int, move: int) -> int:
        self.go_to(state)
        self.board.play(int(self.board.point_of[unsigned(move)]), self.board.counts[MOVER])
        return state + 1

    def is_over(self, state: int) -> bool:
        return state > 0 and (self.board.counts[PASSES] >= 2 or state >= DEEPEST * self.area)

    def score(self, state: int) -> float:
        lead = self.board.area_lead() - self.compensation
        return lead if self.board.counts[MOVER] == BLACK else -lead

    def playout(self, state: int, dice: Dice, scratch: Any) -> tuple[float, int]:
        """Playouts mind the simple ko alone, and stop at a limit if they go round in a circle."""
        self.go_to(state)
        board, played = self.board, 0
        while board.counts[PASSES] < 2 and played < LONGEST * self.area:
            board.play(self.playout_point(dice), board.counts[MOVER])
            played += 1
        return self.reward(state), played

    def playout_point(self, dice: Dice) -> int:
        return self.random_point(dice)

    def random_point(self, dice: Dice) -> int:
        """Each that `is_playable` is as likely as any other."""
        board, left = self.board, self.board.counts[EMPTIES]
        while left:
            place = unsigned(dice.below(left))
            if self.is_playable(int(board.empties[place]), board.counts[MOVER]):
                return int(board.empties[place])
            left -= 1
            board.swap_empties(place, unsigned(left))
        return PASS

    def is_playable(self, point: int, colour: int) -> bool:
        return self.is_open(point, colour)

    def is_open(self, point: int, colour: int) -> bool:
        """Of an empty point. A player who filled their own eyes would never finish the game."""
        board = self.board
        is_eye = self.eyes[board.patterns[point]] == colour
        return board.can_breathe(point, colour) & (not is_eye) & (not board.is_ko(point, colour))
