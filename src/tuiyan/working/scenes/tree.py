"""A tree that grows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tuiyan.core.language import Language, Text, translate
from tuiyan.working.palette import HIDDEN
from tuiyan.working.scenes.drawing import FONT, SMALL_FONT, Drawing, Scene, Shape, text_width
from tuiyan.working.timeline import Item, Track

MARGIN, SIBLING_GAP, LEVEL_GAP, LINE, NOTE_LINE = 8, 12, 40, 17, 16


@dataclass(eq=False)
class Node:
    item: Item
    edge: Item  # From its parent.
    parent: "Node | None"
    depth: int
    is_round: bool = False
    children: list["Node"] = field(default_factory=list)

    def set(self, look: str, edge: str | None = None, note: Any = None) -> None:
        self.item.set(look, note=note)
        self.edge.set(edge or look)


class Tree(Scene):
    """Nodes are hidden until they are given a look. A text of several lines is set in a font of fixed width."""

    least_scale = 0.6

    def __init__(self, title: Text, legend: Sequence[tuple[str, Text]] = ()) -> None:
        super().__init__(title, legend)
        self.nodes: list[Node] = []  # Parents before their children.

    def add(self, parent: Node | None, text: Any, edge_text: Any = None, is_round: bool = False) -> Node:
        node = Node(
            self.item(HIDDEN, text), self.item(HIDDEN, edge_text), parent, parent.depth + 1 if parent else 0, is_round
        )
        if parent:
            parent.children.append(node)
        self.nodes.append(node)
        return node

    def draw(self, language: Language) -> Drawing:
        sizes = {node: _size(node.item, language) for node in self.nodes}
        labels = {node: text_width(node.edge.text, SMALL_FONT, language) for node in self.nodes}
        levels = max(node.depth for node in self.nodes) + 1
        places = self._places({node: max(size[0], 1.5 * labels[node]) + SIBLING_GAP for node, size in sizes.items()})
        lengths = [
            max(size[1] for node, size in sizes.items() if node.depth == depth) + LEVEL_GAP for depth in range(levels)
        ]
        # Root at the top, as on a board, unless that makes it far too tall for a screen.
        is_sideways = sum(lengths) > max(640, 2 * max(places.values()))
        if is_sideways:
            places = self._places({node: size[1] + SIBLING_GAP for node, size in sizes.items()})
            lengths = [max(size[0] for size in sizes.values()) + max(labels.values()) + 24] * levels
        middles = [sum(lengths[:depth]) + length / 2 for depth, length in enumerate(lengths)]
        centres = {
            n: (middles[n.depth], place) if is_sideways else (place, middles[n.depth]) for n, place in places.items()
        }
        low = [min(centres[node][axis] - sizes[node][axis] / 2 for node in sizes) - MARGIN for axis in (0, 1)]
        centres = {node: (x - low[0], y - low[1]) for node, (x, y) in centres.items()}
        width, height = (max(centres[node][axis] + sizes[node][axis] / 2 for node in sizes) + MARGIN for axis in (0, 1))
        drawing = Drawing(width, height)
        for node in self.nodes:
            if node.parent:
                parent, child = ((*centres[end], *sizes[end]) for end in (node.parent, node))
                _draw_edge(drawing, node.edge, parent, child, is_sideways)
        drawing.shapes.sort(key=lambda shape: shape.kind != "line")
        for node in self.nodes:
            _draw_node(drawing, node, *centres[node], *sizes[node], language)
        return drawing

    def _places(self, breadths: dict[Node, float]) -> dict[Node, float]:
        """Reingold and Tilford's rule: subtrees as close as their outlines allow, a parent over their middle."""
        outlines: dict[Node, list[tuple[float, float]]] = {}  # By level: the leftmost and rightmost places.
        offsets: dict[Node, float] = {}
        for node in reversed(self.nodes):
            outline: list[tuple[float, float]] = []
            for child in node.children:
                own = outlines.pop(child)
                shift = offsets[child] = max((a[1] - b[0] for a, b in zip(outline, own, strict=False)), default=0)
                merged = [(a[0], b[1] + shift) for a, b in zip(outline, own, strict=False)]
                outline = merged + outline[len(own) :] + [(a + shift, b + shift) for a, b in own[len(outline) :]]
            middle = offsets[node.children[-1]] / 2 if node.children else 0
            offsets |= {child: offsets[child] - middle for child in node.children}
            outlines[node] = [(-breadths[node] / 2, breadths[node] / 2)] + [
                (a - middle, b - middle) for a, b in outline
            ]
        places = {self.nodes[0]: -min(left for left, _ in outlines[self.nodes[0]])}
        for node in self.nodes:
            places |= {child: places[node] + offsets[child] for child in node.children}
        return places

    def lines(self, language: Language) -> list[str]:
        lines, pending = [], [(self.nodes[0], "", "")]
        while pending:
            node, branch, indent = pending.pop()
            edge, text, note = (translate(t.at(), language) for t in (node.edge.text, node.item.text, node.item.note))
            mark = {"path": "✓", "dropped": "×"}.get(node.item.look.at(), "")
            parts = [edge and f"[{edge}]", text.replace("\n", " / "), note.replace("\n", ", "), mark]
            lines.append(branch + "  ".join(filter(None, parts)))
            shown = [child for child in node.children if child.item.look.at() != HIDDEN]
            for child in reversed(shown):
                fork, onward = ("└─ ", "   ") if child is shown[-1] else ("├─ ", "│  ")
                pending.append((child, indent + fork, indent + onward))
        return lines


