"""The Lasso, ‖y − Xw‖² / 2n + α‖w‖₁, by coordinate descent. Inside, the objective is n times that."""

import contextlib
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from tuiyan.core.errors import in_range, whole_number
from tuiyan.core.language import say
from tuiyan.core.loops import Loop, should_compile
from tuiyan.core.native import Engine, native
from tuiyan.core.primitives import unsigned
from tuiyan.core.progress import report
from tuiyan.learn.base import Data
from tuiyan.learn.linear.centred import Centred
from tuiyan.learn.linear.model import LinearRegressor
from tuiyan.learn.linear.squares import MOST_GRAM_COLUMNS, checked_alphas, validation_errors

SPARSE_GRAM_COLUMNS = 200


def descend(columns: Any, w: Any, penalty: float, tolerance: float, sweeps: int) -> int:
    """Set each weight in turn to its best value. Returns the sweeps that it took, or 0 if they were not enough."""
    for sweep in range(sweeps):
        is_full = sweep % 4 == 0  # In between, weights of 0 are left alone.
        for j in range(len(w)):
            if (is_full or w[j]) and columns.norms[j] > 0:
                pull = columns.correlation(j) + columns.norms[j] * w[j]
                best = (max(pull - penalty, 0.0) + min(pull + penalty, 0.0)) / columns.norms[j]  # Soft thresholding.
                if best != w[j]:
                    columns.move(j, best - w[j])
                    w[j] = best
        if (is_full or columns.is_cheap) and duality_gap(columns, w, penalty) <= tolerance:
            return sweep + 1
    return 0


def duality_gap(columns: Any, w: Any, penalty: float) -> float:
    """At least as much as the objective can still fall."""
    largest = size = explained = along = 0.0
    for j in range(len(w)):
        correlation = columns.correlation(j)
        largest, size = max(largest, abs(correlation)), size + abs(w[j])
        explained, along = explained + w[j] * columns.xy[j], along + w[j] * correlation
    share, ry = min(1.0, penalty / largest) if largest else 1.0, columns.yy - explained
    return (1 + share * share) / 2 * (ry - along) + penalty * size - share * ry


@native
class GramColumns:
    """Keeps each column's correlation with the residuals up to date, from the columns' products with each other."""

    is_cheap = True

    def __init__(self, gram: np.ndarray, xy: np.ndarray, yy: float, w: np.ndarray) -> None:
        self.gram, self.xy, self.yy, self.norms = np.ascontiguousarray(gram), xy, yy, gram.diagonal().copy()
        self.correlations = xy - gram @ w

    def correlation(self, j: int) -> float:
        return self.correlations[j]

    def move(self, j: int, step: float) -> None:
        products = self.gram[j]
        for other in range(len(products)):
            self.correlations[other] -= step * products[other]

    def leap(self, w: np.ndarray, penalty: float) -> None:
        """With the signs known, the weights solve linear equations. Go that way until one of them reaches 0."""
        active = np.flatnonzero(w)
        gram, pull = self.gram[np.ix_(active, active)], self.correlations[active] - penalty * np.sign(w[active])
        with contextlib.suppress(np.linalg.LinAlgError):
            step = np.linalg.solve(gram + np.diag(1e-12 * gram.diagonal()), pull)
            crossing = step * w[active] < 0
            step *= (-w[active][crossing] / step[crossing]).min(initial=1)
            if step @ (pull - gram @ step / 2) > 0:
                w[active] = np.where(abs(w[active] + step) <= 1e-14 * abs(step), 0, w[active] + step)
                self.correlations[:] = self.xy - self.gram @ w


