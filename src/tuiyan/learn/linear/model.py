"""What the linear models share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from tuiyan.learn.base import Classifier, Data, Regressor
from tuiyan.learn.vectors import VectorModel

if TYPE_CHECKING:
    from tuiyan.working import Working


@dataclass(kw_only=True, eq=False, repr=False)
class LinearModel(VectorModel):
    """`coef_` goes with `vector_names()`. `degree` adds the powers and products of the columns."""

    fit_intercept: bool = True
    degree: int = 1
    _learned = ("coef_", "intercept_", "alpha_", "n_iter_")
    _allows_sparse = True

    def _scores(self, X: Any) -> np.ndarray:
        return self._vectors(X) @ self.coef_.T + self.intercept_

    def _explain(self, data: Data) -> "Working":
        from tuiyan.learn.explain.linear import explain

        return explain(self, self._as_vectors(data))


class LinearRegressor(Regressor, LinearModel):
    def predict(self, X: Any) -> np.ndarray:
        return self._scores(X)


class LinearClassifier(Classifier, LinearModel):
    def decision_function(self, X: Any) -> np.ndarray:
        scores = self._scores(X)
        return scores if scores.shape[1] > 1 else scores[:, 0]

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._chances(self._scores(X))

    def _chances(self, scores: np.ndarray) -> np.ndarray:
        if len(self.classes_) == 1:
            return np.ones_like(scores)
        if scores.shape[1] == 1:
            return special.expit(scores * (-1, 1))
        is_ovr = getattr(self, "multi_class", None) == "ovr"
        return special.softmax(special.log_expit(scores) if is_ovr else scores, axis=1)
