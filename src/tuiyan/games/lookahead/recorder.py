"""The two recorders of alpha-beta: one that keeps each event, and one that compiles to nothing."""

from typing import Any, Literal, NamedTuple

from tuiyan.core.native import native
from tuiyan.games.game import Move, State
from tuiyan.working.source import reported_line

EventKind = Literal["entered", "scored", "repeated", "estimated", "recalled", "backed_up", "pruned"]


class Event(NamedTuple):
    """Values are for the side to move at `ply`."""

    kind: EventKind
    line: int
    ply: int
    state: State
    move: Move  # That led here.
    value: float
    alpha: float
    beta: float
    untried: list[Move]


class Recorder:
    def __init__(self) -> None:
        self.path: Any = None
        self.events: list[Event] = []
        self.is_finished = False

    def _keep(self, kind: EventKind, ply: int) -> None:
        if not self.is_finished:
            node, move = self.path.nodes[ply], self.path.nodes[ply - 1].move if ply else None
            untried = (
                [self.path.waiting(node, place) for place in reversed(range(node.untried))] if kind == "pruned" else []
            )
            values = node.value, node.alpha, node.beta
            self.events.append(Event(kind, reported_line(depth=2), ply, self.path.state(ply), move, *values, untried))

    def entered(self, ply: int) -> None:
        self._keep("entered", ply)

    def scored(self, ply: int) -> None:
        self._keep("scored", ply)

    def repeated(self, ply: int) -> None:
        self._keep("repeated", ply)

    def estimated(self, ply: int) -> None:
        self._keep("estimated", ply)

    def recalled(self, ply: int) -> None:
        self._keep("recalled", ply)

    def backed_up(self, ply: int) -> None:
        self._keep("backed_up", ply)

    def pruned(self, ply: int) -> None:
        self._keep("pruned", ply)

    def finished(self) -> None:
        self.is_finished = True


@native
class Silent:
    def entered(self, ply: int) -> None:
        pass

    def finished(self) -> None:
        pass

    scored = repeated = estimated = recalled = backed_up = pruned = entered
