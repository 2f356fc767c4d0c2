"""How well a model does on rows that it has not seen."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.base import clone

from tuiyan.core.errors import InputError, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import progress_bar, report, speaking_for
from tuiyan.learn import catalogue
from tuiyan.learn.semi import SemiSupervised
from tuiyan.learn.splitting import copies, deal_groups
from tuiyan.learn.tables import Dataset

SMALL_TABLE, FOLDS = 2000, 5  # One split of a smaller table says too little.
SHARES = (0.7, 0.15, 0.15)
SCORED_TRAINING_ROWS, SHUFFLED_COLUMNS = 50_000, 30
BASELINE = "baseline"
Scores = dict[str, float]


@dataclass(frozen=True)
class Predictions:
    truth: np.ndarray
    predicted: np.ndarray
    chances: np.ndarray | None = None  # Of the second of two classes.

    def scores(self, classes: np.ndarray | None) -> Scores:
        if classes is None:
            errors, spread = self.predicted - self.truth, self.truth.var()
            r2 = 1 - np.mean(errors**2) / spread if spread else np.nan
            return {"rmse": float(np.mean(errors**2) ** 0.5), "mae": float(abs(errors).mean()), "r2": float(r2)}
        truth, predicted = pd.factorize(np.concatenate([self.truth, self.predicted]))[0].reshape(2, -1)
        scores = {
            "accuracy": float(np.mean(truth == predicted)),
            "f1": float(metrics.f1_score(truth, predicted, average="macro")),
        }
        if self.chances is not None:
            is_second = self.truth == classes[1]
            scores["auc"] = (
                float(metrics.roc_auc_score(is_second, self.chances)) if 0 < is_second.mean() < 1 else np.nan
            )
        return scores


@dataclass(frozen=True)
class Trial:
    scores: dict[str, Scores]  # By part: "train", then "cross-validation" or "validation", and perhaps "test".
    seconds: float


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` found.

    - `trials`: by name, each model's `scores` for each part of the rows. "baseline" is the commonest class, or the
      mean.
    - `best`, `model`: the best one's name, chosen without a look at the test rows, and itself. If `is_final`, it was
      fitted on all the rows.
    - `held_out`: its predictions on the last of its parts.
    - `sizes`: the rows in each part.
    - `copies`: rows that repeat another, and were kept in its part.
    - `importances`: how much accuracy falls, or RMSE rises, when a column of unseen rows is shuffled.
    """

    data: Dataset = field(repr=False)
    trials: dict[str, Trial]
    best: str
    sizes: dict[str, int]
    folds: int | None
    copies: int
    held_out: Predictions = field(repr=False)
    model: Any
    is_final: bool
    importances: dict[str, float]
    classes: np.ndarray | None = field(repr=False)


