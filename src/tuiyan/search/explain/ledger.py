"""The OPEN and CLOSED lists, as a person would keep them while following a recorded search."""

import bisect
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from tuiyan.core.language import Listing, listing, say
from tuiyan.search.meter import Meter
from tuiyan.search.plan import Plan
from tuiyan.search.problem import Action, Problem, State


@dataclass(eq=False, slots=True)
class Visit:
    """One way of reaching a state: a node of the search tree. Costs are in the user's units."""

    state: State
    label: str
    parent: "Visit | None"
    action: Action
    depth: int
    g: float
    h: float
    f: float
    entry: str = ""  # How OPEN lists it.
    is_closed: bool = False


class Ledger:
    def __init__(self, problem: Problem, plan: Plan, rules: Any, most_listed: int) -> None:
        self.problem, self.plan, self.rules, self.most_listed = problem, plan, rules, most_listed
        self.clear()

    def clear(self) -> None:
        self.visits: dict[int, Visit] = {}  # The latest for each of the search's nodes.
        self.by_state: dict[State, Visit] = {}  # Only in graph search.
        self.closed: dict[int, str] = {}
        self.waiting = 0
        self._entries: list[tuple[Any, int, int]] = []  # Like the frontier, this keeps outdated entries.
        self._meter, self._selections = Meter(compiled=False), 0

    def visit(self, state: State, parent: Visit | None, action: Action, g: float) -> Visit:
        """`g` is in the search's own units."""
        plan, unscaled = self.plan, self.problem.traits.unscaled
        h = self.problem.heuristic(state) if plan.weight else 0
        f = h if plan.algorithm == "greedy" else g + plan.weight * h
        depth = parent.depth + 1 if parent else 0
        return Visit(state, self.problem.label(state), parent, action, depth, unscaled(g), unscaled(h), unscaled(f))

    def open(self, node: int, visit: Visit, g: float) -> None:
        earlier = self.by_state.get(visit.state)
        self.waiting += earlier is None or earlier.is_closed
        self.visits[node] = visit
        if self.plan.mode == "graph":
            self.by_state[visit.state] = visit
            self.closed.pop(node, None)
        self._meter.count_generated(0)
        if self.plan.family == "best-first":
            rank = self.rules.priority(self.problem, visit.state, g, self._meter)
        else:
            rank = 0 if self.plan.family == "queue" else -self._selections
        bisect.insort(self._entries, (rank, self._meter.generated(), node))

    def close(self, node: int) -> Visit:
        del self._entries[: next(place for place, entry in enumerate(self._entries) if entry[2] == node) + 1]
        visit = self.visits[node]
        visit.is_closed, self.closed[node] = True, visit.label
        self.waiting, self._selections = self.waiting - 1, self._selections + 1
        return visit

    def in_open(self) -> Iterator[Visit]:
        """In the order in which they would be taken."""
        listed = set()
        for _, _, node in self._entries:
            if node not in listed and not self.visits[node].is_closed:
                listed.add(node)
                yield self.visits[node]

    def open_list(self) -> Listing | str:
        return self._bounded((visit.entry for visit in self.in_open()), self.waiting, backwards=False)

    def closed_list(self) -> Listing | str:
        return self._bounded(reversed(self.closed.values()), len(self.closed), backwards=True)

    def _bounded(self, entries: Iterable[str], count: int, backwards: bool) -> Listing | str:
        shown = list(itertools.islice(entries, self.most_listed))
        text = ", ".join(reversed(shown) if backwards else shown)
        if count == len(shown):
            return text or "–"
        rest = say("({count:,} more)", count=count - len(shown))
        return listing((rest, text) if backwards else (text, rest), " … ")
