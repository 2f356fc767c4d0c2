"""The nodes from the root to the one in hand."""

import collections
import math
from typing import Any

import numpy as np

from tuiyan.core.columns import counters, extended, more_records, records, state_rows
from tuiyan.core.native import native
from tuiyan.core.primitives import read_row, unsigned, write_row
from tuiyan.games.game import Game, Move, NoMovesError, NoRoomError, State

AT_HORIZON, REPEATED = 1, 2  # Doubts: a value rests on an estimate, or on the way to its position.
TO_END = -1  # A depth that never runs out.
NO_MOVE = -(2**31)
ROOT, PLY = range(2)
HISTORY_SIZE = 4096
NODE = np.dtype(
    [(name, "f8") for name in ("value", "alpha", "beta", "first_alpha", "lower", "upper")]
    + [(name, "i8") for name in ("depth", "move", "best", "untried", "listed", "first", "doubt", "is_new", "count")]
)


class Path:
    """`uses_history`: order the moves by the cuts that each has caused, for a game with no ranking of its own."""

    def __init__(self, is_compiled: bool, start: State, uses_history: bool, capacity: int) -> None:
        self.like, self.uses_history = start, uses_history
        self.nodes = records(is_compiled, capacity, NODE)
        self.states = state_rows(is_compiled, capacity, start)
        self.places = counters(is_compiled, 2)

    def state(self, ply: int) -> State:
        return read_row(self.states, ply, self.like)

    def resume(self) -> tuple[int, int]:
        return unsigned(self.places[ROOT]), unsigned(self.places[PLY])

    def pause(self, ply: int) -> bool:
        self.places[PLY] = ply
        return False

    def is_full(self, ply: int) -> bool:
        return ply + 2 >= len(self.nodes)

    def restart(self, ply: int, state: State, depth: int, alpha: float, beta: float) -> None:
        """Make this the root. The plies before it stay, as the way to it."""
        self.places[ROOT] = self.places[PLY] = ply
        self._place(ply, state, depth, alpha, beta, 0)

    def descend(self, ply: int, state: State, alpha: float, beta: float) -> int:
        parent = self.nodes[ply]
        self._place(ply + 1, state, parent.depth - (parent.depth > 0), alpha, beta, parent.first + parent.untried)
        return unsigned(ply + 1)

    def _place(self, ply: int, state: State, depth: int, alpha: float, beta: float, first: int) -> None:
        write_row(self.states, ply, state, self.like)
        node = self.nodes[unsigned(ply)]
        node.value, node.alpha, node.beta, node.first_alpha = -math.inf, alpha, beta, alpha
        node.depth, node.first, node.is_new = depth, first, True
        node.untried = node.listed = node.doubt = 0

    def grow(self) -> None:
        self.nodes = more_records(self.nodes, 2 * len(self.nodes), NODE)
        self.states = extended(self.states, len(self.nodes))


class ListPath(Path):
    """Interpreted. Moves wait in one list, each node's above its parent's, with the next to try on top."""

    def __init__(self, start: State, uses_history: bool) -> None:
        super().__init__(False, start, uses_history, 16)
        self.moves: list[Move] = []
        self.history: dict[Move, int] = collections.defaultdict(int)

    def state(self, ply: int) -> State:
        return self.states[ply]

    def is_repeated(self, ply: int) -> bool:
        return self.states[ply] in self.states[ply % 2 : ply : 2]

    def list_moves(self, game: Game, state: State, node: Any, is_ordered: bool) -> None:
        if is_ordered and not self.uses_history:
            ranked = sorted(game.ranked_moves(state, node.depth == TO_END), key=lambda pair: -pair[1])
            moves = [move for move, _ in ranked]
        else:
            moves = list(game.moves(state))
            if is_ordered:
                moves.sort(key=self.history.__getitem__, reverse=True)
            if not moves:
                raise NoMovesError
        if is_ordered and node.best in moves:
            moves.insert(0, moves.pop(moves.index(node.best)))
        node.best, node.untried, node.listed = moves[0], len(moves), len(moves)
        self.moves[node.first :] = moves[::-1]

    def waiting(self, node: Any, place: int) -> Move:
        return self.moves[node.first + place]

    def take_move(self, node: Any) -> Move:
        node.untried -= 1
        node.move = self.moves[node.first + node.untried]
        return node.move

    def cut(self, node: Any) -> None:
        node.untried = 0
        if self.uses_history:
            self.history[node.move] += node.depth * node.depth


@native
class ArrayPath(Path):
    """Compiled, with the moves in the same order."""

    def __init__(self, start: State, uses_history: bool, room: int) -> None:
        super().__init__(True, start, uses_history, 48)
        self.room = room
        self.moves, self.ranks = np.empty(48 * room, np.int64), np.empty(room)
        self.history = np.zeros(HISTORY_SIZE if uses_history else 0)

    def is_repeated(self, ply: int) -> bool:
        for earlier in range(ply % 2, ply, 2):  # noqa: SIM110 (any() cannot be compiled)
            if self.state(earlier) == self.state(ply):
                return True
        return False

    def list_moves(self, game: Game, state: State, node: Any, is_ordered: bool) -> None:
        first, count = node.first, 0
        if is_ordered:
            for move, rank in game.ranked_moves(state, node.depth == TO_END):
                promise = self.history[move & (HISTORY_SIZE - 1)] if self.uses_history else rank
                count = self._insert(first, count, move, math.inf if move == node.best else promise)
        else:
            for move in game.moves(state):
                count = self._insert(first, count, move, 0.0)
        if not count:
            raise NoMovesError
        node.best, node.untried, node.listed = self.moves[unsigned(first + count - 1)], count, count

    def _insert(self, first: int, count: int, move: Move, rank: float) -> int:
        if count == self.room:
            raise NoRoomError
        moves, ranks, place = self.moves, self.ranks, count
        while place and ranks[unsigned(place - 1)] >= rank:
            ranks[unsigned(place)] = ranks[unsigned(place - 1)]
            moves[unsigned(first + place)] = moves[unsigned(first + place - 1)]
            place -= 1
        moves[unsigned(first + place)], ranks[unsigned(place)] = move, rank
        return count + 1

    def waiting(self, node: Any, place: int) -> Move:
        return self.moves[unsigned(node.first + place)]

    def take_move(self, node: Any) -> Move:
        node.untried -= 1
        node.move = self.waiting(node, node.untried)
        return node.move

    def cut(self, node: Any) -> None:
        node.untried = 0
        if self.uses_history:
            self.history[node.move & (HISTORY_SIZE - 1)] += node.depth * node.depth

    def grow(self) -> None:
        super().grow()
        self.moves = extended(self.moves, len(self.nodes) * self.room)
