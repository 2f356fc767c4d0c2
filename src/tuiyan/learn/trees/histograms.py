"""The splitter of boosting. It sums the derivatives of a node's rows bin by bin, for the smaller of two siblings
only: the other's histogram is their parent's less that one.
"""

from typing import Any

import numpy as np

from tuiyan.core.alignment import aligned_zeros
from tuiyan.core.native import native
from tuiyan.core.primitives import add_pair, prefetch, unsigned
from tuiyan.core.threads import Team, share_of
from tuiyan.learn.trees.bins import Binned
from tuiyan.learn.trees.growth import LEAVES, NEWEST, USED, Sapling, has_bit
from tuiyan.learn.trees.losses import Loss
from tuiyan.learn.trees.scans import CUT, Scanner
from tuiyan.learn.trees.structure import BY_THRESHOLD, WORDS

DIFFERENTIATE, COUNT_ROWS, SCAN_COLUMNS, SORT_ROWS, PLACE_ROWS, ADD_TREE = range(6)  # The team's jobs.
OUTPUT, NODE, SIBLING, PARTS, GROUPS = range(5)  # What a job is about.
SUMS = np.dtype([(name, "i8") for name in ("g", "h", "first_g", "first_h", "slot")])
GROUP, AHEAD = 32, 24  # Columns whose bins stay in the cache together; rows that are fetched before their turn.
SHARED_ROWS, SHARED_STEPS = 3000, 12_000  # The least work that is worth handing out.


