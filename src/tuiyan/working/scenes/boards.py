"""Grids of cells: mazes, puzzles, game boards and matrices. Several may stand side by side."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

from rich.cells import cell_len

from tuiyan.core.language import Language, Text, translate
from tuiyan.working.palette import HIDDEN
from tuiyan.working.scenes.drawing import FONT, Drawing, Scene, Shape, text_width
from tuiyan.working.timeline import Item, Track

Cell = tuple[int, int]
SIDE, GAP, CAPTION, NAMES, MARGIN = 40, 28, 28, 26, 4
TEXT_WIDTH = 96


class Board:
    def __init__(self, scene: Scene, rows: int, columns: int, caption: Any) -> None:
        self.rows, self.columns, self._scene = rows, columns, scene
        self.caption = scene.item(text=caption)
        self.cells = {(row, column): scene.item() for row in range(rows) for column in range(columns)}
        self.row_names: Sequence[str] = ()
        self.column_names: Sequence[str] = ()
        self.tokens: list[tuple[Cell, Item]] = []
        self.trails: list[tuple[Sequence[Cell], Item]] = []

    def add_token(self, cell: Cell, look: str, text: Any = None) -> Item:
        """A round piece that stands on a cell."""
        self.tokens.append((cell, self._scene.item(look, text)))
        return self.tokens[-1][1]

    def settle(self) -> None:
        """Look at every step as it does now."""
        for item in self.cells.values():
            item.look, item.text = Track(item.look.at()), Track(item.text.at())

    def add_trail(self, cells: Sequence[Cell]) -> Item:
        """A line through cells, hidden until it is given a look."""
        self.trails.append((cells, self._scene.item(HIDDEN)))
        return self.trails[-1][1]


class Boards(Scene):
    """`symbols` says how a terminal shows a cell of each look that has no text."""

    def __init__(
        self, title: Text, legend: Sequence[tuple[str, Text]] = (), symbols: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(title, legend)
        self.symbols = symbols or {}
        self.boards: list[Board] = []

    def add(self, rows: int, columns: int, caption: Any = None) -> Board:
        self.boards.append(Board(self, rows, columns, caption))
        return self.boards[-1]

    def draw(self, language: Language) -> Drawing:
        caption = CAPTION * any(any(board.caption.text.values) for board in self.boards)
        names = max(_margin(board, language) for board in self.boards)
        caption += NAMES * any(board.column_names for board in self.boards)
        width = max(board.columns for board in self.boards) * SIDE + GAP + names
        height = max(board.rows for board in self.boards) * SIDE + GAP + caption
        across = min(len(self.boards), math.ceil(math.sqrt(2 * len(self.boards) * height / width)))
        down = math.ceil(len(self.boards) / across)
        drawing = Drawing(across * width - GAP + 2 * MARGIN, down * height - GAP + 2 * MARGIN)
        for number, board in enumerate(self.boards):
            left, top = MARGIN + names + number % across * width, MARGIN + number // across * height
            centre = (left + board.columns * SIDE / 2, top + CAPTION / 2 - 2)
            drawing.write("text", centre, FONT, board.caption.look, board.caption.text)
            _draw_board(drawing, board, left, top + caption, language)
        return drawing

    def lines(self, language: Language) -> list[str]:
        blocks = [self._block(board, language) for board in self.boards]
        width = max(cell_len(line) for block in blocks for line in block) + 4
        across, lines = max(1, TEXT_WIDTH // width), []
        for first in range(0, len(blocks), across):
            for parts in itertools.zip_longest(*blocks[first : first + across], fillvalue=""):
                lines.append("".join(part + " " * (width - cell_len(part)) for part in parts).rstrip())
            lines.append("")
        key = [
            f"{self.symbols[look]} {translate(text, language)}" for look, text in self.legend if look in self.symbols
        ]
        return [*lines, "   ".join(key)] if key else lines[:-1]

    def _block(self, board: Board, language: Language) -> list[str]:
        shown = {}
        for cell, item in board.cells.items():
            text, look = translate(item.text.at(), language), item.look.at()
            shown[cell] = (
                self.symbols[look] if look == "path" and look in self.symbols else text or self.symbols.get(look, ".")
            )
        for cell, item in board.tokens:
            if item.look.at() != HIDDEN:
                shown[cell] = self.symbols.get(item.look.at()) or translate(item.text.at(), language) or "o"
        width = max(map(cell_len, [*shown.values(), *board.column_names]))
        padded = [" " * (width - cell_len(text)) + text for text in shown.values()]
        rows = [" ".join(padded[first : first + board.columns]) for first in range(0, len(padded), board.columns)]
        if board.column_names:
            rows.insert(0, " ".join(name.rjust(width) for name in board.column_names))
        if board.row_names:
            margin = max(map(len, board.row_names))
            rows = [
                f"{name:>{margin}} {row}" for name, row in zip(["", *board.row_names][-len(rows) :], rows, strict=True)
            ]
        caption = translate(board.caption.text.at(), language)
        return [caption, *rows] if caption else rows


def _margin(board: Board, language: Language) -> float:
    return max((max(NAMES, text_width(Track(name), FONT, language) + 14) for name in board.row_names), default=0)


def _draw_board(drawing: Drawing, board: Board, left: float, top: float, language: Language) -> None:
    def centre(cell: Cell, lower: float = 0) -> tuple[float, float]:
        return left + (cell[1] + 0.5) * SIDE, top + (cell[0] + 0.5) * SIDE + lower

    for (row, column), item in board.cells.items():
        corner = (left + column * SIDE, top + row * SIDE)
        drawing.shapes.append(Shape("cell", (*corner, SIDE, SIDE), item.look, handle=item.handle))
    margin = _margin(board, language)
    for row, name in enumerate(board.row_names):
        drawing.write("text", (left - margin / 2, centre((row, 0))[1]), FONT, Track("label"), Track(name))
    for column, name in enumerate(board.column_names):
        drawing.write("text", (centre((0, column))[0], top - NAMES / 2), FONT, Track("label"), Track(name))
    for cells, item in board.trails:
        drawing.shapes.append(Shape("line", [number for cell in cells for number in centre(cell)], item.look))
    for cell, item in board.cells.items():
        has_both = any(item.text.values) and any(item.note.values)
        for track, lower, size, handle in (
            (item.text, -7, 14 if has_both else 20, item.note_handle),
            (item.note, 10, 11 if has_both else 14, None),
        ):
            if len(track.steps) > 1 or track.values[0] is not None:
                fitting = min(size, (SIDE - 6) / (text_width(track, 1, language) or 1))
                drawing.write("text", centre(cell, lower * has_both), fitting, item.look, track, handle)
    for cell, item in board.tokens:
        x, y = centre(cell)
        drawing.shapes.append(Shape("box", (x - 16, y - 16, 32, 32, 16), item.look, handle=item.handle))
        drawing.write("text", (x, y), 18, item.look, item.text)
