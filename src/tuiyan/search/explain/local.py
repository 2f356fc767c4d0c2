"""The working of a local search: its first steps in full, a few moments after that, and its end."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tuiyan.core.language import listing, say, sentences
from tuiyan.search.explain.landscapes import view_of
from tuiyan.search.local import algorithms
from tuiyan.search.local.genetic import evolve
from tuiyan.search.local.landscapes import Landscape, Neighbourhood, Permutation, State
from tuiyan.search.local.solvers import Found, Moment
from tuiyan.search.local.walks import BORN, KEPT, MOVED, STARTED, STUCK, Log
from tuiyan.search.problems.functions import Function
from tuiyan.working import Code, Working, formula
from tuiyan.working.figures import curves, percent, sample, short

TITLES: dict[Any, Any] = {
    algorithms.climb: say("Hill climbing"),
    algorithms.anneal: say("Simulated annealing"),
    algorithms.beam_search: say("Local beam search"),
    evolve: say("A genetic algorithm"),
}
MOST_ROWS, MOMENTS = 12, 16


class Event(NamedTuple):
    kind: int
    state: State
    cost: float
    notes: list[float]


def outcome(problem: Landscape, found: Found) -> list[Any]:
    ending = {
        "solved": say("That is the goal."),
        "finished": say("It ended short of the goal. Another seed, or a longer search, may reach it.")
        if problem.goal > -math.inf
        else say("A local search cannot tell whether there is better."),
        "limit": say("It stopped at the time limit."),
    }
    work = say(
        "It took {evaluations:,} evaluations and {restarts:,} {restarts:restart|restarts}.",
        evaluations=found.evaluations,
        restarts=found.restarts,
    )
    return [ending[found.status], work]


class Narration:
    def __init__(self, function: Callable[..., bool], problem: Landscape, parts: Sequence[Any]) -> None:
        self.problem, self.parts, self.working = (
            problem.interpreted(),
            parts,
            Working(TITLES[function], code=Code.of(function)),
        )
        self.view, self.name = view_of(self.working, problem), "f" if isinstance(problem, Function) else say("Cost")

    def step(self, line: str, sentence: Any, states: list[State], *formulas: Any) -> None:
        assert self.working.code
        self.working.add_step(sentence, *formulas, line=self.working.code.line(line))
        self.view.show(states)

    def value(self, cost: float) -> float:
        return short(self.problem.value(cost), 4)

    def score(self, cost: float) -> Any:
        value = self.value(cost)
        return say("f is {value}", value=value) if self.name == "f" else say("the cost is {value}", value=value)

    def started(self, event: Event) -> None:
        self.step(
            "walk.restart",
            say(
                "Start at {state}, where {score}.", state=self.problem.label(event.state), score=self.score(event.cost)
            ),
            [event.state],
        )

    def climb(self, events: list[Event]) -> None:
        self.working.conventions.append(say("Of equally good moves, one is taken at random."))
        table = self.working.add_table(say("Moves"), [say("State"), self.name])
        for event in events:
            before, after = self.value(event.notes[0]), self.value(event.cost)
            if event.kind == STARTED:
                self.started(event)
            elif event.kind == STUCK:
                self.step(
                    "walk.restart(problem, dice, log):",
                    say(
                        "Stuck at {value}: the best neighbour has {other}, which is no better.",
                        value=before,
                        other=after,
                    ),
                    [event.state],
                )
                continue
            else:  # Practice asks for a sentence's first value, so the new one is given first.
                moved = (
                    say("Move sideways, staying at {value}.", value=after)
                    if event.cost == event.notes[0]
                    else say("Move to a better neighbour: from {before} to {after}.", after=after, before=before)
                )
                self.step("walk.take", moved, [event.state])
            table.add_row([self.problem.label(event.state), after])

    def anneal(self, events: list[Event]) -> None:
        cooling = self.parts[0].cooling
        self.working.conventions.append(
            say("T is multiplied by {factor} at each step.", factor=float(f"{cooling:.6g}"))
            if cooling
            else say(
                "T sets itself, so that ever fewer of the worse moves are taken: 20% at first, and 0.03% near the end."
            )
        )
        if self.problem.value(1) < 0:
            self.working.conventions.append(say("Higher is better here, so Δ is the fall in the value."))
        table = self.working.add_table(say("Moves"), [self.name, "Δ", "T", "exp(−Δ/T)", say("Random number"), ""])
        for event in (each for each in events if each.kind == STARTED or each.cost < math.inf):
            before, temperature, chance, draw = event.notes
            delta, verdict = short(event.cost - before, 4), say("taken") if event.kind == MOVED else say("refused")
            if event.kind == STARTED:
                self.started(event)
                continue
            if event.cost <= before:
                self.step(
                    "walk.take",
                    say("A random move gives {value}, which is no worse. Take it.", value=self.value(event.cost)),
                    [event.state],
                    formula(r"\Delta = ? \leq 0", delta),
                )
                table.add_row(
                    [self.value(event.cost), delta, short(temperature) if temperature else "", "", "", verdict]
                )
                continue
            odds = formula(r"\exp(-\Delta / T) = \exp(-? / ?) = ?", delta, short(temperature, 4), short(chance))
            told = say(
                "A random move gives {value}, which is worse. The draw is {draw}, so it is {verdict}.",
                value=self.value(event.cost),
                draw=short(draw),
                verdict=verdict,
            )
            self.step(
                "if draw < chance",
                told
                if chance
                else say("A random move gives {value}, which is far too much worse.", value=self.value(event.cost)),
                [event.state],
                odds,
            )
            table.add_row(
                [
                    self.value(event.cost),
                    delta,
                    short(temperature),
                    short(chance),
                    short(draw) if chance else "",
                    verdict,
                ]
            )

    def beam_search(self, events: list[Event]) -> None:
        width, table = (
            self.parts[0].width,
            self.working.add_table(say("The beam"), ["", say("State"), self.name, say("Parent")]),
        )
        for last, event in enumerate(events):
            if event.kind == STUCK:
                self.step(
                    "if not walk.counts[STEP]",
                    say(
                        "Stuck at {value}: the best neighbour has {other}, which is no better.",
                        value=self.value(event.notes[0]),
                        other=self.value(event.cost),
                    ),
                    [event.state],
                )
            elif event.notes[0] == width - 1:
                beam, is_new = events[last - width + 1 : last + 1], event.kind == STARTED
                kept = say(
                    "Keep the best {count} of all their neighbours. They come from {parents} of the states.",
                    count=width,
                    parents=len({each.notes[1] for each in beam}),
                )
                self.step(
                    "walk.begin" if is_new else "problem.apply",
                    say("Start with {count} states at random.", count=width) if is_new else kept,
                    [each.state for each in beam],
                )
                for number, each in enumerate(beam[:MOST_ROWS], 1):
                    table.add_row(
                        [
                            number,
                            self.problem.label(each.state),
                            self.value(each.cost),
                            "" if is_new else int(each.notes[1]) + 1,
                        ]
                    )

    def genes(self, state: State) -> Any:
        problem = self.problem
        return (
            " ".join(format(gene, f"0{problem.bits}b") for gene in state[:3])
            if isinstance(problem, Function)
            else problem.label(state)
        )

    def _odds(self, costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each one's fitness, and its chance of being drawn as a parent."""
        finite = costs[costs < math.inf] if costs.min() < math.inf else np.zeros(1)
        fitness = np.array(
            [max(self.problem.fitness(cost, finite.min(), finite.max()), 0) if cost < math.inf else 0 for cost in costs]
        )
        if size := self.parts[0].tournament:
            no_better, worse = (costs[:, None] <= costs).mean(axis=1), (costs[:, None] < costs).mean(axis=1)
            return fitness, (no_better**size - worse**size) / (no_better - worse) / len(costs)
        return fitness, fitness / fitness.sum() if fitness.any() else np.full(len(costs), 1 / len(costs))

    def _crossing(self, mother: int, father: int, start: int, end: int) -> Any:
        """The parents are counted from 1."""
        if not end:
            return say("The child is a copy of number {mother}.", mother=mother)
        if isinstance(self.problem, Neighbourhood):
            return say("Cross numbers {mother} and {father}.", mother=mother, father=father)
        return sentences(
            say("The child has genes {first} to {last} of number {mother}.", first=start + 1, last=end, mother=mother),
            say("The rest come in the order of number {father}.", father=father)
            if isinstance(self.problem, Permutation)
            else say("The rest come from number {father}.", father=father),
        )

    def evolve(self, events: list[Event]) -> None:
        people, first = self.parts[0], [each for each in events if each.kind == STARTED]
        if len(first) < people.count:
            return
        fitness, odds = self._odds(costs := np.array([each.cost for each in first]))
        parents = self.working.add_table(
            say("The first generation"),
            ["", say("Genes"), self.name, *[say("Fitness")] * (not people.tournament), say("Chance of selection")],
        )
        children = self.working.add_table(
            say("Its children"), [say("Parents"), say("Cuts"), say("Crossed"), say("After mutation"), self.name]
        )
        rule = (
            say("Each parent is the best of {count} drawn at random.", count=people.tournament)
            if people.tournament
            else say(
                "Each parent is drawn with a chance in proportion to its fitness. Unless the "
                "problem has its own, that is its lead over the worst, plus a tenth of the best one's."
            )
        )
        states = [first[n].state for n in costs.argsort(kind="stable")]
        self.step(
            "walk.begin",
            sentences(say("Start with {count} states at random.", count=people.count), rule),
            states,
            *[formula(r"p_1 = \frac{?}{?} = ?", short(fitness[0]), short(fitness.sum()), percent(odds[0]))]
            * (not people.tournament),
        )
        for n, each in enumerate(first[: 4 * MOST_ROWS]):
            parents.add_row(
                [
                    n + 1,
                    self.genes(each.state),
                    self.value(each.cost),
                    *[short(fitness[n])] * (not people.tournament),
                    percent(odds[n]),
                ]
            )
        born = [(before, each) for before, each in itertools.pairwise(events) if each.kind in (KEPT, BORN)][
            : min(people.count, MOST_ROWS)
        ]
        for crossed, child in born:
            if child.kind == KEPT:
                self.step(
                    "people.leaders[n]]",
                    say("Number {number} is among the best, and lives on.", number=int(child.notes[0]) + 1),
                    [child.state, *states],
                )
                children.add_row([int(child.notes[0]) + 1, "", self.genes(child.state), "", self.value(child.cost)])
                continue
            mother, father, start, end = map(int, crossed.notes)
            is_mutated = list(crossed.state[: self.problem.genes]) != list(child.state[: self.problem.genes])
            told = self._crossing(mother + 1, father + 1, start, end)
            self.step("problem.cross", sentences(told, is_mutated and say("Then it mutates.")), [child.state, *states])
            cuts = listing([start, end][start == 0 :]) if 0 < end < 10**6 else ""
            children.add_row(
                [
                    listing([mother + 1, father + 1]),
                    cuts,
                    self.genes(crossed.state),
                    self.genes(child.state) if is_mutated else "",
                    self.value(child.cost),
                ]
            )