@native
class SparseColumns:
    """Keeps the residuals of the columns as they are stored. The means, which would fill them in, are kept apart."""

    is_cheap = False

    def __init__(self, X: Any, problem: Centred, chosen: np.ndarray, xy: np.ndarray, w: np.ndarray) -> None:
        self.starts, self.rows, self.values = X.indptr.astype(np.int64), X.indices.astype(np.int32), X.data
        self.means, self.weight, self.xy, self.yy = problem.means[chosen], problem.weight, xy, problem.y @ problem.y
        squares = np.asarray(X.multiply(X).sum(axis=0)).ravel()
        norms = squares - self.weight * self.means**2
        self.norms, self.residuals, self.shift = (
            norms * (norms > 1e-13 * squares),
            problem.y - X @ w,
            np.array([self.means @ w]),
        )

    def correlation(self, j: int) -> float:
        total = 0.0
        for place in range(self.starts[j], self.starts[j + 1]):
            total += self.values[unsigned(place)] * self.residuals[unsigned(self.rows[unsigned(place)])]
        return total + self.weight * self.means[j] * self.shift[0]

    def move(self, j: int, step: float) -> None:
        for place in range(self.starts[j], self.starts[j + 1]):
            self.residuals[unsigned(self.rows[unsigned(place)])] -= step * self.values[unsigned(place)]
        self.shift[0] += step * self.means[j]


class Solver:
    """Solves for one α after another, each from the last. Of many columns it works only on the `chosen`, and adds
    those that the residuals call for.
    """

    def __init__(self, problem: Centred, tol: float, max_iter: int, engine: Engine, count: int) -> None:
        (rows, width), self.problem, self.yy = problem.shape, problem, float(problem.y @ problem.y)
        self.tolerance, self.most_sweeps = in_range("tol", tol) * self.yy, whole_number("max_iter", max_iter, 1)
        self.is_compiled, self.sweeps = should_compile(engine, "lasso", 30 * count * width * min(width, rows)), 0
        self.has_all = width <= (SPARSE_GRAM_COLUMNS if problem.is_sparse else min(2 * rows, MOST_GRAM_COLUMNS))
        self.xy = problem.products[1] if self.has_all else problem.against(problem.y)
        self.chosen, self.correlations = np.arange(width * self.has_all), self.xy
        self.w, self.gram = np.zeros(len(self.chosen)), problem.products[0] if self.has_all else np.zeros((0, 0))
        self.block = problem.X.tocsc() if problem.is_sparse else np.zeros((0, 0 if self.has_all else rows))
        self._gather(np.zeros(0, np.intp))

    def solve(self, alpha: float) -> np.ndarray:
        penalty, is_solved = alpha * self.problem.weight, self.has_all
        if self.has_all:
            self._descend(penalty)
        while not self.has_all:
            pulls = abs(self.correlations)
            pulls[self.chosen] = 0
            if is_solved and pulls.max() <= penalty:
                break
            wanted = np.flatnonzero(pulls > 0.8 * penalty)  # Some that will soon be needed too.
            self._gather(wanted[np.argsort(-pulls[wanted])[: max(50, len(self.chosen))]])
            self._descend(penalty)
            fitted = self.problem.times(self._spread()) if self.problem.is_sparse else self.w @ self.block
            self.correlations, is_solved = self.problem.against(self.problem.y - fitted), True
        return self._spread()

    def _spread(self) -> np.ndarray:
        weights = np.zeros(self.problem.shape[1])
        weights[self.chosen] = self.w
        return weights

    def _gather(self, more: np.ndarray) -> None:
        if not len(more) and hasattr(self, "loop"):
            return
        self.chosen, self.w = np.concatenate([self.chosen, more]), np.concatenate([self.w, np.zeros(len(more))])
        self.columns: Any
        if self.problem.is_sparse and not self.has_all:
            self.columns = SparseColumns(
                self.block[:, self.chosen], self.problem, self.chosen, self.xy[self.chosen], self.w
            )
        else:
            if len(more):
                new, old = self.problem.dense(more).T, len(self.block)
                self.block = np.concatenate([self.block, new])
                products = new @ self.block.T
                self.gram = np.block([[self.gram, products[:, :old].T], [products]])
            self.columns = GramColumns(self.gram, self.xy[self.chosen], self.yy, self.w)
        self.loop = Loop(descend, self.is_compiled, self.columns, self.w)

    def _descend(self, penalty: float) -> None:
        batch, self.sweeps = 8 + len(self.w) // 4 if self.columns.is_cheap else 100, 0
        while self.sweeps < self.most_sweeps:
            done = self.loop(float(penalty), self.tolerance, min(batch, self.most_sweeps - self.sweeps))
            self.sweeps += done or min(batch, self.most_sweeps - self.sweeps)
            if done:
                return
            if self.columns.is_cheap:
                self.columns.leap(self.w, penalty)
            report(say("Coordinate descent: {count:,} sweeps", count=self.sweeps))
        if penalty:
            warnings.warn(
                "The Lasso has not converged: raise max_iter, or standardize.", ConvergenceWarning, stacklevel=2
            )


