"""What a lesson is."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tuiyan.core.language import Language, Text
from tuiyan.files import Source
from tuiyan.lessons.fields import Field, fields_of
from tuiyan.working import Working

Typed = Mapping[str, str | Source]  # Settings as a user would type them. "" means the default.


@dataclass(frozen=True)
class Report:
    result: Any  # What --json gives.
    working: Working  # Unless the lesson was asked to record, this holds only the answer.
    at_limit: bool = False
    changes: Typed = field(default_factory=dict)  # To the settings, such as the move that an engine has made.
    shows_scene: bool = False  # The first scene is part of the answer, even in a terminal.
    prompt: Text | None = None  # A terminal asks this, gives the reply to `edit`, and runs the lesson again.


class Edit(NamedTuple):
    """A gesture on a scene, from its beginning. While a drag lasts, it is applied afresh to the same settings."""

    targets: Sequence[str]  # The handle that was pressed, then each that the pointer has passed.
    points: Sequence[tuple[float, float]] = ()  # The pointer's way, in the drawing's units.
    value: str = ""  # What was typed.

    def target(self, index: int) -> tuple[str, list[int]]:
        """A target such as "cell 3 4", as its name and its numbers."""
        name, *numbers = self.targets[index].split()
        return name, list(map(int, numbers))


@dataclass(frozen=True)
class Lesson:
    """`run` takes `record` and `language` besides its fields, and works with no argument at all.

    `example` gives the settings that the lab opens with. `edit` gets the current values of the fields
    and a gesture, and returns the settings to change.
    """

    run: Callable[..., Report]
    title: Text
    summary: Text
    idea: Text
    to_try: Text
    example: Callable[[Language], Typed] = lambda language: {}
    edit: Callable[[dict[str, Any], Edit, Language], Typed] | None = None
    rival: Typed = field(default_factory=dict)  # What differs on the right, when two run side by side.
    # What the command does in place of `run`, if it is given no positional argument and no option for the output.
    serve: Callable[..., None] | None = None

    @property
    def name(self) -> str:
        return self.run.__name__.replace("_", "-")

    @property
    def chapter(self) -> str:
        return self.run.__module__.split(".")[2]

    @functools.cached_property
    def fields(self) -> dict[str, Field]:
        return {each.name: each for each in fields_of(self.run)}
