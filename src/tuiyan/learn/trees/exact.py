"""The splitter of decision trees and forests."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tuiyan.core.dice import Dice
from tuiyan.core.language import say
from tuiyan.core.loops import Loop
from tuiyan.core.native import native
from tuiyan.core.primitives import unsigned
from tuiyan.core.progress import report
from tuiyan.learn.trees.criteria import COUNT, ENTROPY, GAIN_RATIO, SQUARES, SUMS, WEIGHT, Criterion
from tuiyan.learn.trees.cuts import COPIES, Cutter
from tuiyan.learn.trees.growth import USED, WORK, WORK_BETWEEN_PAUSES, Sapling, grow, has_bit
from tuiyan.learn.trees.ranks import Ranked
from tuiyan.learn.trees.structure import BY_THRESHOLD, BY_VALUE, MISSING_CODE, Trees

TIE = 1e-10  # As a share of the node's impurity.


@dataclass(frozen=True)
class Rules:
    """The estimators' parameters, checked, and with fractions turned into counts."""

    criterion: str
    by_value: bool
    gain_filter: bool
    max_depth: int | None
    max_leaf_nodes: int | None
    min_samples_split: int
    min_samples_leaf: int
    min_weight_fraction_leaf: float
    min_impurity_decrease: float
    max_features: int
    ccp_alpha: float


@native
class ExactSplitter:
    def __init__(self, data: Ranked, rules: Rules, is_compiled: bool, weight: float) -> None:
        criterion = Criterion(
            rules.criterion, rules.min_samples_leaf, rules.min_weight_fraction_leaf * weight * (1 - TIE)
        )
        self.cutter, self.dice = Cutter(data, criterion, rules.by_value), Dice(is_compiled, 0)
        self.least_rows, self.tried = max(rules.min_samples_split, 2 * rules.min_samples_leaf), rules.max_features
        self.least_gain, self.gain_filter = rules.min_impurity_decrease * weight, bool(rules.gain_filter)
        features, count = data.ranks.shape
        self.weights, self.order, self.spare = np.empty(count), np.empty(count, np.int32), np.empty(count, np.int32)
        self.features, self.slots = np.arange(features), np.empty(data.classes, np.int64)
        self.copies = np.zeros((COPIES, data.classes))
        self.route, self.ends = np.empty(256, np.int64), np.empty(256, np.int64)

    def examine(self, tree: Sapling) -> None:
        for number in tree.newest():
            node, span = tree.nodes[number], tree.spans[number]
            order = self.order[span["start"] : span["end"]]
            if not len(order):
                node["weight"] = node["impurity"] = 0
                continue
            width = self._gather(node, tree.values[number], order)
            if node["impurity"] > 0 and len(order) >= self.least_rows and tree.may_split(number):
                tie = TIE * node["impurity"] * node["weight"]
                count = self._survey(order, width, tie)
                self._choose(tree, number, count, self.cutter.criterion.purity(self.cutter.whole[:width]), tie)
                tree.counts[WORK] += count * len(order)

    def _gather(self, node: Any, value: Any, order: Any) -> int:
        """Lay the node's rows out for the cutter, and return the width of a tally: only classes that are here count."""
        rows, whole, targets = self.cutter.rows, self.cutter.whole, self.cutter.data.targets
        criterion, width, weight = self.cutter.criterion, SUMS, 0.0
        if criterion.kind == SQUARES:
            origin, total, squares = targets[order[0]], 0.0, 0.0  # From one of them, equal targets are exactly 0.
            for place in range(len(order)):
                row, number = rows[place], unsigned(order[place])
                row["weight"], row["amount"], row["slot"] = self.weights[number], targets[number] - origin, SUMS
                weight, total = weight + row["weight"], total + row["weight"] * row["amount"]
            mean = total / weight
            for place in range(len(order)):
                row, distance = rows[place], rows[place]["amount"] - mean
                row["amount"], squares = row["weight"] * distance, squares + row["weight"] * distance * distance
            whole[COUNT], whole[WEIGHT], whole[SUMS] = len(order), weight, 0
            value[0], node["weight"], node["impurity"] = origin + mean, weight, squares / weight
            return SUMS + 1
        for label in range(len(value)):
            value[label] = 0
        for place in range(len(order)):
            row, number = rows[place], unsigned(order[place])
            row["weight"] = row["amount"] = self.weights[number]
            row["slot"] = int(targets[number])
            self.copies[place & (COPIES - 1), unsigned(row["slot"])] += row["weight"]
        for copy in self.copies[: len(order)]:
            for label in range(len(value)):
                value[label], copy[label] = value[label] + copy[label], 0
        for label in range(len(value)):
            if value[label]:
                self.slots[label], whole[width], weight, width = width, value[label], weight + value[label], width + 1
        for label in range(len(value)):
            value[label] /= weight
        for place in range(len(order)):
            rows[place]["slot"] = self.slots[unsigned(rows[place]["slot"])]
        whole[COUNT], whole[WEIGHT], node["weight"] = len(order), weight, weight
        impurity = (criterion.kind < ENTROPY) - criterion.purity(whole[:width]) / weight
        node["impurity"] = max(impurity, 1e-300) if width > SUMS + 1 else 0
        return width

    def _survey(self, order: Any, width: int, tie: float) -> int:
        """Survey the features or a random few, drawing more if none of those can cut. Returns how many."""
        features, has_cut = self.features, False
        for place in range(len(features)):
            if place >= self.tried and has_cut:
                return place
            if self.tried < len(features):
                drawn = place + self.dice.below(len(features) - place)
                features[place], features[drawn] = features[drawn], features[place]
            self.cutter.survey(features[place], order, width, tie)
            has_cut |= self.cutter.cuts[features[place]]["purity"] > -math.inf
        return len(features)

    def _choose(self, tree: Sapling, number: int, count: int, purity: float, tie: float) -> None:
        node, cuts, by_ratio = tree.nodes[number], self.cutter.cuts, self.cutter.criterion.kind == GAIN_RATIO
        least, total, usable = self.least_gain, 0.0, 0
        for feature in self.features[:count]:
            if cuts[feature]["purity"] > -math.inf:
                total, usable = total + cuts[feature]["purity"] - purity, usable + 1
        if by_ratio and self.gain_filter and usable:
            least = max(least, total / usable)
        best, highest = -1, -math.inf
        for feature in self.features[:count]:
            gain = cuts[feature]["purity"] - purity
            if gain + tie >= least:
                merit = gain * node["weight"] / cuts[feature]["information"] if by_ratio else gain
                if merit > highest + tie:
                    best, highest = feature, merit
        if best < 0:
            return
        cut, data = cuts[best], self.cutter.data
        node["feature"], node["gain"], node["missing"] = best, max(cut["purity"] - purity, 0.0), cut["missing"]
        if not data.categories[best]:
            node["threshold"], tree.spans[number]["cut"] = data.between(best, cut["low"], cut["high"]), cut["low"]
        elif self.cutter.is_multiway(best):
            node["subset"], node["branches"] = BY_VALUE, data.categories[best]
        else:
            tree.set_subset(number, self.cutter.subsets[best])

    def divide(self, tree: Sapling, parent: int) -> None:
        node, span = tree.nodes[parent], tree.spans[parent]
        order, ranks = self.order[span["start"] : span["end"]], self.cutter.data.ranks[node["feature"]]
        missing = self.cutter.data.missing_rank(node["feature"])
        if node["subset"] == BY_THRESHOLD:
            self._halve(order, ranks, span["cut"], -1 if node["missing"] else missing)
        else:
            for code in range(missing):
                self.route[code] = code if node["subset"] == BY_VALUE else has_bit(tree.subsets[node["subset"]], code)
            self.route[min(missing, MISSING_CODE)] = node["missing"]
            self._deal(order, ranks, node["branches"])
        tree.open(parent)
        for branch in range(node["branches"]):
            for column in range(tree.values.shape[1]):  # A branch that gets no rows predicts as its parent does.
                tree.values[tree.counts[USED], column] = tree.values[parent, column]
            start = self.ends[branch - 1] if branch else 0
            tree.add(span["start"] + start, span["start"] + self.ends[branch], span["depth"] + 1)

    def _halve(self, order: Any, ranks: Any, cut: int, also_first: int) -> None:
        firsts = seconds = 0
        for place in range(len(order)):
            row = order[place]
            rank = ranks[unsigned(row)]
            is_first = int((rank <= cut) | (rank == also_first))
            order[unsigned(firsts)] = self.spare[unsigned(seconds)] = row
            firsts, seconds = firsts + is_first, seconds + 1 - is_first
        for place in range(seconds):
            order[unsigned(firsts + place)] = self.spare[place]
        self.ends[0], self.ends[1] = firsts, len(order)

    def _deal(self, order: Any, ranks: Any, branches: int) -> None:
        ends, total = self.ends, 0
        for branch in range(branches):
            ends[branch] = 0
        for place in range(len(order)):
            self.spare[place] = order[place]
            ends[unsigned(self.route[unsigned(ranks[unsigned(order[place])])])] += 1
        for branch in range(branches):
            ends[branch], total = total, total + ends[branch]
        for row in self.spare[: len(order)]:
            branch = unsigned(self.route[unsigned(ranks[unsigned(row)])])
            order[unsigned(ends[branch])] = row
            ends[branch] += 1


