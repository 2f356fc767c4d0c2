"""Any number of trees, as flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

NODE = np.dtype(
    [
        ("threshold", "f8"),  # x ≤ threshold takes the first branch.
        ("feature", "i4"),
        ("child", "i4"),  # The first, counted from the root; its siblings follow it. 0 for a leaf.
        ("subset", "i4"),  # A row of `subsets`, or BY_THRESHOLD, or BY_VALUE.
        ("branches", "i2"),
        ("missing", "i2"),  # The branch for a missing value.
        ("weight", "f8"),  # Of the training rows that came here.
        ("impurity", "f8"),
        ("gain", "f8"),  # The fall in impurity times the weight.
    ]
)
BY_THRESHOLD, BY_VALUE = -1, -2
WORDS, MISSING_CODE = 4, 255  # A subset is a bit for each category, set for those that take the second branch.


@dataclass(frozen=True)
class Trees:
    nodes: np.ndarray
    values: np.ndarray  # Rows of the classes' shares, or of one number.
    subsets: np.ndarray
    roots: np.ndarray  # Each tree's first node, and then the number of nodes.
    rows: np.ndarray  # Each node's row of `values`, or −1 if that was not kept.

    @classmethod
    def single(cls, nodes: np.ndarray, values: np.ndarray, subsets: np.ndarray) -> "Trees":
        """With a row of values for each node."""
        return cls(nodes, values, subsets, np.array([0, len(nodes)]), np.arange(len(nodes), dtype=np.int32))

    def compacted(self) -> "Trees":
        """Of a classifier. Only leaves keep their values, and pure leaves of one class share theirs."""
        nodes, classes = self.nodes, self.values.shape[1]
        is_leaf, rows = nodes["child"] == 0, np.full(len(nodes), -1, np.int32)
        is_pure = is_leaf & (nodes["impurity"] == 0) & (nodes["weight"] > 0)
        rows[is_pure], is_mixed = self.values[is_pure].argmax(axis=1), is_leaf & ~is_pure
        rows[is_mixed] = classes + np.arange(is_mixed.sum())
        return Trees(nodes, np.concatenate([np.eye(classes), self.values[is_mixed]]), self.subsets, self.roots, rows)

    def value(self, node: Any) -> np.ndarray:
        return self.values[self.rows[node]]

    def __len__(self) -> int:
        return len(self.roots) - 1

    def __getitem__(self, which: int | slice) -> "Trees":
        """One tree, or a run of them."""
        numbers = range(len(self))[which]
        roots = self.roots[numbers.start : numbers.stop + 1] if isinstance(numbers, range) else self.roots[numbers:][:2]
        own = slice(roots[0], roots[-1])
        return Trees(self.nodes[own], self.values, self.subsets, roots - roots[0], self.rows[own])

    @classmethod
    def joined(cls, parts: Sequence["Trees"]) -> "Trees":
        """From single trees."""
        sizes = [len(part.nodes) for part in parts]
        nodes = np.concatenate([part.nodes.view(np.uint8) for part in parts]).view(NODE)
        earlier = np.cumsum([0] + [len(part.subsets) for part in parts])
        if earlier[-1]:
            nodes["subset"] += np.repeat(earlier[:-1], sizes) * (nodes["subset"] >= 0)
        values, subsets = (np.concatenate([getattr(part, name) for part in parts]) for name in ("values", "subsets"))
        roots = np.cumsum([0, *sizes])
        rows, firsts = np.concatenate([part.rows for part in parts]), np.cumsum([0, *(len(p.values) for p in parts)])
        rows += np.repeat(firsts[:-1].astype(np.int32), sizes) * (rows >= 0)
        return cls(nodes, values, subsets, roots, rows)

    def children(self, node: int) -> range:
        """Like the methods below it, for a single tree."""
        first = int(self.nodes["child"][node])
        return range(first, first + int(self.nodes["branches"][node]) * (first > 0))

    def parents(self) -> np.ndarray:
        parents, inner = np.full(len(self.nodes), -1), np.flatnonzero(self.nodes["child"])
        inner = inner[np.argsort(self.nodes["child"][inner])]
        parents[1:] = np.repeat(inner, self.nodes["branches"][inner])
        return parents

    def depth(self) -> int:
        parents, depth = self.parents(), 0
        level = np.flatnonzero(self.nodes["child"] == 0)
        while len(level := np.unique(parents[level[level > 0]])):
            depth += 1
        return depth

    def members(self, node: int, categories: int) -> np.ndarray:
        """For a split by subset: each category's branch."""
        codes = np.arange(categories)
        return self.subsets[self.nodes["subset"][node], codes >> 6] >> (codes & 63) & 1

    def importances(self, features: int) -> np.ndarray:
        """Each feature's share of the gain of all the splits."""
        is_inner = self.nodes["child"] > 0
        gains = np.bincount(self.nodes["feature"][is_inner], self.nodes["gain"][is_inner], features)
        return gains / (gains.sum() or 1)

    def arrays(self) -> dict[str, np.ndarray]:
        fields = {name: self.nodes[name] for name in NODE.names or ()}
        return fields | {"values": self.values, "subsets": self.subsets, "roots": self.roots, "rows": self.rows}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any], categories: np.ndarray, width: int) -> "Trees":
        """Raises ValueError for anything that would lead compiled code outside an array, or round in a circle."""
        nodes = np.zeros(len(arrays["child"]), NODE)
        for name in NODE.names or ():
            nodes[name] = arrays[name]
        values = np.array(arrays["values"], float).reshape(-1, width)
        rows = np.array(arrays["rows"], np.int32).reshape(len(nodes))
        subsets, roots = np.array(arrays["subsets"], np.int64).reshape(-1, WORDS), np.array(arrays["roots"], np.int64)
        sizes = np.diff(roots)
        if roots.ndim != 1 or len(roots) < 2 or roots[0] or roots[-1] != len(nodes) or (sizes < 1).any():
            raise ValueError
        is_inner = nodes["child"] != 0
        inner, numbers = nodes[is_inner], (np.arange(len(nodes)) - np.repeat(roots[:-1], sizes))[is_inner]
        counts, kinds = categories[inner["feature"]], inner["subset"]
        is_sound = (
            (inner["feature"] >= 0)
            & (inner["child"] > numbers)
            & (inner["child"].astype(np.int64) + inner["branches"] <= np.repeat(sizes, sizes)[is_inner])
            & (inner["branches"] == np.where(kinds == BY_VALUE, counts, 2))
            & (inner["missing"] >= 0)
            & (inner["missing"] < inner["branches"])
            & np.where(counts > 0, (kinds == BY_VALUE) | ((kinds >= 0) & (kinds < len(subsets))), kinds == BY_THRESHOLD)
        )
        if not is_sound.all() or rows[~is_inner].min() < 0 or rows.max() >= len(values):
            raise ValueError
        return cls(nodes, values, subsets, roots, rows)
