"""The perceptron as an estimator."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tuiyan.core.errors import in_range, whole_number
from tuiyan.core.language import say
from tuiyan.core.loops import Loop, should_compile
from tuiyan.core.native import Engine
from tuiyan.core.progress import report
from tuiyan.learn.base import Classifier, Data, Unweighted
from tuiyan.learn.vectors import VectorModel
from tuiyan.neural.perceptrons import Silent, epoch, train_perceptron
from tuiyan.working import Working


@dataclass(kw_only=True, eq=False, repr=False)
class Perceptron(Classifier, Unweighted, VectorModel):
    """The perceptron as an estimator, with the learning rate `eta0`; for more than two classes, one for each against
    the rest. To work it by hand, see `train_perceptron`.

    It stops once an epoch has no mistake, or after `n_iter_no_change` epochs with no fewer than before. Unlike
    scikit-learn's, it has no penalty or `tol`.
    """

    eta0: float = 1.0
    max_iter: int = 1000
    n_iter_no_change: int = 20
    shuffle: bool = True
    random_state: Any = 0
    engine: Engine = "auto"
    _learned = ("coef_", "intercept_", "n_iter_")

    def _fit_vectors(self, data: Data) -> None:
        X, random, count = np.ascontiguousarray(data.X), self._random(), len(self.classes_)
        own = range(count) if count > 2 else [count - 1]
        weights, rate = np.zeros((len(own), X.shape[1] + 1)), float(in_range("eta0", self.eta0, 1e-12, 1e12))
        self.n_iter_ = 0
        for code, w in zip(own, weights, strict=True):
            signs, fewest, since = np.where(data.y == code, 1, -1), len(X) + 1, 0
            for done in range(1, whole_number("max_iter", self.max_iter, 1) + 1):
                order = random.permutation(len(X)) if self.shuffle else np.arange(len(X))
                is_compiled = should_compile(self.engine, "perceptron", X.size + 3 * len(X))
                mistakes = Loop(epoch, is_compiled, X, signs, order, w, rate, 0, Silent())()
                fewest, since = (mistakes, 0) if mistakes < fewest else (fewest, since + 1)
                self.n_iter_ = max(self.n_iter_, done)
                report(say("Epoch {number:,}", number=done))
                if not mistakes or since >= whole_number("n_iter_no_change", self.n_iter_no_change, 1):
                    break
        self.coef_, self.intercept_ = weights[:, :-1].copy(), weights[:, -1].copy()

    def decision_function(self, X: Any) -> np.ndarray:
        nets = self._vectors(X) @ self.coef_.T + self.intercept_
        return nets[:, 0] if len(self.coef_) == 1 else nets

    def predict(self, X: Any) -> np.ndarray:
        nets = self.decision_function(X)
        return self.classes_[(nets > 0) * (len(self.classes_) - 1) if nets.ndim == 1 else nets.argmax(axis=1)]

    @property
    def predict_log_proba(self) -> Any:
        raise AttributeError("A perceptron gives no probabilities.")

    def _explain(self, data: Data) -> Working:
        """For the last class against the rest, with the rows in order."""
        is_last, X = data.y == len(self.classes_) - 1, self._as_vectors(data).X
        found = train_perceptron(
            X, is_last * 1, rate=self.eta0, epochs=self.max_iter, names=self.vector_names(), record=True
        )
        assert found.working
        return found.working
