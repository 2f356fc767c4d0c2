"""Logistic regression on one or two columns, step by step."""

from typing import Any

import numpy as np
from scipy import special

from tuiyan.core.language import say, sentences
from tuiyan.learn.base import Data
from tuiyan.learn.explain import linear, plane
from tuiyan.learn.explain.words import point
from tuiyan.working import Formula, Working, formula
from tuiyan.working.figures import checkpoints, curves, percent, short
from tuiyan.working.palette import series
from tuiyan.working.scenes import Chart
from tuiyan.working.timeline import Frames

MOST_TOLD, MOST_WEIGHTS = 24, 3
Path = list[tuple[np.ndarray, np.ndarray]]  # The coefficients and intercepts, at the start and after each step.


def explain(model: Any, X: np.ndarray, y: np.ndarray, path: Path, rate: float | None) -> Working:
    """With a `rate`, the path is that of plain gradient descent, and each step's arithmetic is shown."""
    codes, working, frames = model.classes_.searchsorted(y), Working(say("Logistic regression")), Frames()
    data = model._as_vectors(Data(X, codes, None))
    working.conventions = [say("Here each column is standardized.")] * model.standardize
    if len(model.classes_) == 2:
        working.conventions.append(say("y is 1 for {label}, and 0 otherwise.", label=str(model.classes_[-1])))
    else:
        working.conventions.append(say("The weights shown are those of {label}.", label=str(model.classes_[-1])))
    show = _picture(working, model, X, codes)
    working.add_step(*linear.objective(model))
    working.add_step(
        say("Each step goes against the gradient, as far as the curvature suggests.")
        if rate is None
        else say("Each step goes against the gradient, with the learning rate {rate}.", rate=rate),
        formula(r"\nabla_w = \frac{1}{n} \sum (p - y) x + \frac{w}{Cn}"),
    )
    table, losses = working.add_table(say("Steps"), ["#", "w", "b", say("Cross-entropy")]), {}
    for step in [0, *checkpoints(len(path) - 1, MOST_TOLD)]:
        w, b = path[step]
        chances = model._chances(data.X @ w.T + b)
        losses[step] = -np.log(np.maximum(chances[np.arange(len(y)), codes], 1e-300)).mean()
        said = sentences(
            say("After step {number}, the cross-entropy is {loss}.", number=step, loss=short(losses[step]))
            if step
            else say("At the start, the cross-entropy is {loss}.", loss=short(losses[step])),
            say("It gets {share} of these points right.", share=percent(np.mean(chances.argmax(axis=1) == codes))),
        )
        working.add_step(said, *(_update(model, data, path[step - 1 : step + 1], rate) if step and rate else ()))
        table.add_row([step, point(w[-1], 4), short(b[-1], 4), short(losses[step], 4)])
        frames.show(show(model._at(w, b)))
    working.add_scene(
        curves(say("Loss"), (say("Step"), say("Cross-entropy")), list(losses), [(None, list(losses.values()))], 0)
    )
    working.answer = [said, *linear.equations(model), *linear.separation(model, data)]
    if rate and losses[len(path) - 1] > 1.05 * min(losses.values()):
        working.answer.append(say("The descent diverges: lower the learning rate from {rate}.", rate=rate))
    working.add_step(say("For the first row:"), *linear.row_through(model, data.X[0]))
    return working


def _picture(working: Working, model: Any, X: np.ndarray, codes: np.ndarray) -> Any:
    """Returns what draws a stage of the model: its regions or, against one column, its probabilities."""
    names, last = model.schema_.names, len(model.classes_) - 1
    if X.shape[1] == 2:
        chart = working.add_scene(plane.axes(say("Plane"), names, X))
        plane.scatter(chart, X, codes, model.classes_)
        return lambda stage: plane.regions(chart, stage)
    points = np.column_stack([X, (codes == 1) * (last == 1)])
    chart = working.add_scene(Chart(say("Fit"), (names[0], say("Probability")), plane.span(X), (0, 1)))
    plane.scatter(chart, points, codes, model.classes_, is_editable=False)
    xs, drawn = np.linspace(*chart.ranges[0], 200)[:, None], range(last == 1, min(last + 1, 8))
    return lambda stage: [chart.add(np.column_stack([xs, stage.predict_proba(xs)[:, k]]), series(k)) for k in drawn]


def _update(model: Any, data: Data, steps: Path, rate: float) -> list[Formula]:
    """Of the last class's first few weights, and its intercept."""
    (w, b), (new_w, new_b) = steps
    scores, formulas = data.X @ w.T + b, []
    chances = special.expit(scores) if model.multi_class == "ovr" else model._chances(scores)
    errors = chances[:, -1] - (data.y == len(model.classes_) - 1)
    for j, (old, new) in enumerate(zip(w[-1, :MOST_WEIGHTS], new_w[-1], strict=False)):
        pull = old / (model.C * len(data))
        formulas += linear.descent_step(f"w_{j + 1}", errors, data.X[:, j], old, new, rate, pull=pull)
    return formulas + linear.descent_step("b", errors, None, b[-1], new_b[-1], rate)
