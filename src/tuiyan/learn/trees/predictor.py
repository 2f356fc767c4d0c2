"""Running rows through trees, a block of rows at a time."""

from typing import Any

import numpy as np

from tuiyan.core.loops import runner, should_compile
from tuiyan.core.native import Engine
from tuiyan.core.primitives import shifted, unsigned
from tuiyan.core.threads import in_parallel, pieces
from tuiyan.learn.trees.structure import BY_THRESHOLD, BY_VALUE, MISSING_CODE, Trees

SMALL_TREE = 160  # Nodes. Up to here, testing every row at every node is faster than following each row's path.
FEW_ROWS = LINE = 8
SWEPT_ROWS, WALKED_CELLS = 256, 2**17  # The size of a block.


class Predictor:
    def __init__(self, trees: Trees) -> None:
        self.trees, self.largest = trees, int(np.diff(trees.roots).max())
        self.used = np.flatnonzero(np.bincount(trees.nodes["feature"][trees.nodes["child"] > 0]))
        self.places = np.zeros(self.used.max(initial=0) + 1, np.int64)  # Of each used feature, in a block.
        self.places[self.used] = np.arange(len(self.used))

    def add(self, X: np.ndarray, sums: np.ndarray, engine: Engine, threads: int = 1) -> np.ndarray:
        """Add each tree's values to `sums`. If that is wider than they are, the trees take its columns in turn."""
        trees = self.trees
        is_compiled = should_compile(
            engine, "predict", len(X) * (8 * self.largest.bit_length() * len(trees) + len(self.used))
        )
        sweeps = is_compiled and self.largest <= SMALL_TREE and len(X) > FEW_ROWS
        size = min(len(X), SWEPT_ROWS if sweeps else max(64, WALKED_CELLS // (len(self.used) + 1)))
        kernel, X = runner(_add_trees, is_compiled), X.view()
        X.flags.writeable = False  # One kind of array fewer to compile for.

        def add_rows(rows: slice) -> None:
            block, at = np.empty((len(self.used), size + LINE)), np.empty((2, size), np.int64)
            model = trees.nodes, trees.values, trees.subsets, trees.roots, trees.rows, self.used, self.places
            kernel(X, rows.start, rows.stop, model, sweeps, block, at, sums)

        work = len(trees) * (1 if sweeps else 20) + len(self.used)
        parts = pieces(len(X), max(min(size, 512), min(2**24, max(2**19, len(X) * work // threads)) // work), threads)
        in_parallel(add_rows, parts, min(threads, len(parts)) if is_compiled else 1)
        return sums


def leaves(tree: Trees, X: np.ndarray, engine: Engine = "auto") -> np.ndarray:
    """The leaf of a single tree that each row reaches."""
    numbers = np.arange(len(tree.nodes), dtype=float)[:, None]
    return (
        Predictor(Trees.single(tree.nodes, numbers, tree.subsets))
        .add(X, np.zeros((len(X), 1)), engine)[:, 0]
        .astype(np.int64)
    )


def _add_trees(X: Any, first: int, last: int, model: tuple, sweeps: bool, block: Any, room: Any, sums: Any) -> None:
    nodes, values, subsets, roots, rows, used, places = model
    width = values.shape[1]
    for top in range(first, last, room.shape[1]):
        count = min(room.shape[1], last - top)
        at, out = room[0, :count], sums[top : top + count]
        for line in range(0, count, LINE):  # A cache line of the block at a time.
            for place in range(len(used)):
                for row in range(LINE):
                    block[place, unsigned(line + row)] = X[
                        unsigned(min(top + line + row, last - 1)), unsigned(used[place])
                    ]
        for tree in range(len(roots) - 1):
            own, own_rows = nodes[roots[tree] : roots[tree + 1]], rows[roots[tree] :]
            for row in range(count):
                at[row] = 0
            if sweeps:
                _sweep(own, subsets, places, block, at)
            else:
                _walk(own, subsets, places, block, at, room[1])
            if width == 1:
                column = unsigned(tree % sums.shape[1])
                for row in range(count):
                    out[row, column] += values[unsigned(own_rows[unsigned(at[row])]), 0]
            else:
                for row in range(count):
                    leaf = values[unsigned(own_rows[unsigned(at[row])])]
                    for column in range(width):
                        out[row, column] += leaf[column]


def _sweep(nodes: Any, subsets: Any, places: Any, block: Any, at: Any) -> None:
    """Parents come before their children. These loops have no branches, so each instruction serves many rows."""
    for number in range(len(nodes)):
        node = nodes[number]
        child, missing, threshold = int(node["child"]), int(node["missing"]), node["threshold"]
        if not child:
            continue
        xs = block[places[node["feature"]]]
        if node["subset"] == BY_THRESHOLD:
            for row in range(len(at)):
                onward, here = child + _by_threshold(xs[row], threshold, missing), at[row]
                at[row] = here + (onward - here) * (here == number)
        elif node["subset"] == BY_VALUE:
            for row in range(len(at)):
                at[row] = child + _by_value(xs[row], missing) if at[row] == number else at[row]
        else:
            words = _words(subsets[node["subset"]])
            for row in range(len(at)):
                onward, here = child + _by_subset(xs[row], words), at[row]
                at[row] = here + (onward - here) * (here == number)


def _walk(nodes: Any, subsets: Any, places: Any, block: Any, at: Any, going: Any) -> None:
    """All the rows go down a level together, so that they wait for memory together."""
    count = len(at) if nodes[0]["child"] else 0
    for row in range(count):
        going[row] = row
    while count:
        kept = 0
        for place in range(count):
            row = unsigned(going[place])
            node = nodes[unsigned(at[row])]
            x = block[unsigned(places[unsigned(node["feature"])]), row]
            if node["subset"] == BY_THRESHOLD:
                branch = _by_threshold(x, node["threshold"], int(node["missing"]))
            elif node["subset"] == BY_VALUE:
                branch = _by_value(x, int(node["missing"]))
            else:
                branch = _by_subset(x, _words(subsets[unsigned(node["subset"])]))
            child = unsigned(node["child"] + branch)
            at[row], going[unsigned(kept)] = child, row
            kept += nodes[child]["child"] > 0
        count = kept


def _by_threshold(x: float, threshold: float, missing: int) -> int:
    return int((x > threshold) | ((x != x) & (missing > 0)))


def _by_value(x: float, missing: int) -> int:
    return int(x) if x == x else missing


def _words(subset: Any) -> tuple[int, int, int, int]:
    return int(subset[0]), int(subset[1]), int(subset[2]), int(subset[3])


def _by_subset(x: float, words: tuple[int, int, int, int]) -> int:
    code = int(x if x == x else MISSING_CODE)
    low, high = words[1] if code & 64 else words[0], words[3] if code & 64 else words[2]
    return shifted(high if code & 128 else low, -(code & 63)) & 1
