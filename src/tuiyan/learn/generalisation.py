"""Under- and over-fitting, measured. An error is the mean squared error, or the share of rows in the wrong class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.utils import _safe_indexing as rows_of

from tuiyan.core.errors import InputError, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import progress_bar, report, speaking_for
from tuiyan.learn.splitting import copies, deal_groups

SHARES = (0.5, 0.25, 0.25)


def error(model: Any, X: Any, y: np.ndarray) -> float:
    predicted = model.predict(X)
    return float(np.mean(predicted != y if is_classifier(model) else (predicted - y) ** 2))


@dataclass(frozen=True)
class Tuning:
    values: list[Any]
    training_errors: list[float]
    validation_errors: list[float]
    best: Any
    test_error: float  # Of the best alone.
    sizes: list[int]  # For the best: numbers of training rows, and the training and validation errors with each.
    learning_curve: list[tuple[float, float]]
    parts: np.ndarray = field(repr=False)  # 0 for training, 1 for validation, 2 for the test.
    models: list[Any] = field(repr=False)


def tune(model: Any, parameter: str, values: Sequence[Any], X: Any, y: Any, seed: int = 0) -> Tuning:
    """Fit on half the rows for each value, choose on a quarter, and use the last quarter once."""
    y = np.asarray(y)
    if len(y) < 8:
        raise InputError(say("Three sets need at least 8 rows."), "table")
    labels = pd.factorize(y)[0] if is_classifier(model) else np.zeros(len(y))
    parts = deal_groups(copies(pd.DataFrame(X), y), labels, SHARES, whole_number("seed", seed))
    order = np.random.default_rng(seed).permutation(np.flatnonzero(parts == 0))
    train, validation, test = (
        (rows_of(X, rows), y[rows]) for rows in (order, np.flatnonzero(parts == 1), np.flatnonzero(parts == 2))
    )
    models = []
    with progress_bar():
        for number, value in enumerate(values):
            with speaking_for(
                say("Model {number} of {count}", number=number + 1, count=len(values)), number / len(values)
            ):
                models.append(clone(model).set_params(**{parameter: value}).fit(*train))
        seen, unseen = ([error(each, *part) for each in models] for part in (train, validation))
        best, curve = int(np.argmin(unseen)), []
        sizes = np.unique(np.linspace(max(2, len(order) / 8), len(order), 8).round().astype(int)).tolist()
        for size in sizes:
            some = rows_of(X, order[:size]), y[order[:size]]
            fitted = clone(models[best]).fit(*some)
            curve.append((error(fitted, *some), error(fitted, *validation)))
    return Tuning(list(values), seen, unseen, values[best], error(models[best], *test), sizes, curve, parts, models)


@dataclass(frozen=True)
class Decomposition:
    """The expected squared error on a new point is the sum of the first three."""

    bias_squared: float
    variance: float
    noise: float
    curves: np.ndarray = field(repr=False)  # Each sample's model, at each x.
    samples: list[np.ndarray] = field(repr=False)


def bias_and_variance(
    model: Any, truth: Callable[[Any], Any], xs: np.ndarray, size: int, noise: float, resamples: int, seed: int = 0
) -> Decomposition:
    """Draw `size` evenly spaced points of a known function again and again, each time with new noise."""
    random, x = (
        np.random.default_rng(whole_number("seed", seed)),
        np.linspace(xs[0], xs[-1], whole_number("size", size, 2, 10**5)),
    )
    samples = [truth(x) + random.normal(0, noise, size) for _ in range(whole_number("resamples", resamples, 2, 1000))]
    curves = np.empty((resamples, len(xs)))
    for number, y in enumerate(samples):
        curves[number] = clone(model).fit(x[:, None], y).predict(xs[:, None])
        report(say("Model {number} of {count}", number=number + 1, count=resamples), number / resamples)
    bias = float(np.mean((curves.mean(axis=0) - truth(xs)) ** 2))
    return Decomposition(
        bias, float(curves.var(axis=0).mean()), noise**2, curves, [np.column_stack([x, y]) for y in samples]
    )
