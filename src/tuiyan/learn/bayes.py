"""Naive Bayes: P(class | row) ∝ P(class) × ∏ P(value | class). A missing value is left out of the product."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse

from tuiyan.core.errors import InputError, in_range, whole_number
from tuiyan.core.language import say
from tuiyan.core.loops import runner, should_compile
from tuiyan.core.native import Engine
from tuiyan.core.primitives import in_any_order, unsigned
from tuiyan.learn.base import Classifier, Data, is_plainly_finite

if TYPE_CHECKING:
    from tuiyan.working import Working

NEVER = -1e4  # Stands for the log of 0. It is far below that of any float, and sums of it can still be compared.


@dataclass(kw_only=True, eq=False, repr=False)
class NaiveBayes(Classifier):
    """A class's prior times each column's likelihood. `GaussianNB` explains the parameters."""

    alpha: float = 1.0
    smooth_prior: bool = False
    engine: Engine = "auto"
    record: bool = False

    @property
    def class_log_prior_(self) -> np.ndarray:
        return log(self.class_prior_)

    def predict_joint_log_proba(self, X: Any) -> np.ndarray:
        X = self._encode(X)
        if not is_plainly_finite(X):
            self._refuse_huge(X)
        return self._log_likelihood(X) + log(self.class_prior_)

    def predict_proba(self, X: Any) -> np.ndarray:
        logs = self.predict_joint_log_proba(X).T.copy()
        chances = np.exp(logs - logs.max(axis=0))
        return (chances / chances.sum(axis=0)).T

    def predict(self, X: Any) -> np.ndarray:
        logs = self.predict_joint_log_proba(X)
        return self.classes_[logs.argmax(axis=1)]

    def _log_likelihood(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def _count_classes(self, data: Data) -> None:
        self.class_count_ = np.bincount(data.y, data.weights, len(self.classes_)).astype(float)
        smoothed = self.class_count_ + in_range("alpha", self.alpha, 0, 1e30) * self.smooth_prior
        self.class_prior_ = smoothed / smoothed.sum()

    def _smoothed(self, counts: np.ndarray) -> np.ndarray:
        """Each row as probabilities."""
        totals = counts.sum(axis=1, keepdims=True) + self.alpha * counts.shape[1]
        return np.where(
            totals > 0, (counts + self.alpha) / np.where(totals > 0, totals, 1), 1 / max(counts.shape[1], 1)
        )

    def _run(self, kernel: Any, X: Any, times: int, *arguments: Any) -> None:
        runner(kernel, should_compile(self.engine, "bayes", 2 * times * X.size))(*arguments)

    def _try_out(self) -> None:
        self.predict(np.full((1, self.n_features_in_), np.nan))

    def _explain(self, data: Data) -> "Working":
        from tuiyan.learn.explain.bayes import explain

        return explain(self, data.X[[0]])


@dataclass(kw_only=True, eq=False, repr=False)
class GaussianNB(NaiveBayes):
    """Naive Bayes. Each column of numbers is normal within each class, with the mean `theta_` and variance `var_`.
    Unlike in scikit-learn, a column of text has a table of its values, and a missing value is left out of the
    product.

    - `alpha`: is added to every count of a value (Laplace smoothing).
    - `smooth_prior`: add it to the classes' counts too, as some textbooks do.
    - `ddof`: 1 divides the variances by n − 1.
    """

    var_smoothing: float = 1e-9
    ddof: int = 0
    _learned = ("class_count_", "class_prior_", "theta_", "var_", "values_", "first_value_", "value_count_")
    _counts_numbers: ClassVar[bool] = False

    def _counted(self) -> np.ndarray:
        return (self.schema_.categories > 0) | self._counts_numbers

    def _fit(self, data: Data) -> None:
        self._count_classes(data)
        values, tables, classes = [np.zeros(0)], [np.zeros((len(self.classes_), 0))], len(self.classes_)
        for column in _columns(data.X, self._counted()):
            codes, distinct = pd.factorize(column, sort=True)
            counts = np.bincount((codes + 1) * classes + data.y, data.weights, (len(distinct) + 1) * classes)
            values.append(distinct)
            tables.append(counts.reshape(-1, classes)[1:].T.astype(float))
        self.values_, self.value_count_ = np.concatenate(values), np.concatenate(tables, axis=1)
        self.first_value_ = np.cumsum(list(map(len, values)))
        self._fit_normals(self._measured(data.X), data)

    def _measured(self, X: np.ndarray) -> np.ndarray:
        X = np.ascontiguousarray(X[:, ~self._counted()] if self._counted().any() else X).view()
        X.flags.writeable = False
        return X

    def _fit_normals(self, X: np.ndarray, data: Data) -> None:
        sums: Any = np.zeros((3, len(self.classes_), X.shape[1]))
        origin = np.nan_to_num(np.fmax.reduce(X[:20], dtype=float))  # Squares from near the data lose no digits.
        self._run(_add_moments, X, 1, X, data.y, data.all_weights, origin, *sums)
        counts, (means, squares) = sums[0], sums[1:] / np.maximum(sums[0], 1e-300)
        mean, square = sums[1:].sum(axis=1) / np.maximum(counts.sum(axis=0), 1e-300)
        spread = np.maximum(square - mean**2, 0)
        floor = max(in_range("var_smoothing", self.var_smoothing) * spread.max(initial=0), 1e-100)
        within = (
            np.maximum(squares - means**2, 0)
            * counts
            / np.maximum(counts - whole_number("ddof", self.ddof, 0, 1), 1e-9)
        )
        # A class with no values in a column takes those of all the classes.
        self.theta_, self.var_ = origin + np.where(counts, means, mean), np.where(counts, within, spread) + floor

    def tables(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each counted column: its values, and each class's counts of them."""
        spans = zip(self.first_value_[:-1], self.first_value_[1:], strict=True)
        return [(self.values_[first:last], self.value_count_[:, first:last]) for first, last in spans]

    def _log_likelihood(self, X: Any) -> np.ndarray:
        logs, measured = np.zeros((len(X), len(self.classes_))), self._measured(X)
        if measured.size:
            shape = logs.shape[1], measured.shape[1]
            normals = (
                np.array(each, float).reshape(shape)
                for each in (self.theta_, -0.5 / self.var_, -0.5 * np.log(2 * np.pi * self.var_))
            )
            self._run(_add_normals, measured, logs.shape[1], measured, *normals, logs)
        for column, (values, counts) in zip(_columns(X, self._counted()), self.tables(), strict=True):
            table = np.concatenate([log(self._smoothed(counts)).T, np.zeros((1, logs.shape[1]))])
            logs += table.take(pd.Index(values).get_indexer(column), axis=0)
        return logs


