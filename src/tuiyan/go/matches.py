"""Matches, with colours alternating and our count as the referee."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import NamedTuple

from tuiyan.core.errors import in_range, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import listening, progress_bar, report
from tuiyan.go.board import BLACK, WHITE, other
from tuiyan.go.game import Go
from tuiyan.go.opponents import RESIGN, Player
from tuiyan.go.records import Record, record_of
from tuiyan.go.scoring import settle
from tuiyan.go.walk import LONGEST

Maker = Callable[[Go, int], Player]  # From the game and a seed.


class Played(NamedTuple):
    number: int  # From 1. The first player is Black in odd games.
    record: Record
    result: float  # For the first player: 1, ½ or 0.
    disputed: str | None  # A player's own count, if that gives the game another winner.


class CancelledError(Exception):
    """Nobody waits for the game any more."""


def play_match(
    game: Go, first: Maker, second: Maker, games: int, *, seed: int = 0, threads: int = 1, time_limit: float = math.inf
) -> Iterator[Played]:
    """Each game as it ends, `threads` of them at a time. No pair of games begins after `time_limit`."""
    count, deadline = whole_number("games", games, 1, 100_000), time.monotonic() + in_range("time_limit", time_limit)
    begun, ended, is_over = 0, 0, threading.Event()

    def check(_: object) -> None:
        if is_over.is_set():
            raise CancelledError

    def play(number: int) -> Played:
        with listening(check):
            return _play(game, (first, second), number, whole_number("seed", seed) * 100_000 + number)

    with progress_bar(), ThreadPoolExecutor(whole_number("threads", threads, 1, 256)) as pool:
        running: set[Future[Played]] = set()
        try:
            while True:
                while (
                    len(running) < threads and begun < count and (time.monotonic() < deadline or begun % 2 or not begun)
                ):
                    running.add(pool.submit(play, begun := begun + 1))
                if not running:
                    return
                report(say("Game {number:,} of {count:,}", number=ended + 1, count=count), ended / count)
                done, running = wait(running, 0.1, FIRST_COMPLETED)
                ended += len(done)
                yield from (future.result() for future in done)
        finally:
            is_over.set()


def _play(game: Go, makers: tuple[Maker, Maker], number: int, seed: int) -> Played:
    """An illegal move forfeits the game."""
    own = BLACK if number % 2 else WHITE
    with contextlib.ExitStack() as stack:
        players = {
            colour: stack.enter_context(contextlib.closing(make(game, 2 * seed + colour)))
            for colour, make in zip((own, other(own)), makers, strict=True)
        }
        position, result, disputed = game.start(), "", None
        while not result and not game.is_over(position) and len(position.turns) < LONGEST * game.pass_move:
            move = players[position.mover].choose(position)
            if move == RESIGN or position.objection(move):
                result = ("W+" if position.mover == BLACK else "B+") + ("R" if move == RESIGN else "F")
            else:
                position = position.after(move)
        if not result:
            result = settle(game, position).result
            verdicts = (player.verdict(position) for player in players.values())
            disputed = next((each for each in verdicts if each and each[0] != result[0]), None)
    record = record_of(game, position, PB=players[BLACK].name, PW=players[WHITE].name, RE=result)
    return Played(number, record, 0.5 if record.winner is None else float(record.winner == own), disputed)
