"""Lines, dots and areas on a pair of axes. Unlike a Matplotlib figure, its parts can come and go with the steps."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tuiyan.core.language import Language, Text, number
from tuiyan.working.scenes.drawing import FONT, SMALL_FONT, Drawing, Kind, Point, Scene, Shape, inside, text_width
from tuiyan.working.timeline import Handle, Item, Track

WIDTH, HEIGHT = 600, 360
LEFT, RIGHT, TOP, BOTTOM = 64, 20, 34, 52
AREA, LINE, DOT = range(3)  # Layers.
Range = tuple[float, float]


class Chart(Scene):
    """`labels` may give an axis its own ticks, by their values. `handle` is for the empty plot."""

    def __init__(
        self,
        title: Text,
        names: tuple[Any, Any],
        x_range: Range,
        y_range: Range,
        legend: Sequence[tuple[str, Any]] = (),
    ) -> None:
        super().__init__(title, legend)
        self.names = names
        self.ranges = [_widened(float(low), float(high)) for low, high in (x_range, y_range)]
        self.labels: list[dict[float, Any]] = [{tick: number(tick) for tick in ticks(*each)} for each in self.ranges]
        self.handle: Handle | None = None
        self._marks: list[tuple[int, Kind, Sequence[float], Item]] = []

    def add(self, points: Any, look: str) -> Item:
        """A line through the points or, for a single one, a dot. What lies outside the plot is left out."""
        if len(points) == 1:
            return self.add_dot(points[0], look)
        points = np.asarray(points, float)
        if self._is_inside(points).all():
            return self._mark(LINE, "line", self._placed(points), look)
        return self.add_segments(np.stack([points[:-1], points[1:]], axis=1), look)

    def add_segments(self, pairs: Any, look: str) -> Item:
        """Lines that each join two points."""
        return self._mark(
            LINE, "segments", self._placed(inside(np.asarray(pairs, float).reshape(-1, 2, 2), self.ranges)), look
        )

    def add_dot(self, point: Any, look: str, radius: float = 4, is_square: bool = False) -> Item:
        x, y = self._placed(np.clip(point, *np.transpose(self.ranges)))
        return self._mark(
            DOT, "box", (x - radius, y - radius, 2 * radius, 2 * radius, 1 if is_square else radius), look
        )

    def add_regions(self, codes: np.ndarray, looks: Iterable[str]) -> list[Item]:
        """Colour the plot. `codes` has a place in `looks` for each point of `mesh`, and an item results for each
        look.
        """
        rows, columns = codes.shape
        across, down = (WIDTH - LEFT - RIGHT) / columns, (HEIGHT - TOP - BOTTOM) / rows
        tops = np.flatnonzero(np.append(True, (codes[1:] != codes[:-1]).any(axis=1)))
        bands, heights = codes[tops], np.diff(tops, append=rows)
        starts = np.flatnonzero(np.diff(bands, axis=1, prepend=-1))
        (band, left), widths = np.divmod(starts, columns), np.diff(starts, append=bands.size)
        boxes = np.column_stack([LEFT + left * across, TOP + tops[band] * down, widths * across, heights[band] * down])
        found = [(boxes[bands.ravel()[starts] == code].ravel().tolist(), look) for code, look in enumerate(looks)]
        return [self._mark(AREA, "patches", numbers, look) for numbers, look in found if numbers]

    def mesh(self, columns: int = 129) -> np.ndarray:
        """Points that cover the plot, row by row from the top: rows × columns × 2."""
        rows = round(columns * (HEIGHT - TOP - BOTTOM) / (WIDTH - LEFT - RIGHT))
        xs, ys = (
            low + (np.arange(n) + 0.5) / n * (high - low)
            for (low, high), n in zip(self.ranges, (columns, rows), strict=True)
        )
        return np.stack(np.meshgrid(xs, ys[::-1]), axis=2)

    def place(self, x: Any, y: Any) -> Point:
        (x_low, x_high), (y_low, y_high) = self.ranges
        across, up = (x - x_low) / (x_high - x_low), (y - y_low) / (y_high - y_low)
        return LEFT + across * (WIDTH - LEFT - RIGHT), HEIGHT - BOTTOM - up * (HEIGHT - TOP - BOTTOM)

    def point_at(self, x: float, y: float) -> Point:
        """The reverse of `place`, kept within the plot and rounded to about a pixel."""
        shares = (x - LEFT) / (WIDTH - LEFT - RIGHT), (HEIGHT - BOTTOM - y) / (HEIGHT - TOP - BOTTOM)
        across, up = (
            round(low + min(max(share, 0), 1) * (high - low), 2 - math.floor(math.log10(high - low)))
            for share, (low, high) in zip(shares, self.ranges, strict=True)
        )
        return across, up

    def draw(self, language: Language) -> Drawing:
        drawing, label, rule = Drawing(WIDTH, HEIGHT), Track("label"), Track("plain")
        (x_low, _), (y_low, _) = self.ranges
        marks = [
            (layer, Shape(kind, numbers, item.look, item.text, item.handle))
            for layer, kind, numbers, item in self._marks
        ]
        areas = [shape for layer, shape in marks if layer == AREA]
        if self.handle or areas:
            drawing.shapes += [
                Shape("cell", (LEFT, TOP, WIDTH - LEFT - RIGHT, HEIGHT - TOP - BOTTOM), rule, handle=self.handle),
                *areas,
            ]
        for tick, text in self.labels[0].items():
            x, y = self.place(tick, y_low)
            drawing.shapes.append(Shape("line", (x, y, x, y + 5), rule))
            drawing.write("text", (x, y + 16), SMALL_FONT + 1, label, Track(text))
        for tick, text in self.labels[1].items():
            x, y = self.place(x_low, tick)
            drawing.shapes.append(Shape("line", (x, y, x - 5 if areas else WIDTH - RIGHT, y), rule))
            drawing.write(
                "text",
                (x - 33, y),
                min(SMALL_FONT + 1, 58 / (text_width(Track(text), 1, language) or 1)),
                label,
                Track(text),
            )
        drawing.write("text", ((LEFT + WIDTH - RIGHT) / 2, HEIGHT - 12), FONT, label, Track(self.names[0]))
        drawing.write(
            "text",
            (LEFT - 20 + text_width(Track(self.names[1]), FONT, language) / 2, 12),
            FONT,
            label,
            Track(self.names[1]),
        )
        drawing.shapes += [shape for layer, shape in sorted(marks, key=lambda mark: mark[0]) if layer != AREA]
        return drawing

    def _mark(self, layer: int, kind: Kind, numbers: Sequence[float], look: str) -> Item:
        self._marks.append((layer, kind, numbers, self.item(look)))
        return self._marks[-1][3]

    def _placed(self, points: np.ndarray) -> list[float]:
        return np.column_stack(self.place(*points.reshape(-1, 2).T)).ravel().tolist()

    def _is_inside(self, points: np.ndarray) -> np.ndarray:
        low, high = np.transpose(self.ranges)
        return (points >= low - 1e-9 * (high - low)) & (points <= high + 1e-9 * (high - low))


def ticks(low: float, high: float) -> list[float]:
    """About five round numbers."""
    step = _step(low, high)
    return [count * step for count in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def around(*values: Any) -> Range:
    """A range with round ends that holds all the finite values."""
    every = np.concatenate([np.ravel(each) for each in values]).astype(float)
    every = every[np.isfinite(every)]
    low, high = _widened(every.min(), every.max()) if len(every) else (0, 1)
    step = _step(low, high) / 2
    return math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step


def _widened(low: float, high: float) -> Range:
    room = max(1, abs(low) / 10)
    return (low, high) if high - low > 1e-12 * abs(low) + 1e-200 else (low - room, low + room)


def _step(low: float, high: float) -> float:
    unit = 10.0 ** math.floor(math.log10((high - low) / 6))
    return next(n * unit for n in (1, 2, 2.5, 5, 10, 20) if (high - low) / (n * unit) <= 6 and (n != 2.5 or unit != 1))


def framing(title: Text, names: tuple[Any, Any], points: np.ndarray, room: Any = 0, legend: Any = ()) -> Chart:
    """A chart that holds all the points, with `room` to spare on each side."""
    low, high = points.min(axis=0) - room, points.max(axis=0) + room
    return Chart(title, names, around(low[0], high[0]), around(low[1], high[1]), legend)
