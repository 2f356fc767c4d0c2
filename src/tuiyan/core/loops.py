"""Running a resumable loop either way, and choosing the way."""

import collections
from collections.abc import Callable
from typing import Any, TypeVar, get_args

from tuiyan.core.errors import one_of
from tuiyan.core.native import Engine, compiled, pack
from tuiyan.core.progress import progress_bar

INTERPRETED_STEPS = 1_000_000
T = TypeVar("T")
_interpreted: collections.Counter[tuple] = collections.Counter()
_loaded: set[tuple] = set()


class Allowance:
    """Loading compiled code takes as long as interpreting a certain amount of work. Each kind of job is
    interpreted until it has done that much in this process, and compiled from then on.
    """

    def __init__(self, kind: tuple, work: int) -> None:
        self._kind, self._work = kind, work

    @property
    def left(self) -> int:
        return max(self._work - _interpreted[self._kind], 0)

    def spend(self, work: int | None = None) -> None:
        """By default, all that is left."""
        _interpreted[self._kind] += self.left if work is None else work


def should_compile(engine: Engine, kind: str, steps: float) -> bool:
    """For a job whose size is known beforehand, in steps of about an interpreted microsecond."""
    if engine != "auto":
        return one_of("engine", engine, get_args(Engine)) == "compiled"
    if _interpreted[kind,] >= INTERPRETED_STEPS:
        return True
    allowance = Allowance((kind,), INTERPRETED_STEPS)
    is_large = steps >= allowance.left
    allowance.spend(None if is_large else int(steps))
    return is_large


def runner(function: Callable[..., T], is_compiled: bool) -> Callable[..., T]:
    """A kernel, either way. If it is given native objects, use a Loop, which packs them."""
    return compiled(function) if is_compiled else function


class Loop:
    """A function and the containers that it works on."""

    def __init__(self, function: Callable[..., Any], is_compiled: bool, *parts: Any) -> None:
        self._function = runner(function, is_compiled)
        self._parts, self._is_compiled = parts, is_compiled
        self.arguments = list(map(pack, parts) if is_compiled else parts)

    def load(self) -> None:
        """Compile now, so that it does not count against a time limit. The loop must be due to pause at once."""
        if self._is_compiled and (kinds := (self._function, *map(type, self.arguments))) not in _loaded:
            with progress_bar():
                self()
            _loaded.add(kinds)

    def refresh(self, part: Any) -> None:
        """After a container has grown."""
        if self._is_compiled:
            self.arguments[self._parts.index(part)] = pack(part)

    def __call__(self, *more: Any) -> Any:
        return self._function(*self.arguments, *more)
