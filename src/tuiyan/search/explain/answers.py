"""A result, or a comparison of results, in words."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from tuiyan.core.language import Listing, Text, listing, say, sentences
from tuiyan.search.comparison import Comparison
from tuiyan.search.plan import KINDS
from tuiyan.search.problem import Problem
from tuiyan.search.problems.jump_points import JumpPoints
from tuiyan.search.problems.maze import Maze
from tuiyan.search.problems.puzzle import SlidingPuzzle
from tuiyan.search.problems.river import River
from tuiyan.search.result import Result
from tuiyan.working import Table

MOST_LISTED = 400
DIRECTIONS = {
    "up": say("up"),
    "down": say("down"),
    "left": say("left"),
    "right": say("right"),
    "up-left": say("up-left"),
    "up-right": say("up-right"),
    "down-left": say("down-left"),
    "down-right": say("down-right"),
}
VERDICTS = {True: say("yes"), False: say("no"), None: say("it depends")}


def answer(problem: Problem, result: Result) -> Iterator[Text | Listing]:
    if result.status == "solved":
        yield _path(getattr(problem, "inner", problem), result)
        cost = say("Cost {cost}, in {steps} {steps:step|steps}.", cost=result.cost, steps=len(result.actions))
        unsure = say("It may not be optimal.") if result.optimal is False else None
        yield sentences(cost, say("It is optimal.") if result.optimal else unsure, result.reason)
    else:
        verdict = say("There is no solution.") if result.status == "unsolvable" else say("No solution was found.")
        yield sentences(verdict, result.reason)
    if result.expanded:
        yield say(
            "{title}: {expanded:,} expanded, {generated:,} generated, at most {peak:,} in OPEN.",
            title=KINDS[result.algorithm].title,
            expanded=result.expanded,
            generated=result.generated,
            peak=result.peak_frontier,
        )


def _path(problem: Problem, result: Result) -> Text:
    if not result.actions:
        return say("The start is a goal.")
    if isinstance(problem, SlidingPuzzle):
        return say("Move the blank: {moves}.", moves=_abridged([DIRECTIONS[move] for move in result.actions]))
    if isinstance(problem, Maze | JumpPoints):
        runs = [(DIRECTIONS[move], len(list(run))) for move, run in itertools.groupby(result.actions)]
        moves = [move if count == 1 else listing((move, count), "×") for move, count in runs]
        start, goal = ("({},{})".format(*result.states[end]) for end in (0, -1))
        return say("From {start} to {goal}: {moves}.", start=start, goal=goal, moves=_abridged(moves))
    if isinstance(problem, River):
        steps = [
            f"{action} {problem.label(state)}" for action, state in zip(result.actions, result.states[1:], strict=True)
        ]
        return say("Path: {path}.", path=_abridged([problem.label(result.states[0]), *steps], " → "))
    return say("Path: {path}.", path=_abridged([str(state) for state in result.states], " → "))


def _abridged(items: list[Any], separator: str | None = None) -> Listing:
    if len(items) > MOST_LISTED:
        gap = say("… {count:,} more …", count=len(items) - MOST_LISTED)
        items = [*items[: MOST_LISTED // 2], gap, *items[-MOST_LISTED // 2 :]]
    return listing(items, separator)


def comparison_table(rows: Sequence[Comparison]) -> Table:
    headings = [say("Algorithm"), say("Cost"), say("Expanded"), say("Generated"), say("Peak OPEN"), say("Time (ms)")]
    table = Table(None, [*headings, say("Complete"), say("Optimal")])
    for row in rows:
        result = row.result
        cost = {"solved": result.cost, "unsolvable": say("no solution"), "limit": say("stopped at a limit")}[
            result.status
        ]
        counts = [f"{count:,}" for count in (result.expanded, result.generated, result.peak_frontier)]
        title, time = KINDS[result.algorithm].title, f"{1000 * result.seconds:,.2f}"
        table.add_row([title, cost, *counts, time, VERDICTS[row.complete], VERDICTS[row.optimal]])
    return table
