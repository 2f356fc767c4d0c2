"""What makes one algorithm differ from another: which children it keeps, and in what order."""

import math
from typing import Any, get_args

import numpy as np

from tuiyan.core.columns import counters
from tuiyan.core.language import natural_order
from tuiyan.core.native import native
from tuiyan.search.meter import BadNumberError, Meter
from tuiyan.search.nodes import Nodes
from tuiyan.search.problem import Problem, State, Ties

LOW_H, OLDEST, NEWEST, NAME = range(len(get_args(Ties)))
CURRENT, NEXT = range(2)


def estimate(problem: Problem, state: State) -> float:
    h = problem.heuristic(state)
    if not h >= 0:
        raise BadNumberError
    return h


@native
class BestFirst:
    """Least f first, where f = g + weight × h. Uniform-cost search has no h, and greedy search no g."""

    def __init__(self, uses_g: bool, weight: float, ties: Ties, reopen: bool, tests_children: bool) -> None:
        self.uses_g = uses_g
        self.weight = weight
        self.ties = get_args(Ties).index(ties)
        self.reopen = reopen
        self.tests_children = tests_children

    def admits(self, nodes: Nodes, child: int, g: float) -> bool:
        return g < nodes.cost(child) and (self.reopen or not nodes.is_closed(child))

    def priority(self, problem: Problem, state: State, g: float, meter: Meter) -> tuple[float, Any]:
        """f, and what decides between equal f. Where that is equal too, the older node comes first."""
        h = estimate(problem, state) if self.weight else 0
        f = g + self.weight * h if self.uses_g else h
        if self.ties == LOW_H:
            return f, h
        return f, (-meter.generated() if self.ties == NEWEST else 0)


class BestFirstByName(BestFirst):
    """Ties go to the name that sorts first. Names are text, so this rule is never compiled."""

    def priority(self, problem: Problem, state: State, g: float, meter: Meter) -> tuple[float, Any]:
        return super().priority(problem, state, g, meter)[0], natural_order(problem.label(state))


@native
class Blind:
    """Breadth-first and depth-first search: the frontier's own order decides, and cost plays no part."""

    def __init__(self, requeue: bool, tests_children: bool) -> None:
        self.requeue = requeue
        self.tests_children = tests_children

    def admits(self, nodes: Nodes, child: int, g: float) -> bool:
        return not nodes.is_closed(child) if self.requeue else nodes.is_new(child)

    def priority(self, problem: Problem, state: State, g: float, meter: Meter) -> None:
        return None


Rules = BestFirst | Blind


@native
class Bound:
    """A bound on the depth or on f = g + h, and the least value seen beyond it: the next bound."""

    def __init__(self, compiled: bool, on_depth: bool, first: float, last: float, tests_children: bool) -> None:
        self.on_depth = on_depth
        self.last = float(last)
        self.tests_children = tests_children
        self.values = counters(compiled, 2, np.float64)
        self.values[NEXT] = first

    def can_loosen(self) -> bool:
        return self.values[NEXT] < math.inf and self.values[NEXT] <= self.last

    def loosen(self) -> None:
        self.values[CURRENT], self.values[NEXT] = self.values[NEXT], math.inf

    def length(self, step: float) -> float:
        """Under a bound on depth, g counts steps."""
        return 1 if self.on_depth else step

    def is_deepest(self, depth: float) -> bool:
        return self.on_depth and self._is_beyond(depth + 1)

    def is_exceeded(self, problem: Problem, state: State, g: float) -> bool:
        return not self.on_depth and self._is_beyond(g + estimate(problem, state))

    def _is_beyond(self, value: float) -> bool:
        if value <= self.values[CURRENT]:
            return False
        self.values[NEXT] = min(self.values[NEXT], value)
        return True
