"""A regression problem with its means taken out and its weights put in, without copying X unless it must."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from tuiyan.learn.base import Data

CANCELLATION = 1e-4  # If a column's variance is a smaller share of its mean square, subtracting later loses digits.


class Centred:
    """Stands for the matrix √w (X − means), and holds the targets √w (y − mean)."""

    def __init__(self, data: Data, fit_intercept: bool, means: np.ndarray | None = None) -> None:
        weights, self.X, self.is_sparse = data.all_weights, data.X, sparse.issparse(data.X)
        self.shape, self.weight, self.roots = data.X.shape, weights.sum(), np.sqrt(weights)
        self.is_weighted = data.weights is not None
        if not fit_intercept:
            means = np.zeros(self.shape[1])
        self.means = weights @ data.X / self.weight if means is None else means
        y = np.zeros(len(data)) if data.y is None else data.y
        self.y_mean = weights @ y / self.weight * fit_intercept
        self.y = self.roots * (y - self.y_mean)
        if data.weights is not None:
            self.X = sparse.diags_array(self.roots) @ data.X if self.is_sparse else data.X * self.roots[:, None]

    def times(self, coefficients: np.ndarray) -> np.ndarray:
        return self.X @ coefficients - self.roots * (self.means @ coefficients)

    def against(self, vectors: np.ndarray) -> np.ndarray:
        """Of one, or of a row for each."""
        return vectors @ self.X - np.multiply.outer(vectors @ self.roots, self.means)

    def intercept(self, coefficients: np.ndarray) -> Any:
        return self.y_mean - coefficients @ self.means

    def dense(self, columns: Any = slice(None)) -> np.ndarray:
        """Exactly 0 in a constant column."""
        part, means = self.X[:, columns], self.means[columns]
        part = (part.toarray() if self.is_sparse else part) - (
            self.roots[:, None] * means if self.is_weighted else means
        )
        part[:, np.einsum("ij,ij->j", part, part) <= 1e-28 * self.weight * means**2] = 0
        return part

    @functools.cached_property
    def products(self) -> tuple[np.ndarray, np.ndarray]:
        """XᵀX and Xᵀy."""
        raw = self.X.T @ self.X
        raw = raw.toarray() if self.is_sparse else raw
        gram = raw - self.weight * np.outer(self.means, self.means)
        if (gram.diagonal() >= CANCELLATION * raw.diagonal()).all():
            return gram, self.against(self.y) if self.y.any() else np.zeros(len(gram))
        if self.is_sparse:
            is_kept = gram.diagonal() > 1e-13 * raw.diagonal()
            return gram * np.outer(is_kept, is_kept), self.against(self.y) * is_kept
        dense = self.dense()
        return dense.T @ dense, self.y @ dense

    def row_products(self) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
        """XXᵀ, which is the smaller if there are more columns than rows, and the function from a to Xᵀa."""
        if not self.is_sparse:
            raw, shifts = self.X @ self.X.T, self.X @ self.means - self.roots * (self.means @ self.means / 2)
            kernel = raw - (halves := np.outer(shifts, self.roots)) - halves.T
            if kernel.trace() >= CANCELLATION**0.5 * raw.trace():
                return kernel, self._without_noise
        dense = self.dense()
        return dense @ dense.T, lambda vectors: vectors @ dense

    def _without_noise(self, vectors: np.ndarray) -> np.ndarray:
        """Exactly 0 for a constant column."""
        found = self.against(vectors)
        return found * (abs(found) > 1e-14 * np.multiply.outer(abs(vectors) @ self.roots, abs(self.means)))
