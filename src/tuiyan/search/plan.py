"""The algorithms by name, their conventions, and the checking of a caller's options."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypedDict, get_args

from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import Text, say
from tuiyan.core.limits import MEMORY_LIMIT, TIME_LIMIT
from tuiyan.core.native import Engine
from tuiyan.search.problem import Heuristic, Ties, Traits

Algorithm = Literal[
    "breadth-first",
    "depth-first",
    "depth-limited",
    "iterative-deepening",
    "uniform-cost",
    "greedy",
    "astar",
    "weighted-astar",
    "ida-star",
    "jump-point",
]
Mode = Literal["graph", "path", "tree"]
GoalTest = Literal["expansion", "generation"]
Family = Literal["queue", "stack", "best-first", "depth-bound", "cost-bound"]

DEFAULT_WEIGHT = 2.0


class Kind(NamedTuple):
    title: Text
    family: Family
    uses_h: bool = False


KINDS: dict[Algorithm, Kind] = {
    "breadth-first": Kind(say("Breadth-first search"), "queue"),
    "depth-first": Kind(say("Depth-first search"), "stack"),
    "depth-limited": Kind(say("Depth-limited search"), "depth-bound"),
    "iterative-deepening": Kind(say("Iterative deepening"), "depth-bound"),
    "uniform-cost": Kind(say("Uniform-cost search"), "best-first"),
    "greedy": Kind(say("Greedy best-first search"), "best-first", uses_h=True),
    "astar": Kind(say("A* search"), "best-first", uses_h=True),
    "weighted-astar": Kind(say("Weighted A* search"), "best-first", uses_h=True),
    "ida-star": Kind(say("IDA* search"), "cost-bound", uses_h=True),
    "jump-point": Kind(say("Jump-point search"), "best-first", uses_h=True),
}


class Options(TypedDict, total=False):
    """What every solver accepts. `docs/search.md` gives the defaults."""

    heuristic: Heuristic | None  # In place of the problem's own.
    mode: Mode | None  # Which repeated states are dropped: all, those on the same path, or none.
    ties: Ties | None
    goal_test: GoalTest
    reopen: bool | None  # Whether a cheaper path to a closed node puts it back in OPEN.
    requeue: bool  # Depth-first: whether a child already in OPEN moves to the front.
    record: bool
    engine: Engine
    time_limit: float  # Seconds.
    memory_limit: float  # Megabytes.
    node_limit: int | None  # Expansions.


@dataclass(slots=True)
class Plan:
    """An algorithm with every convention and limit decided."""

    algorithm: Algorithm
    family: Family
    mode: Mode
    ties: Ties
    goal_test: GoalTest
    reopen: bool
    requeue: bool
    weight: float  # Of h in f.
    depth_limit: int | None
    engine: Engine
    time_limit: float
    memory_limit: float
    node_limit: float

    @property
    def title(self) -> Text:
        return KINDS[self.algorithm].title


_ALGORITHMS, _MODES, _TIES = get_args(Algorithm), get_args(Mode), get_args(Ties)
_GOAL_TESTS, _ENGINES = get_args(GoalTest), get_args(Engine)


def make_plan(
    algorithm: Algorithm, traits: Traits, weight: float | None, depth_limit: int | None, options: Options
) -> Plan:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"unexpected option {min(unknown)!r}; the options are {', '.join(Options.__annotations__)}")
    kind = KINDS[one_of("algorithm", algorithm, _ALGORITHMS)]
    reopen, node_limit = options.get("reopen"), options.get("node_limit")
    return Plan(
        algorithm,
        kind.family,
        one_of("mode", options.get("mode") or ("path" if kind.family.endswith("bound") else "graph"), _MODES),
        one_of("ties", options.get("ties") or traits.ties, _TIES),
        one_of("goal_test", options.get("goal_test", "expansion"), _GOAL_TESTS),
        algorithm != "greedy" if reopen is None else bool(reopen),
        bool(options.get("requeue", True)),
        _weight(algorithm, weight),
        _depth_limit(algorithm, depth_limit),
        one_of("engine", options.get("engine", "auto"), _ENGINES),
        in_range("time_limit", options.get("time_limit", TIME_LIMIT)),
        in_range("memory_limit", options.get("memory_limit", MEMORY_LIMIT), 1),
        math.inf if node_limit is None else whole_number("node_limit", node_limit),
    )


def _weight(algorithm: Algorithm, weight: float | None) -> float:
    if algorithm == "weighted-astar":
        return in_range("weight", DEFAULT_WEIGHT if weight is None else weight, 0, 1e9)
    if weight is not None:
        raise InputError(say("A weight applies only to weighted-astar."), "weight")
    return int(KINDS[algorithm].uses_h)


def _depth_limit(algorithm: Algorithm, depth_limit: int | None) -> int | None:
    if depth_limit is None:
        if algorithm == "depth-limited":
            raise InputError(say("Depth-limited search needs a depth limit."), "depth_limit")
        return None
    if KINDS[algorithm].family != "depth-bound":
        message = say("A depth limit applies only to depth-limited and iterative-deepening.")
        raise InputError(message, "depth_limit")
    return whole_number("depth_limit", depth_limit, 0, 2**31)
