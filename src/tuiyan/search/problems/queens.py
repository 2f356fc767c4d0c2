"""N queens, one in each column. The cost is the number of pairs that attack each other."""

from typing import Any

from tuiyan.core.dice import Dice
from tuiyan.core.errors import whole_number
from tuiyan.core.native import native
from tuiyan.core.primitives import unsigned
from tuiyan.search.local.landscapes import Choices, Landscape, Permutation, State

MOST_QUEENS = 2_000_000


class Board(Landscape):
    """After the queens' rows, a state has how many queens are on each row and each diagonal."""

    goal = 0.0

    def lines(self, column: int, row: int) -> tuple[int, int, int]:
        return (
            unsigned(self.genes + row),
            unsigned(2 * self.genes + row + column),
            unsigned(5 * self.genes + row - column),
        )

    def others(self, state: State, column: int, row: int) -> int:
        a, b, c = self.lines(column, row)
        return state[a] + state[b] + state[c]

    def mark(self, state: State, column: int, change: int) -> None:
        a, b, c = self.lines(column, state[unsigned(column)])
        state[a], state[b], state[c] = state[a] + change, state[b] + change, state[c] + change

    def shift(self, state: State, column: int, row: int) -> int:
        """Returns the change in cost."""
        self.mark(state, column, -1)
        change = self.others(state, column, row) - self.others(state, column, state[unsigned(column)])
        state[unsigned(column)] = row
        self.mark(state, column, 1)
        return change

    def settle(self, state: State) -> None:
        for line in range(self.genes, 6 * self.genes):
            state[line] = 0
        for column in range(self.genes):
            self.mark(state, column, 1)

    def cost(self, state: State) -> float:
        pairs = 0
        for line in range(self.genes, 6 * self.genes):
            pairs += state[line] * (state[line] - 1) // 2
        return float(pairs)

    def fitness(self, cost: float, best: float, worst: float) -> float:
        """The pairs that do not attack."""
        return self.genes * (self.genes - 1) / 2 - cost

    def label(self, state: State) -> Any:
        return ("" if self.genes < 10 else " ").join(str(row + 1) for row in state[: min(self.genes, 30)]) + " …" * (
            self.genes > 30
        )


@native
class Queens(Board, Choices):
    """n queens, one in each column. A state lists their rows, from 0, and its cost is the pairs that attack each
    other.

    As in the textbook, a move takes one queen to another row.
    """

    def __init__(self, count: int) -> None:
        super().__init__(whole_number("n", count, 2, MOST_QUEENS), count)
        self.size = 6 * count

    def delta(self, state: State, move: int) -> float:
        column, row = self.changed(state, move)
        return self.others(state, column, row) - (self.others(state, column, state[column]) - 3)

    def apply(self, state: State, move: int) -> None:
        column, row = self.changed(state, move)
        self.shift(state, column, row)


@native
class SwappedQueens(Board, Permutation):
    """Each queen has a row of its own, and a move swaps two. That is far easier on a large board."""

    def __init__(self, count: int) -> None:
        super().__init__(whole_number("n", count, 2, MOST_QUEENS))
        self.size, self.moves = 6 * count + 1, count * (count - 1)

    def swap(self, state: State, move: int) -> int:
        a, b = self.pair(move)
        first, second = state[a], state[b]
        return self.shift(state, a, second) + self.shift(state, b, first)

    def delta(self, state: State, move: int) -> float:
        change = self.swap(state, move)
        self.swap(state, move)
        return change

    def apply(self, state: State, move: int) -> None:
        self.swap(state, move)

    def random_move(self, state: State, dice: Dice) -> int:
        """One of the two is under attack, if any is. The last number of the state is where one was last found."""
        column = state[self.size - 1] if dice.below(16) else (state[self.size - 1] + 1) % self.genes
        for _ in range(self.genes):
            if self.others(state, column, state[unsigned(column)]) > 3:
                break
            column = column + 1 if column + 1 < self.genes else 0
        state[self.size - 1] = column
        return dice.below(self.genes - 1) * self.genes + column
