"""Decision trees: ID3 (`criterion="entropy"`), C4.5 ("gain_ratio") and CART ("gini", "squared_error")."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from tuiyan.core.errors import in_range, one_of
from tuiyan.core.language import Language, default_language, translate
from tuiyan.core.loops import should_compile
from tuiyan.core.native import Engine
from tuiyan.learn.base import Classifier, Data, Regressor, share_of_count
from tuiyan.learn.trees import pruning
from tuiyan.learn.trees.exact import Grower, Rules
from tuiyan.learn.trees.model import TreeModel
from tuiyan.learn.trees.predictor import leaves
from tuiyan.learn.trees.ranks import Ranked

if TYPE_CHECKING:
    from tuiyan.working import Working

Splits = Literal["auto", "subset", "multiway"]


@dataclass(kw_only=True, eq=False, repr=False)
class ExactModel(TreeModel):
    """Trees that try every threshold. `DecisionTreeClassifier` explains the parameters."""

    criterion: str = "gini"
    splits: Splits = "auto"
    gain_filter: bool = True
    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    min_impurity_decrease: float = 0.0
    max_features: float | str | None = None
    ccp_alpha: float = 0.0
    random_state: Any = 0
    engine: Engine = "auto"
    record: bool = False

    def _rules(self, data: Data) -> Rules:
        known = ("gini", "entropy", "gain_ratio", "log_loss") if isinstance(self, Classifier) else ("squared_error",)
        criterion, splits = (
            one_of("criterion", self.criterion, known),
            one_of("splits", self.splits, ("auto", "subset", "multiway")),
        )
        return Rules(
            criterion,
            splits == "multiway" or (splits == "auto" and criterion not in ("gini", "squared_error")),
            self.gain_filter,
            *self._limits(),
            share_of_count("min_samples_split", self.min_samples_split, len(data), 2),
            share_of_count("min_samples_leaf", self.min_samples_leaf, len(data)),
            float(in_range("min_weight_fraction_leaf", self.min_weight_fraction_leaf, 0, 0.5)),
            float(in_range("min_impurity_decrease", self.min_impurity_decrease)),
            self._features_tried(data.X.shape[1]),
            in_range("ccp_alpha", self.ccp_alpha),
        )

    def _ranked(self, data: Data, threads: int = 1) -> Ranked:
        return Ranked(data.X, data.y, self.schema_.categories, len(getattr(self, "classes_", ())), threads)

    def _should_compile(self, data: Data, rules: Rules, trees: int = 1) -> bool:
        levels = min(len(data).bit_length(), rules.max_depth or 64)
        return should_compile(self.engine, "exact", 12 * trees * len(data) * levels * (rules.max_features + 1))

    def _mean_values(self, X: Any) -> np.ndarray:
        return self._sums(self._encode(X), np.zeros(self._width())) / len(self.trees_)


class DecisionTree(ExactModel):
    def _fit(self, data: Data) -> None:
        rules, weights, self.is_pruned_ = self._rules(data), data.all_weights, False
        grower = Grower(self._ranked(data), rules, self._should_compile(data, rules), weights.sum())
        tree = grower.grow(weights, int(self._random().integers(2**62)))
        self._keep(pruning.by_complexity(tree, rules.ccp_alpha) if rules.ccp_alpha else tree)

    def _explain(self, data: Data) -> "Working":
        from tuiyan.learn.explain.decision import explain

        return explain(self, data)

    def prune(self, X: Any, y: Any) -> Self:
        """Turn into leaves the subtrees that do no better than a leaf on these rows, which should be new to it."""
        at, y = self.apply(X), np.asarray(y)
        if isinstance(self, Classifier):
            y = np.where((is_class := y[:, None] == self.classes_).any(axis=1), is_class.argmax(axis=1), -1)
        self._keep(pruning.by_errors(self.trees_, at, y, isinstance(self, Classifier)))
        self.is_pruned_ = True
        return self

    def apply(self, X: Any) -> np.ndarray:
        """The leaf that each row reaches."""
        X = self._encode(X)
        return leaves(self.trees_, X, self.engine)

    def get_depth(self) -> int:
        return self.trees_.depth()

    def get_n_leaves(self) -> int:
        return int((self.trees_.nodes["child"] == 0).sum())

    def rules(self, language: Language | None = None) -> list[str]:
        """An if-then rule for each leaf."""
        from tuiyan.learn.explain.words import Words

        return [translate(rule, language or default_language()) for rule in Words(self, self.trees_).rules()]

    def why(self, X: Any, language: Language | None = None) -> list[str]:
        """Each row's path, in words."""
        from tuiyan.learn.explain.words import Words

        words, rows = Words(self, self.trees_), zip(self._encode(X), self.apply(X), strict=True)
        return [translate(words.path(row, leaf), language or default_language()) for row, leaf in rows]


class DecisionTreeClassifier(Classifier, DecisionTree):
    """ID3, C4.5 or CART, with exact thresholds.

    - `criterion`: "gini" (CART), "entropy" (ID3) or "gain_ratio" (C4.5).
    - `splits`: of a category, "subset" (x ∈ S) or "multiway" (a branch a value). By default, multiway for ID3 and
      C4.5.
    - `gain_filter`: as C4.5 does, choose by gain ratio only among the features of at least average gain.

    Unlike scikit-learn's, of equally good columns the first wins. It also has `rules()`, `why(X)` for each row's
    path in words, and `prune(X, y)` for reduced-error pruning.
    """

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._mean_values(X)


@dataclass(kw_only=True, eq=False, repr=False)
class DecisionTreeRegressor(Regressor, DecisionTree):
    """CART by squared error: a leaf predicts the mean of its rows. Otherwise as `DecisionTreeClassifier`."""

    criterion: str = "squared_error"

    def predict(self, X: Any) -> np.ndarray:
        return self._mean_values(X)[:, 0]
