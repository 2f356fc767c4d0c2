"""The lessons of the search chapter."""

from tuiyan.lessons.search.functions import OPTIMISE, optimise
from tuiyan.lessons.search.local import QUEENS, TOUR, queens, tour
from tuiyan.lessons.search.mazes import MAZE, maze
from tuiyan.lessons.search.planning import ARM, CUBE, arm, cube
from tuiyan.lessons.search.puzzles import PUZZLE, RIVER, puzzle, river
from tuiyan.lessons.search.routes import ROUTE, route

LESSONS = [ROUTE, MAZE, PUZZLE, RIVER, QUEENS, TOUR, OPTIMISE, CUBE, ARM]
__all__ = ["LESSONS", "arm", "cube", "maze", "optimise", "puzzle", "queens", "river", "route", "tour"]
