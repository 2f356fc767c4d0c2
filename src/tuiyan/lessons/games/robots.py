"""`tuiyan games robot`."""

from typing import Annotated, Any, Unpack

from tuiyan import games
from tuiyan.core.language import Language, listing, say, sentences
from tuiyan.files import Source
from tuiyan.files.source import PathOrSource
from tuiyan.games.explain.sampling import TITLE
from tuiyan.games.rules import robot as rules
from tuiyan.lessons.fields import About
from tuiyan.lessons.games.solving import Sampling, sampling_options
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.working import Working

GRID = About(say("Grid"), say("S is the start, G the goal, X a failure, # a wall and . a free cell."), positional=True)
DISCOUNT = About(say("Discount"), say("Reaching the goal in n steps earns this to the power n."), advanced=True)
EXAMPLE = Source.from_text(rules.EXAMPLE, "grid.txt")
NEXT_MARK = {".": "X", "X": "#", "#": "."}


def robot(
    grid: Annotated[PathOrSource | None, GRID] = None,
    *,
    discount: Annotated[float, DISCOUNT] = rules.DISCOUNT,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Sampling],
) -> Report:
    game = games.Robot(Source.open(grid or EXAMPLE), discount)
    journey = games.plan(game, record=record, **sampling_options(dict(settings)))
    working, cells = journey.working or Working(TITLE), [game.label(state) for state in journey.states]
    outcome = {
        "succeeded": say("The robot reaches the goal in {steps} {steps:step|steps}.", steps=len(journey.moves)),
        "failed": say("There is no way to the goal."),
        "limit": journey.reason,
    }[journey.status]
    working.answer = [say("Path: {path}.", path=listing(cells[:400], " → ")), sentences(outcome)]
    if record:
        working.conventions.append(say("Cells are (row, column), from 1. The tree is that of the first move's search."))
        working.scenes.reverse()
        working.add_step(sentences(outcome))
    result = {
        "status": journey.status,
        "reward": journey.reward,
        "cells": [game.cell(state) for state in journey.states],
    }
    return Report(
        result | {"moves": [rules.MOVE_NAMES[move] for move in journey.moves]}, working, journey.status == "limit"
    )


def _edit(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    marks = [list(row) for row in games.Robot(values.get("grid", EXAMPLE)).marks]
    cells = [(row, column) for _, (row, column) in map(edit.target, range(len(edit.targets)))]
    first = marks[cells[0][0]][cells[0][1]]
    if first in "SG":
        marks[cells[0][0]][cells[0][1]] = "."
        row, column = next((row, column) for row, column in reversed(cells) if marks[row][column] == ".")
        marks[row][column] = first
    for row, column in cells if first in NEXT_MARK else ():
        marks[row][column] = marks[row][column] if marks[row][column] in "SG" else NEXT_MARK[first]
    return {"grid": Source.from_text("\n".join(map("".join, marks)), "grid.txt")}


ROBOT = Lesson(
    robot,
    title=say("A robot that plans by MCTS"),
    summary=say("Reach the goal of a grid by trying random walks."),
    idea=say(
        "Monte Carlo tree search needs no evaluation function. It repeats four phases: select a promising path, "
        "expand it by one node, simulate a random run from there, and back the result up. "
        "Its tree grows where the runs go well."
    ),
    to_try=say(
        "Click cells to make failures and walls, and drag S and G. "
        "With only 3 simulations a move, how much longer is the robot's way?"
    ),
    example=lambda language: {"grid": EXAMPLE},
    edit=_edit,
    rival={"simulations": "3"},
)
