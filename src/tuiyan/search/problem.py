"""What a search problem is."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Listing, Text, say

State = Any  # Anything hashable. For a @native problem: an integer or a tuple of integers.
Action = Any
Successor = tuple[Action, State, float]
Heuristic = Callable[[State], float] | Mapping[State, float]
Ties = Literal["low-h", "oldest", "newest", "name"]
Quality = Literal["consistent", "admissible", "inadmissible", "checkable", "unknown"]


@dataclass(frozen=True, slots=True)
class Traits:
    """What a problem knows about itself. The defaults claim nothing."""

    size: int | None = None  # Its states are the integers below this.
    finite: bool | None = None
    equal_costs: bool | None = None
    quality: Quality = "unknown"  # Of the heuristic. "checkable": cheap to work out when it matters.
    informed: bool | None = None  # Whether it has a heuristic. None: see if the method is overridden.
    branching: int = 16  # Successors to leave room for. More are allowed, at the price of a restart.
    ties: Ties = "low-h"
    scale: int = 1  # Costs are this multiple of the user's, so that decimals add up exactly.
    hard: bool = False  # Certain to be too much for the interpreter.

    def unscaled(self, cost: float) -> float:
        """A cost in the user's units. Whole numbers are ints, whichever way they were worked out."""
        cost = cost / self.scale if self.scale != 1 else cost
        if isinstance(cost, float):
            return int(cost) if cost.is_integer() and cost < 2**53 else float(cost)
        return cost


class Problem:
    """A search problem. Give a subclass `start`, `actions`, `result` and `is_goal`.

    `cost` and `heuristic` are optional. The states are whatever `start` and `result` lead to.
    """

    start: State
    traits = Traits()

    def actions(self, state: State) -> Iterable[Action]:
        """The actions that are possible in `state`, in the order in which to try them."""
        raise NotImplementedError

    def result(self, state: State, action: Action) -> State:
        """The state that `action` leads to."""
        raise NotImplementedError

    def cost(self, state: State, action: Action, next_state: State) -> float:
        """The cost of one step: zero or more."""
        return 1

    def is_goal(self, state: State) -> bool:
        """Whether the search may end at `state`."""
        raise NotImplementedError

    def heuristic(self, state: State) -> float:
        """An estimate of the cheapest cost from `state` to a goal."""
        return 0

    def why_unsolvable(self) -> Text | Listing | None:
        """An argument that no goal can be reached, if there is one that needs no search."""
        return None

    # The rest is how the algorithms see a problem. The built-in problems override it, and search
    # over compact codes for their states.

    def initial(self) -> State:
        return self.start

    def successors(self, state: State) -> Iterator[Successor]:
        for action in self.actions(state):
            child = self.result(state, action)
            yield action, child, self.cost(state, action, child)

    def expand(self, nodes: Any, node: int) -> Iterator[Successor]:
        """A node's successors. Jump-point search overrides this to see where the node came from."""
        return self.successors(nodes.state(node))

    def interpreted(self) -> "Problem":
        """This problem, in the form that is quickest to interpret."""
        return self

    def decode(self, state: State) -> State:
        """The user's state for a code."""
        return state

    def decode_action(self, action: Action) -> Action:
        return action

    def label(self, state: State) -> str:
        """How the working writes a state."""
        return str(self.decode(state))

    def steps(self, path: Sequence[State]) -> Iterator[Successor]:
        """The cheapest step from each state of a path to the next."""
        for place in range(len(path) - 1):
            options = [step for step in self.successors(path[place]) if step[1] == path[place + 1]]
            if not options:
                message = say(
                    "From {state}, the path cannot be taken again. Did a compiled integer overflow 64 bits, "
                    "or do the actions change from call to call?",
                    state=quoted(self.label(path[place])),
                )
                raise InputError(message)
            yield min(options, key=lambda step: step[2])

    def path_cost(self, path: Any) -> float:
        return sum(step for _, _, step in self.interpreted().steps(as_list(path)))

    def describe(self, path: Any) -> tuple[list[State], list[Action]]:
        """The user's states and actions along a path of codes."""
        path = as_list(path)
        actions = [self.decode_action(action) for action, _, _ in self.interpreted().steps(path)]
        return [self.decode(state) for state in path], actions


def as_list(path: Any) -> list[State]:
    """A compiled search gives a path of integer states as an array."""
    return path if isinstance(path, list) else path.tolist()


def has_heuristic(problem: Problem) -> bool:
    informed = problem.traits.informed
    return type(problem).heuristic is not Problem.heuristic if informed is None else informed
