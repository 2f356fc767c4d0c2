"""Running a plan: choose between interpreting and compiling, build the containers, and drive the loop in slices."""

import contextlib
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np

from tuiyan.core.columns import bytes_held, state_from, state_width
from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import say
from tuiyan.core.limits import MEGABYTE, Pacer, own_size
from tuiyan.core.loops import Allowance, Loop
from tuiyan.core.native import compiled, is_native
from tuiyan.core.progress import progress_bar, report
from tuiyan.search.algorithms import FAILED, PAUSED, deepening_search, frontier_search
from tuiyan.search.buckets import Buckets
from tuiyan.search.frontiers import Heap, Queue, Stack
from tuiyan.search.meter import CURRENT, EXPANDED, GENERATED, PAUSE_AT, BadNumberError, Meter
from tuiyan.search.nodes import (
    PEAK,
    USED,
    WAITING,
    DenseNodes,
    DictNodes,
    HashedNodes,
    NoRoomError,
    TreeNodes,
    trace,
)
from tuiyan.search.plan import Plan, make_plan
from tuiyan.search.problem import Problem, as_list
from tuiyan.search.problems.route import Route
from tuiyan.search.recorder import Recorder, Silent
from tuiyan.search.rules import NEXT, BestFirst, BestFirstByName, Blind, Bound
from tuiyan.search.scouts import NoScout, RoadScout

Ending = Literal["found", "exhausted", "depth", "nodes", "time", "memory"]
T = TypeVar("T")

INTERPRETED_EXPANSIONS = 25_000
COMPILED_FROM_SIZE = 10_000
BYTES_PER_INTERPRETED_NODE = 220  # Its entries in a dict and a heap, and their numbers.
MOST_NODES = 2**30  # Nodes are numbered in 32 bits.

_SILENT = Silent()


@dataclass(slots=True)
class Outcome:
    ending: Ending
    path: Any  # The states' codes, from the start. Empty unless a goal was found.
    g: float
    expanded: int
    generated: int
    peak_frontier: int
    seconds: float
    compiled: bool


def execute(problem: Problem, plan: Plan) -> Outcome:
    """Run the plan in whichever way will finish first."""
    can_compile = is_native(problem) and not (plan.ties == "name" and plan.family == "best-first")
    if plan.engine == "compiled" and not can_compile:
        raise InputError(say("Only a @native problem can be compiled, and not with ties by name."), "engine")
    if plan.engine == "python" or not can_compile:
        return interpret(problem, plan, plan.node_limit)
    allowance = Allowance((type(problem), plan.family, plan.mode == "graph"), INTERPRETED_EXPANSIONS)
    is_small = not problem.traits.hard and (problem.traits.size or 0) < COMPILED_FROM_SIZE
    if plan.engine == "auto" and is_small and allowance.left:
        outcome = interpret(problem, plan, min(allowance.left, plan.node_limit))
        allowance.spend(outcome.expanded)
        if outcome.ending != "nodes" or outcome.expanded == plan.node_limit:
            return outcome
    allowance.spend()
    return _with_enough_room(problem, lambda room: Run(problem, plan, True, room).finish(plan.node_limit))


def interpret(problem: Problem, plan: Plan, node_limit: float, recorder: Recorder | None = None) -> Outcome:
    problem = problem.interpreted()
    return _with_enough_room(problem, lambda room: Run(problem, plan, False, room, recorder).finish(node_limit))


def _with_enough_room(problem: Problem, attempt: Callable[[int], T]) -> T:
    room = problem.traits.branching
    while room < 2**24:
        try:
            return attempt(room)
        except NoRoomError:
            room *= 16
    raise InputError(say("One state has millions of successors. Does actions() ever end?"))


