"""A picture of a position, which can follow a game or a search, and be clicked to move."""

import string
from typing import Any

from tuiyan.core.language import Text, say
from tuiyan.games.game import Game, Move, State
from tuiyan.games.rules.boards import BoardGame
from tuiyan.games.rules.nim import Nim
from tuiyan.games.rules.robot import Robot
from tuiyan.games.rules.tic_tac_toe import TicTacToe
from tuiyan.working import Handle, Working
from tuiyan.working.palette import HIDDEN
from tuiyan.working.scenes import Boards

LARGEST_HEAP_DRAWN = 30
SIDES = (say("Black"), say("White"))


class Picture:
    """For a game that has none, every method does nothing."""

    def show(self, state: State, before: State = None, move: Move = None) -> None:
        """`before` and `move` say how it came about."""

    def walk(self, before: State, move: Move, state: State) -> None:
        """A move that is really made."""
        self.show(state, before, move)

    def offer(self, state: State) -> None:
        """Let the lab's user click a move of this position."""

    def write(self, state: State, move: Move, text: Any, is_best: bool) -> None:
        """A short note on a move."""


def picture_for(working: Working, game: Game, state: State) -> Picture:
    picture = Picture()
    if isinstance(game, BoardGame):
        picture = Stones(working, game)
    elif isinstance(game, Nim) and 0 < max(game.heaps) <= LARGEST_HEAP_DRAWN and max(state) <= max(game.heaps):
        picture = Heaps(working, game)
    elif isinstance(game, Robot):
        picture = Floor(working, game)
    picture.show(state)
    return picture


def side_name(game: Game, side: int) -> Text | str:
    if isinstance(game, TicTacToe):
        return "XO"[side]
    return SIDES[side] if isinstance(game, BoardGame) else (say("The first player"), say("The second player"))[side]


class Stones(Picture):
    def __init__(self, working: Working, game: BoardGame) -> None:
        self.game, is_pencil = game, isinstance(game, TicTacToe)
        self.looks = ("start", "goal") if is_pencil else ("black", "white")
        legend = () if is_pencil else tuple(zip(self.looks, SIDES, strict=True))
        scene = working.add_scene(Boards(say("Board"), legend, dict(zip(self.looks, "XO", strict=True))))
        board = self.board = scene.add(game.rows, game.columns)
        board.row_names, board.column_names = game.coordinates()
        self.ground, self.marks = ("plain", ("X", "O")) if is_pencil else ("rough", ("", ""))
        self.tokens = {cell: board.add_token(cell, HIDDEN) for cell in board.cells}
        self.stones: dict[tuple[int, int], int] = {}
        self.last: tuple[int, int] | None = None
        for cell in board.cells.values():
            cell.set(self.ground)

    def show(self, state: State, before: State = None, move: Move = None) -> None:
        stones = self.game.stones(state)
        for cell, _ in stones.items() ^ self.stones.items():
            side = stones.get(cell)
            self.tokens[cell].set(HIDDEN) if side is None else self.tokens[cell].set(self.looks[side], self.marks[side])
        if self.last:
            self.board.cells[self.last].set(self.ground)
        self.stones, self.last = stones, None if move is None else self.game.cell(before, move)
        if self.last:
            self.board.cells[self.last].set("current")

    def offer(self, state: State) -> None:
        for move in () if self.game.is_over(state) else self.game.moves(state):
            if cell := self.game.cell(state, move):
                for each in [(row, move) for row in range(self.game.rows)] if self.game.falls else [cell]:
                    self.board.cells[each].handle = self.tokens[each].handle = Handle("click", f"move {move}")

    def write(self, state: State, move: Move, text: Any, is_best: bool) -> None:
        if cell := self.game.cell(state, move):
            self.board.cells[cell].set("open" if is_best else "plain", note=text)


class Heaps(Picture):
    """Clicking a counter takes it and all to its right."""

    def __init__(self, working: Working, game: Nim) -> None:
        self.game = game
        board = self.board = working.add_scene(Boards(say("Heaps"), symbols={"plain": " "})).add(
            len(game.heaps), max(game.heaps)
        )
        board.row_names = string.ascii_lowercase[: len(game.heaps)]
        self.tokens = {cell: board.add_token(cell, HIDDEN) for cell in board.cells}

    def show(self, state: State, before: State = None, move: Move = None) -> None:
        for (heap, place), token in self.tokens.items():
            token.set("closed" if place < state[heap] else HIDDEN)

    def _token(self, state: State, move: Move) -> Any:
        return self.tokens[move // 1000, state[move // 1000] - move % 1000]

    def offer(self, state: State) -> None:
        for move in self.game.moves(state):
            self._token(state, move).handle = Handle("click", f"move {move}")

    def write(self, state: State, move: Move, text: Any, is_best: bool) -> None:
        if is_best:
            self._token(state, move).set("open")


class Floor(Picture):
    def __init__(self, working: Working, robot: Robot) -> None:
        self.robot = robot
        legend = (("start", say("robot")), ("fault", say("failure")), ("wall", say("wall")), ("path", say("path")))
        symbols = {"start": "R", "fault": "X", "wall": "#", "path": "*"}
        board = self.board = working.add_scene(Boards(say("Grid"), legend, symbols)).add(robot.rows, robot.columns)
        board.row_names, board.column_names = (
            [str(n + 1) for n in range(count)] for count in (robot.rows, robot.columns)
        )
        self.tokens = {cell: board.add_token(cell, HIDDEN, "R") for cell in board.cells}
        for (row, column), cell in board.cells.items():
            mark = robot.marks[row][column]
            cell.set({"X": "fault", "#": "wall"}.get(mark, "plain"), mark if mark in "SGX" else None)
            cell.handle = self.tokens[row, column].handle = Handle("drag", f"cell {row} {column}")
        self.here: tuple[int, int] | None = None

    def _cell(self, state: State) -> tuple[int, int]:
        row, column = self.robot.cell(state)
        return row - 1, column - 1

    def show(self, state: State, before: State = None, move: Move = None) -> None:
        if self.here:
            self.tokens[self.here].set(HIDDEN)
        self.here = self._cell(state)
        self.tokens[self.here].set("start")

    def walk(self, before: State, move: Move, state: State) -> None:
        self.board.cells[self._cell(before)].set("path")
        self.board.add_trail([self._cell(before), self._cell(state)]).set("trail")
        self.show(state)