@native
class HistogramSplitter:
    def __init__(
        self, data: Binned, loss: Loss, scanner: Scanner, team: Team, leaves: int, rate: float, least_gain: float
    ) -> None:
        self.data, self.loss, self.scanner, self.team, self.rate = data, loss, scanner, team, float(rate)
        self.gain_unit, self.least_gain = loss.units[0] / loss.units[1] * loss.units[0], float(least_gain)
        self.order, self.spare = np.zeros(data.count + AHEAD, np.int32), np.empty(data.count, np.int32)
        self.is_usable, self.about = np.ones(data.width, bool), np.zeros(16, np.int64)
        length = -(-data.offsets[-1] // 8) * 8
        self.histograms = aligned_zeros(
            leaves + (team.size - 1) * (data.width <= 2 * GROUP * team.size), length, np.int64
        )
        self.leaves, self.sums = leaves, np.zeros(2 * leaves, SUMS)
        self.cuts, self.subsets = np.zeros((data.width, 2), CUT), np.zeros((data.width, 2, WORDS), np.int64)
        self.keys = np.empty((team.size + data.width // GROUP + 1, 2, 256), np.int64)
        self.route, self.firsts = np.empty(256, np.uint8), np.empty(team.size, np.int64)

    def examine(self, tree: Sapling) -> None:
        node, sibling = tree.counts[NEWEST], tree.counts[USED] - 1
        if tree.size(sibling) < tree.size(node):
            node, sibling = sibling, node
        if node and not self._may_split(tree, sibling):
            return
        if node:  # Both have their parent's slot so far.
            self.sums[node]["slot"] = tree.counts[LEAVES] - 1
        width, threads, bins = self.data.width, self.team.size, self.data.offsets[-1] >> 1
        steps = tree.size(node) * width
        by_rows = steps > max(6 * bins, SHARED_STEPS) and len(self.histograms) > self.leaves
        groups = -(-width // GROUP)
        if steps * (not by_rows) + 3 * bins > SHARED_STEPS:
            groups = min(-(-groups // threads) * threads, width)
        self.about[NODE], self.about[SIBLING], self.about[PARTS], self.about[GROUPS] = (
            node,
            sibling,
            threads * by_rows,
            groups,
        )
        if by_rows:
            for task in self.team.tasks(COUNT_ROWS, threads):
                self.count_rows(tree, task)
        for task in self.team.tasks(SCAN_COLUMNS, groups):
            self.scan_columns(tree, task)
        if not node:
            root, last = self.histograms[0], self.data.offsets[1] - 2
            self._describe(tree, 0, root[last], root[last + 1], 0)
        for side in range(1 + (node > 0)):
            self._choose(tree, sibling if side else node, side)

    def _may_split(self, tree: Sapling, node: int) -> bool:
        return tree.may_split(node) and tree.size(node) >= 2 * self.scanner.least_rows

    def _describe(self, tree: Sapling, node: int, g: int, h: int, slot: int) -> None:
        """A node's value is a Newton step, −G / (H + λ), shrunk by the learning rate."""
        self.sums[node]["g"], self.sums[node]["h"], self.sums[node]["slot"] = g, h, slot
        hessian, units = max(h >> self.scanner.bits, self.scanner.least_hessian), self.loss.units
        tree.values[node, 0] = -self.rate * g * units[0] / ((hessian + self.scanner.penalty) * units[1])
        tree.nodes[node]["weight"] = h & self.scanner.mask

    def count_rows(self, tree: Sapling, task: int) -> None:
        """One thread's share of the rows, into a histogram of its own."""
        node, groups = self.about[NODE], -(-self.data.width // GROUP)
        first, last = share_of(tree.spans[node]["start"], tree.spans[node]["end"], task, self.about[PARTS])
        histogram = self.histograms[self.leaves + task - 1 if task else self.sums[node]["slot"]]
        for group in range(groups):
            left, right = share_of(0, self.data.width, group, groups)
            self._accumulate(histogram, first, last, left, right)

    def _accumulate(self, histogram: Any, first: int, last: int, left: int, right: int) -> None:
        derivatives, bins, width = self.loss.derivatives[self.about[OUTPUT]], self.data.by_row, self.data.width
        offsets, order, bits = self.data.offsets[left:right], self.order, self.scanner.bits
        own = histogram[self.data.offsets[left] : self.data.offsets[right]]
        for place in range(len(own)):
            own[place] = 0
        for place in range(first, last, 2):  # Two rows at a time; an odd one out is paired with nothing.
            for later in (int(order[unsigned(place + AHEAD)]), int(order[unsigned(place + AHEAD - 1)])):
                prefetch(derivatives, 2 * later)
                prefetch(bins, later * width + left)
                prefetch(bins, later * width + right - 1)
            is_pair = int(place + 1 < last)
            one, two = unsigned(int(order[unsigned(place)])), unsigned(int(order[unsigned(place + is_pair)]))
            g1, h1 = int(derivatives[2 * one]), (int(derivatives[2 * one + 1]) << bits) + 1
            g2, h2 = int(derivatives[2 * two]) * is_pair, ((int(derivatives[2 * two + 1]) << bits) + 1) * is_pair
            one, two = one * width + left, two * width + left
            for column in range(len(offsets)):
                offset = offsets[column]
                at1, at2 = int(bins[unsigned(one + column)]), int(bins[unsigned(two + column)])
                add_pair(histogram, offset + 2 * at1, g1, h1)
                add_pair(histogram, offset + 2 * at2, g2, h2)

    def scan_columns(self, tree: Sapling, task: int) -> None:
        node, sibling, offsets = self.about[NODE], self.about[SIBLING], self.data.offsets
        left, right = share_of(0, self.data.width, task, self.about[GROUPS])
        own, other = (
            self.histograms[self.sums[node]["slot"] if node else 0],
            self.histograms[self.sums[sibling]["slot"]],
        )
        if not self.about[PARTS]:
            self._accumulate(own, tree.spans[node]["start"], tree.spans[node]["end"], left, right)
        for feature in range(left, right):
            first, last = offsets[feature], offsets[feature + 1]
            bins, larger, g, h = own[first:last], other[first:last], 0, 0
            for part in range(1, self.about[PARTS]):
                more = self.histograms[self.leaves + part - 1, first:last]
                for place in range(len(bins)):
                    bins[place] += more[place]
            for b in range(len(bins) >> 1):
                g, h = g + bins[2 * b], h + bins[2 * b + 1]
                bins[2 * b], bins[2 * b + 1] = g, h
            for place in range(len(bins) if node else 0):
                larger[place] -= bins[place]
            for side in range(1 + (node > 0)):
                cut = self.cuts[feature, side]
                if not (self.is_usable[feature] and self._may_split(tree, sibling if side else node)):
                    cut["gain"] = 0
                elif self.data.categories[feature]:
                    self.scanner.by_subset(larger if side else bins, cut, self.subsets[feature, side], self.keys[task])
                else:
                    self.scanner.by_threshold(larger if side else bins, cut)

    def _choose(self, tree: Sapling, number: int, side: int) -> None:
        node, sums, best = tree.nodes[number], self.sums[number], 0
        for feature in range(self.data.width):
            best = feature if self.cuts[feature, side]["gain"] > self.cuts[best, side]["gain"] else best
        cut = self.cuts[best, side]
        is_real = cut["gain"] > 1e-12 * self.scanner.worth(sums["g"], sums["h"])  # Not just an error of rounding.
        if is_real and cut["gain"] * self.gain_unit >= self.least_gain:
            node["feature"], node["gain"], sums["first_g"], sums["first_h"] = (
                best,
                cut["gain"] * self.gain_unit,
                cut["g"],
                cut["h"],
            )
            if self.data.categories[best]:
                tree.set_subset(number, self.subsets[best, side])
            else:
                node["threshold"], node["missing"] = self.data.edges[best, cut["bin"]], cut["missing"]
                tree.spans[number]["cut"] = cut["bin"]

    def divide(self, tree: Sapling, parent: int) -> None:
        node, span, sums = tree.nodes[parent], tree.spans[parent], self.sums[parent]
        missing, cut = self.data.sizes[node["feature"]] - 1, span["cut"]
        if node["subset"] == BY_THRESHOLD:
            for b in range(missing):
                self.route[b] = b > cut
        else:
            for b in range(missing):
                self.route[b] = has_bit(tree.subsets[node["subset"]], b)
        self.route[missing] = node["missing"]
        parts = self.team.size if tree.size(parent) > SHARED_ROWS else 1
        self.about[NODE], self.about[PARTS] = parent, parts
        for task in self.team.tasks(SORT_ROWS, parts):
            self.sort_rows(tree, task)
        for task in self.team.tasks(PLACE_ROWS, parts):
            self.place_rows(tree, task)
        middle = span["start"] + (sums["first_h"] & self.scanner.mask)
        tree.open(parent)
        tree.add(span["start"], middle, span["depth"] + 1)
        tree.add(middle, span["end"], span["depth"] + 1)
        self._describe(tree, node["child"], sums["first_g"], sums["first_h"], sums["slot"])
        self._describe(tree, node["child"] + 1, sums["g"] - sums["first_g"], sums["h"] - sums["first_h"], sums["slot"])

    def sort_rows(self, tree: Sapling, task: int) -> None:
        """A share of the rows goes to `spare`: the first branch's from the front, the second's from the back."""
        span, (step, across) = tree.spans[self.about[NODE]], self.data.steps
        first, last = share_of(span["start"], span["end"], task, self.about[PARTS])
        column, order = self.data.by_column[tree.nodes[self.about[NODE]]["feature"] * across :], self.order[first:last]
        front, back = first, last - 1
        for place in range(len(order)):
            row = int(order[place])
            branch = int(self.route[unsigned(column[unsigned(row * step)])])
            self.spare[unsigned(front)] = self.spare[unsigned(back)] = row
            front, back = front + 1 - branch, back - branch
        self.firsts[task] = front - first

    def place_rows(self, tree: Sapling, task: int) -> None:
        span, before = tree.spans[self.about[NODE]], 0
        first, last = share_of(span["start"], span["end"], task, self.about[PARTS])
        for earlier in range(task):
            before += self.firsts[earlier]
        firsts, seconds = self.spare[first : first + self.firsts[task]], self.spare[first + self.firsts[task] : last]
        front = self.order[span["start"] + before :]
        back = self.order[first + (self.sums[self.about[NODE]]["first_h"] & self.scanner.mask) - before :]
        for place in range(len(firsts)):
            front[place] = firsts[place]
        for place in range(len(seconds)):
            back[place] = seconds[unsigned(len(seconds) - 1 - place)]

    def differentiate(self, task: int) -> None:
        first, last = share_of(0, self.data.count, task, self.about[PARTS])
        self.loss.differentiate(first, last, task)

    def add_tree(self, tree: Sapling, task: int) -> None:
        """To the scores of a range of rows. Each leaf's rows are in order, so its part of the range is soon found."""
        first, last = share_of(0, self.data.count, task, self.about[PARTS])
        scores = self.loss.scores[self.about[OUTPUT]]
        for node in range(tree.counts[USED]):
            if not tree.nodes[node]["child"]:
                rows, value = self.order[tree.spans[node]["start"] : tree.spans[node]["end"]], tree.values[node, 0]
                for place in range(_count_below(rows, first), _count_below(rows, last)):
                    scores[unsigned(rows[unsigned(place)])] += value


def find_derivatives(splitter: HistogramSplitter) -> None:
    splitter.about[PARTS] = splitter.team.size if splitter.data.count > SHARED_ROWS else 1
    for task in splitter.team.tasks(DIFFERENTIATE, splitter.about[PARTS]):
        splitter.differentiate(task)


def update_scores(tree: Sapling, splitter: HistogramSplitter) -> None:
    count = splitter.data.count
    splitter.about[PARTS] = splitter.team.size * (1 + (count >> 16)) if count > SHARED_ROWS else 1
    for task in splitter.team.tasks(ADD_TREE, splitter.about[PARTS]):
        splitter.add_tree(tree, task)


def assist(tree: Sapling, splitter: HistogramSplitter) -> None:
    for job, task in splitter.team.offers():
        if job == DIFFERENTIATE:
            splitter.differentiate(task)
        elif job == COUNT_ROWS:
            splitter.count_rows(tree, task)
        elif job == SCAN_COLUMNS:
            splitter.scan_columns(tree, task)
        elif job == SORT_ROWS:
            splitter.sort_rows(tree, task)
        elif job == PLACE_ROWS:
            splitter.place_rows(tree, task)
        else:
            splitter.add_tree(tree, task)


def _count_below(rows: Any, limit: int) -> int:
    low, high = 0, len(rows)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if rows[unsigned(middle)] < limit else (low, middle)
    return low
