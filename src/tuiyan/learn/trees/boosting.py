"""Gradient boosting: each small tree is a step downhill on the loss of the sum so far."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from scipy import special

from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import say
from tuiyan.core.limits import MEGABYTE
from tuiyan.core.loops import Loop, should_compile
from tuiyan.core.native import Engine
from tuiyan.core.progress import report
from tuiyan.core.threads import Team, thread_count
from tuiyan.learn.base import Classifier, Data, Regressor, share_of_count
from tuiyan.learn.splitting import deal
from tuiyan.learn.trees import histograms, losses
from tuiyan.learn.trees.bins import Binned
from tuiyan.learn.trees.growth import NO_LIMIT, Sapling, grow
from tuiyan.learn.trees.model import TreeModel
from tuiyan.learn.trees.predictor import Predictor
from tuiyan.learn.trees.scans import Scanner
from tuiyan.learn.trees.structure import Trees

if TYPE_CHECKING:
    from tuiyan.working import Working

MOST_HISTOGRAM_BYTES = 8192 * MEGABYTE
USUAL_LEAF = 20


def boost(booster: "Booster", rounds: int) -> Iterator[list[Trees]]:
    """The scores begin at the best constant. Each round gives a tree for each score: one, or one a class."""
    for _ in range(rounds):
        booster.differentiate()  # For squared error, the gradients are minus the residuals.
        rows = booster.sample()
        trees = []
        for output in booster.outputs:
            tree = booster.fit_tree(output, rows)  # Its leaves hold steps, shrunk by the learning rate.
            booster.add(output, tree, rows)
            trees.append(tree)
        yield trees


class Booster:
    """The buffers and kernels of one fit."""

    def __init__(self, model: "GradientBoosting", data: Data, random: np.random.Generator) -> None:
        self.data, self.random, self.outputs = data, random, range(model._outputs())
        self.rate, self.features = (
            in_range("learning_rate", model.learning_rate, 0, 10),
            model._features_tried(data.X.shape[1]),
        )
        self.sampled = max(1, round(in_range("subsample", model.subsample, 1e-6, 1) * len(data)))
        least = model._least_rows(len(data))
        depth, most_leaves = model._limits()
        leaves = max(2, min(most_leaves or NO_LIMIT, 2 ** min(depth or 30, 30), len(data) // least))
        steps = model.n_estimators * len(self.outputs) * (data.X.size + len(data)) * (8 + leaves)
        is_compiled = should_compile(model.engine, "boosting", steps)
        self.engine: Engine = "compiled" if is_compiled else "python"
        self.team = Team(thread_count(model.n_jobs) if is_compiled and data.X.size > 10_000 else 1)
        bins = whole_number("max_bins", model.max_bins, 2, 255)
        binned = Binned(data.X, model.schema_.categories, bins, is_compiled, self.team.size)
        if 8 * leaves * binned.offsets[-1] > MOST_HISTOGRAM_BYTES:
            raise InputError(say("Trees this large would need more than 8 GB. Lower max_leaf_nodes."), "max_leaf_nodes")
        self.loss = losses.Loss(model._kind(), data.y, data.weights, len(self.outputs), self.team.size)
        lightest = 1.0 if data.weights is None else float(np.quantile(data.weights, 0.05, method="lower"))
        scanner = Scanner(
            self.loss, least, in_range("l2_regularization", model.l2_regularization, 0, 1e30), min(lightest, 1)
        )
        least_gain = in_range("min_impurity_decrease", model.min_impurity_decrease) * data.all_weights.sum()
        self.splitter = histograms.HistogramSplitter(
            binned, self.loss, scanner, self.team, leaves, self.rate, least_gain
        )
        self.tree, self.every_row = Sapling(1, depth, leaves, 2 * leaves), np.arange(len(data), dtype=np.int32)
        self.differentiate = Loop(histograms.find_derivatives, is_compiled, self.splitter)
        self._grow, self._add, self.assist = (
            Loop(kernel, is_compiled, self.tree, self.splitter)
            for kernel in (grow, histograms.update_scores, histograms.assist)
        )

    def sample(self) -> np.ndarray:
        """The round's rows, in order; and its features."""
        count, usable = len(self.data), self.splitter.is_usable
        if self.features < len(usable):
            usable[:] = self.random.permutation(len(usable)) < self.features
        if self.sampled == count:
            return self.every_row
        rows = np.flatnonzero(self.random.random(count, np.float32) < self.sampled / count)
        return rows if len(rows) else self.random.integers(count, size=1)

    def fit_tree(self, output: int, rows: np.ndarray) -> Trees:
        self.splitter.about[histograms.OUTPUT], self.splitter.order[: len(rows)] = output, rows
        self.tree.plant(len(rows))
        self._grow()
        if self.loss.kind == losses.ABSOLUTE:  # Its second derivative is 0, so a leaf's best step is found directly.
            for leaf in np.flatnonzero(self.tree.grown().nodes["child"] == 0):
                own = self.splitter.order[self.tree.spans[leaf]["start"] : self.tree.spans[leaf]["end"]]
                weights = None if self.data.weights is None else self.data.weights[own]
                self.tree.values[leaf] = self.rate * losses.median(self.loss.y[own] - self.loss.scores[0, own], weights)
        return self.tree.grown()

    def add(self, output: int, tree: Trees, rows: np.ndarray) -> None:
        if rows is self.every_row:
            self._add()  # Growing has already sorted them into the leaves.
        else:
            Predictor(tree).add(self.data.X, self.loss.scores[output][:, None], self.engine)


