"""Random forests: the mean of trees that each see a bootstrap sample, and a random few features at each node."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import joblib
import numpy as np
from sklearn.metrics import accuracy_score, r2_score

from tuiyan.core.errors import InputError, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import listening, report
from tuiyan.core.threads import pieces, thread_count
from tuiyan.learn.base import Classifier, Data, Regressor, share_of_count
from tuiyan.learn.trees import pruning
from tuiyan.learn.trees.decision import ExactModel
from tuiyan.learn.trees.exact import Grower, Rules
from tuiyan.learn.trees.predictor import Predictor
from tuiyan.learn.trees.ranks import Ranked
from tuiyan.learn.trees.structure import Trees

if TYPE_CHECKING:
    from tuiyan.working import Working

ROWS_IN_A_BATCH = 150_000  # Rows times trees: a few tenths of a second.
MOST_DRAWS_A_ROW = 4


class Bags:
    """Draws rows in proportion to their weights. It lines them up by their contents first, so that neither their order
    nor writing a row twice in place of a weight of 2 changes what is drawn.
    """

    def __init__(self, data: Data, bootstrap: bool, max_samples: float | None) -> None:
        self.weights, self.bootstrap = data.all_weights, bootstrap
        contents = np.array(data.y, float).view(np.uint64)
        for column in data.X.T:
            contents = (contents ^ contents >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15) + column.astype(
                float
            ).view(np.uint64)
        self.order = np.argsort(contents, kind="stable")
        self.ends = None if data.weights is None else np.cumsum(data.weights[self.order])
        are_counts = (self.weights == np.rint(self.weights)).all()
        rows = min(int(self.weights.sum()), MOST_DRAWS_A_ROW * len(data)) if are_counts else len(data)
        self.draws = rows if max_samples is None else min(share_of_count("max_samples", max_samples, rows), rows)
        self.weight = self.draws if bootstrap else self.weights.sum()

    def draw(self, seed: int) -> np.ndarray:
        """How many times each row is in one tree's sample."""
        if not self.bootstrap:
            return self.weights
        points = np.random.default_rng(seed).random(self.draws) * self.weights.sum()
        places = (
            points.astype(np.intp) if self.ends is None else np.searchsorted(self.ends[:-1], np.sort(points), "right")
        )
        return np.bincount(self.order[places], minlength=len(self.order))


@dataclass(kw_only=True, eq=False, repr=False)
class RandomForest(ExactModel):
    """The trees are grown through joblib: on threads, or wherever `joblib.parallel_config` says."""

    n_estimators: int = 100
    bootstrap: bool = True
    max_samples: float | None = None
    oob_score: bool = False
    n_jobs: int | None = -1
    _learned = ("oob_score_",)

    def _fit(self, data: Data) -> None:
        rules, count = self._rules(data), whole_number("n_estimators", self.n_estimators, 1, 10**5)
        if self.oob_score and not self.bootstrap:
            raise InputError(say("An out-of-bag score needs bootstrap samples."), "oob_score")
        threads, is_compiled = thread_count(self.n_jobs), self._should_compile(data, rules, count)
        bags, seeds = Bags(data, self.bootstrap, self.max_samples), self._seeds()
        shared = self._ranked(data, threads), rules, is_compiled, bags
        backend = joblib.parallel.get_active_backend(prefer="threads")[0]
        n_jobs = (threads if is_compiled else 1) if getattr(backend, "uses_threads", False) else self.n_jobs
        returns = "generator" if backend.supports_return_generator else "list"
        batches = pieces(count, max(1, min(ROWS_IN_A_BATCH // len(data), count // threads)), min(threads, count))
        trees: list[Trees] = []
        with joblib.Parallel(n_jobs, prefer="threads", return_as=returns) as parallel:
            for grown in parallel(joblib.delayed(_grow)(*shared, seeds[batch]) for batch in batches):
                trees += grown
                report(say("Tree {number:,} of {count:,}", number=len(trees), count=count), len(trees) / count)
        self._keep(Trees.joined(trees))
        if self.oob_score:
            self._score_out_of_bag(data, bags, seeds)

    def _seeds(self) -> list[int]:
        return self._random().integers(2**62, size=self.n_estimators).tolist()

    def _score_out_of_bag(self, data: Data, bags: Bags, seeds: list[int]) -> None:
        """Each row is predicted by the trees that did not see it."""
        sums, votes = np.zeros((len(data), self._width())), np.zeros(len(data))
        for number, seed in enumerate(seeds):
            rows = np.flatnonzero(bags.draw(seed) == 0)
            if len(rows):
                sums[rows] = Predictor(self.trees_[number]).add(data.X[rows], sums[rows], self.engine)
                votes[rows] += 1
        means, judged = sums / np.where(votes, votes, np.nan)[:, None], data[votes > 0]
        if len(judged) < 2:
            self.oob_score_ = np.nan
        elif isinstance(self, Classifier):
            self.oob_decision_function_ = means
            self.oob_score_ = accuracy_score(judged.y, means[votes > 0].argmax(axis=1), sample_weight=judged.weights)
        else:
            self.oob_prediction_ = means[:, 0]
            self.oob_score_ = r2_score(judged.y, means[votes > 0, 0], sample_weight=judged.weights)

    def _explain(self, data: Data) -> "Working":
        from tuiyan.learn.explain.forest import explain

        return explain(self, data)


def _grow(data: Ranked, rules: Rules, is_compiled: bool, bags: Bags, seeds: list[int]) -> list[Trees]:
    grower = Grower(data, rules, is_compiled, bags.weight)
    trees = []
    for seed in seeds:
        with listening(lambda progress: None):
            tree = grower.grow(bags.draw(seed), seed)
        tree = pruning.by_complexity(tree, rules.ccp_alpha) if rules.ccp_alpha else tree
        trees.append(tree.compacted() if 3 < data.classes < len(tree.nodes) / 2 else tree)
    return trees


@dataclass(kw_only=True, eq=False, repr=False)
class RandomForestClassifier(Classifier, RandomForest):
    """Trees on bootstrap samples, whose nodes each choose among `max_features` random columns. It predicts the mean
    of their leaves' class shares.

    It takes the parameters of `DecisionTreeClassifier`. With `oob_score`, `oob_score_` is the accuracy on rows as
    predicted by the trees that did not draw them. Unlike scikit-learn's, it does not depend on the order of the
    rows.
    """

    max_features: float | str | None = "sqrt"

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._mean_values(X)


@dataclass(kw_only=True, eq=False, repr=False)
class RandomForestRegressor(Regressor, RandomForest):
    """The mean of regression trees, which by default try every column. `oob_score_` is R². Otherwise as
    `RandomForestClassifier`.
    """

    criterion: str = "squared_error"

    def predict(self, X: Any) -> np.ndarray:
        return self._mean_values(X)[:, 0]
