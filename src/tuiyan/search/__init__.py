"""State-space search. `algorithms.py` holds the loops; `docs/search.md` is the manual."""

from tuiyan.search.comparison import Comparison, compare
from tuiyan.search.formats.grids import read_maze, read_scenarios
from tuiyan.search.formats.roads import read_heuristic, read_network
from tuiyan.search.heuristics import HeuristicReport, check_heuristic
from tuiyan.search.problem import Problem
from tuiyan.search.problems.cities import city_map
from tuiyan.search.problems.maze import Maze
from tuiyan.search.problems.network import Network
from tuiyan.search.problems.puzzle import SlidingPuzzle
from tuiyan.search.problems.river import River
from tuiyan.search.problems.route import Route
from tuiyan.search.result import Result
from tuiyan.search.solvers import (
    astar,
    breadth_first,
    depth_first,
    depth_limited,
    greedy,
    ida_star,
    iterative_deepening,
    jump_point,
    solve,
    uniform_cost,
    weighted_astar,
)

__all__ = [
    "Comparison",
    "HeuristicReport",
    "Maze",
    "Network",
    "Problem",
    "Result",
    "River",
    "Route",
    "SlidingPuzzle",
    "astar",
    "breadth_first",
    "check_heuristic",
    "city_map",
    "compare",
    "depth_first",
    "depth_limited",
    "greedy",
    "ida_star",
    "iterative_deepening",
    "jump_point",
    "read_heuristic",
    "read_maze",
    "read_network",
    "read_scenarios",
    "solve",
    "uniform_cost",
    "weighted_astar",
]
