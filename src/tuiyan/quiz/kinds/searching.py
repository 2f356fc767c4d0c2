"""Exercises on search."""

import itertools
import math
import random
from typing import Any, NamedTuple

from tuiyan import search
from tuiyan.core.language import listing, say, sentences
from tuiyan.quiz.exercise import Exercise, Part, numbers, yes_or_no
from tuiyan.search.engine import interpret
from tuiyan.search.local.walks import TEMPERATURE, Schedule
from tuiyan.search.plan import KINDS, make_plan
from tuiyan.search.recorder import Recorder
from tuiyan.working import Table, Working, formula
from tuiyan.working.figures import short

LAYERS = [["S", "AB", "CD", "G"], ["S", "AB", "CDE", "G"], ["S", "ABC", "DEF", "HJ", "G"]]
AT_EXPANSION = say("A node is tested when it is taken from OPEN, and none is expanded twice.")
REPLACING = say("A cheaper path to a node in OPEN replaces the old one.")
AT_GENERATION = say("the goal is tested when it is generated")
Edges = list[tuple[str, str, int]]


def _roads(random: random.Random, level: int) -> tuple[Edges, dict[str, int]]:
    """One-way roads on which every node lies on a way from S to G; and each node's true distance from G."""
    edges: Edges = []
    for near, far in itertools.pairwise(LAYERS[level - 1]):
        pairs = (
            {(a, random.choice(far)) for a in near}
            | {(random.choice(near), b) for b in far}
            | {(random.choice(near), random.choice(far))}
        )
        edges += [
            (a, b, random.randint(1, 9)) for a, b in sorted(pairs | {(far[0], far[1])} if len(far) > 1 else pairs)
        ]
    left = {"G": 0}
    for node in "".join(LAYERS[level - 1])[-2::-1]:
        left[node] = min(cost + left[b] for a, b, cost in edges if a == node)
    return sorted(edges), left


def _tables(edges: Edges, h: dict[str, int] | None = None) -> list[Any]:
    rows = [
        [a, listing(f"{b} ({cost})" for start, b, cost in edges if start == a), *([h[a]] if h else [])]
        for a in dict.fromkeys([*(a for a, *_ in sorted(edges, key=lambda edge: edge[0] != "S")), "G"])
    ]
    return [
        say("The roads are one-way. The start is S, and the goal is G."),
        Table(None, [say("Node"), say("Roads out, with their costs"), *["h"] * bool(h)], rows),
    ]


class Trace(NamedTuple):
    order: list[str]  # In which the nodes leave OPEN.
    opens: list[dict[str, float]]  # After each expansion, OPEN with each node's g.
    path: list[str]
    cost: float


def traced(route: Any, algorithm: Any, **options: Any) -> Trace:
    """Most draws are thrown away, so this does without `solve`, which would check each one's heuristic."""
    recorder, order, waiting, opens = Recorder(), list[str](), dict[str, float](), list[dict[str, float]]()
    path = interpret(route, make_plan(algorithm, route.traits, None, None, options), math.inf, recorder).path  # type: ignore[arg-type]
    for event in recorder.events:
        if event.kind == "selected":
            order.append(name := route.label(event.state))
            opens.append(waiting := {other: g for other, g in waiting.items() if other != name})
        elif event.kind == "queued":
            waiting[route.label(event.state)] = event.g
    return Trace(order + ["G"] * (order[-1] != "G"), opens, list(map(route.label, path)), route.path_cost(path))


def _has_ties(opens: list[dict[str, float]], key: Any, depth: int = 2) -> bool:
    """Among the first few of OPEN."""
    firsts = (sorted(key(*each) for each in waiting.items())[:depth] for waiting in opens)
    return any(len(set(each)) < len(each) for each in firsts)


