"""The best way to cut one node's rows by one feature, trying every threshold."""

import math
from typing import Any

import numpy as np

from tuiyan.core.native import native
from tuiyan.core.primitives import add_pair, float_bits, trailing_zeros, unsigned
from tuiyan.learn.trees.criteria import COUNT, SUMS, WEIGHT, Criterion
from tuiyan.learn.trees.growth import flip_bit
from tuiyan.learn.trees.ranks import Ranked
from tuiyan.learn.trees.sorting import MOST_DIGIT_BITS, sort_few, sort_keys
from tuiyan.learn.trees.structure import MISSING_CODE, WORDS

# `information` is that of the split itself, which the gain ratio divides by.
CUT = np.dtype([("purity", "f8"), ("information", "f8"), ("low", "i8"), ("high", "i8"), ("missing", "i8")])
ROW = np.dtype([("weight", "f8"), ("amount", "f8"), ("slot", "i8")])  # The amount goes in that slot of a tally.
MOST_TALLIES, COPIES = 2**18, 4
EVERY_SUBSET_UP_TO = 10  # Categories.


@native
class Cutter:
    """`rows` and `whole` describe the node in hand. Purities within `tie` of each other are equal: the first wins."""

    def __init__(self, data: Ranked, criterion: Criterion, by_value: bool) -> None:
        self.data, self.criterion, self.by_value = data, criterion, by_value
        (features, count), width = data.ranks.shape, SUMS + max(data.classes, 1)
        self.cuts, self.subsets = np.zeros(features, CUT), np.zeros((features, WORDS), np.int64)
        self.rows, self.keys = np.empty(count, ROW), np.empty((2, max(count, 256)), np.int64)
        self.whole, self.left, self.absent = np.zeros(width), np.zeros(width), np.zeros(width)
        self.tallies = np.empty(max(min(2 * count * width, MOST_TALLIES), 256 * width))
        self.counts, self.present = np.empty(2**MOST_DIGIT_BITS, np.int64), np.empty(256, np.int64)

    def survey(self, feature: int, order: Any, width: int, tie: float) -> None:
        cut, ranks, missing = self.cuts[feature], self.data.ranks[feature], self.data.missing_rank(feature)
        cut["purity"], absent = -math.inf, _cleared(self.absent[:width])
        is_category, keys = self.data.categories[feature] > 0, self.keys[0]
        if missing * COPIES <= len(order) and (missing + 1) * width * COPIES <= len(self.tallies):
            self._tally_every_rank(ranks, order, missing, width)
            least, span, is_dense = 0, missing, True
        else:
            count, least, most = self._list_ranks(ranks, order, missing)
            if not count or (least == most and not absent[COUNT]):
                return
            keys, span = keys[:count], most - least + 1
            is_dense = is_category or (span <= 2 * count and span * width <= len(self.tallies))
            if is_dense:
                tallies = _cleared(self.tallies[: span * width])
                for place in range(count):
                    self._add_row(tallies, ((keys[place] >> 32) - least) * width, keys[place] & 0xFFFFFFFF)
            else:
                keys = sort_keys(keys, self.keys[1, :count], least, most, self.counts)
        if not is_category:
            for missing_goes_first in range(1 + (absent[COUNT] > 0)):
                self._by_threshold(cut, keys, is_dense, least, span, missing, missing_goes_first, width, tie)
        elif self.is_multiway(feature):
            self._by_value(cut, least, span, width)
        else:
            self._by_subset(cut, self.subsets[feature], least, span, width, tie)

    def is_multiway(self, feature: int) -> bool:
        """A column of ticks has one category, and is split from what is missing."""
        return self.by_value and self.data.categories[feature] > 1

    def _tally_every_rank(self, ranks: Any, order: Any, missing: int, width: int) -> None:
        """Rows take turns among copies, so that one need not wait for the last to be added to the same tally."""
        size = (missing + 1) * width
        tallies = _cleared(self.tallies[: COPIES * size])
        for place in range(len(order)):
            self._add_row(tallies, (place & (COPIES - 1)) * size + ranks[unsigned(order[place])] * width, place)
        for copy in range(1, COPIES):
            _add(tallies[:size], tallies[copy * size :], 1.0)
        _add(self.absent[:width], self._tally(missing, width), 1.0)

    def _list_ranks(self, ranks: Any, order: Any, missing: int) -> tuple[int, int, int]:
        """Each key is a rank and its row's place. Returns how many, and the least and greatest ranks."""
        keys, count, least, most = self.keys[0], 0, missing, 0
        for place in range(len(order)):
            rank = int(ranks[unsigned(order[place])])
            if rank == missing:
                self._add_row(self.absent, 0, place)
            else:
                keys[unsigned(count)], count = rank << 32 | place, count + 1
                least, most = min(least, rank), max(most, rank)
        return count, least, most

    def _add_row(self, tallies: Any, first: int, place: int) -> None:
        row = self.rows[unsigned(place)]
        add_pair(tallies, first, 1.0, row["weight"])
        tallies[unsigned(first + row["slot"])] += row["amount"]

    def _tally(self, number: int, width: int) -> Any:
        return self.tallies[unsigned(number * width) : unsigned(number * width + width)]

    def _by_threshold(
        self,
        cut: Any,
        keys: Any,
        is_dense: bool,
        least: int,
        span: int,
        missing: int,
        first: int,
        width: int,
        tie: float,
    ) -> None:
        """Move the values across one by one: tallies if they are dense, and otherwise the sorted rows."""
        left, whole = _cleared(self.left[:width]), self.whole[:width]
        if first:
            _add(left, self.absent, 1.0)
        best, low, steps, weight = cut["purity"] + tie, least, span if is_dense else len(keys), -1.0
        for step in range(steps + 1):
            rank = missing if step == steps else least + step if is_dense else keys[step] >> 32
            if is_dense and step < steps and not self.tallies[unsigned(step * width)]:
                continue
            if rank != low and left[COUNT] > first * self.absent[COUNT]:
                purity = self.criterion.purity_of_halves(left, whole)
                if purity > best:
                    best, weight, cut["low"], cut["high"] = purity + tie, left[WEIGHT], low, rank
            low = rank
            if step < steps and is_dense:
                _add(left, self._tally(step, width), 1.0)
            elif step < steps:
                self._add_row(left, 0, keys[step] & 0xFFFFFFFF)
        if weight >= 0:
            cut["purity"], cut["information"] = best - tie, self._information(weight)
            cut["missing"] = 1 - first if self.absent[COUNT] else 2 * weight < whole[WEIGHT]

    def _information(self, weight: float) -> float:
        whole, x_log_x = self.whole[WEIGHT], self.criterion.x_log_x
        return x_log_x(whole) - x_log_x(weight) - x_log_x(whole - weight) if len(self.criterion.table) else 1.0

    def _by_value(self, cut: Any, least: int, span: int, width: int) -> None:
        """Missing values join the commonest value. As in C4.5, it is enough that two branches are large enough."""
        largest, allowed = 0, 0
        for number in range(span):
            largest = number if self._tally(number, width)[WEIGHT] > self._tally(largest, width)[WEIGHT] else largest
        _add(self._tally(largest, width), self.absent, 1.0)
        purity, information = 0.0, 0.0
        for number in range(span):
            tally = self._tally(number, width)
            if tally[COUNT]:
                purity += self.criterion.purity(tally)
                information += tally[WEIGHT] * math.log2(self.whole[WEIGHT] / tally[WEIGHT])
                allowed += self.criterion.allows(tally[COUNT], tally[WEIGHT])
        if allowed > 1:
            cut["purity"], cut["information"], cut["missing"] = purity, information, least + largest

    def _by_subset(self, cut: Any, subset: Any, least: int, span: int, width: int, tie: float) -> None:
        """With two classes or a number to predict, the best subset is a beginning of the categories in order of their
        means (Breiman). With more classes, all subsets of a few are tried, and otherwise each class's order.
        """
        _add(_cleared(self._tally(span, width)), self.absent, 1.0)  # Missing is one more category.
        count, whole = 0, self.whole[:width]
        for number in range(span + 1):
            self.present[count] = number
            count += self._tally(number, width)[COUNT] > 0
        tries_all = width > SUMS + 2 and count <= EVERY_SUBSET_UP_TO
        best, weight, members = -math.inf, 0.0, self.counts[:WORDS]
        for slot in range(SUMS, SUMS + 1 if tries_all or width <= SUMS + 2 else width):
            left, ordered = _cleared(self.left[:width]), self._in_order(count, slot, width)
            _cleared(members)
            for step in range(1, 1 << (count - 1) if tries_all else count):
                place = trailing_zeros(step) if tries_all else step - 1  # Gray's code: one change at a time.
                number, leaves = ordered[place] & 255, tries_all and step >> (place + 1) & 1 > 0
                _add(left, self._tally(number, width), -1.0 if leaves else 1.0)
                flip_bit(members, MISSING_CODE if number == span else least + number)
                purity = self.criterion.purity_of_halves(left, whole)
                if purity > best + tie:
                    best, weight = purity, left[WEIGHT]
                    for word in range(WORDS):
                        subset[word] = members[word]
        cut["purity"], cut["information"] = best, self._information(weight)
        if 2 * weight > whole[WEIGHT]:  # Categories that never came here go with the majority, on the first branch.
            for place in range(count):
                flip_bit(subset, MISSING_CODE if self.present[place] == span else least + self.present[place])

    def _in_order(self, count: int, slot: int, width: int) -> Any:
        for place in range(count):
            tally = self._tally(self.present[place], width)
            self.keys[0, place] = sortable(tally[slot] / tally[WEIGHT], self.present[place])
        sort_few(self.keys[0, :count], self.keys[1])
        return self.keys[1]


def sortable(number: float, tag: int) -> int:
    """An integer in the same order as the number, whose last byte is the tag."""
    size = float_bits(abs(number)) >> 20 << 20
    return (size if number >= 0 else -size) | int(tag)


def _cleared(tally: Any) -> Any:
    for place in range(len(tally)):
        tally[place] = 0
    return tally


def _add(tally: Any, other: Any, sign: float) -> None:
    for place in range(len(tally)):
        tally[place] += sign * other[place]
