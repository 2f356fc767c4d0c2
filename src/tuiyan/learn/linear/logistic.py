"""Logistic and softmax regression: the mean of −ln p(y), plus ‖w‖² / 2Cn."""

import collections
import copy
import functools
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.class_weight import compute_class_weight

from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.core.threads import blas_on_one_thread
from tuiyan.learn.base import Data
from tuiyan.learn.linear.descent import SGDClassifier, Walker
from tuiyan.learn.linear.model import LinearClassifier
from tuiyan.learn.schema import as_input_errors

MEMORY = 10  # Steps from which the curvature is corrected.
FULL_CURVATURE, CURVATURE_BY_CLASS = 450, 1000  # The most weights, and the most columns.
SAMPLED_ROWS_A_WEIGHT = 16


def minimise(objective: "LogLoss", tolerance: float, most_steps: int) -> Iterator[np.ndarray]:
    """Newton's method with a cheap guess at the curvature, which the last few steps correct (L-BFGS)."""
    w, history = objective.start(), collections.deque[Any](maxlen=MEMORY if objective.is_dense else MEMORY // 2)
    scores = objective.scores(w)
    loss, chances = objective.value(w, scores)
    gradient = objective.gradient(w, chances)
    for number in range(most_steps):
        if objective.is_time_for_curvature(number):
            divide = objective.curvature(chances)
        direction = -_corrected(gradient, divide, history)
        slope, change, length = np.vdot(gradient, direction), objective.scores(direction), 1.0
        while True:  # Shorten the step until the loss falls enough.
            found = objective.value(w + length * direction, scores + length * change)
            if not found[0] > loss + 1e-4 * length * slope:
                break
            if (length := length / 3) < 1e-12:
                return
        w, scores, (loss, chances), before = w + length * direction, scores + length * change, found, gradient
        yield w
        if -slope <= 2 * tolerance:  # The fall that Newton's method still expects.
            return
        gradient = objective.gradient(w, chances)
        if (bend := length * np.vdot(direction, gradient - before)) > 0:
            history.append((length * direction, gradient - before, bend))
    warnings.warn("Logistic regression has not converged: raise max_iter.", ConvergenceWarning, stacklevel=2)


def _corrected(gradient: np.ndarray, divide: Callable[[np.ndarray], np.ndarray], history: Any) -> np.ndarray:
    vector, shares = gradient.copy(), []
    for step, turn, bend in reversed(history):
        shares.append(np.vdot(step, vector) / bend)
        vector -= shares[-1] * turn
    vector = divide(vector)
    if history:
        _, turn, bend = history[-1]
        vector *= bend / np.vdot(turn, divide(turn))
    for (step, turn, bend), share in zip(history, reversed(shares), strict=True):
        vector += (share - np.vdot(turn, vector) / bend) * step
    return vector


class LogLoss:
    """Weights have a row for each score, ending in the intercept. Scores and chances have a column for each row of X.
    Inside, X is taken less its means, which keeps the intercept apart from the rest.
    """

    def __init__(self, data: Data, y: np.ndarray, outputs: int, C: float, fit_intercept: bool) -> None:
        self.X, self.y, self.outputs, self.has_intercept = data.X, y, outputs, fit_intercept
        self.shares, self.penalty = data.all_weights / data.all_weights.sum(), 1 / (C * data.all_weights.sum())
        self.means = self.shares @ data.X * fit_intercept
        self.own = y * len(y) + np.arange(len(y))  # Where each row's own class is.
        self.size = outputs * (data.X.shape[1] + 1)
        self.is_dense = not sparse.issparse(data.X) and data.X.shape[1] <= CURVATURE_BY_CLASS

    def start(self) -> np.ndarray:
        w = np.zeros((self.outputs, self.X.shape[1] + 1))
        logs = np.log(np.maximum(np.bincount(self.y, self.shares, max(self.outputs, 2)), 1e-12)) * self.has_intercept
        w[:, -1] = logs - logs.mean() if self.outputs > 1 else logs[1] - logs[0]
        return w

    def intercepts(self, w: np.ndarray) -> np.ndarray:
        return w[:, -1] - w[:, :-1] @ self.means

    def scores(self, w: np.ndarray) -> np.ndarray:
        return np.add(w[:, :-1] @ self.X.T, self.intercepts(w)[:, None], order="C")

    def value(self, w: np.ndarray, scores: np.ndarray) -> tuple[float, np.ndarray]:
        if self.outputs == 1:
            totals = np.exp(np.minimum(-scores, 700))
            losses, chances = (
                np.log1p(totals[0]) + (1 - self.y) * scores[0] + np.maximum(-scores[0] - 700, 0),
                1 / (1 + totals),
            )
        else:
            scores = scores - scores.max(axis=0)
            own, chances = scores.ravel()[self.own], np.exp(scores, out=scores)
            totals = chances.sum(axis=0)
            losses = np.log(totals) - own
            chances /= totals
        return self.shares @ losses + self.penalty / 2 * np.vdot(w[:, :-1], w[:, :-1]), chances

    def gradient(self, w: np.ndarray, chances: np.ndarray) -> np.ndarray:
        errors = (chances - self.y if self.outputs == 1 else chances) * self.shares
        if self.outputs > 1:
            errors.ravel()[self.own] -= self.shares
        totals = errors.sum(axis=1, keepdims=True)
        return np.concatenate(
            [errors @ self.X - totals * self.means + self.penalty * w[:, :-1], totals * self.has_intercept], axis=1
        )

    def is_time_for_curvature(self, step: int) -> bool:
        if not self.is_dense:
            return step == 0
        return (
            (self.size < 40 and step % 2 == 0)
            or step in (0, 2, 5)
            or (step > 8 and step % 4 == 1 and self.size <= FULL_CURVATURE)
            or step % 16 == 0
        )

    def curvature(self, chances: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """Division by about the Hessian: of a sample of rows; if that is too large, class by class, or its diagonal."""
        spreads, width = chances * (1 - chances) * self.shares, self.X.shape[1] + 1
        ridge = np.append(np.full(width - 1, self.penalty), 0 if self.has_intercept else 1)
        if not self.is_dense:
            squares = spreads @ (self.X.power(2) if sparse.issparse(self.X) else self.X**2)
            totals = spreads.sum(axis=1, keepdims=True)
            diagonal = (
                np.concatenate([np.maximum(squares - totals * self.means**2, 1e-9 * squares), totals], axis=1) + ridge
            )
            diagonal[:, :-1] = np.sqrt(diagonal[:, :-1] * np.median(diagonal[:, :-1]))  # In full, it overshoots.
            return functools.partial(np.multiply, 1 / (diagonal + 1e-300))
        rows, weights = _sample(spreads.sum(axis=0), SAMPLED_ROWS_A_WEIGHT * min(self.size, 100 + width // 4) + 500)
        X = np.column_stack([self.X[rows] - self.means, np.full(len(rows), float(self.has_intercept))])
        X *= np.sqrt(weights * self.shares[rows])[:, None]
        p = chances[:, rows]
        if self.outputs == 1 or self.size > FULL_CURVATURE:
            rooted = (X * np.sqrt(each)[:, None] for each in p * (1 - p))
            inverses = np.array([_inverse(each.T @ each + np.diag(ridge)) for each in rooted])
            return lambda vector: np.matmul(inverses, vector[:, :, None])[:, :, 0]
        joint = (p[:, None] * np.ascontiguousarray(X.T)).reshape(-1, len(X)).T
        hessian = -(joint.T @ joint)
        for k, own in enumerate(np.split(joint.T @ X, self.outputs)):
            hessian[k * width : (k + 1) * width, k * width : (k + 1) * width] += own + np.diag(ridge)
        hessian[width - 1 :: width, width - 1 :: width] += 0.1  # Adding to every intercept changes nothing.
        inverse = _inverse(hessian)
        return lambda vector: (inverse @ vector.ravel()).reshape(vector.shape)


def descent_path(model: "LogisticRegression", data: Data, rate: float, steps: int) -> list[Any]:
    """Plain gradient descent from 0 on the model's objective, as it is done by hand."""
    runs, alpha = [], 1 / (model.C * len(data))
    if rate * alpha >= 1:
        raise InputError(say("The descent diverges: lower the learning rate from {rate}.", rate=rate), "learning_rate")
    descent = SGDClassifier(alpha=alpha, batch_size=None, eta0=rate, learning_rate="constant", max_iter=steps)
    for y, outputs in model._problems(data):
        descent.classes_ = np.arange(max(outputs, 2))
        walker = Walker(descent, Data(data.X, y, None))
        runs.append([walker.weights.current()])
        for step in walker.epochs():
            walker.take(0, len(data))
            runs[-1].append(walker.weights.current())
            report(say("Step {number:,}", number=step))
    return side_by_side(runs)


def side_by_side(runs: list[list[tuple[np.ndarray, np.ndarray]]]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Several problems' weights as one model's, step by step. One that is solved sooner stays where it is."""
    steps = ([run[min(step, len(run) - 1)] for run in runs] for step in range(max(map(len, runs))))
    return [(np.concatenate([w for w, _ in step]), np.concatenate([b for _, b in step])) for step in steps]


def _sample(importance: np.ndarray, count: int) -> tuple[np.ndarray, Any]:
    """Rows drawn in proportion to their importance, and weights that make up for it."""
    if len(importance) <= 2 * count:
        return np.arange(len(importance)), 1.0
    importance = importance + 1e-300
    ends = np.cumsum(importance)
    rows, times = np.unique(np.searchsorted(ends, (np.arange(count) + 0.5) * (ends[-1] / count)), return_counts=True)
    return rows, times * (ends[-1] / count) / importance[rows]


def _inverse(matrix: np.ndarray) -> np.ndarray:
    scales = np.sqrt(np.where(matrix.diagonal() > 1e-30, matrix.diagonal(), 1))
    scaled = matrix / scales / scales[:, None] + 1e-9 * np.eye(len(matrix))
    return np.linalg.inv(scaled) / scales / scales[:, None]  # Not SciPy's: its BLAS threads would fight NumPy's.


@dataclass(kw_only=True, eq=False, repr=False)
class LogisticRegression(LinearClassifier):
    """Minimises the mean of −ln p(y), plus ‖w‖² / 2Cn. Unlike scikit-learn's, it has one solver and only the L2
    penalty.

    - `C`: 1 over the strength of the penalty; inf for none.
    - `multi_class`: "multinomial" (softmax), or "ovr" for each class against the rest.
    - `tol`: stop when the objective is expected to fall by less than tol².
    - `degree`: add the powers and products of the columns. `coef_` goes with `vector_names()`.
    """

    C: float = 1.0
    multi_class: Literal["multinomial", "ovr"] = "multinomial"
    tol: float = 1e-4
    max_iter: int = 1000
    class_weight: Any = None
    random_state: Any = None  # Nothing here is random.

    def _fit_vectors(self, data: Data) -> None:
        with blas_on_one_thread(data.X.size < 10**6):
            runs = [collections.deque(enumerate(steps, 1), maxlen=1)[0] for steps in self._runs(data)]
        self.n_iter_ = np.array([max(count for count, _ in runs)])
        self.coef_, self.intercept_ = (np.concatenate([found[part] for _, found in runs]) for part in (0, 1))

    def _path(self, data: Data) -> list[tuple[np.ndarray, np.ndarray]]:
        """The coefficients and intercepts, at the start and after each step."""
        return side_by_side(list(map(list, self._runs(data))))

    def _at(self, coefficients: np.ndarray, intercepts: np.ndarray) -> "LogisticRegression":
        stage = copy.copy(self)
        stage.coef_, stage.intercept_ = coefficients, intercepts
        return stage

    def _problems(self, data: Data) -> list[tuple[np.ndarray, int]]:
        """The classes of each problem to be solved, and how many scores it needs."""
        count = len(self.classes_)
        if one_of("multi_class", self.multi_class, ("multinomial", "ovr")) == "ovr" and count > 2:
            return [((data.y == k).astype(np.intp), 1) for k in range(count)]
        return [(data.y, count if count > 2 else 1)]

    def _runs(self, data: Data) -> Iterator[Iterator[tuple[np.ndarray, np.ndarray]]]:
        """For each problem that is solved: its coefficients and intercepts, at the start and after each step."""
        if self.class_weight is not None:
            with as_input_errors("class_weight"):
                each = compute_class_weight(
                    self.class_weight, classes=self.classes_, y=self.classes_[data.y], sample_weight=data.weights
                )
            data = Data(data.X, data.y, data.all_weights * each[data.y])
        for y, outputs in self._problems(data):
            yield self._steps(LogLoss(data, y, outputs, in_range("C", self.C, 1e-30), self.fit_intercept))

    def _steps(self, objective: LogLoss) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        yield objective.start()[:, :-1], objective.start()[:, -1]
        for number, w in enumerate(
            minimise(objective, in_range("tol", self.tol) ** 2, whole_number("max_iter", self.max_iter, 1)), 1
        ):
            report(say("Step {number:,}", number=number))
            yield w[:, :-1], objective.intercepts(w)
