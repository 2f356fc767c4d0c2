"""Rows as points in space, for the models that add and measure: categories one-hot, gaps filled, perhaps scaled."""

import dataclasses
import itertools
import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.base import TransformerMixin

from tuiyan.core.errors import InputError, whole_number
from tuiyan.core.language import say
from tuiyan.learn.base import Data, Model, Unweighted, is_plainly_finite

MOST_CELLS = 2**29
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(kw_only=True, eq=False, repr=False)
class VectorModel(Model):
    """A missing number counts as its column's mean, and a missing category as none of them."""

    standardize: bool = False
    record: bool = False
    _keeps_float32: ClassVar[bool] = False

    def _fit(self, data: Data) -> None:
        self._learn_vectors(data)
        self._fit_vectors(self._as_vectors(data))

    def _learn_vectors(self, data: Data) -> None:
        self.means_ = _means(data, by_blas=not hasattr(self, "n_jobs"))
        self.scales_ = _spreads(data, self.means_) if self.standardize else np.zeros(0)
        self.is_centred_ = bool(self.standardize) and not sparse.issparse(data.X)

    def _fit_vectors(self, data: Data) -> None:
        raise NotImplementedError

    def _as_vectors(self, data: Data) -> Data:
        return dataclasses.replace(data, X=self._expanded(data.X, data.may_have_gaps), may_have_gaps=False)

    def _vectors(self, X: Any) -> Any:
        matrix = self._encode(X)
        if may_have_gaps := not is_plainly_finite(matrix):
            self._refuse_huge(matrix)
        return self._expanded(matrix, may_have_gaps)

    def _expanded(self, X: Any, may_have_gaps: bool) -> Any:
        categories, degree = self.schema_.categories, whole_number("degree", getattr(self, "degree", 1), 1, 30)
        X = X if self._keeps_float32 and X.dtype == np.float32 else X.astype(float, copy=False)
        if sparse.issparse(X) and degree == 1 and not self.is_centred_:
            if may_have_gaps or self.standardize:
                X = X.copy()
                X.data = np.where(np.isnan(X.data), self.means_[X.indices], X.data)
                X.data /= self.scales_[X.indices] if self.standardize else 1
            return X
        _check_size(
            X.shape[0],
            math.comb(int(np.maximum(categories, 1).sum()) + degree, degree) - 1,
            degree > 1 or bool(categories.any()),
        )
        X = X.toarray() if sparse.issparse(X) else X
        numbers = np.where(np.isnan(X), self.means_, X) if may_have_gaps else X
        if self.standardize:
            numbers = (numbers - self.means_ * self.is_centred_) / self.scales_
        if categories.any():
            parts = [X[:, [f]] == np.arange(count) if count else numbers[:, [f]] for f, count in enumerate(categories)]
            numbers = np.concatenate(parts, axis=1, dtype=float)
        return numbers if degree == 1 else _powers(numbers, degree)

    def vector_names(self) -> list[str]:
        """Such as "colour=red" and "x²"."""
        columns = self.schema_.columns
        names = [name for c in columns for name in [f"{c.name}={each}" for each in c.categories] or [c.name]]

        def spelled(term: tuple[int, ...]) -> str:
            powers = ((names[f], term.count(f)) for f in dict.fromkeys(term))
            return "·".join(name + str(power).translate(SUPERSCRIPTS) * (power > 1) for name, power in powers)

        return list(map(spelled, _terms(len(names), getattr(self, "degree", 1))))

    def _standard_units(self) -> tuple[np.ndarray, np.ndarray]:
        """The scale and mean that standardizing gave each vector column. A category's columns have 1 and 0."""
        counts = self.schema_.categories
        widths = np.maximum(counts, 1)
        return np.repeat(np.where(counts, 1, self.scales_), widths), np.repeat(np.where(counts, 0, self.means_), widths)

    def _stored(self) -> dict[str, Any]:
        return super()._stored() | {name: getattr(self, name) for name in ("means_", "scales_", "is_centred_")}

    def _restore(self, learned: dict[str, Any]) -> None:
        super()._restore(learned)
        self.means_, self.scales_, self.is_centred_ = learned["means_"], learned["scales_"], learned["is_centred_"]

    def _try_out(self) -> None:
        (getattr(self, "predict", None) or self.transform)(np.full((1, self.n_features_in_), np.nan))


@dataclass(kw_only=True, eq=False, repr=False)
class PolynomialFeatures(TransformerMixin, Unweighted, VectorModel):
    """Every product of up to `degree` columns. The linear models also take a `degree` of their own."""

    degree: int = 2
    include_bias: bool = True

    def _fit_vectors(self, data: Data) -> None:
        pass

    def transform(self, X: Any) -> np.ndarray:
        X = self._vectors(X)
        return np.column_stack([np.ones(len(X)), X]) if self.include_bias else X

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(["1"] * self.include_bias + self.vector_names(), object)


def _terms(width: int, degree: int) -> list[tuple[int, ...]]:
    return [
        term for size in range(1, degree + 1) for term in itertools.combinations_with_replacement(range(width), size)
    ]


def _powers(X: np.ndarray, degree: int) -> np.ndarray:
    places = {term: place for place, term in enumerate(_terms(X.shape[1], degree))}
    powers = np.empty((len(X), len(places)), order="F")
    with np.errstate(over="ignore", invalid="ignore"):
        for term, place in places.items():
            powers[:, place] = X[:, term[-1]] * (powers[:, places[term[:-1]]] if len(term) > 1 else 1)
    if not is_plainly_finite(powers):
        raise InputError(say("Powers this high overflow. Lower the degree, or standardize."), "degree")
    return powers


def _check_size(rows: int, columns: int, is_expanded: bool) -> None:
    if is_expanded and (rows * columns > MOST_CELLS or columns > 10**6):
        raise InputError(
            say("With its categories and powers, the table would have {count:,} columns: too many.", count=columns),
            "degree",
        )


def _means(data: Data, by_blas: bool) -> np.ndarray:
    X, weights = data.X, data.all_weights
    if not data.may_have_gaps and X.dtype == np.float32 and data.weights is None and not sparse.issparse(X):
        return X.mean(axis=0, dtype=float)  # A product with the weights would copy it all into float64.
    if not data.may_have_gaps:
        return np.asarray(weights @ X if by_blas else np.einsum("i,ij->j", weights, X), float) / weights.sum()
    if sparse.issparse(X):
        gaps, X = X.copy(), X.copy()
        gaps.data, X.data = np.isnan(X.data), np.nan_to_num(X.data)
    else:
        gaps, X = np.isnan(X), np.nan_to_num(X)
    return (weights @ X) / np.maximum(weights.sum() - weights @ gaps, 1e-12 * weights.sum())


def _spreads(data: Data, means: np.ndarray) -> np.ndarray:
    X, weights = data.X.astype(float), data.all_weights
    if sparse.issparse(X):
        X.data = np.nan_to_num(X.data) ** 2
        variances = weights @ X / weights.sum() - means**2
    else:
        variances = weights @ np.nan_to_num(X - means) ** 2 / weights.sum()
    return np.sqrt(np.where(variances > 1e-28 * means**2 + 1e-300, variances, 1))
