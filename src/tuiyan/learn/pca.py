"""Principal components: the eigenvectors of the covariance matrix."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import linalg
from sklearn.base import TransformerMixin
from sklearn.utils.extmath import randomized_svd

from tuiyan.core.errors import InputError, in_range, whole_number
from tuiyan.core.language import say
from tuiyan.core.threads import blas_on_one_thread
from tuiyan.learn.base import Data, Unweighted
from tuiyan.learn.linear.centred import Centred
from tuiyan.learn.vectors import VectorModel

if TYPE_CHECKING:
    from tuiyan.working import Working

LARGEST_EXACT = 1000  # Beyond this many rows and columns, a few components are found by random projection.


def _largest(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, float]:
    """The largest eigenvalues, a row for each one's eigenvector, and the sum of all the eigenvalues."""
    size, values = len(matrix), np.zeros(0)
    if size > 50 and count < size / 5:
        with blas_on_one_thread(size < 1000):
            values, vectors = linalg.eigh(matrix, subset_by_index=(size - count, size - 1), check_finite=False)
    if len(values) < count:  # Asked for a few of many that are equal, LAPACK may give fewer.
        values, vectors = np.linalg.eigh(matrix)
    return np.maximum(values[::-1][:count], 0), vectors.T[::-1][:count].copy(), matrix.trace()


@dataclass(eq=False, repr=False)
class PCA(TransformerMixin, Unweighted, VectorModel):
    """Principal components. `n_components` is a count or, as a float, the share of the variance to keep. `whiten`
    scales each to variance 1.

    A row of `components_` goes with `vector_names()`, and its largest entry is positive. `explained_variance_`
    divides by n − 1.
    """

    n_components: float | None = None
    _: KW_ONLY
    whiten: bool = False
    _learned = ("components_", "mean_", "explained_variance_", "explained_variance_ratio_", "n_components_")

    def _fit_vectors(self, data: Data) -> None:
        (rows, columns), wanted = data.X.shape, self.n_components
        if rows < 2:
            raise InputError(say("A variance needs more than one sample."), "X")
        is_as_given = not self.standardize and not self.schema_.categories.any()
        problem, most = Centred(data, True, self.means_ if is_as_given else None), min(rows, columns)
        count = most if wanted is None or isinstance(wanted, float) else whole_number("n_components", wanted, 1, most)
        if most > LARGEST_EXACT and count < most / 10:
            X = problem.dense()
            _, singular, vectors = randomized_svd(X, count, random_state=0, flip_sign=False)
            values, total = singular**2, np.vdot(X, X)
        elif columns <= rows:
            values, vectors, total = _largest(problem.products[0], count)
        else:
            kernel, direction_of = problem.row_products()  # It has the same eigenvalues.
            values, sides, total = _largest(kernel, count)
            with blas_on_one_thread(count < 50):
                vectors = np.linalg.qr(direction_of(sides).T)[0].T
        if isinstance(wanted, float):
            count = min(
                most, 1 + int(np.searchsorted(np.cumsum(values), in_range("n_components", wanted, 0, 1) * total))
            )
        vectors = vectors[:count]
        self.components_ = vectors * np.sign(vectors[np.arange(count), abs(vectors).round(12).argmax(axis=1)])[:, None]
        self.mean_, self.n_components_ = problem.means, count
        self.explained_variance_, self.explained_variance_ratio_ = (
            values[:count] / (rows - 1),
            values[:count] / (total or 1),
        )

    def _units(self) -> Any:
        return np.sqrt(np.maximum(self.explained_variance_, 1e-30)) if self.whiten else 1

    def transform(self, X: Any) -> np.ndarray:
        return (self._vectors(X) @ self.components_.T - self.components_ @ self.mean_) / self._units()

    def inverse_transform(self, X: Any) -> np.ndarray:
        vectors = (np.asarray(X) * self._units()) @ self.components_ + self.mean_
        return (
            vectors * self.scales_ + self.means_ if self.standardize and not self.schema_.categories.any() else vectors
        )

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([f"PC{number + 1}" for number in range(self.n_components_)], object)

    def _explain(self, data: Data) -> "Working":
        from tuiyan.learn.explain.components import explain

        return explain(self, self._as_vectors(data).X)
