"""The compiled priority queue. It gives nodes in exactly the order of `frontiers.Heap`, in about constant time.

A window of f values is cut into narrow buckets, with a bitmap of those in use. Most hold a single
entry, so a push or a pop compares nothing. Entries that share a bucket form a pairing heap, which
keeps the order exact and the worst case logarithmic. Entries beyond the window wait, unlinked.
Now and then the entries are compacted and the window is fitted to them afresh.
"""

import numpy as np

from tuiyan.core.columns import extended
from tuiyan.core.native import native
from tuiyan.core.primitives import trailing_zeros, unsigned
from tuiyan.search.nodes import NoRoomError

ENTRY = np.dtype([("f", "f8"), ("tie", "f8"), ("node", "i4"), ("child", "i4"), ("sibling", "i4")], align=True)
NONE = -1
USED, WAITING, REFIT_AT, WORD, WORDS = range(5)
LOW, SCALE = range(2)

ENTRIES_PER_REFIT = 6  # As a multiple of those waiting: more means fewer refits, but colder memory.
SPARE_ENTRIES = 256
BUCKETS_PER_ENTRY = 4
WINDOW = 12.0  # As a multiple of the mean distance from the least f.
HUGE = 1e200  # Keeps sums finite when a heuristic is infinite.


@native
class Buckets:
    def __init__(self, room: int) -> None:
        self.room = room
        self.entries = np.empty(max(2048, 4 * room), ENTRY)  # In the order of their pushes.
        self.counts = np.zeros(5, np.int64)
        self.window = np.zeros(2)
        self._make_buckets()

    def _make_buckets(self) -> None:
        words = BUCKETS_PER_ENTRY * len(self.entries) // 64
        self.roots = np.empty(64 * words, np.int32)
        self.in_use = np.empty(words + 1, np.int64)

    def grow(self) -> None:
        self.entries = extended(self.entries, 2 * len(self.entries))
        self._make_buckets()
        self.counts[REFIT_AT] = 0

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
        self._link(index)

    def pop(self) -> int:
        word = self._first_word()
        while word >= self.counts[WORDS] or self.counts[USED] >= self.counts[REFIT_AT]:
            self._refit()
            word = 0
        self.counts[WORD] = word
        bits = self.in_use[unsigned(word)]
        bucket = unsigned(64 * word + trailing_zeros(bits))
        entry = self.entries[unsigned(self.roots[bucket])]
        if entry.child == NONE:
            self.in_use[unsigned(word)] = bits & (bits - 1)
        else:
            self.roots[bucket] = self._meld_all(entry.child)
        self.counts[WAITING] -= 1
        node, entry.node = entry.node, NONE
        return node

    def _first_word(self) -> int:
        word = self.counts[WORD]
        while word < self.counts[WORDS] and not self.in_use[unsigned(word)]:
            word += 1
        return word

    def _link(self, index: int) -> None:
        entry = self.entries[unsigned(index)]
        entry.child = NONE
        place = (min(entry.f, HUGE) - self.window[LOW]) * self.window[SCALE]
        if place < 64 * self.counts[WORDS]:
            # f may fall, as in greedy search. The first bucket still to be read takes all that is lower.
            bucket = unsigned(max(int(max(place, 0.0)), 64 * self.counts[WORD]))
            word, bit = bucket >> 6, 1 << (bucket & 63)
            if self.in_use[word] & bit:
                index = self._meld(self.roots[bucket], index)
            self.in_use[word] |= bit
            self.roots[bucket] = index

    def _meld(self, first: int, second: int) -> int:
        a, b = self.entries[unsigned(first)], self.entries[unsigned(second)]
        swap = (b.f < a.f) | ((b.f == a.f) & ((b.tie < a.tie) | ((b.tie == a.tie) & (second < first))))
        root = second if swap else first
        other = first + second - root
        self.entries[unsigned(other)].sibling = self.entries[unsigned(root)].child
        self.entries[unsigned(root)].child = other
        return root

    def _meld_all(self, first: int) -> int:
        """Meld a list of siblings in pairs, then the pairs from last to first."""
        pairs = NONE
        while first != NONE:
            second, rest = self.entries[unsigned(first)].sibling, NONE
            if second != NONE:
                rest = self.entries[unsigned(second)].sibling
                first = self._meld(first, second)
            self.entries[unsigned(first)].sibling = pairs
            pairs, first = first, rest
        root, pairs = pairs, self.entries[unsigned(pairs)].sibling
        while pairs != NONE:
            rest = self.entries[unsigned(pairs)].sibling
            root, pairs = self._meld(root, pairs), rest
        return root

    def _refit(self) -> None:
        entries, kept = self.entries, 0
        for index in range(self.counts[USED]):
            old, new = entries[index], entries[unsigned(kept)]
            new.f, new.tie, new.node = old.f, old.tie, old.node
            kept += old.node != NONE
        low, total = HUGE, 0.0
        for index in range(kept):
            f = min(entries[index].f, HUGE)
            low, total = min(low, f), total + f
        refit_at = ENTRIES_PER_REFIT * kept + SPARE_ENTRIES
        words = min(BUCKETS_PER_ENTRY * refit_at, len(self.roots)) // 64
        spread = total / kept - low
        if spread > 1e-9 * low + 1 / HUGE:  # Equal values say nothing about the scale.
            self.window[SCALE] = 64 * words / (WINDOW * spread)
        self.window[LOW] = low
        self.counts[USED], self.counts[REFIT_AT], self.counts[WORD], self.counts[WORDS] = (
            kept,
            refit_at,
            0,
            words,
        )
        for word in range(words):
            self.in_use[word] = 0
        for index in range(kept):
            self._link(index)
