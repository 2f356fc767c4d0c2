"""Any table as a matrix of numbers: an array, lists, a sparse matrix, or a data frame of any library."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from tuiyan.core.errors import InputError, quoted, suggestion
from tuiyan.core.language import say, sentences
from tuiyan.files.frames import name_key
from tuiyan.learn.columns import MOST_CATEGORIES, Column


@dataclass(frozen=True)
class Schema:
    columns: Sequence[Column]
    is_named: bool
    decimal: str | None = None  # The mark in the file that the table came from.

    @classmethod
    def fit(cls, X: Any, allows_sparse: bool = False) -> tuple["Schema", Any]:
        names, parts = _taken_apart(X, allows_sparse)
        if not isinstance(parts, list):
            columns, matrix = _Unnamed(parts.shape[1]) if names is None else list(map(Column, names)), parts
        else:
            fitted = [
                Column.fit(*each)
                for each in zip(names or [each.name for each in _Unnamed(len(parts))], parts, strict=True)
            ]
            columns, matrix = [column for column, _ in fitted], _matrix([numbers for _, numbers in fitted])
        return cls(columns, names is not None, X.attrs.get("decimal") if isinstance(X, pd.DataFrame) else None), matrix

    def encode(self, X: Any, owner: str, allows_sparse: bool = False) -> Any:
        """Columns are matched by name where both tables have names, and otherwise by place."""
        if self.is_named and (frame := nw.from_native(X, pass_through=True)) is not X:
            names = list(frame.columns)
            if names != self.names and all(isinstance(name, str) for name in names):
                X = frame.select(nw.nth(*[find_column(name, names) for name in self.names])).to_native()
        given_names, parts = _taken_apart(X, allows_sparse)
        if (width := len(parts) if isinstance(parts, list) else parts.shape[1]) != len(self.columns):
            message = say(
                "X has {width} features, but {model} is expecting {count} features as input.",
                width=width,
                model=owner,
                count=len(self.columns),
            )
            raise InputError(message, "X")
        if given_names and self.is_named:
            self._check_dates(parts)
        if not isinstance(parts, list) and not self.categories.any():
            return parts
        parts = parts if isinstance(parts, list) else list(parts.toarray().T if sparse.issparse(parts) else parts.T)
        return _matrix([column.encode(part) for column, part in zip(self.columns, parts, strict=True)])

    def _check_dates(self, parts: Any) -> None:
        """45000 or 20240131 in a column of dates would be taken for days since 1970."""
        for place, column in enumerate(self.columns):
            if column.kind == "date":
                values = parts[place] if isinstance(parts, list) else parts[:, place]
                if values.dtype.kind in "iuf" and not pd.isna(values).all():
                    message = say(
                        "Column {name} held dates in training, but holds numbers here. Write them as 2024-12-31.",
                        name=quoted(column.name),
                    )
                    raise InputError(message, "X")
            elif column.kind == "number" and isinstance(parts, list) and parts[place].dtype.kind == "M":
                message = say("Column {name} held numbers in training, but holds dates here.", name=quoted(column.name))
                raise InputError(message, "X")

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def categories(self) -> np.ndarray:
        """How many each column has: 0 for numbers."""
        if isinstance(self.columns, _Unnamed):
            return np.zeros(len(self.columns), np.int64)
        return np.array([len(column.categories) for column in self.columns], np.int64)

    def as_json(self) -> dict[str, Any]:
        is_bare = isinstance(self.columns, _Unnamed)
        return {
            "columns": len(self.columns) if is_bare else [each.as_json() for each in self.columns],
            "is_named": self.is_named,
            "decimal": self.decimal,
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Schema":
        if isinstance(stored["columns"], int):
            return cls(_Unnamed(range(1, 2**27).index(stored["columns"]) + 1), False)
        columns = [Column(**each) for each in stored["columns"]]
        for column in columns:
            is_text = all(isinstance(text, str) for text in (column.name, *column.categories))
            if (
                not is_text
                or len(column.categories) > MOST_CATEGORIES
                or (column.kind == "category") != bool(column.categories)
            ):
                raise ValueError
        return cls(columns, bool(stored["is_named"]), stored.get("decimal"))


class _Unnamed(Sequence[Column]):
    """Columns of numbers called x1, x2 and so on. A sparse matrix may have millions."""

    def __init__(self, count: int) -> None:
        self._numbers = range(1, count + 1)

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, place: Any) -> Any:
        return Column(f"x{self._numbers[place]}")


def find_column(name: str, names: list[str], field: str | None = None) -> int:
    if name in names:
        return names.index(name)
    keys = list(map(name_key, names))
    if keys.count(name_key(name)) != 1:
        raise InputError(
            sentences(say("There is no column {name}.", name=quoted(name)), suggestion(name, names)), field
        )
    return keys.index(name_key(name))


@contextlib.contextmanager
def as_input_errors(field: str) -> Iterator[None]:
    """scikit-learn's checks say well what is wrong."""
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(say("{field}: {message}", field=field, message=str(error)), field) from None


def _taken_apart(X: Any, allows_sparse: bool) -> tuple[list[str] | None, Any]:
    """The columns' names, and either a matrix of floats or a list of columns that need reading."""
    frame = X if isinstance(X, np.ndarray | pd.DataFrame) else nw.from_native(X, pass_through=True, eager_only=True)
    if isinstance(frame, pd.DataFrame | nw.DataFrame) and 0 not in frame.shape:
        names = list(frame.columns) if all(isinstance(name, str) for name in frame.columns) else None
        if isinstance(frame, nw.DataFrame):
            return names, [_from_narwhals(column) for column in frame.iter_columns()]
        if all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in frame.dtypes):
            return names, _floats(frame.to_numpy())
        return names, [column for _, column in frame.items()]
    if isinstance(X, np.ndarray) and X.ndim == 2 and X.size and X.dtype.kind in "fiu":
        return None, _floats(np.asarray(X))
    with as_input_errors("X"):
        array = check_array(X, "csr" if allows_sparse else False, dtype=None, ensure_all_finite=False)
    if array.dtype.kind in "biuf":
        return None, _floats(array)
    return None, list(np.array(X if isinstance(X, list) else array, object).T)


def _from_narwhals(column: Any) -> Any:
    values = column.to_numpy()
    return pd.Series(pd.Categorical(values)) if column.dtype in (nw.Categorical, nw.Enum) else values


def _floats(matrix: Any) -> Any:
    return matrix if matrix.dtype in (np.float32, np.float64) else matrix.astype(float)


def _matrix(columns: list[np.ndarray]) -> np.ndarray:
    return np.array(columns, float).T
