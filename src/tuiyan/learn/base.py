"""What every model shares: reading X and y, parameters, and files."""

import dataclasses
import importlib
import os
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_array, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from tuiyan.core.errors import InputError, in_range, quoted, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import progress_bar
from tuiyan.files.models import DAMAGED, read_model, write_model
from tuiyan.files.source import PathOrSource, Source
from tuiyan.learn.schema import Schema, as_input_errors

if TYPE_CHECKING:
    from tuiyan.working import Working

LARGEST = 1e100  # Squares of sums of these are still finite.
MOST_CLASSES = 1000
NETWORKS = ("MLPClassifier", "MLPRegressor", "Perceptron", "BernoulliRBM", "DeepBoltzmannMachine", "DBNClassifier")
_CLASSES: dict[str, type["Model"]] = {}


@dataclasses.dataclass(frozen=True)
class Data:
    """Checked, and without rows of weight 0, unless the user's folds may be counting the rows."""

    X: Any  # Floats, with NaN where a value is missing.
    y: Any  # Floats, or places in `classes_`. None without labels.
    weights: np.ndarray | None
    may_have_gaps: bool = True

    def __len__(self) -> int:
        return self.X.shape[0]

    def __getitem__(self, rows: Any) -> "Data":
        y, weights = (None if each is None else each[rows] for each in (self.y, self.weights))
        return Data(self.X[rows], y, weights, self.may_have_gaps)

    @property
    def all_weights(self) -> np.ndarray:
        return np.ones(len(self)) if self.weights is None else self.weights


class Model(BaseEstimator):
    """A subclass is a dataclass of its parameters. It supplies `_fit`, and names what it learns in `_learned`."""

    _learned: ClassVar[tuple[str, ...]] = ()
    _allows_sparse: ClassVar[bool] = False
    schema_: Schema
    target_name_: str | None
    working_: "Working"

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.__module__.startswith("tuiyan."):
            _CLASSES[cls.__name__] = cls

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.input_tags.sparse = self._allows_sparse
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_features_in_")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "working_"}

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """X may hold text, dates and missing values. A weight of 2 counts as two rows."""
        for stale in ("n_features_in_", "feature_names_in_", "working_"):
            self.__dict__.pop(stale, None)
        data = self._read(X, y, sample_weight)
        with progress_bar():
            self._fit(data)
        self._set_inputs()
        if getattr(self, "record", False):
            self.working_ = self._explain(data)
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file for `tuiyan.learn.load`."""
        write_model(path, type(self).__name__, self._described())

    def _described(self) -> dict[str, Any]:
        self._require_fitted()
        parameters = {name: _storable(value) for name, value in self.get_params(deep=False).items()}
        about = {"parameters": parameters, "schema": self.schema_.as_json(), "target": self.target_name_}
        classes = {"classes": self.classes_.tolist()} if isinstance(self, Classifier) else {}
        return about | classes | {"learned": self._stored()}

    @property
    def _target_name(self) -> str:
        return self.target_name_ or "y"

    def _fit(self, data: Data) -> None:
        raise NotImplementedError

    def _explain(self, data: Data) -> "Working":
        raise NotImplementedError

    def _stored(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._learned if hasattr(self, name)}

    def _restore(self, learned: dict[str, Any]) -> None:
        self.__dict__.update({name: learned[name] for name in self._learned if name in learned})

    def _try_out(self) -> None:
        """Raises an error if what was loaded does not fit together."""

    def _read_target(self, y: Any) -> Any:
        return None

    def _read(self, X: Any, y: Any, sample_weight: Any) -> Data:
        self.schema_, matrix = Schema.fit(X, self._allows_sparse)
        # BLAS's threads stay busy for a while after use, which would slow a model that has threads of its own.
        if may_have_gaps := not is_plainly_finite(matrix, by_blas=not hasattr(self, "n_jobs") and matrix.size > 10**5):
            self._refuse_huge(matrix)
        self.target_name_ = name if isinstance(name := getattr(y, "name", None), str) else None
        data = Data(
            matrix, self._read_target(y), None if sample_weight is None else _weights(sample_weight), may_have_gaps
        )
        for field, values in (("y", data.y), ("sample_weight", data.weights)):
            if values is not None and values.shape != (len(data),):
                message = say(
                    "X has {rows:,} rows, but {field} has the shape {shape}.",
                    rows=len(data),
                    field=field,
                    shape=str(values.shape),
                )
                raise InputError(message, field)
        return data if data.weights is None or data.weights.all() or hasattr(self, "cv") else data[data.weights > 0]

    def _refuse_huge(self, matrix: Any) -> None:
        values = matrix.data if sparse.issparse(matrix) else matrix
        if values.size and max(float(np.fmax.reduce(values, None)), -float(np.fmin.reduce(values, None))) > LARGEST:
            name = self.schema_.columns[(abs(matrix.astype(float)) > LARGEST).nonzero()[1][0]].name
            raise InputError(say("Column {name} holds infinity or a number beyond ±1e100.", name=quoted(name)), "X")

    def _encode(self, X: Any) -> Any:
        self._require_fitted()
        return self.schema_.encode(X, type(self).__name__, self._allows_sparse)

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def _set_inputs(self) -> None:
        self.n_features_in_ = len(self.schema_.columns)
        if self.schema_.is_named:
            self.feature_names_in_ = np.array(self.schema_.names, object)

    def _random(self) -> np.random.Generator:
        with as_input_errors("random_state"):
            seed = self.random_state
            return np.random.default_rng(seed if isinstance(seed, int) else check_random_state(seed).randint(2**31 - 1))


class Unweighted(Model):
    """For a model in which a weight would not be the same as repeating a row."""

    def fit(self, X: Any, y: Any = None) -> Self:  # type: ignore[override]
        return super().fit(X, y)


class Classifier(ClassifierMixin, Model):
    classes_: np.ndarray

    def predict(self, X: Any) -> np.ndarray:
        """Of equally likely classes, the first."""
        chances = self.predict_proba(X)
        return self.classes_[chances.argmax(axis=1)]

    def predict_log_proba(self, X: Any) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def _read_target(self, y: Any) -> np.ndarray:
        y = one_column(y)
        try:
            codes, self.classes_ = pd.factorize(y, sort=True)
        except TypeError:
            raise InputError(say("Unknown label type: the classes must be all text or all numbers."), "y") from None
        self.classes_ = self.classes_.astype(y.dtype)
        if codes.min() < 0:
            raise InputError(say("y is missing (NaN) in row {row}, counted from 0.", row=codes.argmin()), "y")
        if y.dtype.kind not in "iubU" and not isinstance(self.classes_[0], str):
            with as_input_errors("y"):
                check_array(self.classes_, dtype=None, ensure_2d=False)
                check_classification_targets(np.tile(self.classes_, 3))
        if len(self.classes_) > MOST_CLASSES:
            raise InputError(
                say("There are {count:,} classes; the limit is {most:,}.", count=len(self.classes_), most=MOST_CLASSES),
                "y",
            )
        return codes


class Regressor(RegressorMixin, Model):
    def _read_target(self, y: Any) -> np.ndarray:
        with as_input_errors("y"):
            y = one_column(y).astype(float, copy=False)
        if not (is_sound := abs(y) <= LARGEST).all():
            raise InputError(
                say("y is NaN, infinity or beyond ±1e100 in row {row}, counted from 0.", row=is_sound.argmin()), "y"
            )
        return y


def model_class(name: str) -> Any:
    """By its name, or None. The networks' chapter builds on this one, and is only imported if one of them is wanted."""
    if name not in _CLASSES and name in NETWORKS:
        getattr(importlib.import_module("tuiyan.neural"), name)
    return _CLASSES.get(name)


