"""The working of convolution and pooling, window by window."""

from typing import Any

import numpy as np

from tuiyan.core.language import Text, say
from tuiyan.neural.convolution import Convolved
from tuiyan.neural.explain.picture import figure, vector
from tuiyan.working import Formula, Handle, Table, Working, formula
from tuiyan.working.figures import summed, term
from tuiyan.working.scenes import Boards
from tuiyan.working.scenes.boards import Board

MOST_SHOWN, MOST_SIDE, MOST_TERMS = 36, 24, 16


def products(left: Any, right: Any) -> Formula:
    pairs = zip(np.ravel(left)[: MOST_TERMS + 1], np.ravel(right), strict=False)
    return summed([formula(r"? \times ?", term(a), term(b)) for a, b in pairs] or [formula("0")], MOST_TERMS)


def matrix_table(title: Text, matrix: np.ndarray) -> Table:
    return Table(
        title, ["", *range(1, matrix.shape[1] + 1)], [[n, *map(figure, row)] for n, row in enumerate(matrix, 1)]
    )


class Sliding:
    def __init__(
        self, x: np.ndarray, shape: tuple[int, ...], stride: int, padding: int, upstream: np.ndarray, found: Convolved
    ) -> None:
        self.x, self.shape, self.stride, self.padding, self.upstream, self.found = (
            np.pad(x, padding),
            shape,
            stride,
            padding,
            upstream,
            found,
        )
        self.scene, self._lit = (
            Boards(say("Matrices"), (("open", say("used")), ("current", say("worked out")))),
            list[Any](),
        )
        self.spots = list(np.ndindex(upstream.shape))

    def _begin(self, title: Text) -> Working:
        working = Working(title, [say("Rows and columns count from 1. G is the gradient of the loss at the output.")])
        working.add_scene(self.scene)
        sides = dict.fromkeys(zip(self.found.input_gradient.shape, self.shape, self.upstream.shape, strict=True))
        sizes = [
            formula(r"\lfloor (? + 2 \times ? - ?) / ? \rfloor + 1 = ?", n, self.padding, k, self.stride, m)
            for n, k, m in sides
        ]
        working.add_step(say("The size of the output is ⌊(n + 2p − k) / s⌋ + 1."), *sizes)
        self.working, self.input = working, self._board("X", self.x)
        for (row, column), cell in self.input.cells.items():
            inner = (row - self.padding, column - self.padding)
            if all(0 <= place < side for place, side in zip(inner, self.found.input_gradient.shape, strict=True)):
                cell.note_handle = Handle("type", "matrix {} {}".format(*inner))
            else:
                cell.set("dropped")
        return working

    def _board(self, caption: Any, values: np.ndarray, is_filled: bool = True) -> Board:
        board = self.scene.add(min(len(values), MOST_SIDE), min(values.shape[1], MOST_SIDE), caption)
        for place, cell in board.cells.items() if is_filled else ():
            cell.set(text=figure(values[place]))
        return board

    def _window(self, spot: tuple[int, ...]) -> list[tuple[int, int]]:
        return [(spot[0] * self.stride + i, spot[1] * self.stride + j) for i, j in np.ndindex(self.shape)]

    def _at(self, cells: list[tuple[int, int]]) -> np.ndarray:
        return np.array([self.x[cell] for cell in cells])

    def _step(
        self, sentence: Text, name: str, board: Board, place: Any, sum_: Formula, value: Any, *used: tuple[Board, Any]
    ) -> None:
        self.working.add_step(
            sentence, formula(name + "_{?,?} = ? = ?", place[0] + 1, place[1] + 1, sum_, figure(value))
        )
        self._light(
            [(each.cells.get(cell), "open") for each, cells in used for cell in cells]
            + [(board.cells.get(place), "current")]
        )
        if place in board.cells:
            board.cells[place].set(text=figure(value))

    def _light(self, items: list[tuple[Any, str]]) -> None:
        for item, look in self._lit:
            item.set(look)
        self._lit = [(item, item.look.at()) for item, _ in items if item]
        for item, look in items:
            if item:
                item.set(look)

    def _finish(self, *parts: tuple[Board, Text, np.ndarray]) -> Working:
        self.working.add_step(say("All the entries are worked out in these ways."))
        self._light([])
        rows, columns = parts[0][2].shape
        self.working.answer.append(say("The output is {rows} × {columns}.", rows=rows, columns=columns))
        for board, title, values in parts:
            for place, cell in board.cells.items():
                cell.set(text=figure(values[place]))
            self.working.answer.append(matrix_table(title, values))
        return self.working

    def _uses(self, place: tuple[int, ...]) -> list[tuple[Any, tuple[int, int]]]:
        """The outputs whose windows cover an input, and where in each it lies."""
        offsets = (
            (spot, tuple(p + self.padding - s * self.stride for p, s in zip(place, spot, strict=True)))
            for spot in self.spots
        )
        return [(spot, (i, j)) for spot, (i, j) in offsets if 0 <= i < self.shape[0] and 0 <= j < self.shape[1]]

    def convolution(self, kernel: np.ndarray, bias: float, flip: bool) -> Working:
        working, found = self._begin(say("Convolution")), self.found
        assert found.kernel_gradient is not None
        working.conventions.append(
            say("The kernel is shown flipped, as it is used.") if flip else say("The kernel is not flipped.")
        )
        weights, output = self._board("K", kernel), self._board("Y", found.output, False)
        upstream, back_k, back_x = (
            self._board("G", self.upstream),
            self._board("∂L/∂K", kernel, False),
            self._board("∂L/∂X", found.input_gradient, False),
        )
        for (i, j), cell in weights.cells.items():
            cell.note_handle = Handle(
                "type", "kernel {} {}".format(*((self.shape[0] - 1 - i, self.shape[1] - 1 - j) if flip else (i, j)))
            )
        for spot in self.spots[:MOST_SHOWN]:
            sum_ = products(self._at(window := self._window(spot)), kernel)
            sum_ = formula("? + ?", sum_, term(bias)) if bias else sum_
            self._step(
                say("Multiply the window by the kernel, and add."),
                "Y",
                output,
                spot,
                sum_,
                found.output[spot],
                (self.input, window),
                (weights, weights.cells),
            )
        slopes = found.kernel_gradient[::-1, ::-1] if flip else found.kernel_gradient
        for i, j in list(np.ndindex(self.shape))[:MOST_SHOWN]:
            met = [(row * self.stride + i, column * self.stride + j) for row, column in self.spots]
            sentence = say("A weight's gradient adds up G times the input that it met, over all the windows.")
            self._step(
                sentence,
                r"(\partial L / \partial K)",
                back_k,
                (i, j),
                products(self.upstream, self._at(met)),
                slopes[i, j],
                (self.input, met),
                (upstream, self.spots),
            )
        for place in list(np.ndindex(found.input_gradient.shape))[:MOST_SHOWN]:
            spots, offsets = ([use[side] for use in self._uses(place)] for side in (0, 1))
            sum_ = products([self.upstream[spot] for spot in spots], [kernel[offset] for offset in offsets])
            sentence = say(
                "An input's gradient adds up G times the weight that it met, over the windows that cover it."
            )
            self._step(
                sentence,
                r"(\partial L / \partial X)",
                back_x,
                place,
                sum_,
                found.input_gradient[place],
                (upstream, spots),
                (weights, offsets),
            )
        self._finish(
            (output, say("Output"), found.output),
            (back_k, say("Gradient of the kernel"), slopes),
            (back_x, say("Gradient of the input"), found.input_gradient),
        )
        working.answer[2] = matrix_table(say("Gradient of the kernel"), found.kernel_gradient)  # As it was given.
        working.answer.append(say("The bias's gradient is the sum of G, {value}.", value=figure(found.bias_gradient)))
        return working

    def pooling(self, kind: str) -> Working:
        working, found, count = self._begin(say("Pooling")), self.found, self.shape[0] * self.shape[1]
        working.conventions += [say("Of equal largest values, the first gets the gradient.")] * (kind == "max")
        output, upstream, back = (
            self._board("Y", found.output, False),
            self._board("G", self.upstream),
            self._board("∂L/∂X", self.x, False),
        )
        for spot in self.spots[:MOST_SHOWN]:
            values = self._at(window := self._window(spot))
            sum_ = (
                formula(r"\max ?", vector(values, MOST_TERMS))
                if kind == "max"
                else formula(r"\frac{?}{?}", summed(list(map(term, values)), MOST_TERMS), count)
            )
            self._step(
                say("Take the window's largest.") if kind == "max" else say("Take the window's mean."),
                "Y",
                output,
                spot,
                sum_,
                found.output[spot],
                (self.input, window),
            )
        for place in list(np.ndindex(self.x.shape))[:MOST_SHOWN]:
            spots = [
                spot
                for spot, _ in self._uses(place)
                if kind != "max" or self._window(spot)[self._at(self._window(spot)).argmax()] == place
            ]
            if spots:
                sum_ = summed([term(self.upstream[spot]) for spot in spots])
                sentence = (
                    say("G goes back only to the input that was largest.")
                    if kind == "max"
                    else say("G is shared evenly over the window.")
                )
                sum_ = sum_ if kind == "max" else formula(r"\frac{?}{?}", sum_, count)
                self._step(
                    sentence,
                    r"(\partial L / \partial X)",
                    back,
                    place,
                    sum_,
                    found.input_gradient[place],
                    (upstream, spots),
                    (self.input, [place]),
                )
        return self._finish(
            (output, say("Output"), found.output), (back, say("Gradient of the input"), found.input_gradient)
        )
