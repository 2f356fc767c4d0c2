"""Fields that lessons of several chapters have, and checks that they make."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from tuiyan.core.errors import InputError
from tuiyan.core.language import listing, say
from tuiyan.core.limits import MEMORY_LIMIT, TIME_LIMIT
from tuiyan.core.storage import check_destination
from tuiyan.files.source import PathOrSource, Source
from tuiyan.lessons.fields import About

AUTOMATIC = {"auto": say("Automatic")}
SEED = About(say("Seed"), say("The same seed gives the same random choices."), advanced=True)
THREADS = About(say("Threads"), advanced=True, lab_most=16)
TIME = About(say("Time limit (s)"), say("The default is 60."), advanced=True, lab_most=TIME_LIMIT)
MEMORY = About(say("Memory limit (MB)"), say("The default is 1024."), advanced=True, lab_most=MEMORY_LIMIT)
ENGINE = About(
    say("Engine"),
    say("By default, small problems are interpreted and large ones compiled."),
    advanced=True,
    titles=AUTOMATIC | {"python": say("Interpreted"), "compiled": say("Compiled")},
)
Brush = Literal["1", "2", "3", "erase"]
BRUSHES = {"1": say("First class"), "2": say("Second class"), "3": say("Third class"), "erase": say("Erase")}
BRUSH = About(say("A click places"), say("For the lab."), titles=BRUSHES)


def check_output(
    path: str | None, suffixes: tuple[str, ...], *inputs: PathOrSource | None, flag: str = "--save"
) -> None:
    if path is not None:
        check_destination(
            Path(path),
            suffixes,
            [each.name if isinstance(each, Source) else str(each) for each in inputs if each],
            flag,
        )


def refuse_settings(settings: Iterable[str], save: str | None = None) -> None:
    """Those for training, when a saved model was given."""
    if fixed := sorted([*settings, *["save"] * bool(save)]):
        raise InputError(say("This is a finished model, so {names} cannot be set.", names=listing(fixed)))