def evaluate(
    table: Any,
    target: str | None = None,
    models: Sequence[str] | Mapping[str, Any] = ("boosting",),
    *,
    test: Any = None,
    folds: int | None = None,
    seed: int = 0,
    prune: bool = False,
    refit: bool = True,
    **reading: Any,
) -> Evaluation:
    """Score models, given by name or as estimators, on a file or a frame. `target` is by default the last column.

    Tables of under 2,000 rows, or any with `folds`, are cross-validated through joblib. Others are split 70/15/15.
    `test` is a table to test on in place of the last 15%. `prune` cuts a tree back on a quarter of its training
    rows. `refit` fits the best model again on all the rows. `reading` may be `task`, `sheet`, `use` and `drop`, as
    for `tuiyan learn fit`.
    """
    data = table if isinstance(table, Dataset) else Dataset.read(table, target, **reading)
    if not isinstance(models, Mapping):
        models = {name: catalogue.make(name, data.task, {"random_state": seed}) for name in models}
    y, groups = data.y.to_numpy(), copies(data.X, data.y)
    classes = np.sort(pd.unique(y)) if data.task == "classification" else None
    if folds is None and len(y) < SMALL_TABLE:
        folds = min(FOLDS, len(y))
    if folds:
        shares: Sequence[float] = [1.0] * whole_number("folds", folds, 2, min(groups.max() + 1, 1000))
    else:
        shares = SHARES if test is None else (0.85, 0.15)
    strata = np.zeros(len(y)) if classes is None else pd.factorize(y)[0]
    parts = deal_groups(groups, strata, shares, whole_number("seed", seed))
    judge = _Judge(data, y, classes, parts, folds, seed, prune)
    tests = None if test is None else data.more(test)
    with progress_bar():
        outcomes = {name: judge.try_out(model) for name, model in {**models, BASELINE: None}.items()}
        chooser = "cross-validation" if folds else "validation"
        trials = {
            name: Trial({part: each.scores(classes) for part, each in found.items()}, seconds)
            for name, (found, _, seconds) in outcomes.items()
        }
        measure, sign = ("rmse", -1) if classes is None else ("accuracy", 1)
        best = max(models, key=lambda name: sign * trials[name].scores[chooser][measure])
        found, fitted, _ = outcomes[best]
        model, importances = fitted[0], judge.importances(fitted)
        if is_final := bool(refit or folds or tests):
            model = judge.fit(models[best], data.raw, y)
    if tests:
        found["test"] = judge.predict(model, *tests)
        trials[best].scores["test"] = found["test"].scores(classes)
        trials[BASELINE].scores["test"] = judge.predict(judge.fit(None, data.X, y), *tests).scores(classes)
    sizes = {part: len(each.truth) for part, each in found.items()}
    sizes["train"] = len(y) if folds else int((parts == 0).sum())
    return Evaluation(
        data=data,
        trials=trials,
        best=best,
        sizes=sizes,
        folds=folds,
        copies=len(y) - groups.max() - 1,
        held_out=list(found.values())[-1],
        model=model,
        is_final=is_final,
        importances=importances,
        classes=classes,
    )


@dataclass(frozen=True)
class _Baseline:
    value: Any

    def predict(self, X: Any) -> np.ndarray:
        return np.full(len(X), self.value, object if isinstance(self.value, str) else None)


