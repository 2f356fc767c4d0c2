"""The two recorders of MCTS: one that keeps each event, and one that compiles to nothing."""

from typing import Any, Literal, NamedTuple

from tuiyan.core.native import native
from tuiyan.games.game import Move
from tuiyan.games.sampling.tree import DEPTH, PROVEN
from tuiyan.working.source import reported_line

EventKind = Literal["selected", "expanded", "knew", "simulated", "backed_up"]


class Snapshot(NamedTuple):
    number: int
    move: Move
    wins: float
    visits: int
    prior: float
    is_proven: bool
    score: float = 0


class Event(NamedTuple):
    kind: EventKind
    line: int
    path: list[Snapshot]  # From the root, not yet including a node just selected or expanded.
    chosen: int = 0
    children: list[Snapshot] | None = None  # Of the last node on the path.
    reward: float = 0


class Recorder:
    def __init__(self) -> None:
        self.tree: Any = None
        self.rule: Any = None
        self.events: list[Event] = []

    def _snapshot(self, number: int) -> Snapshot:
        node = self.tree.nodes[number]
        return Snapshot(number, node.move, node.wins, node.visits, node.prior, node.status == PROVEN)

    def _keep(self, kind: EventKind, **details: Any) -> None:
        path = list(map(self._snapshot, self.tree.path[: self.tree.counts[DEPTH] + 1]))
        self.events.append(Event(kind, reported_line(depth=2), path, **details))

    def _children(self) -> list[Snapshot]:
        tree = self.tree
        shared = self.rule.prepare(tree.nodes[tree.leaf()].visits - 1)
        return [self._snapshot(n)._replace(score=tree.score(n, self.rule, shared)) for n in tree.children(tree.leaf())][
            ::-1
        ]

    def selected(self, node: int) -> None:
        self._keep("selected", chosen=node, children=self._children())

    def expanded(self, node: int) -> None:
        self._keep("expanded", chosen=node, children=[self._snapshot(node)])

    def knew(self, reward: float) -> None:
        self._keep("knew", reward=reward)

    def simulated(self, reward: float) -> None:
        self._keep("simulated", reward=reward)

    def backed_up(self) -> None:
        self._keep("backed_up")


@native
class Silent:
    def selected(self, node: Any) -> None:
        pass

    def backed_up(self) -> None:
        pass

    expanded = knew = simulated = selected
