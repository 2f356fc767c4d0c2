"""A Markov chain's distribution step by step, and what becomes of it."""

import itertools
from typing import Any

import numpy as np

from tuiyan.core.language import listing, say
from tuiyan.rl.chains import MarkovChain
from tuiyan.working import Table, Working, formula
from tuiyan.working.figures import clipped, curves, short, some, summed
from tuiyan.working.palette import heat
from tuiyan.working.scenes import Graph

DRAWN, WORKED_STEPS = 20, 20


def summary(chain: MarkovChain, after: np.ndarray, steps: int, path: list[Any]) -> list[Any]:
    stationary, absorption, said = chain.stationary(), chain.absorption(), list[Any]()
    for each in chain.classes[:8]:
        states = listing(["{", some(each.states, 8), "}"], "")
        said.append(
            say("{states} is recurrent, with period {period}.", states=states, period=each.period)
            if each.is_closed
            else say("{states} is transient.", states=states)
        )
    said += [listing(["…"])] * (len(chain.classes) > 8)
    said += [say("One run: {path}.", path=some(path, 200, " → "))] * bool(path)
    headings = [
        say("State"),
        say("After {count:,} {count:step|steps}", count=steps),
        *[say("Stationary")] * len(stationary[:6]),
    ]
    rows = [
        [state, *(short(value, 4) for value in values)]
        for state, *values in zip(chain.states[:150], after, *stationary[:6], strict=False)
    ]
    rows += [["…"] * len(headings)] * (len(chain.states) > 150)
    said.append(Table(say("Distributions"), headings, rows))
    if absorption.transient:
        ends = [say("Ends in {states}", states=some(each.states, 3)) for each in chain.classes if each.is_closed][:6]
        rows = [
            [state, *(short(p, 4) for p in chances[:6]), short(count, 4)]
            for state, chances, count in list(zip(*absorption, strict=True))[:150]
        ]
        said.append(Table(say("Absorption"), [say("State"), *ends, say("Expected steps")], rows))
    return said


def explain(chain: MarkovChain, start: Any, steps: int) -> Working:
    working, names = Working(say("Markov chain")), [clipped(str(state)) for state in chain.states[:DRAWN]]
    graph, matrix = working.add_scene(Graph(say("Markov chain"), directed=True)), chain.matrix[:DRAWN, :DRAWN].toarray()
    nodes, table = [graph.add_node(name, " ") for name in names], working.add_table(say("Distributions"), ["n", *names])
    for tail, head in np.argwhere(matrix).tolist():
        graph.add_edge(tail, head, short(matrix[tail, head]))
    history = list(itertools.islice(chain.distributions(start), min(steps, WORKED_STEPS) + 1))
    for number, now in enumerate(history):
        sums = []
        for state in range(min(len(names), 5) if number else 0):
            column, before = chain.matrix[:, [state]].toarray()[:, 0], history[number - 1]
            terms = [
                formula(r"? \times ?", short(before[s], 4), short(column[s], 4))
                for s in np.flatnonzero(before * column)[:6]
            ]
            sums.append(formula("P(?) = ? = ?", names[state], summed(terms or [formula("0")], 5), short(now[state], 4)))
        working.add_step(
            say("Step {number}: multiply by the matrix.", number=number)
            if number
            else say("The distribution at the start."),
            *sums,
        )
        table.add_row([number, *(short(chance, 4) for chance in now[:DRAWN])])
        for node, chance in zip(nodes, now, strict=False):
            node.set(heat(chance), note=f"{chance:.3f}")
    working.add_step(
        say("A stationary distribution is one that a step leaves as it is."),
        formula(r"\pi = \pi P, \quad \sum \pi = 1"),
    )
    working.add_scene(
        curves(
            say("Distributions"),
            (say("Step"), "P"),
            range(len(history)),
            list(zip(names[:6], np.transpose(history), strict=False)),
            (0, 1),
        )
    )
    return working
