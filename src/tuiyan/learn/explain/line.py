"""A straight line three ways: by trying a grid, by least squares and by gradient descent."""

import itertools
from typing import Any

import numpy as np

from tuiyan.core.language import say
from tuiyan.learn.base import Data
from tuiyan.learn.explain import plane
from tuiyan.learn.explain.linear import descent_step
from tuiyan.learn.linear.centred import Centred
from tuiyan.learn.linear.descent import DIVERGED, Walker, descend, divergence, safe_rate
from tuiyan.learn.linear.squares import least_squares
from tuiyan.working import Code, Working, formula
from tuiyan.working.figures import checkpoints, curves, sample, short, summed, term
from tuiyan.working.palette import HEATS, heat
from tuiyan.working.scenes import Chart
from tuiyan.working.scenes.chart import around
from tuiyan.working.timeline import Frames

MOST_TERMS = 4


class LineStory:
    """`factor` is what the mean squared error is multiplied by in L: ½ or 1."""

    def __init__(self, title: Any, names: tuple[Any, Any], x: np.ndarray, y: np.ndarray, factor: float) -> None:
        self.x, self.y, self.factor, self.data = x, y, factor, Data(x[:, None], y, None)
        problem = Centred(self.data, True)
        slope = least_squares(problem)
        self.best = self.line = float(slope[0]), float(problem.intercept(slope))
        convention = (
            say("The loss L is half the mean squared error.")
            if factor < 1
            else say("The loss L is the mean squared error.")
        )
        self.working, self.frames, self.has_diverged = Working(title, [convention]), Frames(), False
        self.chart = self.working.add_scene(plane.axes(say("Fit"), names, np.column_stack([x, y])))
        plane.scatter(self.chart, np.column_stack([x, y]), None)
        self.table = self.working.add_table(say("Steps"), ["#", "w", "b", "L"])
        self.moments = x.mean(), y.mean(), x.var(), np.mean((x - x.mean()) * (y - y.mean())), y.var()

    def loss(self, w: Any, b: Any) -> Any:
        x_mean, y_mean, xx, xy, yy = self.moments
        return self.factor * np.maximum(w * w * xx - 2 * w * xy + yy + (w * x_mean + b - y_mean) ** 2, 0)

    def _surface(self, ws: Any, bs: Any) -> None:
        w, b = self.best
        spans = [
            (min(values) - 0.3 * room, max(values) + 0.3 * room)
            for values in ([*ws, w], [*bs, b])
            if (room := np.ptp(values) or 1)
        ]
        self.surface = self.working.add_scene(
            Chart(
                say("Loss surface"), ("w", "b"), around(spans[0]), around(spans[1]), [("series2", say("least squares"))]
            )
        )
        heights = (self.loss(*self.surface.mesh(193).transpose(2, 0, 1)) - self.loss(w, b)).clip(0) ** 0.25
        bands = (heights / (heights.max() or 1) * 2 * HEATS).round().astype(int)
        self.surface.add_regions(bands, [heat(1 - band / HEATS) for band in range(2 * HEATS + 1)])
        self.surface.add_dot(self.best, "series2", 5)

    def _show(self, number: Any, w: float, b: float) -> None:
        self.line, ends, rows = (w, b), np.array(self.chart.ranges[0]), sample(len(self.x), 60)
        sticks = np.column_stack([self.x, self.y, self.x, w * self.x + b])[rows]
        marks = [
            self.chart.add_segments(sticks, "fault"),
            self.chart.add_segments([np.column_stack([ends, w * ends + b])], "path"),
        ]
        self.frames.show([*marks, self.surface.add_dot((w, b), "current", 6)])
        self.table.add_row([number, short(w, 4), short(b, 4), short(self.loss(w, b), 4)])

    def _loss_formula(self, w: float, b: float) -> Any:
        pairs = zip(self.x[: MOST_TERMS + 1], self.y, strict=False)
        terms = [formula(r"(? \times ? + ? - ?)^2", short(w), term(x), term(b), term(y)) for x, y in pairs]
        return formula(
            r"L = \frac{1}{?}(?) = ?", round(len(self.x) / self.factor), summed(terms, 3), short(self.loss(w, b), 4)
        )

    def by_grid(self, ws: np.ndarray, bs: np.ndarray) -> None:
        self._surface(ws[[0, -1]], bs[[0, -1]])
        losses = self.loss(ws[:, None], bs)
        self.working.add_step(say("Try every pair of {ws} values of w and {bs} of b.", ws=len(ws), bs=len(bs)))
        for row in sample(len(ws), 41):
            w, b = ws[row], bs[losses[row].argmin()]
            self.working.add_step(
                say("With w = {w}, the best b is {b}.", w=short(w), b=short(b)), self._loss_formula(w, b)
            )
            self.surface.add([(w, bs[0]), (w, bs[-1])], "dropped").appear()
            self.surface.add_dot((w, b), "black", 2).appear()
            self._show(row + 1, w, b)
        row, column = np.unravel_index(losses.argmin(), losses.shape)
        self.working.add_step(
            say("The least loss of all {count:,} pairs:", count=losses.size), self._loss_formula(ws[row], bs[column])
        )
        self._show("✓", ws[row], bs[column])

    def by_least_squares(self) -> None:
        (w, b), (x_mean, y_mean, xx, xy, _), count, add = self.best, self.moments, len(self.x), self.working.add_step
        self._surface([0, 2 * w], [0, 2 * b])
        means = [
            formula(rf"\bar{{{name}}} = \frac{{?}}{{?}} = ?", short(mean * count), count, short(mean, 4))
            for name, mean in (("x", x_mean), ("y", y_mean))
        ]
        add(say("Where both derivatives of L are 0, the line passes through the means."), *means)
        slope = formula(
            r"w = \frac{\sum (x - \bar{x})(y - \bar{y})}{\sum (x - \bar{x})^2} = \frac{?}{?} = ?",
            short(xy * count),
            short(xx * count),
            short(w, 4),
        )
        add(
            *(say("The slope:"), slope)
            if w or np.ptp(self.x)
            else (say("x never varies, so the slope is taken as 0."),)
        )
        add(
            say("The intercept:"),
            formula(
                r"b = \bar{y} - w \bar{x} = ? - ? \times ? = ?",
                short(y_mean, 4),
                term(w, 4),
                term(x_mean, 4),
                short(b, 4),
            ),
            self._loss_formula(w, b),
        )
        self._show("✓", w, b)

    def by_descent(self, model: Any, steps: int, start: tuple[float, float]) -> None:
        """The model minimises half the squared error, so for the whole its rate is twice ours."""
        walker, path, batches = Walker(model, self.data), [start], []
        walker.weights.w[:], walker.weights.b[:] = start
        rate, limit = walker.rate / (2 * self.factor), DIVERGED * max(self.loss(*start), self.loss(0, 0))
        for first in itertools.islice(
            (first for _ in walker.epochs() for first in range(0, len(self.x), walker.batch_size)), steps
        ):
            walker.take(first, first + walker.batch_size)
            batches.append(
                walker.order[first : first + walker.batch_size].copy()
                if len(path) <= 30 or walker.batch_size < 100
                else walker.order
            )
            path.append((float(walker.weights.w[0, 0]), float(walker.weights.b[0])))
            if not self.loss(*path[-1]) <= limit:
                break
        losses, safe = self.loss(*np.transpose(path)), safe_rate(model, self.data, walker.batch_size)
        self.has_diverged = (
            bool(
                losses[-1] > 2 * max(losses[0], self.loss(0, 0))
                or (walker.batch_size == len(self.x) and not model.momentum and losses[-1] > losses[0] * (1 + 1e-9))
            )
            and walker.rate > safe
        )
        self._surface(*np.transpose(path[:4] if self.has_diverged else path))
        self.working.code = code = Code.of(descend)
        self.working.conventions.append(
            say(
                "The learning rate η is {rate}, and a batch has {size} {size:row|rows}.",
                rate=short(rate, 4),
                size=walker.batch_size,
            )
        )
        self.working.add_step(
            say("Begin at w = {w}, b = {b}.", w=start[0], b=start[1]),
            self._loss_formula(*start),
            line=code.line("total = 0"),
        )
        self._show(0, *start)
        for before, step in itertools.pairwise([0, *checkpoints(len(batches), 45)]):
            formulas = self._step(
                batches[step - 1], rate, model.momentum, [path[max(step - 2, 0)], *path[step - 1 : step + 1]]
            )
            self.working.add_step(
                say("Step {number:,}: move against the gradient.", number=step), *formulas, line=code.line("model.move")
            )
            self.surface.add(np.array(path[before : step + 1])[sample(step + 1 - before, 80)], "black").appear()
            self._show(step, *path[step])
        self.working.add_scene(curves(say("Loss"), (say("Step"), "L"), range(len(path)), [(None, losses)], 0))
        if self.has_diverged:
            self.working.answer.append(divergence(short(rate, 4), safe / (2 * self.factor)))

    def _step(self, rows: np.ndarray, rate: float, momentum: float, points: list[tuple[float, float]]) -> list[Any]:
        (w, b), x = points[1], self.x[rows]
        errors, formulas = w * x + b - self.y[rows], []
        for name, (earlier, old, new), inputs in zip("wb", np.transpose(points), (x, None), strict=True):
            push = formula(r"? \times ?", momentum, term(old - earlier, 4)) if momentum else None
            formulas += descent_step(name, errors, inputs, old, new, rate, times=round(2 * self.factor), push=push)
        return formulas

    def conclude(self) -> None:
        w, b = self.line
        if not self.has_diverged:
            self.working.answer.append(
                say("w = {w}, b = {b}, with loss {loss}.", w=short(w, 4), b=short(b, 4), loss=short(self.loss(w, b), 4))
            )
        if self.line != self.best:
            w, b = self.best
            self.working.answer.append(
                say(
                    "Least squares gives w = {w}, b = {b}, with loss {loss}.",
                    w=short(w, 4),
                    b=short(b, 4),
                    loss=short(self.loss(w, b), 4),
                )
            )
