"""The board that rules, playouts and features all use. It changes in place, and can be compiled.

point      a place in a flat array that has an edge all round; a *move* numbers the same places without the edge
chain      stones of one colour that are joined; it is known by one of its points
liberty    an empty point next to a chain; each chain keeps its own as a set of bits, and their count
pattern    the eight points round a point, two bits each: up, left, right, down, then the diagonals
"""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from tuiyan.core.native import native
from tuiyan.core.primitives import count_bits, shifted, trailing_zeros, unsigned

EMPTY, BLACK, WHITE, EDGE = range(4)
SIGNS = np.array([0, 1, -1, 0])  # Of each of those, for Black.
PASS = NO_CHAIN = 0  # A point on the edge.
MOVER, KO, PLY, PASSES, HASH, EMPTIES, CHANGES, LEAD = range(8)  # LEAD: black stones less white ones.
SIMPLE, POSITIONAL, SITUATIONAL = range(3)
MANY = 1000  # The liberties of NO_CHAIN.
AROUND = ((-1, 0), (0, -1), (0, 1), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1))
KEYS = np.random.RandomState(0).randint(1, 2**62, 4 * 512, np.int64)  # Zobrist's, for each point and colour.


def other(colour: int) -> int:
    return BLACK + WHITE - colour


def bit(point: int) -> int:
    return shifted(1, point & 63)


@functools.cache
def eye_owners() -> np.ndarray:
    """By pattern. An eye is walled by one colour, and the other holds no diagonal at the edge, or one elsewhere."""
    around = np.arange(2**16)[:, None] >> 2 * np.arange(8) & 3
    sides, corners, owners = around[:, :4], around[:, 4:], np.zeros(2**16, np.uint8)
    for colour in (BLACK, WHITE):
        is_walled = ((sides == colour) | (sides == EDGE)).all(axis=1)
        owners[is_walled & ((corners == other(colour)).sum(axis=1) + (corners == EDGE).any(axis=1) < 2)] = colour
    return owners


