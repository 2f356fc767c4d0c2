"""The compiled priority queue. It gives nodes in exactly the order of `frontiers.Heap`, in about constant time.

    buckets   A window of f values is cut into narrow buckets, each an unsorted list, with a bitmap
              of those in use. A push compares nothing. Entries beyond the window wait, unlinked.
    ready     A few buckets at a time are emptied into a sorted stack. A pop takes its top, and the
              nodes below are known early enough to fetch their roads from memory.
    spill     An entry that belongs deep in that stack goes to a binary heap instead, which keeps the
              worst case logarithmic.

Now and then the entries are compacted, and the window is fitted to them afresh.
"""

from typing import Any

import numpy as np

from tuiyan.core.columns import extended
from tuiyan.core.native import native
from tuiyan.core.primitives import trailing_zeros, unsigned
from tuiyan.search.nodes import NoRoomError

ENTRY = np.dtype([("f", "f8"), ("tie", "f8"), ("node", "i4"), ("next", "i4")], align=True)
NONE = -1
USED, WAITING, READY, SPILLED, REFIT_AT, EMPTIED, BUCKETS = range(7)
LOW, SCALE = range(2)

ENTRIES_PER_REFIT = 6  # As a multiple of those waiting: more means fewer refits, but colder memory.
SPARE_ENTRIES = 256
BUCKETS_PER_ENTRY = 4
WINDOW = 12.0  # As a multiple of the mean distance from the least f.
DEEPEST_INSERTION = 12
SHARE = 3  # About one in 2³ of those waiting is made ready at a time.
MOST_READY = 32
HUGE = 1e200  # Keeps sums finite when a heuristic is infinite.


