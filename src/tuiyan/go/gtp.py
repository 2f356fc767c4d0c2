"""The engine's side of the Go Text Protocol, version 2. Its error messages are the protocol's own, in English."""

import inspect
import math
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import IO, Any

from tuiyan import __version__
from tuiyan.core.errors import InputError
from tuiyan.games.sampling.engine import MOST_VISITS
from tuiyan.go.board import BLACK, EMPTY, WHITE, other
from tuiyan.go.clock import Clock
from tuiyan.go.engine.player import SIMULATIONS, Engine
from tuiyan.go.game import MOST_TURNS, Go, handicap_stones, most_handicap
from tuiyan.go.position import LARGEST, SMALLEST, Position, move_named, name_of
from tuiyan.go.records import read_record
from tuiyan.go.scoring import settle

LONGEST_LINE = 100_000
SIDES = {"b": BLACK, "black": BLACK, "w": WHITE, "white": WHITE}


class RefusalError(Exception):
    """Its message follows the "?" of the reply."""


class Session:
    """The engine, speaking GTP version 2. Each method named `do_…` is a command.

    `simulations` is the most for a move; a clock may allow fewer or, if `simulations` is None, more. `reads_files`
    allows `loadsgf`. The `options` are those of `Engine`.
    """

    def __init__(self, simulations: int | None = None, reads_files: bool = True, **options: Any) -> None:
        self.simulations, self.options, self.has_quit = simulations, options, False
        self.commands: dict[str, Callable[..., Any]] = {
            name[3:]: getattr(self, name) for name in dir(self) if name.startswith("do_")
        }
        if not reads_files:
            del self.commands["loadsgf"]
        self.time_settings: tuple[int, int, int] | None = None
        self.clocks: dict[int, Clock] = {}
        self._use(Go())
        self.do_clear_board()

    def serve(self, commands: IO[bytes], replies: IO[bytes]) -> None:
        """Answer each line of a binary stream, until `quit` or its end."""
        for line in _lines(commands):
            replies.write(self.reply(line).encode(errors="replace"))
            replies.flush()
            if self.has_quit:
                return

    def reply(self, line: str) -> str:
        """The answer to one command, with its closing blank line. An empty line or a comment gets none."""
        words = re.sub(r"[\x00-\x08\x0a-\x1f\x7f\ufeff]", "", line).partition("#")[0].split()
        if not words:
            return ""
        number = words.pop(0) if re.fullmatch("[0-9]+", words[0]) else ""
        try:
            if not words or words[0] not in self.commands:
                raise RefusalError("unknown command")
            command = self.commands[words[0]]
            try:
                inspect.signature(command).bind(*words[1:])
            except TypeError:
                raise RefusalError("syntax error") from None
            return f"={number} {command(*words[1:]) or ''}\n\n"
        except (RefusalError, InputError) as error:
            return f"?{number} {' '.join(str(error).split())}\n\n"

    def _use(self, game: Go) -> None:
        self.game = game
        self.engine = Engine(game, SIMULATIONS if self.simulations is None else self.simulations, **self.options)

    def _move(self, word: str, refusal: str) -> int:
        if not re.fullmatch(r"(?i)pass|[a-hj-z][0-9]{1,2}", word):
            raise RefusalError("syntax error")
        try:
            return move_named(word, self.game.size)
        except InputError:
            raise RefusalError(refusal) from None

    def _names(self, moves: Any) -> str:
        return " ".join(name_of(move, self.game.size) for move in moves)

    def do_protocol_version(self) -> str:
        return "2"

    def do_name(self) -> str:
        return "tuiyan"

    def do_version(self) -> str:
        return __version__

    def do_known_command(self, name: str) -> str:
        return str(name in self.commands).lower()

    def do_list_commands(self) -> str:
        return "\n".join(self.commands)

    def do_quit(self) -> None:
        self.has_quit = True

    def do_boardsize(self, size: str) -> None:
        if not SMALLEST <= _whole(size) <= LARGEST:
            raise RefusalError("unacceptable size")
        self.game = Go(int(size), self.game.komi)
        self.do_clear_board()

    def do_clear_board(self) -> None:
        self._use(Go(self.game.size, self.game.komi))
        self.position = Position(self.game.size, superko="simple")  # The controller is the judge of superko.
        self._reset_clocks()

    def do_komi(self, komi: str) -> None:
        if not re.fullmatch(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?", komi):
            raise RefusalError("syntax error")
        self._use(self.game.with_komi(float(komi)))

    def _give_handicap(self, stones: tuple[int, ...]) -> None:
        if self.position.stones.any():
            raise RefusalError("board not empty")
        self._use(Go(self.game.size, self.game.komi, len(stones)))
        self.position = Position(self.game.size, stones, mover=WHITE, superko="simple")

    def do_fixed_handicap(self, count: str) -> str:
        if not 2 <= _whole(count) <= most_handicap(self.game.size):
            raise RefusalError("invalid number of stones")
        self._give_handicap(handicap_stones(self.game.size, int(count)))
        return self._names(self.position.black)

    def do_place_free_handicap(self, count: str) -> str:
        """The star points first, and then the engine's choices. The protocol allows it to place fewer."""
        size = self.game.size
        if not 2 <= _whole(count) < size * size:
            raise RefusalError("invalid number of stones")
        stones = handicap_stones(size, min(int(count), most_handicap(size))) if size >= 7 else ()
        while len(stones) < min(int(count), size * size // 4):
            stones += (self.engine.analyse(Position(size, stones), 1).move,)
        self._give_handicap(stones)
        return self._names(stones)

    def do_set_free_handicap(self, *points: str) -> None:
        stones = tuple(self._move(point, "bad vertex list") for point in points)
        if not 2 <= len(set(stones)) == len(stones) < self.game.pass_move or self.game.pass_move in stones:
            raise RefusalError("bad vertex list")
        self._give_handicap(stones)

    def do_play(self, side: str, point: str) -> None:
        colour, move = _colour(side), self._move(point, "illegal move")
        if self.position.objection(move, colour) or len(self.position.turns) >= MOST_TURNS:
            raise RefusalError("illegal move")
        self.position = self.position.after(move, colour)

    def do_undo(self) -> None:
        if not self.position.turns:
            raise RefusalError("cannot undo")
        self.position = self.position.before(len(self.position.turns) - 1)

    def do_reg_genmove(self, side: str) -> str:
        colour = _colour(side)
        position = self.position if self.position.mover == colour else replace(self.position, mover=colour)
        seconds = self.clocks[colour].allowance(position) if self.clocks else math.inf
        most = MOST_VISITS if self.simulations is None and seconds < math.inf else None
        found = self.engine.analyse(position, most, seconds)
        return "resign" if found.resigns else name_of(found.move, self.game.size)

    def do_genmove(self, side: str) -> str:
        began = time.perf_counter()
        if (choice := self.do_reg_genmove(side)) != "resign":
            self.do_play(side, choice)
        if self.clocks:
            self.clocks[_colour(side)].spend(time.perf_counter() - began)
        return choice

    def do_time_settings(self, main: str, period: str, stones: str) -> None:
        self.time_settings = _whole(main), _whole(period), _whole(stones)
        self.engine.warm_up()
        self._reset_clocks()

    def _reset_clocks(self) -> None:
        settings = self.time_settings
        self.clocks = {colour: Clock(*settings) for colour in (BLACK, WHITE)} if settings and any(settings) else {}

    def do_time_left(self, side: str, seconds: str, stones: str) -> None:
        colour, left, count = _colour(side), _whole(seconds), _whole(stones)
        self.clocks = self.clocks or {each: Clock(left, 0, 0) for each in (colour, other(colour))}
        self.clocks[colour].left, self.clocks[colour].stones_left = left, count

    def do_final_score(self) -> str:
        return settle(self.game, self.position).result

    def do_final_status_list(self, status: str) -> str:
        if status.lower() not in ("alive", "dead", "seki"):
            raise RefusalError("syntax error")
        count, board = settle(self.game, self.position), self.position.board
        chains: dict[int, list[int]] = {}
        for move, point in enumerate(board.point_of[:-1]):
            found = "dead" if move in count.dead else "seki" if move in count.seki else "alive"
            if board.stones[point] != EMPTY and found == status.lower():
                chains.setdefault(board.chains[point], []).append(move)
        return "\n".join(map(self._names, chains.values()))

    def do_showboard(self) -> str:
        return "\n" + "\n".join(self.position.lines())

    def do_loadsgf(self, path: str, before: str | None = None) -> str:
        number = MOST_TURNS + 1 if before is None else max(_whole(before), 1)
        try:
            record = read_record(path)
        except InputError:
            raise RefusalError("cannot load file") from None
        if record.fault and number > len(record.final.turns) + 1:
            raise RefusalError(f"cannot load file: {record.fault}")
        self._use(record.game)
        self.position = record.final.before(number - 1)
        return "black" if self.position.mover == BLACK else "white"


def _whole(word: str) -> int:
    if not re.fullmatch("[0-9]{1,10}", word):
        raise RefusalError("syntax error")
    return int(word)


def _colour(word: str) -> int:
    if word.lower() not in SIDES:
        raise RefusalError("syntax error")
    return SIDES[word.lower()]


def _lines(stream: IO[bytes]) -> Iterator[str]:
    """One that is too long is skipped, and stands as a command that nobody knows."""
    is_too_long = False
    while line := stream.readline(LONGEST_LINE):
        if len(line) == LONGEST_LINE and not line.endswith(b"\n"):
            is_too_long = True
        else:
            yield "?" if is_too_long else line.decode(errors="replace")
            is_too_long = False
