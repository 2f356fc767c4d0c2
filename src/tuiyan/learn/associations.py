"""Frequent itemsets by Apriori, and the rules that they hold."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from tuiyan.core.errors import InputError, in_range, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import progress_bar, report
from tuiyan.core.threads import pieces

if TYPE_CHECKING:
    from tuiyan.working import Working

MOST_CANDIDATES, MOST_RULES = 5_000_000, 2_000_000
MOST_ITEMS_IN_PAIRS = 200  # With more, only the pairs that occur are candidates.
TOO_MANY = say("There are too many itemsets or rules. Raise the support or the confidence, or limit their length.")


class Level(NamedTuple):
    """An itemset is a row of items' numbers, ascending, and the rows are in order too."""

    pruned: np.ndarray
    candidates: np.ndarray
    counts: np.ndarray
    frequent: np.ndarray
    frequent_counts: np.ndarray


class Rule(NamedTuple):
    antecedent: tuple[Any, ...]
    consequent: tuple[Any, ...]
    support: float
    confidence: float
    lift: float


def levels(baskets: "Baskets", least: int) -> Iterator[Level]:
    """Apriori: every subset of a frequent itemset is frequent."""
    candidates, pruned = np.arange(len(baskets.items))[:, None], np.zeros((0, 1), int)
    while len(candidates) or len(pruned):
        counts = baskets.count(candidates)  # Scan the baskets.
        frequent = candidates[counts >= least]
        yield Level(pruned, candidates, counts, frequent, counts[counts >= least])
        joined = baskets.join(frequent, least)  # Pairs of them that differ only in their last item.
        is_possible = have_frequent_subsets(joined, frequent)
        candidates, pruned = joined[is_possible], joined[~is_possible]


def have_frequent_subsets(joined: np.ndarray, frequent: np.ndarray) -> np.ndarray:
    bits = int(frequent.max(initial=1)).bit_length()
    known, is_possible = _keys(frequent, bits), np.ones(len(joined), bool)
    for left_out in range(joined.shape[1] - 2):  # The other two subsets are those that were joined.
        rows = np.flatnonzero(is_possible)
        subsets = _keys(np.delete(joined[rows], left_out, axis=1), bits)
        is_possible[rows] = known[np.searchsorted(known, subsets).clip(max=len(known) - 1)] == subsets
    return is_possible


def _keys(itemsets: np.ndarray, bits: int) -> np.ndarray:
    """One number or string of bytes for each, in the same order."""
    if bits * itemsets.shape[1] < 63:
        return itemsets @ (1 << bits * np.arange(itemsets.shape[1])[::-1])
    return np.ascontiguousarray(itemsets, ">u4").view(f"S{4 * itemsets.shape[1]}").ravel()


