"""Which pictures a problem gets."""

from tuiyan.search.explain.grids import GridView, LargeGridView, fits_board
from tuiyan.search.explain.maps import LargeMapView, MapView, can_sketch, fits_graph
from tuiyan.search.explain.puzzles import PuzzleView, RiverView
from tuiyan.search.explain.trees import TreeView
from tuiyan.search.explain.view import View
from tuiyan.search.plan import Plan
from tuiyan.search.problem import Problem
from tuiyan.search.problems.jump_points import JumpPoints
from tuiyan.search.problems.maze import Maze
from tuiyan.search.problems.puzzle import SlidingPuzzle
from tuiyan.search.problems.river import River
from tuiyan.search.problems.route import Route
from tuiyan.search.recorder import Event
from tuiyan.search.result import Result
from tuiyan.working import Working


def views_for(working: Working, problem: Problem, plan: Plan, result: Result, events: list[Event]) -> list[View]:
    inner = problem.maze if isinstance(problem, JumpPoints) else getattr(problem, "inner", problem)
    views: list[View] = []
    if isinstance(inner, Route) and fits_graph(inner.network):
        views.append(MapView(working, inner, problem if plan.weight else None))
    elif isinstance(inner, Route) and can_sketch(inner.network):
        views.append(LargeMapView(working, inner))
    elif isinstance(inner, Maze):
        views.append(GridView(working, inner, plan) if fits_board(inner) else LargeGridView(working, inner))
    elif isinstance(inner, SlidingPuzzle):
        views.append(PuzzleView(working, inner, result))
    elif isinstance(inner, River) and RiverView.fits(inner):
        views.append(RiverView(working, inner))
    return [*views, TreeView(working, inner, plan)] if events else views
