"""Shapes placed by the explainer itself: for pictures too dense to be a graph or a board."""

from collections.abc import Sequence
from typing import Any

from tuiyan.core.language import Language, Text
from tuiyan.working.scenes.drawing import Drawing, Kind, Scene, Shape
from tuiyan.working.timeline import Item


class Canvas(Scene):
    def __init__(self, title: Text, width: float, height: float, legend: Sequence[tuple[str, Any]] = ()) -> None:
        super().__init__(title, legend)
        self.width, self.height = width, height
        self._placed: list[tuple[int, Kind, Sequence[float], Item]] = []

    def add(self, kind: Kind, numbers: Sequence[float], look: str = "plain", text: Any = None, layer: int = 0) -> Item:
        item = self.item(look, text)
        self._placed.append((layer, kind, numbers, item))
        return item

    def draw(self, language: Language) -> Drawing:
        placed = sorted(self._placed, key=lambda each: each[0])
        shapes = [Shape(kind, numbers, item.look, item.text, item.handle) for _, kind, numbers, item in placed]
        return Drawing(self.width, self.height, shapes)
