"""Finding a route through a network."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, final

import numpy as np

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import say
from tuiyan.core.native import native, with_memoryviews
from tuiyan.core.primitives import unsigned
from tuiyan.search.problem import Problem, Quality, Successor, Traits, as_list
from tuiyan.search.problems.geometry import Coordinates
from tuiyan.search.problems.goals import Goals
from tuiyan.search.problems.network import Name, Network

NO_ESTIMATES = np.zeros(0)
MOST_GOALS_TO_MEASURE = 32
SMALL_NETWORK = 2000  # Roads. Below this, looking for equal costs takes no time worth saving.


@final
@native
class Route(Problem):
    """From `start` to `goal` (one place, or a list of them). An action is the place to go to next.

    `heuristic` maps places to estimates; those left out get 0. Without it, a network with
    coordinates gives the straight-line distance.
    """

    def __init__(self, network: Network, start: Name, goal: Any, heuristic: Mapping[Any, float] | None = None) -> None:
        self.network = network
        self.first, self.head, self.length = network.first, network.head, network.length
        self.source = network.require(start, "start")
        is_many = isinstance(goal, list | set | frozenset | tuple | np.ndarray) and network.number(goal) is None
        self.goals = Goals([network.require(name, "goal") for name in (goal if is_many else [goal])])
        quality: Quality = "consistent" if heuristic is None else "checkable"
        self.estimates = self._straight_lines() if heuristic is None else self._table(heuristic)
        self.traits = Traits(
            size=network.size,
            finite=True,
            equal_costs=len(set(network.length.tolist())) <= 1 if len(network.length) < SMALL_NETWORK else None,
            quality=quality,
            informed=len(self.estimates) > 0,
            scale=network.scale,
        )

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[Sequence[Any]],
        start: Name,
        goal: Any,
        *,
        directed: bool = False,
        heuristic: Mapping[Any, float] | None = None,
        coordinates: Mapping[Any, Sequence[float]] | None = None,
    ) -> "Route":
        """From (from, to, cost) tuples, with (x, y) `coordinates` if there are any."""
        network = Network.from_edges(edges, directed)
        return cls(network if coordinates is None else located(network, coordinates), start, goal, heuristic)

    @classmethod
    def from_sparse(
        cls, matrix: Any, start: int, goal: Any, *, heuristic: Mapping[Any, float] | None = None
    ) -> "Route":
        """From a SciPy sparse matrix, whose entry (i, j) is the cost of going from i to j."""
        return cls(Network.from_sparse(matrix), start, goal, heuristic)

    @classmethod
    def from_networkx(
        cls, graph: Any, start: Name, goal: Any, *, weight: str = "weight", heuristic: Mapping[Any, float] | None = None
    ) -> "Route":
        """From any kind of NetworkX graph. An edge without the `weight` attribute costs 1."""
        if weight != "weight" and graph.edges and not any(weight in data for *_, data in graph.edges(data=True)):
            raise InputError(say("No edge has the attribute {name}.", name=quoted(weight)), "weight")
        network = Network.from_edges(graph.edges(data=weight, default=1), graph.is_directed(), places=graph.nodes)
        return cls(network, start, goal, heuristic)

    @property
    def start(self) -> Name:
        return self.decode(self.source)

    def initial(self) -> int:
        return self.source

    def successors(self, place: int) -> Iterator[Successor]:
        place = unsigned(place)
        road, end = int(self.first[place]), int(self.first[place + 1])
        while road < end:
            there = int(self.head[unsigned(road)])
            yield there, there, self.length[unsigned(road)]
            road += 1

    def is_goal(self, place: int) -> bool:
        return self.goals.includes(place)

    def heuristic(self, place: int) -> float:
        return self.estimates[unsigned(place)] if len(self.estimates) else 0.0

    def interpreted(self) -> "Route":
        return with_memoryviews(self)

    def decode(self, place: int) -> Name:
        return self.network.names[place]

    def decode_action(self, action: int) -> Name:
        return self.decode(action)

    def describe(self, path: Any) -> tuple[list[Name], list[Name]]:
        names = self.network.names
        places = (
            (np.asarray(path) + names.start).tolist()
            if isinstance(names, range)
            else [names[place] for place in as_list(path)]
        )
        return places, places[1:]

    def _table(self, heuristic: Mapping[Any, float]) -> np.ndarray:
        estimates = np.zeros(self.network.size)
        for name, value in heuristic.items():
            if isinstance(value, str) or value is None or not value >= 0:
                message = say(
                    "The heuristic of {state} is {value}. It must be zero or more.",
                    state=quoted(name),
                    value=repr(value),
                )
                raise InputError(message, "heuristic")
            estimates[self.network.require(name, "heuristic")] = round(value * self.network.scale, 9)
        return estimates

    def _straight_lines(self) -> np.ndarray:
        network = self.network
        if network.coordinates is None or not 0 < self.goals.count <= MOST_GOALS_TO_MEASURE:
            return NO_ESTIMATES
        nearest = np.minimum.reduce([network.coordinates.distances(slice(None), goal) for goal in self.goals.listed])
        estimates = nearest * (network.straight_line_factor * network.scale)
        # Whole costs make every true distance whole, so rounding down loses little and stays consistent.
        return np.floor(estimates * (1 + 1e-13)) if network.has_whole_costs else estimates


def located(network: Network, coordinates: Mapping[Any, Sequence[float]], geographic: bool = False) -> Network:
    """The network with a position for each place. Positions of other places are ignored."""
    points = np.full((network.size, 2), np.nan)
    for name, point in coordinates.items():
        if (number := network.number(name)) is not None and len(point) == 2:
            points[number] = point
    if len(missing := np.flatnonzero(~np.isfinite(points).all(axis=1))):
        raise InputError(say("{name} has no coordinates.", name=quoted(network.names[missing[0]])), "coordinates")
    return dataclasses.replace(network, coordinates=Coordinates(points, geographic))
