"""What alpha-beta and MCTS share: checking their input, the meter, and the choice of engine."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Literal, TypeVar, get_args

from tuiyan.core.columns import counters
from tuiyan.core.errors import InputError, one_of, quoted
from tuiyan.core.language import Text, say
from tuiyan.core.native import Engine, is_native, native
from tuiyan.games.game import BadValueError, Game, NoMovesError, NoRoomError, State, overrides

DONE, PAUSE_AT = range(2)
Stop = Literal["time", "memory", "work"]
T = TypeVar("T")
_ENGINES = get_args(Engine)


@native
class Meter:
    """Counts nodes or simulations."""

    def __init__(self, is_compiled: bool) -> None:
        self.counts = counters(is_compiled, 2)

    def is_due(self) -> bool:
        return self.counts[DONE] >= self.counts[PAUSE_AT]

    def count(self) -> None:
        self.counts[DONE] += 1

    def done(self) -> int:
        return self.counts[DONE]


def checked(game: Game, state: State) -> State:
    """The state to search from, or an error that says what the game lacks."""
    if not isinstance(game, Game):
        raise InputError(say("Expected an instance of games.Game, not {value}.", value=quoted(game)), "game")
    needed = ("moves", "play", "is_over", "score", *["start"] * (state is None))
    if missing := next((name for name in needed if not overrides(game, name)), None):
        raise InputError(say("{name} does not define {part}.", name=type(game).__name__, part=missing))
    state = game.start() if state is None else state
    game.check(state)
    try:
        hash(state)
    except TypeError:
        raise InputError(
            say("A state must be hashable, but the start is {start}. Use tuples.", start=quoted(state))
        ) from None
    return state


def engine_for(game: Game, engine: Engine) -> Engine:
    if one_of("engine", engine, _ENGINES) == "compiled" and not is_native(game):
        raise InputError(say("Only a @native game can be compiled."), "engine")
    return engine if is_native(game) else "python"


@contextlib.contextmanager
def faults_explained() -> Iterator[None]:
    try:
        yield
    except NoMovesError:
        raise InputError(
            say("A position has no moves, but is_over() says that the game goes on. A pass is a move.")
        ) from None
    except TypeError as error:
        if "unhashable" not in str(error):
            raise
        raise InputError(say("States and moves must be hashable. Use tuples, not lists.")) from error
    except BadValueError:
        raise InputError(say("A score or estimate was NaN, or a reward was not from 0 to 1.")) from None


def with_enough_room(game: Game, attempt: Callable[[int], T]) -> T:
    room = game.traits.branching
    while room < 2**21:
        with contextlib.suppress(NoRoomError), faults_explained():
            return attempt(room)
        room *= 8
    raise InputError(say("One position has too many moves. Does moves() ever end?"))


def why_stopped(stop: Stop, time_limit: float, memory_limit: float) -> Text:
    if stop == "memory":
        return say("The search stopped at the memory limit of {limit} MB.", limit=memory_limit)
    return say("The search stopped at the time limit of {limit} s.", limit=time_limit)
