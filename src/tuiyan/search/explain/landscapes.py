"""Pictures of a state in local search: a board of queens, a tour, or a point on a function."""

from typing import Any

import numpy as np

from tuiyan.core.language import say
from tuiyan.search.local.landscapes import Landscape, State
from tuiyan.search.problems.functions import Function
from tuiyan.search.problems.queens import Board, Queens
from tuiyan.search.problems.tours import Tour
from tuiyan.working import Handle, Item, Working
from tuiyan.working.figures import clipped, curves
from tuiyan.working.palette import HEATS
from tuiyan.working.scenes import Boards, Canvas, Chart
from tuiyan.working.timeline import Frames

MOST_SQUARES, MOST_NAMED, MOST_DRAWN = 20, 40, 3000


class View:
    """For a problem with no picture."""

    def __init__(self, working: Working, problem: Any) -> None:
        self.working, self.problem, self.frames = working, problem, Frames()

    def show(self, states: list[State], is_final: bool = False) -> None:
        """The first is the one in hand, or the best."""


class QueensView(View):
    def __init__(self, working: Working, problem: Any) -> None:
        super().__init__(working, problem)
        legend = [("open", say("the best moves"))] * isinstance(problem, Queens)
        self.board = working.add_scene(Boards(say("The board"), legend)).add(problem.genes, problem.genes)
        self.board.row_names = [str(row + 1) for row in range(problem.genes)]

    def show(self, states: list[State], is_final: bool = False) -> None:
        """As in the textbook, a square shows the cost after its column's queen is moved there."""
        problem, state = self.problem, states[0]
        cost, is_numbered = int(problem.cost(state)), isinstance(problem, Queens) and problem.cost(state) > 0
        after = {
            (row, column): cost
            + int(problem.others(state, column, row) - problem.others(state, column, state[column]))
            + 3
            for row, column in self.board.cells
            if state[column] != row
        }
        least = min(after.values())
        for (row, column), cell in self.board.cells.items():
            if state[column] == row:
                cell.set("fault" if problem.others(state, column, row) > 3 else "path", "♛")
            else:
                cell.set(
                    "open"
                    if is_numbered and after[row, column] == least <= cost
                    else "rough"
                    if (row + column) % 2
                    else "plain",
                    after[row, column] if is_numbered else "",
                )


class TourView(View):
    def __init__(self, working: Working, problem: Any) -> None:
        super().__init__(working, problem)
        points = _flattened(problem.points) if problem._drawn is None else problem._drawn
        scale = min((620, 420) / np.maximum(np.ptp(points, axis=0), 1e-300))
        self.places = (points - points.min(axis=0)) * (scale if scale < 1e200 else 0) + 40
        self.canvas = working.add_scene(
            Canvas(say("The tour"), self.places[:, 0].max() + 40, self.places[:, 1].max() + 40)
        )
        for name, (x, y) in zip(problem._names, self.places.tolist() if problem.genes <= 700 else (), strict=False):
            self.canvas.add("box", (x - 3, y - 3, 6, 6, 3), "wall", layer=1)
            if problem.genes <= MOST_NAMED:
                self.canvas.add("caption", (x, y - 13, 14), text=clipped(str(name), 12), layer=2)

    def show(self, states: list[State], is_final: bool = False) -> None:
        order = [*states[0][: self.problem.genes], states[0][0]]
        self.frames.show(
            [self.canvas.add("line", self.places[order].ravel().tolist(), "series2" if is_final else "series0")]
        )


def _flattened(distances: np.ndarray) -> np.ndarray:
    """Places in a plane that keep the distances as well as may be: classical scaling."""
    squares = np.square(distances - np.diag(distances.diagonal()))
    values, vectors = np.linalg.eigh((squares.mean(0) + squares.mean(1)[:, None] - squares.mean() - squares) / 2)
    return vectors[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(0))


class FunctionView(View):
    """A curve for one variable, and a map of heights for two."""

    def __init__(self, working: Working, problem: Any) -> None:
        super().__init__(working, problem)
        ranges, names = list(zip(problem.lows, problem.highs, strict=True)), problem._names
        if problem.genes == 1:
            xs = np.linspace(*ranges[0], 600)
            self.chart = working.add_scene(
                curves(say("The landscape"), (names[0], "f"), xs, [(None, [self.height([x]) for x in xs])])
            )
            self.chart.handle = Handle("click", "plane")
            return
        self.chart = working.add_scene(
            Chart(
                say("The landscape"),
                (names[0], names[1]),
                ranges[0],
                ranges[1],
                [("heat0", say("low")), (f"heat{2 * HEATS}", say("high"))],
            )
        )
        heights = np.apply_along_axis(self.height, 2, self.chart.mesh(81))
        ranks = np.searchsorted(
            np.quantile(
                np.append(heights[np.isfinite(heights)], [0] * (not np.isfinite(heights).any())),
                np.linspace(0, 1, 2 * HEATS + 2)[1:-1],
            ),
            heights,
        )
        self.chart.add_regions(
            np.where(np.isfinite(heights), ranks, 2 * HEATS + 1), [*(f"heat{n}" for n in range(2 * HEATS + 1)), "wall"]
        )
        self.chart.handle = Handle("click", "plane")

    def height(self, point: Any) -> float:
        return self.problem.value(
            self.problem.cost(self.problem.encode(np.clip(point, self.problem.lows, self.problem.highs)))
        )

    def show(self, states: list[State], is_final: bool = False) -> None:
        items: list[Item] = []
        for number, state in reversed(list(enumerate(states[:60]))):
            point = [*self.problem.decode(state).values(), self.problem.value(self.problem.cost(state))][:2]
            items.append(
                self.chart.add_dot(
                    point, "series3" if number else "path" if is_final else "current", 4 if number else 7
                )
            )
        self.frames.show(items)


def view_of(working: Working, problem: Landscape) -> View:
    if isinstance(problem, Board) and problem.genes <= MOST_SQUARES:
        return QueensView(working, problem)
    if isinstance(problem, Tour) and problem.genes <= (MOST_DRAWN if problem._drawn is not None else 700):
        return TourView(working, problem)
    return (FunctionView if isinstance(problem, Function) and problem.genes <= 2 else View)(working, problem)
