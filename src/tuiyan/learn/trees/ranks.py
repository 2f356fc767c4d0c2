"""A table as exact splits want it: each value replaced by its rank among its column's distinct values."""

from typing import Any

import numpy as np

from tuiyan.core.native import native
from tuiyan.core.threads import in_parallel

LARGE = 100_000  # Cells.


@native
class Ranked:
    """A missing value ranks last. A category's rank is its code. `classes` is 0 for regression."""

    def __init__(self, X: np.ndarray, y: np.ndarray, categories: np.ndarray, classes: int, threads: int = 1) -> None:
        self.ranks: np.ndarray
        self.ranks, self.categories, self.classes = np.empty(X.shape[::-1], np.int32), categories, classes
        self.targets = np.array(y, float)
        levels = in_parallel(lambda f: self._rank(X[:, f], f), range(X.shape[1]), threads if X.size > LARGE else 1)
        self.levels, self.first_level = np.concatenate(levels), np.cumsum([0, *map(len, levels)])

    def _rank(self, column: np.ndarray, feature: int) -> np.ndarray:
        column = np.array(column, float)
        if count := self.categories[feature]:
            self.ranks[feature] = np.where(np.isnan(column), count, column)
            return np.arange(count, dtype=float)
        least = column.min()
        if column.max() - least < len(column) and (column == np.rint(column)).all():  # No need to sort.
            offsets = (column - least).astype(np.intp)
            is_present = np.bincount(offsets) > 0
            self.ranks[feature] = (np.cumsum(is_present) - 1)[offsets]
            return np.flatnonzero(is_present) + least
        levels, self.ranks[feature] = np.unique(np.where(np.isnan(column), np.inf, column), return_inverse=True)
        return levels[levels < np.inf]

    def missing_rank(self, feature: int) -> int:
        return self.first_level[feature + 1] - self.first_level[feature]

    def between(self, feature: int, low: int, high: int) -> float:
        """The threshold halfway between two ranks."""
        if high == self.missing_rank(feature):
            return np.inf
        return midpoint(self.levels[self.first_level[feature] + low], self.levels[self.first_level[feature] + high])


def midpoint(low: Any, high: Any) -> Any:
    """Always below `high`, even for neighbouring floats."""
    middle = low / 2 + high / 2
    return middle * (middle < high) + low * (middle >= high)
