"""When to prune, and what is known about a position without searching it."""

import math
from typing import Any, Literal

from tuiyan.core.native import native
from tuiyan.games.game import BadValueError, Game, State, Traits
from tuiyan.games.lookahead.path import AT_HORIZON, NO_MOVE, REPEATED, TO_END

Pruning = Literal["equal", "strict", "none"]


def back_up(parent: Any, value: float, doubt: int) -> None:
    """Only a better value changes the best move: a later child's bound must not pass for a tie."""
    if value > parent.value:
        parent.value, parent.best = value, parent.move
    elif value != value:
        raise BadValueError
    parent.doubt |= doubt


@native
class Rules:
    def __init__(self, traits: Traits, pruning: Pruning, is_ordered: bool, uses_table: bool) -> None:
        self.narrows, self.is_strict = pruning != "none", pruning == "strict"
        self.is_ordered, self.uses_table = is_ordered, uses_table
        self.can_repeat, self.is_selective = traits.can_repeat, traits.selective and is_ordered
        self.looks_ahead = traits.cheap_moves and uses_table

    def prunes(self, value: float, beta: float) -> bool:
        return self.narrows and (value > beta if self.is_strict else value >= beta)

    def settles(self, game: Game, table: Any, state: State, node: Any, is_root: bool) -> bool:
        """Whether the game's bounds or the table answer this node's question. The root must also find a move."""
        node.lower, node.upper, node.best = -math.inf, math.inf, NO_MOVE
        if node.depth == TO_END and self.is_ordered:
            node.lower, node.upper = game.bounds(state)
            if not is_root and _is_answered(node, node.lower, node.upper):
                return True
        if not self.uses_table:
            return False
        lower, upper, depth, doubt, node.best = table.look_up(game.key(state))
        # A deeper search's estimate would be better, but then the value would depend on the order of moves.
        if depth != node.depth and (doubt or depth > node.depth):
            return False
        if node.depth == TO_END:
            lower, upper = node.lower, node.upper = max(lower, node.lower), min(upper, node.upper)
        if is_root or not _is_answered(node, lower, upper):
            return False
        node.doubt = doubt
        return True

    def list_moves(self, game: Game, table: Any, path: Any, state: State, node: Any, is_root: bool) -> None:
        path.list_moves(game, state, node, self.is_ordered)
        if self.is_selective and node.depth != TO_END:
            node.doubt = AT_HORIZON
        if self.looks_ahead and node.depth == TO_END and node.listed > 1:
            self._look_ahead(game, table, path, state, node)

    def _look_ahead(self, game: Game, table: Any, path: Any, state: State, node: Any) -> None:
        """If one child's bounds are good enough, none need be searched. If not, their entries are on the way."""
        for place in range(node.listed):
            table.expect(game.key(game.play(state, path.waiting(node, place))))
        for place in range(node.listed):
            child = game.play(state, path.waiting(node, place))
            upper = game.score(child) if game.is_over(child) else game.bounds(child)[1]
            if -upper >= node.beta:
                node.value, node.best, node.untried = -upper, path.waiting(node, place), 0
                return

    def remember(self, game: Game, table: Any, state: State, node: Any, work: int) -> None:
        # With one move or one node below it, a position is not worth a place.
        # A draw by repetition holds only on this path.
        if self.uses_table and node.listed > 1 and work > 1 and not node.doubt & REPEATED:
            lower = node.value if node.value > node.first_alpha else node.lower
            upper = node.value if node.value < node.beta else node.upper
            table.store(game.key(state), lower, upper, node.depth, node.doubt, node.best, work)


def _is_answered(node: Any, lower: float, upper: float) -> bool:
    if lower >= node.beta or upper <= node.alpha or lower == upper:
        node.value = lower if lower >= node.beta else upper
        return True
    return False
