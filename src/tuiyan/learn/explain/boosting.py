"""Boosting's working: the residuals, and the tree that is fitted to them, round by round."""

import itertools
from typing import Any

import numpy as np

from tuiyan.core.language import say
from tuiyan.learn.base import Data
from tuiyan.learn.explain.words import Words
from tuiyan.learn.trees import losses
from tuiyan.learn.trees.boosting import boost
from tuiyan.learn.trees.predictor import Predictor
from tuiyan.working import Code, Working, figures, formula
from tuiyan.working.figures import checkpoints, curves, sample, term
from tuiyan.working.scenes import Chart, Tree
from tuiyan.working.scenes.chart import around
from tuiyan.working.timeline import Frames

LISTED, DRAWN, TREES, SCORED = 12, 60, 3, 5000
STARTS = {
    losses.SQUARED: say("Begin with the mean."),
    losses.ABSOLUTE: say("Begin with the median."),
    losses.LOGISTIC: say("Begin with the log of the odds."),
    losses.SOFTMAX: say("Begin with the log of each class's share."),
}
LEAVES = {
    losses.SQUARED: say("A leaf holds the mean of its residuals, times the learning rate."),
    losses.ABSOLUTE: say(
        "A tree is fitted to the residuals' signs. A leaf holds their median, times the learning rate."
    ),
}


def explain(model: Any, data: Data) -> Working:
    """With classes, it follows the last one: y is 1 for that class, and the prediction is its probability."""
    kind, code, data = model._kind(), Code.of(boost), data[sample(len(data), SCORED)]
    is_classifier, outputs = kind >= losses.LOGISTIC, len(model.start_)
    truth = (data.y == len(model.classes_) - 1).astype(float) if is_classifier else data.y
    name = say("P({label})", label=str(model.classes_[-1])) if is_classifier else model._target_name
    places = 3 if is_classifier else 3 - int(np.floor(np.log10(abs(truth).max() or 1)))

    def short(value: float) -> float:
        """All to the same places, so that sums come out."""
        return round(float(value), max(places, 0)) + 0.0

    rule = LEAVES.get(
        kind, say("A leaf holds Σ(y − p) / Σp(1 − p), times the learning rate. It is added to the score F.")
    )
    working = Working(
        say("Gradient boosting"), [say("The learning rate is {rate}.", rate=model.learning_rate), rule], code=code
    )
    if is_classifier:
        working.conventions.append(say("y is 1 for {label}, and 0 otherwise.", label=str(model.classes_[-1])))
    picture = _Picture(working, model, data, truth, name)
    table = working.add_table(
        say("Residuals"), [say("Round"), "", *(f"#{row + 1}" for row in range(min(len(data), LISTED))), say("Loss")]
    )
    table.add_row(["", "y", *map(short, truth[:LISTED]), ""])
    scores, history, shown = np.tile(model.start_, (len(data), 1)), [], [0, *checkpoints(model.n_estimators_, 24)]
    for done, after in enumerate(itertools.chain([scores], model._staged_scores(data.X))):
        history.append(losses.mean_loss(kind, data.y, after, data.weights))
        if done in shown:
            predicted = model._chances(after)[:, -1] if is_classifier else after[:, 0]
            if done:
                words = Words(model, model.trees_[done * outputs - 1], data.X, holds_steps=True)
                split = (
                    say("splits first by {condition}", condition=words.conditions(1))
                    if len(words.nodes) > 1
                    else say("finds no split")
                )
                sentence = say(
                    "Round {number}: a tree fitted to the residuals {split}. Add it. For the first row:",
                    number=done,
                    split=split,
                )
                step = formula(
                    "F_{?} = ? + ? = ?",
                    done,
                    short(scores[0, -1]),
                    term(short(after[0, -1]) - short(scores[0, -1])),
                    short(after[0, -1]),
                )
                working.add_step(sentence, step, line=code.line("booster.add"))
                if done <= TREES:
                    words.show(working.add_scene(Tree(say("Tree {number}", number=done))))
            else:
                working.add_step(STARTS[kind], formula("F_0 = ?", short(after[0, -1])), line=code.line("for _ in"))
            table.add_row(
                [done, "p" if is_classifier else "F", *map(short, predicted[:LISTED]), figures.short(history[-1])]
            )
            picture.show(done, predicted)
            link = r"\frac{1}{1 + e^{-F}}" if outputs == 1 else r"\mathrm{softmax}(F)"
            squashed = [formula(f"p = {link} = ?", short(predicted[0]))] * is_classifier
            residual = formula(
                "r = ? - ? = ?", short(truth[0]), term(short(predicted[0])), short(truth[0] - predicted[0])
            )
            working.add_step(
                say("The residuals are what is still unexplained. For the first row:"),
                *squashed,
                residual,
                line=code.line("differentiate"),
            )
            table.add_row([done, "r", *map(short, (truth - predicted)[:LISTED]), ""])
        scores = after
    working.add_scene(
        curves(say("Loss"), (say("Round"), say("Loss on the training rows")), range(len(history)), [(None, history)], 0)
    )
    working.answer = [
        say(
            "In {count:,} {count:round|rounds}, the loss on the training rows fell from {first} to {last}.",
            count=len(history) - 1,
            first=figures.short(history[0]),
            last=figures.short(history[-1]),
        )
    ]
    return working


class _Picture:
    """Against the only column, if that is all there is; otherwise the rows stand in order of their targets."""

    def __init__(self, working: Working, model: Any, data: Data, truth: np.ndarray, name: Any) -> None:
        self.model, self.rows, column = model, sample(len(data), DRAWN), model.schema_.columns[0]
        self.is_curve = data.X.shape[1] == 1 and column.kind == "number" and not np.isnan(data.X).any()
        self.ys = truth[self.rows]
        self.xs = data.X[self.rows, 0] if self.is_curve else np.argsort(np.argsort(self.ys, kind="stable")) + 1
        legend = [("series0", "y"), ("path", say("prediction")), ("fault", say("residual"))]
        names = (column.name if self.is_curve else say("Rows, in order of y"), name)
        self.chart, self.frames = (
            working.add_scene(Chart(say("Fit"), names, around(self.xs), around(self.ys), legend)),
            Frames(),
        )
        for point in zip(self.xs, self.ys, strict=True):
            self.chart.add_dot(point, "series0")

    def show(self, rounds: int, predicted: np.ndarray) -> None:
        predicted, model = predicted[self.rows], self.model
        line = np.column_stack([self.xs, predicted])[np.argsort(self.xs)]
        if self.is_curve:
            xs = np.linspace(*self.chart.ranges[0], 260)
            scores = np.tile(model.start_, (len(xs), 1))
            if rounds:
                Predictor(model.trees_[: rounds * len(model.start_)]).add(xs[:, None], scores, model.engine)
            line = np.column_stack([xs, model._chances(scores)[:, -1] if hasattr(model, "classes_") else scores[:, 0]])
        sticks = np.column_stack([self.xs, self.ys, self.xs, predicted])
        self.frames.show([self.chart.add_segments(sticks, "fault"), self.chart.add(line, "path")])
