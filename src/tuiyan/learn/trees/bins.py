"""A table as boosting wants it: a byte for each value, the number of its bin."""

from typing import Any

import numpy as np

from tuiyan.core.loops import runner
from tuiyan.core.native import native
from tuiyan.core.primitives import unsigned
from tuiyan.core.threads import in_parallel, pieces
from tuiyan.learn.trees.ranks import LARGE, midpoint

SAMPLED_ROWS = 200_000
NARROW = 64  # Columns. Up to here, a second copy column by column makes dividing a node much faster.
BLOCK = 256


@native
class Binned:
    """Bin b holds the values above edges[b − 1] and up to edges[b]. Missing values have the last bin."""

    def __init__(self, X: np.ndarray, categories: np.ndarray, most: int, is_compiled: bool, threads: int) -> None:
        (self.count, self.width), self.categories = X.shape, categories
        threads = threads if X.size > LARGE else 1
        sample: Any = slice(None)
        if len(X) > SAMPLED_ROWS:
            sample = np.sort(np.random.default_rng(0).choice(len(X), SAMPLED_ROWS, replace=False, shuffle=False))
        self.edges = np.full((self.width, 256), np.inf)
        self.sizes = np.array(
            in_parallel(lambda f: self._find_edges(X[sample, f], f, most), range(self.width), threads)
        )
        self.offsets = 2 * np.cumsum([0, *self.sizes])  # Of each feature in a histogram, which has two numbers a bin.
        self.by_row = np.empty(X.size, np.uint8)
        is_narrow = self.width <= NARROW
        self.by_column = np.empty(X.size, np.uint8) if is_narrow else self.by_row
        self.steps = (1, self.count) if is_narrow else (self.width, 1)  # In `by_column`: a row, a column.
        kernel, X = runner(_assign, is_compiled), X.view()
        X.flags.writeable = False

        def assign(rows: slice) -> None:
            table = self.by_row.reshape(X.shape)
            room = np.empty(BLOCK), np.empty(BLOCK, np.int64)
            kernel(
                X, rows.start, rows.stop, self.edges, self.sizes, categories, room, table, self.by_column, self.steps
            )

        in_parallel(assign, pieces(len(X), min(2**23 // self.width, len(X) // threads), threads), threads)

    def _find_edges(self, column: np.ndarray, feature: int, most: int) -> int:
        """Bins of about equal counts. A value too common to share a bin counts as one full bin."""
        if self.categories[feature]:
            return self.categories[feature] + 1
        column = np.sort(column)
        column = column[: np.searchsorted(column, np.inf)]
        steps = np.flatnonzero(column[1:] != column[:-1])
        if len(steps) >= most:
            counts, full = np.diff(steps, prepend=-1, append=len(column) - 1), len(column) / most
            for _ in range(4 * (counts.max() > full)):
                is_common = counts > full
                full = counts[~is_common].sum() / max(most - is_common.sum(), 1) or full
            totals = np.cumsum(np.minimum(counts, full))
            ends = np.searchsorted(totals, np.arange(1, most) * totals[-1] / most)
            common = np.flatnonzero(counts[1:] > full)  # These also need an edge below them.
            ends[np.searchsorted(ends, common + 1).clip(1, most - 1) - 1] = common
            steps = steps[np.unique(ends.clip(0, len(steps) - 1))]
        self.edges[feature, : len(steps)] = midpoint(column[steps].astype(float), column[steps + 1].astype(float))
        return len(steps) + 2


def _assign(
    X: Any,
    first: int,
    last: int,
    edges: Any,
    sizes: Any,
    categories: Any,
    room: tuple,
    table: Any,
    copy: Any,
    steps: tuple,
) -> None:
    xs, found = room
    for top in range(first, last, BLOCK):
        count = min(BLOCK, last - top)
        for feature in range(X.shape[1]):
            own, missing, step = edges[feature], sizes[feature] - 1, 0 if categories[feature] else 128
            for row in range(count):
                xs[row], found[row] = X[unsigned(top + row), feature], 0
            while step:  # A binary search, for all the rows together.
                for row in range(count if step < missing else 0):
                    found[row] += step * (xs[row] > own[unsigned(found[row] + step - 1)])
                step >>= 1
            for row in range(count):
                number = missing if xs[row] != xs[row] else int(xs[row]) if categories[feature] else found[row]
                table[unsigned(top + row), feature] = number
                copy[unsigned((top + row) * steps[0] + feature * steps[1])] = number
