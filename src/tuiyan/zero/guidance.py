"""The Go engine with a network, as in AlphaGo: priors from the policy, and values mixed with the playouts.

A leaf is expanded with the pattern priors, as ever, and put in a queue. When a few are waiting, the network looks at
them together: its policy replaces their priors, and its value is backed up their paths.
"""

import functools
import math
from typing import Any

import numpy as np

from tuiyan.core.dice import Dice
from tuiyan.core.errors import in_range
from tuiyan.core.native import native
from tuiyan.core.primitives import unsigned
from tuiyan.games.sampling.tree import DEPTH
from tuiyan.go.engine.rave import RAVE as Plain
from tuiyan.go.engine.rave import RaveTree, seeded_wins
from tuiyan.go.game import Go
from tuiyan.go.position import Position
from tuiyan.zero.network import load

BATCH, PATIENCE, EXPLORATION, BIAS = 4, 12, 0.8, 0.1


@native
class GuidedTree(RaveTree):
    layout = np.dtype([*RaveTree.layout.descr, ("value_sum", "f4"), ("value_count", "f4")])
    patience = PATIENCE

    def __init__(self, guide: "Guided", is_compiled: bool, game: Any, *settings: Any) -> None:
        super().__init__(is_compiled, game, *settings)
        self._guide, self._position = guide, game.position
        self._senses = guide.network.senses(Go(game.board.size, game.compensation))
        self.queue, self.waiting = np.zeros((BATCH, 2 * game.area + 3), np.int64), np.zeros(1, np.int64)  # Paths.

    def is_full(self) -> bool:
        """What the network says of the root is wanted at once."""
        is_due = self.waiting[0] == BATCH or (self.waiting[0] > 0 and self.queue[0, 0] == 0)
        return is_due or self.lacks_room()

    def add_child(self, game: Any, state: int, parent: int, dice: Dice) -> int:
        """A row of the queue is the depth, and then the path."""
        self.queue[self.waiting[0], 0] = self.counts[DEPTH]
        for depth in range(self.counts[DEPTH] + 1):
            self.queue[self.waiting[0], depth + 1] = self.path[depth]
        self.waiting[0] += 1
        return self.expand(game, state, parent)

    def score(self, child: int, rule: Any, shared: float) -> float:
        """A move that the network has not valued is taken to be as good as its parent's average."""
        node, above = self.nodes[unsigned(child)], self.nodes[self.leaf()]
        played = rule.blend(BIAS, node.wins, node.visits, node.later_wins, node.later_visits, float(node.prior))
        usual = 1 - (above.value_sum + 0.5) / (above.value_count + 1)
        valued = node.value_sum / node.value_count if node.value_count else usual
        return (1 - rule.mix) * played + rule.mix * valued + shared * node.prior / (PATIENCE + node.visits)

    def copy_more(self, source: Any, target: Any) -> None:
        target.later_wins, target.later_visits = source.later_wins, source.later_visits
        target.value_sum, target.value_count = source.value_sum, source.value_count

    def catch_up(self) -> None:
        paths = [row[1 : row[0] + 2] for row in self.queue[: self.waiting[0]]]
        self.waiting[0] = 0
        if not paths:
            return
        positions = [
            functools.reduce(Position.after, self.nodes["move"][path[1:]].tolist(), self._position) for path in paths
        ]
        policies, values = self._guide.network.evaluate(self._senses.planes(positions))
        for path, policy, value in zip(paths, policies, values, strict=True):
            self._replace_priors(path[-1], policy)
            self._back_up_value(path, value)

    def _replace_priors(self, leaf: int, policy: np.ndarray) -> None:
        nodes, (children, moves) = self.nodes, self.children_with(leaf, "move")
        priors, count = policy[moves] / max(policy[moves].sum(), 1e-300), len(moves) - 1
        change = seeded_wins(priors, count) - seeded_wins(nodes["prior"][children], count)
        nodes["later_wins"][children] += change * np.not_equal(moves, self.walk.area)  # A pass keeps its own.
        nodes["prior"][children] = priors

    def _back_up_value(self, path: np.ndarray, value: float) -> None:
        """`value` is from −1 to 1 for the leaf's mover. A node keeps it from 0 to 1, for the side that moved in."""
        signs = (-1) ** np.arange(len(path), 0, -1)
        self.nodes["value_sum"][path] += (1 + signs * value) / 2
        self.nodes["value_count"][path] += 1


@native
class Guided(Plain):
    """A `rule` for `go.Engine` that takes its priors from a `network`: a `Network`, its file, or "go" for the built-in
    one. `mix` is the value's share against the playouts', from 0 to 1.
    """

    def __init__(self, network: Any = "go", mix: float = 0) -> None:
        self.network, self.mix = load(network), float(in_range("mix", mix, 0, 1))
        self.network.senses(Go(9))
        self.tree: Any = functools.partial(GuidedTree, self)

    def prepare(self, parent_visits: int) -> float:
        return EXPLORATION * math.sqrt(parent_visits + 1)
