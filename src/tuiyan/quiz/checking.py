"""Testing a student's own function against ours, and shrinking a failure until it can be worked by hand."""

import contextlib
import copy
import dataclasses
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tuiyan.core.errors import InputError, one_of, whole_number
from tuiyan.core.language import say
from tuiyan.quiz.tasks import TASKS, Task
from tuiyan.working import Working

MOST_LINES, LARGEST, TOLERANCE, MOST_SHRINKS = 2_000_000, 7, 2e-3, 2000


class EndlessError(BaseException):
    """Not an Exception, so that the student's own `except` does not swallow it."""


@dataclass(frozen=True)
class Verdict:
    """It is true if the function passed. Printing it shows our working beside the wrong answer.

    `cases` counts those that were run. After a failure, `arguments` are the smallest found on which it fails,
    `theirs` is what the function returned or raised, and `ours` is the right answer.
    """

    passed: bool
    cases: int
    arguments: tuple | None = None
    theirs: Any = None
    ours: Any = None
    working: Working = field(default_factory=lambda: Working(say("Checking")), repr=False, compare=False)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return str(self.working)

    def _repr_html_(self) -> str:
        return self.working._repr_html_()


@contextlib.contextmanager
def _bounded(most: int) -> Iterator[None]:
    """Counts lines, so that an endless loop is caught at the same place on every machine."""
    before, lines = sys.gettrace(), iter(range(most))

    def trace(*_: Any) -> Any:
        if next(lines, None) is None:
            raise EndlessError
        return trace

    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(before)


def _failure(function: Callable[..., Any], task: Task, case: tuple, most_lines: int) -> Verdict | None:
    if (arguments := task.arguments(*case)) is None:
        return None
    (ours, working), given = task.solve(*arguments), copy.deepcopy(arguments)
    try:
        with _bounded(most_lines):
            theirs = function(*given)
    except (Exception, EndlessError) as error:
        theirs = error
    else:
        with contextlib.suppress(TypeError, ValueError, LookupError):  # An answer of the wrong kind.
            is_alike = (
                task.agrees(theirs, ours, arguments)
                if task.agrees
                else np.shape(theirs) == np.shape(ours) and np.allclose(theirs, ours, TOLERANCE, TOLERANCE)
            )
            if is_alike:
                return None
    return Verdict(False, 0, arguments, theirs, ours, working or Working(say("Checking")))


def _smaller(value: Any) -> Iterator[Any]:
    """The boldest changes first."""
    if isinstance(value, int):
        yield from (
            each
            for each in dict.fromkeys((0, 1, int(value / 2), value - 1, -value))
            if abs(each) < abs(value) or each == -value > 0
        )
        return
    if isinstance(value, list):
        yield from (value[:n] + value[n + 1 :] for n in range(len(value)))
        if value and all(isinstance(row, list) for row in value):
            yield from ([row[:n] + row[n + 1 :] for row in value] for n in range(len(value[0])))
    for n, item in enumerate(value):
        yield from (type(value)([*value[:n], each, *value[n + 1 :]]) for each in _smaller(item))


def _written(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_written, value))})"
    return repr(
        value.round(4).tolist() if isinstance(value, np.ndarray | np.floating) and value.dtype.kind == "f" else value
    )[:600]


def check(function: Callable[..., Any], task: str, *, cases: int = 300, seed: int = 0) -> Verdict:
    """Run `function` beside ours on so many random `cases`, and shrink the first that it gets wrong.

    `task` is "astar", "alphabeta", "gain", "gradient", "convolution" or "value-iteration". The manual's page on
    exercises says what each task's function is given, and what it must return.
    """
    chosen, drawn = TASKS[one_of("task", task, list(TASKS))], random.Random(seed)
    if not callable(function):
        raise InputError(say("Give the function itself, without calling it."), "function")
    for count in range(1, whole_number("cases", cases, 1) + 1):
        if (
            found := _failure(
                function, chosen, case := chosen.draw(drawn, min(1 + count * 2 * LARGEST // cases, LARGEST)), MOST_LINES
            )
        ) is not None:
            break
    else:
        return Verdict(
            True,
            cases,
            working=Working(say("Checking"), answer=[say("It agrees with ours on all {count:,} cases.", count=cases)]),
        )
    candidates, most_lines = _smaller(case), MOST_LINES // 10 if isinstance(found.theirs, EndlessError) else MOST_LINES
    for _ in range(MOST_SHRINKS):
        if (other := next(candidates, None)) is None:
            break
        if (smaller := _failure(function, chosen, other, most_lines)) is not None:
            found, candidates = smaller, _smaller(other)
    theirs = (
        say("Yours does not finish.")
        if isinstance(found.theirs, EndlessError)
        else say("Yours raises {error}.", error=_written(found.theirs))
        if isinstance(found.theirs, Exception)
        else say("Yours gives {value}.", value=_written(found.theirs))
    )
    found.working.answer = [
        say("The smallest failing arguments found: {arguments}.", arguments=_written(found.arguments)),
        theirs,
        say("Ours gives {value}.", value=_written(found.ours)),
    ]
    return dataclasses.replace(found, cases=count)
