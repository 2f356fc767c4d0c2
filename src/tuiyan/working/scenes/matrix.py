"""A grid of numbers with named rows and columns. Its cells are as wide as their texts need."""

import functools
from collections.abc import Sequence
from typing import Any

from tuiyan.core.language import Language, Text
from tuiyan.working.scenes.drawing import FONT, Drawing, Scene, Shape, text_width
from tuiyan.working.timeline import Item, Track

HEIGHT, PADDING = 34, 14


class Matrix(Scene):
    least_scale = 0.5

    def __init__(self, title: Text, rows: Sequence[Any], columns: Sequence[Any], corner: Any = None) -> None:
        super().__init__(title)
        self.rows, self.columns, self.corner = rows, columns, corner

    @functools.cached_property
    def cells(self) -> dict[tuple[int, int], Item]:
        """Made when first wanted, by when the scene has joined its working."""
        return {(row, column): self.item() for row in range(len(self.rows)) for column in range(len(self.columns))}

    def draw(self, language: Language) -> Drawing:
        texts = [*map(Track, self.columns), *(item.text for item in self.cells.values())]
        width = max(HEIGHT, *(text_width(text, FONT, language) + PADDING for text in texts))
        left = max(text_width(Track(name), FONT, language) for name in [self.corner, *self.rows]) + PADDING
        drawing, label = (
            Drawing(left + width * len(self.columns) + 2, HEIGHT * (len(self.rows) + 1) + 2),
            Track("label"),
        )
        for row, name in enumerate([self.corner, *self.rows]):
            drawing.write("text", (left / 2, HEIGHT * (row + 0.5)), FONT, label, Track(name))
        for column, name in enumerate(self.columns):
            drawing.write("text", (left + width * (column + 0.5), HEIGHT / 2), FONT, label, Track(name))
        for (row, column), item in self.cells.items():
            x, y = left + width * column, HEIGHT * (row + 1)
            drawing.shapes.append(Shape("cell", (x, y, width, HEIGHT), item.look, handle=item.handle))
            drawing.write("text", (x + width / 2, y + HEIGHT / 2), FONT, item.look, item.text, item.note_handle)
        return drawing
