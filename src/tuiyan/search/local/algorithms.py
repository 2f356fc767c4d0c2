"""Hill climbing, simulated annealing and local beam search.

Each returns true when it is over, and false at a pause or at the goal; after a pause, call it again to go on.
"""

import math

from tuiyan.core.columns import counters
from tuiyan.core.dice import Dice
from tuiyan.core.native import native
from tuiyan.core.primitives import copy_into
from tuiyan.search.local.landscapes import Landscape
from tuiyan.search.local.walks import (
    COST,
    EVALUATIONS,
    KEPT,
    MOVED,
    MOVES,
    REFUSED,
    RUNS,
    SIDEWAYS,
    STARTED,
    STEP,
    STUCK,
    TEMPERATURE,
    Log,
    Schedule,
    Walk,
    states,
)

MOST_GUESSES = 5000


def climb(problem: Landscape, is_steepest: bool, most_sideways: int, walk: Walk, dice: Dice, log: Log) -> bool:
    """Move to a better neighbour until there is none. So many moves in a row may go to an equal one."""
    if not walk.counts[RUNS] and walk.goes_on(problem):
        walk.restart(problem, dice, log)
    while walk.goes_on(problem):
        cost, may_drift = walk.costs[COST], walk.counts[SIDEWAYS] < most_sideways
        move, after = best_move(problem, walk, dice) if is_steepest else first_choice(problem, walk, dice, may_drift)
        if after < cost or (after == cost and may_drift):
            walk.counts[SIDEWAYS] = (walk.counts[SIDEWAYS] + 1) * (after == cost)
            walk.take(problem, move, after)
            log.note(MOVED, walk.state, after, cost, 0, 0, 0)
        else:
            log.note(STUCK, walk.state, after, cost, 0, 0, 0)
            if not walk.restart(problem, dice, log):
                return True
    return False


def best_move(problem: Landscape, walk: Walk, dice: Dice) -> tuple[int, float]:
    """Of equals, one at random."""
    best, least, ties = 0, math.inf, 0
    for move in range(problem.count_moves(walk.state)):
        cost = walk.cost_after(problem, move)
        if cost <= least:
            ties = ties * (cost == least) + 1
            best, least = move if dice.below(ties) == 0 else best, cost
    return best, least


def first_choice(problem: Landscape, walk: Walk, dice: Dice, may_drift: bool) -> tuple[int, float]:
    """The first random move that will do. If guessing fails for long, every move is tried."""
    for _ in range(min(4 * problem.count_moves(walk.state), MOST_GUESSES)):
        move = problem.random_move(walk.state, dice)
        cost = walk.cost_after(problem, move)
        if cost < walk.costs[COST] or (cost == walk.costs[COST] and may_drift):
            return move, cost
    return best_move(problem, walk, dice)


def anneal(problem: Landscape, schedule: Schedule, walk: Walk, dice: Dice, log: Log) -> bool:
    """Try a random move. Take it if it is no worse, and otherwise with probability exp(−Δ/T)."""
    while walk.goes_on(problem):
        if not walk.counts[RUNS] or walk.counts[STEP] == schedule.steps:
            if not walk.restart(problem, dice, log):
                return True
            schedule.reset()
            continue
        move, cost = problem.random_move(walk.state, dice), walk.costs[COST]
        after = walk.cost_after(problem, move)
        chance = 1.0 if after <= cost else schedule.chance(after - cost)
        draw = dice.uniform() if 0 < chance < 1 else 0.0
        if draw < chance:
            walk.take(problem, move, after)
        if log.room:
            log.note(
                MOVED if draw < chance else REFUSED, walk.state, after, cost, schedule.values[TEMPERATURE], chance, draw
            )
        walk.counts[STEP] += 1
        schedule.cool(walk.counts[STEP])
    return False


@native
class Beam:
    """The states in hand, and a list of the best of their neighbours, best first."""

    def __init__(self, is_compiled: bool, width: int, size: int) -> None:
        self.width, self.states, self.spares = width, states(is_compiled, width, size), states(is_compiled, width, size)
        self.costs, self.next_costs = counters(is_compiled, width, float), counters(is_compiled, width + 1, float)
        self.parents, self.moves = counters(is_compiled, width + 1), counters(is_compiled, width + 1)

    def consider(self, parent: int, move: int, cost: float) -> None:
        place = self.width
        while place and cost < self.next_costs[place - 1]:
            place -= 1
            self.next_costs[place + 1], self.parents[place + 1], self.moves[place + 1] = (
                self.next_costs[place],
                self.parents[place],
                self.moves[place],
            )
        self.next_costs[place], self.parents[place], self.moves[place] = cost, parent, move


def beam_search(problem: Landscape, beam: Beam, walk: Walk, dice: Dice, log: Log) -> bool:
    """Keep the best k of all the neighbours of k states, while that improves on the best of them."""
    while walk.goes_on(problem):
        if not walk.counts[STEP]:
            if walk.counts[RUNS] > walk.restarts:
                return True
            for n in range(beam.width):
                walk.begin(problem, beam.states[n], dice)
                beam.costs[n] = problem.cost(beam.states[n])
                walk.offer(beam.states[n], beam.costs[n])
                log.note(STARTED, beam.states[n], beam.costs[n], n, 0, 0, 0)
            walk.counts[RUNS], walk.counts[STEP] = walk.counts[RUNS] + 1, 1
            continue
        least = math.inf
        for n in range(beam.width):
            beam.next_costs[n], beam.parents[n], beam.moves[n], least = math.inf, 0, 0, min(least, beam.costs[n])
            copy_into(beam.spares[n], beam.states[n])
        for n in range(beam.width):
            for move in range(problem.count_moves(beam.spares[n])):
                beam.consider(n, move, problem.cost_after(beam.spares[n], move, beam.costs[n]))
            walk.counts[EVALUATIONS] += problem.count_moves(beam.spares[n])
        walk.counts[STEP], walk.costs[COST] = beam.next_costs[0] < least, min(least, beam.next_costs[0])
        if not walk.counts[STEP]:
            log.note(STUCK, beam.states[0], beam.next_costs[0], least, 0, 0, 0)
            continue
        walk.counts[MOVES] += 1
        for n in range(beam.width):
            copy_into(beam.states[n], beam.spares[beam.parents[n]])
            problem.apply(beam.states[n], beam.moves[n])
            beam.costs[n] = beam.next_costs[n]
            walk.offer(beam.states[n], beam.costs[n])
            log.note(KEPT, beam.states[n], beam.costs[n], n, beam.parents[n], 0, 0)
    return False