@dataclass(kw_only=True, eq=False, repr=False)
class GradientBoosting(TreeModel):
    """`GradientBoostingClassifier` explains the parameters."""

    loss: str = "log_loss"
    n_estimators: int = 100
    learning_rate: float = 0.1
    max_leaf_nodes: int | None = 31
    max_depth: int | None = None
    min_samples_leaf: float | Literal["auto"] = "auto"
    min_impurity_decrease: float = 0.0
    l2_regularization: float = 0.0
    subsample: float = 1.0
    max_features: float | str | None = None
    max_bins: int = 255
    n_iter_no_change: int | None = None
    validation_fraction: float = 0.1
    tol: float = 1e-7
    random_state: Any = 0
    n_jobs: int | None = -1
    engine: Engine = "auto"
    record: bool = False
    _learned = ("start_", "validation_loss_")

    @property
    def n_estimators_(self) -> int:
        return len(self.trees_) // len(self.start_)

    def _fit(self, data: Data) -> None:
        rounds, random = whole_number("n_estimators", self.n_estimators, 1, 10**6), self._random()
        whole_number("X", len(data), 1, losses.MOST_ROWS)
        data, held_out = self._hold_out(data, random)
        booster = Booster(self, data, random)
        self.start_, self.validation_loss_ = booster.loss.start, np.zeros(0)
        trees: list[Trees] = []
        watcher, reported = held_out and _Watcher(self, held_out), time.perf_counter()
        with booster.team.helped_by(booster.assist):
            for done, new in enumerate(boost(booster, rounds), 1):
                trees += new
                if watcher and watcher.is_stalled(new):
                    break
                if time.perf_counter() > reported + 0.05:
                    report(say("Round {number:,} of {count:,}", number=done, count=rounds), done / rounds)
                    reported = time.perf_counter()
        if watcher:
            self.validation_loss_, trees = np.array(watcher.losses), trees[: watcher.best * len(self.start_)]
        self._keep(Trees.joined(trees))

    def _hold_out(self, data: Data, random: np.random.Generator) -> tuple[Data, Data | None]:
        if self.n_iter_no_change is None:
            return data, None
        whole_number("n_iter_no_change", self.n_iter_no_change, 1), in_range("tol", self.tol)
        share = in_range("validation_fraction", self.validation_fraction, 0.001, 0.9)
        is_held = deal(data.y if isinstance(self, Classifier) else np.zeros(len(data)), [1 - share, share], random) == 1
        return (data[~is_held], data[is_held]) if 0 < is_held.sum() < len(data) else (data, None)

    def _least_rows(self, rows: int) -> int:
        if self.min_samples_leaf == "auto":
            return min(USUAL_LEAF, max(1, rows // USUAL_LEAF))
        return share_of_count("min_samples_leaf", self.min_samples_leaf, rows)

    def _kind(self) -> int:
        if isinstance(self, Classifier):
            one_of("loss", self.loss, ("log_loss",))
            return losses.SOFTMAX if len(self.classes_) > 2 else losses.LOGISTIC
        return (
            losses.SQUARED
            if one_of("loss", self.loss, ("squared_error", "absolute_error")) == "squared_error"
            else losses.ABSOLUTE
        )

    def _outputs(self) -> int:
        return len(self.classes_) if self._kind() == losses.SOFTMAX else 1

    def _width(self) -> int:
        return 1

    def _restore(self, learned: dict[str, Any]) -> None:
        super()._restore(learned)
        self.start_ = np.array(self.start_, float).reshape(self._outputs())

    def _scores(self, X: Any) -> np.ndarray:
        X = self._encode(X)
        return self._sums(X, self.start_)

    def _staged_scores(self, X: np.ndarray) -> Iterator[np.ndarray]:
        scores = np.tile(self.start_, (len(X), 1))
        for first in range(0, len(self.trees_), len(self.start_)):
            scores = Predictor(self.trees_[first : first + len(self.start_)]).add(X, scores.copy(), self.engine)
            yield scores

    def _explain(self, data: Data) -> "Working":
        from tuiyan.learn.explain.boosting import explain

        return explain(self, data)


class _Watcher:
    """Early stopping."""

    def __init__(self, model: GradientBoosting, data: Data) -> None:
        self.model, self.data, self.scores, self.best = model, data, np.tile(model.start_, (len(data), 1)), 1
        self.losses: list[float] = []

    def is_stalled(self, trees: list[Trees]) -> bool:
        Predictor(Trees.joined(trees)).add(self.data.X, self.scores, self.model.engine)
        self.losses.append(losses.mean_loss(self.model._kind(), self.data.y, self.scores, self.data.weights))
        if self.losses[-1] < self.losses[self.best - 1] * (1 - self.model.tol):
            self.best = len(self.losses)
        return len(self.losses) - self.best >= (self.model.n_iter_no_change or 0)


class GradientBoostingClassifier(Classifier, GradientBoosting):
    """Boosted trees on the logistic or softmax loss. Unlike scikit-learn's, and like LightGBM's, they grow leaf by
    leaf on histograms of `max_bins`, and take Newton steps.

    - `min_samples_leaf`: "auto" is 20, or a twentieth of a smaller table.
    - `subsample`, `max_features`: the rows and columns drawn for each round.
    - `n_iter_no_change`: hold out `validation_fraction` of the rows, stop when their loss has not fallen by the
      share `tol` in this many rounds, and keep the best round.

    `n_estimators_` is the number of rounds kept, and `validation_loss_` the held-out loss after each round.
    """

    def decision_function(self, X: Any) -> np.ndarray:
        scores = self._scores(X)
        return scores if scores.shape[1] > 1 else scores[:, 0]

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._chances(self._scores(X))

    def staged_predict_proba(self, X: Any) -> Iterator[np.ndarray]:
        return map(self._chances, self._staged_scores(self._encode(X)))

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        return (self.classes_[chances.argmax(axis=1)] for chances in self.staged_predict_proba(X))

    def _chances(self, scores: np.ndarray) -> np.ndarray:
        if len(self.classes_) == 1:
            return np.ones_like(scores)
        return special.softmax(scores, axis=1) if scores.shape[1] > 1 else special.expit(scores * (-1, 1))


@dataclass(kw_only=True, eq=False, repr=False)
class GradientBoostingRegressor(Regressor, GradientBoosting):
    """`loss` is "squared_error" or "absolute_error". Otherwise as `GradientBoostingClassifier`."""

    loss: str = "squared_error"

    def predict(self, X: Any) -> np.ndarray:
        return self._scores(X)[:, 0]

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        return (scores[:, 0] for scores in self._staged_scores(self._encode(X)))
