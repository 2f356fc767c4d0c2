"""What is wrong with a data set, before any model is fitted."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tuiyan.core.language import say
from tuiyan.core.progress import progress_bar, report
from tuiyan.learn import catalogue
from tuiyan.learn.generalisation import error
from tuiyan.learn.schema import find_column
from tuiyan.learn.splitting import deal
from tuiyan.learn.tables import Dataset

LEAK, SAMPLED_ROWS = 0.95, 10_000


@dataclass(frozen=True)
class Inspection:
    rows: int
    classes: dict[str, int]
    missing: dict[str, int]  # In the rows that have a target, and the columns that are used.
    duplicates: int  # Rows whose features repeat an earlier row's.
    conflicts: int  # Those of them whose targets differ from it.
    test_rows: int  # In the test table or, without one, in a random fifth of the rows.
    seen_in_training: int  # Of those.
    skills: dict[str, float]  # The share of the baseline's error that each column removes alone, on unseen rows.
    leaks: list[str]


def inspect(data: Dataset, test: Any = None, seed: int = 0) -> Inspection:
    y, random, hashes = data.y.to_numpy(), np.random.default_rng(seed), _hashes(data, data.X)
    is_copy = hashes.duplicated().to_numpy()
    if test is None:
        is_test = deal(np.zeros(len(y)), (4, 1), random) == 1
        seen = hashes[is_test].isin(hashes[~is_test])
    else:
        seen = _hashes(data, data.more(test)[0]).isin(hashes)
    skills = _skills(data, random)
    return Inspection(
        len(y),
        {str(name): int(count) for name, count in data.y.value_counts().items()}
        if data.task == "classification"
        else {},
        _missing(data),
        int(is_copy.sum()),
        int((data.y.groupby(hashes.to_numpy()).transform("first").to_numpy() != y).sum()),
        len(seen),
        int(seen.sum()),
        skills,
        [name for name, skill in skills.items() if skill >= LEAK],
    )


def _missing(data: Dataset) -> dict[str, int]:
    return {name: int(count) for name, count in data.X.isna().sum().items() if count}


def _hashes(data: Dataset, frame: Any) -> Any:
    names, columns = list(frame.columns), [each.column for each in data.readings if not each.left_out]
    numbers = {
        n: column.encode(frame.iloc[:, find_column(column.name, names)]).astype(float)
        for n, column in enumerate(columns)
    }
    return pd.util.hash_pandas_object(pd.DataFrame(numbers), index=False)


def _skills(data: Dataset, random: np.random.Generator) -> dict[str, float]:
    """A small tree on each column, fitted on one half and scored on the other, both ways round."""
    rows = random.permutation(len(data.y))[:SAMPLED_ROWS]
    X, y, is_classes = data.X.iloc[rows], data.y.to_numpy()[rows], data.task == "classification"
    halves = deal(pd.factorize(y)[0] if is_classes else np.zeros(len(y)), (1, 1), random) == 1
    baseline = 1 - pd.Series(y).value_counts(normalize=True).max() if is_classes else y.var()
    model, skills = catalogue.make("tree", data.task, {"max_leaf_nodes": max(64, len(set(y)) * is_classes)}), {}
    with progress_bar():
        for number, name in enumerate(X):
            errors = [
                error(model.fit(X.loc[half, [name]], y[half]), X.loc[~half, [name]], y[~half])
                for half in (halves, ~halves)
            ]
            skills[name] = max(0.0, float(1 - np.mean(errors) / (baseline or 1)))
            report(say("Trying each column alone"), number / X.shape[1])
    return dict(sorted(skills.items(), key=lambda pair: -pair[1]))
