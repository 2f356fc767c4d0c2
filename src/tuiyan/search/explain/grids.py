"""Pictures of a maze."""

import numpy as np

from tuiyan.core.language import number, say
from tuiyan.search.explain import phrases
from tuiyan.search.explain.ledger import Visit
from tuiyan.search.explain.maps import SKETCH_MARGIN, SKETCH_SIDE, DotsView
from tuiyan.search.explain.view import LEGEND, View
from tuiyan.search.plan import Plan
from tuiyan.search.problems.maze import Maze
from tuiyan.search.result import Result
from tuiyan.working import Handle, Working
from tuiyan.working.scenes import Boards, Canvas

MOST_CELLS, MOST_CELLS_WITH_VALUES, MOST_PIXELS_A_SIDE = 6400, 600, 2048
SYMBOLS = {"wall": "#", "open": "o", "closed": "x", "current": "x", "path": "*"}
WALL_PIXEL = (112, 124, 140, 255)  # Seen on light and on dark.


def fits_board(maze: Maze) -> bool:
    return maze.grid.rows * maze.grid.columns <= MOST_CELLS


class GridView(View):
    def __init__(self, working: Working, maze: Maze, plan: Plan) -> None:
        self.maze, grid = maze, maze.grid
        self.measure = phrases.measures(plan) if grid.rows * grid.columns <= MOST_CELLS_WITH_VALUES else None
        title = say("Maze, with {measure}", measure=self.measure) if self.measure else say("Maze")
        legend = [entry for entry in LEGEND if entry[0] != "current"]
        self.board = working.add_scene(Boards(title, legend, SYMBOLS)).add(grid.rows, grid.columns)
        self.touched: dict[tuple[int, int], str] = {}  # With the look that each had at first.
        for (row, column), cell in self.board.cells.items():
            position = (row + 1) * grid.width + column + 1
            cell.handle = Handle("drag", f"cell {row} {column}")
            if not grid.is_open[position]:
                cell.set("wall")
            elif grid.weighted and grid.costs[position] != 1:
                cell.set("rough", f"×{number(grid.costs[position])}")
        for state, look, text in [(maze.source, "start", "S"), *[(goal, "goal", "G") for goal in maze.goals.listed]]:
            row, column = maze.decode(state)
            self.board.add_token((row, column), look, text).handle = Handle("drag", f"{look} {row} {column}")

    def restart(self) -> None:
        for place, look in self.touched.items():
            self.board.cells[place].set(look, note="")
        self.touched = {}

    def mark(self, visit: Visit, look: str) -> None:
        place = self.maze.decode(visit.state)
        cell = self.board.cells[place]
        self.touched.setdefault(place, cell.look.at())
        cell.set(look, note=self.measure and (visit.depth if self.measure == "d" else round(visit.f, 1)))

    def solved(self, path: list[Visit], result: Result) -> None:
        for place in result.states:
            self.board.cells[place].set("path")
        self.board.add_trail(result.states).set("trail")


class LargeGridView(DotsView):
    def __init__(self, working: Working, maze: Maze) -> None:
        self.maze, grid = maze, maze.grid
        self.side = SKETCH_SIDE / max(grid.rows, grid.columns)
        width, height = grid.columns * self.side, grid.rows * self.side
        canvas = Canvas(say("Maze"), width + 2 * SKETCH_MARGIN, height + 2 * SKETCH_MARGIN, LEGEND)
        super().__init__(working.add_scene(canvas), dot=max(self.side, 4))
        stride = max(grid.rows, grid.columns) // (MOST_PIXELS_A_SIDE + 1) + 1
        walls = grid.unbordered(grid.is_open)[::stride, ::stride] == 0
        canvas.add(
            "image",
            (SKETCH_MARGIN, SKETCH_MARGIN, width, height),
            text=walls[..., None] * np.array(WALL_PIXEL, np.uint8),
        )
        self.add_ends(maze.source, maze.goals.listed)

    def position(self, state: int) -> tuple[float, float]:
        row, column = self.maze.decode(state)
        return SKETCH_MARGIN + (column + 0.5) * self.side, SKETCH_MARGIN + (row + 0.5) * self.side

    def solved(self, path: list[Visit], result: Result) -> None:
        self.add_path([self.maze.grid.number(cell, "goal") for cell in result.states])
