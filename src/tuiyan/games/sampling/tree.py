"""The search tree: 32 bytes a node, each linked to its newest child and to its next older sibling."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from tuiyan.core.columns import column, counters, extended, more_records, record, records, state_rows
from tuiyan.core.dice import Dice
from tuiyan.core.native import native
from tuiyan.core.primitives import read_row, unsigned, write_row
from tuiyan.games.game import BadValueError, Game, Move, NoMovesError, NoRoomError, State

NODE = np.dtype(
    [
        ("wins", "f8"),
        ("prior", "f4"),
        ("visits", "i4"),
        ("move", "i4"),
        ("child", "i4"),
        ("sibling", "i4"),
        ("untried", "i2"),
        ("status", "i2"),
    ]
)
ROOT = NONE = 0  # The root is nobody's child, so its number also ends a list.
UNLISTED = -1
OPEN, WAITING, ENDED, PROVEN = range(4)  # WAITING: for its batch. A PROVEN node keeps its value in `prior`.
USED, DEPTH, DEEPEST = range(3)
MOST_MOVES = 32_000
STRIDE = 32_749  # A prime above that, so that stepping by it visits each move once.


@native
class Tree:
    """`in_order`: try moves from first to last, as an exam does. `proves`: pass sure wins and losses up the tree."""

    layout = NODE
    growth = 1  # The most nodes that a simulation adds.

    def __init__(self, is_compiled: bool, game: Game, state: State, room: int, in_order: bool, proves: bool) -> None:
        self.root, self.room, self.in_order, self.proves = state, room, in_order, proves
        self.alternates, self.can_repeat = game.traits.players == 2, game.traits.can_repeat
        self.nodes = records(is_compiled, 1, self.layout)
        record(self.nodes, ROOT).untried = UNLISTED
        self.path, self.states = column(is_compiled, 64), state_rows(is_compiled, 64, state)
        self.moves = column(is_compiled, room)
        self.counts = counters(is_compiled, 3)
        self.counts[USED] = 1

    def is_full(self) -> bool:
        return self.lacks_room()

    def lacks_room(self) -> bool:
        return self.counts[USED] + self.growth > len(self.nodes) or self.counts[DEEPEST] + 2 >= len(self.path)

    def is_solved(self) -> bool:
        return self.nodes[ROOT].status == PROVEN

    def is_fully_expanded(self, node: int) -> bool:
        return self.nodes[unsigned(node)].untried == 0 and self.nodes[unsigned(node)].status == OPEN

    def has_untried_move(self, node: int) -> bool:
        return self.nodes[unsigned(node)].status == OPEN

    def is_proven(self, node: int) -> bool:
        return self.nodes[unsigned(node)].status == PROVEN

    def proven_reward(self, node: int) -> float:
        return self.for_other(float(self.nodes[unsigned(node)].prior))

    def for_other(self, reward: float) -> float:
        return 1 - reward if self.alternates else reward

    def leaf(self) -> int:
        return unsigned(self.path[unsigned(self.counts[DEPTH])])

    # Going down. A visit is counted at once, so that while its result is awaited it looks like a loss,
    # and the rest of a batch goes elsewhere.

    def begin(self) -> tuple[int, State]:
        self.counts[DEPTH] = self.path[0] = ROOT
        self.nodes[ROOT].visits += 1
        if self.can_repeat:
            write_row(self.states, 0, self.root, self.root)
        return ROOT, self.root

    def best_child(self, parent: int, rule: Any) -> int:
        return self.highest_child(parent, rule)

    def highest_child(self, parent: int, rule: Any) -> int:
        """Of equals, the oldest."""
        shared = rule.prepare(self.nodes[unsigned(parent)].visits - 1)
        child = best = int(self.nodes[unsigned(parent)].child)
        highest = -math.inf
        while child != NONE:
            score = self.score(child, rule, shared)
            best, highest = child if score >= highest else best, max(score, highest)
            child = int(self.nodes[unsigned(child)].sibling)
        return best

    def score(self, child: int, rule: Any, shared: float) -> float:
        node = self.nodes[unsigned(child)]
        if node.status == PROVEN:  # Nothing is left to explore.
            return float(node.prior) if node.prior else -1.0
        return rule.score(shared, node.wins, node.visits, float(node.prior))

    def descend(self, game: Game, state: State, child: int) -> State:
        node, depth = self.nodes[unsigned(child)], unsigned(self.counts[DEPTH] + 1)
        state = game.play(state, node.move)
        self.counts[DEPTH], self.path[depth] = depth, child
        if self.can_repeat:
            write_row(self.states, depth, state, self.root)
        if not node.visits:
            self.counts[DEEPEST] = max(self.counts[DEEPEST], depth)
            if game.is_over(state):
                node.status = ENDED
                if self.proves:
                    self._prove(node, self.for_other(_checked(game.reward(state))))
            elif self.can_repeat and self.alternates and self._is_repeated(state, depth):
                self._prove(node, 0.5)
        node.visits += 1
        return state

    def _is_repeated(self, state: State, depth: int) -> bool:
        for earlier in range(depth % 2, depth, 2):  # noqa: SIM110 (any() cannot be compiled)
            if read_row(self.states, earlier, self.root) == state:
                return True
        return False

    # Growing.

    def add_child(self, game: Game, state: State, parent: int, dice: Dice) -> int:
        """The first is chosen at random, and each later one a fixed stride on, so no list of them is kept."""
        node, count = self.nodes[unsigned(parent)], self._list_moves(game, state)
        if node.untried == UNLISTED:
            node.untried, place = count, 0 if self.in_order else dice.below(count)
        else:
            place, newest = 0, self.nodes[unsigned(node.child)].move
            while place < count and self.moves[place] != newest:
                place += 1
            place = (place + (1 if self.in_order else STRIDE)) % count
        node.untried -= 1
        return self.attach(parent, self.moves[unsigned(place)], 1 / count)

    def add_children(self, game: Game, state: State, parent: int, prior: Any) -> None:
        """`prior[move]` is shared out over the legal moves alone: evenly, if it gives them nothing."""
        count, total = self._list_moves(game, state), 0.0
        for place in range(count):
            total += prior[self.moves[place]]
        for place in range(count):
            self.attach(parent, self.moves[place], prior[self.moves[place]] / total if total > 0 else 1 / count)
        self.nodes[parent].untried, self.nodes[parent].status = 0, OPEN

    def _list_moves(self, game: Game, state: State) -> int:
        count = 0
        for move in game.moves(state):
            if count == self.room:
                raise NoRoomError
            self.moves[unsigned(count)], count = move, count + 1
        if not count:
            raise NoMovesError
        return count

    def attach(self, parent: int, move: Move, prior: float) -> int:
        child = unsigned(self.counts[USED])
        self.counts[USED] += 1
        node, above = self.nodes[child], self.nodes[unsigned(parent)]
        node.wins = node.visits = node.child = node.status = 0
        node.move, node.prior, node.untried = move, narrowed(prior), UNLISTED
        node.sibling, above.child = above.child, child
        return child

    # Going up.

    def back_up(self, reward: float) -> None:
        self.add_to_path(reward)

    def add_to_path(self, reward: float) -> None:
        reward, is_news = _checked(reward), self.proves and self.is_proven(self.leaf())
        for depth in range(self.counts[DEPTH], -1, -1):
            node, reward = self.nodes[unsigned(self.path[depth])], self.for_other(reward)
            node.wins += reward
            is_news = is_news and (node.status == PROVEN or self._try_to_prove(node))

    def _try_to_prove(self, node: Any) -> bool:
        """A node is proven by one winning move, or by knowing all of them."""
        best, is_complete, child = 0.0, node.untried == 0, int(node.child)
        while child != NONE:
            below = self.nodes[unsigned(child)]
            best = max(best, float(below.prior)) if below.status == PROVEN else best
            is_complete, child = is_complete and below.status == PROVEN, int(below.sibling)
        if best == 1 or is_complete:
            self._prove(node, self.for_other(best))
        return best == 1 or is_complete

    def _prove(self, node: Any, value: float) -> None:
        node.status, node.prior = PROVEN, narrowed(value)

    def take_back_visits(self) -> None:
        for depth in range(self.counts[DEPTH] + 1):
            self.nodes[self.path[depth]].visits -= 1

    def copy_more(self, source: Any, target: Any) -> None:
        """The fields that a subclass adds to a node."""

    # From Python.

    def catch_up(self) -> None:
        """Called each time that the loop pauses, for a subclass's work that cannot be compiled."""

    def children(self, parent: int) -> Iterator[int]:
        """Newest first."""
        child = record(self.nodes, parent).child
        while child != NONE:
            yield child
            child = record(self.nodes, child).sibling

    def children_with(self, parent: int, name: str) -> tuple[list[int], list[Any]]:
        """The children, and one field of each."""
        if isinstance(self.nodes, list):
            return (children := list(self.children(parent))), [getattr(self.nodes[n], name) for n in children]
        children, siblings, child = [], self.nodes["sibling"], record(self.nodes, parent).child
        while child != NONE:
            children.append(child)
            child = siblings.item(child)
        return children, self.nodes[name][children].tolist()

    def reserve(self, count: int) -> None:
        if count > len(self.nodes):
            self.nodes = more_records(self.nodes, count, self.layout)
        if self.counts[DEEPEST] + 2 >= len(self.path):
            self.path, self.states = extended(self.path, 2 * len(self.path)), extended(self.states, 2 * len(self.path))


def transplant(old: Tree, top: int, new: Tree) -> None:
    """Copy the subtree under `top` into an empty tree, level by level. Children stay in their order."""
    _copy(new, old.nodes[top], new.nodes[ROOT], NONE)
    used, parent = 1, ROOT
    while parent < used:
        child = int(new.nodes[parent].child)
        new.nodes[parent].child = used if child != NONE else NONE
        while child != NONE:
            source = old.nodes[child]
            child = int(source.sibling)
            _copy(new, source, new.nodes[used], used + 1 if child != NONE else NONE)
            used += 1
        parent += 1
    new.counts[USED] = used


def _copy(tree: Tree, source: Any, target: Any, sibling: int) -> None:
    tree.copy_more(source, target)
    target.wins, target.prior, target.visits, target.move = source.wins, source.prior, source.visits, source.move
    target.child, target.sibling, target.untried, target.status = source.child, sibling, source.untried, source.status


def _checked(reward: float) -> float:
    if not 0 <= reward <= 1:
        raise BadValueError
    return reward


def narrowed(value: float) -> float:
    """As a compiled node would keep it, so that both engines choose alike."""
    return float(np.float32(value))
