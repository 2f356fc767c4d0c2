"""Sharing rows out among training, validation and test sets, or folds."""

from collections.abc import Sequence

import numpy as np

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


def copies(frame: object) -> np.ndarray:
    """A number for each row, which identical rows share: a copy in the test set would be an easy mark. Where most rows
    have copies, the columns simply have few values, new rows will repeat them too, and each row stands alone.
    """
    import pandas as pd

    groups, distinct = pd.factorize(pd.util.hash_pandas_object(frame, index=False))
    return groups if len(distinct) >= max(LEAST_DISTINCT * len(groups), 30) else np.arange(len(groups))


def deal_groups(groups: np.ndarray, labels: np.ndarray, shares: Sequence[float], seed: int) -> np.ndarray:
    firsts = np.unique(groups, return_index=True)[1]
    return deal(labels[firsts], shares, np.random.default_rng(seed))[groups]
