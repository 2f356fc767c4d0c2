"""Go on the protocol of `games`."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, get_args

from tuiyan.core.errors import InputError, in_range, one_of, quoted, whole_number
from tuiyan.core.language import say
from tuiyan.core.native import with_memoryviews
from tuiyan.games.game import Game, Traits, not_a_state
from tuiyan.games.rules.boards import BoardGame, Cell
from tuiyan.go.board import BLACK, WHITE
from tuiyan.go.position import LARGEST, LETTERS, SMALLEST, Position, Superko, move_named, name_of
from tuiyan.go.walk import Walk

KOMI = 7.5
MOST_TURNS = 5000


class Go(BoardGame):
    """Go on `size` lines, from 5 to 19, with area scoring. A state is a `Position`.

    A move is `row * size + column`, from the top left, and `size * size` passes. Two passes end the game, and `score`
    then counts every stone as alive; `settle` does not. White gets `komi` (by default 7.5, or 0.5 with a handicap), and
    a point for each `handicap` stone, as under Chinese rules. `superko` is "positional", "situational" or "simple".
    `suicide` allows that of more than one stone.
    """

    def __init__(
        self,
        size: int = 19,
        komi: float | None = None,
        handicap: int = 0,
        *,
        superko: Superko = "positional",
        suicide: bool = False,
    ) -> None:
        self.size = self.rows = self.columns = whole_number("size", size, SMALLEST, LARGEST)
        self.pass_move = self.size**2
        self.handicap = whole_number("handicap", handicap, 0, self.pass_move - 1)
        self.komi = float(in_range("komi", (0.5 if handicap else KOMI) if komi is None else komi, -1000, 1000))
        self.superko, self.suicide = one_of("superko", superko, get_args(Superko)), bool(suicide)
        self.traits = Traits(can_repeat=False, branching=self.pass_move + 1, effort=5)

    @property
    def compensation(self) -> float:
        """All that White adds to its area."""
        return self.komi + self.handicap * (self.handicap > 1)

    def with_komi(self, komi: float) -> "Go":
        """The same rules with another komi."""
        return Go(self.size, komi, self.handicap, superko=self.superko, suicide=self.suicide)

    def start(self) -> Position:
        stones = handicap_stones(self.size, self.handicap) if self.handicap > 1 else ()
        return Position(self.size, stones, (), (), WHITE if stones else BLACK, self.superko, self.suicide)

    def moves(self, state: Position) -> Iterator[int]:
        board = state.board
        return (move for move, point in enumerate(board.point_of) if board.is_legal(point, state.mover))

    def play(self, state: Position, move: int) -> Position:
        if objection := self._objection(state, move):
            raise InputError(objection, "moves")
        return state.after(int(move))

    def _objection(self, state: Position, move: Any) -> Any:
        if not isinstance(move, Integral) or not 0 <= int(move) <= self.pass_move:
            return say("A move is a number from 0 to {last}, not {move}.", last=self.pass_move, move=quoted(move))
        if len(state.turns) >= MOST_TURNS:
            return say("A game may have at most {most:,} moves.", most=MOST_TURNS)
        return state.objection(int(move)) and state.illegal(int(move), state.mover)

    def is_over(self, state: Position) -> bool:
        return state.passes >= 2

    def score(self, state: Position) -> float:
        # Counting writes on the board, which other threads may be reading.
        lead = with_memoryviews(state.board.copy(0)).area_lead() - self.compensation
        return lead if state.mover == BLACK else -lead

    evaluate = score

    def stand_in(self, state: Position, is_compiled: bool) -> tuple[Game, int]:
        return Walk(state, self.compensation).prepared(is_compiled), 0

    def may_lead_to(self, state: Position, move: int, later: Position) -> bool:
        return later.turns[len(state.turns) :][:1] == ((state.mover, move),)

    def is_within_reach(self, state: Position) -> bool:
        return False

    def check(self, state: Any) -> None:
        if not isinstance(state, Position) or state.size != self.size:
            raise not_a_state(state)

    def stones(self, state: Position) -> dict[Cell, int]:
        return {divmod(m, self.size): stone - BLACK for m, stone in enumerate(state.stones.ravel().tolist()) if stone}

    def mover(self, state: Position) -> int:
        return state.mover - BLACK

    def name(self, state: Position, move: int) -> str:
        return name_of(move, self.size)

    def coordinates(self) -> tuple[list[str], list[str]]:
        return [str(self.size - row) for row in range(self.size)], list(LETTERS[: self.size])

    def _legal(self, state: Position, word: Any, number: int) -> int:
        if self.is_over(state):
            return super()._legal(state, word, number)
        return move_named(word, self.size) if isinstance(word, str) else word


def star_lines(size: int) -> tuple[int, int, int]:
    near = 3 if size >= 12 else 2
    return near, size // 2, size - 1 - near


def most_handicap(size: int) -> int:
    return 1 if size < 7 else 9 if size % 2 and size > 7 else 4


def handicap_stones(size: int, count: int) -> tuple[int, ...]:
    """Where GTP puts a fixed handicap."""
    whole_number("handicap", count, 0, most_handicap(size))
    near, middle, far = star_lines(size)
    cells = [(far, near), (near, far), (near, near), (far, far)]
    cells += [(middle, near), (middle, far), (far, middle), (near, middle)]
    cells = [*cells[: count - 1], (middle, middle)] if count > 4 and count % 2 else cells[:count]
    return tuple(row * size + column for row, column in cells)
