"""Who can play in a match: our engine, simpler players to compare it with, and any program that speaks GTP."""

import contextlib
import os
import queue
import random
import re
import shlex
import shutil
import subprocess
import threading
import time
from collections.abc import Sequence
from typing import IO, Any

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Text, say
from tuiyan.core.progress import report
from tuiyan.games.sampling.solvers import mcts
from tuiyan.go.board import BLACK
from tuiyan.go.engine.player import Engine
from tuiyan.go.game import Go
from tuiyan.go.position import Position, move_named, name_of

RESIGN = -1
PATIENCE, LONGEST_REPLY = 600.0, 100_000  # Seconds for one reply, and its bytes.


class Player:
    """For one game."""

    name = ""

    def choose(self, position: Position) -> int:
        raise NotImplementedError

    def verdict(self, position: Position) -> str | None:
        """Its own count of a finished game, such as "B+3.5"."""
        return None

    def close(self) -> None:
        pass


class Ours(Player):
    name = "tuiyan"

    def __init__(self, game: Go, seed: int, **options: Any) -> None:
        self.engine = Engine(game, seed=seed, **options)

    def choose(self, position: Position) -> int:
        found = self.engine.analyse(position, time_limit=PATIENCE)
        return RESIGN if found.resigns else found.move


class Plain(Player):
    """UCT with random playouts."""

    name = "plain MCTS"

    def __init__(self, game: Go, seed: int, simulations: int) -> None:
        self.game, self.seeds, self.simulations = game, random.Random(seed), simulations

    def choose(self, position: Position) -> int:
        found = mcts(self.game, position, self.simulations, seed=self.seeds.getrandbits(31))
        is_lost = found.value < 0.05 and self.simulations >= 3 * self.game.pass_move
        return RESIGN if is_lost or found.move is None else found.move


def gnu_go(level: int = 10) -> list[str]:
    """Debian keeps it in the games folder, which is not on every PATH."""
    program = shutil.which("gnugo") or shutil.which("gnugo", path="/usr/games")
    if not program:
        raise InputError(say("GNU Go is not installed, or is not on the PATH."), "against")
    return [program, "--mode", "gtp", "--level", str(level), "--chinese-rules", "--positional-superko"]


class Program(Player):
    """Another engine, in a process of its own. No shell is involved."""

    def __init__(self, game: Go, command: str | Sequence[str], patience: float = PATIENCE) -> None:
        self.size, self.patience, self.told = game.size, patience, 0
        try:
            words = shlex.split(command) if isinstance(command, str) and os.name != "nt" else command
            self.name = str(command if isinstance(command, str) else command[0])
            self.process = subprocess.Popen(
                words or [""], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0
            )
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            message = say("{command} cannot be started: {cause}.", command=quoted(command), cause=cause)
            raise InputError(message, "opponent") from None
        self.lines: queue.Queue[bytes] = queue.Queue()
        threading.Thread(target=self._listen, args=[self.process.stdout], daemon=True).start()
        try:
            self._begin(game)
        except BaseException:
            self.close()
            raise

    def _begin(self, game: Go) -> None:
        self.name = self.ask("name")[:60]
        for command in (f"boardsize {game.size}", "clear_board"):
            self.ask(command)
        if stones := game.start().black:
            self.ask(f"set_free_handicap {' '.join(name_of(move, game.size) for move in stones)}")
        self.ask(f"komi {game.komi:g}")

    def _listen(self, output: IO[bytes]) -> None:
        with output:
            while self.lines.qsize() < LONGEST_REPLY and (line := output.readline(LONGEST_REPLY)):
                self.lines.put(line)
        self.lines.put(b"")

    def ask(self, command: str, is_optional: bool = False) -> str:
        assert self.process.stdin
        with contextlib.suppress(OSError):  # If it has gone, the missing reply will say so.
            self.process.stdin.write(f"{command}\n".encode())
        reply, deadline = "", time.monotonic() + self.patience
        while not reply.endswith("\n\n"):
            reply = (reply + self._line(command, deadline)).lstrip()
            if reply[:1] not in "=?" or len(reply) > LONGEST_REPLY:
                raise self._fault(command, say("that is not GTP: {reply}", reply=quoted(reply.strip())))
        if reply[0] == "?" and not is_optional:
            raise self._fault(command, say("it refused: {reply}", reply=quoted(reply[1:].strip())))
        return reply[1:].strip() if reply[0] == "=" else ""

    def _line(self, command: str, deadline: float) -> str:
        while time.monotonic() < deadline:
            with contextlib.suppress(queue.Empty):
                if line := self.lines.get(timeout=0.1):
                    return line.decode(errors="replace").rstrip() + "\n"
                raise self._fault(command, say("it has stopped"))
            report(say("The engine is thinking…"))
        raise self._fault(command, say("no reply came in {seconds} s", seconds=self.patience))

    def _fault(self, command: str, cause: Text) -> InputError:
        message = say(
            "{name} failed at {command}: {cause}.", name=quoted(self.name), command=quoted(command), cause=cause
        )
        return InputError(message, "opponent")

    def _catch_up(self, position: Position) -> None:
        for colour, move in position.turns[self.told :]:
            self.ask(f"play {'b' if colour == BLACK else 'w'} {name_of(move, self.size)}")
        self.told = len(position.turns)

    def choose(self, position: Position) -> int:
        self._catch_up(position)
        reply = self.ask(f"genmove {'b' if position.mover == BLACK else 'w'}")
        self.told += 1
        try:
            return RESIGN if reply.lower() == "resign" else move_named(reply, self.size)
        except InputError:
            raise self._fault("genmove", say("that is not GTP: {reply}", reply=quoted(reply))) from None

    def verdict(self, position: Position) -> str | None:
        self._catch_up(position)
        found = re.match(r"[BW]\+[0-9.]+|0$", self.ask("final_score", is_optional=True).upper())
        return found and found[0]

    def close(self) -> None:
        assert self.process.stdin
        with contextlib.suppress(OSError, subprocess.TimeoutExpired), self.process.stdin:
            self.process.stdin.write(b"quit\n")
            self.process.wait(1)
        self.process.kill()
        self.process.wait()
