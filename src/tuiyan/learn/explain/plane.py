"""A model on two columns, or a curve on one, drawn as it is built."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from tuiyan.core.language import Text, say, sentences
from tuiyan.learn import catalogue
from tuiyan.learn.base import Data
from tuiyan.learn.linear.logistic import LogisticRegression
from tuiyan.learn.trees import pruning
from tuiyan.learn.trees.boosting import GradientBoosting
from tuiyan.learn.trees.decision import DecisionTree
from tuiyan.learn.trees.forest import RandomForest
from tuiyan.working import Handle, Working
from tuiyan.working.figures import MOST_DOTS, checkpoints, clipped, percent, sample, short
from tuiyan.working.palette import series, tint
from tuiyan.working.scenes import Chart
from tuiyan.working.scenes.chart import BOTTOM, HEIGHT, LEFT, RIGHT, TOP, WIDTH, Range, around
from tuiyan.working.timeline import Frames

STAGES, UNEVEN = 12, 6
PLOT = np.array([WIDTH - LEFT - RIGHT, HEIGHT - TOP - BOTTOM])


def span(values: np.ndarray) -> Range:
    """Points that are placed by hand lie from 0 to 10, and the axes should hold still as they come and go."""
    is_spread = np.ptp(values) > 4 or len(values) < 12 < 3 * values.max()
    return (0, 10) if values.min() >= 0 and values.max() <= 10 and is_spread else around(values)


def axes(title: Text, names: tuple[Any, Any], points: np.ndarray, is_even: bool = False) -> Chart:
    """If `is_even`, distances and angles look as they are, unless that would flatten the points to a line."""
    ranges = np.array([span(points[:, 0]), span(points[:, 1])], float)
    units = np.ptp(ranges, axis=1) / PLOT
    if is_even and units.max() < UNEVEN * units.min():
        ranges = ranges.mean(axis=1)[:, None] + np.outer(PLOT * units.max(), (-0.5, 0.5))
    return Chart(title, names, *map(tuple, ranges))


def regions(chart: Chart, model: Any) -> list[Any]:
    mesh = chart.mesh()
    codes = model.predict_proba(mesh.reshape(-1, 2)).argmax(axis=1).reshape(mesh.shape[:2])
    return chart.add_regions(codes, map(tint, range(len(model.classes_))))


def scatter(
    chart: Chart, points: np.ndarray, codes: np.ndarray | None, labels: Any = (), is_editable: bool = True
) -> list[Any]:
    """Classes differ in shape as well as colour. A code of −1 is no class."""
    chart.legend = [
        (series(code), clipped(label if isinstance(label, Text) else str(label)))
        for code, label in enumerate(labels[:8])
    ]
    is_editable, dots = is_editable and len(points) <= MOST_DOTS, []
    chart.handle = Handle("click", "plane") if is_editable else None
    for row in sample(len(points)).tolist():
        code = 0 if codes is None else int(codes[row])
        dots.append(
            chart.add_dot(
                points[row],
                series(code) if code >= 0 else "closed",
                5 if len(points) < 150 else 3,
                code % 2 == 1 and code > 0,
            )
        )
        dots[-1].handle = Handle("draw", f"point {row}") if is_editable else None
    return dots


def explain(model: Any, names: tuple[Any, Any], X: np.ndarray, y: np.ndarray) -> Working:
    classes, title = getattr(model, "classes_", None), catalogue.title_of(model)
    points = X if classes is not None else np.column_stack([X, y])
    working, frames = Working(title), Frames()
    chart = working.add_scene(axes(say("Plane"), names, points))
    scatter(chart, points, None if classes is None else np.searchsorted(classes, y), () if classes is None else classes)
    working.add_step(say("There are {count:,} points.", count=len(X)))
    for sentence, stage in _stages(model, X, y):
        predicted = stage.predict(X)
        if classes is None:
            score = say("The RMSE on these points is {error}.", error=short(np.mean((predicted - y) ** 2) ** 0.5))
        else:
            score = say("It gets {share} of these points right.", share=percent(np.mean(predicted == y)))
        working.add_step(sentences(sentence, score))
        if classes is None:
            xs = np.linspace(*chart.ranges[0], 400)
            frames.show([chart.add(np.column_stack([xs, stage.predict(xs[:, None])]), "path")])
        else:
            frames.show(regions(chart, stage))
    working.answer = [working.steps[-1].sentence]
    return working


def _stages(model: Any, X: np.ndarray, y: np.ndarray) -> Iterator[tuple[Text, Any]]:
    """The model as it stood along the way."""
    stage = copy.copy(model)
    if isinstance(model, DecisionTree):
        tree, parents = model.trees_, model.trees_.parents()
        depths = np.zeros(len(parents), int)
        for node in range(1, len(parents)):
            depths[node] = depths[parents[node]] + 1
        for depth in checkpoints(depths.max(), STAGES) or [0]:
            stage._keep(pruning.pruned(tree, (depths < depth) * (2.0 * len(parents)) * (tree.nodes["child"] > 0)))
            yield (
                say(
                    "To depth {depth}, the tree has {leaves:,} {leaves:leaf|leaves}.",
                    depth=depth,
                    leaves=stage.get_n_leaves(),
                ),
                stage,
            )
    elif isinstance(model, RandomForest | GradientBoosting):
        each = len(getattr(model, "start_", [0]))
        for count in checkpoints(len(model.trees_) // each, STAGES):
            stage._keep(model.trees_[: count * each])
            yield say("With {count:,} {count:tree|trees}.", count=count * each), stage
    elif isinstance(model, LogisticRegression):
        path = model._path(model._as_vectors(Data(X, model.classes_.searchsorted(y), None)))
        for step in checkpoints(len(path) - 1, STAGES) or [0]:
            stage = model._at(*path[step])
            loss = -np.log(np.maximum(stage.predict_proba(X)[y[:, None] == model.classes_], 1e-300)).mean()
            yield say("After step {number}, the cross-entropy is {loss}.", number=step, loss=short(loss)), stage
    else:
        yield say("The model is fitted."), model