def grid_of_alphas(problem: Centred, alphas: Any, eps: float) -> np.ndarray:
    """Given a count: from the least α that makes every weight 0, down to `eps` times that."""
    if not isinstance(alphas, int):
        return checked_alphas(alphas)
    largest = max(abs(problem.against(problem.y)).max() / problem.weight, 1e-15)
    return np.geomspace(largest, largest * in_range("eps", eps, 1e-12, 1), whole_number("alphas", alphas, 1, 10**4))


def lasso_path(
    X: Any,
    y: Any,
    *,
    alphas: Any = 100,
    eps: float = 1e-3,
    tol: float = 1e-4,
    max_iter: int = 1000,
    engine: Engine = "auto",
) -> tuple[np.ndarray, np.ndarray]:
    """The alphas, and a column of the Lasso's weights for each. `alphas` and `eps` are as in `LassoCV`.

    As in scikit-learn, there is no intercept.
    """
    model = Lasso(fit_intercept=False, tol=tol, max_iter=max_iter, engine=engine)
    data = model._read(X, y, None)
    model._learn_vectors(data)
    problem = Centred(model._as_vectors(data), fit_intercept=False)
    alphas = grid_of_alphas(problem, alphas, eps)
    return alphas, model._path(problem, alphas).T


@dataclass(kw_only=True, eq=False, repr=False)
class _Lasso(LinearRegressor):
    tol: float = 1e-4
    max_iter: int = 1000
    engine: Engine = "auto"

    def _path(self, problem: Centred, alphas: Any) -> np.ndarray:
        solver = Solver(problem, self.tol, self.max_iter, self.engine, len(alphas))
        path = np.array([solver.solve(alpha) for alpha in alphas])
        self.n_iter_ = solver.sweeps
        return path


@dataclass(eq=False, repr=False)
class Lasso(_Lasso):
    """Minimises Σ(error²) / 2n + α Σ|w| by coordinate descent, as scikit-learn's does. Otherwise as
    `LinearRegression`.
    """

    alpha: float = 1.0

    def _fit_vectors(self, data: Data) -> None:
        problem = Centred(data, self.fit_intercept)
        self.coef_ = self._path(problem, [in_range("alpha", self.alpha, 0, 1e100)])[0]
        self.intercept_ = float(problem.intercept(self.coef_))


@dataclass(kw_only=True, eq=False, repr=False)
class LassoCV(_Lasso):
    """`Lasso`, with `alpha_` chosen over 5 folds, or those of `cv`. Unlike scikit-learn's, the folds are shuffled.

    `alphas` is a list, or how many to try down to `eps` times the α that makes every weight 0. For each of
    `alphas_`, `path_` has the weights and `errors_` the held-out mean squared error.
    """

    alphas: Any = 100
    eps: float = 1e-3
    cv: Any = None
    random_state: Any = 0

    def _fit_vectors(self, data: Data) -> None:
        problem = Centred(data, self.fit_intercept)
        alphas = self.alphas_ = grid_of_alphas(problem, self.alphas, self.eps)
        self.errors_ = validation_errors(self, data, lambda part: self._path(part, alphas))
        self.path_, best = self._path(problem, alphas), self.errors_.argmin()
        self.alpha_, self.coef_ = float(alphas[best]), self.path_[best]
        self.intercept_ = float(problem.intercept(self.coef_))
