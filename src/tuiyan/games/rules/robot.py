"""A lone robot on a grid."""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np

from tuiyan.core.errors import in_range, quoted
from tuiyan.core.language import say
from tuiyan.core.native import native
from tuiyan.files import Source
from tuiyan.games.game import Game, Traits, not_a_state, require_integers

Place = tuple[int, int]  # The cell's number, and the steps taken.
EXAMPLE = "S.XX\n....\n...G\nX...\n"
FREE, WALL, FAILURE, GOAL = range(4)
MARKS = {".": FREE, "S": FREE, "#": WALL, "X": FAILURE, "G": GOAL}
MOVE_NAMES = ("up", "down", "left", "right")
LONGEST_SIDE = 40
DISCOUNT = 0.95


@native
class Robot(Game):
    """In `grid`, S is the start, G a goal, X a cell that ends the run in failure, # a wall and . a free cell.

    Reaching a goal in n steps earns `discount`ⁿ. A run also fails after four times as many steps as there are cells.
    """

    def __init__(self, grid: str | Source = EXAMPLE, discount: float = DISCOUNT) -> None:
        self.marks = _read(grid if isinstance(grid, Source) else Source.from_text(grid))
        self.rows, self.columns = len(self.marks), len(self.marks[0])
        self.width, self.longest = self.columns + 2, 4 * self.rows * self.columns
        self.cells = np.pad([[MARKS[mark] for mark in row] for row in self.marks], 1, constant_values=WALL).ravel()
        row, column = divmod("".join(self.marks).index("S"), self.columns)
        self.source, self.offsets = (row + 1) * self.width + column + 1, (-self.width, self.width, -1, 1)
        self.rewards = float(in_range("discount", discount, 0.5, 1)) ** np.arange(self.longest + 1)
        self.is_shut_in = not list(self.moves(self.start()))
        self.traits = Traits(players=1, can_repeat=False, branching=4)

    def start(self) -> Place:
        return self.source, 0

    def moves(self, place: Place) -> Iterator[int]:
        for move in range(4):
            if self.cells[place[0] + self.offsets[move]] != WALL:
                yield move

    def play(self, place: Place, move: int) -> Place:
        return place[0] + self.offsets[move], place[1] + 1

    def is_over(self, place: Place) -> bool:
        return self.cells[place[0]] != FREE or place[1] >= self.longest or self.is_shut_in

    def score(self, place: Place) -> float:
        return float(self.rewards[place[1]]) if self.cells[place[0]] == GOAL else 0.0

    def reward(self, place: Place) -> float:
        return self.score(place)

    def key(self, place: Place) -> Place:
        return place[0], 0

    def cell(self, place: Place) -> tuple[int, int]:
        """(row, column), counted from 1 at the top left."""
        return divmod(place[0], self.width)

    def name(self, place: Place, move: int) -> str:
        return MOVE_NAMES[move]

    def label(self, place: Place) -> str:
        return "({},{})".format(*self.cell(place))

    def check(self, place: Place) -> None:
        require_integers(place, 2)
        if not (0 <= place[0] < len(self.cells) and 0 <= place[1] <= self.longest) or self.cells[place[0]] == WALL:
            raise not_a_state(place)


def _rows(source: Source) -> Iterator[tuple[int, str]]:
    """Each with its line. Commas or spaces may set cells apart, as in CSV, or else whole rows."""
    columns: list[int] = []
    for line, typed in enumerate(unicodedata.normalize("NFKC", source.text).upper().replace('"', "").split("\n"), 1):
        for part in typed.split("/"):
            words = re.findall(r"[^\s,;]+", part)
            if not words or (len(set(map(len, words))) == 1 and len(words[0]) > 1):
                yield from ((line, word) for word in words)
                continue
            filled = [place for place, cell in enumerate(re.split("[,;\t]", part)) if cell.strip()]
            if set(words) <= set(MARKS) and filled != (columns := columns or filled):
                raise source.error(say("A cell is empty or missing. Write . for a free cell."), line)
            yield line, "".join(words)


def _is_title(first: str, last: str) -> bool:
    """As opposed to a row with a slip in it."""
    marks = sum(mark in MARKS for mark in first)
    return 2 * marks < len(first) and (len(first) != len(last) or not first.isascii())


def _read(source: Source) -> list[str]:
    lines = list(_rows(source))
    if len(lines) > 1 and _is_title(lines[0][1], lines[-1][1]):
        del lines[0]
    for line, row in lines:
        if unknown := next((mark for mark in row if mark not in MARKS), None):
            raise source.error(
                say(
                    "{cell} is not a cell. Use S, G, X for a failure, # for a wall and . for a path.",
                    cell=quoted(unknown),
                ),
                line,
            )
        if len(row) != len(lines[0][1]):
            raise source.error(
                say("This row has {count} cells; it should have {width}.", count=len(row), width=len(lines[0][1])), line
            )
    rows = [row for _, row in lines]
    if "".join(rows).count("S") != 1 or "G" not in "".join(rows):
        raise source.error(say("The grid needs one S and at least one G."))
    if max(len(rows), len(rows[0])) > LONGEST_SIDE:
        raise source.error(say("A board may have at most {most} rows and {most} columns.", most=LONGEST_SIDE))
    return rows