class Run:
    """One search, with the containers that it is using."""

    def __init__(
        self, problem: Problem, plan: Plan, is_compiled: bool, room: int, recorder: Recorder | None = None
    ) -> None:
        self.problem, self.plan, self.is_compiled = problem, plan, is_compiled
        function = deepening_search if plan.family.endswith("bound") else frontier_search
        self.rules = self._rules()
        self.nodes = self._nodes(room)
        self.frontier = self._frontier(room)
        self.meter = Meter(is_compiled)
        self.loop = Loop(
            function, is_compiled, problem, self.rules, self.frontier, self.nodes, self.meter, recorder or _SILENT
        )
        if recorder:
            recorder.watch(function, self.rules, self.nodes)

    def _rules(self) -> Any:
        plan = self.plan
        tests_children = plan.goal_test == "generation"
        if plan.family == "best-first":
            rules = BestFirstByName if plan.ties == "name" else BestFirst
            weight = float(plan.weight) if self.is_compiled else plan.weight
            return rules(plan.algorithm != "greedy", weight, plan.ties, plan.reopen, tests_children)
        if plan.family in ("queue", "stack"):
            return Blind(plan.family == "stack" and plan.requeue, tests_children)
        last = math.inf if plan.depth_limit is None else plan.depth_limit
        if plan.family == "cost-bound":
            first = self.problem.interpreted().heuristic(self.problem.initial())
        else:
            first = last if plan.algorithm == "depth-limited" else 0
        return Bound(self.is_compiled, plan.family == "depth-bound", first, last, tests_children)

    def _frontier(self, room: int) -> Any:
        if self.plan.family == "best-first":
            return Buckets(room, self._scout()) if self.is_compiled else Heap()
        return (Queue if self.plan.family == "queue" else Stack)(self.is_compiled, room)

    def _scout(self) -> Any:
        route = self.problem
        if isinstance(route, Route) and isinstance(self.nodes, DenseNodes):
            return RoadScout(route.first, route.head, route.length, self.nodes)
        return NoScout()

    def _nodes(self, room: int) -> Any:
        start, size = self.problem.initial(), self.problem.traits.size
        if self.plan.mode != "graph":
            depth_first = self.plan.family not in ("queue", "best-first")
            return TreeNodes(self.is_compiled, start, room, self.plan.mode == "path", depth_first)
        if not self.is_compiled:
            return DictNodes(start, room)
        return DenseNodes(size) if size else HashedNodes(start, room)

    def finish(self, node_limit: float) -> Outcome:
        with contextlib.suppress(BadNumberError):  # The first slice will meet it again.
            self.loop.load()
        pacer = Pacer(first_slice=8192 if self.is_compiled else 8)
        try:
            result = self._slice(pacer, node_limit)
            ending = None
            if result == PAUSED:
                with progress_bar():
                    while result == PAUSED and not (ending := self._between_slices(pacer, node_limit)):
                        result = self._slice(pacer, node_limit)
        except BadNumberError:
            raise self._bad_number() from None
        except MemoryError:
            result, ending = PAUSED, "memory"
        if result == FAILED:
            ending = "depth" if isinstance(self.rules, Bound) and self.rules.values[NEXT] < math.inf else "exhausted"
        path, g = ([], math.inf) if ending else (self._path(result), self.nodes.g[result])
        work, waiting = self.meter.counts, self.nodes.counts
        return Outcome(
            ending or "found",
            path,
            float(g) if self.is_compiled else g,
            int(work[EXPANDED]),
            int(work[GENERATED]),
            int(max(waiting[PEAK], waiting[WAITING])),
            pacer.seconds,
            self.is_compiled,
        )

    def _slice(self, pacer: Pacer, node_limit: float) -> int:
        counts = self.meter.counts
        before = int(counts[EXPANDED])
        counts[PAUSE_AT] = min(before + pacer.slice, node_limit)
        result = self.loop()
        pacer.finished(int(counts[EXPANDED]) - before)
        return result

    def _between_slices(self, pacer: Pacer, node_limit: float) -> Ending | None:
        expanded = self.meter.counts[EXPANDED]
        if expanded >= node_limit:
            return "nodes"
        if pacer.seconds >= self.plan.time_limit:
            return "time"
        full = [container for container in (self.frontier, self.nodes) if container.is_full()]
        if full or not self.is_compiled:
            # While a container doubles, its old columns and its new ones both exist.
            needed = self._bytes_in_use() + sum(map(bytes_held, full))
            if needed > self.plan.memory_limit * MEGABYTE or self.nodes.counts[USED] > MOST_NODES / 2:
                return "memory"
        for container in full:
            container.grow()
            self.loop.refresh(container)
        report(say("{title}: {count:,} nodes expanded", title=self.plan.title, count=expanded))
        return None

    def _bytes_in_use(self) -> int:
        held = bytes_held(self.frontier) + (0 if isinstance(self.nodes, DenseNodes) else bytes_held(self.nodes))
        if not self.is_compiled and (used := self.nodes.counts[USED]):
            held += used * (BYTES_PER_INTERPRETED_NODE + own_size(self.nodes.state(used - 1), self.nodes.state(0)))
        return held

    def _path(self, goal: int) -> Any:
        if not self.is_compiled:
            path = [None] * trace(self.nodes, goal, [])
            trace(self.nodes, goal, path)
            return path[::-1]
        start = self.problem.initial()
        rows = np.empty((4096, state_width(start)), np.int64)
        while (length := compiled(trace)(self.loop.arguments[3], goal, rows)) > len(rows):
            rows = np.empty((length, rows.shape[1]), np.int64)
        rows = rows[length - 1 :: -1]
        return [state_from(start, iter(row)) for row in rows.tolist()] if isinstance(start, tuple) else rows[:, 0]

    def _bad_number(self) -> InputError:
        """Find, by interpreting the last expansion again, which number the loop refused."""
        problem, state = self.problem.interpreted(), self.problem.initial()
        states = [state]
        if self.meter.counts[EXPANDED]:
            node = int(self.meter.counts[CURRENT])
            state = as_list(self._path(node))[-1]
            for action, child, step in problem.successors(state):
                if not 0 <= step < math.inf:
                    message = say(
                        "Action {action} in state {state} costs {cost}. A cost must be finite and not negative.",
                        action=quoted(problem.decode_action(action)),
                        state=quoted(problem.label(state)),
                        cost=str(step),
                    )
                    return InputError(message)
                states.append(child)
        return bad_estimate(problem, next((s for s in states if not problem.heuristic(s) >= 0), state))


def bad_estimate(problem: Problem, state: Any) -> InputError:
    message = say(
        "The heuristic of {state} is {value}. It must be zero or more.",
        state=quoted(problem.label(state)),
        value=str(problem.heuristic(state)),
    )
    return InputError(message)


def costs_from_start(problem: Problem) -> np.ndarray:
    """The cheapest cost to every state of a problem that has a `size` and no goal."""
    size = problem.traits.size or 0
    is_compiled = size >= COMPILED_FROM_SIZE
    plan = make_plan("uniform-cost", problem.traits, None, None, {"time_limit": math.inf, "memory_limit": math.inf})
    problem = problem if is_compiled else problem.interpreted()

    def attempt(room: int) -> Run:
        run = Run(problem, plan, is_compiled, room)
        run.finish(math.inf)
        return run

    run = _with_enough_room(problem, attempt)
    if is_compiled:
        return run.nodes.g
    costs = np.full(size, math.inf)
    costs[list(run.nodes.known)] = run.nodes.g[: len(run.nodes.known)]
    return costs
