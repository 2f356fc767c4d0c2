"""How a network sees a game: each state as planes of bytes, from the mover's side, and each move as a number."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tuiyan import games
from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import say
from tuiyan.games.game import LONGEST_PLAYOUT, Game, Move, State
from tuiyan.games.rules.boards import BoardGame
from tuiyan.go.features import turned, turned_moves
from tuiyan.go.game import Go

ON = 255
SURVEYED_GAMES, MOST_WORDS = 300, 20_000


class Senses:
    """`about` is plain data, kept with the network, that tells this game from others."""

    game: Game  # With numbers for moves.
    shape: tuple[int, int, int]
    moves: int
    about: dict[str, Any]
    symmetries: Sequence[int] = (0,)
    is_by_cell = False  # Move n is the board's nth cell, and any after those are passes.

    def planes(self, states: Any) -> np.ndarray:
        """Of a list of states; or for a compiled search, of their rows."""
        raise NotImplementedError

    def ownership(self, final: State) -> np.ndarray | None:
        """For the side to move at the end: 1 for each point of its own, and −1 for the other's."""
        return None

    def own_move(self, number: int) -> Move:
        return number

    def turned_policies(self, policies: np.ndarray, symmetry: int) -> np.ndarray:
        if not symmetry:
            return policies
        return (
            policies[:, np.argsort(turned_moves(self.shape[1])[symmetry][: self.moves])]
            if self.is_by_cell
            else policies[:, ::-1]
        )

    def turned(self, planes: np.ndarray, symmetry: int) -> np.ndarray:
        return np.ascontiguousarray(turned(planes, symmetry))


class BoardSenses(Senses):
    """One's own stones, the other side's, and ones, by which it can tell where the edge is."""

    game: BoardGame

    def __init__(self, game: BoardGame) -> None:
        self.game, self.shape, self.is_by_cell = game, (3, game.rows, game.columns), not game.falls
        self.moves = (
            game.columns
            if game.falls
            else game.rows * game.columns + (type(game) not in (games.TicTacToe, games.Gomoku))
        )
        self.about = {"game": type(game).__name__, "rows": game.rows, "columns": game.columns}
        if type(game) in (games.TicTacToe, games.Gomoku, games.Othello):
            self.symmetries = range(8)
        elif game.falls and type(game).__module__.startswith("tuiyan."):
            self.symmetries = (0, 4)

    def planes(self, states: Any) -> np.ndarray:
        found = np.zeros((len(states), *self.shape), np.uint8)
        found[:, :2], found[:, 2] = ON * self.game.sides(states), ON
        return found


class WordSenses(Senses):
    """For a game with no board. A state is taken apart into its items, and each (place, item) gets an input of its own.

    Random games show which items and moves there are. An item that they missed goes unseen.
    """

    def __init__(self, game: Game, about: dict[str, Any] | None = None) -> None:
        if about is None:
            words, moves = _survey(game)
            about = {"game": type(game).__name__, "words": sorted(words), "moves": sorted(moves)}
        self.about = about
        self.places = {word: place for place, word in enumerate(self.about["words"])}
        self.game, self.shape, self.moves = (
            Numbered(game, self.about["moves"]),
            (len(self.places), 1, 1),
            len(self.about["moves"]),
        )

    def planes(self, states: Any) -> np.ndarray:
        found = np.zeros((len(states), *self.shape), np.uint8)
        for row, state in enumerate(states):
            found[row, [self.places[word] for word in _words(state) if word in self.places]] = ON
        return found

    def own_move(self, number: int) -> Move:
        assert isinstance(self.game, Numbered)
        return self.game.seen[number]


class Numbered(Game):
    def __init__(self, game: Game, names: list[str]) -> None:
        self.game, self.traits = game, game.traits
        self.numbers, self.seen = {name: number for number, name in enumerate(names)}, dict[int, Move]()

    def start(self) -> State:
        return self.game.start()

    def moves(self, state: State) -> Iterator[int]:
        for move in self.game.moves(state):
            if (number := self.numbers.get(repr(move))) is None:
                raise InputError(
                    say(
                        "The network has no output for the move {move}, which random games never showed.",
                        move=quoted(self.game.name(state, move)),
                    ),
                    "game",
                )
            self.seen[number] = move
            yield number

    def play(self, state: State, move: int) -> State:
        return self.game.play(state, self.seen[move])

    def is_over(self, state: State) -> bool:
        return self.game.is_over(state)

    def score(self, state: State) -> float:
        return self.game.score(state)

    def reward(self, state: State) -> float:
        return self.game.reward(state)


def _words(state: Any, place: str = "") -> Iterator[str]:
    if isinstance(state, frozenset):
        yield from (f"{place} has {item!r}" for item in state)
    elif isinstance(state, tuple) or (isinstance(state, str) and len(state) > 1):
        for number, item in enumerate(state):
            yield from _words(item, f"{place}.{number}")
    elif hasattr(state, "__dataclass_fields__"):
        yield from _words(tuple(getattr(state, name) for name in state.__dataclass_fields__), place)
    elif isinstance(state, int) and state >= 256:  # Most likely a set of bits.
        yield from (f"{place} bit {bit}" for bit in range(state.bit_length()) if state >> bit & 1)
    else:
        yield f"{place} is {state!r}"


def _survey(game: Game) -> tuple[set[str], set[str]]:
    words, moves, chooser = set[str](), set[str](), random.Random(0)
    for _ in range(SURVEYED_GAMES):
        state = game.start()
        for _ in range(LONGEST_PLAYOUT // 10):
            words.update(_words(state))
            if game.is_over(state) or not (legal := list(game.moves(state))):
                break
            moves.update(map(repr, legal))
            state = game.play(state, chooser.choice(legal))
        if max(len(words), len(moves)) > MOST_WORDS:
            raise InputError(
                say("This game's states or moves have more than {most:,} different parts.", most=MOST_WORDS), "game"
            )
    return words, moves


def senses_for(game: Game, about: dict[str, Any] | None = None) -> Senses:
    """`about` is that of a network that is to play it."""
    from tuiyan.zero.go_senses import GoSenses

    if isinstance(game, BoardGame):
        senses: Senses = GoSenses(game) if isinstance(game, Go) else BoardSenses(game)
    else:
        senses = WordSenses(
            game, about if about and about["game"] == type(game).__name__ and "words" in about else None
        )
    if about is not None and senses.about != about:
        own = "{game} {rows}×{columns}".format_map(about) if "rows" in about else about["game"]
        raise InputError(say("This network is for another game or board: {game}.", game=quoted(own)), "network")
    return senses
