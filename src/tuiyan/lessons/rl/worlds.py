"""Choosing a world, and editing a grid."""

import re
import unicodedata
from collections.abc import Callable
from typing import Annotated, Any, TypedDict

from tuiyan import rl
from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Language, say
from tuiyan.files.source import PathOrSource, Source
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Edit, Typed
from tuiyan.rl import formats, grid

WORLD = About(
    say("World"),
    say("A grid of . S # and exits such as +1; or a table of state, action, next state, probability and reward."),
    positional=True,
)
DISCOUNT = About(say("Discount"), say("γ, from 0 to 1. The default is 1, or 0.99 for Gymnasium."))
FOUR_BY_THREE = Source.from_text(grid.FOUR_BY_THREE, "world.txt")
NEXT_MARK = {".": "#", "#": "+1", "+1": "-1", "S": "S"}


class Rules(TypedDict, total=False):
    discount: Annotated[float, DISCOUNT]
    step: Annotated[float, About(say("Reward for a step"), say("In a grid. The default is -0.04."), flag="step-reward")]
    slip: Annotated[float, About(say("Slip"), say("In a grid, the chance of going sideways. The default is 0.2."))]
    exits: Annotated[str, About(say("More exits"), say("Row, column and reward: 1,4=+1; 2,4=-1."), advanced=True)]
    on_entering: Annotated[
        bool, About(say("Exits pay on entering"), say("They are then worth 0 themselves."), advanced=True)
    ]
    terminal: Annotated[
        str,
        About(say("Terminal states"), say("In a table. By default, those with no rows of their own."), advanced=True),
    ]


def read_world(world: PathOrSource, rules: Any, **usual: Any) -> rl.MDP:
    """`usual` are a lesson's own defaults for a grid."""
    source, given = Source.open(world), dict(rules)
    terminal = [name.strip() for name in re.split("[,，、;；]", given.pop("terminal"))] if "terminal" in given else None
    if formats.is_transition_table(source):
        _refuse_grid_rules(given)
        return rl.read_mdp(source, given.get("discount", 1.0), terminal)
    exits = {}
    for typed in filter(None, re.sub(r"[\s()]", "", unicodedata.normalize("NFKC", given.pop("exits", ""))).split(";")):
        if not (found := re.fullmatch(rf"(\d{{1,9}}),(\d{{1,9}})=({grid.NUMBER})", typed)):
            raise InputError(say("Expected an exit such as 1,4=+1, not {value}.", value=quoted(typed)), "exits")
        exits[int(found[1]), int(found[2])] = float(found[3])
    return rl.GridWorld(source, exits=exits, **usual | given)


def refuse_with_env(world: Any, rules: Any) -> None:
    if world:
        raise InputError(say("Give a world or a Gymnasium environment, not both."), "world")
    _refuse_grid_rules(rules)


def _refuse_grid_rules(rules: Any) -> None:
    if extra := min(set(rules) - {"discount"}, default=None):
        flag = "step-reward" if extra == "step" else extra.replace("_", "-")
        raise InputError(say("{field} is only for grids.", field=f"--{flag}"), extra)


def editor(example: Source) -> Callable[[dict[str, Any], Edit, Language], Typed]:
    def edit(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
        marks, (kind, (row, column)) = grid.read_marks(values.get("world", example)), edit.target(0)
        marks[row, column] = edit.value.strip() if kind == "pay" else NEXT_MARK.get(marks[row, column], ".")
        edited = Source.from_text("".join(" ".join(cells) + "\n" for cells in marks), "world.txt")
        grid.read_marks(edited)
        return {"world": edited}

    return edit
