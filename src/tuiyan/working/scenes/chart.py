"""Lines and dots on a pair of axes. Unlike a Matplotlib figure, its parts can come and go with the steps."""

import math
from collections.abc import Sequence
from typing import Any

from tuiyan.core.language import Language, Text, number
from tuiyan.working.scenes.drawing import FONT, SMALL_FONT, Drawing, Point, Scene, Shape
from tuiyan.working.timeline import Item, Track

WIDTH, HEIGHT = 600, 360
LEFT, RIGHT, TOP, BOTTOM = 64, 20, 34, 52
Range = tuple[float, float]


class Chart(Scene):
    def __init__(
        self,
        title: Text,
        names: tuple[Any, Any],
        x_range: Range,
        y_range: Range,
        legend: Sequence[tuple[str, Text]] = (),
    ) -> None:
        super().__init__(title, legend)
        self.names = names
        self.ranges = [(low, high) if high > low else (low - 1, low + 1) for low, high in (x_range, y_range)]
        self._marks: list[tuple[Sequence[Point], Item]] = []

    def add(self, points: Sequence[Point], look: str) -> Item:
        """A line through the points or, for a single one, a dot."""
        self._marks.append((points, self.item(look)))
        return self._marks[-1][1]

    def place(self, x: float, y: float) -> Point:
        (x_low, x_high), (y_low, y_high) = self.ranges
        across, up = (x - x_low) / (x_high - x_low), (y - y_low) / (y_high - y_low)
        return LEFT + across * (WIDTH - LEFT - RIGHT), HEIGHT - BOTTOM - up * (HEIGHT - TOP - BOTTOM)

    def draw(self, language: Language) -> Drawing:
        drawing, label, rule = Drawing(WIDTH, HEIGHT), Track("label"), Track("plain")
        (x_low, _), (y_low, _) = self.ranges
        for tick in ticks(*self.ranges[0]):
            x, y = self.place(tick, y_low)
            drawing.shapes.append(Shape("line", (x, y, x, y + 5), rule))
            drawing.write("text", (x, y + 16), SMALL_FONT + 1, label, Track(number(tick)))
        for tick in ticks(*self.ranges[1]):
            x, y = self.place(x_low, tick)
            drawing.shapes.append(Shape("line", (x, y, WIDTH - RIGHT, y), rule))
            drawing.write("text", (x - 30, y), SMALL_FONT + 1, label, Track(number(tick)))
        drawing.write("text", ((LEFT + WIDTH - RIGHT) / 2, HEIGHT - 12), FONT, label, Track(self.names[0]))
        drawing.write("text", (LEFT + 30, 12), FONT, label, Track(self.names[1]))
        for points, item in self._marks:
            numbers = [each for point in points for each in self.place(*point)]
            dot = (numbers[0] - 4, numbers[1] - 4, 8, 8, 4)
            drawing.shapes.append(
                Shape("line", numbers, item.look) if len(points) > 1 else Shape("box", dot, item.look)
            )
        return drawing


def ticks(low: float, high: float) -> list[float]:
    """About five round numbers."""
    unit = 10 ** math.floor(math.log10((high - low) / 6))
    step = next(
        times * unit
        for times in (1, 2, 2.5, 5, 10)
        if (high - low) / (times * unit) <= 6 and (times != 2.5 or unit != 1)
    )
    return [count * step for count in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