def order(random: random.Random, level: int) -> Exercise | None:
    route = search.Route.from_edges(edges := _roads(random, level)[0], "S", "G", directed=True)
    names: Any = ("breadth-first", "depth-first", "uniform-cost")
    runs = [traced(route, name) for name in names]
    if (
        _has_ties(runs[2].opens, lambda _, g: g)
        or len({tuple(each.order) for each in runs}) < 3
        or len(runs[2].order) < 4 + level
    ):
        return None
    others: Any = [
        (AT_GENERATION, {"goal_test": "generation"}),
        (say("a node that is already in OPEN keeps its place"), {"requeue": False}),
    ]
    parts = [
        Part(
            say("{name}: the nodes, in the order that they leave OPEN", name=KINDS[name].title),
            "order",
            found.order,
            others=[(why, traced(route, name, **options).order) for why, options in others],
        )
        for name, found in zip(names, runs, strict=True)
    ]
    rules = sentences(
        AT_EXPANSION,
        say(
            "Children are tried in the order listed. In depth-first search, a child that is already "
            "in OPEN moves to the front."
        ),
    )
    return Exercise(
        [*_tables(edges), rules],
        parts,
        lambda: [search.solve(route, name, record=True, engine="python").working for name in names],
    )


def _estimates(random: random.Random, edges: Edges, left: dict[str, int]) -> dict[str, int]:
    """Consistent ones."""
    h = {"G": 0}
    for node in list(left)[1:]:
        h[node] = max(min(cost + h[b] for a, b, cost in edges if a == node) - random.randint(0, 3), 1)
    return h


def astar(random: random.Random, level: int) -> Exercise | None:
    edges, left = _roads(random, level)
    route = search.Route.from_edges(edges, "S", "G", directed=True, heuristic=(h := _estimates(random, edges, left)))
    if (greedy := traced(route, "greedy")).cost == left["S"]:
        return None
    found, opens, path, least = traced(route, "astar")
    if (
        len(found) not in (3 + level + (level == 1), 4 + level)
        or len(opens[1]) < 2
        or _has_ties(opens[1:2], lambda node, g: g + h[node], 9)
        or _has_ties(opens, lambda node, g: g + h[node])
        or _has_ties(greedy.opens, lambda node, _: h[node])
    ):
        return None
    ranked = sorted(opens[1], key=lambda node: opens[1][node] + h[node])
    if any(sum(cost + left[b] == left[a] for a, b, cost in edges if a == node) > 1 for node in path):
        return None
    early = traced(route, "astar", goal_test="generation")
    parts = [
        Part(say("OPEN after two expansions, least f first"), "order", ranked),
        numbers(say("Their values of f"), [opens[1][node] + h[node] for node in ranked]),
        Part(
            say("CLOSED at the end, in order, with the goal"),
            "order",
            found,
            others=[(AT_GENERATION, early.order)],
        ),
        Part(say("The path that A* finds"), "order", path, others=[(AT_GENERATION, early.path)]),
        numbers(say("Its cost"), least, (AT_GENERATION, early.cost)),
        numbers(say("The cost of the path that greedy search finds"), greedy.cost),
    ]
    return Exercise(
        [*_tables(edges, h), sentences(AT_EXPANSION, REPLACING)],
        parts,
        lambda: [solver(route, record=True, engine="python").working for solver in (search.astar, search.greedy)],
    )


def heuristic(random: random.Random, level: int) -> Exercise | None:
    edges, left = _roads(random, level)
    h, wanted, node = _estimates(random, edges, left), random.randrange(3), random.choice(list(left)[1:])
    while True:  # Each of the three verdicts is as likely as the others.
        h[node] = random.randint(1, left[node] + 3)
        route = search.Route.from_edges(edges, "S", "G", directed=True, heuristic=h)
        found = search.check_heuristic(route)
        if bool(found.admissible) + bool(found.consistent) == wanted:
            break
        edges, left = _roads(random, level)
        h = _estimates(random, edges, left)
    inner = sorted(left.keys() - {"S", "G"})
    parts = [
        numbers(say("The true cost to G from each of {nodes}", nodes=listing(inner)), [left[each] for each in inner]),
        yes_or_no(say("Is h admissible?"), found.admissible),
        yes_or_no(say("Is h consistent?"), found.consistent),
    ]
    return Exercise(_tables(edges, h), parts, lambda: [search.check_heuristic(route, record=True).working])


