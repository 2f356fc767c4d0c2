"""Gradient descent on a linear model: by the whole batch, by mini-batches or a row at a time, with momentum or not."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from tuiyan.core.dice import Dice
from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import Text, say
from tuiyan.core.loops import Loop, should_compile
from tuiyan.core.maths import exp
from tuiyan.core.native import Engine, native
from tuiyan.core.primitives import in_any_order, prefetch, unsigned
from tuiyan.core.progress import report
from tuiyan.learn.base import Classifier, Data, Unweighted
from tuiyan.learn.linear.model import LinearClassifier, LinearModel, LinearRegressor

AHEAD = 6
SCALE, STEPS, RATE, LIKELIHOOD = range(4)
DIVERGED = 1e6  # Times the loss at the start.


def descend(rows: Any, model: "Weights", order: Any, first: int, last: int) -> float:
    """Take a step for each batch of order[first:last]. Returns the sum of the losses met on the way."""
    total = 0.0
    for start in range(first, last, model.batch_size):
        end = min(start + model.batch_size, last)
        for place in range(start, end):
            rows.expect(order[unsigned(min(place + AHEAD, len(order) - 1))])
            total += model.note_error(rows, order[unsigned(place)], place - start)  # The prediction less the target.
        rate = model.begin_step()
        for place in range(start, end):  # A row's gradient is its error times the row.
            model.move(rows, order[unsigned(place)], place - start, -rate / (end - start))
        model.end_step()
    return total + model.loss_owed()


def shuffle(order: Any, dice: Dice) -> None:
    for place in range(len(order) - 1, 0, -1):
        other = unsigned(dice.below(place + 1))
        order[place], order[other] = order[other], order[place]


@native
class DenseRows:
    def __init__(self, X: np.ndarray, y: np.ndarray) -> None:
        self.X, self.y = np.ascontiguousarray(X).view(), y
        self.X.flags.writeable = False

    def expect(self, row: int) -> None:
        prefetch(self.y, row)
        for column in range(0, min(self.X.shape[1] + 7, 256), 8):
            prefetch(self.X, row * self.X.shape[1] + column)

    def dot(self, row: int, w: Any) -> float:
        x, total = self.X[unsigned(row)], 0.0
        for column in range(len(x)):
            total = in_any_order(total, x[column] * w[column])
        return total

    def add_to(self, w: Any, row: int, times: float) -> None:
        x = self.X[unsigned(row)]
        for column in range(len(x)):
            w[column] += times * x[column]


@native
class SparseRows:
    def __init__(self, X: Any, y: np.ndarray) -> None:
        self.starts, self.columns, self.values, self.y = X.indptr.astype(np.int64), X.indices, X.data, y

    def expect(self, row: int) -> None:
        prefetch(self.y, row)
        for ahead in range(0, 64, 8):
            prefetch(self.columns, self.starts[row] + ahead)
            prefetch(self.values, self.starts[row] + ahead)

    def dot(self, row: int, w: Any) -> float:
        total = 0.0
        for place in range(self.starts[row], self.starts[row + 1]):
            total += self.values[unsigned(place)] * w[unsigned(self.columns[unsigned(place)])]
        return total

    def add_to(self, w: Any, row: int, times: float) -> None:
        for place in range(self.starts[row], self.starts[row + 1]):
            w[unsigned(self.columns[unsigned(place)])] += times * self.values[unsigned(place)]


@native
class Weights:
    """The true weights are `w` times a scale, so that the penalty can shrink them all with one multiplication."""

    def __init__(self, model: "Descent", outputs: int, width: int, batch_size: int, rate: float) -> None:
        self.w, self.b, self.errors = np.zeros((outputs, width)), np.zeros(outputs), np.zeros((batch_size, outputs))
        self.velocity, self.b_velocity = np.zeros_like(self.w), np.zeros(outputs)
        self.batch_size, self.rate, self.is_classifier = batch_size, rate, isinstance(model, Classifier)
        self.momentum, self.alpha = (
            float(in_range("momentum", model.momentum, 0, 0.9999)),
            float(in_range("alpha", model.alpha)),
        )
        is_constant = one_of("learning_rate", model.learning_rate, ("constant", "invscaling")) == "constant"
        self.power = 0.0 if is_constant else float(in_range("power_t", model.power_t, 0, 1))
        self.has_intercept, self.state = float(model.fit_intercept), np.array([1.0, 0.0, rate, 1.0])

    def note_error(self, rows: Any, row: int, place: int) -> float:
        errors, y = self.errors[unsigned(place)], rows.y[unsigned(row)]
        for k in range(len(errors)):
            errors[k] = self.state[SCALE] * rows.dot(row, self.w[k]) + self.b[k]
        if not self.is_classifier:
            errors[0] -= y
            return errors[0] * errors[0] / 2
        if len(errors) == 1:
            errors[0] = 1 / (1 + exp(-errors[0])) - y
            return self._surprise(1 - abs(errors[0]))
        top, total = errors[0], 0.0
        for k in range(len(errors)):
            top = max(top, errors[k])
        for k in range(len(errors)):
            errors[k] = exp(errors[k] - top)
            total += errors[k]
        for k in range(len(errors)):
            errors[k] = errors[k] / total - (k == y)
        return self._surprise(1 + errors[int(y)])

    def _surprise(self, chance: float) -> float:
        """The chances are multiplied up, to take one logarithm for many rows."""
        self.state[LIKELIHOOD] *= max(chance, 1e-16)
        return self.loss_owed() if self.state[LIKELIHOOD] < 1e-250 else 0.0

    def loss_owed(self) -> float:
        loss, self.state[LIKELIHOOD] = -math.log(self.state[LIKELIHOOD]), 1.0
        return loss

    def begin_step(self) -> float:
        self.state[STEPS] += 1
        steps = int(self.state[STEPS])
        if self.power and (steps < 4096 or steps & 63 == 0):  # Later, the rate hardly changes from step to step.
            self.state[RATE] = self.rate / self.state[STEPS] ** self.power
        shrink = self.state[RATE] * self.alpha
        if not self.momentum:
            self.state[SCALE] *= max(1 - shrink, 1e-6)
        for k in range(len(self.b) if self.momentum else 0):
            self.b_velocity[k] *= self.momentum
            for column in range(self.w.shape[1]):
                self.velocity[k, column] = self.momentum * self.velocity[k, column] - shrink * self.w[k, column]
        return self.state[RATE]

    def move(self, rows: Any, row: int, place: int, times: float) -> None:
        w, b = (self.velocity, self.b_velocity) if self.momentum else (self.w, self.b)
        scaled = times / self.state[SCALE]
        for k in range(len(b)):
            rows.add_to(w[k], row, scaled * self.errors[unsigned(place), k])
            b[k] += times * self.has_intercept * self.errors[unsigned(place), k]

    def end_step(self) -> None:
        if self.momentum or self.state[SCALE] < 1e-5:
            for k in range(len(self.b)):
                self.b[k] += self.b_velocity[k]
                for column in range(self.w.shape[1]):
                    self.w[k, column] = self.state[SCALE] * self.w[k, column] + self.velocity[k, column]
            self.state[SCALE] = 1

    def current(self) -> tuple[np.ndarray, np.ndarray]:
        return self.w * self.state[SCALE], self.b.copy()


class Walker:
    """One run of descent, which can be taken an epoch or a step at a time."""

    def __init__(self, model: "Descent", data: Data) -> None:
        count, classes = len(data), len(getattr(model, "classes_", ()))
        self.model, self.order = model, np.arange(count)
        self.batch_size = (
            count if model.batch_size is None else min(whole_number("batch_size", model.batch_size, 1), count)
        )
        self.rate = (
            safe_rate(model, data, self.batch_size)
            if model.eta0 == "auto"
            else float(in_range("eta0", model.eta0, 1e-300, 1e30))
        )
        self.weights = Weights(model, classes if classes > 2 else 1, data.X.shape[1], self.batch_size, self.rate)
        rows = (SparseRows if sparse.issparse(data.X) else DenseRows)(data.X, np.array(data.y, float))
        epochs = min(whole_number("max_iter", model.max_iter, 1), 100)
        is_compiled = should_compile(
            model.engine, "descent", epochs * len(self.weights.b) * (2 * data.X.size + 12 * count)
        )
        dice = Dice(is_compiled, int(model._random().integers(2**62)))
        self._shuffle, self._descend = (
            Loop(shuffle, is_compiled, self.order, dice),
            Loop(descend, is_compiled, rows, self.weights, self.order),
        )

    def epochs(self) -> Iterator[int]:
        for epoch in range(1, self.model.max_iter + 1):
            if self.model.shuffle and self.batch_size < len(self.order):
                self._shuffle()
            yield epoch

    def take(self, first: int, last: int) -> float:
        with np.errstate(all="ignore"):
            return self._descend(first, min(last, len(self.order)))


def safe_rate(model: "Descent", data: Data, batch_size: int) -> float:
    """1 over a bound on the curvature: no step can then overshoot."""
    X = data.X
    norms = np.asarray(X.multiply(X).sum(axis=1) if sparse.issparse(X) else np.einsum("ij,ij->i", X, X)).ravel()
    largest = (
        norms.mean() + (norms.max() - norms.mean()) / batch_size + model.fit_intercept + in_range("alpha", model.alpha)
    )
    return (
        (2 if isinstance(model, Classifier) else 1)
        * (1 - in_range("momentum", model.momentum, 0, 0.9999) * (batch_size < len(data)))
        / (largest or 1)
    )


def _is_badly_scaled(X: Any) -> bool:
    return not sparse.issparse(X) and bool(np.mean(X[:1000] ** 2) > 100 * min(X[:1000].var(axis=0).max(), 1))


def divergence(rate: float, safe: float) -> Text:
    return say(
        "The descent diverges: the learning rate {rate} is too large for these data. {safe} is safe.",
        rate=rate,
        safe=float(f"{safe:.1e}"),
    )


@dataclass(kw_only=True, eq=False, repr=False)
class Descent(Unweighted, LinearModel):
    """Minimises the mean loss plus α‖w‖² / 2. `SGDRegressor` explains the parameters."""

    alpha: float = 1e-4
    batch_size: int | None = 1
    momentum: float = 0.0
    eta0: float | Literal["auto"] = "auto"
    learning_rate: Literal["constant", "invscaling"] = "invscaling"
    power_t: float = 0.25
    max_iter: int = 1000
    tol: float | None = 1e-4
    n_iter_no_change: int = 5
    shuffle: bool = True
    random_state: Any = 0
    engine: Engine = "auto"

    def _fit_vectors(self, data: Data) -> None:
        walker, best, stalled, losses = Walker(self, data), math.inf, 0, []
        start = 1.0 if isinstance(self, Classifier) else data.y @ data.y / len(data) / 2
        for epoch in walker.epochs():
            losses.append(loss := walker.take(0, len(data)) / len(data))
            stalled = stalled + 1 if self.tol is not None and loss > best * (1 - in_range("tol", self.tol)) else 0
            best = min(best, loss)
            if not loss <= DIVERGED * start or stalled >= whole_number("n_iter_no_change", self.n_iter_no_change, 1):
                break
            report(say("Epoch {number:,}: loss {loss}", number=epoch, loss=loss))
        self.coef_, self.intercept_ = walker.weights.current()
        if not (
            np.isfinite(self.coef_).all()
            and (isinstance(self, Classifier) or losses[-1] <= 1.5 * start or self.eta0 == "auto")
        ):
            raise InputError(divergence(walker.rate, safe_rate(self, data, walker.batch_size)), "eta0")
        if self.tol is not None and not self.standardize and _is_badly_scaled(data.X):
            warnings.warn(
                "Descent is slow on columns this far from 0: use standardize=True.", ConvergenceWarning, stacklevel=2
            )
        self.n_iter_, self.loss_curve_ = len(losses), np.array(losses)
        self.coef_ = self.coef_ if isinstance(self, Classifier) else self.coef_[0]


@dataclass(kw_only=True, eq=False, repr=False)
class SGDRegressor(LinearRegressor, Descent):
    """Gradient descent on half the mean squared error, plus α‖w‖² / 2. Unlike scikit-learn's, it has batches and
    momentum, and no other loss or penalty.

    - `batch_size`: 1 for stochastic descent; None for the whole batch.
    - `eta0`: the learning rate. "auto" cannot diverge; a rate that does raises an error.
    - `learning_rate`: "constant", or "invscaling" for eta0 / t^power_t at step t.
    - `tol`: stop when an epoch's loss has not fallen by this share for `n_iter_no_change` epochs.

    `loss_curve_` has each epoch's loss.
    """


@dataclass(kw_only=True, eq=False, repr=False)
class SGDClassifier(LinearClassifier, Descent):
    """Logistic regression or, with more than two classes, softmax, by the descent of `SGDRegressor`. scikit-learn's
    has the hinge loss by default, and takes each class against the rest.
    """

    loss: Literal["log_loss"] = "log_loss"

    def _fit_vectors(self, data: Data) -> None:
        one_of("loss", self.loss, ("log_loss",))
        super()._fit_vectors(data)
