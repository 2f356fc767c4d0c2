"""Positions, which never change, and the names of points."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Text, say
from tuiyan.core.native import with_memoryviews
from tuiyan.go.board import BLACK, EMPTIES, EMPTY, MOVER, PASSES, WHITE, Board, other

Superko = Literal["simple", "positional", "situational"]
SMALLEST, LARGEST = 5, 19
LETTERS = "ABCDEFGHJKLMNOPQRST"  # There is no I.
COLOURS = {BLACK: say("Black"), WHITE: say("White")}
PASSING = ("pass", "停一手", "虚手", "虛手")
Turn = tuple[int, int]  # A colour and its move.


def name_of(move: int, size: int) -> str:
    """Move 0 is the top left, A19 on the full board. Move size² is a pass."""
    row, column = divmod(move, size)
    return f"{LETTERS[column]}{size - row}" if row < size else "pass"


def move_named(name: str, size: int) -> int:
    plain = unicodedata.normalize("NFKC", name).strip()
    if plain.lower() in PASSING:
        return size * size
    found = re.fullmatch(f"([{LETTERS[:size]}])([1-9][0-9]?)", plain.upper())
    if not found or int(found[2]) > size:
        message = say(
            "{move} is not a point. They run from A1 to {last}, with no letter I.",
            move=quoted(name),
            last=name_of(size - 1, size),
        )
        raise InputError(message, "moves")
    return (size - int(found[2])) * size + LETTERS.index(found[1])


def diagram(marks: Sequence[str], size: int, last: int = -1) -> list[str]:
    """A board as text. The last move is in brackets."""
    lines = ["   " + " ".join(LETTERS[:size])]
    for row in range(size):
        gaps = [" "] * (size + 1)
        if last // size == row:
            gaps[last % size : last % size + 2] = "()"
        points = [*marks[row * size : (row + 1) * size], ""]
        lines.append(f"{size - row:2}" + "".join(map(str.__add__, gaps, points)).rstrip())
    return lines


@dataclass(frozen=True)
class Position:
    """The stones that were set up, and every turn since: superko and a network's planes need them all."""

    size: int
    black: tuple[int, ...] = ()
    """The points of Black's stones before the first turn, numbered like moves."""
    white: tuple[int, ...] = ()
    turns: tuple[Turn, ...] = ()
    """A (colour, move) for each."""
    mover: int = BLACK
    """BLACK or WHITE."""
    superko: Superko = "positional"
    suicide: bool = False

    def after(self, move: int, colour: int | None = None) -> "Position":
        """The move must be legal: see `objection`."""
        colour = colour or self.mover
        later = replace(self, turns=(*self.turns, (colour, move)), mover=other(colour))
        vars(later)["_known"] = self._nearest_board()
        return later

    def before(self, turn: int) -> "Position":
        """As it was after so many turns."""
        return replace(self, turns=self.turns[:turn], mover=self.turns[turn][0]) if turn < len(self.turns) else self

    def _nearest_board(self) -> tuple[Board, int] | None:
        return (self.board, len(self.turns)) if "board" in vars(self) else vars(self).get("_known")

    @functools.cached_property
    def board(self) -> Board:
        """For reading, from Python. To play on it, copy it."""
        known, ply = vars(self).pop("_known", None) or (self.set_up(0), 0)
        board = with_memoryviews(known.copy(len(self.turns) - ply))
        for colour, move in self.turns[ply:]:
            board.play(board.point_of[move], colour)
        board.counts[MOVER] = self.mover
        return board

    def set_up(self, plies: int) -> Board:
        """The board before the first turn, with room for so many."""
        board = Board(self.size, plies, get_args(Superko).index(self.superko), self.suicide)
        if self.black or self.white:
            quick, stones = with_memoryviews(board), {*self.black, *self.white}
            for move in stones:
                quick.put(quick.point_of[move], BLACK if move in self.black else WHITE)
            if board.counts[EMPTIES] != self.size**2 - len(stones) or not board.liberties[board.chains].all():
                raise InputError(say("Some of the stones that are set up have no liberty."))
        return board

    @property
    def stones(self) -> np.ndarray:
        """Rows from the top, of EMPTY, BLACK and WHITE."""
        return self.board.grid(self.board.stones).astype(np.int8)

    @property
    def passes(self) -> int:
        """How many of the latest turns were passes."""
        return self.board.counts[PASSES]

    def objection(self, move: int, colour: int | None = None) -> Text | None:
        """Why the move is not legal."""
        board, colour = self.board, colour or self.mover
        point = board.point_of[move]
        if board.is_legal(point, colour):
            return None
        if board.stones[point] != EMPTY:
            return say("the point is taken")
        if board.is_ko(point, colour):
            return say("it retakes a ko at once")
        return say("it is suicide") if board.is_suicide(point, colour) else say("it repeats an earlier board")

    def illegal(self, move: int, colour: int) -> Text:
        """The objection as a whole sentence, with the move's number."""
        return say(
            "Move {number}, {colour} at {move}, is not legal: {cause}.",
            number=len(self.turns) + 1,
            colour=COLOURS[colour],
            move=name_of(move, self.size),
            cause=self.objection(move, colour),
        )

    def lines(self) -> list[str]:
        """As text, with X for Black and O for White."""
        return diagram([".XO"[stone] for stone in self.stones.flat], self.size)

    def __getstate__(self) -> dict:
        return {name: value for name, value in vars(self).items() if name not in ("board", "_known")}