def _line_count(track: Track, language: Language) -> int:
    return max(
        (translate(value, language).count("\n") + 1 for value in track.values if value not in (None, "")), default=0
    )


def _split(track: Track, language: Language) -> list[Track]:
    """A track for each line of a track's text."""
    tracks = [Track() for _ in range(_line_count(track, language))]
    for step, value in zip(track.steps, track.values, strict=True):
        lines = translate(value, language).split("\n") + [""] * len(tracks)
        for line_track, line in zip(tracks, lines, strict=False):
            line_track.set(step, line)
    return tracks


def _size(item: Item, language: Language) -> tuple[float, float]:
    width = max(text_width(item.text, FONT, language) * 1.06, text_width(item.note, SMALL_FONT, language))
    height = LINE * _line_count(item.text, language) + NOTE_LINE * _line_count(item.note, language)
    return max(width + 12, 32), max(height + 12, 32)


def _draw_edge(
    drawing: Drawing, edge: Item, parent: Sequence[float], child: Sequence[float], is_sideways: bool
) -> None:
    (x1, y1, w1, h1), (x2, y2, w2, h2) = parent, child
    ends = (x1 + w1 / 2, y1, x2 - w2 / 2, y2) if is_sideways else (x1, y1 + h1 / 2, x2, y2 - h2 / 2)
    drawing.shapes.append(Shape("line", ends, edge.look))
    share = 0.5 if is_sideways else 0.62  # Nearer the child, where siblings' edges have parted.
    at = (ends[0] + share * (ends[2] - ends[0]), ends[1] + share * (ends[3] - ends[1]))
    drawing.write("caption", at, SMALL_FONT, edge.look, edge.text)


def _draw_node(
    drawing: Drawing, node: Node, x: float, y: float, width: float, height: float, language: Language
) -> None:
    item, corner = node.item, min(width / 2, height / 2, 20) if node.is_round else 4
    drawing.shapes.append(Shape("box", (x - width / 2, y - height / 2, width, height, corner), item.look))
    texts, notes = _split(item.text, language), _split(item.note, language)
    y -= (LINE * len(texts) + NOTE_LINE * len(notes)) / 2
    for text in texts:
        drawing.write("digits" if len(texts) > 1 else "text", (x, y + LINE / 2), FONT, item.look, text, item.handle)
        y += LINE
    for note in notes:
        drawing.write("text", (x, y + NOTE_LINE / 2 + 1), SMALL_FONT, item.look, note)
        y += NOTE_LINE