class Grower:
    """Grows one tree after another in the same buffers. `weight` is what each tree's rows will weigh in all."""

    def __init__(self, data: Ranked, rules: Rules, is_compiled: bool, weight: float) -> None:
        self.is_compiled, self.splitter = is_compiled, ExactSplitter(data, rules, is_compiled, weight)
        widest = int(data.categories.max(initial=2)) if rules.by_value else 2
        room = min(2 * len(data.targets), 4096)
        self.tree = Sapling(max(data.classes, 1), rules.max_depth, rules.max_leaf_nodes, room, widest)
        self.loop = Loop(grow, is_compiled, self.tree, self.splitter)

    def grow(self, weights: np.ndarray, seed: int, root_only: bool = False) -> Trees:
        splitter, rows = self.splitter, np.flatnonzero(weights > 0)
        splitter.weights[:], splitter.order[: len(rows)] = weights, rows
        splitter.features.sort()
        splitter.dice.state[0] = Dice(self.is_compiled, seed).state[0]
        self.tree.plant(len(rows))
        self.tree.counts[WORK] = root_only * (WORK_BETWEEN_PAUSES - 1)
        while not self.loop() and not root_only:
            self.tree.resume()
            self.loop.refresh(self.tree)
            report(say("Growing a tree: {count:,} nodes", count=self.tree.counts[USED]))
        return self.tree.grown()
