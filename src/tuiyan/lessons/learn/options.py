"""The fields that this chapter's lessons share: how to read the table, and the models' settings."""

import re
import unicodedata
from typing import Annotated, Any, Literal, TypedDict

import numpy as np
import pandas as pd

from tuiyan.core.errors import InputError, quoted, suggestion
from tuiyan.core.language import listing, say, sentences
from tuiyan.core.native import Engine
from tuiyan.files.cells import is_blank
from tuiyan.files.matrices import read_matrices
from tuiyan.files.source import PathOrSource
from tuiyan.learn import catalogue
from tuiyan.learn.schema import find_column
from tuiyan.learn.tables import Dataset, Task
from tuiyan.lessons.common import ENGINE, SEED, THREADS
from tuiyan.lessons.fields import About
from tuiyan.working.figures import clipped, some

Criterion = Literal["entropy", "gain_ratio", "gini", "squared_error"]
TABLE = About(
    say("Table"),
    say("CSV, TSV, Excel or gzip, with a header."),
    positional=True,
    resets=("target", "use", "drop", "row", "sheet", "task"),
)
TARGET = About(say("Column to predict"), say("By default, the last."))
ROW = About(say("Row to predict"), say("Its values in order, or name=value, with commas between."))
CRITERION = About(
    say("Criterion"),
    say("For trees and forests."),
    titles={
        "entropy": say("Information gain (ID3)"),
        "gain_ratio": say("Gain ratio (C4.5)"),
        "gini": say("Gini index (CART)"),
        "squared_error": say("Squared error (CART)"),
    },
)
TASK = About(
    say("Task"),
    say("By default, text and a few whole numbers are classes."),
    advanced=True,
    titles={"classification": say("Classification"), "regression": say("Regression")},
)
TREES = About(say("Trees"), say("For a forest, or rounds of boosting."), lab_most=2000)
DEPTH = About(say("Greatest depth"), say("Of a tree."))
RATE = About(say("Learning rate"))
PRUNE = About(
    say("Prune the tree"), say("Grow it on three quarters of the rows, and cut it back on the rest."), advanced=True
)
SETTINGS = About(
    say("Other settings"),
    say("Any of the model's parameters: min_samples_leaf=5, subsample=0.8."),
    flag="set",
    advanced=True,
    per_side=True,
)
PARAMETERS = {
    "trees": "n_estimators",
    "depth": "max_depth",
    "leaves": "max_leaf_nodes",
    "seed": "random_state",
    "threads": "n_jobs",
}
MODEL = About(
    say("Model"),
    titles=catalogue.TITLES,
    per_side=True,
    resets=("trees", "degree", "depth", "leaves", "learning_rate", "settings", "prune"),
)
STANDARDIZE = About(say("Standardize the columns"), advanced=True)
SHEET = About(say("Sheet"), say("By default, the first that has the columns named."), advanced=True)
WORDS = {"none": None, "true": True, "false": False}


class Reading(TypedDict, total=False):
    use: Annotated[
        str, About(say("Columns to use"), say("By default, all but those that identify the row."), advanced=True)
    ]
    drop: Annotated[
        str, About(say("Columns to leave out"), say("Such as those that are known only afterwards."), advanced=True)
    ]
    sheet: Annotated[str, SHEET]


class Tuning(TypedDict, total=False):
    settings: Annotated[str, SETTINGS]
    seed: Annotated[int, SEED]
    threads: Annotated[int, THREADS]
    engine: Annotated[Engine, ENGINE]


class Options(Reading, Tuning, total=False):
    task: Annotated[Task, TASK]


def read(table: PathOrSource, target: Any, options: dict[str, Any]) -> Dataset:
    """Takes the reading options out of `options`."""
    use, drop = (items(options.pop(name, "")) for name in ("use", "drop"))
    return Dataset.read(
        table, target, task=options.pop("task", None), sheet=options.pop("sheet", None), use=use, drop=drop
    )


def items(text: str) -> list[str]:
    return [item.strip() for item in re.split("[,，、;；]", text)] if text.strip() else []


def parameters(options: dict[str, Any], **more: Any) -> dict[str, Any]:
    """The lesson's fields under the estimators' names."""
    given = {PARAMETERS.get(name, name): value for name, value in (options | more).items() if value is not None}
    for item in filter(None, items(unicodedata.normalize("NFKC", given.pop("settings", "")))):
        name, equals, value = map(str.strip, item.partition("="))
        if not equals or name in ("record", "n_jobs"):
            raise InputError(say("Expected name=value, not {value}.", value=quoted(item)), "settings")
        is_whole, is_number = (
            re.fullmatch(r"-?\d{1,18}", value),
            re.fullmatch(r"-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", value),
        )
        given[name] = int(value) if is_whole else float(value) if is_number else WORDS.get(value.lower(), value)
    return given


def typed_row(text: str | None, model: Any) -> tuple[np.ndarray | None, list[Any]]:
    """As the model's own numbers, with any notes on it. A value that is left out is missing."""
    if not text:
        return None, []
    names, cells = model.schema_.names, items(text.replace("＝", "="))
    if all("=" in cell for cell in cells) and not any(
        cell in column.categories for cell in cells for column in model.schema_.columns
    ):
        pairs = [cell.split("=", 1) for cell in cells]
        given = {find_column(name.strip(), names, "row"): value for name, value in pairs}
        cells = [given.get(place, "") for place in range(len(names))]
    if len(cells) != len(names):
        raise InputError(say("A row needs a value for each of {columns}.", columns=listing(names[:20])), "row")
    frame = pd.DataFrame([cells], columns=names, dtype=object)
    return model._encode(frame)[0], new_categories(model, frame)


def as_row(row: np.ndarray, model: Any) -> Any:
    """The reverse: a table that the model will read as these numbers."""
    cells = [None if np.isnan(x) else column.spelled(x) for column, x in zip(model.schema_.columns, row, strict=True)]
    return pd.DataFrame([cells], columns=model.schema_.names)


def numbers(text: str, count: int, field: str) -> list[float]:
    found = [number for matrix in read_matrices(text, field) for number in matrix.ravel().tolist()]
    if len(found) != count:
        raise InputError(say("Expected {count} numbers, not {value}.", count=count, value=quoted(text)), field)
    return found


def new_categories(model: Any, X: Any) -> list[Any]:
    """What to say of values that the model has never seen, which are often slips of the pen."""
    notes = []
    for column, (_, values) in zip(model.schema_.columns, X.items(), strict=True):
        if not column.categories:
            continue
        distinct = pd.Series(values.dropna().unique())
        if new := [str(each) for each in distinct[np.isnan(column.encode(distinct))] if not is_blank(str(each))]:
            said = say(
                "In {column}, {values} did not occur in training, and will count as missing.",
                column=column.name,
                values=some(list(map(clipped, new)), 4),
            )
            notes.append(sentences(said, len(new) == 1 and suggestion(new[0][:100], column.categories)))
    return notes[:10]
