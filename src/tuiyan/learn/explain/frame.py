"""The empirical error as it is minimised."""

from typing import Any

import numpy as np

from tuiyan.core.language import say
from tuiyan.learn import frame
from tuiyan.learn.explain import plane
from tuiyan.learn.explain.words import point
from tuiyan.working import Working, formula
from tuiyan.working.figures import checkpoints, curves, percent, short, summed
from tuiyan.working.palette import tint
from tuiyan.working.timeline import Frames

SPACES = {"threshold": "w_0 + w_1 x_1", "line": "w_0 + w_1 x_1 + w_2 x_2"}
SPACES["quadratic"] = SPACES["line"] + " + w_3 x_1^2 + w_4 x_1 x_2 + w_5 x_2^2"
LOSSES = {
    "squared": "(f(x) - y)^2",
    "zero-one": r"[\mathrm{sign} \, f(x) \neq y]",
    "logistic": r"\ln(1 + e^{-y f(x)})",
    "cross-entropy": r"-t \ln p - (1 - t) \ln(1 - p), \; p = \sigma(f(x)), \; t = \frac{y + 1}{2}",
}


def explain(
    names: Any, X: np.ndarray, labels: np.ndarray, space: Any, loss: Any, optimiser: Any, *settings: Any
) -> tuple[dict, Working]:
    classes, codes = np.unique(labels, return_inverse=True)

    def lifted(points: np.ndarray) -> np.ndarray:
        return frame.features((points - X.mean(axis=0)) / np.where(X.std(axis=0), X.std(axis=0), 1), space)

    y, phi = np.where(codes == len(classes) - 1, 1.0, -1.0), lifted(X)
    working, frames = Working(say("Minimising the empirical error")), Frames()
    working.conventions = [
        say("y is 1 for {label}, and −1 otherwise.", label=str(classes[-1])),
        say("Here each column is standardized."),
    ]
    if loss in ("logistic", "cross-entropy"):
        working.conventions.append(
            say("With two classes, the logistic loss and the cross-entropy are one function, written two ways.")
        )
    chart = working.add_scene(plane.axes(say("Plane"), names, X))
    plane.scatter(chart, X, codes, classes)
    working.add_step(
        say("The hypothesis space: every function of this form. Its sign is the answer."),
        formula(f"f(x) = {SPACES[space]}"),
    )
    working.add_step(
        say("The loss on one point. Its mean over the points is the empirical error E."),
        formula(rf"\ell = {LOSSES[loss]}"),
    )
    table, mesh, path = working.add_table(say("Hypotheses"), [say("Tried"), "w", "E", say("Wrong")]), chart.mesh(), []
    for tried, w in frame.hypotheses(optimiser, phi, y, loss, *settings):
        path.append((tried, w, frame.losses(loss, phi @ w, y)[0].mean(), np.mean((phi @ w > 0) != (y > 0))))
        if path[-1][2] > 1e6:
            break
    for tried, w, error, wrong in (path[place] for place in [0, *checkpoints(len(path) - 1, 24)]):
        each = [formula("?", short(value)) for value in frame.losses(loss, phi[:5] @ w, y[:5])[0]]
        sentence = say("Hypothesis {number:,} gets {share} of the points wrong.", number=tried, share=percent(wrong))
        working.add_step(sentence, formula(r"E = \frac{1}{?}(?) = ?", len(y), summed(each, 4), short(error)))
        table.add_row([tried, point(w), short(error), percent(wrong)])
        signs = (lifted(mesh.reshape(-1, 2)) @ w > 0).reshape(mesh.shape[:2]).astype(int)
        frames.show(chart.add_regions(signs, [tint(0), tint(len(classes) - 1)]))
    counts, _, errors, wrongs = zip(*path, strict=True)
    working.add_scene(curves(say("Error"), (say("Tried"), ""), counts, [("E", errors), (say("Wrong"), wrongs)], 0))
    working.answer = [
        say(
            "E went from {first} to {last}. {share} of the points are wrong.",
            first=short(errors[0]),
            last=short(errors[-1]),
            share=percent(wrongs[-1]),
        )
    ]
    working.answer += working.conventions[:1] * (len(classes) > 2)
    if optimiser == "descent" and loss == "zero-one":
        working.answer.append(
            say("The 0-1 loss is flat almost everywhere, so the gradient is 0 and descent never moves.")
        )
    elif errors[-1] > errors[0]:
        working.answer.append(say("The descent diverges: lower the learning rate from {rate}.", rate=settings[1]))
    return {
        "status": "diverged" if errors[-1] > errors[0] else "fitted",
        "weights": path[-1][1],
        "empirical_error": errors[-1],
        "wrong": wrongs[-1],
    }, working
