"""Sharing rows out among training, validation and test sets, or folds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

LEAST_DISTINCT = 0.4


def deal(labels: np.ndarray, shares: Sequence[float], random: np.random.Generator) -> np.ndarray:
    """Each row's part. Every class is spread over the parts in the given shares, as nearly as may be."""
    order = random.permutation(len(labels))
    order = order[np.argsort(labels[order], kind="stable")]
    counts = np.diff(np.rint(np.cumsum([0, *shares]) / sum(shares) * len(labels))).astype(np.intp)
    # Each part's turns are evenly spaced along the rows.
    turns = np.concatenate([(np.arange(count) + 0.5) / max(count, 1) for count in counts])
    parts = np.empty(len(labels), np.intp)
    parts[order] = np.repeat(np.arange(len(counts)), counts)[np.argsort(turns, kind="stable")]
    return parts


def copies(frame: Any, y: Any) -> np.ndarray:
    """A number for each row, which identical rows share: a copy in the test set would be an easy mark. But if the
    columns have so few values that rows mostly repeat by chance, new rows will too, and each row stands alone.
    """
    groups, distinct = pd.factorize(pd.util.hash_pandas_object(frame, index=False))
    if len(distinct) >= LEAST_DISTINCT * len(groups) and len(distinct) >= 10:
        return groups
    random, columns = np.random.default_rng(0), [*(column for _, column in frame.items()), pd.Series(y)]
    shuffled = pd.DataFrame({n: random.permutation(pd.factorize(column)[0]) for n, column in enumerate(columns)})
    is_chance = len(distinct) < 10 or len(shuffled.drop_duplicates()) < 2.2 * len(distinct)
    return np.arange(len(groups)) if is_chance else groups


def deal_groups(groups: np.ndarray, labels: np.ndarray, shares: Sequence[float], seed: int) -> np.ndarray:
    firsts = np.unique(groups, return_index=True)[1]
    return deal(labels[firsts], shares, np.random.default_rng(seed))[groups]
