"""Named amounts as horizontal bars."""

from collections.abc import Sequence
from typing import Any

from tuiyan.core.language import Language, Text
from tuiyan.working.palette import HIDDEN
from tuiyan.working.scenes.drawing import FONT, Drawing, Scene, Shape, text_width
from tuiyan.working.timeline import Item, Track

LENGTH, PITCH, GAP = 340, 28, 8


class Bars(Scene):
    def __init__(self, title: Text, legend: Sequence[tuple[str, Any]] = ()) -> None:
        super().__init__(title, legend)
        self._bars: list[tuple[Any, float, Item]] = []

    def add(self, name: Any, amount: float, text: Any, look: str = "tint0") -> Item:
        self._bars.append((name, amount, self.item(look, text)))
        return self._bars[-1][2]

    def draw(self, language: Language) -> Drawing:
        names = max([0, *(text_width(Track(name), FONT, language) for name, _, _ in self._bars)]) + GAP
        texts = max([0, *(text_width(item.text, FONT, language) for _, _, item in self._bars)]) + 2 * GAP
        amounts = [0.0, *(amount for _, amount, _ in self._bars)]
        scale = LENGTH / (max(amounts) - min(amounts) or 1)
        drawing, zero = Drawing(names + LENGTH + texts, PITCH * len(self._bars) + GAP), names - min(amounts) * scale
        for row, (name, amount, item) in enumerate(self._bars):
            y, end = PITCH * (row + 0.5) + GAP / 2, zero + amount * scale
            drawing.write(
                "text",
                (names - GAP - text_width(Track(name), FONT, language) / 2, y),
                FONT,
                Track("plain"),
                Track(name),
            )
            drawing.shapes.append(Shape("box", (min(zero, end), y - 10, max(abs(end - zero), 1), 20, 2), item.look))
            label = Track("label") if item.look.values[0] != HIDDEN else Track(HIDDEN)
            label.set(item.look.steps[-1], "label")
            drawing.write("text", (max(zero, end) + texts / 2, y), FONT, label, item.text)
        return drawing
