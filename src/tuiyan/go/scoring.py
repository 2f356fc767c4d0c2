"""The count at the end of a game, with the dead stones found by playouts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tuiyan.core.dice import Dice
from tuiyan.core.loops import Loop
from tuiyan.core.native import with_memoryviews
from tuiyan.core.progress import progress_bar
from tuiyan.go.board import BLACK, EDGE, EMPTY, MOVER, SIGNS, WHITE
from tuiyan.go.engine.playouts import InformedWalk
from tuiyan.go.engine.priors import Weights
from tuiyan.go.game import Go
from tuiyan.go.position import Position

PLAYOUTS = 1000
# A chain's hold is how much more often it ends up its own side's than the other's. Playouts flatter invaders.
ALIVE, LIKELY, SURE = 0.1, 0.5, 0.7


@dataclass(frozen=True)
class Count:
    """A finished game's score, from `settle`."""

    black: int
    """Living stones and territory."""
    white: int
    lead: float
    """Black's, after komi and handicap."""
    dead: tuple[int, ...]
    """The points of the dead stones, numbered like moves."""
    seki: tuple[int, ...]
    """Living stones that share a liberty that neither side can fill."""
    owners: np.ndarray
    """Rows of EMPTY, BLACK and WHITE."""
    is_clear: bool
    """The playouts agree on the fate of every chain."""
    is_closed: bool
    """No territory has a gap in its border, and had to be judged by the playouts."""
    is_finished: bool
    """It is clear, and no point is left to gain."""

    @property
    def result(self) -> str:
        """As SGF and GTP write it."""
        return f"{'BW'[self.lead < 0]}+{abs(self.lead):g}" if self.lead else "0"


def settle(game: Go, position: Position, seed: int = 0) -> Count:
    """Count a position by area, after taking off the chains that do not live in most of 1,000 playouts."""
    game.check(position)
    walk, dice = InformedWalk(position, game.compensation, Weights.bundled()), Dice(True, seed)
    with progress_bar():
        for mover in (BLACK, WHITE):
            walk.board.counts[MOVER] = walk.root[MOVER] = mover
            Loop(play_out, True, walk, dice)(PLAYOUTS // 2)
    return count_with(game, position, walk.board.grid(walk.ownership) / PLAYOUTS)


def play_out(walk: Any, dice: Dice, count: int) -> None:
    for _ in range(count):
        walk.playout(0, dice, 0)


def count_with(game: Go, position: Position, ownership: np.ndarray) -> Count:
    """`ownership` is from 1, for a point that is always Black's, to −1."""
    stones, chains = position.stones.ravel(), position.board.grid(position.board.chains).ravel()
    hold = np.bincount(chains, ownership.ravel() * SIGNS[stones])[chains] / np.bincount(chains)[chains]
    is_dead = (stones != EMPTY) & (hold < ALIVE)
    living = (tuple(np.flatnonzero((stones == colour) & ~is_dead).tolist()) for colour in (BLACK, WHITE))
    board = with_memoryviews(Position(game.size, next(living), next(living)).set_up(0))
    board.area_lead()
    owners = (board.grid(board.owners) % EDGE).astype(np.int8)
    is_clear = bool((abs(hold[stones != EMPTY]) > SURE).all())
    shared = [move for move in np.flatnonzero(owners == EMPTY) if _is_untouchable(board, board.point_of[move])]
    in_seki = {board.chains[near] for move in shared for near in board.neighbours(board.point_of[move])} - {0}
    is_settled = (ownership * SIGNS[owners] > SURE).ravel()
    is_settled[shared] = True
    is_open = (owners == EMPTY) & (abs(ownership) > LIKELY)
    owners[is_open] = np.where(ownership > 0, BLACK, WHITE)[is_open]
    black, white = (int((owners == colour).sum()) for colour in (BLACK, WHITE))
    return Count(
        black,
        white,
        black - white - game.compensation,
        tuple(np.flatnonzero(is_dead).tolist()),
        tuple(move for move in range(game.pass_move) if board.chains[board.point_of[move]] in in_seki),
        owners,
        is_clear,
        not is_open.any(),
        is_clear and bool(is_settled.all()),
    )


def _is_untouchable(board: Any, point: int) -> bool:
    return all(board.liberties_after(point, colour) < 2 for colour in (BLACK, WHITE))