class Baskets:
    """From lists of items, or a frame with a column of True and False for each item."""

    def __init__(self, given: Any) -> None:
        if isinstance(given, pd.DataFrame):
            self.items, self.size, table = given.columns.tolist(), len(given), given.to_numpy()
            if table.dtype != bool and not given.isin([0, 1]).all(axis=None):
                raise InputError(say("Baskets are lists of items, or a frame of True and False."), "baskets")
            self._table: Any = table.astype(bool, copy=False).T
        else:
            baskets = list(given)
            if any(isinstance(basket, str) or not hasattr(basket, "__len__") for basket in baskets):
                raise InputError(say("Baskets are lists of items, or a frame of True and False."), "baskets")
            codes, items = pd.factorize(np.fromiter(itertools.chain.from_iterable(baskets), object))
            order = np.argsort(list(map(str, items)), kind="stable")
            self.items, self.size, owners = (
                items[order].tolist(),
                len(baskets),
                np.repeat(np.arange(len(baskets)), list(map(len, baskets))),
            )
            places = np.argsort(order)[codes[codes >= 0]], owners[codes >= 0]
            self._table = sparse.csr_array((np.ones(len(places[0]), bool), places), (len(items), self.size))
        if not self.size or not self.items:
            raise InputError(say("There are no baskets."), "baskets")
        self._bits, self._rows = np.zeros((0, 0), np.uint64), np.zeros(len(self.items), int)

    def count(self, itemsets: np.ndarray) -> np.ndarray:
        """An item is a row of bits, one for each basket, so an itemset is their AND."""
        if itemsets.shape[1] == 1:
            return (
                self._table.sum(axis=1)
                if sparse.issparse(self._table)
                else np.bitwise_count(self._packed(slice(None))).sum(axis=1, dtype=int)
            )
        counts, rows = np.zeros(len(itemsets), int), self._rows[itemsets]
        for part in pieces(len(itemsets), 2**15 // self._bits.shape[1]):
            both = self._bits[rows[part, 0]]
            for column in rows[part, 1:].T:
                both &= self._bits[column]
            counts[part] = np.bitwise_count(both).sum(axis=1, dtype=np.uint32)
            report(say("Counting itemsets of {size}", size=itemsets.shape[1]), part.stop / max(len(itemsets), 1))
        return counts

    def _packed(self, items: Any) -> np.ndarray:
        rows = self._table[items]
        packed = np.zeros((rows.shape[0], -(-self.size // 64) * 8), np.uint8)
        for part in pieces(len(packed), 2**24 // self.size):
            dense = rows[part].toarray() if sparse.issparse(rows) else np.ascontiguousarray(rows[part])
            packed[part, : -(-self.size // 8)] = np.packbits(dense, axis=1)
        return packed.view(np.uint64)

    def join(self, frequent: np.ndarray, least: int) -> np.ndarray:
        if frequent.shape[1] == 1:
            items = frequent[:, 0]
            self._bits, self._rows[items] = self._packed(items), np.arange(len(items))
            if len(items) > MOST_ITEMS_IN_PAIRS:
                table = sparse.csr_array(self._table[items]).astype(np.int32)
                pairs = sparse.triu(table @ table.T >= least, 1, "csr").sorted_indices()
                return items[np.column_stack(pairs.nonzero())]
        starts = np.flatnonzero(np.append(True, (frequent[1:, :-1] != frequent[:-1, :-1]).any(axis=1))[: len(frequent)])
        sizes = np.diff(starts, append=len(frequent))
        later = np.repeat(starts + sizes, sizes) - np.arange(len(frequent)) - 1  # Siblings after each.
        if later.sum() > MOST_CANDIDATES:
            raise InputError(TOO_MANY, "support")
        firsts = np.repeat(np.arange(len(frequent)), later)
        seconds = firsts + 1 + np.arange(len(firsts)) - np.repeat(np.cumsum(later) - later, later)
        return np.column_stack([frequent[firsts], frequent[seconds, -1]])


@dataclass(frozen=True)
class Itemsets:
    """What `apriori` found among this many `baskets`: the sets that at least `least_count` hold. A rule has an
    `antecedent`, `consequent`, `support`, `confidence` and `lift`.
    """

    items: list[Any]
    baskets: int
    least_count: int
    min_confidence: float
    levels: list[Level] = field(repr=False)
    working: "Working | None" = field(default=None, repr=False, compare=False)

    def __len__(self) -> int:
        return sum(len(level.frequent) for level in self.levels)

    @functools.cached_property
    def counts(self) -> dict[tuple[Any, ...], int]:
        """Each frequent itemset, and the number of baskets that hold it."""
        names = np.fromiter(self.items, object)
        return {
            tuple(itemset): count
            for level in self.levels
            for itemset, count in zip(names[level.frequent].tolist(), level.frequent_counts.tolist(), strict=True)
        }

    @functools.cached_property
    def rules(self) -> list[Rule]:
        """Those of enough confidence, by lift."""
        found = list(
            itertools.islice((rule for itemset in self.counts for rule in self._rules_in(itemset)), MOST_RULES + 1)
        )
        if len(found) > MOST_RULES:
            raise InputError(TOO_MANY, "confidence")
        return sorted(found, key=lambda rule: (-round(rule.lift, 12), -rule.confidence))

    def _rules_in(self, itemset: tuple[Any, ...]) -> Iterator[Rule]:
        """Moving an item to the right never raises the confidence, so only rules that hold are extended."""
        count = self.counts[itemset]
        pending: list[tuple[int, ...]] = [(place,) for place in range(len(itemset))]
        for places in pending:
            left, right = tuple(x for p, x in enumerate(itemset) if p not in places), tuple(itemset[p] for p in places)
            if left and (confidence := count / self.counts[left]) >= self.min_confidence - 1e-12:
                yield Rule(
                    left, right, count / self.baskets, confidence, confidence * self.baskets / self.counts[right]
                )
                pending += [(*places, later) for later in range(places[-1] + 1, len(itemset))]


def apriori(
    baskets: Any,
    min_support: float = 0.01,
    min_confidence: float = 0.5,
    *,
    max_len: int | None = None,
    record: bool = False,
) -> Itemsets:
    """The frequent itemsets and their rules. `baskets` are lists of items, or a frame of True and False with a
    column for each item.

    `min_support` is a share of the baskets or, above 1, a number of them. `max_len` is the most items in a set.
    """
    data, support = Baskets(baskets), in_range("support", min_support, 1e-12, 1e12)
    least = max(1, math.ceil((support if support > 1 else support * data.size) - 1e-9))
    with progress_bar():
        found = list(
            itertools.islice(
                levels(data, least), None if max_len is None else whole_number("max_len", max_len, 1, 10**9)
            )
        )
    result = Itemsets(data.items, data.size, least, in_range("confidence", min_confidence, 0, 1), found)
    if not record:
        return result
    from tuiyan.learn.explain.associations import explain

    return dataclasses.replace(result, working=explain(result))
