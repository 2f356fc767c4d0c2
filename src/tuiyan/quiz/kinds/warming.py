"""Exercises on what the course assumes."""

import random

import numpy as np

from tuiyan.basics import chance, maps
from tuiyan.core.language import say
from tuiyan.neural.explain.backpropagation import explain_graph
from tuiyan.neural.expressions import differentiate
from tuiyan.quiz.exercise import Exercise, grid, numbers


def derivative(random: random.Random, level: int) -> Exercise | None:
    a, b, c = (random.randint(2, 6) for _ in range(3))
    expression = [f"{a}*x^2 - {b}*x + {c}", f"{a}*x^2*y + {b}*x*y^2 - {c}*y", f"({a}*x - {b}*y)^2 / (x + {c})"][
        level - 1
    ]
    at = {name: float(random.randint(1, 4)) for name in "xy"[: 1 + (level > 1)]}
    found = differentiate(expression, at)
    slopes = {each.name: each.grad for each in found.history() if each.name in at}
    given = say(
        "Let f = {expression}, at {values}.",
        expression=expression,
        values=", ".join(f"{name} = {value:g}" for name, value in at.items()),
    )
    parts = [numbers(say("The value of f"), found.value), *(numbers(f"∂f/∂{name}", slopes[name]) for name in at)]
    return Exercise([given], parts, lambda: [explain_graph(found)]) if all(slopes.values()) else None


def probability(random: random.Random, level: int) -> Exercise | None:
    prior = random.choice([(0.1, 0.2, 0.3, 0.4), (0.02, 0.04, 0.05, 0.08), (0.02, 0.04, 0.05, 0.08)][level - 1])
    hit, alarm = random.choice((0.7, 0.75, 0.8, 0.85, 0.9, 0.95)), random.choice((0.05, 0.1, 0.15, 0.2, 0.25))
    found, working = chance.bayes(prior, hit, alarm, is_drawn=False)
    again, second = chance.bayes(found["posterior"], hit, alarm, is_drawn=False) if level == 3 else (found, None)
    given = say(
        "{prior:.0%} of mail is spam (A). A filter flags (B) {hit:.0%} of spam, and {alarm:.0%} of the rest.",
        prior=prior,
        hit=hit,
        alarm=alarm,
    )
    parts = [
        numbers("P(A, B)", found["joint"]),
        numbers("P(B)", found["evidence"]),
        numbers("P(A | B)", found["posterior"]),
    ]
    parts += [
        numbers(say("The chance of spam, if a second such filter independently flags it too"), again["posterior"])
    ] * (level == 3)
    return Exercise([given], parts, lambda: [working, second])


def matrix(random: random.Random, level: int) -> Exercise | None:
    m, v = (
        np.reshape([random.randint(-3 * (level > 1), 5) for _ in range(4)], (2, 2)),
        [random.randint(1, 4) for _ in range(2)],
    )
    root = ((m[0, 0] - m[1, 1]) ** 2 + 4 * m[0, 1] * m[1, 0] + 0j) ** 0.5
    if not m.all() or m[0, 1] == m[1, 0] or (level == 3 and (root.imag or root.real % 1 or not root)):
        return None
    found, working = maps.transform(m, v)
    parts = [
        numbers("M v", found["image"], (say("the vector is a row, on the left"), v @ m)),
        numbers(say("The determinant"), found["determinant"]),
        numbers(say("The eigenvalues, the larger first"), found["eigenvalues"]),
    ]
    return Exercise(
        [grid("M", m), say("v is the column vector ({x}, {y}).", x=v[0], y=v[1])], parts[:level], lambda: [working]
    )
