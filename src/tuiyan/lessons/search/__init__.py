"""The lessons of the search chapter."""

from tuiyan.lessons.search.mazes import MAZE, maze
from tuiyan.lessons.search.puzzles import PUZZLE, RIVER, puzzle, river
from tuiyan.lessons.search.routes import ROUTE, route

LESSONS = [ROUTE, MAZE, PUZZLE, RIVER]
__all__ = ["LESSONS", "maze", "puzzle", "river", "route"]