@dataclass(kw_only=True, eq=False, repr=False)
class CategoricalNB(GaussianNB):
    """As `GaussianNB`, but every column has a table of its values, though they be numbers. Unlike in scikit-learn,
    values need no encoding, and one that was never seen counts as missing.
    """

    _counts_numbers: ClassVar[bool] = True


class MultinomialNB(NaiveBayes):
    """Naive Bayes where each column counts one kind of event, such as a word. `feature_count_` has each class's
    totals. `alpha` and `smooth_prior` are as in `GaussianNB`.
    """

    _learned = ("class_count_", "class_prior_", "feature_count_")
    _allows_sparse = True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = tags.classifier_tags.poor_score = True
        return tags

    @property
    def feature_log_prob_(self) -> np.ndarray:
        return log(self._smoothed(self.feature_count_))

    def _fit(self, data: Data) -> None:
        self._count_classes(data)
        X, counts = (
            _without_gaps(data.X) if data.may_have_gaps else data.X,
            np.zeros((len(self.classes_), data.X.shape[1])),
        )
        if self.schema_.categories.any() or (X.data if sparse.issparse(X) else X).min(initial=0) < 0:
            raise InputError(say("Negative values in data, or text, cannot be counts."), "X")
        if sparse.issparse(X):
            self._run(_add_counts, X, 1, X.indptr, X.indices, X.data, data.y, data.all_weights, counts)
        else:
            counts = (
                sparse.csc_array((data.all_weights, data.y, np.arange(len(data) + 1)), (len(counts), len(data))) @ X
            )
        self.feature_count_ = counts

    def _log_likelihood(self, X: Any) -> np.ndarray:
        logs = X @ self.feature_log_prob_.T
        return logs if is_plainly_finite(logs) else _without_gaps(X) @ self.feature_log_prob_.T


def log(chances: np.ndarray) -> np.ndarray:
    return np.log(chances, out=np.full(chances.shape, NEVER), where=chances > 0)


def _columns(X: np.ndarray, are_wanted: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(X.T if are_wanted.all() else X[:, are_wanted].T, float)


def _without_gaps(X: Any) -> Any:
    X = X.copy()
    np.nan_to_num(X.data if sparse.issparse(X) else X, copy=False)
    return X


def _add_moments(X: Any, y: Any, weights: Any, origin: Any, counts: Any, sums: Any, squares: Any) -> None:
    for row in range(len(X)):
        k, x, weight = unsigned(y[row]), X[row], weights[row]
        for column in range(len(x)):
            gap = x[column] - origin[column]
            share, gap = weight if gap == gap else 0.0, gap if gap == gap else 0.0
            counts[k, column] += share
            sums[k, column] += share * gap
            squares[k, column] += share * gap * gap


def _add_normals(X: Any, means: Any, steepness: Any, heights: Any, logs: Any) -> None:
    for row in range(len(X)):
        for k in range(len(means)):
            total = 0.0
            for column in range(X.shape[1]):
                gap = X[row, column] - means[k, column]
                term = heights[k, column] + steepness[k, column] * gap * gap
                total = in_any_order(total, term if gap == gap else 0.0)
            logs[row, k] = total


def _add_counts(starts: Any, columns: Any, values: Any, y: Any, weights: Any, counts: Any) -> None:
    for row in range(len(y)):
        own, weight = counts[y[row]], weights[row]
        for place in range(starts[row], starts[row + 1]):
            own[unsigned(columns[unsigned(place)])] += weight * values[unsigned(place)]
