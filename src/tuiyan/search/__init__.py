"""State-space search. `algorithms.py` holds the loops; `docs/search.md` is the manual."""

from typing import TYPE_CHECKING

from tuiyan.core.lazy import lazily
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

if TYPE_CHECKING:
    from tuiyan.search.cubes.solver import solve_cube
    from tuiyan.search.formats.tsplib import read_tour
    from tuiyan.search.local.landscapes import Bits, Choices, Neighbourhood, Permutation
    from tuiyan.search.local.solvers import genetic, hill_climbing, local_beam, simulated_annealing
    from tuiyan.search.problems.arm import Arm
    from tuiyan.search.problems.functions import Function
    from tuiyan.search.problems.queens import Queens, SwappedQueens
    from tuiyan.search.problems.tours import Tour

# Imported when first used, so that a route does not wait for them.
__getattr__ = lazily(
    __name__,
    {
        ".cubes.solver": "solve_cube",
        ".formats.tsplib": "read_tour",
        ".local.landscapes": "Bits Choices Neighbourhood Permutation",
        ".local.solvers": "genetic hill_climbing local_beam simulated_annealing",
        ".problems.arm": "Arm",
        ".problems.functions": "Function",
        ".problems.queens": "Queens SwappedQueens",
        ".problems.tours": "Tour",
    },
)[0]
__all__ = [
    "Arm",
    "Bits",
    "Choices",
    "Comparison",
    "Function",
    "HeuristicReport",
    "Maze",
    "Neighbourhood",
    "Network",
    "Permutation",
    "Problem",
    "Queens",
    "Result",
    "River",
    "Route",
    "SlidingPuzzle",
    "SwappedQueens",
    "Tour",
    "astar",
    "breadth_first",
    "check_heuristic",
    "city_map",
    "compare",
    "depth_first",
    "depth_limited",
    "genetic",
    "greedy",
    "hill_climbing",
    "ida_star",
    "iterative_deepening",
    "jump_point",
    "local_beam",
    "read_heuristic",
    "read_maze",
    "read_network",
    "read_scenarios",
    "read_tour",
    "simulated_annealing",
    "solve",
    "solve_cube",
    "uniform_cost",
    "weighted_astar",
]
