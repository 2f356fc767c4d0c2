"""The working of a filter: on a typed matrix, window by window; on a photograph, at a few pixels."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tuiyan.core.language import Text, say
from tuiyan.neural.explain.convolution import MOST_SHOWN, MOST_SIDE, matrix_table, products
from tuiyan.neural.explain.picture import figure, vector
from tuiyan.neural.filtering import margins_for, separated, sources
from tuiyan.vision.explain.panels import add_frame, add_grid, add_panel, fitted, preview
from tuiyan.vision.filters import padded
from tuiyan.vision.pictures import white_of
from tuiyan.working import Formula, Handle, Working, formula
from tuiyan.working.palette import heat
from tuiyan.working.scenes import Boards, Canvas
from tuiyan.working.timeline import Frames

BORDERS = {
    "reflect": say("Reflected: b a | a b c"),
    "mirror": say("Mirrored: c b | a b c"),
    "nearest": say("Repeated: a a | a b c"),
    "wrap": say("Wrapped round"),
    "constant": say("Zeros"),
}
INPUT, OUTPUT, GRID, MOST_GRID = (0, 0, 376, 280), (384, 0, 376, 280), 170, 9


@dataclass
class Filtering:
    image: np.ndarray
    kernel: np.ndarray  # As it was given. For the median, only its shape matters.
    output: np.ndarray
    is_median: bool
    padding: Any
    stride: int
    border: str
    flip: bool

    @property
    def is_signed(self) -> bool:
        return not self.is_median and bool(abs(self.kernel.sum()) < 0.01 * abs(self.kernel).sum())

    def __post_init__(self) -> None:
        self.margins, self.used = (
            margins_for(self.padding, self.kernel.shape, self.flip),
            self.kernel[::-1, ::-1] if self.flip else self.kernel,
        )
        self.rows, self.columns = (
            sources(length, each, self.border) for length, each in zip(self.image.shape, self.margins, strict=False)
        )

    def _begin(self) -> Working:
        turned = say("The kernel is shown flipped, as it is used.") if self.flip else say("The kernel is not flipped.")
        return Working(
            say("Filtering"),
            [say("Beyond the border: {rule}.", rule=BORDERS[self.border]), *[turned] * (not self.is_median)],
        )

    def _add_sizes(self, working: Working) -> None:
        sides = dict.fromkeys(
            zip(self.image.shape, map(sum, self.margins), self.kernel.shape, self.output.shape, strict=False)
        )
        working.add_step(
            say("The size of the output is ⌊(n + 2p − k) / s⌋ + 1."),
            *(
                formula(r"\lfloor (? + 2 \times ? - ?) / ? \rfloor + 1 = ?", n, p / 2, k, self.stride, m)
                for n, p, k, m in sides
            ),
        )
        if not self.is_median and min(self.kernel.shape) > 1 and (parts := separated(self.used)):
            sentence = say(
                "The kernel is separable: a column times a row. Two passes take {two} products a "
                "pixel, where one takes {one}.",
                two=sum(self.kernel.shape),
                one=self.kernel.size,
            )
            working.add_step(sentence, formula(r"K = ?^T \, ?", vector(parts[0], 7), vector(parts[1], 7)))

    def _at(self, row: int, column: int) -> tuple[np.ndarray, Text, Formula]:
        """Of a colour image, the green."""
        window = padded(
            self.image,
            self.rows[row * self.stride :][: len(self.kernel)],
            self.columns[column * self.stride :][: self.kernel.shape[1]],
        )
        window, value = (
            (window, self.output[row, column]) if window.ndim == 2 else (window[:, :, 1], self.output[row, column, 1])
        )
        sum_ = (
            formula(r"\mathrm{median} ?", vector(np.sort(window, None), 25))
            if self.is_median
            else products(window, self.used)
        )
        sentence = (
            say("Sort the window, and take the middle one.")
            if self.is_median
            else say("Multiply the window by the kernel, and add.")
        )
        return window, sentence, formula("Y_{?,?} = ? = ?", row + 1, column + 1, sum_, figure(value))

    def of_matrix(self) -> Working:
        working = self._begin()
        scene = working.add_scene(Boards(say("Matrices"), (("open", say("used")), ("current", say("worked out")))))
        parts = {
            "X": padded(self.image, self.rows[:MOST_SIDE], self.columns[:MOST_SIDE]),
            "K": self.used,
            "Y": self.output,
        }
        boards = {
            name: scene.add(min(len(values), MOST_SIDE), min(values.shape[1], MOST_SIDE), name)
            for name, values in parts.items()
            if name != "K" or not self.is_median
        }
        looks = {}
        for (row, column), cell in boards["X"].cells.items():
            inner = row - self.margins[0][0], column - self.margins[1][0]
            looks[row, column] = (
                "plain" if all(0 <= at < side for at, side in zip(inner, self.image.shape, strict=True)) else "dropped"
            )
            cell.set(looks[row, column], figure(parts["X"][row, column]))
        for place, cell in boards["K"].cells.items() if "K" in boards else ():
            cell.set(text=figure(self.used[place]))
        self._add_sizes(working)
        for spot in [*list(boards["Y"].cells)[:MOST_SHOWN], None]:
            working.add_step(*self._at(*spot)[1:]) if spot else working.add_step(
                say("All the entries are worked out in these ways.")
            )
            for place, cell in boards["X"].cells.items():
                is_used = spot and all(
                    0 <= at - self.stride * start < side
                    for at, start, side in zip(place, spot, self.kernel.shape, strict=True)
                )
                cell.set("open" if is_used else looks[place])
            for place, cell in boards["Y"].cells.items():
                cell.set(
                    "current" if place == spot else "plain",
                    figure(self.output[place]) if spot in (place, None) else None,
                )
        working.answer.append(matrix_table(say("Output"), self.output))
        return working

    def of_photograph(self, pixel: tuple[int, int] | None, record: bool) -> Working:
        working, (height, width) = self._begin(), self.output.shape[:2]
        working.answer.append(
            say(
                "The output is {width} × {height} pixels, with values from {least} to {most}.",
                width=width,
                height=height,
                least=figure(self.output.min()),
                most=figure(self.output.max()),
            )
        )
        if not record:
            return working
        working.conventions += [say("Each colour is filtered alone. The sums shown are for green.")] * (
            self.image.ndim == 3
        )
        working.conventions += [say("The output is stretched for display, with 0 as mid-grey.")] * self.is_signed
        canvas, frames = working.add_scene(Canvas(say("Filtering"), 760, 290 + GRID)), Frames()
        add_panel(canvas, say("Input"), preview(self.image), INPUT)
        add_panel(canvas, say("Output"), preview(self.output, white_of(self.image), self.is_signed), OUTPUT)[
            1
        ].handle = Handle("hover", f"pixel {height} {width}")
        side, is_drawn = GRID / max(*self.kernel.shape, 3), max(self.kernel.shape) <= MOST_GRID
        if is_drawn and not self.is_median:
            canvas.add("text", (290, 286 + GRID / 2, 24), text="×")
            for (row, column), (cell, _) in add_grid(
                canvas, self.used, 320, 286, side, lambda value: heat(value / (abs(self.used).max() or 1))
            ).items():
                cell.handle = Handle(
                    "drag",
                    "weight {} {}".format(
                        *((len(self.used) - 1 - row, self.used.shape[1] - 1 - column) if self.flip else (row, column))
                    ),
                )
        self._add_sizes(working)
        for row, column in [(0, 0), (height // 2, width // 2), *filter(None, [pixel])]:
            window, sentence, sum_ = self._at(row, column)
            working.add_step(sentence, sum_)
            items = (
                [item for pair in add_grid(canvas, window, 90, 286, side).values() for item in pair] if is_drawn else []
            )
            items.append(
                canvas.add(
                    "text",
                    (600, 286 + GRID / 2, 24),
                    text=f"→  {figure(np.ravel(self.output[row, column])[self.image.ndim - 2]):g}",
                )
            )
            for box, shape in ((INPUT, self.image.shape), (OUTPUT, self.output.shape)):
                left, top, across, down = fitted(shape, box)
                items.append(
                    add_frame(
                        canvas,
                        (left + (column + 0.5) / width * across - 6, top + (row + 0.5) / height * down - 6, 12, 12),
                    )
                )
            frames.show(items)
        return working
