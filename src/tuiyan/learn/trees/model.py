"""What the estimators that are made of trees share."""

import math
from typing import Any

import numpy as np

from tuiyan.core.errors import in_range, one_of, whole_number
from tuiyan.core.native import Engine
from tuiyan.core.threads import thread_count
from tuiyan.learn.base import Model
from tuiyan.learn.trees.predictor import Predictor
from tuiyan.learn.trees.structure import Trees


class TreeModel(Model):
    trees_: Trees
    engine: Engine
    max_depth: int | None
    max_leaf_nodes: int | None
    max_features: Any
    _predictor: Predictor

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's share of the gain of all the splits."""
        self._require_fitted()
        return self.trees_.importances(self.n_features_in_)

    def _keep(self, trees: Trees) -> None:
        self.trees_, self._predictor = trees, Predictor(trees)

    def _sums(self, X: np.ndarray, start: np.ndarray) -> np.ndarray:
        sums = np.tile(start, (len(X), 1))
        return self._predictor.add(
            X, sums, self.engine, thread_count(getattr(self, "n_jobs", 1)) if len(X) > 500 else 1
        )

    def _width(self) -> int:
        """Of a node's values."""
        return len(getattr(self, "classes_", [0]))

    def _stored(self) -> dict[str, Any]:
        return super()._stored() | {"trees": self.trees_.arrays()}

    def _restore(self, learned: dict[str, Any]) -> None:
        super()._restore(learned)
        self._keep(Trees.from_arrays(learned["trees"], self.schema_.categories, self._width()))

    def _limits(self) -> tuple[int | None, int | None]:
        return (
            None if self.max_depth is None else whole_number("max_depth", self.max_depth, 1, 2**29),
            None if self.max_leaf_nodes is None else whole_number("max_leaf_nodes", self.max_leaf_nodes, 2, 2**29),
        )

    def _features_tried(self, features: int) -> int:
        wanted = self.max_features
        if isinstance(wanted, str):
            wanted = (
                int({"sqrt": math.sqrt, "log2": math.log2}[one_of("max_features", wanted, ("sqrt", "log2"))](features))
                or 1
            )
        elif isinstance(wanted, float):
            wanted = int(in_range("max_features", wanted, 0, 1) * features) or 1
        return features if wanted is None else min(whole_number("max_features", wanted, 1), features)
