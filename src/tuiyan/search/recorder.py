"""The two recorders of a search: one that keeps each event, and one that compiles to nothing."""

from typing import Any, Literal, NamedTuple

from tuiyan.core.native import native
from tuiyan.search.nodes import NO_NODE
from tuiyan.search.problem import Action, State
from tuiyan.search.rules import CURRENT, Bound
from tuiyan.working.source import reported_line

EventKind = Literal["started", "selected", "found", "stopped", "queued", "skipped", "looped", "cut"]
MOST_EVENTS = 25_000


class Event(NamedTuple):
    kind: EventKind
    line: int
    state: State
    node: int = NO_NODE  # NO_NODE for a child that was not kept.
    g: float = 0
    action: Action = None
    step: float = 0
    bound: float | None = None


class Recorder:
    def __init__(self) -> None:
        self.watch(None, None, None)

    def watch(self, loop: Any, rules: Any, nodes: Any) -> None:
        self.loop, self.rules, self.nodes = loop, rules, nodes
        self.events: list[Event] = []

    @property
    def is_full(self) -> bool:
        return len(self.events) >= MOST_EVENTS

    def _keep(self, kind: EventKind, state: State, node: int = NO_NODE, **details: Any) -> None:
        if not self.is_full:
            g = 0 if node == NO_NODE else self.nodes.cost(node)
            self.events.append(Event(kind, reported_line(depth=2), state, node, g, **details))

    def started(self, node: int) -> None:
        bound = self.rules.values[CURRENT] if isinstance(self.rules, Bound) else None
        self._keep("started", self.nodes.state(node), node, bound=bound)

    def selected(self, node: int) -> None:
        if not self.nodes.is_closed(node):
            self._keep("selected", self.nodes.state(node), node)

    def found(self, node: int) -> None:
        self._keep("found", self.nodes.state(node), node)

    def stopped(self, node: int) -> None:
        self._keep("stopped", self.nodes.state(node), node)

    def queued(self, parent: int, action: Action, child: int, step: float) -> None:
        self._keep("queued", self.nodes.state(child), child, action=action, step=step)

    def skipped(self, parent: int, action: Action, state: State, step: float) -> None:
        self._keep("skipped", state, action=action, step=step)

    def looped(self, parent: int, action: Action, state: State, step: float) -> None:
        self._keep("looped", state, action=action, step=step)

    def cut(self, parent: int, action: Action, state: State, step: float) -> None:
        self._keep("cut", state, action=action, step=step)


@native
class Silent:
    def started(self, node: int) -> None:
        pass

    def queued(self, parent: int, action: Action, child: Any, step: float) -> None:
        pass

    selected = found = stopped = started
    skipped = looped = cut = queued
