"""A small network, drawn neuron by neuron, and the sums that go with it."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from tuiyan.core.language import number, say
from tuiyan.working import Formula, Handle, Working, formula
from tuiyan.working.figures import short, summed, term
from tuiyan.working.scenes.canvas import Canvas
from tuiyan.working.timeline import Item

ACROSS, DOWN, RADIUS, MARGIN = 250, 120, 34, 60
MOST_DRAWN, MOST_LABELLED, PLACES = 10, 20, 4
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def indexed(letter: str, count: int) -> list[str]:
    return [letter + str(n).translate(SUBSCRIPTS) for n in range(1, count + 1)] if count > 1 else [letter]


def figure(value: Any) -> float:
    return short(value, PLACES)


def vector(values: Any, most: int = 12) -> str:
    cells = [number(figure(each)) for each in np.ravel(values)[:most]]
    return f"({', '.join(cells)}{', …' * (np.size(values) > most)})"


def weighted_sum(weights: Any, inputs: Any, bias: Any = None) -> Formula:
    products = [
        formula(r"? \times ?", term(w, PLACES), term(x, PLACES)) for w, x in zip(weights[:9], inputs, strict=False)
    ]
    return summed(products) if bias is None else formula("? + ?", summed(products), term(bias, PLACES))


class Neurons(Canvas):
    """`names` has a list for each layer, inputs first. A neuron's text shows its name and value; its note is below."""

    def __init__(
        self, working: Working, names: Sequence[Sequence[Any]], legend: Sequence[tuple[str, Any]] = ()
    ) -> None:
        names = [layer[:MOST_DRAWN] for layer in names]
        height = DOWN * max(map(len, names)) + 10
        super().__init__(say("Network"), ACROSS * (len(names) - 1) + 2 * MARGIN, height, legend)
        working.add_scene(self)  # Before its parts are made, so that they follow the steps.
        places = [
            [(MARGIN + ACROSS * n, height / 2 - 10 + DOWN * (k - (len(layer) - 1) / 2)) for k in range(len(layer))]
            for n, layer in enumerate(names)
        ]
        self.parts: dict[tuple[int, ...], tuple[Item, ...]] = {}
        for n, (before, after) in enumerate(itertools.pairwise(places), 1):
            for (i, start), (j, end) in itertools.product(enumerate(before), enumerate(after)):
                share = 0.5 if 1 in (len(before), len(after)) else 0.27 + 0.1 * (j % 2) * (len(after) > 2)
                at = [a + share * (b - a) for a, b in zip(start, end, strict=True)]
                size = 17 * (len(before) * len(after) <= MOST_LABELLED)
                self.parts[n, j, i] = (
                    self.add("line", (*start, *end)),
                    self.add("caption", (*at, size), text="", layer=1),
                )
        for n, layer in enumerate(places):
            for k, (x, y) in enumerate(layer):
                circle = self.add("box", (x - RADIUS, y - RADIUS, 2 * RADIUS, 2 * RADIUS, RADIUS), layer=2)
                self.add("text", (x, y - 13, 17), "label", names[n][k], 3)
                texts = (
                    self.add("text", (x, y + 8, 16), text="", layer=3),
                    self.add("caption", (x, y + RADIUS + 14, 16), text="", layer=3),
                )
                self.parts[n, k] = circle, *texts
        self._lit: list[Item] = []

    def weights(self, layer: int, matrix: np.ndarray, biases: Any = None) -> None:
        for j, i in np.ndindex(matrix[:MOST_DRAWN, :MOST_DRAWN].shape):
            self.parts[layer, j, i][1].set(text=figure(matrix[j, i]))
        for j, bias in enumerate(() if biases is None else biases):
            self.note(layer, j, f"b = {number(figure(bias))}")

    def value(self, layer: int, neuron: int, value: Any) -> None:
        if (layer, neuron) in self.parts:
            self.parts[layer, neuron][1].set(text=figure(value))

    def note(self, layer: int, neuron: int, text: Any) -> None:
        if (layer, neuron) in self.parts:
            self.parts[layer, neuron][2].set(text=text)

    def light(self, layer: int = -1, neuron: int | None = None, look: str = "open", onward: bool = False) -> None:
        """A neuron or a whole layer, with the links that come into it; or those that go on from it."""
        for item in self._lit:
            item.set("plain")
        self._lit = []
        for (n, *ends), (shape, *_) in self.parts.items():
            is_onward = onward and len(ends) == 2
            if n == layer + is_onward and neuron in (None, ends[is_onward]):
                shape.set(look)
                self._lit.append(shape)

    def let_edit(self) -> None:
        for key, parts in self.parts.items():
            if len(key) == 3:
                parts[1].handle = Handle("type", "weight {} {} {}".format(*key))
