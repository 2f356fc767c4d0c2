"""What the loops keep: a walk through the states, the log of its first steps, and a schedule of temperatures."""

import math
import random
from typing import Any

import numpy as np

from tuiyan.core.columns import counters
from tuiyan.core.dice import Dice
from tuiyan.core.native import native
from tuiyan.core.primitives import copy_into
from tuiyan.search.local.landscapes import Landscape, State

COST, BEST = range(2)
EVALUATIONS, PAUSE_AT, MOVES, RUNS, IS_UNSAVED, STEP, SIDEWAYS = range(7)
STARTED, MOVED, REFUSED, STUCK, KEPT, CROSSED, BORN = range(7)
TEMPERATURE, UPHILL, ACCEPTED = range(3)
FIRST_SHARE, LAST_SHARE, ADJUSTMENTS = 0.2, 0.0003, 400
NOTES = 6


class PlainDice(random.Random):
    """For a problem that is never compiled, and so need not draw the same numbers as compiled code."""

    def below(self, count: int) -> int:
        return int(self.random() * count)

    def uniform(self, a: float = 0, b: float = 1) -> float:
        return a + (b - a) * self.random()


def states(is_compiled: bool, count: int, size: int) -> Any:
    return np.zeros((count, size), np.int64) if is_compiled else [[0] * size for _ in range(count)]


@native
class Log:
    """The first events, each with a state and some numbers. It works compiled too, and with no room it costs a test."""

    def __init__(self, is_compiled: bool, room: int, size: int) -> None:
        self.room = room
        self.states, self.notes, self.used = (
            states(is_compiled, room, size),
            np.zeros((room, NOTES)),
            counters(is_compiled, 1),
        )

    def note(self, kind: int, state: State, cost: float, a: float, b: float, c: float, d: float) -> None:
        if self.used[0] < len(self.states):
            copy_into(self.states[self.used[0]], state)
            row = self.notes[self.used[0]]
            row[0], row[1], row[2], row[3], row[4], row[5] = kind, cost, a, b, c, d
            self.used[0] += 1


@native
class Walk:
    """The state in hand, and the best so far. That is copied only when the walk is about to leave it."""

    def __init__(self, is_compiled: bool, size: int, restarts: int, start: list[Any] | None) -> None:
        self.state, self.best = states(is_compiled, 2, size)
        self.costs, self.counts = counters(is_compiled, 2, np.float64), counters(is_compiled, 7)
        self.costs[COST] = self.costs[BEST] = math.inf
        self.restarts, self.has_start = restarts, start is not None
        self.best[: len(start or ())] = start or []

    def goes_on(self, problem: Landscape) -> bool:
        return self.counts[EVALUATIONS] < self.counts[PAUSE_AT] and self.costs[BEST] > problem.goal

    def begin(self, problem: Landscape, state: State, dice: Dice) -> None:
        """The very first state is the start, if one was given."""
        if self.has_start and not self.counts[EVALUATIONS]:
            copy_into(state, self.best)
        else:
            problem.randomise(state, dice)
        problem.settle(state)

    def restart(self, problem: Landscape, dice: Dice, log: Log) -> bool:
        """Unless the restarts are used up."""
        if self.counts[RUNS] > self.restarts:
            return False
        self.save()
        self.begin(problem, self.state, dice)
        self.counts[RUNS], self.counts[STEP], self.counts[SIDEWAYS] = self.counts[RUNS] + 1, 0, 0
        self.counts[EVALUATIONS] += 1
        self.arrive(problem.cost(self.state))
        self.counts[IS_UNSAVED] |= self.counts[RUNS] == 1
        log.note(STARTED, self.state, self.costs[COST], 0, 0, 0, 0)
        return True

    def cost_after(self, problem: Landscape, move: int) -> float:
        self.counts[EVALUATIONS] += 1
        return problem.cost_after(self.state, move, self.costs[COST])

    def take(self, problem: Landscape, move: int, cost: float) -> None:
        if cost > self.costs[COST]:
            self.save()
        problem.apply(self.state, move)
        self.counts[MOVES] += 1
        self.arrive(cost)

    def arrive(self, cost: float) -> None:
        self.costs[COST] = cost if cost == cost else math.inf
        if cost < self.costs[BEST]:
            self.costs[BEST], self.counts[IS_UNSAVED] = cost, 1

    def save(self) -> None:
        if self.counts[IS_UNSAVED]:
            copy_into(self.best, self.state)
            self.counts[IS_UNSAVED] = 0

    def offer(self, state: State, cost: float) -> None:
        """A state from a beam or a population."""
        self.counts[EVALUATIONS] += 1
        if cost < self.costs[BEST] or self.counts[EVALUATIONS] == 1:
            copy_into(self.best, state)
            self.costs[BEST] = cost


@native
class Schedule:
    """With a `cooling` factor, T is multiplied by it at each step. With 0, T is steered so that the share of the worse
    moves that are accepted falls steadily, whatever the scale of the costs. With no `first` T, the first worse move
    sets it.
    """

    def __init__(self, is_compiled: bool, steps: int, first: float, cooling: float) -> None:
        self.steps, self.first, self.cooling, self.every = steps, first, cooling, max(steps // ADJUSTMENTS, 10)
        self.values, self.left = counters(is_compiled, 3, np.float64), counters(is_compiled, 1)

    def reset(self) -> None:
        self.values[TEMPERATURE], self.values[UPHILL], self.values[ACCEPTED], self.left[0] = (
            self.first,
            0,
            0,
            self.every,
        )

    def chance(self, delta: float) -> float:
        values = self.values
        if not values[TEMPERATURE] and delta < math.inf:
            values[TEMPERATURE] = delta / -math.log(FIRST_SHARE)
        chance = math.exp(-delta / values[TEMPERATURE]) if delta < 20 * values[TEMPERATURE] else 0.0
        values[UPHILL], values[ACCEPTED] = values[UPHILL] + 1, values[ACCEPTED] + chance
        return chance

    def cool(self, step: int) -> None:
        values = self.values
        self.left[0] -= 1
        if self.cooling:
            values[TEMPERATURE] = max(values[TEMPERATURE] * self.cooling, 1e-300)
        elif self.left[0] <= 0 and values[UPHILL]:
            wanted = FIRST_SHARE * (LAST_SHARE / FIRST_SHARE) ** (step / self.steps) * values[UPHILL]
            factor = (wanted + 1) / (values[ACCEPTED] + 1)
            is_ending = step > 0.97 * self.steps
            values[TEMPERATURE] *= 0.3 if is_ending else min(max(factor, 0.2), 5) ** 0.2
            values[UPHILL], values[ACCEPTED], self.left[0] = 0, 0, self.every
