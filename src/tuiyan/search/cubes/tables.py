"""Pattern databases. A coordinate numbers one aspect of a cube, such as its corners' twists; a table gives the moves
needed to put two coordinates right, which the whole cube cannot beat.
"""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.core.storage import load_cached, save_cached
from tuiyan.search.cubes.stickers import SOLVED, Pieces, after, pieces_of

EVERY, URF, QUARTERS = tuple(range(18)), tuple(range(9)), (0, 2, 3, 5, 6, 8)
KEEPING = (0, 1, 2, 4, 7, 9, 10, 11, 13, 16)  # U and D, and half turns of the rest: these keep what phase 1 has done.
UNSEEN = 255


class Coordinate(NamedTuple):
    """`values` lists all that the aspect can be, in order, so that the solved one is number 0."""

    name: str
    values: Callable[[], Sequence[Sequence[int]]]
    of: Callable[[Pieces], np.ndarray]
    moved: Callable[[np.ndarray, Pieces], np.ndarray]


def _sums(length: int, base: int, fixed: int = 0) -> list[tuple[int, ...]]:
    return [(*each, -sum(each) % base, *[0] * fixed) for each in itertools.product(range(base), repeat=length - 1)]


def _orders(length: int) -> list[tuple[int, ...]]:
    return list(itertools.permutations(range(length)))


TWIST = Coordinate(
    "twist", lambda: _sums(8, 3), lambda cube: cube.twists, lambda v, m: (v[:, m.corners] + m.twists) % 3
)
FLIP = Coordinate("flip", lambda: _sums(12, 2), lambda cube: cube.flips, lambda v, m: (v[:, m.edges] + m.flips) % 2)
SLICE = Coordinate(
    "slice",
    lambda: [each for each in itertools.product((0, 1), repeat=12) if sum(each) == 4],
    lambda cube: cube.edges // 8,
    lambda v, m: v[:, m.edges],
)
CORNERS = Coordinate("corners", lambda: _orders(8), lambda cube: cube.corners, lambda v, m: v[:, m.corners])
LAYERS = Coordinate("layers", lambda: _orders(8), lambda cube: cube.edges[:8], lambda v, m: v[:, m.edges[:8]])
MIDDLE = Coordinate("middle", lambda: _orders(4), lambda cube: cube.edges[8:] - 8, lambda v, m: v[:, m.edges[8:] - 8])
SMALL_ORDER = Coordinate("order7", lambda: _orders(7), lambda cube: cube.corners[:7], lambda v, m: v[:, m.corners[:7]])
SMALL_TWIST = TWIST._replace(name="twist7", values=lambda: _sums(7, 3, 1))


@functools.cache
def effects() -> list[Pieces]:
    return [pieces_of(after(SOLVED, [move])) for move in EVERY]


def _keys(values: np.ndarray) -> np.ndarray:
    return values @ 8 ** np.arange(values.shape[-1])[::-1]


@functools.cache
def _stored(name: str, dtype: type, *needs: object) -> np.ndarray:
    """`needs` are a function and its arguments, for if the cache lacks it."""
    content = load_cached(file := f"cube-1-{name}.table")
    if content is None:
        report(say("Building tables (only the first time)"))
        save_cached(file, content := needs[0](*needs[1:]).astype(dtype).tobytes())  # type: ignore[operator]
    return np.frombuffer(content, dtype)


def _all_keys(coordinate: Coordinate) -> np.ndarray:
    return _keys(np.array(coordinate.values()))


def number(coordinate: Coordinate, cube: Pieces) -> int:
    return int(_stored(coordinate.name, np.int64, _all_keys, coordinate).searchsorted(_keys(coordinate.of(cube))))


def _moved(coordinate: Coordinate, moves: tuple[int, ...]) -> np.ndarray:
    values = np.array(coordinate.values())
    return np.transpose(
        [_keys(values).searchsorted(_keys(coordinate.moved(values, effects()[move]))) for move in moves]
    )


def move_table(coordinate: Coordinate, moves: tuple[int, ...]) -> np.ndarray:
    """A row for each value, and a column for each of the moves."""
    return _stored(f"{coordinate.name}-{len(moves)}", np.uint16, _moved, coordinate, moves).reshape(-1, len(moves))


def _spread(first: Coordinate, second: Coordinate, moves: tuple[int, ...]) -> np.ndarray:
    """Breadth-first from the solved cube, a whole layer at a time."""
    left, right = (move_table(each, moves).T.astype(np.int32) for each in (first, second))
    found = np.full(left.shape[1] * right.shape[1], UNSEEN, np.uint8)
    found[0], depth = 0, 0
    while len(layer := np.flatnonzero(found == depth)):
        report(say("Building tables (only the first time)"))
        (a, b), depth, is_reached = (
            np.divmod(layer.astype(np.int32), right.shape[1]),
            depth + 1,
            np.zeros(len(found), bool),
        )
        for move in range(len(moves)):
            is_reached[left[move].take(a) * right.shape[1] + right[move].take(b)] = True
        found[is_reached & (found == UNSEEN)] = depth
    return found


def distances(first: Coordinate, second: Coordinate, moves: tuple[int, ...]) -> np.ndarray:
    """A row for each value of the first, and a column for each of the second."""
    return _stored(f"{first.name}-{second.name}-{len(moves)}", np.uint8, _spread, first, second, moves).reshape(
        len(move_table(first, moves)), -1
    )
