"""The working of the perceptron, update by update."""

from typing import Any

import numpy as np

from tuiyan.core.language import Text, number, say, sentences
from tuiyan.neural.explain.picture import figure, indexed, vector, weighted_sum
from tuiyan.neural.perceptrons import Separation, Trial, epoch
from tuiyan.working import Code, Working, formula
from tuiyan.working.figures import clipped, curves, sample, term
from tuiyan.working.palette import series, tint
from tuiyan.working.scenes import Chart
from tuiyan.working.scenes.chart import framing
from tuiyan.working.timeline import Frames, Item

AT_ZERO = {
    "wrong": say("A net input of 0 counts as a mistake."),
    "positive": say("A net input of 0 counts as +1."),
    "negative": say("A net input of 0 counts as −1."),
}


def plane(X: np.ndarray, signs: np.ndarray, names: Any, classes: Any) -> Chart:
    room = np.maximum(np.ptp(X, axis=0) / 4, 0.5 * (np.ptp(X, axis=0) == 0))
    legend = [(series(code), clipped(str(label))) for code, label in enumerate(classes)] if len(classes) == 2 else []
    chart = framing(say("Plane"), (names[0], names[1]), X, room, legend)
    for row in sample(len(X)):
        chart.add_dot(X[row], series(signs[row] > 0), 7 if len(X) < 50 else 3, bool(signs[row] > 0))
    return chart


def boundary(chart: Chart, w: np.ndarray, b: float) -> list[Item]:
    if not w.any():
        return []
    (left, right), (low, high) = chart.ranges
    ends = [(x, -(b + w[0] * x) / w[1]) for x in (left, right)] if w[1] else [(-b / w[0], y) for y in (low, high)]
    return [chart.add(ends, "path")]


def explain(
    X: Any,
    signs: Any,
    classes: Any,
    names: Any,
    start: Any,
    rate: float,
    at_zero: str,
    trials: list[Trial],
    found: Separation,
) -> Working:
    working, w, frames = Working(say("The perceptron"), code=Code.of(epoch)), start, Frames()
    working.conventions = [
        say(
            "Class {label} is y = +1, and the other y = −1. The rows are shown in order.",
            label=clipped(str(classes[-1])),
        )
        if signs.max() > 0
        else say("Every row has y = −1."),
        AT_ZERO[at_zero],
        say(
            "After a mistake, w ← w + ηyx and b ← b + ηy, with η = {rate}. A course that adds η(t − "
            "o)x, with t and o 0 or 1, does the same.",
            rate=rate,
        ),
    ]
    chart = working.add_scene(plane(X, signs, names or indexed("x", 2), classes)) if X.shape[1] == 2 else None
    epochs = range(1, len(found.mistakes) + 1)
    working.add_scene(
        curves(say("Mistakes"), (say("Epoch"), say("Mistakes")), epochs, [(None, found.mistakes)], floor=[0])
    )
    table = working.add_table(say("Updates"), ["#", say("Epoch"), say("Row"), "x", "y", "w·x + b", "w", "b"])
    first = Code.of(epoch).line("mistakes = 0")
    working.add_step(say("Start with w = {w} and b = {b}.", w=vector(w[:-1]), b=figure(w[-1])), line=first)

    def draw(w: np.ndarray, row: int | None) -> None:
        if chart:
            regions = chart.add_regions((chart.mesh() @ w[:2] + w[2] > 0) * 1, map(tint, (0, 1))) if w.any() else []
            frames.show(
                [
                    *regions,
                    *boundary(chart, w[:2], w[2]),
                    *([] if row is None else [chart.add_dot(X[row], "current", 4)]),
                ]
            )

    draw(w, None)
    for count, trial in enumerate(trials):
        x, y, lap = X[trial.row], int(signs[trial.row]), count // len(X) + 1
        where = say("Epoch {epoch}, row {row}, with y = {y}:", epoch=lap, row=trial.row + 1, y=f"{y:+}")
        net = formula(r"w \cdot x + b = ? = ?", weighted_sum(w[:-1], x, w[-1]), figure(trial.net))
        if trial.after is None:
            working.add_step(sentences(where, say("right, so nothing changes.")), net, line=trial.line)
        else:
            change = formula(r"? \times ?", rate, term(y))
            new_w = formula(r"w = ? + ? \times ? = ?", vector(w[:-1]), change, vector(x), vector(trial.after[:-1]))
            new_b = formula("b = ? + ? = ?", figure(w[-1]), change, figure(trial.after[-1]))
            working.add_step(sentences(where, say("a mistake.")), net, new_w, new_b, line=trial.line)
            w = trial.after
            table.add_row(
                [
                    len(table.rows) + 1,
                    lap,
                    trial.row + 1,
                    vector(x, 6),
                    f"{y:+}",
                    figure(trial.net),
                    vector(w[:-1], 6),
                    figure(w[-1]),
                ]
            )
        draw(w, trial.row)
    hidden = len(found.mistakes) - len(trials) // len(X)
    working.answer = [verdict(found), working.conventions[0]]
    working.add_step(
        sentences(say("{count:,} more epochs are not shown.", count=hidden) if hidden else None, working.answer[0]),
        line=Code.of(epoch).line("return"),
    )
    draw(np.append(found.weights, found.bias), None)
    return working


def verdict(found: Separation) -> Text:
    if found.status == "inseparable":
        return say("The classes are not linearly separable, so the perceptron would never stop.")
    facts = {"w": vector(found.weights), "b": number(figure(found.bias)), "count": sum(found.mistakes)}
    if found.status == "limit":
        return say("It still makes mistakes after {count:,} updates. So far, w = {w} and b = {b}.", **facts)
    return say("After {count:,} updates, w = {w} and b = {b} get every row right.", **facts)
