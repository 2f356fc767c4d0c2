"""Grid worlds."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from tuiyan.core.errors import InputError, in_range, quoted
from tuiyan.core.language import say
from tuiyan.files import Source
from tuiyan.rl.mdp import MDP, Outcomes

Cell = tuple[int, int]
FOUR_BY_THREE = ". . . +1\n. # . -1\nS . . .\n"
CLIFF = (". " * 11 + ".\n") * 3 + "S " + "C " * 10 + "G\n"
ACTIONS, ARROWS = ["up", "right", "down", "left"], "↑→↓←"
MOVES = [(-1, 0), (0, 1), (1, 0), (0, -1)]
FALL, MOST_CELLS = -100.0, 2**22
NUMBER = r"[-+]?(?:\d{1,15}\.?\d*|\.\d+)"
TOKEN = re.compile(rf"\({NUMBER}\)|{NUMBER}|[^\s,;|]")


class GridWorld(MDP):
    """An MDP on a grid, whose actions are up, right, down and left. The default is the textbook's 4 × 3 world.

    - `grid`: (rows, columns), or text in which `.` is a cell, `S` the start, `#` a wall, a number an exit that pays it,
      `G` an exit that pays 0, `(5)` a cell whose step pays 5, and `C` a cliff, which costs 100 and leads back to the
      start.
    - `step`: the reward for each move.
    - `slip`: the chance of going sideways, half each way. Walking into a wall leaves you where you were.
    - `exits`, `walls`: add to the grid. Cells are (row, column), from 1 at the top left.
    - `on_entering`: an exit pays when it is entered, in place of the step, and is itself worth 0.
    """

    def __init__(
        self,
        grid: str | Source | Cell = FOUR_BY_THREE,
        step: float = -0.04,
        slip: float = 0.2,
        discount: float = 1.0,
        *,
        exits: Mapping[Cell, float] | None = None,
        walls: Iterable[Cell] = (),
        on_entering: bool = False,
    ) -> None:
        if isinstance(grid, tuple):
            in_range("grid", min(grid), 1), in_range("grid", grid[0] * grid[1], 1, MOST_CELLS)
        self.marks = (
            np.full(grid, ".", object)
            if isinstance(grid, tuple)
            else read_marks(grid if isinstance(grid, Source) else Source.from_text(grid))
        )
        for cell, mark in [
            *((cell, "#") for cell in walls),
            *((cell, f"{in_range('exits', pay, -1e15, 1e15):+f}") for cell, pay in (exits or {}).items()),
        ]:
            if not (1 <= cell[0] <= self.marks.shape[0] and 1 <= cell[1] <= self.marks.shape[1]):
                raise InputError(
                    say(
                        "{cell} is off the grid, which has {rows} rows and {columns} columns.",
                        cell=str(cell),
                        rows=len(self.marks),
                        columns=self.marks.shape[1],
                    ),
                    "exits",
                )
            self.marks[cell[0] - 1, cell[1] - 1] = mark if mark == "#" else mark.rstrip("0").rstrip(".")
        self.cells = np.argwhere((self.marks != "#") & (self.marks != "C"))
        if not len(self.cells):
            raise InputError(say("The grid has no cell to stand on."), "grid")
        own, pays = (
            self.marks[tuple(self.cells.T)],
            np.full(len(self.cells), float(in_range("step", step, -1e15, 1e15))),
        )
        self.is_exit = np.zeros(len(own), bool)
        for state in np.flatnonzero((own != ".") & (own != "S")):
            self.is_exit[state], pays[state] = (
                own[state][0] != "(",
                0 if own[state] == "G" else float(own[state].strip("()")),
            )
        start = int(
            np.argmax(own == "S") if "S" in own else np.lexsort((self.cells[:, 1], -self.cells[:, 0], self.is_exit))[0]
        )
        outcomes = self._outcomes(pays, start, in_range("slip", slip, 0, 1), on_entering)
        self._take(outcomes, _CellNames(self.cells), ACTIONS, discount, (np.arange(len(own)) == start).astype(float))

    def _outcomes(self, pays: np.ndarray, start: int, slip: float, on_entering: bool) -> Outcomes:
        numbers, movers = (
            np.full(np.add(self.marks.shape, 2), -1, np.int32),
            np.flatnonzero(~self.is_exit).astype(np.int32),
        )
        numbers[tuple(self.cells.T + 1)], is_cliff = np.arange(len(pays)), np.pad(self.marks == "C", 1)
        landings, parts = [], []
        for move in MOVES:
            place = tuple((self.cells[movers] + 1 + move).T)
            onward = np.where(is_cliff[place], start, np.where(numbers[place] < 0, movers, numbers[place]))
            landings.append(
                (
                    onward,
                    np.where(
                        is_cliff[place], FALL, np.where(self.is_exit[onward] & on_entering, pays[onward], pays[movers])
                    ),
                )
            )
        leavers = np.flatnonzero(self.is_exit & (pays != 0) & (not on_entering))
        for action in range(4):
            for turn, chance in ((0, 1 - slip), (3, slip / 2), (1, slip / 2)):
                onward, rewards = landings[(action + turn) % 4]
                parts += [np.broadcast_arrays(movers, action, onward, float(chance), rewards, False)] * (chance > 0)
            parts.append(np.broadcast_arrays(leavers, action, leavers, 1.0, pays[leavers], True))
        return Outcomes(*map(np.concatenate, zip(*parts, strict=True)))


class _CellNames(Sequence[str]):
    def __init__(self, cells: np.ndarray) -> None:
        self._cells = cells

    def __len__(self) -> int:
        return len(self._cells)

    def __getitem__(self, state: Any) -> Any:
        if isinstance(state, slice):
            return [self[each] for each in range(len(self))[state]]
        return "({},{})".format(*self._cells[state] + 1)


def read_marks(source: Source) -> np.ndarray:
    text = unicodedata.normalize("NFKC", source.text).upper().replace("−", "-").replace("–", "-")
    rows: list[list[str]] = []
    for line, typed in enumerate(text.split("\n"), 1):
        if not rows and re.search(r"[^\W\dSGC].*[^\W\dSGC]", typed) and not re.search(r"\. ?\.|#", typed):
            continue  # A title.
        # Side by side with no spaces, .1 would be a cell and an exit, not a tenth.
        words = re.split(r"[\s,;|]+", typed.strip())
        row = TOKEN.findall(re.sub(r"(?<!\d)\.|\.(?!\d)", " . ", typed) if len(words) == 1 else typed)
        if unknown := next((mark for mark in row if len(mark) == 1 and mark not in ".S#GC0123456789"), None):
            raise source.error(
                say("{cell} is not a cell. Use . S # G C, or a number for an exit.", cell=quoted(unknown)), line
            )
        if row and rows and len(row) != len(rows[0]):
            raise source.error(
                say("This row has {count} cells; it should have {width}.", count=len(row), width=len(rows[0])), line
            )
        rows += [row] * bool(row)
        if len(rows) * len(row) > MOST_CELLS:
            raise source.error(say("A grid may have at most {most:,} cells.", most=MOST_CELLS))
    if not rows or sum(row.count("S") for row in rows) > 1:
        raise source.error(say("A grid needs some cells, and at most one S."))
    return np.array(rows, object)
