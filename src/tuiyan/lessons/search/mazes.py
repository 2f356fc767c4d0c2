"""`tuiyan search maze`."""

import dataclasses
import time
from typing import Annotated, Any, Unpack

import numpy as np

from tuiyan import search
from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Language, say
from tuiyan.core.limits import TIME_LIMIT
from tuiyan.core.progress import progress_bar, report
from tuiyan.files import Source
from tuiyan.files.source import PathOrSource
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.lessons.search.running import Settings, run
from tuiyan.search.formats.grids import Layout, Scenario, is_map, is_scenarios, spell_layout
from tuiyan.search.problems.grid import Cell
from tuiyan.working import Working

FILE = About(
    say("Maze"),
    say("Text with # for walls, . for paths, S, G and numbers for costs; or a Moving AI .map or .scen file."),
    positional=True,
    resets=("start", "goal", "scenario", "map"),
)
START = About(say("From"), say("Row and column, counted from 0, in place of S."), flag="from", advanced=True)
GOAL = About(say("To"), say("Row and column, in place of G. There may be several."), flag="to", advanced=True)
DIAGONAL = About(say("Diagonal moves"), say("Eight neighbours instead of four. On by default for Moving AI maps."))
SCENARIO = About(say("Scenario"), say("Which one of a .scen file, counted from 1. By default, all."), advanced=True)
MAP = About(
    say("Map for the scenarios"),
    say("By default, the file that the .scen file names, beside it."),
    advanced=True,
    suffixes=(".map",),
)
EXAMPLE = Source.from_text(
    """\
................
.......####.....
..........#.....
..........#..G..
..S.......#.....
..........#.....
.....######.333.
............333.
................
""",
    "maze.txt",
)
PUBLISHED_PRECISION = 0.01


def maze(
    file: Annotated[PathOrSource | None, FILE] = None,
    start: Annotated[Cell | None, START] = None,
    goal: Annotated[Cell | list[Cell] | None, GOAL] = None,
    *,
    diagonal: Annotated[bool | None, DIAGONAL] = None,
    scenario: Annotated[int | None, SCENARIO] = None,
    map: Annotated[PathOrSource | None, MAP] = None,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Settings],
) -> Report:
    """The cheapest way through the maze in `file`, as a `search.Result`; for a `.scen` file, a row for each of its
    `scenarios`.
    """
    source = Source.open(EXAMPLE if file is None else file)
    if not is_scenarios(source):
        if scenario is not None or map is not None:
            raise InputError(say("This applies only to a .scen file."), "map" if scenario is None else "scenario")
        return run(search.read_maze(source, start, goal, diagonal), record, settings)
    if start or goal:
        raise InputError(say("A .scen file gives its own starts and goals."), "start" if start else "goal")
    scenarios = search.read_scenarios(source)
    if scenario is not None:
        if not 1 <= scenario <= len(scenarios):
            raise InputError(say("The file has scenarios 1 to {count}.", count=len(scenarios)), "scenario")
        scenarios = [scenarios[scenario - 1]]
    problems = _problems(source, scenarios, map, diagonal)
    if scenario is not None:
        return run(next(problems), record, settings)
    if settings.get("compare") or settings.get("check_heuristic"):
        raise InputError(say("Choose one scenario with --scenario."), "scenario")
    return _solve_all(scenarios, problems, settings)


def _problems(source: Source, scenarios: list[Scenario], map: PathOrSource | None, diagonal: bool | None) -> Any:
    mazes: dict[str, search.Maze] = {}
    for each in scenarios:
        if map is None and source.folder is None:
            raise InputError(say("Give the map {name} as well.", name=quoted(each.map_name)), "map")
        if each.map_name not in mazes:
            file = Source.open(map or source.folder / each.map_name)  # type: ignore[operator]
            mazes = {each.map_name: search.read_maze(file, each.start, each.goal, diagonal)}
        known = mazes[each.map_name]
        if (known.grid.rows, known.grid.columns) != each.shape:
            raise source.error(say("The map is not of the size that this scenario expects."), each.line)
        try:
            yield known.between(each.start, each.goal)
        except InputError as error:
            raise source.error(error.message, each.line) from None