def explain(
    function: Callable[..., bool],
    problem: Landscape,
    parts: Sequence[Any],
    log: Log,
    history: list[Moment],
    best: State,
    found: Found,
) -> Working:
    with np.errstate(all="ignore"):
        story, count = Narration(function, problem, parts), int(log.used[0])
    working, states = story.working, log.states[:count]
    events = [
        Event(int(kind), state, cost, notes)
        for state, (kind, cost, *notes) in zip(states, log.notes.tolist(), strict=False)
    ]
    with np.errstate(all="ignore"):
        getattr(story, function.__name__)(events)
        later = [
            each
            for each in history
            if count == log.room and (each.moves if function is algorithms.climb else each.evaluations) > count
        ]
        for number, moment in enumerate(later[n] for n in sample(len(later), MOMENTS)):
            told = say(
                "After {count:,} evaluations, the best so far is {value}.",
                count=moment.evaluations,
                value=story.value(moment.best),
            )
            working.add_step(told, *[formula("T = ?", short(moment.temperature))] * bool(moment.temperature))
            if not number and function is not evolve:  # The table has only the first moves.
                working.tables[0].add_row(["…"] * len(working.tables[0].headings))
            if moment.state is not None:
                story.view.show([moment.state])
        verdict = say(
            "The best found is {state}, where {score}.",
            state=problem.label(best),
            score=story.score(story.problem.cost(best)),
        )
        working.add_step(verdict)
        story.view.show([best], is_final=True)
    if len(history) > 1 or not working.scenes:
        moments = [each for each in history if each.best < math.inf] or history
        lines = [
            (say("Mean") if function is evolve else say("In hand"), [problem.value(each.cost) for each in moments]),
            (say("Best"), [problem.value(each.best) for each in moments]),
        ]
        working.add_scene(
            curves(say("Progress"), (say("Evaluations"), story.name), [each.evaluations for each in moments], lines)
        )
    working.answer += [verdict, *outcome(problem, found)]
    return working