@native
class Buckets:
    """`scout` is told of nodes shortly before they are popped."""

    def __init__(self, room: int, scout: Any) -> None:
        self.room, self.scout = room, scout
        self.entries = np.empty(max(2**15, 4 * room), ENTRY)  # In the order of their pushes.
        self.counts = np.zeros(7, np.int64)
        self.window = np.zeros(2)
        self._make_lists()

    def _make_lists(self) -> None:
        size = len(self.entries)
        self.ready, self.spill = np.empty(size, np.int32), np.empty(size, np.int32)
        self.heads = np.empty(BUCKETS_PER_ENTRY * size // 64 * 64, np.int32)
        self.in_use = np.empty(len(self.heads) // 64 + 1, np.int64)

    def grow(self) -> None:
        self.entries = extended(self.entries, 2 * len(self.entries))
        self._make_lists()
        self.counts[REFIT_AT] = self.counts[BUCKETS] = 0

    def is_empty(self) -> bool:
        return self.counts[WAITING] == 0

    def is_full(self) -> bool:
        return self.counts[USED] + self.room > len(self.entries)

    def push(self, node: int, priority: tuple[float, float]) -> None:
        index = unsigned(self.counts[USED])
        if index == len(self.entries):
            raise NoRoomError
        self.counts[USED] += 1
        self.counts[WAITING] += 1
        entry = self.entries[index]
        entry.f, entry.tie, entry.node = priority[0], priority[1], node
        bucket = self._bucket(priority[0])
        if bucket < self.counts[EMPTIED]:
            self._make_ready(index)
        else:
            self._link(index, bucket)

    def pop(self) -> int:
        counts = self.counts
        while counts[USED] >= counts[REFIT_AT] or counts[READY] + counts[SPILLED] == 0:
            if counts[USED] >= counts[REFIT_AT] or counts[EMPTIED] == counts[BUCKETS]:
                self._refit()
            self._empty_buckets()
        top = counts[READY] - 1
        if counts[SPILLED] and (top < 0 or self._precedes(self.spill[0], self.ready[unsigned(top)])):
            index = self._unspill()
        else:
            index, counts[READY] = self.ready[unsigned(top)], top
        counts[WAITING] -= 1
        entry = self.entries[unsigned(index)]
        node, entry.node = entry.node, NONE
        return node

    def _precedes(self, first: int, second: int) -> bool:
        a, b = self.entries[unsigned(first)], self.entries[unsigned(second)]
        return (a.f < b.f) | ((a.f == b.f) & ((a.tie < b.tie) | ((a.tie == b.tie) & (first < second))))

    # Buckets.

    def _bucket(self, f: float) -> int:
        place = (min(f, HUGE) - self.window[LOW]) * self.window[SCALE]
        return unsigned(int(min(max(place, 0.0), 2.0**40)))

    def _link(self, index: int, bucket: int) -> None:
        if bucket < self.counts[BUCKETS]:
            bits = self.in_use[bucket >> 6]
            self.entries[index].next = self.heads[bucket] | ((bits >> (bucket & 63) & 1) - 1)  # NONE if unused.
            self.heads[bucket], self.in_use[bucket >> 6] = index, bits | 1 << (bucket & 63)

    def _empty_buckets(self) -> None:
        """Make the next few buckets ready. Too many, and new entries would often belong among them."""
        counts, ready = self.counts, self.ready
        wanted, found = min(counts[WAITING] >> SHARE, MOST_READY), 0
        word, bucket = counts[EMPTIED] >> 6, counts[BUCKETS] - 1
        while found <= wanted and word < counts[BUCKETS] >> 6:
            bits = self.in_use[unsigned(word)]
            while bits and found <= wanted:
                bucket = 64 * word + trailing_zeros(bits)
                bits &= bits - 1
                index, first = self.heads[unsigned(bucket)], found
                while index != NONE:
                    ready[unsigned(found)], found = index, found + 1
                    index = self.entries[unsigned(index)].next
                if found - first > 2 and self._precedes(ready[unsigned(found - 1)], ready[unsigned(first)]):
                    self._reverse(first, found - 1)
            self.in_use[unsigned(word)] = bits
            word += 1
        counts[EMPTIED] = bucket + 1 if found > wanted else counts[BUCKETS]
        self._reverse(0, found - 1)
        self.scout.expect(self.entries, ready, found)
        for place in range(found):  # Nearly sorted already, so this seldom moves anything.
            self._make_ready(ready[place])

    def _reverse(self, low: int, high: int) -> None:
        while low < high:
            self.ready[unsigned(low)], self.ready[unsigned(high)] = (
                self.ready[unsigned(high)],
                self.ready[unsigned(low)],
            )
            low, high = low + 1, high - 1

    def _refit(self) -> None:
        entries, counts, kept = self.entries, self.counts, 0
        for index in range(counts[USED]):
            old, new = entries[index], entries[unsigned(kept)]
            new.f, new.tie, new.node = old.f, old.tie, old.node
            kept += old.node != NONE
        low, total = HUGE, 0.0
        for index in range(kept):
            f = min(entries[index].f, HUGE)
            low, total = min(low, f), total + f
        counts[USED], counts[READY], counts[SPILLED], counts[EMPTIED] = kept, 0, 0, 0
        counts[REFIT_AT] = ENTRIES_PER_REFIT * kept + SPARE_ENTRIES
        counts[BUCKETS] = min(BUCKETS_PER_ENTRY * counts[REFIT_AT] // 64 * 64, len(self.heads))
        self.window[LOW], spread = low, total / kept - low
        if spread > 1e-9 * low + 1 / HUGE:  # Equal values say nothing about the scale.
            self.window[SCALE] = counts[BUCKETS] / (WINDOW * spread)
        for word in range(counts[BUCKETS] >> 6):
            self.in_use[word] = 0
        for index in range(kept):
            self._link(index, self._bucket(entries[index].f))

    # The sorted stack, and the heap beside it.

    def _make_ready(self, index: int) -> None:
        ready, place = self.ready, self.counts[READY]
        if place and self._precedes(ready[unsigned(place - 1)], index):
            if place > DEEPEST_INSERTION and self._precedes(ready[unsigned(place - DEEPEST_INSERTION)], index):
                self._spill(index)
                return
            while True:
                ready[unsigned(place)], place = ready[unsigned(place - 1)], place - 1
                if not (place and self._precedes(ready[unsigned(place - 1)], index)):
                    break
        ready[unsigned(place)] = index
        self.counts[READY] += 1

    def _spill(self, index: int) -> None:
        spill, place = self.spill, self.counts[SPILLED]
        self.counts[SPILLED] += 1
        while place and self._precedes(index, spill[unsigned((place - 1) >> 1)]):
            spill[unsigned(place)], place = spill[unsigned((place - 1) >> 1)], (place - 1) >> 1
        spill[unsigned(place)] = index

    def _unspill(self) -> int:
        self.counts[SPILLED] -= 1
        spill, size, place = self.spill, unsigned(self.counts[SPILLED]), 0
        top, last = spill[0], spill[size]
        while 2 * place + 1 < size:
            left = unsigned(2 * place + 1)
            child = left + self._precedes(spill[left + 1], spill[left])
            if not self._precedes(spill[child], last):
                break
            spill[unsigned(place)], place = spill[child], child
        spill[unsigned(place)] = last
        return top
