"""Things that change from step to step. Each keeps only its changes, so a long run stays small."""

import bisect
from collections.abc import Iterable, Sized
from typing import Any, Literal, NamedTuple

BEFORE = -1  # The time before the first step.
END = 2**62


class Track:
    """A value through time."""

    __slots__ = ("steps", "values")

    def __init__(self, value: Any = None) -> None:
        self.steps, self.values = [BEFORE], [value]

    def set(self, step: int, value: Any) -> None:
        if self.steps[-1] == step:
            self.values[-1] = value
        elif self.values[-1] != value:
            self.steps.append(step)
            self.values.append(value)

    def at(self, step: int = END) -> Any:
        return self.values[bisect.bisect_right(self.steps, step) - 1]


class Frames:
    """For a picture that is drawn afresh at some steps: each frame hides the one before."""

    def __init__(self) -> None:
        self._shown: list[Item] = []

    def show(self, items: Iterable["Item"]) -> None:
        """The items must be new. They get their looks from the latest step on."""
        for item in self._shown:
            item.set("hidden")
        self._shown = [item.appear() for item in items]


class Handle(NamedTuple):
    """What the lab lets a user do to a shape. `target` comes back in the lesson's `Edit`.

    click   press it
    drag    press it and move: an edit is sent at each new target, listing all passed so far
    draw    the same, but at each small movement, for lessons that want the points
    hover   move over it, or tap it: the latest point is sent
    type    press it and type a new value
    """

    gesture: Literal["click", "drag", "draw", "type", "hover"]
    target: str


class Item:
    """A node, edge or cell of a scene. `look` is a name from `palette.LOOKS`; `note` is smaller than `text`.

    `handle` is for its shape, and `note_handle` for the number written in it.
    """

    __slots__ = ("_steps", "handle", "look", "note", "note_handle", "text")

    def __init__(self, steps: Sized, look: str = "plain", text: Any = None, note: Any = None) -> None:
        self._steps = steps
        self.look, self.text, self.note = Track(look), Track(text), Track(note)
        self.handle: Handle | None = None
        self.note_handle: Handle | None = None

    def set(self, look: str | None = None, text: Any = None, note: Any = None) -> None:
        """From the latest step on. None leaves a part as it is, and "" clears it."""
        now = len(self._steps) - 1
        if look is not None:
            self.look.set(now, look)
        if text is not None:
            self.text.set(now, text)
        if note is not None:
            self.note.set(now, note)

    def appear(self) -> "Item":
        """Be hidden until the latest step."""
        look, self.look = self.look.at(), Track("hidden")
        self.set(look)
        return self
