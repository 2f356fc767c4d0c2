"""Where a leaf's reward comes from."""

import collections
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Protocol

import numpy as np

from tuiyan.core.columns import column, counters, state_from, state_rows
from tuiyan.core.dice import Dice
from tuiyan.core.errors import InputError
from tuiyan.core.language import say
from tuiyan.core.native import native
from tuiyan.core.primitives import read_row, write_row
from tuiyan.games.game import Game, State
from tuiyan.games.running import Meter
from tuiyan.games.sampling.tree import DEPTH, ENDED, WAITING, Tree

LATER = -1.0
COUNT, IS_BLOCKED, WIDTH = range(3)  # WIDTH: of the priors' rows; 0 for dicts.
BAD_ANSWER = say("For each state, the evaluator must give a prior for every move and a value from -1 to 1.")


class ShortPriorError(Exception):
    """A legal move lies beyond the end of its prior."""


class Evaluator(Protocol):
    def __call__(self, states: list[State]) -> tuple[Any, Any]:
        """For each state: a prior, and a value from −1 to 1 for the side to move.

        A prior is a row indexed by move or, for a game in plain Python, a dict. Illegal moves are ignored.
        """


@native
class Playouts:
    adds_one_child = True

    def __init__(self, is_compiled: bool, game: Game) -> None:
        self.scratch = column(is_compiled, game.traits.scratch)

    def is_full(self) -> bool:
        return False

    def reward(self, game: Game, state: State, tree: Tree, dice: Dice, meter: Meter) -> float:
        reward, played = game.playout(state, dice, self.scratch)
        return tree.for_other(reward) if played & 1 else reward


class Replay:
    """The results that an exam gives, for the side to move at the root."""

    adds_one_child = True

    def __init__(self, results: Sequence[float]) -> None:
        self.results = results

    def is_full(self) -> bool:
        return False

    def reward(self, game: Game, state: State, tree: Tree, dice: Dice, meter: Meter) -> float:
        result = self.results[meter.done()]
        return tree.for_other(result) if tree.counts[DEPTH] & 1 else result


@native
class Batch:
    """Leaves that wait for an Evaluator, each with its path."""

    adds_one_child = False

    def __init__(self, is_compiled: bool, like: State, size: int) -> None:
        self.like, self.size = like, size
        self.states, self.depths = state_rows(is_compiled, size, like), column(is_compiled, size)
        self.paths = column(is_compiled, 0)
        self.counts = counters(is_compiled, 3)

    def prepare(self, tree: Tree) -> None:
        self.counts[COUNT] = self.counts[IS_BLOCKED] = self.counts[WIDTH] = 0
        if len(self.paths) != self.size * len(tree.path):
            self.paths = column(not isinstance(self.paths, list), self.size * len(tree.path))

    def is_full(self) -> bool:
        return self.counts[IS_BLOCKED] > 0 or self.counts[COUNT] == self.size

    def reward(self, game: Game, state: State, tree: Tree, dice: Dice, meter: Meter) -> float:
        leaf, count = tree.nodes[tree.leaf()], self.counts[COUNT]
        if leaf.status == ENDED:
            return game.reward(state)
        if leaf.status == WAITING:
            tree.take_back_visits()
            self.counts[IS_BLOCKED] = 1
            return LATER
        leaf.status, self.depths[count] = WAITING, tree.counts[DEPTH]
        write_row(self.states, count, state, self.like)
        for depth in range(tree.counts[DEPTH] + 1):
            self.paths[count * len(tree.path) + depth] = tree.path[depth]
        self.counts[COUNT] += 1
        meter.count()
        return LATER

    def ask(self, game: Game, evaluator: Evaluator) -> tuple[Any, Any]:
        """The evaluator's answer, checked, since compiled code would not notice a fault."""
        count, is_compiled = int(self.counts[COUNT]), not isinstance(self.states, list)
        rows = self.states[:count]
        states = [state_from(self.like, iter(row)) for row in rows.tolist()] if is_compiled else rows
        priors, values = evaluator(states)
        fault = InputError(BAD_ANSWER, "evaluator")
        try:
            values = np.array(values, float).reshape(count)
            if not is_compiled and isinstance(priors[0], Mapping):
                weights = np.array([weight for prior in priors for weight in prior.values()], float)
                priors = [collections.defaultdict(float, prior) for prior in priors]
            else:
                if not is_compiled and not all(isinstance(move, Integral) for move in game.moves(states[0])):
                    raise TypeError
                weights = np.array(priors, float).reshape(count, -1)
                priors, self.counts[WIDTH] = weights if is_compiled else weights.tolist(), weights.shape[1] or -1
        except (ValueError, TypeError, IndexError):
            raise fault from None
        if len(priors) != count or not ((weights >= 0) & (weights < np.inf)).all() or not (abs(values) <= 1).all():
            raise fault
        return priors, values if is_compiled else values.tolist()


def deliver(game: Game, tree: Tree, batch: Batch, priors: Any, values: Any) -> None:
    for place in range(batch.counts[COUNT]):
        tree.counts[DEPTH] = batch.depths[place]
        for depth in range(batch.depths[place] + 1):
            tree.path[depth] = batch.paths[place * len(tree.path) + depth]
        state = read_row(batch.states, place, batch.like)
        for move in game.moves(state):
            if batch.counts[WIDTH] and not 0 <= move < batch.counts[WIDTH]:
                raise ShortPriorError
        tree.add_children(game, state, tree.leaf(), priors[place])
        tree.back_up((values[place] + 1) / 2)