@dataclass(frozen=True)
class _Judge:
    data: Dataset
    y: np.ndarray
    classes: np.ndarray | None
    parts: np.ndarray
    folds: int | None
    seed: int
    prune: bool

    def try_out(self, model: Any) -> tuple[dict[str, Predictions], list[Any], float]:
        """Its predictions by part, some of the fitted models, and the time of a fit."""
        began = time.perf_counter()
        if not self.folds:
            fitted = self.fit(model, self.data.X[self.parts == 0], self.y[self.parts == 0])
            seconds, names = time.perf_counter() - began, ("train", "validation", "test")[: self.parts.max() + 1]
            rows = [np.flatnonzero(self.parts == part) for part in range(len(names))]
            rows[0] = rows[0][:: 1 + len(rows[0]) // SCORED_TRAINING_ROWS]
            return (
                {
                    name: self.predict(fitted, self.data.X.iloc[each], self.y[each])
                    for name, each in zip(names, rows, strict=True)
                },
                [fitted],
                seconds,
            )
        jobs = (joblib.delayed(self._fold)(model, fold) for fold in range(self.folds))
        seen, unseen, fitted = zip(*joblib.Parallel()(jobs), strict=True)
        found = {"train": _together(seen), "cross-validation": _together(unseen)}
        return found, [each for each in fitted if each is not None], (time.perf_counter() - began) / self.folds

    def importances(self, models: list[Any]) -> dict[str, float]:
        """Of a wide table, only for the columns that the model itself makes most use of."""
        use = getattr(models[0], "feature_importances_", None)
        if use is None:  # Then those that go most with the target.
            y = self.y if self.classes is None else pd.factorize(self.y)[0]
            with np.errstate(all="ignore"):
                likeness = self.data.X.select_dtypes("number").corrwith(pd.Series(y, self.data.X.index))
            use = likeness.abs().fillna(0).reindex(self.data.X.columns, fill_value=1).to_numpy()
        names = self.data.X.columns[np.argsort(-use, kind="stable")[:SHUFFLED_COLUMNS]]
        random, losses, count = np.random.default_rng(self.seed), np.zeros(len(names) + 1), 0
        for fold, model in enumerate(models):
            rows = np.flatnonzero(self.parts == (fold if self.folds else 1))
            rows = np.resize(random.permutation(rows), min(max(len(rows), 30), SMALL_TABLE))
            X, count = self.data.X.iloc[rows], count + len(rows)
            for place, name in enumerate([*names, None]):
                shuffled = (
                    X
                    if name is None
                    else X.assign(**{name: self.data.X[name].array[random.integers(len(self.y), size=len(X))]})
                )
                predicted = model.predict(shuffled)
                losses[place] += np.sum(
                    (predicted - self.y[rows]) ** 2 if self.classes is None else predicted != self.y[rows]
                )
        losses = (losses / count) ** (0.5 if self.classes is None else 1)
        return dict(sorted(zip(names, (losses[:-1] - losses[-1]).tolist(), strict=True), key=lambda pair: -pair[1]))

    def _fold(self, model: Any, fold: int) -> tuple[Predictions, Predictions, Any]:
        assert self.folds
        X, is_held = self.data.X, self.parts == fold
        message = say("Fold {number} of {count}", number=fold + 1, count=self.folds)
        report(message, fold / self.folds)
        with speaking_for(message, fold / self.folds):
            fitted = self.fit(model, X[~is_held], self.y[~is_held])
        seen = np.flatnonzero(~is_held)[:: 1 + len(X) * self.folds // SCORED_TRAINING_ROWS]
        kept = fitted if fold < 20 and (self.parts < fold).sum() < SMALL_TABLE else None
        return self.predict(fitted, X.iloc[seen], self.y[seen]), self.predict(fitted, X[is_held], self.y[is_held]), kept

    def fit(self, model: Any, X: Any, y: np.ndarray) -> Any:
        if model is None:
            return _Baseline(y.mean() if self.classes is None else pd.Series(y).mode()[0])
        labels = pd.Series(y, name=self.data.y.name)
        if isinstance(model, SemiSupervised):
            X, labels = with_unlabelled(self.data, X, labels)
        if not (self.prune and hasattr(model, "prune")):
            return clone(model).fit(X, labels)
        return fit_pruned(clone(model), X, labels, self.seed)

    def predict(self, model: Any, X: Any, truth: np.ndarray) -> Predictions:
        if self.classes is None or len(self.classes) != 2:
            return Predictions(truth, model.predict(X))
        if len(getattr(model, "classes_", ())) < 2 or not hasattr(model, "predict_proba"):
            return Predictions(truth, model.predict(X), np.full(len(truth), 0.5))
        chances = model.predict_proba(X)
        return Predictions(truth, model.classes_[chances.argmax(axis=1)], chances[:, 1])


def with_unlabelled(data: Dataset, X: Any, y: Any) -> tuple[Any, Any]:
    unknown = pd.Series([None] * len(data.unlabelled), dtype=object, name=y.name)
    return pd.concat([data.X.loc[X.index], data.unlabelled]), pd.concat([y.astype(object), unknown])


def fit_pruned(tree: Any, X: Any, y: Any, seed: int) -> Any:
    """Grow on three quarters of the rows, and prune on the rest."""
    is_held = pruning_rows(tree, X, y, seed)
    return tree.fit(X[~is_held], y[~is_held]).prune(X[is_held], y[is_held])


def pruning_rows(tree: Any, X: Any, y: Any, seed: int) -> np.ndarray:
    if len(y) < 4:
        raise InputError(say("Pruning needs more rows."), "prune")
    labels = pd.factorize(y)[0] if hasattr(tree, "predict_proba") else np.zeros(len(y))
    return deal_groups(copies(X, y), labels, (3, 1), seed) == 1


def _together(parts: Sequence[Predictions]) -> Predictions:
    truth, predicted, chances = zip(*((each.truth, each.predicted, each.chances) for each in parts), strict=True)
    return Predictions(
        np.concatenate(truth), np.concatenate(predicted), None if chances[0] is None else np.concatenate(chances)
    )
