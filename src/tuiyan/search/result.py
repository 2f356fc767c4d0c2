"""What a search returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from tuiyan.core.language import Listing, Text
from tuiyan.search.plan import Algorithm
from tuiyan.search.problem import Action, State

if TYPE_CHECKING:
    from tuiyan.working import Working

Status = Literal["solved", "unsolvable", "limit"]


@dataclass(frozen=True)
class Result:
    """What a search found.

    `status` is "solved", "unsolvable" or "limit". If it is solved, `states` run from the start to the goal, with
    `actions` between them, at this `cost`. `optimal` is True if that is sure to be the least, False if not, and None
    if it rests on the heuristic being admissible. `reason` says why there is no path, or no guarantee.

    `expanded` and `generated` count nodes, and `peak_frontier` is the most that OPEN held. `working` is filled by
    `record=True`.
    """

    status: Status
    cost: float | None
    states: list[State]
    actions: list[Action]
    optimal: bool | None
    algorithm: Algorithm
    expanded: int
    generated: int
    peak_frontier: int
    seconds: float = field(compare=False)
    compiled: bool = field(compare=False)
    reason: Text | Listing | None = None
    working: "Working | None" = field(default=None, repr=False, compare=False)
