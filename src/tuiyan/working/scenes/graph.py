"""Named nodes joined by labelled edges."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tuiyan.core.language import Language, Text, translate
from tuiyan.working.scenes.drawing import FONT, SMALL_FONT, Drawing, Point, Scene, Shape, arrow, text_width
from tuiyan.working.scenes.layout import spread, stress_layout
from tuiyan.working.timeline import Item, Track

MARGIN, LABEL_ROOM = 16, 30


class Graph(Scene):
    """`positions` has a row for each node that will be added. Without it, the graph lays itself out."""

    least_scale = 0.5

    def __init__(
        self, title: Text, directed: bool, positions: np.ndarray | None = None, legend: Sequence[tuple[str, Text]] = ()
    ) -> None:
        super().__init__(title, legend)
        self.directed, self.positions = directed, positions
        self.nodes: list[Item] = []
        self.edges: dict[tuple[int, int], Item] = {}
        self.badges: list[tuple[int, Item]] = []

    def add_node(self, text: Any, note: Any = None) -> Item:
        self.nodes.append(self.item(text=text, note=note))
        return self.nodes[-1]

    def add_edge(self, tail: int, head: int, text: Any = None) -> Item:
        return self.edges.setdefault(self._key(tail, head), self.item(text=text))

    def add_badge(self, node: int, look: str, text: Any) -> Item:
        """A small round mark on a node's corner."""
        self.badges.append((node, self.item(look, text)))
        return self.badges[-1][1]

    def edge(self, tail: int, head: int) -> Item:
        return self.edges[self._key(tail, head)]

    def _key(self, tail: int, head: int) -> tuple[int, int]:
        return (tail, head) if self.directed or tail < head else (head, tail)

    def draw(self, language: Language) -> Drawing:
        sizes = np.array([_size(node, language) for node in self.nodes])
        centres = spread(
            stress_layout(len(self.nodes), list(self.edges)) if self.positions is None else self.positions,
            sizes,
            list(self.edges),
        )
        centres += MARGIN - (centres - sizes / 2).min(axis=0)
        drawing = Drawing(*((centres + sizes / 2).max(axis=0) + MARGIN).tolist())
        labels: list[Point] = []
        for key in self.edges:
            spots = self._draw_edge(drawing, *key, centres, sizes)
            labels.append(max(spots, key=lambda spot: min([LABEL_ROOM, *(math.dist(spot, other) for other in labels)])))
        for at, edge in zip(labels, self.edges.values(), strict=True):
            drawing.write("caption", at, SMALL_FONT + 1, edge.look, edge.text, edge.handle)
        for node, (x, y), (width, height) in zip(self.nodes, centres.tolist(), sizes.tolist(), strict=True):
            box = (x - width / 2, y - height / 2, width, height, 12)
            drawing.shapes.append(Shape("box", box, node.look, handle=node.handle))
            drawing.write("text", (x, y - 8 * any(node.note.values)), FONT, node.look, node.text)
            drawing.write("text", (x, y + 11), SMALL_FONT, node.look, node.note, node.note_handle)
        for number, badge in self.badges:
            x, y = (centres[number] + sizes[number] / (2 if badge.look.at() == "goal" else -2, -2)).tolist()
            drawing.shapes.append(Shape("box", (x - 12, y - 12, 24, 24, 12), badge.look, handle=badge.handle))
            drawing.write("text", (x, y), SMALL_FONT + 1, badge.look, badge.text)
        return drawing

    def _draw_edge(self, drawing: Drawing, tail: int, head: int, centres: np.ndarray, sizes: np.ndarray) -> list[Point]:
        """Returns where its label may go, best first."""
        look: Track = self.edges[tail, head].look
        if tail == head:
            x, y = (centres[tail] - (0, sizes[tail, 1] / 2)).tolist()
            drawing.shapes.append(Shape("line", (x - 8, y, x - 12, y - 12, x + 12, y - 12, x + 8, y), look))
            return [(x + 24, y - 9)]
        along = centres[head] - centres[tail]
        along /= np.hypot(*along)
        aside = np.array([-along[1], along[0]]) * (self.directed and (head, tail) in self.edges)
        reach = [(sizes[end] / 2 / np.maximum(abs(along), 1e-9)).min() for end in (tail, head)]
        start = centres[tail] + along * (reach[0] - 4) + 5 * aside
        end = centres[head] - along * (reach[1] + (2 if self.directed else -4)) + 5 * aside
        drawing.shapes.append(Shape("line", arrow(tuple(start), tuple(end)) if self.directed else [*start, *end], look))
        return [tuple((start + share * (end - start) + 9 * aside).tolist()) for share in (0.5, 0.3, 0.7)]

    def lines(self, language: Language) -> list[str]:
        names = [translate(node.text.at(), language) for node in self.nodes]
        roads: list[list[str]] = [[] for _ in names]
        for (tail, head), edge in self.edges.items():
            for here, there in [(tail, head)] if self.directed or tail == head else [(tail, head), (head, tail)]:
                roads[here].append(f"{names[there]} {translate(edge.text.at(), language)}".strip())
        notes = [translate(node.note.at(), language) for node in self.nodes]
        return [
            name + f" ({note})" * bool(note) + f" → {', '.join(onward)}" * bool(onward)
            for name, note, onward in zip(names, notes, roads, strict=True)
        ]


def _size(node: Item, language: Language) -> Point:
    width = max(text_width(node.text, FONT, language), text_width(node.note, SMALL_FONT, language))
    return max(width + 14, 36), 44 if any(node.note.values) else 34
