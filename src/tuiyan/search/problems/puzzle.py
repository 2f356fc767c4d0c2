"""The sliding-tile puzzle."""

import itertools
from collections.abc import Iterator
from typing import Any, Literal, final, get_args

from tuiyan.core.errors import one_of
from tuiyan.core.language import Listing, say, sentences
from tuiyan.core.native import native, with_memoryviews
from tuiyan.core.primitives import divide
from tuiyan.search.formats.boards import read_board, spell_board
from tuiyan.search.problem import Problem, Successor, Traits
from tuiyan.search.problems.board import BLANK, Board, Tiles, add, encode, read
from tuiyan.search.problems.grid import MOVE_NAMES, MOVES
from tuiyan.search.problems.patterns import Patterns
from tuiyan.search.problems.tile_heuristics import LinearConflict, TileSum

TileHeuristic = Literal["auto", "misplaced", "manhattan", "linear-conflict", "patterns"]
STRAIGHT_MOVES = MOVES[:4]
NEARLY_SOLVED = 16  # A Manhattan distance for which building tables would take longer than searching.


@final
@native
class SlidingPuzzle(Problem):
    """Slide the tiles into `goal`: by default 1, 2, … with the blank last. An action is the blank's move.

    A board is a list of rows, a flat list, or text such as "283/164/705"; 0 is the blank. A flat
    board that is not square needs `shape=(rows, columns)`. States are flat tuples.
    """

    def __init__(
        self, tiles: Any, goal: Any = None, *, shape: tuple[int, int] | None = None, heuristic: TileHeuristic = "auto"
    ) -> None:
        start, (self.rows, self.columns) = read_board(tiles, shape, "tiles")
        self._goal = (*range(1, len(start)), 0)
        if goal is not None:
            self._goal = read_board(goal, (self.rows, self.columns), "goal")[0]
        self.source, self.target = encode(start), encode(self._goal)
        self.heuristic_name = self._chosen(one_of("heuristic", heuristic, get_args(TileHeuristic)))
        self.estimator: Any = TileSum(self._goal, self.columns, manhattan=self.heuristic_name != "misplaced")
        if self.heuristic_name == "linear-conflict":
            self.estimator = LinearConflict(self._goal, self.columns)
        has_tables = self.heuristic_name == "patterns" and not self.why_unsolvable()
        if has_tables:
            self.estimator = Patterns(self._goal, self.columns)
        self.traits = Traits(
            finite=True,
            equal_costs=True,
            # A table keeps the least value over the blank's cells, and so can drop by more than 1 in a move.
            quality="admissible" if has_tables else "consistent",
            branching=4,
            hard=len(start) > 12 and self._manhattan() > NEARLY_SOLVED,
        )

    def _manhattan(self) -> int:
        return int(TileSum(self._goal, self.columns, manhattan=True).estimate(self.source))

    def _chosen(self, heuristic: TileHeuristic) -> TileHeuristic:
        if heuristic != "auto":
            return heuristic
        if len(self._goal) <= 9:
            return "manhattan"
        return "patterns" if len(self._goal) > 12 and self._manhattan() > NEARLY_SOLVED else "linear-conflict"

    @property
    def start(self) -> Tiles:
        return self.decode(self.source)

    @property
    def goal(self) -> Tiles:
        return self._goal

    def initial(self) -> Board:
        return self.source

    def successors(self, board: Board) -> Iterator[Successor]:
        blank = read(board, BLANK)
        row, column = divide(blank, self.columns)
        for move in range(4):
            down, right = STRAIGHT_MOVES[move]
            if 0 <= row + down < self.rows and 0 <= column + right < self.columns:
                cell = blank + down * self.columns + right
                tile = read(board, cell)
                yield move, add(add(add(board, blank, tile), cell, -tile), BLANK, cell - blank), 1

    def is_goal(self, board: Board) -> bool:
        return board == self.target

    def heuristic(self, board: Board) -> int:
        return self.estimator.estimate(board)

    def why_unsolvable(self) -> Listing | None:
        start, goal = self._disorder(self.start), self._disorder(self._goal)
        if min(self.rows, self.columns) == 1:
            in_order = [tile for tile in self.start if tile] == [tile for tile in self._goal if tile]
            return None if in_order else sentences(say("In a single line, tiles cannot pass each other."))
        if sum(start) % 2 == sum(goal) % 2:
            return None
        inversions = say("An inversion is a pair of tiles in the wrong order, reading row by row without the blank.")
        if self.columns % 2:
            rule = say("With an odd number of columns, no move changes the parity of the number of inversions.")
            counts = say("The start has {start} and the goal has {goal}.", start=start[0], goal=goal[0])
        else:
            rule = say("With an even number of columns, no move changes the parity of inversions + the blank's row.")
            counts = say(
                "The start has {start} and the goal has {goal}.",
                start="{} + {} = {}".format(*start, sum(start)),
                goal="{} + {} = {}".format(*goal, sum(goal)),
            )
        return sentences(inversions, rule, counts, say("One is odd and the other even, so the goal cannot be reached."))

    def _disorder(self, tiles: Tiles) -> tuple[int, int]:
        inversions = sum(a > b > 0 for a, b in itertools.combinations(tiles, 2))
        return inversions, 0 if self.columns % 2 else tiles.index(0) // self.columns + 1

    def interpreted(self) -> "SlidingPuzzle":
        return with_memoryviews(self)

    def decode(self, board: Board) -> Tiles:
        return tuple([read(board, cell) for cell in range(self.rows * self.columns)])

    def decode_action(self, move: int) -> str:
        return MOVE_NAMES[move]

    def label(self, board: Board) -> str:
        return spell_board(self.decode(board), self.columns)
