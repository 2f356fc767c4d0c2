"""Growing a tree: the same loop for ID3, C4.5, CART, forests and boosting. Only the splitter differs."""

from typing import Any

import numpy as np

from tuiyan.core.columns import extended
from tuiyan.core.native import native
from tuiyan.core.primitives import shifted, unsigned
from tuiyan.learn.trees.structure import BY_THRESHOLD, MISSING_CODE, NODE, WORDS, Trees

# A node's rows are order[start:end] in its splitter. `cut` is the last rank or bin that takes the first branch.
SPAN = np.dtype([("start", "i8"), ("end", "i8"), ("depth", "i4"), ("cut", "i4")])
USED, NEWEST, WAITING, LEAVES, SUBSETS, WORK = range(6)
NO_FEATURE, NO_LIMIT = -1, 2**30
WORK_BETWEEN_PAUSES = 4_000_000


def grow(tree: "Sapling", splitter: Any) -> bool:
    """Returns False for a pause; call it again to go on."""
    while not tree.is_due():
        splitter.examine(tree)  # Give each new node its prediction, and find its best split.
        for node in tree.newest():
            if tree.has_split(node):  # Not if it is pure, too small or too deep.
                tree.queue(node)
        best = tree.take_best()
        if best < 0:
            return True  # The nodes that were never split are the leaves.
        splitter.divide(tree, best)  # Share its rows out among new children.
    return False


@native
class Sapling:
    """With a limit on the leaves, the split of greatest gain is made first. Without, the order does not matter, and
    depth first keeps the rows in the cache.
    """

    def __init__(self, width: int, most_depth: int | None, most_leaves: int | None, room: int, widest: int = 2) -> None:
        self.most_depth, self.most_leaves, self.widest = most_depth or NO_LIMIT, most_leaves or NO_LIMIT, widest
        size = room + widest + 1
        self.nodes, self.spans, self.values = np.zeros(size, NODE), np.zeros(size, SPAN), np.zeros((size, width))
        self.subsets, self.heap = np.zeros((size, WORDS), np.int64), np.zeros(size, np.int64)
        self.counts = np.zeros(6, np.int64)

    def plant(self, rows: int) -> None:
        for place in range(len(self.counts)):
            self.counts[place] = 0
        self.counts[LEAVES] = 1
        self.add(0, rows, 0)

    def add(self, start: int, end: int, depth: int) -> None:
        node, span = self.nodes[self.counts[USED]], self.spans[self.counts[USED]]
        node["feature"], node["subset"], node["child"], node["branches"] = NO_FEATURE, BY_THRESHOLD, 0, 2
        node["threshold"] = node["gain"] = node["missing"] = 0
        span["start"], span["end"], span["depth"] = start, end, depth
        self.counts[USED] += 1

    def open(self, parent: int) -> None:
        """The nodes that are added next are its children."""
        self.nodes[parent]["child"] = self.counts[NEWEST] = self.counts[USED]
        self.counts[LEAVES] += self.nodes[parent]["branches"] - 1

    def newest(self) -> range:
        return range(self.counts[NEWEST], self.counts[USED])

    def size(self, node: int) -> int:
        return self.spans[node]["end"] - self.spans[node]["start"]

    def may_split(self, node: int) -> bool:
        return self.spans[node]["depth"] < self.most_depth and self.counts[LEAVES] < self.most_leaves

    def has_split(self, node: int) -> bool:
        return self.nodes[node]["feature"] != NO_FEATURE

    def set_subset(self, node: int, words: Any) -> None:
        self.nodes[node]["subset"], self.nodes[node]["missing"] = self.counts[SUBSETS], has_bit(words, MISSING_CODE)
        for word in range(WORDS):
            self.subsets[self.counts[SUBSETS], word] = words[word]
        self.counts[SUBSETS] += 1

    def is_due(self) -> bool:
        return self.counts[WORK] > WORK_BETWEEN_PAUSES or self.counts[USED] + self.widest > len(self.nodes)

    def queue(self, node: int) -> None:
        place = self.counts[WAITING]
        self.counts[WAITING] += 1
        while place and self._is_before(node, self.heap[(place - 1) >> 1]):
            self.heap[place], place = self.heap[(place - 1) >> 1], (place - 1) >> 1
        self.heap[place] = node

    def take_best(self) -> int:
        while self.counts[WAITING] and self.counts[LEAVES] < self.most_leaves:
            self.counts[WAITING] -= 1
            best, count, place = self.heap[0], self.counts[WAITING], 0
            while 2 * place + 1 < count:
                below = unsigned(2 * place + 1)
                below += below + 1 < count and self._is_before(self.heap[below + 1], self.heap[below])
                if self._is_before(self.heap[count], self.heap[below]):
                    break
                self.heap[place], place = self.heap[below], below
            self.heap[place] = self.heap[count]
            if self.counts[LEAVES] + self.nodes[best]["branches"] - 1 <= self.most_leaves:
                return best
        return -1

    def _is_before(self, node: int, other: int) -> bool:
        if self.most_leaves == NO_LIMIT:
            return node > other
        gain, rival = self.nodes[node]["gain"], self.nodes[other]["gain"]
        return gain > rival or (gain == rival and node < other)

    # From Python.

    def resume(self) -> None:
        self.counts[WORK] = 0
        if self.is_due():
            for name in ("nodes", "spans", "values", "subsets", "heap"):
                setattr(self, name, extended(getattr(self, name), 2 * len(getattr(self, name))))

    def grown(self) -> Trees:
        used = self.counts[USED]
        nodes = self.nodes[:used].view(np.uint8).copy().view(NODE)  # NumPy would copy them field by field.
        return Trees.single(nodes, self.values[:used].copy(), self.subsets[: self.counts[SUBSETS]].copy())


def has_bit(words: Any, code: int) -> int:
    return int(words[code >> 6]) >> (code & 63) & 1


def flip_bit(words: Any, code: int) -> None:
    words[code >> 6] ^= shifted(1, int(code) & 63)