def load(path: PathOrSource) -> Any:
    """A model that was saved with its `save`."""
    source = Source.open(path)
    kind, stored = read_model(source)
    if not model_class(kind):
        raise source.error(say("This file holds a {kind}, which is not a model for tables.", kind=quoted(kind)))
    try:
        return rebuilt(kind, stored)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise source.error(DAMAGED) from None


def rebuilt(kind: str, stored: dict[str, Any]) -> Any:
    model = _CLASSES[kind](**stored["parameters"])
    model.schema_, model.target_name_ = Schema.from_json(stored["schema"]), stored["target"]
    if isinstance(model, Classifier):
        model.classes_ = np.array(stored["classes"], object if isinstance(stored["classes"][0], str) else None)
    model._restore(stored["learned"])
    model._set_inputs()
    if model.n_features_in_ < 10**5:
        model._try_out()
    return model


def is_plainly_finite(matrix: Any, by_blas: bool = False) -> bool:
    """In one quick pass. If not, it may hold NaN, infinity or huge numbers."""
    values = (matrix.data if sparse.issparse(matrix) else matrix).ravel("K")
    with np.errstate(all="ignore"):
        return float(values @ values if by_blas else np.einsum("i,i", values, values)) < LARGEST**2


def share_of_count(field: str, value: Any, whole: int, least: int = 1) -> int:
    """A parameter that is a count or, as a float, a share of the whole."""
    if isinstance(value, float):
        return max(least, int(np.ceil(in_range(field, value, 0, 1) * whole - 1e-9)))
    return whole_number(field, value, least, 2**30)


def one_column(y: Any) -> np.ndarray:
    if y is None:
        raise InputError(say("This model requires y to be passed, but the target y is None."), "y")
    with as_input_errors("y"):
        return y if isinstance(y, np.ndarray) and y.ndim == 1 and y.size else column_or_1d(y, warn=True)


def _weights(given: Any) -> np.ndarray:
    with as_input_errors("sample_weight"):
        weights = check_array(given, dtype=float, ensure_2d=False)
    if not (weights.min() >= 0 and 0 < weights.max() <= 1e30):
        raise InputError(say("Each sample weight must be from 0 to 1e30, and not all may be zero."), "sample_weight")
    return weights


def _storable(value: Any) -> Any:
    """Generators, splitters and estimators have no bearing on a model that is already fitted."""
    if isinstance(value, np.ndarray | list | tuple):
        return [_storable(each) for each in value]
    return value if isinstance(value, str | int | float | np.generic) else None