def river(random: random.Random, level: int) -> Exercise | None:
    problem = search.River(count := random.randint(3, 6), random.randint(2, count), random.randint(2, 4))
    problem.start = (random.randint(0, count), random.randint(1, problem.cannibals), 1)
    if not problem.is_legal(problem.start) or (
        found := search.breadth_first(problem, engine="python")
    ).cost != 1 + 2 * level + 2 * (level == 3):
        return None
    layers, onward = [{problem.start}], dict[str, list[str]]()
    for _ in found.actions:
        layers.append({child for state in layers[-1] for _, child, _ in problem.successors(state)})
    layers[-1] = {found.states[-1]}
    for near in reversed(range(len(found.actions))):
        steps = {
            state: [child for _, child, _ in problem.successors(state) if child in layers[near + 1]]
            for state in sorted(layers[near])
        }
        layers[near] = {state for state, children in steps.items() if children}
        onward |= {problem.label(state): list(map(problem.label, steps[state])) for state in sorted(layers[near])}
    given = say(
        "There are {missionaries} missionaries and {cannibals} cannibals, and a boat for {seats}. "
        "Cannibals may never outnumber missionaries, on a bank or in the boat. A state (M,C,B) "
        "counts those on the left bank, with B = 1 if the boat is there. Get from {start} to (0,0,0).",
        missionaries=count,
        cannibals=problem.cannibals,
        seats=problem.seats,
        start=problem.label(problem.start),
    )
    first = sorted(problem.label(child) for _, child, _ in problem.successors(problem.start))
    parts = [
        Part(say("All the legal states after one crossing"), "set", first),
        numbers(say("The fewest crossings"), found.cost),
        Part(say("The states of a shortest solution"), "walk", list(map(problem.label, found.states)), onward),
    ]
    return Exercise([given], parts, lambda: [search.breadth_first(problem, record=True, engine="python").working])


def annealing(random: random.Random, level: int) -> Exercise | None:
    first, cooling, cost = random.choice((8, 10, 16, 20)), random.choice((0.5, 0.8)), random.randint(30, 60)
    schedule, working, start = Schedule(False, 9, first, cooling), Working(say("Simulated annealing")), cost
    table, parts, verdicts = (
        Table(None, [say("Step"), say("The neighbour's cost"), say("Random number")]),
        list[Part](),
        [],
    )
    schedule.reset()
    for step in range(1, level + 2):
        delta, draw = random.choice([*range(1, 13), *[-3, -5, -2] * (step > 1)]), random.randint(5, 95) / 100
        chance, temperature = schedule.chance(delta) if delta > 0 else 1.0, schedule.values[TEMPERATURE]
        if abs(chance - draw) < 0.04 or chance < 0.05:
            return None
        table.add_row([step, cost + delta, draw])
        odds = formula(r"\min(1, \exp(-(? - ?) / ?)) = ?", cost + delta, cost, short(temperature), short(chance))
        working.add_step(
            say(
                "The draw is {draw}, so it is {verdict}.",
                draw=draw,
                verdict=say("taken") if draw < chance else say("refused"),
            ),
            odds,
        )
        parts.append(numbers(say("The chance of accepting at step {number}", number=step), chance))
        verdicts.append(draw < chance)
        cost += delta * verdicts[-1]
        schedule.cool(step)
    given = say(
        "Annealing lowers a cost, which is now {cost}. T starts at {first}, and is multiplied by "
        "{factor} after each step. A move is taken if the random number is below its chance.",
        cost=start,
        first=first,
        factor=cooling,
    )
    return (
        Exercise([given, table], [*parts, numbers(say("The cost at the end"), cost)], lambda: [working])
        if len(set(verdicts)) == 2
        else None
    )
