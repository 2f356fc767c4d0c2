"""Matches between players, with the uncertainty of their result."""

import collections
import functools
import itertools
import math
import random
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Protocol

from tuiyan.core.errors import InputError, in_range, quoted, whole_number
from tuiyan.core.language import say
from tuiyan.core.limits import TIME_LIMIT
from tuiyan.core.progress import listening, progress_bar, report, speaking_for
from tuiyan.games.game import LONGEST_PLAYOUT, Game, Move, State
from tuiyan.games.lookahead.solvers import alphabeta
from tuiyan.games.running import checked
from tuiyan.games.sampling.engine import MOST_VISITS
from tuiyan.games.sampling.solvers import mcts

Z_95 = 1.959964
MOST_WAITING = 1024


class Player(Protocol):
    def __call__(self, game: Game, state: State, seed: int) -> Move: ...


@dataclass(frozen=True)
class BuiltIn:
    """From "random", "alphabeta:4" (a depth), "mcts:1000" (simulations), or either with seconds: "mcts:0.5s"."""

    kind: str
    effort: int | None = None
    seconds: float = TIME_LIMIT

    @classmethod
    def named(cls, text: str, field: str = "player") -> "BuiltIn":
        found = re.fullmatch(
            r"random|(alphabeta|mcts)[:： ]\s*(?:([1-9]\d{0,8})|(\d{0,4}\.?\d{1,4})s)",
            text.strip().lower().replace("alpha-beta", "alphabeta"),
        )
        if not found:
            raise InputError(
                say("{value} is not a player. Write random, alphabeta:4, mcts:1000 or mcts:0.5s.", value=quoted(text)),
                field,
            )
        return cls(found[1] or "random", int(found[2]) if found[2] else None, float(found[3] or TIME_LIMIT))

    def __call__(self, game: Game, state: State, seed: int) -> Move:
        if self.kind == "alphabeta":
            return alphabeta(game, state, self.effort, time_limit=self.seconds).move
        if self.kind == "mcts":
            return mcts(game, state, self.effort or MOST_VISITS, time_limit=self.seconds, seed=seed).move
        return random.Random(seed).choice(list(game.moves(state)))


@dataclass(frozen=True)
class Match:
    """All for the first player. A win scores 1 and a draw ½. The intervals are 95% (Wilson's)."""

    results: list[float]
    """1, 0.5 or 0 for each game."""
    wins: int
    draws: int
    losses: int
    score: float
    """The mean of the results."""
    interval: tuple[float, float]
    elo: float
    """The difference in rating at which that score is expected. Infinite if one side won every game."""
    elo_interval: tuple[float, float]

    @classmethod
    def of(cls, results: list[float]) -> "Match":
        """From the first player's result in each game."""
        score = sum(results) / len(results)
        low, high = wilson(score, len(results))
        wins, draws, losses = (results.count(result) for result in (1, 0.5, 0))
        return cls(list(results), wins, draws, losses, score, (low, high), elo(score), (elo(low), elo(high)))


def wilson(score: float, games: int) -> tuple[float, float]:
    """Draws vary less than wins and losses do, so with draws this errs on the wide side."""
    share = Z_95**2 / games
    middle, half = score + share / 2, math.sqrt(share * (score * (1 - score) + share / 4))
    return (0.0 if score == 0 else (middle - half) / (1 + share), 1.0 if score == 1 else (middle + half) / (1 + share))


def elo(score: float) -> float:
    return 400 * math.log10(score / (1 - score)) if 0 < score < 1 else math.copysign(math.inf, score - 0.5)


def match(
    game: Game,
    first: Player | str,
    second: Player | str,
    games: int = 100,
    *,
    opening: int = 2,
    seed: int = 0,
    time_limit: float = math.inf,
    executor: Executor | None = None,
) -> Match:
    """Play `games` games. A player is "random", "alphabeta:4" (a depth), "mcts:1000" (simulations), either of those
    with seconds a move ("mcts:0.5s"), or a function `(game, state, seed) -> move`.

    Each random opening of `opening` moves is played twice, with the sides swapped. The result does not depend on the
    executor. No game begins after `time_limit`, so there may be fewer results than `games`.
    """
    checked(game, None)
    if game.traits.players != 2:
        raise InputError(say("A match needs a game for two players."), "game")
    players = [
        BuiltIn.named(each, name) if isinstance(each, str) else each
        for each, name in ((first, "first"), (second, "second"))
    ]
    play = functools.partial(_play, game, players, whole_number("opening", opening, 0, 100), seed)
    games = whole_number("games", games, 1, 10**6)
    deadline, results = time.perf_counter() + in_range("time_limit", time_limit), []
    with progress_bar():
        for result in _in_turn(play, games) if executor is None else _shared_out(play, games, executor):
            results.append(result)
            report(
                say("Game {number:,} of {count:,}", number=len(results), count=games),
                len(results) / games,
                _partial(results),
            )
            if time.perf_counter() >= deadline and len(results) % 2 == 0:
                break
    return Match.of(results)


def _partial(results: list[float]) -> Callable[[], object]:
    from tuiyan.games.explain.matches import explain

    return lambda: explain(Match.of(results), record=True)


def _in_turn(play: Callable[[int], float], games: int) -> Iterator[float]:
    for number in range(games):
        with speaking_for(say("Game {number:,} of {count:,}", number=number + 1, count=games), number / games):
            result = play(number)
        yield result


def _shared_out(play: Callable[[int], float], games: int, executor: Executor) -> Iterator[float]:
    """In order. Only so many wait at a time, so that a long match starts and stops at once."""
    submitted = (executor.submit(_quietly, play, number) for number in range(games))
    waiting = collections.deque(itertools.islice(submitted, MOST_WAITING))
    try:
        while waiting:
            yield waiting.popleft().result()
            waiting.extend(itertools.islice(submitted, 1))
    finally:
        for future in waiting:
            future.cancel()


def _quietly(play: Callable[[int], float], number: int) -> float:
    with listening(lambda progress: None):
        return play(number)


def _play(game: Game, players: list[Player], opening: int, seed: int, number: int) -> float:
    """The first player's result. In odd games it takes the second side."""
    shared, own = random.Random(f"{seed} opening {number // 2}"), random.Random(f"{seed} game {number}")
    state, seen = game.start(), set()
    for ply in range(LONGEST_PLAYOUT):
        turn = (ply + number) % 2
        if game.is_over(state):
            score = game.score(state) * (1 - 2 * turn)
            return 1 if score > 0 else 0 if score < 0 else 0.5
        if game.traits.can_repeat:
            if (state, turn) in seen:
                break
            seen.add((state, turn))
        move = (
            shared.choice(list(game.moves(state))) if ply < opening else players[turn](game, state, own.getrandbits(31))
        )
        if move not in game.moves(state):
            raise InputError(
                say(
                    "In game {game}, move {number}, {move}, is not legal.",
                    game=number + 1,
                    number=ply + 1,
                    move=quoted(move),
                )
            )
        state = game.play(state, move)
    return 0.5
