"""The genetic algorithm: select parents by fitness, cross them, and mutate the children."""

import math

from tuiyan.core.columns import counters
from tuiyan.core.dice import Dice
from tuiyan.core.native import native
from tuiyan.core.primitives import copy_into, unsigned
from tuiyan.search.local.landscapes import Landscape
from tuiyan.search.local.walks import BORN, COST, CROSSED, KEPT, MOVES, RUNS, STARTED, Log, Walk, states


@native
class Population:
    """Parents and children take turns in the two halves of `states`. A `tournament` of 0 means roulette."""

    def __init__(
        self,
        is_compiled: bool,
        count: int,
        size: int,
        generations: int,
        tournament: int,
        elite: int,
        crossover: float,
        mutation: float,
    ) -> None:
        self.count, self.generations, self.tournament, self.elite = count, generations, tournament, elite
        self.crossover, self.mutation, self.states = crossover, mutation, states(is_compiled, 2 * count + 1, size)
        self.costs, self.wheel, self.leaders = (
            counters(is_compiled, 2 * count, float),
            counters(is_compiled, count, float),
            counters(is_compiled, elite + 1),
        )

    def assess(self, problem: Landscape, first: int) -> None:
        """Find the leaders, and give each a share of the wheel. With no fitness at all, the shares are equal."""
        best, worst, total = math.inf, -math.inf, 0.0
        for n in range(self.count):
            cost, place = self.costs[first + n], min(n, self.elite)
            best, worst = min(best, cost), max(worst, cost) if cost < math.inf else worst
            while place and cost < self.costs[self.leaders[place - 1]]:
                self.leaders[place], place = self.leaders[place - 1], place - 1
            self.leaders[place] = first + n
        for n in range(0 if self.tournament else self.count):
            total += (
                max(problem.fitness(self.costs[first + n], best, worst), 0) if self.costs[first + n] < math.inf else 0
            )
            self.wheel[n] = total

    def select(self, first: int, dice: Dice) -> int:
        if self.tournament or not 0 < self.wheel[self.count - 1] < math.inf:
            winner = first + dice.below(self.count)
            for _ in range(self.tournament - 1):
                rival = first + dice.below(self.count)
                winner = rival if self.costs[unsigned(rival)] < self.costs[unsigned(winner)] else winner
            return unsigned(winner)
        spin, low, high = dice.uniform() * self.wheel[self.count - 1], 0, self.count - 1
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if self.wheel[unsigned(middle)] <= spin else (low, middle)
        return unsigned(first + low)

    def evaluate(self, problem: Landscape, n: int, walk: Walk) -> float:
        cost = problem.cost(self.states[n])
        self.costs[n] = cost if cost == cost else math.inf
        walk.offer(self.states[n], self.costs[n])
        return self.costs[n]


def evolve(problem: Landscape, people: Population, walk: Walk, dice: Dice, log: Log) -> bool:
    if not walk.counts[RUNS] and walk.goes_on(problem):
        for n in range(people.count):
            walk.begin(problem, people.states[n], dice)
            log.note(STARTED, people.states[n], people.evaluate(problem, n, walk), n, 0, 0, 0)
        walk.counts[RUNS] = 1
    while walk.goes_on(problem) and walk.counts[MOVES] < people.generations:
        parents = walk.counts[MOVES] % 2 * people.count
        children, total, spare = people.count - parents, 0.0, people.states[2 * people.count]
        people.assess(problem, parents)
        for n in range(people.elite):
            copy_into(people.states[children + n], people.states[people.leaders[n]])
            people.costs[children + n] = people.costs[people.leaders[n]]
            log.note(
                KEPT, people.states[children + n], people.costs[children + n], people.leaders[n] - parents, 0, 0, 0
            )
        for pair in range(people.elite, people.count, 2):
            mother, father = people.select(parents, dice), people.select(parents, dice)
            first, last = problem.cuts(dice) if dice.uniform() < people.crossover else (0, 0)
            for n in range(children + pair, children + min(pair + 2, people.count)):
                child = people.states[n]
                if last:
                    problem.cross(people.states[mother], people.states[father], first, last, child, spare)
                    problem.settle(child)
                else:
                    copy_into(child, people.states[mother])
                log.note(CROSSED, child, 0, mother - parents, father - parents, first, last)
                if dice.uniform() < people.mutation:
                    problem.mutate(child, dice)
                total += people.evaluate(problem, n, walk)
                log.note(BORN, child, people.costs[n], 0, 0, 0, 0)
                mother, father = father, mother
        walk.counts[MOVES], walk.costs[COST] = walk.counts[MOVES] + 1, total / (people.count - people.elite)
    return walk.counts[MOVES] == people.generations
