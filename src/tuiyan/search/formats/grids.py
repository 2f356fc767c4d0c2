"""Mazes typed as text, and the Moving AI benchmarks' `.map` and `.scen` files."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Text, say
from tuiyan.files import Source, read_tables
from tuiyan.files.source import PathOrSource
from tuiyan.search.problems.grid import Cell, Grid
from tuiyan.search.problems.maze import Maze

WALLS, OPEN, STARTS, GOALS = "#X@%█■+|-墙牆", ". _·□", "SA起", "GEB终終"
NUMBER = re.compile(r"\d+(\.\d+)?")
MAP_HEADER = re.compile(r"\s*type\s+\w+\s+((?:(?:height|width)\s+\d{1,9}\s+){2})map[ \t]*\n", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """A grid as a file gives it, with the start and goals if it marks any."""

    open_cells: np.ndarray
    costs: np.ndarray | None = None
    start: Cell | None = None
    goals: tuple[Cell, ...] = ()


@dataclass(frozen=True)
class Scenario:
    line: int
    map_name: str
    shape: tuple[int, int]
    start: Cell
    goal: Cell
    length: float  # With eight neighbours.


def read_maze(
    file: PathOrSource, start: Cell | None = None, goal: Cell | list[Cell] | None = None, diagonal: bool | None = None
) -> Maze:
    """Read a typed grid or a Moving AI map. `start` and `goal` override the file's S and G.

    By default a Moving AI map has eight neighbours, as its benchmarks do, and a typed grid has four.
    """
    source = Source.open(file)
    layout = read_layout(source)
    start, goals = layout.start if start is None else start, list(layout.goals) if goal is None else goal
    if start is None or not len(goals):
        raise source.error(say("The maze needs a start and a goal: mark them S and G, or give --from and --to."))
    return Maze(Grid(layout.open_cells, layout.costs), start, goals, is_map(source) if diagonal is None else diagonal)


def read_layout(source: Source) -> Layout:
    return _moving_ai(source) if is_map(source) else _typed(source)


def is_map(source: Source) -> bool:
    return not source.is_binary and bool(MAP_HEADER.match(source.text))


def is_scenarios(source: Source) -> bool:
    return not source.is_binary and source.text.lstrip()[:8].lower().startswith("version")


def read_scenarios(file: PathOrSource) -> list[Scenario]:
    """Read a Moving AI `.scen` file. Each scenario has its `map_name`, `start`, `goal` and published `length`."""
    source, scenarios = Source.open(file), []
    for line, text in enumerate(source.text.split("\n"), 1):
        if not text.strip() or text.lstrip().lower().startswith("version"):
            continue
        if not (match := re.fullmatch(r"\s*\d+\s+(\S.*?)((?:\s+\d{1,9}){6})\s+(\d+\.?\d*)\s*", text[:1000])):
            raise source.error(
                say("Expected bucket, map, width, height, start x and y, goal x and y, and length."), line
            )
        width, height, start_x, start_y, goal_x, goal_y = map(int, match[2].split())
        name = PurePosixPath(match[1].replace("\\", "/")).name
        scenarios.append(Scenario(line, name, (height, width), (start_y, start_x), (goal_y, goal_x), float(match[3])))
    if not scenarios:
        raise source.error(say("The file is empty."))
    return scenarios


def _moving_ai(source: Source) -> Layout:
    header = MAP_HEADER.match(source.text)
    assert header
    size = {name: int(value) for name, value in re.findall(r"(\w+)\s+(\d+)", header[1].lower())}
    height, width = size.get("height", 0), size.get("width", 0)
    lines = enumerate(source.text[header.end() :].split("\n"), header[0].count("\n") + 1)
    rows = [(line, text.strip().upper()) for line, text in lines if text.strip()]
    for line, text in rows:
        if len(text) != width:
            raise source.error(
                say("This row has {count} cells; it should have {width}.", count=len(text), width=width), line
            )
        if unknown := re.search(r"[^.G@OTSW]", text):
            raise source.error(say("{cell} is not a kind of terrain.", cell=quoted(unknown[0])), line)
    if len(rows) != height or not rows:
        raise source.error(say("The map declares {height} rows but has {count}.", height=height, count=len(rows)))
    terrain = np.frombuffer("".join(text for _, text in rows).encode(), np.uint8).reshape(height, width)
    return Layout(np.isin(terrain, list(b".GS")))  # Ground and swamp. Water cannot be entered from either.


def _typed(source: Source) -> Layout:
    rows = _typed_rows(source)
    width = len(rows[0][1])
    for line, row in rows:
        if len(row) != width:
            raise source.error(
                say("This row has {count} cells; it should have {width}.", count=len(row), width=width), line
            )
    cells = np.array([[cell[:20] for cell in row] for _, row in rows])
    kinds = np.unique(cells).tolist()

    def refuse(kind: str, message: Text) -> InputError:
        return source.error(message, rows[np.argwhere(cells == kind)[0][0]][0])

    numbers = {kind: float(kind) for kind in kinds if NUMBER.fullmatch(kind)}
    for kind in kinds:
        if kind not in numbers and kind not in list(WALLS + OPEN + STARTS + GOALS):
            raise refuse(
                kind,
                say(
                    "{cell} is not a cell. Use # for a wall, . for a path, S, G, or a number for a cost.",
                    cell=quoted(kind),
                ),
            )
    walls, costs = np.isin(cells, list(WALLS)), None
    if set(numbers.values()) <= {0, 1} and (0 in numbers.values() or (not walls.any() and set(kinds) & set(OPEN))):
        walls |= np.isin(cells, [kind for kind, value in numbers.items() if value == 1])  # A 0/1 matrix.
    elif 0 in numbers.values():
        zero = next(kind for kind, value in numbers.items() if value == 0)
        raise refuse(zero, say("Among costs, 0 could be a wall or a free cell. Use # for a wall and . for a path."))
    elif set(numbers.values()) - {1}:
        costs = np.array([numbers.get(kind, 1.0) for kind in kinds])[np.searchsorted(kinds, cells)]
    starts, goals = (
        [(r, c) for r, c in np.argwhere(np.isin(cells, list(marks))).tolist()] for marks in (STARTS, GOALS)
    )
    if len(starts) > 1:
        raise source.error(say("The maze has more than one start."), rows[starts[1][0]][0])
    return Layout(~walls, costs, starts[0] if starts else None, tuple(goals))


def _typed_rows(source: Source) -> list[tuple[int, list[str]]]:
    """Each row's cells: separated by commas, tabs or spaces, or else one a character."""
    if source.is_binary:
        sheet = read_tables(source)[0].rows
        width = max(len(cells) for _, cells in sheet)
        filled = dict(sheet)  # Empty cells are open, and so are whole empty rows.
        padded = {line: (filled.get(line, []) + [""] * width)[:width] for line in range(sheet[0][0], sheet[-1][0] + 1)}
        return [(line, [cell.upper() or "." for cell in cells]) for line, cells in padded.items()]
    text = unicodedata.normalize("NFKC", source.text).upper()
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not re.search(r"[^\s\[\],]", text):
        raise source.error(say("The file is empty."))
    if all(re.search(r"[,;]|\S\t+\S", line) for _, line in lines if line.strip("[] ")):
        separated = [(number, line.strip(" [],") if "[" in text else line) for number, line in lines]
        return [(n, [cell.strip(" \"'") or "." for cell in re.split(r"[,;\t]", line)]) for n, line in separated if line]
    words = [(number, line.split()) for number, line in lines]
    is_spaced = all(len(word) == 1 or NUMBER.fullmatch(word) for _, row in words for word in row)
    if is_spaced and any(len(row) > 1 for _, row in words) and re.search(r"[.\d_·□]", text):
        return words
    if re.search(r"[.\d_·□]", text):  # Paths are drawn, so spaces around a row are only its margin.
        return [(number, list(line.strip())) for number, line in lines]
    margin = min(len(line) - len(line.lstrip()) for _, line in lines)
    width = max(len(line.rstrip()) for _, line in lines)
    # Here a row of spaces is a row of paths. Outside the drawn rows, that is clear only at full width.
    inside = range(lines[0][0], lines[-1][0])
    rows = [
        (n, line)
        for n, line in enumerate(text.split("\n"), 1)
        if line.strip() or len(line) >= width or (line and n in inside)
    ]
    if (gap := min(set(inside) - {n for n, _ in rows}, default=None)) and len(rows) != (len(inside) + 2) // 2:
        raise source.error(say("Is this empty line a row of paths? Write . for each path."), gap)
    return [(number, list(line.rstrip().ljust(width)[margin:])) for number, line in rows]


def spell_layout(layout: Layout) -> str:
    """The text that reads back as this layout."""
    cells = np.where(layout.open_cells, ".", "#").astype(object)
    if layout.costs is not None:
        priced = layout.open_cells & (layout.costs != 1)
        cells[priced] = [np.format_float_positional(cost, trim="-") for cost in layout.costs[priced]]
    for cell in layout.goals:
        cells[cell] = "G"
    if layout.start:
        cells[layout.start] = "S"
    gap = " " if any(len(cell) > 1 for cell in cells.flat) else ""
    return "\n".join(gap.join(row) for row in cells)
