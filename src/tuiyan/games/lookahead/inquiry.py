"""The questions that are put to alpha-beta: first the root's value, then the principal line, move by move."""

import math
from typing import Any

import numpy as np

from tuiyan.core.columns import records
from tuiyan.core.native import native
from tuiyan.games.game import Game
from tuiyan.games.lookahead.algorithm import alphabeta
from tuiyan.games.lookahead.path import TO_END
from tuiyan.games.running import Meter

READY, VALUING, TRACING, FINISHED = range(4)
PROGRESS = np.dtype(
    [("lower", "f8"), ("upper", "f8")]
    + [(name, "i8") for name in ("stage", "depth", "length", "best", "has_best", "doubt", "nodes")]
)


def answer(game: Game, inquiry: "Inquiry", rules: Any, path: Any, table: Any, meter: Meter, recorder: Any) -> bool:
    """Returns False for a pause."""
    progress = inquiry.progress[0]
    if progress.stage == READY:
        inquiry.begin(game, path)
    while progress.stage != FINISHED:
        if not alphabeta(game, rules, path, table, meter, recorder):
            return False
        if progress.stage == VALUING:
            inquiry.hear_value(path, meter, recorder)
        else:
            inquiry.hear_move(game, path)
    return True


@native
class Inquiry:
    """`by_halves`: ask only "is the value above x?". Such a narrow window prunes far more, and the table
    carries the work over from one question to the next.
    """

    def __init__(self, is_compiled: bool, by_halves: bool, largest: int) -> None:
        self.by_halves, self.largest = by_halves, largest
        self.progress = records(is_compiled, 1, PROGRESS)

    def begin(self, game: Game, path: Any) -> None:
        progress = self.progress[0]
        progress.lower, progress.upper = -math.inf, math.inf
        if self.by_halves and progress.depth == TO_END and not game.is_over(path.like):
            lower, upper = game.bounds(path.like)
            progress.lower, progress.upper = max(lower, -self.largest), min(upper, self.largest)
        progress.stage, progress.length, progress.has_best, progress.doubt = VALUING, 0, False, 0
        self._ask_value(path)

    def _ask_value(self, path: Any) -> None:
        progress = self.progress[0]
        lower, upper = progress.lower, progress.upper
        if upper - lower == math.inf:
            path.restart(0, path.like, progress.depth, -math.inf, math.inf)
            return
        # Questions far from 0 are about quick wins and losses, and are soon answered.
        guess = lower + (upper - lower) // 2
        guess = min(guess, -(-lower // 2)) if guess <= 0 else max(guess, upper // 2)
        path.restart(0, path.like, progress.depth, guess, guess + 1)

    def hear_value(self, path: Any, meter: Meter, recorder: Any) -> None:
        progress, root = self.progress[0], path.nodes[0]
        is_open = root.first_alpha == -math.inf
        if root.value > root.first_alpha or is_open:
            progress.lower, progress.best, progress.has_best = root.value, root.best, root.listed > 0
        if root.value < root.beta or is_open:
            progress.upper = root.value
        progress.doubt, progress.nodes = progress.doubt | root.doubt, meter.done()
        if progress.lower < progress.upper:
            self._ask_value(path)
        else:
            recorder.finished()
            progress.stage = TRACING
            self._ask_move(path, path.like, progress.depth)

    def _ask_move(self, path: Any, state: Any, depth: int) -> None:
        """Which move reaches the value that this position is known to have?"""
        progress = self.progress[0]
        value = -progress.lower if progress.length % 2 else progress.lower
        finite = min(value, 1e300)
        path.restart(progress.length, state, depth, finite - 1e-9 * (1 + abs(finite)), value)

    def hear_move(self, game: Game, path: Any) -> None:
        progress = self.progress[0]
        node, state = path.nodes[progress.length], path.state(progress.length)
        if node.listed:
            progress.length += 1
            self._ask_move(path, game.play(state, node.best), node.depth - (node.depth > 0))
        else:
            progress.stage = FINISHED
