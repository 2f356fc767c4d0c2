"""The kinds of picture that every chapter shares. Each lays itself out as a `Drawing`, and as lines of text."""

from tuiyan.working.scenes.bars import Bars
from tuiyan.working.scenes.boards import Board, Boards
from tuiyan.working.scenes.canvas import Canvas
from tuiyan.working.scenes.chart import Chart
from tuiyan.working.scenes.drawing import Scene
from tuiyan.working.scenes.graph import Graph
from tuiyan.working.scenes.matrix import Matrix
from tuiyan.working.scenes.tree import Tree

__all__ = ["Bars", "Board", "Boards", "Canvas", "Chart", "Graph", "Matrix", "Scene", "Tree"]
