"""Go as its networks see it. They are the same for every size of board."""

import math
from typing import Any

import numpy as np

from tuiyan.core.loops import Loop
from tuiyan.core.native import with_memoryviews
from tuiyan.go.board import BLACK, MOVER, PASSES, WHITE, Board
from tuiyan.go.engine.priors import Priors, Weights
from tuiyan.go.features import LIBERTY_PLANES, write_planes
from tuiyan.go.game import Go
from tuiyan.go.position import Position
from tuiyan.zero.senses import ON, Senses

HISTORY = 4
STONES, LIBERTIES, CHANGES, LEGAL, PRIOR, KOMI, PASSED, ONES, PLANES = np.cumsum(
    [0, 2, 2 * LIBERTY_PLANES, HISTORY - 1, 1, 1, 1, 1, 1]
).tolist()


class GoSenses(Senses):
    """Each side's stones; the same by their liberties; what the last three moves changed; the legal moves; the
    engine's own pattern prior; the komi; whether the last move was a pass; and ones.

    `patterns` are the weights behind that prior. They are kept with the network, which would be lost with others.
    """

    game: Go
    is_by_cell, symmetries = True, range(8)

    def __init__(self, game: Go, patterns: np.ndarray | None = None) -> None:
        self.game, self.shape, self.moves, self.about = (
            game,
            (PLANES, game.size, game.size),
            game.pass_move + 1,
            {"game": "Go"},
        )
        self.patterns = Weights.bundled().values if patterns is None else patterns
        self.priors = Priors(game.size, self.patterns)

    def planes(self, states: list[Position]) -> np.ndarray:
        return self.of_boards([state.board.copy(0) for state in states], [self.game.compensation] * len(states))

    def of_boards(self, boards: list[Board], compensations: Any) -> np.ndarray:
        area = self.game.pass_move
        plain, found = (
            np.empty((len(boards), 2 * HISTORY + 1 + LIBERTY_PLANES, area), np.uint8),
            np.empty((len(boards), PLANES, area), np.uint8),
        )
        for board, own_plain, own in zip(boards, plain, found, strict=True):
            Loop(_look, True, board, self.priors, own_plain, own)()
        is_black = plain[:, 2 * HISTORY, :1, None] > 0
        past = plain[:, : 2 * HISTORY].reshape(len(boards), 2, HISTORY, area)
        sides = np.where(is_black, past[:, :, 0], past[:, ::-1, 0])
        found[:, STONES:LIBERTIES] = ON * sides
        found[:, LIBERTIES:CHANGES] = ON * (sides[:, :, None] * plain[:, None, -LIBERTY_PLANES:]).reshape(
            len(boards), -1, area
        )
        found[:, CHANGES:LEGAL] = np.uint8(ON) * (past[:, :, 1:] != past[:, :, :-1]).any(axis=1)
        found[:, KOMI] = (128 + 8 * np.where(is_black[:, 0], -1, 1) * np.reshape(compensations, (-1, 1))).clip(0, ON)
        found[:, PASSED], found[:, ONES] = [[ON * (board.counts[PASSES] > 0)] for board in boards], ON
        return found.reshape(len(boards), *self.shape)

    def ownership(self, final: Position) -> np.ndarray:
        (board := with_memoryviews(final.board.copy(0))).area_lead()
        owners = board.grid(board.owners)
        return ((owners == BLACK) * 1 - (owners == WHITE)).astype(np.int8) * (1 if final.mover == BLACK else -1)


def _look(board: Board, priors: Priors, plain: Any, found: Any) -> None:
    write_planes(board, HISTORY, plain)
    for move in range(board.size * board.size):
        point = int(board.point_of[move])
        is_legal = board.is_legal(point, board.counts[MOVER])
        found[LEGAL, move] = ON * is_legal
        found[PRIOR, move] = min(max(100 + 14 * math.log(priors.strength(board, point)), 0), ON) if is_legal else 0
