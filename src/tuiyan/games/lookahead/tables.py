"""Transposition tables: for each position searched, bounds on its value and its best move.

Whole keys are compared, and nothing is forgotten before the memory limit, so both kinds give the same search.
"""

import math
from typing import Any

import numpy as np

from tuiyan.core.columns import state_width
from tuiyan.core.limits import own_size
from tuiyan.core.native import compiled, native, pack
from tuiyan.core.primitives import prefetch, read_row, scramble, unsigned, write_row
from tuiyan.games.game import Move, State
from tuiyan.games.lookahead.path import NO_MOVE, TO_END

Entry = tuple[float, float, int, int, Move]  # Lower and upper bounds, depth, doubt, best move.
UNKNOWN: Entry = (-math.inf, math.inf, TO_END, 0, NO_MOVE)
USED = 0
FIRST_BITS, LARGE_BYTES = 12, 2**24
SMALL = 255
CROWDED_REACH = 4
BYTES_PER_DICT_ENTRY = 260


class DictTable:
    def __init__(self) -> None:
        self.entries: dict[State, Entry] = {}
        self.capacity = 256

    def look_up(self, key: State) -> Entry:
        return self.entries.get(key, UNKNOWN)

    def expect(self, key: State) -> None:
        pass

    def store(self, key: State, lower: float, upper: float, depth: int, doubt: int, best: Move, work: int) -> None:
        self.entries[key] = lower, upper, depth, doubt, best

    def is_full(self) -> bool:
        return len(self.entries) >= self.capacity

    def make_room(self, most_bytes: float) -> None:
        size = BYTES_PER_DICT_ENTRY + own_size(next(reversed(self.entries)), next(iter(self.entries)))
        self.capacity = max(min(2 * self.capacity, int(most_bytes // size)), 16)
        if self.is_full():
            self.entries.clear()


class HashedTable:
    """Open addressing on the hash's high bits, so that growing reads and writes in order.

    A row is the key, a word of details (0 in an empty row) and any more words. At the memory limit,
    a new entry replaces the nearby one that took the least work, which is the top of its details.
    """

    def __init__(self, like: tuple, uses_table: bool) -> None:
        self.like, self.width = like, state_width(like)
        self.counts = np.zeros(1, np.int64)
        self._allocate(FIRST_BITS if uses_table else 2)

    def _allocate(self, bits: int) -> None:
        self.words = np.zeros(self.width << bits, np.int64)
        self.rows = self.words.reshape(-1, self.width)
        self.shift, self.reach, self.capacity = 62 - bits, 2**bits, 2**bits // 2

    def _slot(self, key: State) -> int:
        """Where the key is, or else where it would go."""
        home, mask = scramble(key) >> self.shift, len(self.rows) - 1
        weakest, least = home, 2**62
        for probe in range(self.reach):
            slot = unsigned((home + probe) & mask)
            row = read_row(self.rows, slot, self.like)
            if not row[1] or row[0] == key:
                return slot
            if row[1] < least:
                weakest, least = slot, row[1]
        return unsigned(weakest)

    def _put(self, row: tuple) -> None:
        slot = self._slot(row[0])
        self.counts[USED] += read_row(self.rows, slot, self.like)[1] == 0
        write_row(self.rows, slot, row, self.like)

    def expect(self, key: State) -> None:
        prefetch(self.words, (scramble(key) >> self.shift) * self.width)

    def is_full(self) -> bool:
        return self.counts[USED] >= self.capacity

    def make_room(self, most_bytes: float) -> None:
        old = self.rows
        wanted = 1 if old.nbytes >= LARGE_BYTES else 2
        more = next((bits for bits in range(wanted, 0, -1) if old.nbytes * (1 + 2**bits) <= most_bytes), 0)
        if not more:
            self.reach, self.capacity = CROWDED_REACH, 2**62
            return
        self._allocate(62 - self.shift + more)
        for first in range(0, len(old), 2**20):  # In slices, for Ctrl-C.
            compiled(_move_rows)(pack(self), old, first, min(first + 2**20, len(old)))


@native
class FullTable(HashedTable):
    def __init__(self, key: State, uses_table: bool) -> None:
        super().__init__((key, 0, 0, 0), uses_table)

    def look_up(self, key: State) -> Entry:
        found, details, lower, upper = read_row(self.rows, self._slot(key), self.like)
        if not details or found != key:
            return UNKNOWN
        depth, doubt, best = (details >> 32 & 0xFFFF) - 2, details >> 48 & 3, (details & 0xFFFFFFFF) + NO_MOVE
        return _as_float(lower), _as_float(upper), depth, doubt, best

    def store(self, key: State, lower: float, upper: float, depth: int, doubt: int, best: Move, work: int) -> None:
        details = min(work, 4095) << 50 | doubt << 48 | (depth + 2) << 32 | (best - NO_MOVE) & 0xFFFFFFFF
        self._put((key, details, _as_word(lower), _as_word(upper)))


@native
class CompactTable(HashedTable):
    """For a search to the end whose bounds are all whole, and within ±SMALL: half the memory to wait for."""

    def __init__(self, key: State, uses_table: bool) -> None:
        super().__init__((key, 0), uses_table)

    def look_up(self, key: State) -> Entry:
        found, details = read_row(self.rows, self._slot(key), self.like)
        if not details or found != key:
            return UNKNOWN
        lower, upper = (details >> 32 & 0x1FF) - 256.0, (details >> 41 & 0x1FF) - 256.0
        return lower, upper, TO_END, 0, (details & 0xFFFFFFFF) + NO_MOVE

    def store(self, key: State, lower: float, upper: float, depth: int, doubt: int, best: Move, work: int) -> None:
        bounds = int(max(min(upper, SMALL), -SMALL) + 256) << 9 | int(max(min(lower, SMALL), -SMALL) + 256)
        self._put((key, min(work, 4095) << 50 | bounds << 32 | (best - NO_MOVE) & 0xFFFFFFFF))


def _move_rows(table: HashedTable, old: np.ndarray, first: int, last: int) -> None:
    for slot in range(first, last):
        row = read_row(old, slot, table.like)
        if row[1]:
            write_row(table.rows, table._slot(row[0]), row, table.like)


def _as_float(word: int) -> Any:
    return np.int64(word).view(np.float64)


def _as_word(value: float) -> Any:
    return np.float64(value).view(np.int64)
