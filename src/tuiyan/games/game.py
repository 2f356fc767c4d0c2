"""What a game is."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from tuiyan.core.dice import Dice
from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import listing, say

State = Any  # Anything hashable. For a @native game: an integer or a tuple of integers.
Move = Any  # Anything hashable. For a @native game: an integer of 32 bits.
LONGEST_PLAYOUT = 2000  # Then it is called a draw.


@dataclass(frozen=True, slots=True)
class Traits:
    """What a game knows about itself. The defaults claim nothing."""

    players: int = 2
    """1: a lone agent, for MCTS."""
    can_repeat: bool = True
    """A position that comes back, with the same side to move, is a draw."""
    largest_score: int | None = None
    """Give it if all scores are whole numbers, from minus this to this."""
    decisive: float = math.inf
    """`evaluate` stays below this, so a value that reaches it is a forced result."""
    selective: bool = False
    """Under a depth limit, `ranked_moves` may leave out the best move."""
    cheap_moves: bool = False
    """It pays to look at every child's bounds before searching any."""
    branching: int = 64
    """Moves to leave room for. More are allowed, at the price of a restart."""
    effort: int = 1
    """How many times slower its playouts are than its branching suggests."""
    scratch: int = 0
    """Integers that `playout` needs."""


class Game:
    """Two players move in turn; a pass is a move. Give a subclass `start`, `moves`, `play`, `is_over` and `score`.

    Every value is for the side to move, so one player's gain is the other's loss.
    """

    traits = Traits()

    def start(self) -> State:
        """The state before the first move."""
        raise NotImplementedError

    def moves(self, state: State) -> Iterable[Move]:
        """The legal moves of a game that is not over. There must be at least one."""
        raise NotImplementedError

    def play(self, state: State, move: Move) -> State:
        """The next state. `state` itself must not change."""
        raise NotImplementedError

    def is_over(self, state: State) -> bool:
        """Whether the game has ended, so that `score` applies."""
        raise NotImplementedError

    def score(self, state: State) -> float:
        """Of a finished game, for the side that would move next: above 0 for a win, below for a loss."""
        raise NotImplementedError

    def evaluate(self, state: State) -> float:
        """An estimate of the score, for where a search stops short of the end."""
        return 0

    def reward(self, state: State) -> float:
        """The score as MCTS counts it, from 0 to 1."""
        score = self.score(state)
        return 1.0 if score > 0 else 0.0 if score < 0 else 0.5

    # How people read and write it.

    def name(self, state: State, move: Move) -> str:
        """How people write a move, and how `after` reads it."""
        return str(move)

    def label(self, state: State) -> str:
        """How the working's tree writes a state. It may have several lines, or be empty."""
        return str(state)

    def after(self, moves: str | Iterable[Move], state: State = None) -> State:
        """The state after some moves, given as moves or by name: "4453", "f5 d6 c3"."""
        state = self.start() if state is None else state
        for move in self.read_moves(moves, state):
            state = self.play(state, move)
        return state

    def read_moves(self, moves: str | Iterable[Move], state: State = None) -> list[Move]:
        """The moves that `after` would play. An illegal one raises `InputError`, with its number."""
        state, read = self.start() if state is None else state, []
        moves = str(moves) if isinstance(moves, int) else moves
        words = self.split(unicodedata.normalize("NFKC", moves)) if isinstance(moves, str) else moves
        for number, word in enumerate(words, 1):
            for move in self._implied_before(state, word):
                read.append(move)
                state = self.play(state, move)
            read.append(self._legal(state, word, number))
            state = self.play(state, read[-1])
        return read

    def split(self, text: str) -> list[str]:
        """A typed line of moves, as a word for each."""
        return re.findall(r"\([^()]*\)|[^\s,;、]+", text)

    def _implied_before(self, state: State, word: Any) -> list[Move]:
        """Moves that records leave out, such as forced passes."""
        return []

    def _legal(self, state: State, word: Any, number: int) -> Move:
        if self.is_over(state):
            raise InputError(
                say("Move {number}, {move}, comes after the game has ended.", number=number, move=quoted(word)), "moves"
            )
        legal = list(self.moves(state))
        names = [self.name(state, move) for move in legal]
        if isinstance(word, str):
            for spellings, typed in ((names, word), ([name.casefold() for name in names], word.casefold())):
                if typed in spellings:
                    return legal[spellings.index(typed)]
        if word in legal:
            return legal[legal.index(word)]
        shown = names if isinstance(word, str) else legal
        message = say(
            "Move {number}, {move}, is not legal. The legal moves are {legal}.",
            number=number,
            move=quoted(word),
            legal=listing([*shown[:16], *["…"] * (len(legal) > 16)]),
        )
        raise InputError(message, "moves")

    # The rest is optional, and only makes the searches faster.

    def key(self, state: State) -> State:
        """For the transposition table. States of equal value may share one."""
        return state

    def bounds(self, state: State) -> tuple[float, float]:
        """The least and the most that the score can be with perfect play."""
        return -math.inf, math.inf

    def ranked_moves(self, state: State, to_end: bool) -> Iterator[tuple[Move, float]]:
        """Moves with their promise: higher is tried first. Moves known to be no better may be left out."""
        for move in self.moves(state):
            yield move, 0

    def is_within_reach(self, state: State) -> bool:
        """Whether a search to the end is worth trying."""
        return True

    def random_move(self, state: State, dice: Dice) -> Move:
        """Each legal move is as likely as any other."""
        count = 0
        for _ in self.moves(state):
            count += 1
        wanted = dice.below(count)
        for move in self.moves(state):
            if wanted == 0:
                return move
            wanted -= 1
        raise NoMovesError

    def playout(self, state: State, dice: Dice, scratch: Any) -> tuple[float, int]:
        """Play at random to the end. Returns `reward` there, and the number of moves played."""
        for played in range(LONGEST_PLAYOUT):
            if self.is_over(state):
                return self.reward(state), played
            state = self.play(state, self.random_move(state, dice))
        return 0.5, LONGEST_PLAYOUT

    def stand_in(self, state: State, is_compiled: bool) -> tuple["Game", State]:
        """A @native game, and its first state, for one tree of MCTS to play from here. The tree only ever goes on
        from the latest state or starts again from the first, so the stand-in may change one board in place.
        """
        return self, state

    def may_lead_to(self, state: State, move: Move, later: State) -> bool:
        """False spares MCTS from looking there for what it already knows of `later`."""
        return True

    def check(self, state: State) -> None:
        """Refuse what is not a state of this game: compiled code would not notice."""


class NoMovesError(Exception):
    """A game that is not over has no legal move. Compiled code cannot say more."""


class BadValueError(Exception):
    """A score was NaN, or a reward was not from 0 to 1."""


class NoRoomError(Exception):
    """A state had more moves than the room that was left for them."""


def overrides(game: Game, method: str) -> bool:
    return getattr(type(game), method) is not getattr(Game, method)


def not_a_state(state: State) -> InputError:
    return InputError(
        say("{state} is not a position of this game. Get one from start() or after().", state=quoted(state)), "state"
    )


def require_integers(state: State, count: int) -> None:
    is_tuple = isinstance(state, tuple) and len(state) == count
    if not is_tuple or not all(type(word) is int and -(2**63) <= word < 2**63 for word in state):
        raise not_a_state(state)
