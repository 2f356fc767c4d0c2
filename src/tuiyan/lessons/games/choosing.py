"""Choosing a built-in game, and the moves played in it."""

import math
import re
import unicodedata
from typing import Annotated, Any, Literal, TypedDict

from tuiyan import games
from tuiyan.core.errors import InputError, one_of, quoted
from tuiyan.core.language import say
from tuiyan.games.game import Move, State
from tuiyan.lessons.fields import About

Name = Literal["tictactoe", "nim", "connect4", "gomoku", "othello"]
TITLES = {
    "tictactoe": say("Tic-tac-toe"),
    "nim": say("Nim"),
    "connect4": say("Connect Four"),
    "gomoku": say("Gomoku"),
    "othello": say("Othello"),
}
BELONGS_TO = {
    "size": "connect4 gomoku",
    "heaps": "nim",
    "most": "nim",
    "misere": "nim",
    "symmetry": "tictactoe",
    "position": "othello",
}
GAME = About(say("Game"), positional=True, titles=TITLES, resets=("moves", *BELONGS_TO))
MOVES = About(
    say("Moves so far"), say("Columns in Connect Four (4453), squares elsewhere (f5 d6), heap and count in Nim (c2).")
)
SIZE = About(say("Size"), say("Rows and columns, for Connect Four (6x7) and Gomoku (15x15)."), advanced=True)
HEAPS = About(say("Heaps"), say("For Nim. The default is 3,4,5."), advanced=True)
MOST = About(say("Most to take"), say("For Nim. By default, any number."), advanced=True)
MISERE = About(say("Taking the last loses"), say("For Nim."), advanced=True)


class Variant(TypedDict, total=False):
    size: Annotated[str, SIZE]
    heaps: Annotated[str, HEAPS]
    most: Annotated[int, MOST]
    misere: Annotated[bool, MISERE]


def _whole_numbers(typed: object, field: str, example: str, most: float = math.inf) -> list[int]:
    text = re.sub(r"[x×*](?=\s*[0-9])", " ", unicodedata.normalize("NFKC", str(typed)).lower())
    words = re.findall(r"[^\s,;、/()\[\]]+", text)
    if not 0 < len(words) <= most or not all(re.fullmatch("[0-9]{1,9}", word) for word in words):
        message = say("Expected whole numbers such as {example}, not {value}.", example=example, value=quoted(typed))
        raise InputError(message, field)
    return list(map(int, words))


def board_size(typed: object) -> tuple[int, int]:
    """Rows and columns, from "6x7" or (6, 7); or from 9, for a square."""
    numbers = _whole_numbers(typed, "size", "6x7", 2)
    return numbers[0], numbers[-1]


def square_size(typed: object) -> int:
    rows, columns = board_size(typed)
    if rows != columns:
        raise InputError(say("This game's board is square, so it cannot be {size}.", size=f"{rows}×{columns}"), "size")
    return rows


def make_game(name: Name, values: dict[str, Any]) -> games.Game:
    """Takes the game's own settings out of `values`."""
    one_of("game", name, list(TITLES))
    own = {
        key: value for key in BELONGS_TO if key != "position" and (value := values.pop(key, None)) not in (None, False)
    }
    for key in [*own, *["position"] * bool(values.get("position"))]:
        if name not in BELONGS_TO[key].split():
            raise InputError(say("{field} does not apply to {game}.", field=key, game=TITLES[name]), key)
    try:
        if name == "connect4":
            return games.ConnectFour(*board_size(own.get("size", "6x7")))
        if name == "gomoku":
            return games.Gomoku(square_size(own.get("size", 15)))
    except InputError as error:
        raise InputError(error.message, "size") from None
    if name == "nim":
        return games.Nim(_whole_numbers(own.pop("heaps", "3,4,5"), "heaps", "3,4,5"), **own)
    return games.Othello() if name == "othello" else games.SymmetricTicTacToe() if own else games.TicTacToe()


def replay(game: games.Game, moves: str, position: str | None = None) -> tuple[list[State], list[Move]]:
    """The states from the first to the last, and the moves between them."""
    states = [game.position(position) if position and isinstance(game, games.Othello) else game.start()]
    played = (games.TicTacToe() if isinstance(game, games.TicTacToe) else game).read_moves(moves, states[0])
    for move in played:
        states.append(game.play(states[-1], move))
    return states, played


def spelled(game: games.Game, states: list[State], moves: list[Move]) -> str:
    names = [game.name(state, move) for state, move in zip(states, moves, strict=False)]
    return ("" if getattr(game, "falls", False) and getattr(game, "columns", 0) < 10 else " ").join(names)
