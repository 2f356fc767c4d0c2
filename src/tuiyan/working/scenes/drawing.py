"""The few shapes that SVG and TikZ both draw. Lengths are pixels at natural size, with y downward."""

import math
from collections.abc import Sequence, Sized
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from rich.cells import cell_len

from tuiyan.core.language import Language, Text, translate
from tuiyan.working.timeline import Handle, Item, Track

Point = tuple[float, float]
Kind = Literal[
    "box",  # x, y, width, height, corner radius
    "cell",  # x, y, width, height: part of a grid
    "spot",  # x, y, width, height: a cell too small for an outline
    "line",  # x, y, x, y, …
    "segments",  # x, y, x, y for each of many lines
    "patches",  # x, y, width, height for each of many rectangles, with no outline
    "image",  # x, y, width, height; the text is an array of bytes: grey, RGB or RGBA
    "text",  # x, y of its centre, font size
    "caption",  # The same, kept clear of any line that it lies on.
    "digits",  # The same, in a font of fixed width.
]
TEXT_KINDS = ("text", "caption", "digits")
FONT, SMALL_FONT = 16, 13


class Shape(NamedTuple):
    kind: Kind
    numbers: Sequence[float]
    look: Track
    text: Track | None = None
    handle: Handle | None = None


@dataclass
class Drawing:
    width: float
    height: float
    shapes: list[Shape] = field(default_factory=list)

    def write(self, kind: Kind, at: Point, size: float, look: Track, text: Track, handle: Handle | None = None) -> None:
        """Add text, unless there never is any."""
        if any(value is not None and value != "" for value in text.values):
            self.shapes.append(Shape(kind, (*at, size), look, text, handle))


class Scene:
    """`legend` explains the looks. `least_scale` is how far it may shrink before it scrolls instead."""

    least_scale = 0.0

    def __init__(self, title: Text, legend: Sequence[tuple[str, Any]] = ()) -> None:
        self.title, self.legend = title, legend
        self.steps: Sized = ()  # Set when it joins a working.

    def item(self, look: str = "plain", text: Any = None, note: Any = None) -> Item:
        return Item(self.steps, look, text, note)

    def draw(self, language: Language) -> Drawing:
        raise NotImplementedError

    def lines(self, language: Language) -> list[str]:
        """The final picture for a terminal. Empty if it has no such form."""
        return []


def text_width(track: Track, size: float, language: Language) -> float:
    """Enough room for the widest of its values."""
    lines = (line for value in track.values for line in translate(value, language).split("\n"))
    return max(map(cell_len, lines)) * size * 0.57


def arrow(tail: Point, tip: Point) -> list[float]:
    angle = math.atan2(tail[1] - tip[1], tail[0] - tip[0])
    left, right = ((tip[0] + 11 * math.cos(angle + turn), tip[1] + 11 * math.sin(angle + turn)) for turn in (0.4, -0.4))
    return [*tail, *tip, *left, *tip, *right]


def inside(pairs: np.ndarray, ranges: Any) -> np.ndarray:
    """The parts of lines, each a pair of points, that lie within a range on each axis: Liang and Barsky's clipping."""
    starts, steps = pairs[:, 0], pairs[:, 1] - pairs[:, 0]
    with np.errstate(all="ignore"):
        crossings = (np.transpose(ranges)[:, None] - starts) / np.where(steps == 0, 1e-300, steps)
        enter, leave = crossings.min(axis=0).max(axis=1).clip(0), crossings.max(axis=0).min(axis=1).clip(max=1)
        ends = starts[:, None] + np.stack([enter, leave], axis=1)[:, :, None] * steps[:, None]
    return ends[enter <= leave]
