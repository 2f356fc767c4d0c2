"""The search tree."""

from typing import Any

from tuiyan.core.language import say
from tuiyan.search.explain import phrases
from tuiyan.search.explain.answers import DIRECTIONS
from tuiyan.search.explain.ledger import Visit
from tuiyan.search.explain.view import LEGEND, View
from tuiyan.search.plan import Plan
from tuiyan.search.problem import Problem
from tuiyan.search.problems.maze import Maze
from tuiyan.search.problems.puzzle import SlidingPuzzle
from tuiyan.search.problems.route import Route
from tuiyan.search.result import Result
from tuiyan.working import Working
from tuiyan.working.palette import HIDDEN
from tuiyan.working.scenes import Tree
from tuiyan.working.scenes.tree import Node

MOST_NODES = 120
LONGEST_LABEL = 40


class TreeView(View):
    """Rounds of deepening share one tree, so that a node keeps its place from round to round."""

    def __init__(self, working: Working, problem: Problem, plan: Plan) -> None:
        self.problem, self.plan = problem, plan
        self.tree = working.add_scene(Tree(say("Search tree"), (*LEGEND, ("dropped", say("dropped")))))
        self.by_branch: dict[tuple, Node] = {}
        self.by_visit: dict[Visit, Node] = {}

    def restart(self) -> None:
        for node in self.by_visit.values():
            node.set(HIDDEN)
        self.by_visit = {}

    def mark(self, visit: Visit, look: str) -> None:
        if node := self.by_visit.get(visit) or self._grow(visit):
            value, measure = phrases.value(self.plan, visit), phrases.measures(self.plan)
            node.set(look, "closed" if look == "open" else look, f"{measure}={value}" if measure in "gh" else value)

    def replace(self, earlier: Visit) -> None:
        if earlier in self.by_visit:
            self.by_visit[earlier].set("dropped")

    def cut(self, visit: Visit) -> None:
        self.mark(visit, "dropped")

    def solved(self, path: list[Visit], result: Result) -> None:
        for visit in path:
            self.mark(visit, "path")

    def _grow(self, visit: Visit) -> Node | None:
        parent = self.by_visit.get(visit.parent) if visit.parent else None
        branch = (parent, visit.state, str(visit.action))
        if branch not in self.by_branch:
            if len(self.by_branch) == MOST_NODES:
                self.tree.title = say("Search tree (first {count} nodes)", count=MOST_NODES)
                return None
            self.by_branch[branch] = self.tree.add(parent, self._text(visit), parent and self._edge_text(visit))
        return self.by_visit.setdefault(visit, self.by_branch[branch])

    def _text(self, visit: Visit) -> str:
        if not isinstance(self.problem, SlidingPuzzle):
            return visit.label if len(visit.label) <= LONGEST_LABEL else visit.label[:LONGEST_LABEL] + "…"
        tiles, columns = self.problem.decode(visit.state), self.problem.columns
        cells = [str(tile or "_").rjust(len(str(len(tiles) - 1))) for tile in tiles]
        return "\n".join(" ".join(cells[first : first + columns]) for first in range(0, len(cells), columns))

    def _edge_text(self, visit: Visit) -> Any:
        assert visit.parent
        if isinstance(self.problem, Route):
            return None if self.plan.family == "depth-bound" else round(visit.g - visit.parent.g, 9)
        action = self.problem.decode_action(visit.action)
        return DIRECTIONS[action] if isinstance(self.problem, Maze | SlidingPuzzle) else str(action)[:LONGEST_LABEL]
