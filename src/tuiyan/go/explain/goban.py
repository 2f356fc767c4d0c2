"""The picture of a board: stones on the crossings, with notes on moves and on who owns each point."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tuiyan.core.language import Language, Text, say, translate
from tuiyan.go.board import BLACK, EMPTY, WHITE
from tuiyan.go.game import handicap_stones, most_handicap
from tuiyan.go.position import COLOURS, LETTERS, Position, diagram, name_of
from tuiyan.working import Handle
from tuiyan.working.palette import HIDDEN
from tuiyan.working.scenes.canvas import Canvas
from tuiyan.working.timeline import Item

PITCH, MARGIN, BUTTON = 40, 26, 46
LOOKS = {BLACK: "black", WHITE: "white"}
WOOD, LINES, STONES, OWNERS, NOTES = range(5)  # Layers.
LEANING = 0.3  # A point that is less decided is not marked.
BEST, OTHERS = "path", "open"
PASS = say("pass")


def named(move: int, size: int) -> str | Text:
    return name_of(move, size) if move < size * size else PASS


def turn_sentence(number: int, colour: int, move: int, size: int) -> Text:
    if move == size * size:
        return say("Move {number}: {side} passes.", number=number, side=COLOURS[colour])
    return say("Move {number}: {side} plays {move}.", number=number, side=COLOURS[colour], move=name_of(move, size))


class Goban(Canvas):
    """Each `show` begins a new picture, which `note` and `shade` add to."""

    def __init__(self, size: int, legend: Sequence[tuple[str, Text]] = ()) -> None:
        side = size * PITCH + MARGIN + 4
        super().__init__(say("Board"), side, side, [*((LOOKS[each], COLOURS[each]) for each in LOOKS), *legend])
        self.size, self.stones, self.ownership = size, np.zeros(size * size, int), np.zeros(size * size)
        self._tokens: dict[int, Item] = {}
        self._handles: dict[int, Handle] = {}
        self._marks: list[Item] = []
        self._last = -1
        self._draw_lines()

    def _centre(self, move: int) -> tuple[float, float]:
        return MARGIN + (move % self.size + 0.5) * PITCH, MARGIN + (move // self.size + 0.5) * PITCH

    def _box(self, move: int, radius: float, look: str, layer: int, rounding: float = 1) -> Item:
        x, y = self._centre(move)
        item = self.add("box", (x - radius, y - radius, 2 * radius, 2 * radius, radius * rounding), look, layer=layer)
        item.handle = self._handles.get(move)
        return item

    def _draw_lines(self) -> None:
        size, ends = self.size, list[float]()
        self.add("box", (MARGIN, MARGIN, size * PITCH, size * PITCH, 4), "rough")
        for line in range(size):
            for move in (line, size * size - size + line, line * size, line * size + size - 1):
                ends += self._centre(move)
            middle, font = MARGIN + (line + 0.5) * PITCH, 14 + size // 4
            self.add("text", (middle, MARGIN / 2, font), "label", LETTERS[line])
            self.add("text", (MARGIN / 2, middle, font), "label", str(size - line))
        self.add("segments", ends, "closed", layer=LINES)
        stars = handicap_stones(size, min(most_handicap(size), 9 if size > 13 else 5)) if size >= 7 else ()
        self._stars = {move: self._box(move, 2.5, "wall", LINES) for move in stars}

    def show(self, position: Position, numbered: int = 0) -> None:
        """The last `numbered` moves get numbers."""
        self.show_stones(position.stones.ravel())
        moves = [move for _, move in position.turns[-max(numbered, 1) :]]
        self._last = moves[-1] if moves else -1
        for move, number in {move: number for number, move in enumerate(moves, 1)}.items():
            if move < self.size**2 and self.stones[move] and numbered:
                self._mark(self.add("text", (*self._centre(move), 20), LOOKS[self.stones[move]], str(number), NOTES))
            elif move < self.size**2:
                self._mark(self._box(move, 5, "goal", NOTES))

    def show_stones(self, stones: np.ndarray) -> None:
        for mark in self._marks:
            mark.set(HIDDEN)
        for move in np.flatnonzero(stones != self.stones).tolist():
            if move not in self._tokens:
                self._tokens[move] = self._box(move, 18.5, HIDDEN, STONES)
            self._tokens[move].set(LOOKS.get(stones[move], HIDDEN))
        self.stones, self.ownership, self._marks = stones, np.zeros(len(stones)), []

    def _mark(self, item: Item) -> None:
        self._marks.append(item.appear())

    def note(self, move: int, text: Any, look: str = OTHERS, below: Any = None) -> None:
        if move < self.size**2:
            x, y = self._centre(move)
            self._mark(self._box(move, 18.5, look, NOTES))
            for words, lower, font in ((text, -6, 14), (below, 8, 11)) if below else ((text, 0, 18),):
                fitting = min(font, 60 / len(str(words)))
                self._mark(self.add("text", (x, y + lower, fitting), look, words, NOTES))

    def shade(self, ownership: np.ndarray) -> None:
        """From 1, Black's, to −1. A stone is marked only if the other side is likely to have its point."""
        self.ownership = ownership.ravel()
        for move in np.flatnonzero(abs(self.ownership) > LEANING).tolist():
            owner = BLACK if self.ownership[move] > 0 else WHITE
            if owner != self.stones[move]:
                self._mark(self._box(move, 8 * abs(self.ownership[move]), LOOKS[owner], OWNERS, 0))

    def offer(self, moves: Iterable[int]) -> None:
        """Let the lab's user click these. Call it before the last `note`s."""
        for move in moves:
            self._handles[move] = Handle("click", f"move {move}")
            if move < self.size**2:
                x, y = self._centre(move)
                self.add("box", (x - 19, y - 19, 38, 38, 19), "wood").handle = self._handles[move]
                if move in self._stars:  # The dot lies on top, just where one clicks.
                    self._stars[move].handle = self._handles[move]
            else:
                x, y, self.height = (self.width + MARGIN) / 2, self.height + BUTTON / 2, self.height + BUTTON
                self.add("box", (x - 56, y - 17, 112, 34, 8), "closed").handle = self._handles[move]
                self.add("text", (x, y, 18), "closed", PASS)

    def lines(self, language: Language) -> list[str]:
        owners = np.where(self.ownership > LEANING, BLACK, np.where(self.ownership < -LEANING, WHITE, EMPTY))
        marks = [".XO"[stone] if stone else ".xo"[owner] for stone, owner in zip(self.stones, owners, strict=True)]
        key = say("X is Black and O is White.")
        if owners.any():
            key = say("X is Black and O is White; x and o mark the points that each is likely to own.")
        return [*diagram(marks, self.size, self._last), translate(key, language)]