@native
class Board:
    """`plies` is the most moves that it will be asked to play."""

    def __init__(self, size: int, plies: int, superko: int = SIMPLE, suicide: bool = False) -> None:
        self.size, self.superko, self.suicide, self.keys = size, superko, suicide, KEYS
        self.width, length = size + 1, -(-((size + 2) * (size + 1) + 1) // 4) * 4
        self.words = -(-length // 64)
        self.point_of, self.move_of, patterns = _layout(size, length)
        # All that a move changes is in one block, to be copied at once.
        self.memory = np.zeros(8 + length * self.words + 9 * length // 4, np.int64)
        self.counts, self.liberty_sets = self.memory[:8], self.memory[8 : 8 + length * self.words]
        rows = self.memory[8 + length * self.words :].view(np.uint16).reshape(9, length)
        self.stones, self.patterns, self.chains, self.next_stones, self.sizes, self.liberties = rows[:6]
        self.empties, self.places, self.was_taken = rows[6:]
        self.stones[:], self.patterns[:], self.liberties[NO_CHAIN] = EDGE, patterns, MANY
        self.stones[self.point_of[:-1]], self.empties[: size * size] = EMPTY, self.point_of[:-1]
        self.places[self.point_of[:-1]] = np.arange(size * size)
        self.counts[MOVER], self.counts[EMPTIES] = BLACK, size * size
        # For each ply: who played where, and the hash and the number of changes before it.
        self.history = np.zeros((4, plies + 1), np.int64)
        self.movers, self.played, self.hashes, self.firsts = self.history
        self.changes = np.zeros(2 * (plies + length), np.int16)  # Each stone put or taken: 4 × point + colour.
        self.owners, self.stack = np.zeros((2, length), np.uint16)

    def neighbours(self, point: int) -> tuple[int, int, int, int]:
        return unsigned(point - self.width), unsigned(point - 1), unsigned(point + 1), unsigned(point + self.width)

    def diagonals(self, point: int) -> tuple[int, int, int, int]:
        above, below = point - self.width, point + self.width
        return unsigned(above - 1), unsigned(above + 1), unsigned(below - 1), unsigned(below + 1)

    def liberties_at(self, point: int) -> int:
        return int(self.liberties[self.chains[point]])

    def size_at(self, point: int) -> int:
        return int(self.sizes[self.chains[point]])

    def stones_of(self, point: int) -> Iterator[int]:
        stone = point
        for _ in range(self.size_at(point)):
            yield stone
            stone = self.next_stones[stone]

    def liberty(self, point: int, but: int) -> int:
        """Of the chain at `point`: its first, other than `but`."""
        for word in range(self.words):
            bits = self.liberty_sets[unsigned(self.chains[point] * self.words + word)]
            bits &= ~(bit(but) * (but >> 6 == word))
            if bits:
                return unsigned(64 * word + trailing_zeros(bits))
        return PASS

    def earlier(self, plies: int) -> int:
        """The point that was played so many plies ago."""
        return unsigned(self.played[unsigned(self.counts[PLY] - plies)]) if self.counts[PLY] >= plies else PASS

    # The rules.

    def can_breathe(self, point: int, colour: int) -> bool:
        """Whether a stone there would have a liberty: an empty neighbour, a friend's, or one from a capture."""
        can = False
        for near in self.neighbours(point):
            can |= (self.stones[near] != EDGE) & ((self.stones[near] == colour) == (self.liberties_at(near) > 1))
            can |= self.stones[near] == EMPTY
        return can

    def is_ko(self, point: int, colour: int) -> bool:
        return self.counts[KO] == 4 * point + colour

    def is_suicide(self, point: int, colour: int) -> bool:
        """Of a kind that the rules forbid. That of a single stone always is."""
        has_friend = False
        for near in self.neighbours(point):
            has_friend |= self.stones[near] == colour
        return not (self.can_breathe(point, colour) or (self.suicide and has_friend))

    def repeats(self, point: int, colour: int) -> bool:
        """Superko. An earlier board can only come back by a stone on a point where one was taken, or by suicide."""
        if self.superko == SIMPLE or not (self.was_taken[point] or self.suicide):
            return False
        after = self._hash_after(point, colour)
        for ply in range(self.counts[PLY]):
            if self.hashes[ply] == after and (self.superko == POSITIONAL or self.movers[ply] != colour):
                return True
        return False

    def _hash_after(self, point: int, colour: int) -> int:
        victim, after = other(colour), self.counts[HASH]
        if self.can_breathe(point, colour):
            after ^= self.keys[4 * point + colour]
        else:
            victim = colour
        for near in self.neighbours(point):
            if self.stones[near] == victim and self.liberties_at(near) == 1 and self.is_first_beside(point, near):
                for stone in self.stones_of(near):
                    after ^= self.keys[4 * stone + victim]
        return after

    def is_first_beside(self, point: int, near: int) -> bool:
        """For meeting each chain beside a point just once."""
        is_first = True
        for each in self.neighbours(point):
            is_first &= (each >= near) | (self.chains[each] != self.chains[near])
        return is_first

    def is_legal(self, point: int, colour: int) -> bool:
        if self.stones[point] != EMPTY:
            return point == PASS
        return not (self.is_ko(point, colour) or self.is_suicide(point, colour) or self.repeats(point, colour))

    def liberties_after(self, point: int, colour: int) -> int:
        """Of the chain that a stone there would belong to. Of the stones that it captures, only neighbours count."""
        count = 0
        for word in range(self.words):
            bits = 0
            for near in self.neighbours(point):
                stone = self.stones[near]
                is_free = (stone == EMPTY) | ((stone == other(colour)) & (self.liberties_at(near) == 1))
                bits |= bit(near) * (is_free & (near >> 6 == word))
                bits |= self.liberty_sets[unsigned(self.chains[near] * self.words + word)] * (stone == colour)
            count += count_bits(bits & ~(bit(point) * (point >> 6 == word)))
        return count

    # Playing.

    def play(self, point: int, colour: int) -> None:
        """The move must be legal."""
        counts, ply = self.counts, unsigned(self.counts[PLY])
        self.movers[ply], self.played[ply], self.hashes[ply] = colour, point, counts[HASH]
        self.firsts[ply] = first = counts[CHANGES]
        counts[MOVER], counts[KO], counts[PLY] = other(colour), 0, ply + 1
        counts[PASSES] = counts[PASSES] + 1 if point == PASS else 0
        if point != PASS:
            self.put(point, colour)
            if counts[CHANGES] == first + 2 and self.size_at(point) == 1 and self.liberties_at(point) == 1:
                counts[KO] = self.changes[unsigned(first + 1)]

    def put(self, point: int, colour: int) -> None:
        self._toggle(point, colour, 1)
        self.counts[EMPTIES] -= 1
        self.swap_empties(self.places[point], unsigned(self.counts[EMPTIES]))
        self.chains[point] = self.next_stones[point] = point
        self.sizes[point], self.liberties[point] = 1, 0
        for word in range(self.words):
            self.liberty_sets[unsigned(point * self.words + word)] = 0
        friends = victims = side = 0  # Sets of sides. Looping over just these spares the processor wrong guesses.
        for near in self.neighbours(point):
            self._set_liberty(point, near, self.stones[near] == EMPTY)
            self._set_liberty(self.chains[near], point, False)
            friends |= (self.stones[near] == colour) << side
            victims |= ((self.stones[near] == other(colour)) & (self.liberties_at(near) == 0)) << side
            side += 1  # noqa: SIM113 (enumerate would not be unrolled)
        while friends:
            self._join(self.chains[point], self.chains[self._beside(point, trailing_zeros(friends))])
            friends &= friends - 1
        while victims:
            self._take(self._beside(point, trailing_zeros(victims)))
            victims &= victims - 1
        if self.suicide and self.liberties_at(point) == 0:
            self._take(point)

    def _beside(self, point: int, side: int) -> int:
        return unsigned(point + ((side & 2) - 1) * (1 if (side + 1) & 2 else self.width))

    def _toggle(self, point: int, colour: int, change: int) -> None:
        self.stones[point] ^= colour
        self.counts[HASH] ^= self.keys[unsigned(4 * point + colour)]
        self.counts[LEAD] += change * (3 - 2 * colour)
        self.changes[unsigned(self.counts[CHANGES])] = 4 * point + colour
        self.counts[CHANGES] += 1
        seen = colour << 6  # From the neighbour above, this point is the one below.
        for near in self.neighbours(point):
            self.patterns[near] ^= seen
            seen >>= 2
        seen = colour << 14
        for near in self.diagonals(point):
            self.patterns[near] ^= seen
            seen >>= 2

    def swap_empties(self, first: int, second: int) -> None:
        one, another = self.empties[first], self.empties[second]
        self.empties[first], self.places[another] = another, first
        self.empties[second], self.places[one] = one, second

    def _set_liberty(self, chain: int, point: int, is_free: bool) -> None:
        place = unsigned(chain * self.words + (point >> 6))
        bits = self.liberty_sets[place]
        self.liberties[chain] += int(is_free) - (bits >> (point & 63) & 1)
        self.liberty_sets[place] = bits & ~bit(point) | bit(point) * is_free

    def _join(self, first: int, second: int) -> None:
        if first == second:
            return
        large, small = (first, second) if self.sizes[first] > self.sizes[second] else (second, first)
        stone, count = small, 0
        for _ in range(self.sizes[small]):
            self.chains[stone], stone = large, self.next_stones[stone]
        self.next_stones[large], self.next_stones[small] = self.next_stones[small], self.next_stones[large]
        for word in range(self.words):
            place = unsigned(large * self.words + word)
            self.liberty_sets[place] |= self.liberty_sets[unsigned(small * self.words + word)]
            count += count_bits(self.liberty_sets[place])
        self.liberties[large] = count
        self.sizes[large] += self.sizes[small]

    def _take(self, point: int) -> None:
        """Does nothing if the chain has already gone."""
        colour, stone = int(self.stones[point]), point
        for _ in range(self.size_at(point)):
            self._toggle(stone, colour, -1)
            last = unsigned(self.counts[EMPTIES])
            self.empties[last], self.places[stone], self.counts[EMPTIES] = stone, last, last + 1
            self.chains[stone], self.was_taken[stone] = NO_CHAIN, 1
            for near in self.neighbours(stone):
                self._set_liberty(self.chains[near], stone, True)
            stone = self.next_stones[stone]

    # Counting.

    def area_lead(self) -> int:
        """Black's stones and territory less White's. It leaves the colour that has each point in `owners`."""
        for point in range(len(self.stones)):
            self.owners[point] = self.stones[point]
        lead = self.counts[LEAD]
        for place in range(self.counts[EMPTIES]):
            if self.owners[self.empties[place]] == EMPTY:
                lead += self._claim_region(self.empties[place])
        return lead

    def _claim_region(self, start: int) -> int:
        """A region that touches both colours, or neither, is marked EDGE."""
        self.stack[0], self.owners[start] = start, EDGE
        count, done, walls = 1, 0, 0
        while done < count:
            for near in self.neighbours(self.stack[unsigned(done)]):
                walls |= 1 << int(self.stones[near])
                if self.owners[near] == EMPTY:
                    self.stack[unsigned(count)], self.owners[near] = near, EDGE
                    count += 1
            done += 1
        owner = (walls >> 1 & 3) or EDGE
        for place in range(count):
            self.owners[self.stack[place]] = owner
        return count * (int(owner == BLACK) - int(owner == WHITE))

    def go_back_to(self, memory: Any) -> None:
        """`memory` is a copy of this board's own, from earlier in the same game."""
        for place in range(len(memory)):
            self.memory[place] = memory[place]

    # From Python.

    def copy(self, more_plies: int) -> "Board":
        ply, changes = int(self.counts[PLY]), int(self.counts[CHANGES])
        twin = Board(self.size, ply + more_plies, self.superko, self.suicide)
        twin.memory[:], twin.changes[:changes] = self.memory, self.changes[:changes]
        twin.history[:, :ply] = np.asarray(self.history)[:, :ply]
        return twin

    def grid(self, values: Any) -> np.ndarray:
        """Values by point, as rows and columns."""
        return np.asarray(values)[np.asarray(self.point_of)[:-1]].reshape(self.size, self.size)


@functools.cache
def _layout(size: int, length: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The point of each move, the move of each point, and the empty board's patterns."""
    rows, columns = np.divmod(np.arange(size * size), size)
    points = (rows + 1) * (size + 1) + columns + 1
    moves, patterns = np.full(length, size * size), np.zeros(length, np.int64)
    moves[points] = np.arange(size * size)
    for side, (down, across) in enumerate(AROUND):
        patterns[points] |= EDGE * (moves[points + down * (size + 1) + across] == size * size) << 2 * side
    return np.append(points, PASS).astype(np.uint16), moves.astype(np.uint16), patterns
