"""Checking a user's problem, and giving any problem another heuristic."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Listing, Text, say
from tuiyan.search.problem import Action, Heuristic, Problem, State, Successor


def adapted(problem: Problem, heuristic: Heuristic | None) -> Problem:
    """The problem as the solvers will use it, or an error that says what it lacks."""
    if not isinstance(problem, Problem):
        raise InputError(say("Expected an instance of search.Problem, not {value}.", value=quoted(problem)))
    if not type(problem).__module__.startswith("tuiyan."):
        _check(problem)
    if isinstance(heuristic, Mapping):
        return WithHeuristic(problem, lambda state: heuristic.get(state, 0))
    if heuristic is not None and not callable(heuristic):
        raise InputError(say("heuristic must be a function of the state, or a dict."), "heuristic")
    return WithHeuristic(problem, heuristic) if heuristic else problem


def _check(problem: Problem) -> None:
    cls = type(problem)
    needed = ["is_goal"] + (["actions", "result"] if cls.successors is Problem.successors else [])
    missing = [name for name in needed if getattr(cls, name) is getattr(Problem, name)]
    if missing or not hasattr(problem, "start"):
        raise InputError(say("{name} does not define {part}.", name=cls.__name__, part=[*missing, "start"][0]))
    try:
        hash(problem.start)
    except TypeError:
        message = say("A state must be hashable, but the start is {start}. Use tuples.", start=quoted(problem.start))
        raise InputError(message) from None


class WithHeuristic(Problem):
    """A problem whose heuristic is a Python function of the user's states."""

    def __init__(self, problem: Problem, heuristic: Callable[[State], float]) -> None:
        self.inner = problem.interpreted()
        self.function = heuristic
        self.traits = dataclasses.replace(problem.traits, quality="unknown", informed=True, hard=False)

    def heuristic(self, state: State) -> float:
        return self.function(self.inner.decode(state)) * self.traits.scale

    def initial(self) -> State:
        return self.inner.initial()

    def successors(self, state: State) -> Iterator[Successor]:
        return self.inner.successors(state)

    def is_goal(self, state: State) -> bool:
        return self.inner.is_goal(state)

    def why_unsolvable(self) -> Text | Listing | None:
        return self.inner.why_unsolvable()

    def decode(self, state: State) -> State:
        return self.inner.decode(state)

    def decode_action(self, action: Action) -> Action:
        return self.inner.decode_action(action)

    def label(self, state: State) -> str:
        return self.inner.label(state)

    def describe(self, path: Any) -> tuple[list[State], list[Action]]:
        return self.inner.describe(path)
