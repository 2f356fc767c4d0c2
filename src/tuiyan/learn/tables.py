"""From a file to features and a target: which column is which, and what is left out."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import narwhals as nw
import numpy as np
import pandas as pd

from tuiyan.core.errors import InputError, one_of, quoted
from tuiyan.core.language import Text, say
from tuiyan.files.frames import Sheet, read_frame
from tuiyan.files.source import PathOrSource, Source
from tuiyan.learn.columns import Column
from tuiyan.learn.schema import find_column

Task = Literal["classification", "regression"]
MOST_NUMBERED_CLASSES = 10
ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|no\.?|index|number|row|serial)|#|unnamed.*|\d+)|.*[a-z]I[dD]|.*[编編序学學工代][号號码碼]"
)
IDENTIFIER, CONSTANT, DROPPED = say("it identifies the row"), say("it never varies"), say("as asked")


def read_table(path: PathOrSource, sheet: str | None = None) -> Any:
    """A CSV, TSV, Excel or gzipped file as a pandas frame of numbers, dates and categories."""
    frame = read_frame(Source.open(path), sheet).frame
    return pd.DataFrame({name: typed(*Column.fit(name, frame[name], np.inf)) for name in frame})


def typed(column: Column, numbers: np.ndarray) -> Any:
    if column.kind == "category":
        return pd.Categorical.from_codes(np.nan_to_num(numbers, nan=-1).astype(int), column.categories)
    return pd.to_datetime(np.rint(numbers * 86400), unit="s") if column.kind == "date" else numbers


@dataclass(frozen=True)
class Reading:
    column: Column
    missing: int
    left_out: Text | None  # Why.


@dataclass(frozen=True)
class Dataset:
    """Rows without a target are left out, into `unlabelled`."""

    raw: Any  # The features as they were written, for a model that will read other files written so.
    X: Any  # The same, as numbers, dates and categories.
    y: Any
    target: Column | None
    task: Task | None
    readings: list[Reading]
    unlabelled: Any
    sheet: Sheet | None

    @classmethod
    def read(
        cls,
        table: Any,
        target: str | Literal[False] | None = None,
        *,
        task: Task | None = None,
        sheet: str | None = None,
        use: Sequence[str] = (),
        drop: Collection[str] = (),
    ) -> "Dataset":
        """`table` is a file or a data frame. The target is by default the last column; with False, there is none."""
        frame, found = as_frame(table, sheet, [*use, *drop, *[target or ""] * bool(target)])
        names = list(frame.columns)
        name = None if target is False else names[find_column(target, names, "target") if target else -1]
        used, dropped = (
            [names[find_column(each, names, field)] for each in given]
            for field, given in (("use", use), ("drop", drop))
        )
        try:
            fitted = {
                each: Column.fit(each, frame[each], np.inf) for each in used or names if each not in (name, *dropped)
            }
            column, y = Column.fit(name, frame[name], np.inf) if name else (None, np.zeros(len(frame)))
        except InputError as error:
            raise found.source.error(error.message) if found else error from None
        readings, is_known = [], ~np.isnan(y)
        for each in [*used, *(each for each in names if each not in used)]:
            if each in fitted:
                leads_classes = each == names[0] and bool(column and column.categories)
                why = None if used else _why_useless(*fitted[each], is_known, len(fitted), leads_classes)
                readings.append(Reading(fitted[each][0], int(np.isnan(fitted[each][1]).sum()), why))
            elif each != name:
                readings.append(Reading(Column(each), int(frame[each].isna().sum()), DROPPED))
        kept = [each.column.name for each in readings if not each.left_out]
        if is_known.sum() < 2:
            raise InputError(say("Learning needs at least two rows with a value to predict."), "target")
        if not kept:
            raise InputError(say("No column is left to learn from. --use names the columns to keep."), "use")
        X = pd.DataFrame({each: typed(*fitted[each]) for each in kept}).set_axis(frame.index)
        task, labels = _labels(column, y[is_known], task) if column else (None, None)
        known = None if labels is None else pd.Series(labels, frame.index[is_known], name=name)
        return cls(frame.loc[is_known, kept], X[is_known], known, column, task, readings, X[~is_known], found)

    def more(self, table: Any) -> tuple[Any, Any]:
        """The features and targets of another table like this one."""
        assert self.target
        frame, _ = as_frame(table, None, [*self.X.columns, self.target.name], self.raw.attrs.get("decimal"))
        written = frame.iloc[:, find_column(self.target.name, list(frame.columns), "test")]
        own, numbers = Column.fit(self.target.name, written, np.inf)
        known, is_given = self.target.encode(written), ~np.isnan(numbers)
        if not is_given.any():
            raise InputError(say("Learning needs at least two rows with a value to predict."), "test")
        if self.target.kind != "category":
            return frame[is_given], known[is_given]
        pairs = zip(known[is_given], numbers[is_given], strict=True)  # A class that is new can only be got wrong.
        return frame[is_given], np.array(
            [str(own.spelled(b)) if np.isnan(a) else self.target.spelled(a) for a, b in pairs], object
        )


def as_frame(
    table: Any, sheet: str | None, wanted: Collection[str], decimal: str | None = None
) -> tuple[Any, Sheet | None]:
    if isinstance(table, pd.DataFrame):
        return table.rename(columns=str).reset_index(drop=True), None
    if isinstance(frame := nw.from_native(table, pass_through=True, eager_only=True), nw.DataFrame):
        return pd.DataFrame({column.name: column.to_numpy() for column in frame.iter_columns()}), None
    found = read_frame(Source.open(table), sheet, wanted, decimal=decimal)
    return found.frame, found


def _why_useless(
    column: Column, numbers: np.ndarray, is_known: np.ndarray, columns: int, leads_classes: bool
) -> Text | None:
    present = numbers[~np.isnan(numbers)]
    if len(pd.unique(numbers[is_known][:5000])) < 2 and len(pd.unique(numbers[is_known])) < 2:
        return CONSTANT
    if column.kind == "category":
        count = len(column.categories)
        is_unique = count == len(present) > (5 if columns > 1 else 20)
        return IDENTIFIER if is_unique or count > max(50, len(present) / 2) else None
    if column.kind == "date" or columns == 1 or not len(present) or (present != np.rint(present)).any():
        return None
    is_count = len(present) >= (8 if leads_classes else 50) and present[0] in (0, 1) and (np.diff(present) == 1).all()
    is_named = ID_NAME.fullmatch(column.name) and len(pd.unique(present)) == len(present)
    return (
        IDENTIFIER if is_count or (is_named and (not column.name.isdigit() or (np.diff(present) == 1).all())) else None
    )


def _labels(column: Column, y: np.ndarray, task: Task | None) -> tuple[Task, np.ndarray]:
    name, distinct = quoted(column.name), len(pd.unique(y))
    if column.kind == "date" or distinct < 2:
        raise InputError(
            say("Column {name} holds dates or only one value, so it cannot be learned.", name=name), "target"
        )
    is_whole = bool((y == np.rint(y)).all() and abs(y).max() < 2**53)
    is_few = distinct <= 2 or (distinct <= MOST_NUMBERED_CLASSES and len(y) >= 3 * distinct)
    guess: Task = "classification" if column.kind == "category" or (is_whole and is_few) else "regression"
    task = one_of("task", task or guess, ("classification", "regression"))
    if column.kind == "category" and (task == "regression" or distinct > max(20, len(y) / 2)):
        raise InputError(
            say(
                "Column {name} holds {count:,} different texts, so it cannot be predicted as numbers or as classes.",
                name=name,
                count=distinct,
            ),
            "target",
        )
    if task == "regression":
        return task, y
    if column.kind != "category" and not is_whole:
        raise InputError(say("Column {name} holds fractions, which cannot be classes.", name=name), "task")
    codes = y.astype(int)
    return "classification", np.array(column.categories, object)[codes] if column.kind == "category" else codes
