"""Additive pattern databases (Korf and Felner, 2002).

The tiles are split into groups. A group's table holds, for every placing of its tiles, the fewest
moves *of those tiles* that bring them home. No move is counted twice, so the tables' values add up.

Tables depend only on the board's shape and the goal's blank cell: tiles are named by their home
cells, and the board is turned so that the blank's home is as near the top left as it can be. Where
two turnings do that, both are looked up and the larger sum is used.
"""

import functools
import math

import numpy as np

from tuiyan.core.language import say
from tuiyan.core.native import compiled, native, pack
from tuiyan.core.primitives import divide, trailing_zeros, unsigned
from tuiyan.core.progress import progress_bar, report
from tuiyan.core.storage import load_cached, save_cached
from tuiyan.search.problems.board import EMPTY, Board, Tiles, add, read

MOST_ENTRIES = 2**24  # In one table: groups of 6 tiles on a 4 x 4 board, and of 5 on a 5 x 5.
UNREACHED = 255
TABLE_VERSION = 1


@native
class Patterns:
    def __init__(self, goal: Tiles, columns: int) -> None:
        self.cells = len(goal)
        turnings = _turnings(self.cells // columns, columns)
        blank = min(int(turning[goal.index(0)]) for turning in turnings)
        views = [turning for turning in turnings if turning[goal.index(0)] == blank][:2]
        groups = _groups(self.cells // columns, columns, blank)
        self.turned = np.array(views)  # By view and cell: the cell that it becomes.
        # By view: the tiles in the order of the groups, and where in that order each group ends.
        self.members = np.array([[goal[view.tolist().index(home)] for g in groups for home in g] for view in views])
        self.ends = np.cumsum([len(group) for group in groups])
        self.starts = np.cumsum([0] + [self.cells ** len(group) for group in groups])
        self.tables = _tables(self.cells // columns, columns, blank)

    def estimate(self, board: Board) -> int:
        where = EMPTY
        for cell in range(self.cells):
            where = add(where, read(board, cell), cell)
        best = 0
        for view in range(len(self.turned)):
            total = member = 0
            for group in range(len(self.ends)):
                index = 0
                while member < self.ends[group]:
                    cell = read(where, self.members[view, unsigned(member)])
                    index, member = index * self.cells + self.turned[view, unsigned(cell)], member + 1
                total += self.tables[unsigned(self.starts[group] + index)]
            best = max(best, total)
        return best


def _turnings(rows: int, columns: int) -> list[np.ndarray]:
    cells = np.arange(rows * columns).reshape(rows, columns)
    flips = [cells, cells[::-1], cells[:, ::-1], cells[::-1, ::-1]]
    return [each.ravel() for each in flips + ([flip.T for flip in flips] if rows == columns else [])]


def _groups(rows: int, columns: int, blank: int) -> list[list[int]]:
    """Neighbouring cells, since neighbours get in each other's way: column by column, then the blank's row."""
    size = max(count for count in range(1, 7) if (rows * columns) ** count <= MOST_ENTRIES)
    other_rows = [row for row in range(rows) if row != blank // columns]
    order = [row * columns + c for c in range(columns) for row in (other_rows[::-1] if c % 2 else other_rows)]
    order += [cell for cell in range(rows * columns) if cell not in order and cell != blank][::-1]
    return [order[first : first + size] for first in range(0, len(order), size)]


@functools.lru_cache(maxsize=4)
def _tables(rows: int, columns: int, blank: int) -> np.ndarray:
    name = f"patterns-{TABLE_VERSION}-{rows}x{columns}-{blank}.tables"
    if (stored := load_cached(name)) is not None:
        return np.frombuffer(stored, np.uint8)
    groups = _groups(rows, columns, blank)
    with progress_bar():
        tables = np.concatenate([_table(rows, columns, blank, groups, number) for number in range(len(groups))])
    save_cached(name, tables.data)
    tables.flags.writeable = False  # As when loaded, so that one compiled search serves both.
    return tables


def _table(rows: int, columns: int, blank: int, groups: list[list[int]], number: int) -> np.ndarray:
    layers = Layers(rows, columns, groups[number], blank)
    size, depth, done = len(layers.moves), 0, 0
    placings = [math.perm(rows * columns, len(group)) for group in groups]
    while layers.current.any():
        for first in range(0, size, 2**21):
            done += compiled(_expand_layer)(pack(layers), depth, first, min(first + 2**21, size))
            report(
                say("Building pattern databases (only the first time)"), (sum(placings[:number]) + done) / sum(placings)
            )
        layers.current, layers.following, depth = layers.following, layers.current, depth + 1
    return layers.moves


@native
class Layers:
    """Breadth-first search from the goal over placings of one group. The blank moves among the other
    tiles for nothing, so for each placing the cells that it may be in are searched together, as a bit mask.
    """

    def __init__(self, rows: int, columns: int, homes: list[int], blank: int) -> None:
        self.cells, self.columns, self.tiles = rows * columns, columns, len(homes)
        self.left_edge = sum(1 << row * columns for row in range(rows))
        size = self.cells**self.tiles
        self.moves = np.full(size, UNREACHED, np.uint8)
        self.seen, self.current, self.following = (np.zeros(size, np.int32) for _ in range(3))
        self.current[np.ravel_multi_index(homes, [self.cells] * self.tiles)] = 1 << blank

    def beside(self, cells: int) -> int:
        sideways = (cells & ~self.left_edge) >> 1 | (cells << 1) & ~self.left_edge
        return (sideways | cells >> self.columns | cells << self.columns) & ((1 << self.cells) - 1)

    def reach(self, placing: int, blanks: int) -> int:
        """The cells that the blank can get to without moving a tile of the group."""
        free = -1
        for _ in range(self.tiles):
            placing, cell = divide(placing, self.cells)
            free &= ~(1 << cell)
        while self.beside(blanks) & free & ~blanks:
            blanks |= self.beside(blanks) & free
        return blanks

    def slide_into(self, placing: int, blanks: int) -> None:
        rest, stride = placing, 1
        for _ in range(self.tiles):
            rest, cell = divide(rest, self.cells)
            targets = self.beside(1 << cell) & blanks
            while targets:
                self.following[unsigned(placing + (trailing_zeros(targets) - cell) * stride)] |= 1 << cell
                targets &= targets - 1
            stride *= self.cells


def _expand_layer(layers: Layers, depth: int, first: int, last: int) -> int:
    """Returns how many placings were reached for the first time."""
    reached = 0
    for placing in range(first, last):
        if layers.current[placing]:
            blanks = layers.current[placing] & ~layers.seen[placing]
            layers.current[placing] = 0
            if blanks:
                reached += layers.seen[placing] == 0
                layers.moves[placing] = min(layers.moves[placing], depth)
                blanks = layers.reach(placing, blanks)
                layers.seen[placing] |= blanks
                layers.slide_into(placing, blanks)
    return reached
