"""Pictures of a network: places and roads, and nothing else."""

import itertools

import numpy as np

from tuiyan.core.language import number, say
from tuiyan.search.explain.ledger import Visit
from tuiyan.search.explain.view import LEGEND, View
from tuiyan.search.problem import Problem
from tuiyan.search.problems.network import Network
from tuiyan.search.problems.route import Route
from tuiyan.search.result import Result
from tuiyan.working import Handle, Item, Working
from tuiyan.working.palette import HIDDEN
from tuiyan.working.scenes import Canvas, Graph

MOST_PLACES, MOST_ROADS, MOST_SKETCHED_ROADS = 60, 400, 120_000
LONGEST_NAME = 24
SKETCH_SIDE, SKETCH_MARGIN = 900, 20


def fits_graph(network: Network) -> bool:
    return network.size <= MOST_PLACES and len(network.head) <= MOST_ROADS


def can_sketch(network: Network) -> bool:
    return network.coordinates is not None and len(network.head) <= MOST_SKETCHED_ROADS


class MapView(View):
    """`estimator` gives the h to write on each place, if the algorithm uses one."""

    def __init__(self, working: Working, route: Route, estimator: Problem | None) -> None:
        self.network, unscaled = route.network, route.traits.unscaled
        positions = self.network.coordinates.flattened() if self.network.coordinates else None
        graph = self.graph = working.add_scene(Graph(say("Map"), self.network.directed, positions, LEGEND))
        for place, name in enumerate(map(str, self.network.names)):
            note = f"h={number(unscaled(estimator.heuristic(place)))}" if estimator else None
            node = graph.add_node(name if len(name) <= LONGEST_NAME else name[:LONGEST_NAME] + "…", note)
            node.handle, node.note_handle = Handle("click", f"place {place}"), Handle("type", f"h {place}")
        for tail, head, cost in zip(*(column.tolist() for column in self.network.arcs()), strict=True):
            if self.network.directed or tail <= head:
                graph.add_edge(tail, head, unscaled(cost)).handle = Handle("type", f"road {tail} {head}")
        graph.add_badge(route.source, "start", "S").handle = Handle("drag", f"start {route.source}")
        for goal in route.goals.listed:
            graph.add_badge(goal, "goal", "G").handle = Handle("drag", f"goal {goal}")
        self.lit: Item | None = None

    def next_step(self) -> None:
        if self.lit:
            self.lit.set("plain")
        self.lit = None

    def restart(self) -> None:
        for node in self.graph.nodes:
            node.set("plain")

    def consider(self, visit: Visit, is_fault: bool) -> None:
        assert visit.parent
        edge = self.graph.edge(visit.parent.state, visit.state)
        if edge.look.at() != "fault":
            edge.set("fault" if is_fault else "current")
            self.lit = None if is_fault else edge

    def mark(self, visit: Visit, look: str) -> None:
        self.graph.nodes[visit.state].set(look)

    def solved(self, path: list[Visit], result: Result) -> None:
        places = [self.network.require(name) for name in result.states]
        for place in places:
            self.graph.nodes[place].set("path")
        for tail, head in itertools.pairwise(places):
            self.graph.edge(tail, head).set("path")


class DotsView(View):
    """A picture too dense for names: a dot for each state as it is met, and a line for the path."""

    def __init__(self, canvas: Canvas, dot: float) -> None:
        self.canvas, self.dot = canvas, dot
        self.dots: dict[int, Item] = {}

    def position(self, state: int) -> tuple[float, float]:
        raise NotImplementedError

    def add_ends(self, start: int, goals: list[int]) -> None:
        for state, look, text in [(start, "start", "S"), *[(goal, "goal", "G") for goal in goals[:100]]]:
            x, y = self.position(state)
            self.canvas.add("box", (x - 16, y - 16, 32, 32, 16), look, layer=2)
            self.canvas.add("text", (x, y, 20), look, text, layer=2)

    def restart(self) -> None:
        for dot in self.dots.values():
            dot.set(HIDDEN)

    def mark(self, visit: Visit, look: str) -> None:
        if visit.state not in self.dots:
            x, y = self.position(visit.state)
            self.dots[visit.state] = self.canvas.add(
                "spot", (x - self.dot / 2, y - self.dot / 2, self.dot, self.dot), HIDDEN
            )
        self.dots[visit.state].set(look)

    def add_path(self, states: list[int]) -> None:
        self.canvas.add("line", [n for state in states for n in self.position(state)], HIDDEN, layer=1).set("path")


class LargeMapView(DotsView):
    def __init__(self, working: Working, route: Route) -> None:
        self.network = route.network
        assert self.network.coordinates
        points = self.network.coordinates.flattened()
        points = points - points.min(axis=0)
        self.points = points * SKETCH_SIDE / (points.max() or 1) + SKETCH_MARGIN
        width, height = self.points.max(axis=0) + SKETCH_MARGIN
        super().__init__(working.add_scene(Canvas(say("Map"), width, height, LEGEND)), dot=6)
        tails, heads, _ = self.network.arcs()
        once = self.network.directed | (tails < heads)
        self.canvas.add("segments", np.hstack([self.points[tails[once]], self.points[heads[once]]]).ravel().tolist())
        self.add_ends(route.source, route.goals.listed)

    def position(self, state: int) -> tuple[float, float]:
        return tuple(self.points[state].tolist())

    def solved(self, path: list[Visit], result: Result) -> None:
        self.add_path([self.network.require(name) for name in result.states])