def _solve_all(scenarios: list[Scenario], problems: Any, settings: Settings) -> Report:
    """The time limit is for all of them together."""
    options: dict[str, Any] = {
        name: value for name, value in settings.items() if name not in ("compare", "check_heuristic")
    }
    began, limit = time.perf_counter(), options.pop("time_limit", TIME_LIMIT)
    rows: list[dict[str, Any]] = []
    with progress_bar():
        for each, problem in zip(scenarios, problems, strict=True):
            if rows and time.perf_counter() - began >= limit:
                break
            report(
                say("Scenario {number:,} of {count:,}", number=len(rows) + 1, count=len(scenarios)),
                len(rows) / len(scenarios),
            )
            found = search.solve(problem, time_limit=limit, **options)
            row = {"start": each.start, "goal": each.goal, "published": each.length}
            rows.append(row | {"status": found.status, "cost": found.cost, "expanded": found.expanded})
    solved = [row for row in rows if row["cost"] is not None]
    summary = say(
        "Solved {solved:,} of {count:,} scenarios; {matching:,} have the published length. "
        "{expanded:,} nodes were expanded.",
        solved=len(solved),
        count=len(scenarios),
        matching=sum(abs(row["cost"] - row["published"]) <= PUBLISHED_PRECISION for row in solved),
        expanded=sum(row["expanded"] for row in rows),
    )
    at_limit = len(rows) < len(scenarios) or any(row["status"] == "limit" for row in rows)
    answer = [summary] + [say("A limit was reached.")] * at_limit
    return Report({"scenarios": rows}, Working(say("Scenarios"), answer=list(answer)), at_limit)


def _edit(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    source = values.get("file", EXAMPLE)
    if is_scenarios(source):
        raise InputError(say("A scenario cannot be edited. Open its map instead."), "file")
    problem = search.read_maze(source, values.get("start"), values.get("goal"))
    grid, goals = problem.grid, tuple(problem.decode(goal) for goal in problem.goals.listed)
    costs = grid.unbordered(grid.costs).copy() if grid.weighted else None
    layout = Layout(grid.unbordered(grid.is_open) == 1, costs, problem.start, goals)
    cells = [(numbers[0], numbers[1]) for _, numbers in map(edit.target, range(len(edit.targets)))]
    kind, ends = edit.target(0)[0], (layout.start, *goals)
    if kind == "cell":
        opens = not layout.open_cells[cells[0]]
        for cell in set(_joined_up(cells)) - set(ends):
            layout.open_cells[cell] = opens
            if costs is not None and not costs[cell]:
                costs[cell] = 1
    else:
        there = next(
            cell for cell in reversed(cells) if cell == cells[0] or (layout.open_cells[cell] and cell not in ends)
        )
        moved = tuple(there if goal == cells[0] else goal for goal in goals)
        layout = (
            dataclasses.replace(layout, start=there) if kind == "start" else dataclasses.replace(layout, goals=moved)
        )
    changes: dict[str, str | Source] = {
        "file": Source.from_text(spell_layout(layout), "maze.txt"),
        "start": "",
        "goal": "",
    }
    return changes | {"diagonal": "true"} if is_map(source) and "diagonal" not in values else changes


def _joined_up(cells: list[Cell]) -> list[Cell]:
    """With the cells that a quick pointer jumped over."""
    joined = cells[:1]
    for cell in cells[1:]:
        count = max(abs(cell[0] - joined[-1][0]), abs(cell[1] - joined[-1][1])) + 1
        joined += [
            (row, column) for row, column in np.linspace(joined[-1], cell, min(count, 200)).round().astype(int).tolist()
        ]
    return joined


MAZE = Lesson(
    maze,
    title=say("Mazes"),
    summary=say("Find the shortest way through a grid."),
    idea=say(
        "On a grid you can watch the frontier move. Breadth-first and uniform-cost search spread evenly in "
        "all directions. A heuristic pulls A* towards the goal, so it finds an equally short path after "
        "looking at far fewer cells."
    ),
    to_try=say(
        "Draw and erase walls, and drag S and G. Can you build a trap that sends greedy search the long way round?"
    ),
    example=lambda language: {"file": EXAMPLE},
    edit=_edit,
    rival={"algorithm": "uniform-cost"},
)
