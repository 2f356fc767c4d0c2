"""Checking a heuristic against the true costs."""

import math
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from tuiyan.core.errors import in_range, whole_number
from tuiyan.core.language import say
from tuiyan.core.limits import MEGABYTE, MEMORY_LIMIT, TIME_LIMIT
from tuiyan.core.progress import progress_bar, report
from tuiyan.search.adapters import adapted
from tuiyan.search.engine import bad_estimate, costs_from_start
from tuiyan.search.problem import Heuristic, Problem, Quality, State, has_heuristic
from tuiyan.search.problems.network import Network
from tuiyan.search.problems.route import Route

if TYPE_CHECKING:
    from tuiyan.working import Working

STATE_LIMIT = 300_000
BYTES_PER_ARC = 300  # With its share of the states, and of the search for true costs.
TOLERANCE = 1 + 1e-12  # Sums of floats differ in their last digits.


@dataclass(frozen=True)
class Overestimate:
    """h(state) > true_cost."""

    state: State
    h: float
    true_cost: float


@dataclass(frozen=True)
class Inconsistency:
    """h(state) > cost + h(next_state)."""

    state: State
    next_state: State
    h: float
    cost: float
    next_h: float


@dataclass(frozen=True)
class HeuristicReport:
    """`admissible` and `consistent` are None if the `states_checked` hold no counter-example, but there are more.

    `overestimate` is the worst state where h exceeds the true cost, and `inconsistency` a step over which h falls by
    more than its cost.
    """

    admissible: bool | None
    consistent: bool | None
    overestimate: Overestimate | None
    inconsistency: Inconsistency | None
    states_checked: int
    working: "Working | None" = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Survey:
    """A problem's states, numbered, with all that is needed to judge its heuristic."""

    states: Any
    tails: np.ndarray
    heads: np.ndarray
    costs: np.ndarray
    h: np.ndarray
    true_costs: np.ndarray  # If not whole, these are upper bounds: exceeding one is still a fault.
    is_whole: bool


def check_heuristic(
    problem: Problem,
    heuristic: Heuristic | None = None,
    *,
    state_limit: int = STATE_LIMIT,
    time_limit: float = TIME_LIMIT,
    memory_limit: float = MEMORY_LIMIT,
    record: bool = False,
) -> HeuristicReport:
    """Is the heuristic admissible, and consistent? Checks every node of a Route, and for other
    problems the states that the start leads to, nearest first, up to any of the limits.
    """
    problem = adapted(problem, heuristic).interpreted()
    most_arcs = in_range("memory_limit", memory_limit, 1) * MEGABYTE / BYTES_PER_ARC
    deadline = time.perf_counter() + in_range("time_limit", time_limit)
    survey = _survey(problem, whole_number("state_limit", state_limit, 1), most_arcs, deadline)
    overestimate, inconsistency = _worst_overestimate(problem, survey), _worst_inconsistency(problem, survey)
    unrefuted = True if survey.is_whole else None
    admissible = False if overestimate else unrefuted
    consistent = False if overestimate or inconsistency else unrefuted
    findings = admissible, consistent, overestimate, inconsistency, len(survey.h)
    if not record:
        return HeuristicReport(*findings)
    from tuiyan.search.explain.checks import explain_check

    return HeuristicReport(*findings, explain_check(problem, survey, HeuristicReport(*findings)))


def heuristic_quality(problem: Problem) -> Quality:
    if not has_heuristic(problem):
        return "consistent"
    if problem.traits.quality != "checkable":
        return problem.traits.quality
    found = check_heuristic(problem)
    return "consistent" if found.consistent else "admissible" if found.admissible else "inadmissible"


def _worst_overestimate(problem: Problem, survey: Survey) -> Overestimate | None:
    faults = np.flatnonzero(survey.h > survey.true_costs * TOLERANCE)
    if not len(faults):
        return None
    worst = faults[np.argmax(survey.h[faults] - survey.true_costs[faults])]
    numbers = map(problem.traits.unscaled, (survey.h[worst], survey.true_costs[worst]))
    return Overestimate(problem.decode(survey.states[worst]), *numbers)


def _worst_inconsistency(problem: Problem, survey: Survey) -> Inconsistency | None:
    here, onward = survey.h[survey.tails], survey.costs + survey.h[survey.heads]
    faults = np.flatnonzero(here > onward * TOLERANCE)
    if not len(faults):
        return None
    worst = faults[np.argmax(here[faults] - onward[faults])]
    tail, head = survey.tails[worst], survey.heads[worst]
    numbers = map(problem.traits.unscaled, (survey.h[tail], survey.costs[worst], survey.h[head]))
    return Inconsistency(problem.decode(survey.states[tail]), problem.decode(survey.states[head]), *numbers)


def _survey(problem: Problem, state_limit: int, most_arcs: float, deadline: float) -> Survey:
    route = getattr(problem, "inner", problem)
    if isinstance(route, Route):
        states: Any = range(route.network.size)
        tails, heads, costs = route.network.arcs()
        is_whole = True
    else:
        with progress_bar():
            states, (tails, heads, costs), is_whole = _explore(problem, state_limit, most_arcs, deadline)
    h = np.array([problem.heuristic(state) for state in states], float)
    if not (h >= 0).all():
        raise bad_estimate(problem, states[np.argmin(h >= 0)])
    goals = [number for number, state in enumerate(states) if problem.is_goal(state)]
    return Survey(states, tails, heads, costs, h, _costs_to(goals, len(h), tails, heads, costs), is_whole)


def _explore(
    problem: Problem, state_limit: int, most_arcs: float, deadline: float
) -> tuple[list[State], tuple[Any, ...], bool]:
    states, number_of, is_whole = [problem.initial()], {problem.initial(): 0}, True
    arcs: list[tuple[int, int, float]] = []
    for tail, state in enumerate(states):
        if len(arcs) > most_arcs or time.perf_counter() > deadline:
            is_whole = False
            break
        if tail % 512 == 511:
            report(say("Checking the heuristic: {count:,} states", count=tail))
        for _, child, step in problem.successors(state):
            if child not in number_of and len(states) < state_limit:
                number_of[child] = len(states)
                states.append(child)
            if child in number_of:
                arcs.append((tail, number_of[child], step))
            else:
                is_whole = False
    table = np.array(arcs, float).reshape(-1, 3)
    return states, (table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2]), is_whole


def _costs_to(goals: list[int], size: int, tails: np.ndarray, heads: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Search backwards from one extra node that leads to every goal for nothing."""
    if not goals:
        return np.full(size, math.inf)
    backwards = Network.from_arcs(
        np.append(heads, [size] * len(goals)),
        np.append(tails, goals),
        np.append(costs, [0.0] * len(goals)),
        names=range(size + 1),
        directed=True,
    )
    return costs_from_start(Route(backwards, size, goal=()))[:size]
