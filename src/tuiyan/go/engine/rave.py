"""RAVE: a move is also credited with the playouts in which its side played it later on ("all moves as first")."""

import math
from typing import Any

import numpy as np

from tuiyan.core.columns import column
from tuiyan.core.dice import Dice
from tuiyan.core.native import native
from tuiyan.core.primitives import unsigned
from tuiyan.games.sampling.tree import DEPTH, NODE, NONE, OPEN, ROOT, Tree, narrowed
from tuiyan.go.board import MOVER, PASS, PLY
from tuiyan.go.engine.playouts import InformedWalk

EQUIVALENCE = 3000  # Visits at which a move's own results and its later ones count alike.
BIAS, FADING = 0.06, 1000  # The prior's pull, which fades as the parent's visits pass this number.
SEEDS, SLOPE = 16.0, 0.085  # A move begins with so many later visits, and more wins the higher its prior.
PATIENCE = 4  # Visits before a leaf is expanded.
PASS_STRENGTH, PASS_HOPE = 1e-4, 0.25  # A pass is tried once every other move looks worse than this.


def seeded_wins(prior: Any, count: int) -> Any:
    """Of the SEEDS later visits of one of `count` moves: half, for an average prior. It takes arrays too."""
    return SEEDS * np.minimum(np.maximum(0.5 + SLOPE * np.log(prior * count + 1e-30), 0.0), 1.0)


@native
class RaveTree(Tree):
    """A leaf gets all its children at once, each with its prior."""

    layout = np.dtype([*NODE.descr, ("later_wins", "f8"), ("later_visits", "f8")])
    patience = PATIENCE

    def __init__(self, is_compiled: bool, game: InformedWalk, *settings: Any) -> None:
        super().__init__(is_compiled, game, *settings)
        self.walk, self.growth = game, self.room
        self.strengths, self.first_movers = column(is_compiled, self.room, float), column(is_compiled, self.room)

    def has_untried_move(self, node: int) -> bool:
        leaf = self.nodes[unsigned(node)]
        return leaf.status == OPEN and (leaf.visits > self.patience or node == ROOT)

    def score(self, child: int, rule: Any, shared: float) -> float:
        node = self.nodes[unsigned(child)]
        return rule.blend(shared, node.wins, node.visits, node.later_wins, node.later_visits, float(node.prior))

    def add_child(self, game: Any, state: int, parent: int, dice: Dice) -> int:
        return self.expand(game, state, parent)

    def expand(self, game: Any, state: int, parent: int) -> int:
        """Returns the likeliest. Filling one's own eye is not considered."""
        board, count, total = game.board, 0, 1e-30
        for move in game.moves(state):
            point = int(board.point_of[move])
            if point != PASS and game.is_open(point, board.counts[MOVER]):
                self.moves[count], self.strengths[count] = move, game.priors.strength(board, point)
                count, total = count + 1, total + self.strengths[count]
        self.moves[count], self.strengths[count] = game.area, PASS_STRENGTH * total
        best, highest = NONE, -1.0
        for place in range(count + 1):
            prior = narrowed(self.strengths[place] / total)
            child = self.attach(parent, self.moves[place], prior)
            self.nodes[child].later_wins = seeded_wins(prior, count) if place < count else SEEDS * PASS_HOPE
            self.nodes[child].later_visits = SEEDS
            best, highest = child if prior > highest else best, max(prior, highest)
        self.nodes[parent].untried = 0
        return best

    def back_up(self, reward: float) -> None:
        self.add_to_path(reward)
        board, root_ply, leaf_depth = self.walk.board, self.walk.root_ply, self.counts[DEPTH]
        for move in range(self.room):
            self.first_movers[move] = -1
        for depth in range(board.counts[PLY] - root_ply - 1, -1, -1):
            self.first_movers[board.move_of[unsigned(board.played[unsigned(root_ply + depth)])]] = depth & 1
            if depth < leaf_depth:
                self.first_movers[self.walk.area] = -1
                self._credit(self.path[depth], depth & 1, 1 - reward if (leaf_depth - depth) & 1 else reward)

    def _credit(self, parent: int, side: int, reward: float) -> None:
        child = int(self.nodes[unsigned(parent)].child)
        while child != NONE:
            node = self.nodes[unsigned(child)]
            was_played = self.first_movers[unsigned(node.move)] == side
            node.later_wins += reward * was_played
            node.later_visits += was_played
            child = int(node.sibling)

    def copy_more(self, source: Any, target: Any) -> None:
        target.later_wins, target.later_visits = source.later_wins, source.later_visits


@native
class RAVE:
    """(1 − β) × wins / n + β × later wins / m + c × √prior, where β = m / (m + n + m n / EQUIVALENCE).

    There is no term for exploring: RAVE's own noise does that better.
    """

    tree: Any = RaveTree

    def prepare(self, parent_visits: int) -> float:
        return BIAS * math.sqrt(FADING / (FADING + parent_visits))

    def blend(
        self, shared: float, wins: float, visits: int, later_wins: float, later_visits: float, prior: float
    ) -> float:
        trust = 1 + later_visits * (1 / EQUIVALENCE)
        mean = (trust * wins + later_wins) / (trust * visits + later_visits)
        return mean + shared * math.sqrt(prior)
