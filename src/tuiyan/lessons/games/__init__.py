"""The lessons of the games chapter."""

from tuiyan.lessons.games.matches import MATCH, match
from tuiyan.lessons.games.matrices import MATRIX, matrix
from tuiyan.lessons.games.playing import PLAY, play
from tuiyan.lessons.games.robots import ROBOT, robot
from tuiyan.lessons.games.solving import SOLVE, TREE, solve, tree

LESSONS = [TREE, SOLVE, PLAY, ROBOT, MATCH, MATRIX]
__all__ = ["LESSONS", "match", "matrix", "play", "robot", "solve", "tree"]
