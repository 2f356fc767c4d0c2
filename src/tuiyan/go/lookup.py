"""Judging a position by the games that reached it.

The index holds the hash of every position of every game, sorted, so a query is eight binary searches: one for each
symmetry. Hashes have 62 bits, so that about one query in 10¹⁰ would find a game that it should not.
"""

import functools
import io
import json
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tuiyan.core.errors import InputError
from tuiyan.core.progress import progress_bar
from tuiyan.core.storage import load_cached, save_cached
from tuiyan.files.archives import digest
from tuiyan.files.source import PathOrSource, Source
from tuiyan.go.board import HASH, KEYS
from tuiyan.go.features import turned_moves
from tuiyan.go.position import Position
from tuiyan.go.records import SUFFIXES, Record, read_records, replay

VERSION = 1
ENDED = 999  # In place of the move after a game's last.
EXAMPLES = 8


class Tally(NamedTuple):
    """For the side to move."""

    wins: int
    decided: int  # Games with a winner.
    games: int


class Sighting(NamedTuple):
    details: dict[str, str]  # PB, PW, RE, DT and the file.
    after: int  # Moves.
    move: int | None  # The next, turned to fit the position that was asked about.


@dataclass(frozen=True)
class Found:
    total: Tally
    moves: dict[int, Tally]  # Commonest first. Moves that are alike under the position's symmetry count as one.
    examples: list[Sighting]
    searched: int  # Games.


@dataclass(frozen=True, eq=False)
class Index:
    """Every position of a collection of games, ready for `lookup`. Make one with `of` or `build`."""

    keys: np.ndarray  # Sorted.
    places: np.ndarray  # For each key, its place among all the positions, in the order of the games.
    next_moves: np.ndarray  # By place.
    firsts: np.ndarray  # The first place of each game.
    winners: np.ndarray
    sizes: np.ndarray
    details: np.ndarray  # Bytes: a line of JSON for each game, then one for each file that could not be read.
    ends: np.ndarray  # Of those lines.

    @classmethod
    def of(cls, path: PathOrSource) -> "Index":
        """Of a file, folder or archive. A large one is kept in the cache folder, until its games change."""
        source = Source.open(path, may_be_folder=True)
        name = f"go-{VERSION}-{digest(source, SUFFIXES)}.index"
        if name not in _latest:
            if stored := load_cached(name):
                index = cls._restore(stored)
            else:
                with progress_bar():
                    index = cls.build(read_records(source, skipped := list[InputError]()), skipped)
                if len(index.firsts) > 200:
                    save_cached(name, index._stored())
            _latest.clear()
            _latest[name] = index
        return _latest.get(name) or cls.of(source)

    @classmethod
    def build(cls, records: Iterable[Record], skipped: Iterable[InputError] = ()) -> "Index":
        """From records, with no cache. `skipped` are the errors of files that could not be read."""
        keys, moves, firsts, winners, sizes, lines = array("q"), array("H"), [], [], [], []
        for record in records:
            final, (board, count) = record.final, replay(record.final)
            board.hashes[count], board.movers[count] = board.counts[HASH], final.mover
            firsts.append(len(keys))
            keys.frombytes(_key(board.hashes, board.movers, final.size).tobytes())
            moves.extend([*(move for _, move in final.turns), ENDED])
            winners.append(record.winner or 0)
            sizes.append(final.size)
            lines.append({"file": record.name} | {k: record.details.get(k, "") for k in ("PB", "PW", "RE", "DT")})
        texts = [json.dumps(line).encode() for line in [*lines, *map(str, skipped)]]
        order = np.argsort(keys, kind="stable")
        return cls(
            np.asarray(keys)[order],
            order.astype(np.uint32),
            np.asarray(moves),
            np.array(firsts),
            np.array(winners, np.int8),
            np.array(sizes, np.int8),
            np.frombuffer(b"".join(texts), np.uint8),
            np.cumsum([0, *map(len, texts)]),
        )

    def _stored(self) -> memoryview:
        file = io.BytesIO()
        file.write(json.dumps([(each.dtype.str, len(each)) for each in vars(self).values()]).encode().ljust(256))
        for each in vars(self).values():
            file.writelines([each.data, bytes(-each.nbytes % 8)])
        return file.getbuffer()

    @classmethod
    def _restore(cls, stored: memoryview) -> "Index":
        arrays, offset = [], 256
        for dtype, count in json.loads(bytes(stored[:256])):
            arrays.append(np.frombuffer(stored, dtype, count, offset))
            offset += -(-arrays[-1].nbytes // 8) * 8
        return cls(*arrays)

    def _line(self, number: int) -> dict[str, str]:
        return json.loads(self.details[self.ends[number] : self.ends[number + 1]].tobytes())

    @property
    def usual_size(self) -> int:
        """The commonest size of board."""
        return int(np.bincount(self.sizes).argmax())

    @property
    def unreadable(self) -> int:
        """How many files or games were left out."""
        return len(self.ends) - 1 - len(self.firsts)

    def lookup(self, position: Position) -> Found:
        """The games with the same stones and the same side to move, under any symmetry. Each counts once, where it
        first got there.

        The result's `total`, and each value of its `moves`, has the mover's `wins`, the games `decided`, and all the
        `games`. It also has some `examples`, and the number of games `searched`.
        """
        size, stones, table = position.size, position.stones.ravel(), turned_moves(position.size)
        taken, points = np.flatnonzero(stones), np.asarray(position.board.point_of).astype(int)
        hashes = np.bitwise_xor.reduce(KEYS[4 * points[table[:, taken]] + stones[taken]], axis=1)
        alike = functools.reduce(_upper_right(size), table[hashes == hashes[0]])
        places, moves = np.zeros(0, int), np.zeros(0, int)
        for key, symmetry in zip(*np.unique(_key(hashes, position.mover, size), return_index=True), strict=True):
            found = self.places[self.keys.searchsorted(key) : self.keys.searchsorted(key, "right")]
            back = np.full(ENDED + 1, ENDED)
            back[table[symmetry]] = alike
            places, moves = np.append(places, found), np.append(moves, back[self.next_moves[found]])
        order = np.argsort(places)
        games, earliest = np.unique(self.firsts.searchsorted(places[order], "right") - 1, return_index=True)
        places, moves, winners = places[order][earliest], moves[order][earliest], self.winners[games]
        kinds = (winners == position.mover, winners > 0, winners >= 0)
        counts = np.array([np.bincount(moves[kind], minlength=ENDED + 1) for kind in kinds]).T
        commonest = [move for move in np.argsort(-counts[:ENDED, 2], kind="stable").tolist() if counts[move, 2]]
        examples = [
            Sighting(self._line(game), int(place - self.firsts[game]), None if move == ENDED else int(move))
            for game, place, move in zip(games[:EXAMPLES], places, moves, strict=False)
        ]
        tallies = {move: Tally(*counts[move].tolist()) for move in commonest}
        return Found(Tally(*counts.sum(axis=0).tolist()), tallies, examples, len(self.firsts))


_latest: dict[str, Index] = {}  # For the lab, which asks again after each click.


def _key(hashes: np.ndarray, movers: np.ndarray | int, size: int) -> np.ndarray:
    return hashes ^ (4 * size + movers)


def _upper_right(size: int) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Of two moves, the one that custom would choose."""

    def rank(moves: np.ndarray) -> np.ndarray:
        return moves // size - size * (moves % size)

    return lambda first, second: np.where(rank(first) <= rank(second), first, second)
