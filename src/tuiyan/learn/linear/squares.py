"""Least squares, and ridge regression, which adds α‖w‖² to the sum of squares."""

import contextlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, lsqr
from sklearn.model_selection import KFold, check_cv

from tuiyan.core.errors import InputError, in_range
from tuiyan.core.language import say
from tuiyan.core.threads import blas_on_one_thread
from tuiyan.learn.base import Data
from tuiyan.learn.linear.centred import Centred
from tuiyan.learn.linear.model import LinearRegressor
from tuiyan.learn.schema import as_input_errors

WELL_CONDITIONED = 1e-6  # The normal equations then keep ten digits.
SAME_COLUMN = 1e-13  # Singular values below this share of the largest are rounding errors.
MOST_DENSE_CELLS, MOST_GRAM_COLUMNS = 2**22, 1000  # For sparse input.


def least_squares(problem: Centred, alpha: float = 0) -> np.ndarray:
    """Solve (XᵀX + αI) w = Xᵀy. Collinear columns share their weight, and a constant column gets none."""
    rows, columns = problem.shape
    if columns <= (MOST_GRAM_COLUMNS if problem.is_sparse else rows):
        gram, xy = problem.products
        if (solution := _by_cholesky(gram + alpha * np.eye(columns), xy)) is not None:
            return solution
    if problem.is_sparse and rows * columns > MOST_DENSE_CELLS:
        operator = LinearOperator(problem.shape, problem.times, problem.against, dtype=float)
        return lsqr(operator, problem.y, alpha**0.5, atol=1e-9, btol=1e-9, conlim=1e12)[0]
    if columns > rows:  # Then w = Xᵀa, and the equations for a are fewer.
        kernel, weights_from = problem.row_products()
        if problem.means.any():  # Centring takes away one direction, in which y has nothing either.
            kernel += np.outer(problem.roots, problem.roots) * (kernel.trace() / rows / problem.weight)
        if (dual := _by_cholesky(kernel + alpha * np.eye(rows), problem.y)) is not None:
            return weights_from(dual)
    if alpha:
        return ridge_path(problem, np.array([alpha]))[0][0]
    X = problem.dense()
    scales = np.linalg.norm(X, axis=0) if columns < rows else np.ones(columns)
    scales[scales == 0] = 1
    return linalg.lstsq(X / scales, problem.y, SAME_COLUMN, True, check_finite=False, lapack_driver="gelsy")[0] / scales


def _by_cholesky(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray | None:
    """None if that would be inaccurate."""
    scales = np.sqrt(np.maximum(matrix.diagonal(), 1e-300))
    matrix = matrix / scales / scales[:, None]
    with contextlib.suppress(np.linalg.LinAlgError), blas_on_one_thread(100 < len(matrix) < 2000):
        factor = np.linalg.cholesky(matrix).T
        if linalg.lapack.dpocon(factor, abs(matrix).sum(axis=0).max())[0] > WELL_CONDITIONED:
            return linalg.cho_solve((factor, False), vector / scales, check_finite=False) / scales
    return None


def ridge_path(problem: Centred, alphas: np.ndarray, has_intercept: bool = True) -> tuple[np.ndarray, np.ndarray]:
    """From one decomposition: for each α, the weights and the mean squared error when each row is left out in turn."""
    U, singular, Vt = np.linalg.svd(problem.dense(), full_matrices=False)
    singular[singular < SAME_COLUMN * singular[0]] = 0
    shrunk, projected = singular / np.maximum(singular**2 + alphas[:, None], 1e-300), problem.y @ U
    leverage = U**2 @ (shrunk * singular).T + (has_intercept * problem.roots**2 / problem.weight)[:, None]
    residuals = (problem.y[:, None] - U @ (shrunk * singular * projected).T) / np.maximum(1 - leverage, 1e-12)
    return (shrunk * projected) @ Vt, (residuals**2).sum(axis=0) / problem.weight


class LinearRegression(LinearRegressor):
    """Least squares. Collinear and constant columns are allowed.

    `degree` adds the powers and products of the columns. `coef_` goes with `vector_names()`, and with `standardize`
    is in standard units. Unlike scikit-learn's, it takes one target.
    """

    def _fit_vectors(self, data: Data) -> None:
        self._solve(data, 0)

    def _solve(self, data: Data, alpha: float) -> None:
        is_as_given = self.degree == 1 and not self.standardize and not self.schema_.categories.any()
        problem = Centred(data, self.fit_intercept, self.means_ if is_as_given else None)
        self.coef_ = least_squares(problem, alpha)
        self.intercept_ = float(problem.intercept(self.coef_))


@dataclass(eq=False, repr=False)
class Ridge(LinearRegression):
    """Minimises Σ(error²) + α Σw², as scikit-learn's does. Otherwise as `LinearRegression`."""

    alpha: float = 1.0

    def _fit_vectors(self, data: Data) -> None:
        self._solve(data, in_range("alpha", self.alpha, 0, 1e100))


@dataclass(kw_only=True, eq=False, repr=False)
class RidgeCV(LinearRegression):
    """`Ridge`, with `alpha_` chosen by leaving out each row in turn or, given `cv`, by those folds.

    Unlike scikit-learn's, it tries 37 `alphas_` by default, and keeps each one's weights in `path_` and its held-out
    mean squared error in `errors_`.
    """

    alphas: Any = None
    cv: Any = None

    def _fit_vectors(self, data: Data) -> None:
        alphas = self.alphas_ = np.geomspace(1e5, 1e-4, 37) if self.alphas is None else checked_alphas(self.alphas)
        is_large = hasattr(data.X, "nnz") and data.X.shape[0] * data.X.shape[1] > MOST_DENSE_CELLS

        def path(problem: Centred) -> np.ndarray:
            return (
                np.array([least_squares(problem, alpha) for alpha in alphas])
                if is_large
                else ridge_path(problem, alphas)[0]
            )

        whole = Centred(data, self.fit_intercept)
        if self.cv is None and not is_large:
            self.path_, self.errors_ = ridge_path(whole, alphas, self.fit_intercept)
        else:
            self.path_, self.errors_ = path(whole), validation_errors(self, data, path)
        self.alpha_, self.coef_ = float(alphas[self.errors_.argmin()]), self.path_[self.errors_.argmin()]
        self.intercept_ = float(whole.intercept(self.coef_))


def checked_alphas(given: Any) -> np.ndarray:
    """Largest first."""
    return np.sort([float(in_range("alphas", alpha, 0, 1e100)) for alpha in np.ravel(given).tolist() or [None]])[::-1]


def validation_errors(model: Any, data: Data, path: Any) -> np.ndarray:
    """The mean squared error over the model's folds, for each row of weights that `path` gives."""
    if len(data) < 2:
        raise InputError(say("Cross-validation needs more than one sample."), "cv")
    folds, errors = 5 if model.cv is None else model.cv, []
    with as_input_errors("cv"):
        splitter = (
            KFold(min(folds, len(data)), shuffle=True, random_state=getattr(model, "random_state", 0))
            if isinstance(folds, int)
            else check_cv(folds)
        )
        splits = list(splitter.split(data.X, data.y))
    for train, test in splits:
        seen, unseen = data[train], data[test]
        if seen.all_weights.any() and unseen.all_weights.any():
            weights = path(problem := Centred(seen, model.fit_intercept))
            residuals = unseen.X @ weights.T + problem.intercept(weights) - unseen.y[:, None]
            errors.append(np.average(residuals**2, axis=0, weights=unseen.weights))
    return np.mean(errors or [np.zeros(len(model.alphas_))], axis=0)
