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
    status: Status
    cost: float | None  # None unless solved.
    states: list[State]  # From the start to the goal.
    actions: list[Action]
    optimal: bool | None  # True: guaranteed. False: not guaranteed. None: only if the heuristic is admissible.
    algorithm: Algorithm
    expanded: int
    generated: int
    peak_frontier: int
    seconds: float = field(compare=False)
    compiled: bool = field(compare=False)
    reason: Text | Listing | None = None  # Why there is no path, or why this one may not be the cheapest.
    working: "Working | None" = field(default=None, repr=False, compare=False)
