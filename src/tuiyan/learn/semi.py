"""Learning from a few labels and many rows without. In y, a row without a label has −1, None or NaN."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone

from tuiyan.core.errors import InputError, in_range, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.core.threads import thread_count
from tuiyan.learn.base import Classifier, Data, Model, Unweighted, one_column, rebuilt
from tuiyan.learn.linear.logistic import LogisticRegression
from tuiyan.learn.neighbours import nearest
from tuiyan.learn.vectors import VectorModel

if TYPE_CHECKING:
    from tuiyan.working import Working

UNKNOWN = -1


class SemiSupervised(Classifier, Unweighted, VectorModel):
    """If y has None or NaN, −1 is a class like any other. `transduction_` has a class for every training row."""

    def _read_target(self, y: Any) -> np.ndarray:
        y = one_column(y)
        is_known = ~pd.isna(y) if pd.isna(y).any() else y != (str(UNKNOWN) if y.dtype.kind == "U" else UNKNOWN)
        if not is_known.any():
            raise InputError(say("No row has a label."), "y")
        codes, known = np.full(len(y), UNKNOWN), y[is_known]
        codes[is_known] = super()._read_target(known if is_known.all() else pd.Series(known).infer_objects().to_numpy())
        return codes

    def _rounds(self, data: Data) -> Iterator[np.ndarray]:
        """The labels after each round."""
        raise NotImplementedError

    def _explain(self, data: Data) -> "Working":
        from tuiyan.learn.explain.semi import explain

        return explain(self, self._as_vectors(data))


@dataclass(eq=False, repr=False)
class SelfTrainingClassifier(SemiSupervised):
    """Fit `estimator` (by default logistic regression), believe it where its probability is above `threshold`, and
    fit it again.

    In y, a row without a label has −1, None or NaN. Unlike in scikit-learn, `transduction_` has a class for every
    training row.
    """

    estimator: Any = None
    _: KW_ONLY
    threshold: float = 0.75
    max_iter: int = 10

    def _rounds(self, data: Data) -> Iterator[np.ndarray]:
        labels, most = data.y.copy(), whole_number("max_iter", self.max_iter, 1)
        for self.n_iter_ in range(1, most + 2):
            self.estimator_ = clone(self.estimator or LogisticRegression()).fit(
                data.X[labels >= 0], labels[labels >= 0]
            )
            rows = np.flatnonzero(labels == UNKNOWN)
            if not len(rows) or self.n_iter_ > most:
                return
            chances = self.estimator_.predict_proba(data.X[rows])
            is_sure = chances.max(axis=1) > in_range("threshold", self.threshold, 0, 1)
            if not is_sure.any():
                return
            labels[rows[is_sure]] = chances[is_sure].argmax(axis=1)
            yield labels.copy()

    def _fit_vectors(self, data: Data) -> None:
        labels = [data.y, *self._rounds(data)][-1]
        self.transduction_ = self.classes_[np.where(labels >= 0, labels, self.estimator_.predict(data.X))]

    def predict_proba(self, X: Any) -> np.ndarray:
        X = self._vectors(X)
        return self.estimator_.predict_proba(X)

    def _stored(self) -> dict[str, Any]:
        if not isinstance(self.estimator_, Model):
            raise InputError(say("Only tuiyan's own models can be saved."), "estimator")
        return super()._stored() | {"kind": type(self.estimator_).__name__, "estimator": self.estimator_._described()}

    def _restore(self, learned: dict[str, Any]) -> None:
        super()._restore(learned)
        self.estimator_ = rebuilt(learned["kind"], learned["estimator"])


@dataclass(kw_only=True, eq=False, repr=False)
class LabelPropagation(SemiSupervised):
    """Join each row to its `n_neighbors` nearest. Then, again and again, each row without a label takes the mean of
    its neighbours' beliefs. A row that no label reaches takes after the nearest row that one does.

    In y, a row without a label has −1, None or NaN. `transduction_` has a class for every training row.
    scikit-learn's joins every pair of rows by default.
    """

    n_neighbors: int = 7
    max_iter: int = 1000
    tol: float = 1e-3
    n_jobs: int | None = -1
    _learned = ("points_", "label_distributions_")

    def graph(self, X: np.ndarray) -> Any:
        k = min(whole_number("n_neighbors", self.n_neighbors, 1) + 1, max(len(X) // 2, min(len(X), 2)))
        found = nearest(X, X, k, threads=thread_count(self.n_jobs))[1]
        links = sparse.csr_array(
            (np.ones(found.size), found.ravel(), np.arange(0, found.size + 1, k)), (len(X), len(X))
        )
        return links.maximum(links.T)

    def _rounds(self, data: Data) -> Iterator[np.ndarray]:
        links, is_known = self.graph(data.X), data.y >= 0
        mean_of_neighbours = sparse.diags_array(1 / links.sum(axis=1)) @ links
        beliefs = (data.y[:, None] == np.arange(len(self.classes_))).astype(float)
        given, shares = beliefs[is_known], beliefs
        for self.n_iter_ in range(1, whole_number("max_iter", self.max_iter, 1) + 1):  # noqa: B020
            beliefs = mean_of_neighbours @ beliefs
            beliefs[is_known] = given
            shares, before = beliefs / np.maximum(beliefs.sum(axis=1, keepdims=True), 1e-300), shares
            self.label_distributions_ = shares
            yield np.where(shares.any(axis=1), shares.argmax(axis=1), UNKNOWN)
            report(say("Round {number:,}", number=self.n_iter_))
            if abs(shares - before).max() <= in_range("tol", self.tol):
                return

    def _fit_vectors(self, data: Data) -> None:
        for labels in self._rounds(data):
            is_reached = labels >= 0
        shares, self.points_ = self.label_distributions_, np.array(data.X)
        if not is_reached.all():
            shares[~is_reached] = shares[is_reached][nearest(data.X[is_reached], data.X[~is_reached], 1)[1][:, 0]]
        self.transduction_ = self.classes_[shares.argmax(axis=1)]

    def predict_proba(self, X: Any) -> np.ndarray:
        X, k = self._vectors(X), min(whole_number("n_neighbors", self.n_neighbors, 1), len(self.points_))
        return self.label_distributions_[nearest(self.points_, X, k, threads=thread_count(self.n_jobs))[1]].mean(axis=1)
